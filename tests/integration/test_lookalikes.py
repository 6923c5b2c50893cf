"""Tracks and rooms whose names are nearly those of others: none is taken for its lookalike."""

import pytest

from tests.support import scene
from tests.support.sandbox import run_server

EDIT = "assistant/edit_playlist"
# A track's length identifies it.
LIBRARY = """\
title|artist|album|seconds
Prelude in C minor|Ida Voss|Preludes|100
Prelude in C# minor|Ida Voss|Preludes|101
Fugue in B|Ida Voss|Fugues|110
Fugue in B♭|Ida Voss|Fugues|111
Sonata Op. 10 No. 1|Ida Voss|Sonatas|600
Sonata Op. 101|Ida Voss|Sonatas|601
Chapter 1.1|Ida Voss|Memoirs|300
Chapter 11|Ida Voss|Memoirs|301
Intro|The Weirs|Upstream|30
Intro (2011 Remaster)|The Weirs|Downstream|180
Millrace|The Weirs|Upstream|400
Millrace (Radio Edit)|The Weirs|Singles|200
Millrace (Live)|The Weirs|Encores|420
Millrace (Spanish Version)|The Weirs|Singles|399
Millrace (2011 Remaster)|The Weirs|Downstream|401
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lookalikes")
    (folder / "music.tsv").write_text(LIBRARY.replace("|", "\t"), encoding="utf-8")
    yield from run_server(folder, library=folder / "music.tsv")


async def uris(ma, *lengths):
    by_length = {each["duration"]: each["uri"] for each in await ma.library("tracks", limit=100)}
    return [by_length[each] for each in lengths]


async def left_after(ma, client, lengths, **edit):
    playlist = await scene.playlist(ma, await uris(ma, *lengths))
    await client.data(EDIT, name=playlist["name"], **edit)
    return [row["duration"] for row in await scene.playlist_rows(ma, playlist)]


@pytest.mark.parametrize(
    ("match", "gone", "kept"),
    [
        ("Prelude in C minor", 100, 101),
        ("prelude in c sharp minor", 101, 100),
        ("Fugue in B-flat", 111, 110),
        ("Sonata op 10/1", 600, 601),
        ("Chapter 11", 301, 300),
    ],
)
async def test_remove_tells_keys_and_numbers_apart(ma, client, match, gone, kept):
    assert await left_after(ma, client, (gone, kept), action="remove", match=match) == [kept]


async def test_dedupe_takes_only_an_edit_for_a_release_of_another_length(ma, client):
    distinct = [100, 101, 110, 111, 600, 601, 300, 301, 30, 180, 400]
    assert await left_after(ma, client, (*distinct, 200), action="dedupe") == distinct


async def test_dedupe_keeps_a_version_that_is_no_known_reissue(ma, client):
    assert await left_after(ma, client, (400, 399, 401), action="dedupe") == [400, 399]


async def test_a_song_that_is_named_twice_does_not_repeat_itself(ma, client):
    match = ["Millrace", "The Weirs - Millrace"]
    assert await left_after(ma, client, (400, 420), action="dedupe", match=match) == [400, 420]


async def test_a_near_room_name_moves_rows_but_removes_none(ma, client):
    (room,) = await scene.rooms(ma)
    await scene.play(ma, room, await uris(ma, 600, 601, 300, 400, 200))
    await scene.until_queue(ma, room, state="playing", current_index=0)
    near, command = f"the {room['name']} speaker", "assistant/edit_queue"
    for name, arguments in (
        (command, {"action": "remove", "match": "Millrace", "player": near}),
        (command, {"action": "dedupe", "player": [near]}),
        (command, {"action": "remove", "match": f"current:{near}", "by": "artist"}),
        ("music/favorites/remove_item", {"uri": f"current:{near}"}),
    ):
        assert "There is no player" in (await client.refusal(name, arguments)).message
    assert len(await scene.queue_rows(ma, room)) == 5
    await client.data(command, action="move_next", match="Millrace", player=near)
    await client.data(command, action="dedupe", player=room["name"].upper())
    assert len(await scene.queue_rows(ma, room)) == 4


async def test_a_default_player_that_is_gone_is_not_replaced_by_a_near_name(ma):
    (room,) = await scene.rooms(ma)
    entity = "media_player." + room["name"].lower().replace(" ", "_")
    client = await ma.client("Home control", default_player=entity)
    refusal = await client.refusal("assistant/play", {"query": "Chapter 11"})
    assert "There is no player" in refusal.message
    assert await scene.queue_rows(ma, room) == []


async def test_start_at_tells_numbers_apart(ma, client):
    (room,) = await scene.rooms(ma)
    playlist = await scene.playlist(ma, await uris(ma, 300, 301))
    arguments = {"query": playlist["uri"], "player": room["name"], "start_at": "chapter 11"}
    assert (await client.data("assistant/play", **arguments))["now_playing"].endswith("Chapter 11")
