"""The Clients, Activity and Approvals pages on a phone, in the dark and by keyboard."""

import asyncio
import time

import pytest
from playwright.async_api import expect
from yarl import URL

from tests.support.browser import assert_readable, button, chromium_page, double_tap, press, sign_in
from tests.support.pages import App, doomed_playlist, is_accepted, member
from tests.support.served import served
from tests.support.small_host import PASSWORD, SAM, YEAR

LIVE = {"timeout": 15_000}  # a poll's interval, and then some
NAME = "Grandmother's tablet beside the downstairs refrigerator"


@pytest.fixture
async def page():
    async with chromium_page(viewport={"width": 360, "height": 740}, color_scheme="dark") as page:
        yield page


async def arrive(ma, page, path, role="admin"):
    """Sign in on a page, and return a session of that user and a new token of theirs."""
    user, visitor = await member(ma, role)
    given = await visitor.ok("token", client_id="cursor", name=NAME)
    await page.goto(f"{ma.access.url}/connect/{path}")
    await sign_in(page, user["username"], user["password"])
    return visitor, given


async def test_an_admin_steers_a_client_by_keyboard(ma, page):
    room = await ma.test_player()
    visitor, given = await arrive(ma, page, "clients")
    await press(page, button(page.get_by_role("region", name=NAME), "Edit"))
    await expect(page.get_by_role("heading", name=NAME)).to_be_focused()
    await assert_readable(page)
    for keys in ("Tab", "Kitchen tablet", "Tab", "ArrowDown", "Tab", room["name"], "Tab", "150"):
        await (page.keyboard.press if keys in ("Tab", "ArrowDown") else page.keyboard.type)(keys)
    await press(page, button(page, "Save"))
    await expect(page.get_by_role("alert")).to_contain_text("Volume ceiling")
    await assert_readable(page)
    await page.get_by_label("Volume ceiling").fill("60")
    # Made elsewhere while the form is open, and not overwritten by it.
    await visitor.ok("clients/save", id=given["token_id"], settings={"direct_tools": True})
    await page.keyboard.press("Enter")

    card = page.get_by_role("region", name="Kitchen tablet")
    await expect(card).to_contain_text("Read-only")
    await expect(card.get_by_role("definition")).to_have_text([room["name"], "60", "On"])
    await expect(button(card, "Edit")).to_be_focused()
    await press(page, button(card, "Pause"))
    await expect(button(card, "Resume")).to_be_focused()
    assert (await visitor.ok("status"))["tokens"][0]["is_paused"]
    await assert_readable(page)
    await page.keyboard.press("Enter")
    await expect(button(card, "Pause")).to_be_focused()
    assert await is_accepted(ma, given["token"])


async def test_a_member_replaces_and_revokes_but_not_by_a_double_tap(ma, page):
    _, given = await arrive(ma, page, "clients", "user")
    await button(page, "Edit").click()
    await expect(page.get_by_text("Only an admin can change these.")).to_be_visible()
    await expect(page.get_by_role("radio")).to_have_count(0)
    await double_tap(page, button(page, "Revoke"), then="Revoke for good")
    await expect(button(page, "Keep")).to_be_enabled()
    await assert_readable(page)
    await page.keyboard.press("Escape")
    await expect(button(page, "Revoke")).to_be_focused()
    assert await is_accepted(ma, given["token"])

    await page.get_by_role("link", name="Replace token").click()
    await button(page, "Replace token").click()
    await button(page, "Replace").click()
    await expect(page.get_by_text(f"This token is for {NAME}.")).to_be_visible()
    assert not await is_accepted(ma, given["token"])
    await page.get_by_role("link", name="Clients").click()
    await press(page, button(page, "Edit"))
    await press(page, button(page, "Revoke"))
    await press(page, button(page, "Revoke for good"))
    await expect(page.get_by_role("heading", name="No client is connected")).to_be_visible()


