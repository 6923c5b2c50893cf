"""Playlists with rows that match nothing, repeat, or name a file that is gone."""

import pytest

from tests.support import scene
from tests.support.playlists import find_playlists, import_playlist, uris_of

BUILD, EDIT, UNDO = "assistant/build_playlist", "assistant/edit_playlist", "assistant/undo"
REMOVE = "music/playlists/remove_playlist_tracks"
UNMATCHED = ["Music/old/lullaby.mp3"]
MOVED_FILE = [
    "#EXTMA:media_type=track||name=lullaby",
    "#EXTPROV:filesystem_local||old/lullaby.flac||filesystem_local--demo||flac||44100||16||0",
    "filesystem_local://track/old/lullaby.flac",
]


@pytest.fixture
async def tracks(ma):
    return [row["uri"] for row in await ma.library("tracks", limit=22)]


@pytest.fixture
async def client(ma):
    return await ma.client("Home control", confirm=True)


@pytest.mark.parametrize("lines", [UNMATCHED, MOVED_FILE], ids=["unmatched", "moved"])
@pytest.mark.parametrize("change", ["delete", "replace"])
async def test_every_restorable_row_returns_and_the_question_names_the_others(
    ma, client, tracks, lines, change
):
    playlist = await import_playlist(ma, tracks[:20], lines)
    if change == "delete":
        await client.data("music/library/remove_item", uri=playlist["uri"])
    else:
        await client.data(BUILD, name="Imported", tracks=tracks[20:], mode="replace")

    reply = await client.data(UNDO)

    (restored,) = await find_playlists(ma, "Imported")
    assert await uris_of(ma, restored) == tracks[:20]
    assert "lullaby" in client.questions[0]["message"].partition("Undo cannot restore")[2]
    assert ("lullaby" in reply["done"], "incomplete" in reply) == (True, False)


async def test_an_imported_library_uri_is_its_track(ma, client, tracks):
    playlist = await import_playlist(ma, [], [*tracks[:3], *UNMATCHED])
    await client.data("music/library/remove_item", uri=playlist["uri"])

    await client.data(UNDO)

    (restored,) = await find_playlists(ma, "Imported")
    assert await uris_of(ma, restored) == tracks[:3]


async def test_a_track_that_its_service_has_dropped_does_not_stop_an_undo(ma, client, tracks):
    lines = ["#EXTPROV:streamco||gone||streamco--demo||flac||44100||16||0", "streamco://track/gone"]
    await import_playlist(ma, tracks[:3], lines)
    await client.data(BUILD, name="Imported", tracks=[tracks[5], tracks[1]], mode="replace")

    reply = await client.data(UNDO)

    (restored,) = await find_playlists(ma, "Imported")
    assert await uris_of(ma, restored) == tracks[:3]
    assert "has 3 items instead of 4" in reply["incomplete"]


async def test_an_unmatched_row_is_moved_kept_and_not_copied(ma, client, tracks):
    playlist = await import_playlist(ma, tracks[:3], UNMATCHED)
    before = await uris_of(ma, playlist)

    await client.data(EDIT, name="Imported", action="sort", by="reverse")
    assert await uris_of(ma, playlist) == before[::-1]
    await client.data(UNDO)
    assert await uris_of(ma, playlist) == before

    reply = await client.data(BUILD, name="Copy", tracks=[playlist["uri"]])
    assert await uris_of(ma, *await find_playlists(ma, "Copy")) == tracks[:3]
    assert reply["not_copied"] == UNMATCHED


async def test_undo_restores_the_order_of_a_playlist_with_a_repeat(ma, client, tracks):
    uris = [tracks[index] for index in (0, 1, 2, 0, 3, 4)]
    playlist = await import_playlist(ma, uris)

    reply = await client.call(EDIT, {"name": "Imported", "action": "sort", "by": "reverse"})
    assert await uris_of(ma, playlist) == uris[::-1]
    assert "incomplete" not in await client.data(UNDO, id=reply["undo_id"])

    assert (await uris_of(ma, playlist), client.questions) == (uris, [])


async def test_a_removal_is_undone_beside_a_repeat_and_names_a_repeat_that_it_takes(
    ma, client, tracks
):
    uris = [tracks[index] for index in (0, 1, 2, 0)]
    playlist = await import_playlist(ma, uris)

    await client.data(REMOVE, db_playlist_id=playlist["item_id"], positions_to_remove=[2])
    await client.data(UNDO)
    assert await uris_of(ma, playlist) == uris
    assert client.questions[0]["message"].endswith("?")

    await client.data(EDIT, name="Imported", action="dedupe")
    assert await uris_of(ma, playlist) == uris[:3]
    assert "Undo cannot restore the repeats of" in client.questions[-1]["message"]


async def test_a_guard_may_name_a_row_by_its_library_uri(ma, client, tracks):
    playlist = await scene.playlist(ma, tracks[:3])
    call = {"db_playlist_id": playlist["item_id"], "positions_to_remove": [2]}

    await client.refusal(REMOVE, call | {"uris": [tracks[7]]})
    assert await uris_of(ma, playlist) == tracks[:3]
    await client.call(REMOVE, call | {"uris": [tracks[1]]})
    assert await uris_of(ma, playlist) == [tracks[0], tracks[2]]
