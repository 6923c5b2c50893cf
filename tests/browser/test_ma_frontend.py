"""The settings page in MA's own interface."""

import re
from contextlib import asynccontextmanager

from playwright.async_api import expect

from tests.support.browser import button, chromium_page
from tests.support.ma import DOMAIN

PHONE = {"width": 390, "height": 844}
MARKED_UP = r"*Kid's* [tablet](#/x) <b>_2_</b> \n &amp;"


@asynccontextmanager
async def signed_in(ma, place, **options):
    async with chromium_page(**options) as page:
        page.set_default_timeout(40_000)
        await page.goto(ma.access.base_url)
        username, address = (
            page.get_by_placeholder("Enter your username"),
            page.get_by_placeholder("http://"),
        )
        await username.or_(address).wait_for()
        if await address.is_visible():  # The page gives a server only 2 s to answer.
            await address.fill(ma.access.base_url)
            await button(page, "Connect").click()
        await username.fill(ma.access.username)
        await page.get_by_placeholder("Enter your password").fill(ma.access.password)
        await button(page, "Sign In").click()
        await page.get_by_text("Kitchen").first.wait_for()
        await page.goto(f"{ma.access.base_url}/#/settings/{place}")
        yield page


async def save(page):
    await button(page, "Save").click()
    await page.get_by_text("Settings saved").wait_for()


async def test_adding_the_plugin_saving_its_settings_and_opening_the_wizard(ma):
    await ma.api("config/providers/remove", instance_id=DOMAIN)

    async with signed_in(ma, "providers?types=plugin") as page:
        await button(page, "Add a plugin").first.click()
        await page.get_by_role("dialog").get_by_text("MCP Gateway", exact=True).click()
        await button(page, "Open settings").click()
        await page.get_by_role("link", name=ma.access.url).wait_for()

        async with page.context.expect_page() as opened:
            await button(page, "Open Connect Wizard").click()
        await (await opened.value).get_by_text("Claude Code").first.wait_for()

        await page.get_by_text("Read-only: look, but change nothing").click()
        await page.get_by_role("option", name=re.compile("^Home control")).click()
        await save(page)

    client = await ma.connect()
    await client.data("players/cmd/volume_set", player_id="Bedroom", volume_level=17)
    assert (await ma.api("players/get", player_id="demo_bedroom"))["volume_level"] == 17


async def test_an_older_tab_saves_its_edit_and_keeps_a_newer_restriction(ma):
    token = await ma.token(name="MCP — Tablet")

    async with signed_in(ma, f"editprovider/{DOMAIN}") as page:
        await page.get_by_role("heading", name="Client: Tablet").wait_for()
        await ma.configure(volume_ceiling=30, **{f"policy_token_{token.suffix}": "Read-only"})
        await page.get_by_role("textbox", name="External address").fill("https://ma.example")
        await save(page)

    settings = await ma.settings()
    assert (settings["connect_external_url"], settings["volume_ceiling"]) == (
        "https://ma.example",
        30,
    )
    volume = {"player_id": "demo_bedroom", "volume_level": 17}
    refusal = await (await ma.connect(token)).refusal("players/cmd/volume_set", volume)
    assert "control:volume" in refusal.text


async def test_ten_clients_and_a_wrong_value_on_a_phone(ma):
    names = [MARKED_UP, "Living room", "Living_room", "客厅", "Home Assistant in the summer house"]
    names += [f"Cursor {number}" for number in range(4)]
    marked_up, *_, last = [await ma.token(name=f"MCP — {name}") for name in names]
    path = f"providers/{DOMAIN}/values/policy_token_{marked_up.suffix}"
    await ma.api("sandbox/set_setting", path=path, value="`All`")
    await ma.api("config/providers/reload", instance_id=DOMAIN)

    async with signed_in(ma, f"editprovider/{DOMAIN}", viewport=PHONE) as page:
        alert = await page.get_by_text("is none of").inner_text()
        assert alert.startswith(f"Profile of {MARKED_UP}: “`All`” is none of")
        sections = page.get_by_role("heading", name="Client:")
        await expect(sections).to_have_text(
            [f"Client: {name}" for name in sorted([*names, "Demo"], key=str.casefold)]
        )
        assert await page.evaluate("document.documentElement.scrollWidth <= innerWidth")

        ceiling = page.get_by_role("textbox", name="Volume ceiling (empty inherits)").nth(4)
        await ceiling.fill("loud")
        await button(page, "Save").click()
        await page.get_by_text(re.compile("of Cursor 3: “loud” .* Nothing was saved")).wait_for()
        assert not (await ma.settings())[f"volume_ceiling_{last.suffix}"]

        await button(page, "Cancel").click()
        await ceiling.fill("35")
        await save(page)

    assert int((await ma.settings())[f"volume_ceiling_{last.suffix}"]) == 35
