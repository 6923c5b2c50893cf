"""The MCP App's tools and page, as a host uses them."""

import base64
import json
import re

import pytest

from tests.support.pages import member
from tests.support.scene import group, play, queue_rows, rooms, until_player, volume_of
from tests.support.waiting import until

APP_TOOLS = {"app_music_assistant", "ma_app_state", "ma_app_action"}


@pytest.fixture
async def room(ma):
    """A player that plays an album, with the App switched on."""
    await ma.configure(enable_mcp_app=True)
    (player,) = await rooms(ma)
    await play(ma, player)
    return player


def click(player, action, **details):
    return {"action": action, "player_id": player["player_id"], **details}


async def act(client, player, action, **details):
    reply = await client.tool("ma_app_action", **click(player, action, **details))
    assert (reply["ok"], reply["action"]) == (True, action)
    return reply["state"]


async def refused(client, player, action, **details):
    return await client.tool_refusal("ma_app_action", **click(player, action, **details))


async def row_ids(ma, player):
    return [row["queue_item_id"] for row in await queue_rows(ma, player)]


async def test_it_is_off_by_default(client):
    assert not APP_TOOLS & (await client.tools()).keys()
    for tool in APP_TOOLS:
        failure = await client.tool_refusal(tool)
        assert failure.code == "not_found_or_forbidden"
        assert "switched off" in failure.message
    assert not [each for each in await client.mcp.list_resources() if "ui://" in str(each.uri)]


async def test_one_tool_is_for_the_model_and_names_a_whole_small_page(ma, era):
    await ma.configure(enable_mcp_app=True)
    client = await ma.connect(era=era)
    tools = await client.tools()
    meta = {name: tools[name]["_meta"]["ui"] for name in APP_TOOLS}
    uri = meta.pop("app_music_assistant")["resourceUri"]
    assert list(meta.values()) == [{"visibility": ["app"]}] * 2
    (page,) = await client.mcp.read_resource(uri)
    assert page.model_dump(by_alias=True)["mimeType"] == "text/html;profile=mcp-app"
    assert len(page.text.encode()) < 100_000
    assert not re.search(r'https?://|src="|href="[^#]|^import |\{\{', page.text, re.MULTILINE)


async def test_the_summary_and_the_state_describe_the_player_that_plays(ma, room):
    client, rows = await ma.connect(), await queue_rows(ma, room)
    result = await client.result("app_music_assistant")
    assert "structuredContent" not in result
    now, upcoming, others, _ = result["content"][0]["text"].splitlines()
    assert now.startswith(f"“{room['name']}”: playing, “{rows[0]['media_item']['name']}” by ")
    assert upcoming.startswith(f"Up next: “{rows[1]['media_item']['name']}”")
    assert (await ma.players())[1]["name"] in others

    result = await client.result("ma_app_state", player_id=room["name"].upper())
    state = result["structuredContent"]
    assert json.loads(result["content"][0]["text"]) == state
    assert state["selected_player_id"] == state["queue"]["queue_id"] == room["player_id"]
    assert state["player"]["volume_level"] == room["volume_level"]
    assert [row["item_id"] for row in state["items"]] == await row_ids(ma, room)
    assert room["player_id"] in [each["queue_id"] for each in state["queues"]]


async def test_the_controls_reach_the_player(ma, room):
    client, ids = await ma.connect(), await row_ids(ma, room)
    for action, value, key, wanted in [
        ("volume", 12, "volume_level", 12),
        ("volume", "0", "volume_level", 0),
        ("mute", None, "volume_muted", True),
        ("mute", False, "volume_muted", False),
        ("pause", None, "playback_state", "paused"),
        ("play", None, "playback_state", "playing"),
        ("stop", None, "playback_state", "idle"),
        ("power", "false", "powered", False),
        ("power", None, "powered", True),
    ]:
        assert (await act(client, room, action, value=value))["player"][key] == wanted
        assert (await ma.api("players/get", player_id=room["player_id"]))[key] == wanted

    async def queue_has(key, wanted):
        async def arrived():
            return wanted((await ma.api("player_queues/get", queue_id=room["player_id"]))[key])

        await until(arrived)

    await act(client, room, "queue_play", item_id=ids[2])
    await queue_has("current_index", lambda index: index == 2)
    for position in (90, 30):
        state = await act(client, room, "seek", value=position)
        assert position <= state["player"]["current_item"]["elapsed"] < position + 20
    await queue_has("elapsed_time", lambda seconds: 30 <= seconds < 90)
    await act(client, room, "next")
    await queue_has("current_index", lambda index: index == 3)
    for action, value in [
        ("repeat", "all"),
        ("shuffle", True),
    ]:
        assert (await act(client, room, action, value=value))["queue"][action] == value


