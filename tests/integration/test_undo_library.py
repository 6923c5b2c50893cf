"""Undoing changes to playlists and favourites."""

import asyncio
import secrets

import pytest

from tests.support import scene
from tests.support.playlists import create_service_playlist, find_playlists, uris_of, wait_for_tasks
from tests.support.waiting import until

ADD = "music/playlists/add_playlist_tracks"
REMOVE = "music/playlists/remove_playlist_tracks"


async def undo(client, **arguments):
    reply = await client.data("assistant/undo", **arguments)
    assert "incomplete" not in reply
    return reply


async def is_favourite(ma, uri):
    return bool((await ma.api("music/item_by_uri", uri=uri))["favorite"])


@pytest.fixture
async def tracks(ma):
    return [row["uri"] for row in await ma.library("tracks") if not row["favorite"]]


@pytest.fixture
async def playlist(ma, tracks):
    return await scene.playlist(ma, tracks[:5])


async def test_an_addition_is_removed_but_not_the_duplicate_that_was_skipped(
    ma, client, playlist, tracks
):
    await client.data(ADD, db_playlist_id=playlist["item_id"], uris=[tracks[1], tracks[6]])

    await undo(client)

    assert await uris_of(ma, playlist) == tracks[:5]


async def test_adding_only_duplicates_leaves_nothing_to_undo(client, playlist, tracks):
    reply = await client.call(ADD, {"db_playlist_id": playlist["item_id"], "uris": tracks[:2]})

    assert "undo_id" not in reply


@pytest.mark.parametrize("positions", [[1], [2, 4], [5], [1, 2, 3, 4, 5]])
async def test_removed_tracks_return_to_their_places(ma, client, playlist, tracks, positions):
    await client.data(REMOVE, db_playlist_id=playlist["item_id"], positions_to_remove=positions)

    await undo(client)

    assert await uris_of(ma, playlist) == tracks[:5]
    assert len(await find_playlists(ma, playlist["name"])) == 1


async def test_a_replacement_by_build_playlist_is_undone(ma, client, playlist, tracks):
    wanted = [tracks[3], tracks[7], tracks[0]]
    await client.data(
        "assistant/build_playlist", name=playlist["name"], tracks=wanted, mode="replace"
    )
    assert await uris_of(ma, playlist) == wanted

    await undo(client)

    assert await uris_of(ma, playlist) == tracks[:5]


@pytest.mark.parametrize("how", ["create", "build", "save"])
async def test_a_new_playlist_is_deleted(ma, client, tracks, how):
    name = secrets.token_hex(4)
    if how == "create":
        await client.data("music/playlists/create_playlist", name=name)
    elif how == "build":
        await client.data("assistant/build_playlist", name=name, tracks=tracks[:3])
    else:
        (room,) = await scene.rooms(ma)
        await scene.play(ma, room)
        await client.data("player_queues/save_as_playlist", queue_id=room["player_id"], name=name)
    assert await find_playlists(ma, name)

    await undo(client)

    assert not await find_playlists(ma, name)


async def test_an_older_playlist_of_the_same_name_is_never_deleted(ma, client, playlist, tracks):
    reply = await client.call("music/playlists/create_playlist", {"name": playlist["name"]})

    await undo(client, id=reply["undo_id"])

    assert [each["uri"] for each in await find_playlists(ma, playlist["name"])] == [playlist["uri"]]


@pytest.mark.parametrize("command", ["music/playlists/remove", "music/library/remove_item"])
async def test_a_deleted_playlist_comes_back_and_the_walk_goes_on(
    ma, client, playlist, tracks, command
):
    await client.data(ADD, db_playlist_id=playlist["item_id"], uris=[tracks[6]])
    if command == "music/playlists/remove":
        await client.data(command, item_id=playlist["item_id"])
    else:
        await client.data(command, media_type="playlist", library_item_id=playlist["item_id"])
    assert not await find_playlists(ma, playlist["name"])

    await undo(client)
    (back,) = await find_playlists(ma, playlist["name"])
    assert await uris_of(ma, back) == [*tracks[:5], tracks[6]]

    await undo(client)
    assert await uris_of(ma, back) == tracks[:5]


async def test_a_playlist_edited_since_is_left_alone(ma, client, playlist, tracks):
    await client.data(ADD, db_playlist_id=playlist["item_id"], uris=[tracks[6]])
    await scene.extend(ma, playlist, [tracks[7]])

    refusal = await client.refusal("assistant/undo", {})

    assert "has 7 items instead of 6" in refusal.message
    assert len(await uris_of(ma, playlist)) == 7


async def test_the_confirmation_says_what_comes_back(ma):
    playlist, tracks = await create_service_playlist(ma)
    client = await ma.client("Home control", confirm=True)
    await client.data(REMOVE, db_playlist_id=playlist["item_id"], positions_to_remove=[2])

    await undo(client)

    removal, undoing = (each["message"] for each in client.questions)
    assert "cannot be undone" not in removal
    assert f"“{playlist['name']}” to 5 tracks (1 put back)" in undoing
    assert await uris_of(ma, playlist) == tracks[:5]


