"""What people say once something plays: leave this room out, skip two, chapter 3, the next few."""

import pytest

from tests.support import scene

CONTROL, UNGROUP = "assistant/control", "assistant/ungroup"


async def states(ma, rooms):
    """Return whether each room plays, and whether it follows another."""
    now = [await ma.api("players/get", player_id=each["player_id"]) for each in rooms]
    return [(each["playback_state"] == "playing", bool(each["synced_to"])) for each in now]


@pytest.fixture
async def pair(ma):
    """A leader that plays, and its follower."""
    leader, follower = await scene.rooms(ma, 2)
    await scene.play(ma, leader)
    await scene.group(ma, leader, follower)
    return leader, follower


@pytest.mark.parametrize(("named", "stays"), [([0], 1), ([1], 0), ([0, 1], 0), ([], 0)])
async def test_the_music_goes_on_whoever_leaves_a_group(ma, client, pair, named, stays):
    arguments = {"player": [pair[each]["name"] for each in named]} if named else {}
    reply = await client.data(UNGROUP, **arguments)
    assert await states(ma, pair) == [(number == stays, False) for number in (0, 1)]
    playing = [each["room"] for each in reply["rooms"] if each["state"] == "playing"]
    assert playing == [pair[stays]["name"]]


async def test_undo_brings_the_leader_back(ma, client):
    rooms = leader, *followers = await scene.rooms(ma, 3)
    await scene.play(ma, leader)
    for each in followers:
        await scene.group(ma, leader, each)
    await client.data(UNGROUP, player=leader["name"])
    await client.data("assistant/undo")
    assert await states(ma, rooms) == [(True, False), (True, True), (True, True)]


async def test_parting_a_silent_group_starts_nothing(ma, client, pair):
    await client.data(CONTROL, action="pause")
    await client.data(UNGROUP, player=pair[0]["name"])
    assert await states(ma, pair) == [(False, False), (False, False)]


async def test_a_room_that_is_in_no_group_plays_on(ma, client):
    (room,) = await scene.rooms(ma)
    await scene.play(ma, room)
    assert "nothing had to change" in (await client.data(UNGROUP, player=room["name"]))["note"]
    assert await states(ma, [room]) == [(True, False)]


async def test_stop_reaches_a_paused_room_beside_a_playing_one(ma, client):
    rooms = await scene.rooms(ma, 2)
    for each in rooms:
        await scene.play(ma, each)
    await client.data(CONTROL, action="pause", player=rooms[0]["name"])
    reply = await client.data(CONTROL, action="stop", player=[each["name"] for each in rooms])
    assert [each["state"] for each in reply["rooms"]] == ["idle", "idle"]
    for each in rooms:
        await scene.until_player(ma, each, playback_state="idle")


@pytest.fixture
async def album(ma):
    """A room that plays an album, and the album's tracks."""
    (room,), (record, tracks) = await scene.rooms(ma), await scene.album_with_tracks(ma, 5)
    await scene.play(ma, room, record["uri"])
    return room, record, tracks


async def row_ids(ma, room):
    return [row["queue_item_id"] for row in await scene.queue_rows(ma, room)]


@pytest.mark.parametrize(
    ("match", "gone"),
    [("next 3", [1, 2, 3]), ("the next two songs", [1, 2]), ("Last track", [-1])],
)
async def test_rows_are_removed_by_their_place(ma, client, album, match, gone):
    before = await row_ids(ma, album[0])
    await client.data("assistant/edit_queue", action="remove", match=match)
    going = [before[each] for each in gone]
    assert await row_ids(ma, album[0]) == [each for each in before if each not in going]


@pytest.mark.parametrize(("match", "by"), [("Next", None), ("Last", None), ("Next 3", "album")])
async def test_what_may_be_a_name_is_no_place(ma, client, album, match, by):
    before = await row_ids(ma, album[0])
    arguments = {"action": "remove", "match": match} | ({"by": by} if by else {})
    assert "is called" in (await client.refusal("assistant/edit_queue", arguments)).message
    assert await row_ids(ma, album[0]) == before


async def test_a_playlist_has_first_rows_but_no_next_one(ma, client):
    _, tracks = await scene.album_with_tracks(ma)
    made = await scene.playlist(ma, [each["uri"] for each in tracks])
    arguments = {"name": made["name"], "action": "remove"}
    await client.refusal("assistant/edit_playlist", arguments | {"match": "next 2"})
    await client.data("assistant/edit_playlist", **arguments, match="first 2")
    left = await scene.playlist_rows(ma, made)
    assert [each["name"] for each in left] == [each["name"] for each in tracks[2:]]


