"""The MCP App's page in Chromium, hosted by the official AppBridge."""

import pytest
from playwright.async_api import expect

from tests.support.app_host import hosted_app
from tests.support.pages import member
from tests.support.scene import play, queue_rows, rooms, set_volume, until_player, volume_of
from tests.support.waiting import until

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture
async def room(ma):
    """A player that plays an album, with the App switched on."""
    await ma.configure(enable_mcp_app=True)
    (player,) = await rooms(ma)
    await play(ma, player)
    return player


async def titles(ma, player):
    tracks = [row["media_item"] for row in await queue_rows(ma, player)]
    return [t["name"] + (f" ({t['version']})" if t["version"] else "") for t in tracks]


async def until_rows(ma, app, player, wanted):
    """Both MA and the page come to have these rows."""

    async def arrived():
        return await titles(ma, player) == wanted

    await until(arrived)
    await app.settled()
    await expect(app.view.locator("li .name")).to_have_text(wanted)


async def until_queue(ma, player, key, *wanted):
    async def arrived():
        value = (await ma.api("player_queues/get", queue_id=player["player_id"]))[key]
        return (int(value) if isinstance(value, float) else value) in wanted

    await until(arrived)


async def test_each_control_changes_the_player(ma, room):
    names = await titles(ma, room)
    async with hosted_app(await ma.connect(), room["name"]) as app:

        async def click(control):
            await control.click()
            await app.settled()
            await expect(app.notice).to_be_hidden()

        for name, index in [(f"Play {names[2]}", 2), ("Next", 3)]:
            await click(app.button(name))
            await until_queue(ma, room, "current_index", index)
            await expect(app.view.locator("#title")).to_have_text(names[index])
        middle = (await queue_rows(ma, room))[3]["duration"] // 2
        await click(app.slider("Position"))
        await until_queue(ma, room, "elapsed_time", *range(middle - 3, middle + 20))
        await click(app.button("Previous"))  # from the middle of a track, that is its start
        await until_queue(ma, room, "elapsed_time", *range(20))

        await click(app.slider("Volume"))
        await until_player(ma, room, volume_level=50)
        for name, key, value in [
            ("Repeat: off", "repeat_mode", "all"),
            ("Repeat: all", "repeat_mode", "one"),
            ("Repeat: one", "repeat_mode", "off"),
            ("Shuffle", "shuffle_enabled", True),
        ]:
            await click(app.button(name))
            await until_queue(ma, room, key, value)
        for name, key, value in [
            ("Mute", "volume_muted", True),
            ("Mute", "volume_muted", False),
            ("Pause", "playback_state", "paused"),
            ("Play", "playback_state", "playing"),
            ("Stop", "playback_state", "idle"),
            ("Power", "powered", False),
            ("Power", "powered", True),
        ]:
            await click(app.button(name))
            await until_player(ma, room, **{key: value})


async def test_dragging_reorders_and_the_cross_trims(ma, room):
    a, b, c, d, *rest = await titles(ma, room)
    async with hosted_app(await ma.connect(), room["name"]) as app:
        await app.button(f"Move {d}").drag_to(app.button(f"Move {b}"))
        await until_rows(ma, app, room, [a, d, b, c, *rest])
        await app.button(f"Move {d}").drag_to(app.button(f"Move {b}"))
        await until_rows(ma, app, room, [a, b, d, c, *rest])
        await app.button(f"Remove {b}").click()
        await until_rows(ma, app, room, [a, d, c, *rest])
        await expect(app.button(f"Remove {a}")).to_have_count(0)


