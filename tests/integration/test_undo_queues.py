"""Undoing changes to queues."""

import pytest

from tests.support import scene
from tests.support.waiting import until


async def queue_of(ma, room):
    return await ma.api("player_queues/get", queue_id=room["player_id"])


async def uris_of(ma, room):
    rows = await scene.queue_rows(ma, room)
    return [row["media_item"]["uri"] for row in rows if not row["added_by_autoplay"]]


async def start(ma, room, uris, index=1, position=40):
    queue_id = room["player_id"]
    await scene.play(ma, room, uris)
    await ma.api("player_queues/play_index", queue_id=queue_id, index=index, seek_position=position)

    async def arrived():
        queue = await queue_of(ma, room)
        return queue["current_index"] == index and queue["elapsed_time"] >= position

    await until(arrived)
    await scene.until_queue(ma, room, state="playing")


async def change(client, room, command, **arguments):
    reply = await client.call(
        f"player_queues/{command}", {"queue_id": room["player_id"], **arguments}
    )
    return reply.get("undo_id")


async def undo(client, **arguments):
    reply = await client.data("assistant/undo", **arguments)
    assert "incomplete" not in reply
    return reply


@pytest.fixture
async def tracks(ma):
    rows = await ma.library("tracks", limit=40)
    return [row["uri"] for row in rows if row["duration"] > 100]


@pytest.fixture
async def room(ma, tracks):
    """A room that is 40 seconds into the second of five tracks."""
    (player,) = await scene.rooms(ma)
    await start(ma, player, tracks[:5])
    return player


@pytest.mark.parametrize("option", ["replace", "play", None])
async def test_a_replaced_or_cleared_queue_comes_back_where_it_was(
    ma, client, room, tracks, option
):
    if option:
        undo_id = await change(client, room, "play_media", media=tracks[6:9], option=option)
    else:
        undo_id = await change(client, room, "clear")

    reply = await undo(client)

    assert reply["undone"] == undo_id
    assert await uris_of(ma, room) == tracks[:5]
    await scene.until_queue(ma, room, state="playing", current_index=1)

    async def is_back_in_place():
        return 40 <= (await queue_of(ma, room))["elapsed_time"] < 55

    await until(is_back_in_place)


@pytest.mark.parametrize(("command", "state"), [("pause", "paused"), ("stop", "idle")])
async def test_a_silent_queue_comes_back_silent(ma, client, room, tracks, command, state):
    await ma.api(f"player_queues/{command}", queue_id=room["player_id"])
    await scene.until_queue(ma, room, state=state)
    await change(client, room, "play_media", media=tracks[6:9], option="replace")

    await undo(client)

    queue = await scene.until_queue(ma, room, state=state, current_index=1)
    assert 40 <= queue["resume_pos"] < 55
    assert await uris_of(ma, room) == tracks[:5]


@pytest.mark.parametrize("edit", ["add", "next", "replace_next", "delete", "move", "safe removal"])
async def test_an_edit_is_undone_without_touching_playback(ma, client, room, tracks, edit):
    ids = [row["queue_item_id"] for row in await scene.queue_rows(ma, room)]
    if edit == "delete":
        await change(client, room, "delete_item", item_id_or_index=ids[3])
    elif edit == "move":
        await change(client, room, "move_item_end", queue_item_id=ids[3])
    elif edit == "safe removal":
        await client.data(
            "fastmcp/queue/remove_items_safe", queue_id=room["player_id"], item_ids=ids[3:]
        )
    else:
        await change(client, room, "play_media", media=tracks[6:9], option=edit)
    assert await uris_of(ma, room) != tracks[:5]

    await undo(client)

    assert await uris_of(ma, room) == tracks[:5]
    queue = await queue_of(ma, room)
    assert (queue["state"], queue["current_item"]["queue_item_id"]) == ("playing", ids[1])


async def test_undoing_the_first_music_empties_the_queue(ma, client):
    (room,) = await scene.rooms(ma)
    album, _ = await scene.album_with_tracks(ma)
    await client.data("assistant/play", query=album["uri"], player=room["name"])

    await undo(client)

    await scene.until_queue(ma, room, items=0, state="idle")


async def test_a_queue_that_never_started_comes_back_without_a_sound(ma, client, tracks):
    (room,) = await scene.rooms(ma)
    await ma.api(
        "player_queues/play_media", queue_id=room["player_id"], media=tracks[:3], option="add"
    )
    await change(client, room, "clear")

    await undo(client)

    assert await uris_of(ma, room) == tracks[:3]
    queue = await queue_of(ma, room)
    assert (queue["state"], queue["index_in_buffer"]) == ("idle", None)


async def test_repeated_undo_walks_back(ma, client, room, tracks):
    await change(client, room, "play_media", media=tracks[6:9], option="replace")
    await change(client, room, "play_media", media=tracks[9:11], option="add")
    await change(client, room, "clear")

    for expected in (tracks[6:11], tracks[6:9], tracks[:5]):
        await undo(client)
        assert await uris_of(ma, room) == expected


