"""Playlist edits while MA's task slots are held, and while another user edits the same playlist."""

import asyncio

import pytest

from tests.support import scene
from tests.support.client import ToolFailed
from tests.support.playlists import find_playlists, uris_of, wait_for_tasks
from tests.support.waiting import until

BUILD, UNDO = "assistant/build_playlist", "assistant/undo"
ADD, REMOVE = "music/playlists/add_playlist_tracks", "music/playlists/remove_playlist_tracks"


@pytest.fixture
async def tracks(ma):
    return [row["uri"] for row in await ma.library("tracks", limit=16)]


@pytest.fixture
async def playlist(ma, tracks):
    """Five tracks that every member may edit."""
    created = await scene.playlist(ma, tracks[:5], "Shared")
    return await ma.api(
        "music/playlists/set_access",
        item_id=created["item_id"],
        owner=created["access"]["owner"],
        sharing="members",
        collaborative=True,
    )


async def run_beside_member_edit(ma, playlist, call, command, **arguments):
    """Queue a member's edit after the first task of `call`, and let both run."""
    token = await ma.token(user=await ma.user())
    await ma.api("sandbox/block_tasks")
    task = asyncio.create_task(call)
    await wait_for_tasks(ma, playlist)
    await ma.api_as(token, command, db_playlist_id=playlist["item_id"], **arguments)
    await ma.api("sandbox/unblock_tasks")
    reply = await task
    await wait_for_tasks(ma, playlist, 0)
    return reply


async def test_a_replace_after_four_album_reads_completes(ma, client, tracks):
    playlist = await scene.playlist(ma, tracks[:8], "Mix")
    for album in await ma.library("albums", limit=4):
        await client.data("music/albums/get", uri=album["uri"])

    reply = await client.data(BUILD, name="Mix", tracks=tracks[8:13], mode="replace")

    assert (reply["tracks"], await uris_of(ma, playlist)) == (5, tracks[8:13])


async def test_a_replace_completes_in_order_after_its_reply_while_slots_are_held(
    ma, client, playlist, tracks
):
    expected = [tracks[index] for index in (7, 3, 6, 0)]
    await ma.api("sandbox/block_tasks")

    reply = await client.call(BUILD, {"name": "Shared", "tracks": expected, "mode": "replace"})

    assert (reply["data"]["status"], await uris_of(ma, playlist)) == ("running", tracks[:5])
    assert "still running" in (await client.refusal(UNDO)).message
    await ma.api("sandbox/unblock_tasks")

    async def has_ended():
        return "outcome" not in (await client.data("assistant/history"))[0]

    await until(has_ended)
    assert await uris_of(ma, playlist) == expected
    await client.data(UNDO, id=reply["undo_id"])
    assert await uris_of(ma, playlist) == tracks[:5]


async def test_a_track_that_a_member_adds_during_a_replace_stays(ma, client, playlist, tracks):
    expected, foreign = [tracks[index] for index in (7, 3, 6, 0)], tracks[9]
    call = client.data(BUILD, name="Shared", tracks=expected, mode="replace")

    reply = await run_beside_member_edit(ma, playlist, call, ADD, uris=[foreign])

    uris = await uris_of(ma, playlist)
    assert ([uri for uri in uris if uri != foreign], len(uris)) == (expected, 5)
    assert (reply["tracks"], reply["added"], "someone else" in reply["note"]) == (5, 2, True)
    await client.data(UNDO)
    assert await uris_of(ma, playlist) == [*tracks[:5], foreign]


async def test_a_playlist_made_private_during_a_replace_is_not_recreated(ma, playlist, tracks):
    member = await ma.client("Home control", user=await ma.user(), confirm=True)
    await ma.api("sandbox/block_tasks")
    arguments = {"name": "Shared", "tracks": tracks[6:8], "mode": "replace"}
    call = asyncio.create_task(member.refusal(BUILD, arguments))
    await wait_for_tasks(ma, playlist)
    access = {"owner": playlist["access"]["owner"], "sharing": "private"}
    await ma.api("music/playlists/set_access", item_id=playlist["item_id"], **access)
    await ma.api("sandbox/unblock_tasks")

    assert "undo_id" not in (await call).message
    assert await member.data("music/playlists/library_items", search="Shared") == []
    assert await uris_of(ma, playlist) == tracks[:5]


@pytest.mark.parametrize("kind", ["track", "album", "removal"])
async def test_a_track_that_a_member_adds_during_a_direct_edit_stays(
    ma, client, playlist, tracks, kind
):
    album, album_tracks = await scene.album_with_tracks(ma)
    album_uris = [track["uri"] for track in album_tracks]
    foreign, own, *_ = (uri for uri in tracks[5:] if uri not in album_uris)
    if kind == "removal":
        call = client.call(REMOVE, {"db_playlist_id": playlist["item_id"], "positions": [2]})
    else:
        uris = [own if kind == "track" else album["uri"]]
        call = client.call(ADD, {"db_playlist_id": playlist["item_id"], "uris": uris})
    await run_beside_member_edit(ma, playlist, call, ADD, uris=[foreign])

    # Undo refuses if the member's task ended after the call.
    (result,) = await asyncio.gather(client.data(UNDO), return_exceptions=True)

    if isinstance(result, ToolFailed):
        assert "has changed since" in result.message
        assert foreign in await uris_of(ma, playlist)
    else:
        assert await uris_of(ma, playlist) == [*tracks[:5], foreign]


async def test_a_row_that_a_member_removes_during_a_replace_stays_removed(
    ma, client, playlist, tracks
):
    call = client.data(BUILD, name="Shared", tracks=[*tracks[:3], tracks[7]], mode="replace")

    await run_beside_member_edit(ma, playlist, call, REMOVE, positions_to_remove=[1])

    assert await uris_of(ma, playlist) == [tracks[1], tracks[2], tracks[7]]
    await client.data(UNDO)
    assert await uris_of(ma, playlist) == tracks[1:5]


async def test_undoing_a_creation_keeps_a_track_that_was_added_meanwhile(ma, tracks):
    client = await ma.client(user=await ma.user())
    await ma.api("sandbox/block_tasks")
    call = asyncio.create_task(client.data(BUILD, name="Fresh Mix", tracks=tracks[:3]))
    (playlist,) = await until(lambda: find_playlists(ma, "Fresh Mix"))
    await wait_for_tasks(ma, playlist)
    await ma.api(ADD, db_playlist_id=playlist["item_id"], uris=[tracks[9]])
    await ma.api("sandbox/unblock_tasks")
    await call
    await wait_for_tasks(ma, playlist, 0)

    await asyncio.gather(client.data(UNDO), return_exceptions=True)

    assert await find_playlists(ma, "Fresh Mix")
    assert tracks[9] in await uris_of(ma, playlist)
