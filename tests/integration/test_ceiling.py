"""The volume ceiling bounds what a client makes audible, and never stops it from turning down."""

import pytest

from tests.integration.test_command_effects import start_party
from tests.support import scene
from tests.support.client import ToolFailed

CHIME = "https://chimes.example/a.mp3"


@pytest.fixture
async def client(ma):
    return await ma.client("Home control", volume_ceiling=40)


@pytest.fixture
async def rooms(ma):
    loud, other = await scene.rooms(ma, 2)
    await scene.set_volume(ma, loud, 90)
    return loud, other


async def command(ma, name, player, seen, **arguments):
    await ma.api(f"players/cmd/{name}", player_id=player["player_id"], **arguments)
    await scene.until_player(ma, player, **seen)


async def is_turned_down(ma, loud, reply):
    assert f"ceiling of 40: “{loud['name']}” from 90" in reply["turned_down"]
    return await scene.volume_of(ma, loud) == 40


async def test_turning_down_always_works(ma, client, rooms):
    loud, other = rooms
    await client.data("players/cmd/volume_set", player=loud["name"], volume_level=60)
    assert await scene.volume_of(ma, loud) == 60
    up = await client.refusal(
        "players/cmd/volume_set", {"player": loud["name"], "volume_level": 61}
    )
    assert "ceiling of 40" in up.message
    assert "ceiling of 40" in (await client.refusal("assistant/undo", {})).message

    await scene.set_volume(ma, other, 60)
    await client.data("players/cmd/group", player_id=other["name"], target_player=loud["name"])
    await client.data("players/cmd/group_volume", player=loud["name"], volume_level=50)
    assert [await scene.volume_of(ma, each) for each in rooms] == [50, 50]


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("volume_mute", {"muted": False}),
        ("group_volume_mute", {"muted": False}),
        ("volume_set", {"volume_level": 60}),
        ("volume_down", {}),
    ],
)
async def test_what_may_unmute_ends_at_the_ceiling(ma, client, rooms, name, arguments):
    loud, _ = rooms
    await command(ma, "volume_mute", loud, {"volume_muted": True}, muted=True)
    reply = await client.call(f"players/cmd/{name}", {"player": loud["name"]} | arguments)
    assert await is_turned_down(ma, loud, reply)
    if "muted" in arguments:
        await scene.until_player(ma, loud, volume_muted=False)


async def test_the_undo_of_a_mute_ends_at_the_ceiling(ma, client, rooms):
    loud, _ = rooms
    await client.data("players/cmd/volume_mute", player=loud["name"], muted=True)
    assert await scene.volume_of(ma, loud) == 90
    assert "ceiling of 40" in (await client.data("assistant/undo"))["done"]
    await scene.until_player(ma, loud, volume_muted=False, volume_level=40)


@pytest.mark.parametrize("name", ["players/cmd/power", "assistant/play"])
async def test_a_speaker_comes_on_at_the_ceiling(ma, client, rooms, name):
    loud, _ = rooms
    album, _ = await scene.album_with_tracks(ma)
    await command(ma, "power", loud, {"powered": False}, powered=False)
    arguments = {"powered": True} if "power" in name else {"query": album["uri"]}
    reply = await client.call(name, {"player": loud["name"]} | arguments)
    assert await is_turned_down(ma, loud, reply)
    await scene.until_player(ma, loud, powered=True)


@pytest.mark.parametrize(
    "name", ["players/cmd/play", "player_queues/resume", "players/cmd/next", "assistant/play"]
)
async def test_a_paused_speaker_resumes_at_the_ceiling(ma, client, rooms, name):
    loud, _ = rooms
    await scene.play(ma, loud)
    await client.data("players/cmd/pause", player=loud["name"])
    assert await scene.volume_of(ma, loud) == 90
    assert await is_turned_down(ma, loud, await client.call(name, {"player": loud["name"]}))
    await scene.until_player(ma, loud, playback_state="playing")


async def test_what_makes_nothing_audible_leaves_the_level(ma, client, rooms):
    loud, _ = rooms
    album, _ = await scene.album_with_tracks(ma)
    await client.data("assistant/play", player=loud["name"], query=album["uri"], mode="add")
    await scene.play(ma, loud)
    await client.data("players/cmd/play", player=loud["name"])
    assert await scene.volume_of(ma, loud) == 90


