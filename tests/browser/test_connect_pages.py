"""The wizard, sign-in and consent pages, end to end in Chromium."""

import json
import re
import ssl

import pytest
from aiohttp import web
from playwright.async_api import expect
from yarl import URL

from tests.support.browser import (
    HOME_NAME,
    assert_readable,
    button,
    chromium_page,
    double_tap,
    listening,
    press,
    proxy,
    sign_in,
)
from tests.support.pages import (
    App,
    Visitor,
    doomed_playlist,
    is_accepted,
    press_wizard_button,
    token_names,
)
from tests.support.publisher import self_signed
from tests.support.served import served
from tests.support.small_host import SAM

MARKUP = "<img src=x onerror=alert(1)>"
WARNING = "This connection is not encrypted."


@pytest.fixture
async def page():
    async with chromium_page(viewport={"width": 360, "height": 740}) as page:
        yield page


async def pasted_server(page):
    """Return the address and token in Cursor's snippet."""
    snippet = json.loads(await page.locator("pre").first.text_content())
    server = snippet["mcpServers"]["music-assistant"]
    return server["url"], server["headers"]["Authorization"].removeprefix("Bearer ")


def on_loopback(link):
    """A real server advertises its address on the network, which the browser may not open."""
    return str(URL(link).with_host("127.0.0.1"))


async def create_token(page, client="Cursor"):
    await button(page, client).click()
    await button(page, "Create token").click()
    return await pasted_server(page)


async def test_from_the_settings_button_to_a_connected_client(ma, page):
    await ma.configure(policy_default="Read-only")
    user = await ma.user("admin")
    link = await press_wizard_button(ma, await ma.token(user=user, name="Browser"))
    link = on_loopback(link)
    await page.goto(link)
    await expect(page.get_by_text("Playback is off.")).to_be_visible()
    assert page.url == f"{ma.access.url}/connect"
    await assert_readable(page)

    await press(page, button(page, "Cursor"))
    await expect(button(page, "Create token")).to_be_enabled()
    assert await token_names(ma, user) == ["Browser"]
    await press(page, button(page, "Create token"))
    url, token = await pasted_server(page)
    install = page.get_by_role("link", name="Add to Cursor")
    assert (await install.get_attribute("href")).startswith("cursor://")
    await assert_readable(page)
    await page.go_back()
    await button(page, "Cursor").click()
    await button(page, "Show setup").click()
    assert await pasted_server(page) == (url, token)
    assert await token_names(ma, user) == ["Browser", "MCP — Cursor"]

    await expect(page.get_by_role("status")).to_contain_text("Waiting")
    await ma.connect(token, url=url)
    await expect(page.locator(".status.connected")).to_have_text("Cursor is connected.")

    await button(page, "Choose another client").click()
    await button(page, "Cursor").click()
    await expect(button(page, "Replace")).to_be_visible()
    await expect(button(page, "Show setup")).to_have_count(0)
    await double_tap(page, button(page, "Replace"), then="Replace")
    await expect(button(page, "Keep")).to_be_enabled()
    assert await is_accepted(ma, token)
    await button(page.get_by_role("dialog"), "Replace").click()
    assert await is_accepted(ma, (await pasted_server(page))[1])
    assert not await is_accepted(ma, token)

    await page.get_by_role("link", name="Choose its room and profile").click()
    await expect(page.get_by_role("heading", name="Sign in to see your clients")).to_be_visible()
    await page.evaluate("localStorage.clear()")
    await page.goto(link)
    await expect(page.get_by_role("alert")).to_contain_text("has been used")


async def test_plain_http_at_home_warns_and_still_copies(ma, page):
    user = await ma.user()
    home = str(URL(ma.access.url).with_host(HOME_NAME))
    await page.goto(f"{home}/connect")
    await expect(page.get_by_text(WARNING)).to_be_visible()
    await sign_in(page, user["username"], "not the password")
    await expect(page.get_by_role("alert")).to_contain_text("username or password is wrong")
    await page.get_by_label("Password").fill(user["password"])
    await button(page, "Sign in").click()
    url, token = await create_token(page)
    assert url == home
    info = await Visitor(ma.http, ma.access.url).send("GET", "/connect/info")
    advertised = info.json["mcp_url_advertised"]
    await page.get_by_label("Address that the client can reach").select_option(advertised)
    assert await pasted_server(page) == (advertised, token)
    await button(page, "Copy").first.click()
    await expect(button(page, "Copied")).to_be_visible()
    await button(page, "Sign out").click()
    await expect(button(page, "Sign in")).to_be_visible()


