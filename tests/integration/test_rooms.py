"""Which players a command means: rooms, and all of those that play together."""

import pytest

from tests.support import scene


async def states(ma, players, key):
    return [(await ma.api("players/get", player_id=each["player_id"]))[key] for each in players]


@pytest.fixture
async def permanent(ma):
    """A permanent group, and its members at volumes 40 and 25."""
    group = next(each for each in await ma.api("players/all") if each["type"] == "group")
    members = []
    for player_id, level in zip(group["static_group_members"], (40, 25), strict=True):
        members.append(await ma.api("players/get", player_id=player_id))
        await scene.set_volume(ma, members[-1], level)
    return group, members


@pytest.mark.parametrize("is_playing", [False, True])
async def test_a_permanent_group_steps_and_mutes_every_member(ma, client, permanent, is_playing):
    group, members = permanent
    if is_playing:
        await scene.play(ma, group)
    state = await client.data("players/cmd/volume_up", player=group["name"])
    assert await states(ma, members, "volume_level") == [43, 27]
    assert sorted(each["volume"] for each in state["rooms"]) == [27, 43]
    await client.data("players/cmd/volume_down", player=group["name"])
    assert await states(ma, members, "volume_level") == [40, 25]

    await client.data("players/cmd/volume_mute", player=group["name"], muted=True)
    assert await states(ma, members, "volume_muted") == [True, True]
    assert "incomplete" not in await client.data("assistant/undo")
    assert await states(ma, members, "volume_muted") == [False, False]

    await client.data("players/cmd/volume_set", player=group["name"], volume_level=20)
    first, second = await states(ma, members, "volume_level")
    assert second < 20 <= first < 40
    state = await client.data("players/cmd/stop", player=members[0]["name"])
    assert "playing" not in [each["state"] for each in state.get("rooms", ())]


async def test_with_no_player_named_all_that_play_together_change(ma, client):
    rooms = await scene.rooms(ma, 6)
    for room in rooms:
        await scene.set_volume(ma, room, 30)
    for room in rooms[1:]:
        await scene.group(ma, rooms[0], room)
    await scene.play(ma, rooms[0])

    for command, arguments, key, value in [
        ("volume_up", {}, "volume_level", 33),
        ("volume_set", {"volume_level": "50%"}, "volume_level", 50),
        ("volume_down", {}, "volume_level", 47),
        ("volume_mute", {"muted": True}, "volume_muted", True),
        ("volume_mute", {"muted": False}, "volume_muted", False),
    ]:
        await client.data(f"players/cmd/{command}", **arguments)
        assert await states(ma, rooms, key) == [value] * len(rooms), command

    await client.data("players/cmd/volume_set", player=rooms[0]["name"], volume_level=20)
    assert await states(ma, rooms[:2], "volume_level") == [20, 47]


@pytest.mark.parametrize("signed", ["+10", "-10", " +10%"])
async def test_a_level_with_a_sign_is_not_taken_for_the_level(ma, client, signed):
    (room,) = await scene.rooms(ma)
    arguments = {"player": room["name"], "volume_level": signed}
    refusal = await client.refusal("players/cmd/volume_set", arguments)
    assert "assistant/volume with change" in refusal.message
    assert await scene.volume_of(ma, room) == room["volume_level"]


@pytest.mark.parametrize("kind", ["display", "light", "source"])
async def test_a_player_without_sound_is_not_listed(ma, client, kind):
    await ma.api("sandbox/add_player", name="Oddity", kind=kind)

    refusal = await client.refusal("players/cmd/pause", {})
    listed = [await client.data("assistant/now_playing"), await client.mcp.list_resources()]
    assert "Kitchen" in str(listed)
    assert "Oddity" not in f"{listed} {refusal.message}"


@pytest.mark.parametrize("nature", [{"hidden": True}, {"private": True}], ids=str)
async def test_only_rooms_are_implied_or_listed(ma, client, nature):
    odd = {"player_id": await ma.api("sandbox/add_player", name="Oddity", **nature)}
    await scene.play(ma, odd)

    refusal = await client.refusal("players/cmd/pause", {})
    assert "none is playing" in refusal.message
    listed = [await client.data("assistant/now_playing"), await client.mcp.list_resources()]
    assert "Kitchen" in str(listed)
    assert "Oddity" not in f"{listed} {refusal.message}"

    (room,) = await scene.rooms(ma)
    await scene.play(ma, room)
    assert (await client.data("players/cmd/pause"))["player"]["name"] == room["name"]
    assert (await client.data("players/cmd/pause", player="Oddity"))["player"]["state"] == "paused"


async def test_a_room_stands_for_the_hidden_player_that_leads_it(ma, client):
    (room,) = await scene.rooms(ma)
    anchor = {"player_id": await ma.api("sandbox/add_player", name="Anchor", hidden=True)}
    await scene.group(ma, anchor, room)
    await scene.play(ma, anchor)

    first = (await client.data("assistant/now_playing"))[0]
    assert (first["player"], first["queue_index"]) == (room["name"], 0)
    await client.data("players/cmd/pause")
    await scene.until_player(ma, anchor, playback_state="paused")