async def test_by_keyboard(ma, room):
    a, b, c, d, *rest = await titles(ma, room)
    async with hosted_app(await ma.connect(), room["name"]) as app:
        await app.tab_to(app.button("Pause"))
        await app.press("Space")
        await app.tab_to(app.slider("Volume"))
        await app.press(*["ArrowLeft"] * 5)
        await until_player(ma, room, playback_state="paused", volume_level=room["volume_level"] - 5)
        await app.tab_to(app.button(f"Move {b}"))
        await app.press("ArrowDown", "ArrowDown")
        await until_rows(ma, app, room, [a, c, d, b, *rest])
        await app.press("Home")
        for _ in range(3):  # held down
            await app.page.keyboard.down("Delete")
        await app.page.keyboard.up("Delete")
        await until_rows(ma, app, room, [a, c, d, *rest])
        await expect(app.button(f"Move {c}")).to_be_focused()
        await app.press("Backspace")
        await until_rows(ma, app, room, [a, d, *rest])

        await app.view.get_by_role("radio", name=room["name"]).press("ArrowRight")
        await expect(app.view.locator("#status")).not_to_contain_text(room["name"])


async def test_a_click_never_reaches_the_player_that_was_left(ma, room):
    other = (await ma.players())[1]
    async with hosted_app(await ma.connect(), room["name"]) as app:
        box = await app.slider("Volume").bounding_box()
        middle = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        app.flowing.clear()
        await app.pick(other["name"])
        await app.page.mouse.click(*middle)
        app.flowing.set()
        await expect(app.view.locator("#status")).to_contain_text(other["name"])
        await app.page.mouse.click(*middle)
        await until_player(ma, other, volume_level=50)
        assert await volume_of(ma, room) == room["volume_level"] != 50


async def test_it_follows_the_player_and_the_host_and_outlasts_a_lost_connection(ma, room):
    async with hosted_app(await ma.connect(), room["name"]) as app:
        body = app.view.locator("body")
        await expect(body).to_have_css("background-color", "rgb(255, 255, 255)")
        await app.page.evaluate("bridge.setHostContext({theme: 'dark'})")
        await expect(body).to_have_css("background-color", "rgb(27, 28, 31)")
        styles = {"variables": {"--color-background-primary": "rgb(1, 2, 3)"}}
        await app.page.evaluate("styles => bridge.setHostContext({styles})", styles)
        await expect(body).to_have_css("background-color", "rgb(1, 2, 3)")

        await expect(app.slider("Volume")).to_have_value(str(room["volume_level"]))
        app.is_cut_off = True
        await expect(app.notice).to_contain_text("Music Assistant cannot be reached")
        await set_volume(ma, room, 7)
        app.is_cut_off = False
        await expect(app.slider("Volume")).to_have_value("7")
        await expect(app.notice).to_be_hidden()
        assert await app.page.evaluate("bridge.teardownResource({})") == {}


async def test_a_click_is_not_a_confirmation(ma, room):
    *kept, last = await titles(ma, room)
    answers = [False, True]

    async def answer(question):
        assert await titles(ma, room) == [*kept, last]
        await expect(app.view.locator("li .name")).to_have_text([*kept, last])
        return answers.pop(0)

    async with hosted_app(await ma.client("Home control", confirm=answer), room["name"]) as app:
        await app.button(f"Remove {last}").click()
        await expect(app.notice).to_have_text(
            "That was not confirmed, so nothing changed.", use_inner_text=True
        )
        await until_rows(ma, app, room, [*kept, last])
        await app.button("Dismiss").click()
        await app.button(f"Remove {last}").click()
        await until_rows(ma, app, room, kept)
    assert not answers


async def test_a_host_that_cannot_ask_is_led_to_the_approval_page(ma, room):
    user, visitor = await member(ma)
    a, b, *rest = await titles(ma, room)
    async with hosted_app(await ma.client("Home control", user=user), room["name"]) as app:
        remove = app.button(f"Remove {b}")
        await remove.wait_for()
        await app.page.wait_for_function("document.querySelector('iframe').offsetHeight > 300")
        place = await remove.bounding_box()
        await remove.press("Enter")
        await expect(app.notice).to_contain_text(f"Remove “{b}” needs your approval")
        assert await remove.bounding_box() == place
        await app.button("Try again").click()
        await until_rows(ma, app, room, [a, b, *rest])

        app.opens_links = False
        await expect(app.button("Open approval page")).to_be_focused()
        await app.press("Enter")
        await expect(app.notice).to_contain_text("Copy this address")
        await expect(app.notice).to_contain_text(app.links[0])
        await visitor.ok("approve/answer", id=app.links[0].partition("?id=")[2], approved=True)
        await app.press("Tab", "Enter")
        await until_rows(ma, app, room, [a, *rest])
        await expect(app.notice).to_be_hidden()