async def test_a_follower_edits_its_leaders_queue(ma, room):
    follower = (await ma.players())[1]
    await group(ma, room, follower)
    client, (a, b, c, d, *rest) = await ma.connect(), await row_ids(ma, room)
    await act(client, follower, "queue_move", item_id=d, target_index=1)
    await act(client, follower, "queue_move", item_id=d, target_index=1)
    assert await row_ids(ma, room) == [a, d, b, c, *rest]
    state = await act(client, follower, "queue_remove", item_id=b)
    assert await row_ids(ma, room) == [a, d, c, *rest]
    assert [row["item_id"] for row in state["items"]] == [a, d, c, *rest]
    assert state["player"]["leader_id"] == room["player_id"]


async def test_a_click_that_cannot_work_says_why_and_changes_nothing(ma, room):
    client, ids = await ma.connect(), await row_ids(ma, room)
    for action, details, cause in [
        ("rewind", {}, "action must be one of play, pause"),
        ("volume", {}, "needs value"),
        ("volume", {"value": 101}, "100"),
        ("queue_remove", {}, "needs item_id"),
        ("queue_remove", {"item_id": ids[0]}, "stays where it is"),
        ("queue_remove", {"item_id": "gone"}, "no longer in the queue"),
        ("queue_move", {"item_id": ids[0], "target_index": 2}, "stays where it is"),
        ("queue_move", {"item_id": ids[2]}, "needs target_index"),
        ("queue_move", {"item_id": ids[2], "target_index": 0}, f"1 to {len(ids) - 1}"),
        ("queue_move", {"item_id": ids[2], "target_index": len(ids)}, f"1 to {len(ids) - 1}"),
        ("queue_move", {"item_id": ids[2], "target_index": -1}, "a whole number from 0"),
    ]:
        assert cause in (await refused(client, room, action, **details)).message
    assert await row_ids(ma, room) == ids
    assert await volume_of(ma, room) == room["volume_level"]


async def test_a_long_queue_comes_in_pages(ma, room):
    await play(ma, room, [each["uri"] for each in await ma.library("tracks", limit=130)])
    client = await ma.connect()
    ids = await row_ids(ma, room)
    state = await act(client, room, "queue_move", item_id=ids[2], target_index=129, offset=125)
    assert [row["item_id"] for row in state["items"]] == [*ids[126:], ids[2]]
    assert (state["queue"]["item_count"], state["items"][0]["index"]) == (130, 125)
    assert len((await client.tool("ma_app_state", player_id=room["name"]))["items"]) == 25


@pytest.mark.parametrize("answer", [True, False])
async def test_a_click_is_not_a_confirmation(ma, room, era, answer):
    client, ids = await ma.client("Home control", era=era, confirm=answer), await row_ids(ma, room)
    if answer:
        await act(client, room, "queue_remove", item_id=ids.pop())
    else:
        failure = await refused(client, room, "queue_remove", item_id=ids[-1])
        assert failure.code == "operation_cancelled"
    assert len(client.questions) == 1
    assert await row_ids(ma, room) == ids


async def test_a_client_that_cannot_ask_gets_a_link_that_works(ma, room):
    user, visitor = await member(ma)
    client, ids = await ma.client("Home control", user=user), await row_ids(ma, room)
    result = await client.result("ma_app_action", **click(room, "queue_remove", item_id=ids[-1]))
    assert result["isError"]
    assert await row_ids(ma, room) == ids
    approval = result["structuredContent"]["approval_url"].partition("approve?id=")[2]
    await visitor.ok("approve/answer", id=approval, approved=True)
    await act(client, room, "queue_remove", item_id=ids.pop())
    assert await row_ids(ma, room) == ids


