"""A player or queue command succeeds only if its effect was seen."""

import pytest

from tests.support import scene


@pytest.fixture
async def room(ma):
    (player,) = await scene.rooms(ma)
    await scene.play(ma, player)
    await scene.until_queue(ma, player, state="playing")
    return player


async def deafen(ma, player):
    await ma.api("sandbox/deafen", player_id=player["player_id"])


async def test_a_row_that_stays_is_an_error(ma, client, room):
    rows = await scene.queue_rows(ma, room)
    queue = {"queue_id": room["name"]}
    kept = await client.refusal("player_queues/delete_item", queue | {"item_id_or_index": 0})
    last = queue | {"queue_item_id": rows[-1]["queue_item_id"]}
    unmoved = await client.refusal("player_queues/move_item", last | {"pos_shift": 5})

    assert (kept.code, unmoved.code) == ("execution_failed", "execution_failed")
    assert "can not be moved or removed" in kept.message
    assert "did not move" in unmoved.message
    ids = [each["queue_item_id"] for each in await scene.queue_rows(ma, room)]
    assert ids == [each["queue_item_id"] for each in rows]


async def test_what_is_so_already_is_a_success(ma, client, room):
    last = (await scene.queue_rows(ma, room))[-1]["queue_item_id"]
    await client.data("player_queues/move_item_end", player=room["name"], queue_item_id=last)
    for command in ("play", "pause", "pause", "stop", "stop", "pause", "ungroup"):
        reply = await client.call(f"players/cmd/{command}", {"player": room["name"]})
        assert "note" not in reply
        assert (reply["data"]["player"]["state"] == "playing") is (command == "play")


async def test_next_on_the_last_row_says_that_nothing_follows(ma, client, room):
    await ma.api("player_queues/autoplay", queue_id=room["player_id"], autoplay_enabled=False)
    last = len(await scene.queue_rows(ma, room)) - 1
    await client.data("player_queues/play_index", player=room["name"], index=last)
    refusal = await client.refusal("players/cmd/next", {"player": room["name"]})
    assert "Nothing follows" in refusal.message

    await client.data("player_queues/repeat", player=room["name"], repeat_mode="all")
    state = await client.data("players/cmd/next", player=room["name"])
    assert state["queue"]["current_index"] == 0


async def test_next_while_paused_replies_that_it_plays(client, room):
    await client.data("players/cmd/pause", player=room["name"])
    state = await client.data("players/cmd/next", player=room["name"])
    assert (state["player"]["state"], state["queue"]["current_index"]) == ("playing", 1)


async def test_a_skip_replies_with_the_new_position(client, room):
    state = await client.data("player_queues/seek", player=room["name"], position="1:30")
    assert 89 <= state["queue"]["elapsed_time"] < 100
    state = await client.data("player_queues/skip", player=room["name"], seconds=-30)
    assert 59 <= state["queue"]["elapsed_time"] < 75


@pytest.mark.parametrize("command", ["players/cmd/stop", "player_queues/stop"])
async def test_a_stop_on_a_member_replies_with_every_room(ma, client, room, command):
    (_, member) = await scene.rooms(ma, 2)
    await scene.group(ma, room, member)
    state = await client.data(command, player=member["name"])
    assert state["queue"]["state"] == "idle"
    assert state["player"].get("playback_state") != "playing"
    rooms = {each["room"]: each["state"] for each in state["rooms"]}
    assert rooms == {room["name"]: "idle", member["name"]: "idle"}


async def test_items_that_were_skipped_are_an_error(ma, client, room):
    rows = await scene.queue_rows(ma, room)
    media = [rows[0]["media_item"]["uri"], (await scene.playlist(ma))["uri"]]
    arguments = {"player": room["name"], "media": media, "option": "add"}
    refusal = await client.refusal("player_queues/play_media", arguments)
    assert "skipped at least 1 of the 2" in refusal.message
    assert "do not send them again" in refusal.message
    assert len(await scene.queue_rows(ma, room)) == len(rows) + 1


async def test_a_step_that_one_member_ignores_names_it_and_invites_no_repeat(ma, client):
    one, other = await scene.rooms(ma, 2)
    await scene.group(ma, one, other)
    await deafen(ma, other)
    refusal = await client.refusal("players/cmd/group_volume_up", {"player": one["name"]})

    assert refusal.code == "execution_failed"
    assert f"done for “{one['name']}”, so repeat it at most for “{other['name']}”" in refusal.text
    assert f"“{other['name']}” is at volume {other['volume_level']}" in refusal.text
    assert "could do it twice" in refusal.text
    assert client.progress
    assert await scene.volume_of(ma, one) > one["volume_level"]


@pytest.mark.parametrize(
    ("command", "arguments", "said"),
    [
        ("players/cmd/pause", {}, "“Bedroom” is playing"),
        ("players/cmd/volume_mute", {"muted": True}, "“Bedroom” is not muted"),
        ("players/cmd/group_volume", {"volume_level": 5}, "“Bedroom” is at volume 15"),
    ],
)
async def test_what_a_speaker_ignores_is_an_error(ma, client, room, command, arguments, said):
    await deafen(ma, room)
    refusal = await client.refusal(command, {"player": room["name"]} | arguments)
    assert said in refusal.message


async def test_an_undo_that_is_ignored_is_an_error(ma, client, room):
    await client.data("players/cmd/volume_set", player=room["name"], volume_level=5)
    await deafen(ma, room)
    assert "is at volume 5" in (await client.refusal("assistant/undo", {})).message


async def test_a_slow_speaker_is_waited_for(ma, client):
    (player,) = await scene.rooms(ma)
    album, _ = await scene.album_with_tracks(ma)
    await ma.api("sandbox/report_after", seconds=0.6)
    state = await client.data("assistant/play", player=player["name"], query=album["uri"])
    assert state["state"] == "playing"


@pytest.mark.parametrize("path", ["radio/daily-mix", "audio_source/turntable"])
@pytest.mark.parametrize("command", ["assistant/play", "player_queues/play_media"])
async def test_a_station_of_tracks_and_a_live_source_are_a_success(ma, client, room, command, path):
    name = "query" if command == "assistant/play" else "media"
    reply = await client.call(command, {"player": room["name"], name: f"streamco://{path}"})

    assert "note" not in reply
    player = await ma.api("players/get", player_id=room["player_id"])
    queue = await ma.api("player_queues/get", queue_id=room["player_id"])
    assert player["playback_state"] == "playing"
    assert queue["is_dynamic"] if "radio" in path else player["active_source"].endswith(path)