async def test_an_approval_names_its_row_covers_nothing_and_outlasts_other_presses(ma, room):
    user, visitor = await member(ma)
    a, b, c, *rest = await titles(ma, room)
    client = await ma.client("Home control", user=user)
    async with hosted_app(client, room["name"], theme="dark", width=360) as app:
        for title in (b, c):
            await app.button(f"Remove {title}").press("Enter")
            await expect(app.notice).to_contain_text(f"Remove “{title}” needs your approval")
        await app.button("Pause").press("Enter")
        await until_player(ma, room, playback_state="paused")
        await app.settled()
        await expect(app.view.locator("li.waiting .name")).to_have_text([b, c])
        rows, notice = (
            await app.view.locator("#rows").bounding_box(),
            await app.notice.bounding_box(),
        )
        assert rows["y"] + rows["height"] <= notice["y"]
        assert notice["x"] + notice["width"] <= 360

        await app.button("Dismiss").press("Enter")
        await expect(app.notice).to_contain_text(f"Remove “{b}”")
        await app.button("Open approval page").press("Enter")
        await until(lambda: app.links)
        await visitor.ok("approve/answer", id=app.links[0].partition("?id=")[2], approved=True)
        await app.press("Tab", "Enter")
        await until_rows(ma, app, room, [a, c, *rest])
        await expect(app.notice).to_be_hidden()


@pytest.mark.parametrize(("control", "key"), [("#next", "Enter"), ("#seek", "ArrowRight")])
async def test_next_or_seek_while_paused_shows_that_it_plays(ma, room, control, key):
    await ma.api("players/cmd/pause", player_id=room["player_id"])
    await until_player(ma, room, playback_state="paused")
    async with hosted_app(await ma.connect(), room["name"]) as app:
        await expect(app.view.locator("#status")).to_contain_text("Paused on")
        await app.view.locator(control).press(key)
        await until_player(ma, room, playback_state="playing")
        await app.settled()
        (reply,) = [result for name, _, result in app.calls if name == "ma_app_action"]
        assert reply["structuredContent"]["state"]["player"]["playback_state"] == "playing"
        await expect(app.view.locator("#status")).to_contain_text("Playing on")


async def test_next_ends_at_the_last_row_and_a_refused_one_drops_no_press(ma, room):
    await ma.api("player_queues/autoplay", queue_id=room["player_id"], autoplay_enabled=False)
    names = await titles(ma, room)
    await ma.api("player_queues/play_index", queue_id=room["player_id"], index=len(names) - 2)
    async with hosted_app(await ma.connect(), room["name"]) as app:
        await expect(app.view.locator("#title")).to_have_text(names[-2])
        app.flowing.clear()
        for name in ("Next", "Next", "Pause"):
            await app.button(name).click()
        app.flowing.set()
        await until_player(ma, room, playback_state="paused")
        await app.settled()
        await expect(app.view.locator("#title")).to_have_text(names[-1])
        await expect(app.notice).to_contain_text("Nothing follows")
        await expect(app.button("Next")).to_be_disabled()


async def test_a_press_while_offline_is_not_shown_as_done(ma, room):
    names = await titles(ma, room)
    async with hosted_app(await ma.connect(), room["name"]) as app:
        await app.button("Pause").wait_for()
        app.is_cut_off = True
        for name, label in [("Pause", "Pause on"), (f"Remove {names[2]}", f"Remove “{names[2]}”")]:
            await app.button(name).click()
            await expect(app.notice).to_contain_text(label)
            await expect(app.notice).to_contain_text("no answer came")
            await expect(app.view.locator("#status")).to_contain_text("Playing on")
            await expect(app.view.locator("li .name")).to_have_text(names)
        app.is_cut_off = False
        await expect(app.notice).not_to_contain_text("cannot be reached")
        await expect(app.notice).to_contain_text("no answer came")