async def test_the_policy_bounds_reads_and_clicks(ma, room):
    token = await ma.token("Read-only")
    client = await ma.connect(token, confirm=True)
    assert set((await client.tool("ma_app_state"))["actions"].values()) == {"deny"}
    assert (await refused(client, room, "pause")).code == "not_found_or_forbidden"
    await ma.override(token, "Home control", volume_ceiling=50)
    assert "50" in (await refused(client, room, "volume", value=51)).message
    await until_player(ma, room, playback_state="playing", volume_level=room["volume_level"])

    await ma.override(token, custom={"query:players": "allow", "query:queue": "confirm"})
    state = await client.tool("ma_app_state")
    assert (state["queues"], state["queue"], state["items"]) == ([], None, [])
    await ma.override(token, custom={"query:players": "confirm", "control:volume": "allow"})
    for tool in ("app_music_assistant", "ma_app_state"):
        assert (await client.tool_refusal(tool)).code == "confirmation_required"
    assert await act(client, room, "volume", value=9) is None
    assert await volume_of(ma, room) == 9


async def test_covers_come_on_request_and_only_for_what_the_caller_sees(ma, room):
    client, other = await ma.connect(), (await ma.players())[1]
    result = await client.result("ma_app_state")
    assert "data:image" not in json.dumps(result)
    cover = result["structuredContent"]["player"]["current_item"]["cover"]
    covers = (await client.tool("ma_app_state", covers=[cover, "unknown"]))["covers"]
    assert covers.keys() == {cover}
    jpeg = base64.b64decode(covers[cover].removeprefix("data:image/jpeg;base64,"))
    assert jpeg.startswith(b"\xff\xd8\xff")

    neighbour = await ma.client(user=await ma.user(players=[other["player_id"]]))
    assert (await neighbour.tool("ma_app_state", covers=[cover]))["covers"] == {}


async def test_a_limited_user_reaches_only_their_own_player(ma, room):
    own, ids = (await ma.players())[1], await row_ids(ma, room)
    client = await ma.client(user=await ma.user(players=[own["player_id"]]))
    state = await act(client, own, "volume", value=11)
    assert await volume_of(ma, own) == 11
    assert [each["name"] for each in state["players"]] == [own["name"]]
    assert room["player_id"] not in json.dumps(state)
    assert room["name"] not in await client.text("app_music_assistant")
    failures = [
        await client.tool_refusal("app_music_assistant", player_id=room["name"]),
        await client.tool_refusal("ma_app_state", player_id=room["player_id"]),
    ]
    for action in state["actions"]:
        value = {"repeat": "all", "seek": 9, "volume": 9}.get(action, "true")
        details = {"item_id": ids[2], "target_index": 1, "value": value}
        failures.append(await refused(client, room, action, **details))
    assert {each.code for each in failures} == {"not_found_or_forbidden"}
    assert await row_ids(ma, room) == ids
    await until_player(ma, room, playback_state="playing", volume_level=room["volume_level"])


async def test_a_track_from_a_hidden_source_has_no_name_or_cover(ma, room):
    await play(ma, room, "library://album/7")
    shown = (await (await ma.connect()).tool("ma_app_state"))["items"][0]
    client = await ma.client(user=await ma.user(sources=["filesystem_local--demo"]))
    state = await client.tool("ma_app_state", covers=[shown["cover"]])
    assert (state["covers"], state["items"][0]["cover"]) == ({}, None)
    assert shown["name"] not in json.dumps(state, ensure_ascii=False)


async def test_groups_offline_players_and_external_sources(ma, room):
    client, downstairs = await ma.connect(), {"player_id": "Downstairs"}
    den = (await client.tool("ma_app_state", player_id="Den"))["player"]
    assert den["external_source"]
    assert den["current_item"]["name"] == "Windfall"
    for player, first_line in [
        (
            "Den",
            "“Den”: paused, “Windfall” by “Velvet Antler”, from “StreamCo Connect”, volume 20.",
        ),
        ("Garage", "“Garage”: unavailable."),
    ]:
        summary = await client.text("app_music_assistant", player_id=player)
        assert summary.startswith(f"{first_line}\nOther players: ")
    assert "offline" in (await refused(client, {"player_id": "Garage"}, "play")).message
    await act(client, downstairs, "power", value=True)
    for muted in (True, False):
        assert (await act(client, downstairs, "mute"))["player"]["volume_muted"] is muted
        await until_player(ma, {"player_id": "demo_kitchen"}, volume_muted=muted)