async def test_undo_knows_what_playing_turned_down(ma, rooms):
    loud, _ = rooms
    client = await ma.client("Home control", confirm=True, volume_ceiling=40)
    album, _ = await scene.album_with_tracks(ma)
    play = {"player": loud["name"], "query": album["uri"]}
    reply = await client.call("assistant/play", play)
    assert await is_turned_down(ma, loud, reply)
    await (await ma.client()).data("assistant/undo", id=reply["undo_id"])
    assert await scene.volume_of(ma, loud) == 90

    await client.call("assistant/play", play)
    undone = await client.data("assistant/undo")
    assert "left at volume 40" in undone["done"]
    assert "incomplete" not in undone
    assert (await scene.volume_of(ma, loud), await scene.queue_rows(ma, loud)) == (40, [])


async def test_joining_and_its_undo_keep_to_the_ceiling(ma, client, rooms):
    loud, other = rooms
    await scene.play(ma, other)
    join = {"player_id": loud["name"], "target_player": other["name"]}
    assert await is_turned_down(ma, loud, await client.call("players/cmd/group", join))

    await scene.set_volume(ma, loud, 90)
    await client.data("players/cmd/ungroup", player=loud["name"])
    assert await is_turned_down(ma, loud, await client.call("assistant/undo"))


async def test_a_transfer_and_its_undo_keep_to_the_ceiling(ma, client, rooms):
    loud, other = rooms
    await scene.set_volume(ma, other, 90)
    await scene.play(ma, other)
    await scene.until_queue(ma, other, state="playing")
    move = {"source_queue_id": other["name"], "target_queue_id": loud["name"]}
    assert await is_turned_down(ma, loud, await client.call("player_queues/transfer", move))
    assert await scene.volume_of(ma, other) == 90

    reply = await client.call("assistant/undo")
    assert "back to" in reply["data"]["done"]
    assert await is_turned_down(ma, other, reply)


async def test_a_client_that_may_not_turn_down_starts_nothing_loud(ma, rooms):
    loud, _ = rooms
    album, _ = await scene.album_with_tracks(ma)
    allowed = ("control:playback", "edit:queue", "query:players", "query:queue")
    client = await ma.client(custom=dict.fromkeys(allowed, "allow"), volume_ceiling=40)
    play = {"player": loud["name"], "media": album["uri"]}
    assert "control:volume" in (await client.refusal("player_queues/play_media", play)).message
    assert (await scene.volume_of(ma, loud), await scene.queue_rows(ma, loud)) == (90, [])


@pytest.mark.parametrize("level", [0, 10])
async def test_an_announcement_is_not_lifted_to_the_minimum(ma, client, rooms, level):
    _, quiet = rooms
    await scene.set_volume(ma, quiet, level)
    announce = {"player": quiet["name"], "url": CHIME}
    refusal = await client.refusal("players/cmd/play_announcement", announce)
    assert f"from volume {level} to 15" in refusal.message
    assert "Give volume_level 15" in refusal.message


@pytest.mark.parametrize(
    ("key", "value"), [("announce_volume_min", 50), ("announce_volume_strategy", "none")]
)
async def test_no_player_setting_announces_above_the_ceiling(ma, client, rooms, key, value):
    loud, _ = rooms
    await ma.api("config/players/save", player_id=loud["player_id"], values={key: value})
    name, announce = "players/cmd/play_announcement", {"player": loud["name"], "message": "Dinner"}
    if value == "none":
        await client.call(name, announce)
        state = await ma.api("players/get", player_id=loud["player_id"])
        assert (state["extra_attributes"]["announcement_volume"], state["volume_level"]) == (40, 90)
    else:
        assert "above this client's ceiling" in (await client.refusal(name, announce)).message


async def register_if_missing(ma, client, name, parameters, **options):
    """Use MA's own command where this version has it, else a stub with its name."""
    try:
        await client.schema(name)
    except ToolFailed:
        scopes = ["config.players.write"]
        await ma.register(name=name, parameters=parameters, scopes=scopes, **options)