async def test_behind_a_tls_proxy_with_a_path_prefix(ma, page, tmp_path):
    (identity := tmp_path / "proxy.pem").write_bytes(self_signed())
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    tls.load_cert_chain(identity)
    user = await ma.user("admin")
    added = {"X-Forwarded-Proto": "https", "X-Forwarded-For": "93.184.216.34"}
    async with listening(proxy(ma.http, ma.access.base_url, "/music", added), tls) as port:
        base = f"https://{HOME_NAME}:{port}/music"
        await ma.configure(trust_forwarded_proto=True, connect_external_url=base)
        await page.goto(await press_wizard_button(ma, await ma.token(user=user)))
        assert (await create_token(page))[0] == base + ma.access.mount
        await expect(page.get_by_text(WARNING)).to_have_count(0)


async def test_through_ingress_no_sign_in_is_needed(ma, page):
    user, prefix = await ma.user(), "/api/hassio_ingress/abc"
    added = {
        "X-Ingress-Path": prefix,
        "X-Remote-User-ID": user["user_id"],
        "X-Remote-User-Name": user["username"],
    }
    target = ma.access.ingress_url.removesuffix(ma.access.mount)
    async with listening(proxy(ma.http, target, prefix, added)) as port:
        await page.goto(f"http://{HOME_NAME}:{port}{prefix}{ma.access.mount}/connect/")
        assert (await create_token(page))[0] == ma.access.url
        await page.get_by_role("link", name="Clients").click()
        await expect(page.get_by_role("region", name="Cursor")).to_contain_text("Never used")
        await button(page, "Edit").click()
        await expect(page.get_by_role("main")).to_contain_text("Added")


async def test_a_setup_can_be_cancelled_and_says_when_its_token_is_gone(ma, page):
    user = await ma.user()
    await page.goto(f"{ma.access.url}/connect")
    await sign_in(page, user["username"], user["password"])
    await double_tap(page, button(page, "Cursor"), then="Create token")
    await page.get_by_label("Name this device").fill("Laptop")
    await button(page, "Create token").dblclick()
    await expect(page.get_by_text("This token is for Laptop.")).to_be_visible()
    await expect(page.get_by_role("main")).to_contain_text("keep what it has")
    assert await token_names(ma, user) == ["MCP — Cursor"]
    await button(page, "Cancel this setup").click()
    await button(page, "Cancel setup").click()
    await expect(page.get_by_text("The token was revoked.")).to_be_visible()
    assert await token_names(ma, user) == []

    await button(page, "Create token").click()
    await pasted_server(page)
    [row] = await ma.api("auth/tokens", user_id=user["user_id"])
    await ma.api("auth/token/revoke", token_id=row["token_id"])
    await expect(page.get_by_role("status")).to_contain_text("no longer works", timeout=15_000)
    await page.go_back()
    await button(page, "Cursor").click()
    await expect(button(page, "Create token")).to_be_visible()
    await expect(button(page, "Show setup")).to_have_count(0)


