"""Calls as small models make them do what the right call does, and only where that is certain."""

import pytest

from tests.support.scene import play, rooms, set_volume, until_player, volume_of

CONTROL, VOLUME = "assistant/control", "assistant/volume"


@pytest.fixture
async def room(ma):
    """The one room that plays, at volume 30."""
    (room,) = await rooms(ma)
    await set_volume(ma, room, 30)
    await play(ma, room, (await ma.library("albums"))[0]["uri"])
    return room


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        (CONTROL, {"action": "pause"}),
        ("assistant_control", {"action": "pause", "player": "default"}),
        ("control_playback", {"action": "pause", "room": "current player"}),
        ("players/cmd/pause", {"player_id": "Default"}),
        ("players_cmd_pause", {}),
        ("call_tool", {"name": "assistant/pause"}),
        ("call_tool", {"name": "assistant/control/pause", "arguments": "{}"}),
        ("call_tool", {"type": "music_assistant/pause"}),
        ("call_tool", {"name": "control", "action": "pause"}),
    ],
)
async def test_each_of_these_pauses(ma, client, room, tool, arguments):
    await client.tool(tool, **arguments)
    await until_player(ma, room, playback_state="paused")


@pytest.mark.parametrize(
    ("tool", "arguments", "facts"),
    [
        ("mute", {}, {"volume_muted": True, "volume_level": 30}),
        ("assistant/mute", {"muted": True}, {"volume_muted": True}),
        ("control_playback", {"action": "mute"}, {"volume_muted": True}),
        ("change_volume", {"level": "mute"}, {"volume_muted": True}),
        ("change_volume", {"level": "Up"}, {"volume_level": 40}),
        ("change_volume", {"level": "quieter"}, {"volume_level": 20}),
        ("change_volume", {"level": "15"}, {"volume_level": 15}),
        ("assistant/set_volume", {"volume": 15}, {"volume_level": 15}),
        ("set_volume", {"level": 15}, {"volume_level": 15}),
    ],
)
async def test_a_volume_in_other_words(ma, client, room, tool, arguments, facts):
    await client.tool(tool, **arguments)
    await until_player(ma, room, **facts)


async def test_a_given_argument_counts_for_more_than_the_name(ma, client, room):
    await client.tool("mute")
    await client.tool("mute", muted=False)
    await until_player(ma, room, volume_muted=False)


@pytest.mark.parametrize(
    ("tool", "arguments", "cause"),
    [
        ("tasks/pause", {}, "No command"),
        ("assistant/clear", {}, "No command"),
        ("assistant/set_volume", {}, "Give level"),
        ("change_volume", {"level": "loud"}, "level must be"),
        ("change_volume", {"level": "up", "change": -5}, "level must be"),
        ("change_volume", {"level": 10, "volume": 90}, "Unknown argument"),
        ("player_queues/clear", {"player": "current"}, "no player"),
        ("call_tool", {"name": "players/cmd/pause", "playr": "Den"}, "Unknown argument"),
    ],
)
async def test_what_is_uncertain_is_refused(ma, client, room, tool, arguments, cause):
    assert cause in (await client.tool_refusal(tool, **arguments)).message
    assert await volume_of(ma, room) == 30
    await until_player(ma, room, playback_state="playing")


async def test_a_near_miss_takes_the_gate(ma, room):
    reader = await ma.client("Read-only")
    for name in ("assistant/pause", "pause", "players/cmd/pause"):
        assert "control:playback" in (await reader.tool_refusal(name)).message
    capped = await ma.client("Home control", volume_ceiling=33)
    await capped.tool("change_volume", level="up")
    assert await volume_of(ma, room) == 33
    await until_player(ma, room, playback_state="playing")
