"""Direct tools, which an admin switches on for one client."""

import json
import re

import pytest

from provider.server.everyday import DIRECT_TOOLS
from tests.support.client import HANDSHAKE, STATELESS
from tests.support.raw import next_message
from tests.support.scene import play, rooms
from tests.support.waiting import until

TWIN = "call_tool_read_only"
CHANGED = "notifications/tools/list_changed"


async def test_only_the_chosen_client_is_shown_them(ma, era):
    chosen = await ma.client("Home control", era=era, direct_tools=True)
    plain = await ma.client("Home control", era=era)
    assert {"control_playback", "change_volume", TWIN} < (await chosen.tools()).keys()
    assert len(await plain.tools()) == 3


async def test_every_everyday_command_becomes_a_tool(ma):
    tools = await (await ma.client("Home control", direct_tools=True)).tools()
    assert {tool.name for tool in DIRECT_TOOLS} <= tools.keys()
    assert len(json.dumps(list(tools.values()))) < 6500
    assert "assistant/sleep_timer" in tools["call_tool"]["description"]
    assert "assistant/play" not in tools["call_tool"]["description"]


async def test_every_listed_argument_and_choice_is_known_to_its_command(ma):
    client = await ma.client("Home control", direct_tools=True)
    tools = await client.tools()
    for tool in DIRECT_TOOLS:
        for name, shown in tools[tool.name]["inputSchema"]["properties"].items():
            for value in shown.get("enum", ["7"]):
                # A room that does not exist stops the call once its arguments have been read.
                room = "player" if tool.name not in ("edit_playlist", "build_playlist") else "zz"
                sent = {name: value, room: "Nowhere"}
                message = (await client.tool_refusal(tool.name, **sent)).message
                assert f"Unknown argument “{name}”" not in message
                assert f"{name} must be" not in message


@pytest.mark.parametrize(
    ("tool", "arguments", "command"),
    [
        ("pause", {}, "players/cmd/pause"),
        ("resume", {}, "players/cmd/play"),
        ("next_track", {}, "players/cmd/next"),
        ("previous_track", {}, "players/cmd/previous"),
        ("set_volume", {"volume_level": 12}, "players/cmd/volume_set"),
        ("volume_up", {}, "players/cmd/volume_up"),
        ("volume_down", {}, "players/cmd/volume_down"),
        ("mute", {"muted": False}, "players/cmd/volume_mute"),
        ("search_music", {"search_query": "night"}, "music/search"),
    ],
)
async def test_the_tools_that_are_no_longer_listed_still_run(ma, tool, arguments, command):
    (room,) = await rooms(ma)
    await play(ma, room, (await ma.library("albums"))[0]["uri"])
    client = await ma.client("Home control", direct_tools=True, default_player=room["player_id"])
    assert (await client.tool(tool, **arguments))["command"].endswith(command)


async def test_their_schemas_are_flat_and_their_annotations_honest(ma):
    tools = await (await ma.client("Home control", direct_tools=True)).tools()
    for tool in tools.values():
        assert "properties" in tool["inputSchema"]
        assert not re.search(r'"(\$ref|\$defs|anyOf|oneOf)"', json.dumps(tool))
    reads = {name for name, tool in tools.items() if tool["annotations"]["readOnlyHint"]}
    assert reads - {"now_playing"} == {"search_tools", "get_tool_schema", TWIN}
    assert tools["change_volume"]["inputSchema"]["required"] == ["level"]


async def test_a_direct_tool_takes_the_gate(ma, era):
    player = await ma.test_player()
    token = await ma.token("Home control", direct_tools=True)
    client = await ma.connect(token, era=era)
    level = player["volume_level"] + 1

    async def volume():
        return (await ma.api("players/get", player_id=player["player_id"]))["volume_level"]

    await client.tool(
        "set_volume", player_id=player["name"], volume_level=str(level), wait_for_previous=True
    )
    assert await volume() == level
    await ma.override(token, custom={"query:library": "allow"})
    assert list(await client.tools()) == ["search_tools", "get_tool_schema", "call_tool", TWIN]
    failure = await client.tool_refusal("set_volume", player_id=player["name"], volume_level=1)
    assert "control:volume" in failure.message
    assert await volume() == level


async def test_the_twin_reads_but_changes_nothing_however_it_is_wrapped(ma):
    player = await ma.test_player()
    client = await ma.client("Trusted", direct_tools=True)
    assert (await client.tool(TWIN, name="players/all"))["data"]
    louder = {"player_id": player["player_id"], "volume_level": player["volume_level"] + 1}
    change = {"name": "players/cmd/volume_set", "arguments": louder}
    for call in (change, {"name": "call_tool", "arguments": change}):
        assert "call_tool" in (await client.tool_refusal(TWIN, **call)).message
    assert "only reads" in (await client.tool_refusal(f"music__{TWIN}", **change)).message
    after = await ma.api("players/get", player_id=player["player_id"])
    assert after["volume_level"] == player["volume_level"]


async def test_a_session_is_told_when_its_own_list_changes(ma):
    token, other = await ma.token("Home control"), await ma.token("Home control")
    bystander, client = [await ma.connect(each, era=HANDSHAKE) for each in (other, token)]
    assert len(await bystander.tools()) == len(await client.tools()) == 3
    await ma.override(token, direct_tools=True)
    await until(lambda: client.heard(CHANGED))
    assert TWIN in await client.tools()
    await ma.override(token, "Read-only")
    await until(lambda: len(client.heard(CHANGED)) == 2)
    assert not bystander.heard(CHANGED)


async def test_a_listen_stream_is_told_too(ma):
    token = await ma.token("Home control")
    raw = ma.raw(token, era=STATELESS)
    listen = raw.message("subscriptions/listen", {"notifications": {"toolsListChanged": True}})
    async with raw.open(listen) as stream:
        assert (await next_message(stream))["method"].endswith("acknowledged")
        await ma.override(token, direct_tools=True)
        assert (await next_message(stream))["method"] == CHANGED