async def test_without_leave_to_delete_tracks_come_back_at_the_end(ma, client):
    playlist, tracks = await create_service_playlist(ma)
    change = await client.call(REMOVE, {"db_playlist_id": playlist["item_id"], "positions": [1]})
    modes = dict.fromkeys(["query:players", "query:library", "edit:playlists"], "allow")

    reply = await undo(await ma.client(custom=modes), id=change["undo_id"])

    assert await uris_of(ma, playlist) == [*tracks[1:5], tracks[0]]
    assert "order does not come back" in reply["done"]


async def test_an_undo_that_stops_halfway_loses_no_track_and_can_be_finished(ma, client):
    playlist, tracks = await create_service_playlist(ma)
    change = await client.call(REMOVE, {"db_playlist_id": playlist["item_id"], "positions": [1]})
    by_id = {"id": change["undo_id"]}
    token = await ma.token("Trusted")
    await ma.api("sandbox/block_tasks")
    failing = asyncio.create_task((await ma.connect(token)).refusal("assistant/undo", by_id))

    # No step may run after the one that fills the spare playlist.
    (spare,) = await until(lambda: find_playlists(ma, "(tracks being moved)"))
    await wait_for_tasks(ma, spare)
    await ma.override(token, "Read-only")
    await ma.api("sandbox/unblock_tasks")

    assert spare["name"] in (await failing).message
    assert await uris_of(ma, playlist) == tracks[1:5]
    await undo(client, **by_id)
    assert await uris_of(ma, playlist) == tracks[:5]


async def test_a_playlist_on_a_service_is_restored_but_its_deletion_is_not_promised(ma):
    gym_mix = {"item_id": "5"}
    before = await uris_of(ma, gym_mix)
    client = await ma.client("Home control", confirm=True)
    await client.data(REMOVE, db_playlist_id="5", positions_to_remove=[2])

    await undo(client)

    assert await uris_of(ma, gym_mix) == before
    declining = await ma.client("Home control", confirm=False)
    await declining.refusal("music/playlists/remove", gym_mix)
    assert "cannot be undone" in declining.questions[0]["message"]


async def test_a_limited_users_playlist_deletion_is_undone(ma):
    user = await ma.user(sources=["filesystem_local--demo"])
    client = await ma.client("Home control", user=user, confirm=True)
    made = await client.data("assistant/build_playlist", name="Mine", tracks=["library://track/14"])

    await client.data("music/library/remove_item", uri=made["uri"])
    await undo(client)

    assert client.questions[0]["message"].endswith("?")
    assert await uris_of(ma, *await find_playlists(ma, "Mine")) == ["library://track/14"]


async def test_favourites_are_undone_both_ways(ma, client, tracks):
    uri, item_id = tracks[0], tracks[0].rpartition("/")[2]
    await client.data("music/favorites/add_item", item=uri)
    assert "undo_id" not in await client.call("music/favorites/add_item", {"item": uri})
    await client.data("music/favorites/remove_item", media_type="track", library_item_id=item_id)

    await undo(client)
    assert await is_favourite(ma, uri)
    await undo(client)
    assert not await is_favourite(ma, uri)


async def test_making_what_is_playing_a_favourite_is_undone(ma, client, tracks):
    (room,) = await scene.rooms(ma)
    await scene.play(ma, room, tracks[:2])
    await client.data("players/add_currently_playing_to_favorites", player_id=room["player_id"])
    assert await is_favourite(ma, tracks[0])
    await ma.api("player_queues/play_index", queue_id=room["player_id"], index=1)

    await undo(client)

    assert not await is_favourite(ma, tracks[0])


async def test_a_favourite_from_an_external_source_is_undone(ma, client):
    await client.data("players/add_currently_playing_to_favorites", player_id="demo_den")
    (track,) = await ma.library("tracks", search="Windfall", favorite=True)

    reply = await undo(client)

    assert not await is_favourite(ma, track["uri"])
    assert "stays in the library" in reply["done"]


async def test_an_order_that_cannot_come_back_is_not_called_undone(ma, client):
    playlist, tracks = await create_service_playlist(ma)
    turning = {"name": playlist["name"], "tracks": tracks[:5][::-1], "mode": "replace"}
    by_id = {"id": (await client.call("assistant/build_playlist", turning))["undo_id"]}
    modes = dict.fromkeys(["query:players", "query:library", "edit:playlists"], "allow")

    refusal = await (await ma.client(custom=modes)).refusal("assistant/undo", by_id)

    assert "order does not come back" in refusal.message
    await undo(client)
    assert await uris_of(ma, playlist) == tracks[:5]