async def test_a_word_of_a_title_starts_there_but_removes_nothing(ma, client, album):
    room, record, tracks = album
    every_word = " ".join(each["name"] for each in tracks).split()
    word, name = next(
        (word, each["name"])
        for each in tracks[2:]
        for word in each["name"].split()
        if len(word) > 3 and word != each["name"] and every_word.count(word) == 1
    )
    refusal = await client.refusal("assistant/edit_queue", {"action": "remove", "match": word})
    assert name in refusal.message
    assert len(await row_ids(ma, room)) == len(tracks)
    await client.data("assistant/play", query=record["uri"], start_at=word)
    queue = await ma.api("player_queues/get", queue_id=room["player_id"])
    assert queue["current_item"]["media_item"]["name"] == name


async def test_the_time_left_counts_from_the_position(ma, client, album):
    _, _, tracks = album
    await client.data(CONTROL, action="next")
    await client.data(CONTROL, action="seek", position=30)
    left = (await client.data("assistant/list_tracks"))["time_left"]
    assert left == pytest.approx(sum(each["duration"] for each in tracks[1:]) - 30, abs=15)
    await client.data("player_queues/repeat", repeat_mode="all")
    assert "time_left" not in await client.data("assistant/list_tracks")


async def test_seek_goes_to_a_chapter(ma, client):
    (room,), book = await scene.rooms(ma), (await ma.library("audiobooks"))[0]
    await scene.play(ma, room, book["uri"])
    for position, number in (("chapter 3", 3), ("Chapter two", 2)):
        await client.data(CONTROL, action="seek", position=position)
        queue = await ma.api("player_queues/get", queue_id=room["player_id"])
        start = book["metadata"]["chapters"][number - 1]["start"]
        assert queue["elapsed_time"] == pytest.approx(start, abs=15)
    refusal = await client.refusal(CONTROL, {"action": "seek", "position": "chapter 99"})
    assert "no number 99" in refusal.message


async def test_a_song_has_no_chapter_to_go_to(client, album):
    refusal = await client.refusal(CONTROL, {"action": "seek", "position": "chapter 2"})
    assert "no chapters" in refusal.message


async def test_a_playlist_is_known_by_a_word_of_its_name(ma, client):
    (room,), (_, tracks) = await scene.rooms(ma), await scene.album_with_tracks(ma)
    await scene.playlist(ma, [tracks[2]["uri"]], "Supper Tunes for Sunday")
    arguments = {"query": "my supper playlist", "player": room["name"]}
    assert "nearest name" in (await client.data("assistant/play", **arguments))["note"]
    assert [row["media_item"]["name"] for row in await scene.queue_rows(ma, room)] == [
        tracks[2]["name"]
    ]
    await scene.playlist(ma, [tracks[1]["uri"]], "Late Supper with Friends")
    message = (await client.refusal("assistant/play", arguments)).message
    assert "Supper Tunes for Sunday" in message
    assert "Late Supper with Friends" in message


@pytest.mark.parametrize("skipped_by", ["gateway", "music assistant"])
async def test_a_pause_right_after_a_skip_pauses_the_next_track(ma, client, album, skipped_by):
    room, _, tracks = album
    queue_id = room["player_id"]
    await scene.until_queue(ma, room, state="playing")
    # MA 2.12 defers only a skip that follows another.
    await client.data(CONTROL, action="next")
    if skipped_by == "gateway":
        await client.data(CONTROL, action="next")
    else:
        await ma.api("player_queues/next", queue_id=queue_id)

    await client.data(CONTROL, action="pause")

    # A lost skip shows once the speaker reports again.
    await ma.api("player_queues/play", queue_id=queue_id)
    await scene.until_player(ma, room, playback_state="playing")
    queue = await scene.until_queue(ma, room, state="playing")
    assert queue["current_item"]["media_item"]["name"] == tracks[2]["name"]


@pytest.mark.parametrize(("action", "is_replaced"), [("stop", True), ("pause", False)])
async def test_one_song_replaces_only_a_stopped_queue(ma, client, album, action, is_replaced):
    room, _, tracks = album
    song = "library://track/30"
    await client.data(CONTROL, action=action)

    await client.data("assistant/play", query=song, player=room["name"])

    first, *rest = [each["uri"] for each in tracks]
    uris = [row["media_item"]["uri"] for row in await scene.queue_rows(ma, room)]
    assert uris == ([song] if is_replaced else [first, song, *rest])


async def test_a_book_starts_at_a_chapter_and_restarts_at_zero(ma, client):
    (room,), book = await scene.rooms(ma), (await ma.library("audiobooks"))[0]
    arguments = {"player": room["name"], "query": book["uri"], "start_at": "chapter 3"}

    reply = await client.data("assistant/play", **arguments)

    assert reply["chapter"].startswith("3 of")
    queue = await ma.api("player_queues/get", queue_id=room["player_id"])
    assert queue["elapsed_time"] == pytest.approx(book["metadata"]["chapters"][2]["start"], abs=5)
    await client.data(CONTROL, action="seek", position=0)
    assert (await ma.api("player_queues/get", queue_id=room["player_id"]))["elapsed_time"] < 5