async def test_a_connection_warns_before_it_expires_and_is_renewed_afterwards(page, tmp_path):
    async with served(tmp_path) as site:
        old = await site.tokens.issue(SAM, "cursor", "Cursor", name="Laptop")
        card = page.get_by_role("region", name="Laptop")
        for days, warning in ((YEAR // 86400 - 7, "expires on"), (8, "has expired")):
            site.clock.now += days * 86400
            await page.goto(f"{site.url}/connect/clients")
            await sign_in(page, "sam", PASSWORD)
            await expect(card).to_contain_text(warning)
            await assert_readable(page)
        await card.get_by_role("link", name="Renew").click()
        await button(page, "Replace token").click()
        await button(page, "Replace").click()
        await expect(page.get_by_text("This token is for Laptop.")).to_be_visible()
        assert [each.id for each in await site.tokens.of_user(SAM)] == [old.connection_id]


async def test_activity_arrives_live_and_is_filtered_and_undone_by_keyboard(ma, page):
    room = await ma.test_player()
    visitor, given = await arrive(ma, page, "activity", "user")
    await expect(page.get_by_role("heading", name="Nothing yet")).to_be_visible()
    other = await visitor.ok("token", client_id="zed")
    for token, level in ((other, 23), (given, 17)):
        arguments = {"player_id": room["player_id"], "volume_level": level}
        await (await ma.connect(token["token"])).call("players/cmd/volume_set", arguments)
    rows = page.get_by_role("listitem")
    await expect(rows).to_have_count(2, **LIVE)
    await expect(rows.first).to_contain_text(f"{NAME} set the volume of {room['name']} to 17")
    await button(rows.last, "Undo").click()
    await expect(rows.last.get_by_role("alert")).to_contain_text("has changed since")
    for scheme in ("light", "dark"):
        await page.emulate_media(color_scheme=scheme)
        await assert_readable(page)

    await page.get_by_role("combobox", name="Client").select_option(label=NAME)
    await expect(rows).to_have_count(1)
    await page.clock.set_fixed_time(time.time() + 86400)
    await page.reload()
    await expect(page.get_by_role("heading", name="Yesterday")).to_be_visible()
    await press(page, button(rows, "Undo"))
    await press(page, button(page.get_by_role("dialog"), "Undo"))
    await expect(rows).to_contain_text("Undone")
    assert (await ma.api("players/get", player_id=room["player_id"]))["volume_level"] == 23


async def test_approvals_appear_and_end_without_a_reload(ma, page):
    visitor, given = await arrive(ma, page, "approve")
    await visitor.ok("clients/save", id=given["token_id"], settings={"profile": "Home control"})
    await expect(page.get_by_role("heading", name="Nothing to approve")).to_be_visible()
    client = await ma.connect(given["token"])
    (call, exists), (other_call, _) = [await doomed_playlist(ma, name) for name in ("One", "Two")]
    for each in (call, other_call):
        await client.refusal(*each)
    first, second = (
        page.locator("section", has_text=name) for name in ("playlist One", "playlist Two")
    )
    await expect(page.get_by_role("link", name="Approvals 2 waiting")).to_be_visible(**LIVE)
    await assert_readable(page)

    may_pass, answers = asyncio.Event(), []

    async def slowly(route):
        answers.append(route.request.post_data_json["approved"])
        await may_pass.wait()
        await route.continue_()

    await page.route("**/approve/answer", slowly)
    await press(page, button(first, "Approve once"))
    await expect(button(first, "Approve once")).to_have_attribute("aria-busy", "true")
    await button(first, "Refuse").click()
    may_pass.set()
    await expect(first.get_by_role("heading", name="Approved")).to_be_focused()
    assert answers == [True]
    await client.call(*call)
    assert not await exists()
    await expect(first.get_by_role("heading")).to_have_text("Done", **LIVE)

    await page.context.set_offline(True)
    await expect(page.get_by_text("cannot be reached")).to_be_visible(**LIVE)
    await visitor.ok("clients/revoke", id=given["token_id"])
    await page.context.set_offline(False)
    await expect(second.get_by_role("heading")).to_have_text("Client disconnected", **LIVE)
    await expect(page.get_by_text("cannot be reached")).to_have_count(0)
    await assert_readable(page)


async def test_consent_can_continue_a_device_that_signs_in_again(ma, page):
    visitor, _ = await arrive(ma, page, "clients")
    await expect(page.get_by_role("region", name=NAME)).to_be_visible()
    back = f"{ma.access.url}/connect/info"
    old = await (await App.register(visitor, "Chat", back)).tokens()
    earlier = (await visitor.ok("status"))["tokens"][-1]["connection_id"]
    await visitor.ok("clients/save", id=earlier, name="Phone")
    app = await App.register(visitor, "Chat", back)
    await page.goto(app.authorize_url())
    await page.get_by_label("Phone, signing in again").check()
    await assert_readable(page)
    await press(page, button(page, "Allow"))
    await page.wait_for_url(f"{back}?code=*")
    await app.redeem(URL(page.url).query["code"])
    assert {each["label"] for each in (await visitor.ok("status"))["tokens"]} == {NAME, "Phone"}
    assert not await is_accepted(ma, old["access_token"])