async def test_the_page_offers_what_the_user_and_the_policy_allow(ma, room):
    token = await ma.token("Read-only", user=await ma.user(players=[room["player_id"]]))
    async with hosted_app(await ma.connect(token)) as app:
        limits = app.view.locator("#limits")
        await expect(limits).to_have_text("This client may look, but not control.")
        await expect(app.view.locator(".chip .name")).to_have_text([room["name"]])
        await expect(app.view.locator("li .name")).to_have_text(await titles(ma, room))
        await expect(app.view.locator("#panes :enabled:visible")).to_have_count(0)

        await ma.override(token, custom={})
        await expect(app.notice).to_contain_text("query:players")
        await expect(app.view.locator("#title")).to_be_hidden()
        await ma.override(token, "Home control", volume_ceiling=40)
        await app.button("Check again").click()
        await expect(limits).to_have_text("Volume is limited to 40.")
        await expect(app.notice).to_be_hidden()
        await app.slider("Volume").press("End")
        await until_player(ma, room, volume_level=40)


async def test_markup_in_a_players_name_stays_text(ma, room):
    rename, name = {"player_id": room["player_id"]}, f"<b>Hall</b>{MARKUP}"
    await ma.api("config/players/save", **rename, values={"name": name})
    async with hosted_app(await ma.connect(), "<b>No such room</b>") as app:
        await expect(app.notice).to_contain_text("<b>No such room</b>")
        await expect(app.view.locator("#status")).to_have_text(f"Playing on {name}")
        await expect(app.view.get_by_role("radio", name=name)).to_be_checked()
        await expect(app.view.locator("b, img[onerror]")).to_have_count(0)


async def test_a_long_queue_with_markup_and_covers_fits_a_phone(ma, room):
    await play(ma, room, [f"library://album/{number}" for number in (13, *range(1, 8))])
    names = await titles(ma, room)
    async with hosted_app(await ma.connect(), width=320, has_touch=True) as app:
        await expect(app.view.locator("#title")).to_have_text(MARKUP)
        await expect(app.view.locator("li .name")).to_have_text(names[:25])
        await expect(app.view.locator("b, img[onerror]")).to_have_count(0)
        await expect(app.view.locator("#cover img")).not_to_have_js_property("naturalWidth", 0)
        await app.button("Later items").tap()
        await expect(app.view.locator("li .name")).to_have_text(names[25:])
        await expect(app.view.locator("#range")).to_have_text(f"26–{len(names)} of {len(names)}")
        edges = await app.view.locator("#panes :is(button, input, h1, p)").evaluate_all(
            "all => all.map(each => each.getBoundingClientRect().right)"
        )
        assert 0 < max(edges) <= 320
        sent = [key for *_, r in app.calls for key in r["structuredContent"].get("covers", ())]
        assert len(sent) == len(set(sent)) > 0


async def test_players_without_music_of_their_own_say_so(ma, room):
    await play(ma, room, (await ma.library("radios"))[0]["uri"])
    async with hosted_app(await ma.connect(), room["name"]) as app:
        await expect(app.view.locator("#duration")).to_have_text("Live")
        for player, title, instead_of_rows, can_play in [
            ("Den", "Windfall", "StreamCo Connect keeps its own queue.", True),
            ("Office", "Nothing playing", "The queue is empty. Ask for some music.", False),
            ("Garage", "Offline", "The queue is empty.", False),
        ]:
            await app.pick(player)
            await expect(app.view.locator("#title")).to_have_text(title)
            await expect(app.view.locator("#no-rows")).to_have_text(instead_of_rows)
            await expect(app.view.locator("#duration")).to_be_empty()
            await expect(app.button("Play")).to_be_enabled(enabled=can_play)
        await expect(app.view.locator("#panes :enabled:visible")).to_have_count(0)
