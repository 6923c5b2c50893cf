"""Each form of list gives the clean list's tracks, or a message that names the cause."""

import pytest

from tests.support import scene
from tests.support.curated import music, server
from tests.support.playlists import uris_of

__all__ = ["music", "server"]
FIND, BUILD, LIST = "assistant/find_tracks", "assistant/build_playlist", "assistant/list_tracks"
# Two of the albums are also the names of songs.
ROWS = [
    ("Ada Lund", "Slack Water", "Salt, Rope & Tar"),
    ("The Orrery", "Brass Moons", "Night Ferry"),
    ("Ada Lund", "Slack Water", "Night Ferry"),
    ("Émile Roux", "Alliages", "Zinc"),
]
CLEAN = "salt ferry_cover ferry zinc"
FORMS = {
    "German": ('Titel-URI,Titelname,Künstler-URI(s),Künstlername(n)', '"x:{n}","{t}","y","{a}"'),
    "French": ("Nom de l'album;Nom du titre;Nom(s) de l'artiste", "{l};{t};{a}"),
    "Spanish": ("Nombre de la canción\tNombre(s) del artista", "{t}\t{a}"),
    "track number": ("Track;Name;Artist", "{n};{t};{a}"),
    "Polish": ("Nr;Wykonawca;Płyta;Utwór", "{n};{a};{l};{t}"),
    "no header": ("", '{a},{l},"{t}",2 Mar 2025 09:3{n}'),
    "no header, title first": ("", "{n}\t{t}\t{l}\t{a}\t3:0{n}"),
    "no header, two columns": ("", '"{t}",{a}'),
    "no header, Markdown": ("", "| {l} | {t} | {a} |"),
    "no header, a title above": ("My export\n", "{a};{l};{t}"),
    "page": ("", "{n}\n{t}\n{a}\n{l}\n3:0{n}\n"),
    "page with no blank lines": ("", "{n}\n{t}\nE\n{a}\n{l}\n3:0{n}"),
    "page with no numbers": ("", "{l}\n{t}\n{a}\n"),
    "page of pairs": ("", "{t}\n{a}"),
    "paths": ("#EXTM3U", "/srv/audio/{a}/{l}/0{n} {t}.flac"),
    "Windows paths": ("", "D:\\new\\{a}\\{l} (1994)\\CD1\\1-0{n} - {t}.mp3"),
    "one folder": ("", "../{a} - {l}/0{n}. {t}.ogg"),
    "file URLs": ("", "file:///home/me/Music/{a}/{l}/0{n}%20{t}.m4a"),
    "bare M3U titles": ("#EXTM3U", "#EXTINF:200,{t}\n{a}/{l}/{n}.mp3"),
    "PLS": ("[playlist]\nVersion=2", "File{n}=/x/100%{n}.mp3\nTitle{n}={a} - {t}\nLength{n}=-1"),
    "PLS of paths": ("[Playlist]", "File{n}=/x/{a}/{l}/{t}.mp3"),
}  # fmt: skip


def text_of(header, form, rows=ROWS):
    lines = [form.format(n=n, a=a, l=on, t=t) for n, (a, on, t) in enumerate(rows, 1)]
    return "\n".join([header, *lines])


async def test_each_form_gives_the_clean_lists_tracks(client, music):
    outcomes = {}
    for name, form in FORMS.items():
        reply = await client.data(FIND, tracks=text_of(*form))
        outcomes[name] = music.keys(reply["found"]), reply["entries"]
    assert outcomes == dict.fromkeys(FORMS, (CLEAN, 4))


@pytest.mark.parametrize("form", ["no header", "page"])
async def test_an_albums_name_is_not_taken_for_a_song(client, music, form):
    absent = [("Ada Lund", "Slack Water", "Unreleased"), ("Ada Lund", "Slack Water", "Lost")]
    error = await client.refusal(FIND, {"tracks": text_of(*FORMS[form], absent)})
    assert "header" in error.message
    reply = await client.data(FIND, tracks=text_of(*FORMS[form], [*absent, ROWS[3]]))
    assert music.keys(reply["found"]) == "zinc"
    assert [each["entry"] for each in reply["missing"]] == [
        "Ada Lund - Unreleased",
        "Ada Lund - Lost",
    ]


async def test_titles_alone_stay_one_a_line(client, music):
    for text in (
        "Gears\nZinc\nMoss\nFern",
        "1\nGears\n3:40\n2\nZinc\n3:41\n3\nMoss\n3:42\n4\nFern",
    ):
        assert music.keys((await client.data(FIND, tracks=text))["found"]) == "gears zinc moss fern"


async def test_a_path_does_not_give_another_artists_song(client):
    reply = await client.data(
        FIND, tracks="/a/Nobody/Debut/01 Gears.flac\n/a/Nobody/Debut/02 Zinc.flac"
    )
    assert (reply["found"], len(reply["missing"])) == ([], 2)