async def test_playback_moving_on_is_no_change_but_an_edit_is(ma, client, room, tracks):
    queue_id = room["player_id"]
    await change(client, room, "play_media", media=tracks[6:9], option="replace")
    await ma.api("player_queues/play_media", queue_id=queue_id, media=tracks[10], option="add")

    refusal = await client.refusal("assistant/undo", {})

    assert "has 4 items instead of 3" in refusal.message
    assert await uris_of(ma, room) == [*tracks[6:9], tracks[10]]

    await ma.api("player_queues/delete_item", queue_id=queue_id, item_id_or_index=3)
    await ma.api("player_queues/play_index", queue_id=queue_id, index=2)
    await scene.until_queue(ma, room, current_index=2)
    await undo(client)
    assert await uris_of(ma, room) == tracks[:5]


async def test_a_shuffled_queue_is_restored_in_its_order(ma, client, room, tracks):
    await ma.api("player_queues/shuffle", queue_id=room["player_id"], shuffle_enabled=True)
    expected = await uris_of(ma, room)
    await change(client, room, "play_media", media=tracks[6:9], option="replace")

    await undo(client)

    assert await uris_of(ma, room) == expected
    await scene.until_queue(ma, room, shuffle_enabled=True, current_index=1)


async def test_a_transfer_moves_back_and_the_queue_that_it_replaced_returns(ma, client, tracks):
    source, target = await scene.rooms(ma, 2)
    await start(ma, source, tracks[:5])
    await start(ma, target, tracks[6:9], index=2)
    await client.data(
        "player_queues/transfer",
        source_queue_id=source["player_id"],
        target_queue_id=target["player_id"],
    )

    await undo(client)

    assert (await uris_of(ma, source), await uris_of(ma, target)) == (tracks[:5], tracks[6:9])
    await scene.until_queue(ma, source, state="playing", current_index=1)
    await scene.until_queue(ma, target, state="playing", current_index=2)


async def test_a_room_that_has_joined_a_group_is_left_alone(ma, client, tracks):
    room, leader = await scene.rooms(ma, 2)
    await change(client, room, "play_media", media=tracks[:3], option="replace")
    await scene.play(ma, leader, tracks[:3])
    await scene.group(ma, leader, room)

    refusal = await client.refusal("assistant/undo", {})

    assert "plays with a group" in refusal.message
    assert await uris_of(ma, leader) == tracks[:3]


async def test_a_queue_that_is_too_long_is_not_promised(ma, tracks):
    (room,) = await scene.rooms(ma)
    playlist = await scene.playlist(
        ma, [row["uri"] for row in await ma.library("tracks", limit=500)]
    )
    many = [playlist["uri"]] * 21
    await ma.api("player_queues/play_media", queue_id=room["player_id"], media=many, option="add")
    client = await ma.client("Home control", confirm=True)

    assert await change(client, room, "clear") is None
    assert "cannot be undone" in client.questions[0]["message"]

    await change(client, room, "play_media", media=tracks[:3], option="add")
    assert await change(client, room, "clear")
    assert "cannot be undone" not in client.questions[1]["message"]


async def test_a_queue_with_hidden_rows_is_not_promised(ma):
    (room,) = await scene.rooms(ma)
    await scene.play(ma, room, ["library://track/14", "library://track/30"])
    user = await ma.user(sources=["filesystem_local--demo"])
    client = await ma.client("Home control", user=user, confirm=True)

    assert await change(client, room, "clear") is None
    assert "cannot be undone" in client.questions[0]["message"]


async def test_a_repeat_mode_chosen_since_stays(ma, client, room, tracks):
    await change(client, room, "play_media", media=tracks[6:9], option="add")
    await ma.api("player_queues/repeat", queue_id=room["player_id"], repeat_mode="all")

    await undo(client)

    assert await uris_of(ma, room) == tracks[:5]
    assert (await queue_of(ma, room))["repeat_mode"] == "all"


async def test_a_track_that_has_left_the_library_is_left_out_and_counted(ma, client, tracks):
    (room,) = await scene.rooms(ma)
    leaving = await ma.api("music/library/add_item", item="streamco--demo://track/tr000053")
    await start(ma, room, [leaving["uri"], *tracks[:2]], index=2)
    await change(client, room, "clear")
    album_id = leaving["album"]["item_id"]
    await ma.api("music/library/remove_item", media_type="album", library_item_id=album_id)

    reply = await undo(client)

    assert await uris_of(ma, room) == tracks[:2]
    await scene.until_queue(ma, room, state="playing", current_index=1)
    assert "no longer has 1 of the items" in reply["done"]


async def test_a_limited_user_can_undo_a_queue_that_they_see_whole(ma):
    (room,) = await scene.rooms(ma)
    uris = ["library://track/1", "library://track/14"]
    await start(ma, room, uris)
    user = await ma.user(players=[room["player_id"]], sources=["filesystem_local--demo"])
    client = await ma.client(user=user)
    await change(client, room, "clear")

    await undo(client)

    assert await uris_of(ma, room) == uris


async def test_a_queue_from_a_playlist_is_restored_without_a_false_shortfall(
    ma, client, room, tracks
):
    playlist = await scene.playlist(ma, tracks[:8])
    await start(ma, room, playlist["uri"])
    assert not (await uris_of(ma, room))[-1].startswith("library://")
    await change(client, room, "play_media", media=tracks[8], option="add")
    await change(client, room, "clear")

    await undo(client)
    current_id = (await queue_of(ma, room))["current_item"]["queue_item_id"]
    assert await uris_of(ma, room) == tracks[:9]
    await undo(client)

    assert await uris_of(ma, room) == tracks[:8]
    assert (await queue_of(ma, room))["current_item"]["queue_item_id"] == current_id
