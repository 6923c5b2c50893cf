"""Names as they are heard, in an invented library, checked against the queue that results."""

import pytest

from tests.support import scene
from tests.support.sandbox import run_server
from tests.support.waiting import until

PLAY = "assistant/play"
LIBRARY = """\
title|artist|album|genre|composer|year|album_type
Iron Gate|The Marble Foxes|One Night Only||||live
Iron Gate|The Marble Foxes|Quarry||||
Salt Road|The Marble Foxes|Quarry||||
Third Side|The Marble Foxes|Long Player [Disc 2]||||
First Side|The Marble Foxes|Long Player [Disc 1]||||
Second Side|The Marble Foxes|Long Player [Disc 1]||||
Early Hit|Odile Kruger|Greatest Hits I||||
Late Hit|Odile Kruger|Greatest Hits II||||
Other Hit|Wes Tanaka|Greatest Hits||||
Salt Rose|Wes Tanaka|Greatest Hits||||
Odile Kruger|Wes Tanaka|Greatest Hits||||
Dockside Shuffle|Wes Tanaka|Greatest Hits||||
1987|Wes Tanaka|Greatest Hits||||
Slow Smoke|Ines Varga Trio|Cellar|Jazz|||
Nocturne|City Strings|Evening||Anton Brelov||
Allegro|Hill Ensemble|Brelov: Symphonies||||
Home|Ana|A||||
Home|Ben|B||||
Home|Cyd|C||||
Home|Dov|D||||
""".replace("|", "\t")
# Of two recordings with one title, MA may play only one for an artist.
FOXES = ["First Side", "Iron Gate", "Salt Road", "Second Side", "Third Side"]
KRUGER = ["Early Hit", "Late Hit"]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("names")
    (folder / "music.tsv").write_text(LIBRARY, encoding="utf-8")
    yield from run_server(folder, library=folder / "music.tsv")


class Room:
    def __init__(self, ma, client, player):
        self.ma, self.client, self.player = ma, client, player

    async def play(self, query, **arguments):
        """Return the names in the queue, which was empty."""
        await self.ma.api("player_queues/clear", queue_id=self.player["player_id"])
        arguments = {"player": self.player["name"]} | arguments
        self.reply = await self.client.data(PLAY, query=query, **arguments)
        return [each["name"] for each in await self.tracks()]

    async def tracks(self):
        return [row["media_item"] for row in await scene.queue_rows(self.ma, self.player)]

    async def refusal(self, query, **arguments):
        before = await self.tracks()
        error = await self.client.refusal(
            PLAY, {"query": query, "player": self.player["name"]} | arguments
        )
        assert await self.tracks() == before
        return error.message


@pytest.fixture
async def room(ma, client):
    (player,) = await scene.rooms(ma)
    return Room(ma, client, player)


async def test_a_misheard_name_plays_and_is_said_to_be_near(room):
    for heard, meant in {
        "Oh Deal Crooger.": KRUGER,
        "I earn gate by the marble focks is": ["Iron Gate"],
        "the album, quarrie by Marble Foxes.": ["Iron Gate", "Salt Road"],
        "Late Hitby Odile Krueger": ["Late Hit"],
        "Foxes": FOXES,
    }.items():
        assert sorted({*await room.play(heard)}) == meant, heard
        assert "nearest name" in room.reply["note"]
    assert await room.play("nineteen eighty-seven") == ["1987"]
    assert "note" not in room.reply


async def test_a_clear_title_by_another_artist_plays_nothing(room):
    assert "“Salt Road” by “The Marble Foxes”" in await room.refusal("Salt Road by Wes Tanaka")
    assert "“Late Hit” by “Odile Kruger”" in await room.refusal("Late Hit", artist="Zed Plimsoll")


async def test_there_are_at_most_three_candidates_and_the_rest_are_counted(room):
    message = await room.refusal("Home")
    assert (message.count("library://"), "and 1 more" in message) == (3, True)


async def test_studio_before_live_by_the_albums_type(room):
    for query, album in {
        "Iron Gate by The Marble Foxes": "Quarry",
        "Iron Gate live": "One Night Only",
        "Iron Gate ao vivo": "One Night Only",
    }.items():
        await room.play(query)
        assert [each["album"]["name"] for each in await room.tracks()] == [album]


async def test_an_album_that_is_split_by_disc(room):
    assert await room.play("Long Player") == ["First Side", "Second Side", "Third Side"]
    assert await room.play("Long Player disc 2") == ["Third Side"]


async def test_short_forms(room):
    assert await room.play("Odile Kruger greatest hits") == ["Early Hit"]
    assert await room.play("Kruger greatest hits two") == ["Late Hit"]
    assert await room.play("Ines Varga") == ["Slow Smoke"]