async def test_approving_by_link_and_revoking_a_plain_token(ma, page):
    user = await ma.user("admin")
    token = await ma.token("Home control", user=user, name=f"MCP — {MARKUP}")
    name = "<b>Road trip<b>"
    call, exists = await doomed_playlist(ma, name)
    client = await ma.connect(token)
    link = re.search(r"http\S+", (await client.refusal(*call)).message)[0]

    await page.goto(on_loopback(link))
    await sign_in(page, user["username"], user["password"])
    await expect(page.get_by_role("heading")).to_have_text(f"{MARKUP} asks for your approval")
    await expect(page.get_by_role("blockquote")).to_contain_text(name)
    await assert_readable(page)
    await button(page, "Approve once").click()
    await expect(page.get_by_role("heading")).to_have_text("Approved")
    await client.call(*call)
    assert not await exists()
    await page.reload()
    await expect(page.get_by_role("heading")).to_have_text("Done")

    await page.get_by_role("link", name="Activity").click()
    latest = page.get_by_role("listitem").first
    await expect(latest).to_contain_text(f"{MARKUP} deleted the playlist {name}")
    await page.get_by_label("Audit records").check()
    await expect(latest).to_contain_text("music/playlists/remove")
    await assert_readable(page)
    await page.get_by_role("link", name="Clients").click()
    row = page.get_by_role("region", name=MARKUP)
    await expect(row).to_contain_text("step around the policy")
    await button(row, "Edit").click()
    await button(page, "Revoke").click()
    await button(page, "Revoke for good").click()
    await expect(page.get_by_role("heading", name="Clients")).to_be_visible()
    await expect(row).to_have_count(0)
    assert not await is_accepted(ma, token.bearer)


async def test_consent_names_the_client_and_returns_to_it(ma, page):
    async def callback(_request):
        return web.Response(text="Back in the client")

    await ma.configure(policy_default="Home control")
    user = await ma.user()
    async with listening(callback) as port:
        back = f"http://127.0.0.1:{port}/callback"
        app = await App.register(Visitor(ma.http, ma.access.url), MARKUP, back)
        await page.goto(app.authorize_url())
        await sign_in(page, user["username"], user["password"])
        await expect(page.get_by_role("heading")).to_contain_text(f"Allow {MARKUP} to use")
        for text in ("Unverified", f"127.0.0.1:{port}", "Must ask to delete things."):
            await expect(page.get_by_text(text)).to_be_visible()
        await assert_readable(page)
        await button(page, "Refuse").click()
        await page.wait_for_url(f"{back}?error=access_denied*")

        await page.goto(app.authorize_url())
        await button(page, "Allow").click()
        await page.wait_for_url(f"{back}?code=*")
    tokens = (await app.redeem(URL(page.url).query["code"])).json
    assert await is_accepted(ma, tokens["access_token"])
    assert await token_names(ma, user) == [f"MCP — {MARKUP}"]


async def test_home_assistant_s_sign_in_returns_to_the_page_that_it_left(page, tmp_path):
    async with served(tmp_path) as site:

        async def at_once(return_url):
            _, bearer = site.accounts.mint(SAM, "OAuth (homeassistant)", 30 * 86400)
            return f"{return_url}&code={bearer}"

        site.accounts.home_assistant_sign_in_url = at_once
        await page.goto(f"{site.url}/connect/approve")
        await button(page, "Use Home Assistant").click()
        await expect(page.get_by_role("heading", name="Nothing to approve")).to_be_visible()
        assert page.url == f"{site.url}/connect/approve"
        assert not site.accounts.rows


async def test_home_assistant_s_id_and_secret_turn_the_wizard_green(ma, page):
    user = await ma.user()
    await page.goto(f"{ma.access.url}/connect")
    await sign_in(page, user["username"], user["password"])
    await button(page, "ChatGPT").click()
    await expect(page.get_by_role("alert")).to_contain_text("public HTTPS address")
    for address in ("http://typo.local:8123", "homeassistant.local:8123/lovelace"):
        await page.go_back()
        await button(page, "Home Assistant").click()
        await page.get_by_label("Home Assistant's address").fill(address)
        await button(page, "Create ID and secret").click()
        await expect(page.get_by_role("status")).to_contain_text("Waiting")
    await expect(page.locator("pre")).to_have_count(4)
    url, client_id, secret, _ = await page.locator("pre").all_text_contents()
    visitor = await Visitor(ma.http, url).sign_in(user["username"], user["password"])
    await App(
        visitor, client_id, secret, "http://homeassistant.local:8123/auth/external/callback"
    ).code()
    app = App(visitor, client_id, secret, "https://my.home-assistant.io/redirect/oauth")
    await ma.connect((await app.tokens())["access_token"])
    await expect(page.locator(".status.connected")).to_have_text("Home Assistant is connected.")