async def test_an_array_is_taken_as_it_is(client, music):
    listed = ["Coda:", "1. Allegro", "4:33", "Current", "Gears; Moss", "2. Bracken - Fern (3:45)"]
    reply = await client.data(FIND, tracks=listed)
    assert music.keys(reply["found"]) == "colon first silence current fern"
    assert [(each["n"], each["entry"]) for each in reply["missing"]] == [(5, "Gears; Moss")]
    assert "ignored_lines" not in reply


async def test_objects_are_read(client, music):
    listed = [
        {"title": "Night Ferry", "artist": "The Orrery"},
        {"Name": "Night Ferry", "artists": [{"name": "Ada Lund"}], "album": "Live at the Quay"},
        {"trackName": "Zinc", "artistName": None, "year": 1999},
        {"uri": music.uri["moss"], "name": "Fern"},
        "Gears",
    ]
    await client.call(BUILD, {"name": "Mix", "tracks": listed})
    assert await music.listed() == "ferry_cover ferry_live zinc moss gears"
    error = await client.refusal(FIND, {"tracks": ["Gears", {"artist": "Bracken"}]})
    assert "Entry 2 of tracks has no title" in error.message


async def test_an_album_is_said_to_be_one_and_found_as_one(client):
    listed = ["The Orrery - Brass Moons", "Undergrowth", "Ada Lund - Low Ground"]
    reply = await client.data(FIND, tracks=listed)
    assert [(each["n"], each["media_type"]) for each in reply["other_type"]] == [
        (1, "album"),
        (2, "album"),
    ]
    for tracks in (
        listed,
        "Artist;Album\nThe Orrery;Brass Moons\nBracken;Undergrowth\nAda Lund;Low Ground",
    ):
        albums = await client.data(FIND, tracks=tracks, media_type="album")
        assert [each["uri"] for each in albums["found"]] == [
            each["uri"] for each in reply["other_type"]
        ]
        assert [each["n"] for each in albums["missing"]] == [3]
    artists = await client.data(FIND, tracks=["emile roux", "Gears"], media_type="artist")
    assert [each["name"] for each in artists["found"]] == ["Émile Roux"]


async def test_a_playlists_or_an_albums_uri_gives_its_tracks(ma, client, music):
    (album,) = await ma.library("albums", search="Brass Moons")
    other = await music.playlist("zinc gears moss", "Other")
    listed = [other["uri"], "Fern", album["uri"], "Ada Lund - High Ground"]
    reply = await client.data(BUILD, name="Mix", tracks=listed)
    assert await music.listed() == "zinc gears moss fern ferry_cover comet"
    assert [each["n"] for each in reply["other_type"]] == [4]
    assert reply["duplicates"] == ["The Orrery - Gears"]


async def test_listed_lines_come_back_as_the_same_rows(client, music):
    keys = "ferry_live intro2 silence ferry intro ferry_again colon first salt current"
    await music.playlist(keys)
    lines = (await client.data(LIST, of="mix"))["tracks"]
    assert lines[0] == "Ada Lund - Night Ferry - Live at the Quay"
    assert lines[3] == "Ada Lund - Night Ferry"
    await client.call(BUILD, {"name": "Copy", "tracks": lines})
    assert await music.listed("Copy") == keys
    await client.call(BUILD, {"name": "Mix", "tracks": lines[::-1], "mode": "replace"})
    assert (await music.listed()).split() == keys.split()[::-1]


async def test_albums_and_queues_are_listed(client, music):
    album = await client.data(LIST, of="Brass Moons by the Orrery")
    assert album["tracks"] == [
        f"The Orrery - {each}" for each in ("Night Ferry", "Gears", "Comet Tail")
    ]
    await music.play("moss zinc")
    room = music.room["name"]
    for arguments in ({}, {"of": room}, {"of": f"the {room} queue"}, {"player": room}):
        queue = await client.data(LIST, **arguments)
        assert (queue["tracks"], queue["current_line"]) == (
            ["Bracken - Moss", "Émile Roux - Zinc"],
            1,
        )
    assert "neither" in (await client.refusal(LIST, {"of": music.uri["moss"]})).message
    assert (await client.refusal(LIST, {"of": "Best Of"})).message.count("library://album/") == 2


async def test_400_tracks_take_two_pages_and_can_be_given_back(private_ma):
    ma = await private_ma()
    client, tracks = await ma.connect(), await ma.library("tracks", limit=400)
    playlist = await scene.playlist(ma, [each["uri"] for each in tracks], "Long")
    first = await client.call(LIST, {"of": "Long"})
    second = await client.call(LIST, cursor=first["next_cursor"])
    assert not second["truncated"]
    lines = first["data"]["tracks"] + second["data"]["tracks"]
    await client.call(BUILD, {"name": "Long", "tracks": lines[1:], "mode": "replace"})
    assert await uris_of(ma, playlist) == [each["uri"] for each in tracks[1:]]