async def test_an_artist_comes_before_a_song_of_that_name(room):
    assert sorted(await room.play("Odile Kruger")) == KRUGER
    assert await room.play("Odile Kruger", media_type="song") == ["Odile Kruger"]


async def test_a_composer(room):
    for query in ("something by Brelov", "Brelov", "etwas von Anton Brelov"):
        assert sorted(await room.play(query)) == ["Allegro", "Nocturne"], query


async def test_shuffled_unless_it_is_the_title(ma, room):
    async def is_shuffled():
        queue = await ma.api("player_queues/get", queue_id=room.player["player_id"])
        return queue["shuffle_enabled"]

    assert (await room.play("Dockside Shuffle"), await is_shuffled()) == (
        ["Dockside Shuffle"],
        False,
    )
    assert sorted({*await room.play("Marble Foxes shuffled")}) == FOXES
    assert await is_shuffled()


async def test_seven_languages(room):
    for query, meant in {
        "etwas von Odile Kruger": KRUGER,
        "Spiele das Album Cellar von Ines Varga ab": ["Slow Smoke"],
        "Home van Ben": ["Home"],
        "speel iets van Odile Kruger": KRUGER,
        "du jazz": ["Slow Smoke"],
        "mets l’album Cellar d'Ines Varga": ["Slow Smoke"],
        "pon algo de Odile Kruger, por favor": KRUGER,
        "la cancion Salt Road de los Marble Foxes": ["Salt Road"],
        "metti qualcosa dei Marble Foxes": FOXES,
        "toque a música Late Hit da Odile Kruger": ["Late Hit"],
    }.items():
        assert sorted({*await room.play(query)}) == meant, query


async def test_in_another_language_the_name_is_offered(room):
    for query in ("zagraj coś Wes Tanaka proszę", "включи Wes Tanaka", "Wes Tanakaをかけて"):
        message = await room.refusal(query)
        assert "separate arguments" in message
        assert "the artist “Wes Tanaka” = library://artist/" in message


async def test_loose_media_types(room):
    for media_type in ("band", "Artists", "music", "any"):
        assert sorted(await room.play("Odile Kruger", media_type=media_type)) == KRUGER
    assert "none of artist" in await room.refusal("Odile Kruger", media_type="video")


async def test_loose_room_names_except_to_delete_or_configure(ma, client, room):
    name, player_id = room.player["name"], room.player["player_id"]
    entity = "media_player." + name.lower().replace(" ", "_")
    assert await room.play("Salt Road", player=f"the {name} speaker") == ["Salt Road"]
    await client.data("player_queues/pause", queue_id=entity)
    assert (await ma.api("player_queues/get", queue_id=player_id))["state"] == "paused"
    for command, arguments in {
        "player_queues/clear": {"queue_id": entity},
        "config/players/save": {"player_id": entity, "values": {"name": "Renamed"}},
    }.items():
        assert "There is no player" in (await client.refusal(command, arguments)).message
    assert len(await room.tracks()) == 1


async def test_the_index_follows_additions_and_removals(ma, room):
    await room.refusal("Sundae Morning Mix")
    await room.client.data("assistant/build_playlist", name="Sunday Morning Mix", tracks=["1987"])
    assert await room.play("Sundae Morning Mix") == ["1987"]
    (made,) = await ma.library("playlists", search="Sunday Morning Mix")
    await ma.api(
        "music/library/remove_item", media_type="playlist", library_item_id=made["item_id"]
    )
    assert "Sunday" not in await room.refusal("Sundae Morning Mix")


async def test_the_index_follows_a_sync(private_ma):
    ma = await private_ma()
    client = await ma.connect()

    async def found(name):
        reply = await client.data("assistant/find_tracks", tracks=[name])
        return [each["name"] for each in reply["found"]]

    assert await found("Weathervain") == []
    await ma.api("sandbox/sync_track", item_id=2, name="Weathervane", is_new=True)
    assert await found("Weathervain") == ["Weathervane"]
    await ma.api("sandbox/sync_track", item_id=2, name="Quicksilver")
    await ma.api("sandbox/signal_event", event="music_sync_completed")
    assert await until(lambda: found("Quicksliver")) == ["Quicksilver"]


@pytest.mark.fake_only("database queries fail")
async def test_exact_names_are_found_while_the_index_cannot_be_used(private_ma):
    ma = await private_ma()
    client = await ma.connect()

    async def find(name):
        return await client.data("assistant/find_tracks", tracks=[name])

    assert (await find("Blue Lanturn"))["found_count"] == 1
    await ma.api("sandbox/fail_queries")
    for _ in range(2):
        assert (await find("Mara Quill - Blue Lantern"))["found"][0]["uri"] == "library://track/2"
    assert "being indexed" in (await find("Blue Lanturn"))["note"]
