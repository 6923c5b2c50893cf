"""A library loaded from a file, and the names and genres that only such a library has."""

import pytest

from tests.support import scene
from tests.support.sandbox import run_server

LIBRARY = """\
title|artist|album|genre|composer|seconds|year|album_type
Haul Away|Up/Down|Best Of|Wharf Chant|Ida Roe, Tom Vane|201|1981|compilation
Port / Starboard|UP/DOWN|best of|wharf chant||95||
Haul Away|Up/Down|Best Of|Wharf Chant||340||
History|Ana Brook|Best Of|rock||200|1999|live
Country|Ana Brook||||||
दाल|मीरा|रसोई|||||
दिल|मीरा|रसोई|||||
パス|青空|道|||||
バス|青空|道|||||
दाल से|मीरा|रसोई|||||
パス 17|青空|道|||||
Мои сад|Вера|Дом|||||
ข่าว|ฝน|บ้าน|||||
ข้าว|ฝน|บ้าน|||||
Ma|Linh|Nhà|||||
Má|Linh|Nhà|||||
Été|Linh|Nhà|||||
""".replace("|", "\t")


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("listed")
    (folder / "music.tsv").write_text(LIBRARY, encoding="utf-8")
    yield from run_server(folder, library=folder / "music.tsv")


@pytest.fixture
async def play(ma, client):
    """Ask for something, and return the names in the queue."""
    (player,) = await scene.rooms(ma)

    async def play(query):
        await client.data("assistant/play", query=query, player=player["name"])
        return [row["media_item"]["name"] for row in await scene.queue_rows(ma, player)]

    return play


async def test_the_file_is_the_whole_library(ma):
    kinds = ("tracks", "albums", "artists", "radios")
    assert [await ma.api(f"music/{kind}/count") for kind in kinds] == [17, 7, 7, 0]
    albums = await ma.library("albums", search="Best Of", sort_field="year", sort_direction="asc")
    assert [(each["artists"][0]["name"], each["year"], each["album_type"]) for each in albums] == [
        ("Up/Down", 1981, "compilation"),
        ("Ana Brook", 1999, "live"),
    ]
    tracks = await ma.api(
        "music/albums/album_tracks",
        item_id=albums[0]["item_id"],
        provider_instance_id_or_domain="library",
    )
    assert [(each["track_number"], each["name"], each["duration"]) for each in tracks] == [
        (1, "Haul Away", 201),
        (2, "Port / Starboard", 95),
        (3, "Haul Away", 340),
    ]
    assert sorted(tracks[0]["metadata"]["performers"]) == ["Ida Roe", "Tom Vane"]
    assert tracks[1]["metadata"]["genres"] == ["Wharf Chant"]


async def test_a_genre_from_the_tags_is_found(client, play):
    assert sorted(await play("some wharf chant")) == ["Haul Away", "Haul Away", "Port / Starboard"]
    refusal = await client.refusal("assistant/pick_tracks", {"strategy": "random", "genre": "Jazz"})
    assert refusal.message.endswith("Its genres: “Rock”, “Wharf Chant”.")


@pytest.mark.parametrize("title", ["History", "Country"])
async def test_a_title_is_not_taken_for_an_empty_genre(play, title):
    assert await play(title) == [title]


@pytest.mark.parametrize("title", ["दिल", "दाल", "バス", "パス", "ข้าว", "ข่าว", "Má", "Ma"])
async def test_the_title_that_was_spelt_is_played(play, title):
    assert await play(title) == [title]


async def test_an_accent_may_be_left_out_but_a_letter_is_not_another(client):
    tracks = ["Linh - Ete", "मीरा - दिल से", "青空 - バス 17", "Вера - Мой сад"]
    report = await client.data("assistant/find_tracks", tracks=tracks)
    assert [each["name"] for each in report["found"]] == ["Été"]


async def test_playlists_and_their_tracks_may_differ_by_a_mark(ma, client):
    tracks = ["मीरा - दिल", "मीरा - दाल", "青空 - バス", "青空 - パス"]
    await client.data("assistant/build_playlist", name="ข่าว", tracks=tracks[:1])
    await client.data("assistant/build_playlist", name="ข้าว", tracks=tracks)
    made = {each["name"]: each for each in await ma.library("playlists")}
    rows = await scene.playlist_rows(ma, made["ข้าว"])
    assert [row["name"] for row in rows] == ["दिल", "दाल", "バス", "パス"]


async def test_a_room_is_not_one_that_differs_by_a_mark(ma, client):
    (player,) = await scene.rooms(ma)
    rename = "config/players/save"
    await ma.api(rename, player_id=player["player_id"], values={"name": "バス"})
    await scene.until_player(ma, player, name="バス")
    louder = {"player_id": "パス", "volume_level": 77}
    assert (await client.refusal("players/cmd/volume_set", louder)).code == "not_found_or_forbidden"
    await client.data("players/cmd/volume_set", player_id="ﾊﾞｽ", volume_level=12)
    assert await scene.volume_of(ma, player) == 12