async def test_room_correction_keeps_to_the_ceiling(ma):
    (room,) = await scene.rooms(ma)
    client = await ma.client("Trusted", volume_ceiling=20)
    start, get, set_volume, play_noise = (
        f"room_correction/session/{name}" for name in ("start", "get", "set_volume", "level/start")
    )
    stub_session = {"session_id": "1", "player_id": room["player_id"], "volume": 50}
    await register_if_missing(ma, client, start, ["player_id", "volume"], result=stub_session)
    await register_if_missing(ma, client, get, ["session_id"], result=stub_session)
    await register_if_missing(ma, client, set_volume, ["session_id", "volume"])
    await register_if_missing(ma, client, play_noise, ["session_id"])

    refusal = await client.refusal(start, {"player_id": room["player_id"], "volume": 50})
    assert "volume 50, above this client's ceiling of 20" in refusal.message

    session = await ma.api(start, player_id=room["player_id"], volume=50)
    target = {"session_id": session["session_id"]}
    for name, arguments in ((play_noise, target), (set_volume, target | {"volume": 21})):
        assert "ceiling of 20" in (await client.refusal(name, arguments)).message
    assert (await ma.api(get, **target))["volume"] == 50
    assert await scene.volume_of(ma, room) == room["volume_level"]
    await client.call(set_volume, target | {"volume": 20})


@pytest.mark.parametrize(
    ("name", "parameter"), [("start_session", "player_ids"), ("solo_player", "player_id")]
)
async def test_delay_calibration_is_denied_under_a_ceiling(ma, rooms, name, parameter):
    client, name = await ma.client("Trusted", volume_ceiling=20), f"sendspin/calibration/{name}"
    await register_if_missing(ma, client, name, [parameter])
    player_id = rooms[0]["player_id"]
    arguments = {parameter: [player_id] if parameter == "player_ids" else player_id}
    assert "ceiling of 20" in (await client.refusal(name, arguments)).message


async def test_a_command_without_a_spec_keeps_to_the_ceiling(ma, client, rooms):
    loud, _ = rooms
    name = await ma.register(scopes=["players.control"], parameters=["player_id", "test_volume"])
    target = {"player_id": loud["player_id"]}

    assert "ceiling of 40" in (await client.refusal(name, target | {"test_volume": 41})).message
    assert (await ma.api("sandbox/runs", name=name))["started"] == 0
    assert await is_turned_down(ma, loud, await client.call(name, target | {"test_volume": 40}))


async def test_the_party_starts_at_the_ceiling(ma, client, rooms):
    loud, _ = rooms
    await start_party(ma, loud)
    (track,) = await ma.library("tracks", limit=1)
    await register_if_missing(ma, client, "party/add_to_queue", ["uri"])
    reply = await client.call("party/add_to_queue", {"uri": track["uri"]})
    assert await is_turned_down(ma, loud, reply)


@pytest.mark.parametrize("values", [{"max_volume": 100}, {"max_volume": None}, {"min_volume": 40}])
async def test_the_volume_range_cannot_be_raised_under_a_ceiling(ma, values):
    (room,) = await scene.rooms(ma)
    target = {"player_id": room["player_id"]}
    await ma.api("config/players/save", **target, values={"max_volume": 50})
    client = await ma.client("Trusted", volume_ceiling=40)

    refusal = await client.refusal("config/players/save", target | {"values": values})
    assert "makes every volume level louder" in refusal.message

    await client.call("config/players/save", target | {"values": {"max_volume": 45}})
    stored = (await ma.api("config/players/get", **target))["values"]
    assert (stored["min_volume"]["value"], stored["max_volume"]["value"]) == (0, 45)


@pytest.mark.parametrize(("level", "expected"), [(5, 6), (20, 22), (33, 36), (39, 40)])
async def test_a_step_up_has_the_size_of_ma_s_own(ma, client, level, expected):
    (room,) = await scene.rooms(ma)
    await scene.set_volume(ma, room, level)
    await client.call("players/cmd/volume_up", {"player_id": room["player_id"]})
    assert await scene.volume_of(ma, room) == expected


@pytest.mark.parametrize("max_volume", [20, 50])
async def test_a_rescaled_level_counts_as_set(ma, client, max_volume):
    (room,) = await scene.rooms(ma)
    target = {"player_id": room["player_id"]}
    await ma.api("config/players/save", **target, values={"max_volume": max_volume})
    await scene.set_volume(ma, room, 10)

    # The speaker has `max_volume` levels, so MA reports the next lower one that it can take.
    for level in (39, 39, 38):
        await client.call("players/cmd/volume_set", target | {"volume_level": level})
        assert level - 100 // max_volume < await scene.volume_of(ma, room) <= level

    await scene.set_volume(ma, room, 20)
    await client.call("players/cmd/volume_up", target)
    assert await scene.volume_of(ma, room) == {20: 25, 50: 22}[max_volume]
