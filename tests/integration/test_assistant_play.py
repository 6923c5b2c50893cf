"""`assistant/play` and `assistant/now_playing`, checked against the queue that results."""

import pytest

from tests.support.waiting import until

PLAY, NOW = "assistant/play", "assistant/now_playing"


class Room:
    def __init__(self, ma, client, player):
        self.ma, self.client = ma, client
        self.id, self.name = player["player_id"], player["name"]

    async def play(self, query=None, **arguments):
        return await self.client.data(PLAY, player=self.name, query=query, **arguments)

    async def refusal(self, query=None, **arguments):
        """Return the error of a request, having checked that it changed nothing."""
        before = await self.uris(), (await self.queue())["current_index"]
        error = await self.client.refusal(PLAY, {"player": self.name, "query": query} | arguments)
        assert (await self.uris(), (await self.queue())["current_index"]) == before
        return error

    async def queue(self):
        return await self.ma.api("player_queues/get", queue_id=self.id)

    async def tracks(self):
        rows = await self.ma.api("player_queues/items", queue_id=self.id)
        return [row["media_item"] for row in rows]

    async def uris(self):
        return [each["uri"] for each in await self.tracks()]

    async def playing(self):
        queue = await self.queue()
        assert queue["state"] == "playing"
        return queue["current_item"]["media_item"]


@pytest.fixture
async def room(ma, client):
    return Room(ma, client, await ma.test_player())


@pytest.fixture
async def album(ma):
    """An album with a name of its own, with its artist's name and its tracks."""
    albums = await ma.library(
        "albums", limit=500, sort_field="timestamp_added", sort_direction="asc"
    )
    names = [each["name"] for each in albums]
    for each in albums:
        tracks = await ma.api(
            "music/albums/album_tracks",
            item_id=each["item_id"],
            provider_instance_id_or_domain="library",
        )
        is_plain = each["name"].isascii() and "Live" not in each["name"] and len(each["name"]) > 9
        if is_plain and names.count(each["name"]) == 1 and len(tracks) > 3:
            return each | {"artist": each["artists"][0]["name"], "tracks": tracks}
    raise AssertionError("the library has no album with a unique name")


def uris(items):
    return [each["uri"] for each in items]


async def test_an_album_starts_at_its_first_track_and_replaces_the_queue(room, album):
    await room.play(album["tracks"][2]["uri"], shuffle=True)
    reply = await room.play(f"the album {album['name']} by {album['artist']}")

    assert await room.uris() == uris(album["tracks"])
    assert (await room.playing())["uri"] == album["tracks"][0]["uri"]
    assert (reply["uri"], reply["state"]) == (album["uri"], "playing")
    assert reply["speakers"] == [room.name]
    assert album["tracks"][0]["name"] in reply["now_playing"]
    assert reply["link"].endswith(f"/library/{album['item_id']}")
    assert None not in reply.values()


async def test_a_typo_and_a_title_followed_by_its_artist(room, album):
    name = album["name"]
    for query in (name[:-3] + name[-2:], f"{name} {album['artist']}".lower()):
        assert (await room.play(query, media_type="album"))["uri"] == album["uri"]
        assert await room.uris() == uris(album["tracks"])


async def test_modes(room, album):
    first, second, third, fourth = uris(album["tracks"][:4])
    queued = await room.play(first, mode="next")
    assert (queued["added"], queued["state"]) == (1, "idle")
    await room.play()
    await room.play(second, mode="add")
    await room.play(third, mode="next")
    assert await room.uris() == [first, third, second]
    assert (await room.playing())["uri"] == first

    await room.play(fourth)
    assert await room.uris() == [first, fourth, third, second]
    assert (await room.playing())["uri"] == fourth


async def test_no_query_resumes(ma, room, album):
    assert "nothing to resume" in (await room.refusal()).message
    await room.play(album["uri"])
    await room.client.data("player_queues/next", queue_id=room.id)
    await room.client.data("player_queues/pause", queue_id=room.id)

    assert (await room.play())["state"] == "playing"
    assert (await room.playing())["uri"] == album["tracks"][1]["uri"]


async def test_shuffle(room, album):
    assert (await room.play(album["uri"], shuffle=True))["shuffle"] is True
    assert (await room.queue())["shuffle_enabled"]
    assert sorted(await room.uris()) == sorted(uris(album["tracks"]))


async def test_a_miss_changes_nothing_and_says_not_to_retry(room, album):
    await room.play(album["uri"])
    nothing = await room.refusal("Zzyzx Qwertyuiop")
    assert nothing.code == "not_found_or_forbidden"
    in_files = await room.refusal("Zzyzx Qwertyuiop", source="filesystem_local")
    assert "will not help" in in_files.message
    assert album["uri"] in (await room.refusal(album=album["name"], artist="Zzyzx")).message
    assert (await room.refusal("library://album/99999999")).code == "not_found_or_forbidden"
    assert "300" in (await room.refusal("x" * 301)).message


@pytest.mark.parametrize("kind", ["radio", "podcast", "audiobook"])
async def test_stations_podcasts_and_books_by_name(ma, room, kind):
    rows = await ma.library(f"{kind}s")
    await room.play(rows[-1]["name"])
    playing = await room.playing()
    item = playing.get("podcast") or playing
    known = [rows[-1]["item_id"], *(each["item_id"] for each in rows[-1]["provider_mappings"])]
    assert (item["media_type"], item["item_id"] in known) == (kind, True)


async def test_a_genre_and_a_decade(ma, room, album):
    genres = await ma.api(
        "music/genres/genres_for_media_item",
        media_type="track",
        media_id=album["tracks"][0]["item_id"],
    )
    genre, decade = genres[0], album["year"] // 10 * 10
    of_genre = uris(await ma.library("tracks", genre=int(genre["item_id"]), limit=5000))

    assert (await room.play(f"some {genre['name'].lower()}"))["uri"] == genre["uri"]
    assert (await room.playing())["uri"] in of_genre

    await room.play(f"{decade}s")
    assert {each["album"]["year"] // 10 * 10 for each in await room.tracks()} == {decade}

    await room.play(genre=genre["name"], decade=decade)
    assert {each["album"]["year"] // 10 * 10 for each in await room.tracks()} == {decade}
    assert set(await room.uris()) <= set(of_genre)

    assert "1810s" in (await room.refusal(decade="1810s")).message
    assert "Its genres" in (await room.refusal(genre="Zzyzx")).message


async def test_favourites(ma, room, album):
    track = album["tracks"][-1]
    if not track["favorite"]:
        await ma.api("music/favorites/add_item", item=track["uri"])
    favourites = uris(await ma.library("tracks", favorite=True, limit=5000))
    await room.play("my favourite songs")
    assert await room.playing()
    assert set(await room.uris()) <= set(favourites)


async def test_now_playing(ma, room, album):
    await room.play(album["uri"])
    await room.client.data("player_queues/seek", queue_id=room.id, position=30)

    async def sought():
        status = await room.client.data(NOW, player=room.name)
        return status.get("position", 0) >= 30 and status["state"] == "playing" and status

    one = await until(sought)
    volume = (await ma.api("players/get", player_id=room.id))["volume_level"]
    assert (one["uri"], one["volume"]) == (album["tracks"][0]["uri"], volume)
    assert one["position"] < 45
    assert album["tracks"][1]["name"] in one["next"]
    rooms = {each["player_id"]: each for each in await room.client.data(NOW)}
    assert rooms[room.id]["uri"] == one["uri"]
    for player in await ma.api("players/all"):
        assert (rooms[player["player_id"]]["state"] == "offline") is not player["available"]


async def test_what_is_next_follows_the_queue_at_once(ma, room, album):
    first, second = album["tracks"][:2]

    async def following(repeat):
        await ma.api("player_queues/repeat", queue_id=room.id, repeat_mode=repeat)
        return (await room.client.data(NOW, player=room.name)).get("next", "")

    await room.play(first["uri"])
    assert await following("off") == ""
    assert first["name"] in await following("all")
    await room.play(second["uri"], mode="next")
    assert second["name"] in await following("off")
    assert first["name"] in await following("one")


@pytest.mark.parametrize(
    ("arguments", "first"),
    [
        ({"query": "Harbour Lights by The Paper Foxes"}, "track/14"),
        ({"album": "Harbour Lights", "artist": "mara quill"}, "track/1"),
        ({"query": "Harbor Lights", "artist": "Paper Foxs"}, "track/14"),
        ({"query": "Harbour Lights", "decade": "90s"}, "track/14"),
        ({"query": "Harbour Lights (Remastered) by Mara Quill"}, "track/6"),
        ({"query": "Blue Lantern"}, "track/2"),
        ({"query": "Blue Lantern live"}, "track/11"),
        ({"query": "Low Tide", "album": "Live at the Boathouse"}, "track/12"),
        ({"query": "Static Bloom"}, "track/18"),
        ({"query": "Stand by the River"}, "track/23"),
        ({"query": "Love - Hate"}, "track/22"),
        ({"query": "1999 Reasons"}, "track/24"),
        ({"query": "bread and butter by finch and wren"}, "track/26"),
        ({"query": "\ufeff`library://track/3`"}, "track/3"),
        ({"query": "<library://track/3>"}, "track/3"),
        ({"query": "Neon Rain"}, "track/30"),
        ({"query": "cafe electrique"}, "track/34"),
        ({"query": "Nordurljos"}, "track/38"),
        ({"query": "белые ночи"}, "track/41"),
        ({"query": "青い灯台"}, "track/45"),
        ({"query": "Thistledwon"}, "track/28"),
        ({"query": "Jazz Hands"}, "track/19"),
        ({"query": "my road trip playlist"}, "track/18"),
        ({"query": "Glass Orchard"}, "track/tr000056"),
        ({"query": "Northfield Radio"}, "radio/1"),
        ({"query": "Northfield", "media_type": "radio"}, "radio/1"),
        ({"query": "Polar Night Radio"}, "radio/ra000004"),
        ({"query": "The Cartographer's Daughter"}, "audiobook/1"),
        ({"query": "Cartographers Daughter", "source": "StreamCo"}, "audiobook/3"),
    ],
    ids=str,
)
async def test_the_right_thing_starts(room, arguments, first):
    await room.play(**arguments)
    assert (await room.playing())["uri"].endswith(f"://{first}")


@pytest.mark.parametrize("query", ["\x1b[32mFinch &amp; Wren\x1b[0m", "something by Finch & Wren"])
async def test_an_artist_starts(room, query):
    assert (await room.play(query))["media_type"] == "artist"
    assert [each["name"] for each in (await room.playing())["artists"]] == ["Finch & Wren"]


async def test_a_genre_beats_titles_with_the_word(ma, room):
    genre = await ma.api("music/item_by_uri", uri=(await room.play("Jazz"))["uri"])
    expected = uris(await ma.library("tracks", genre=int(genre["item_id"]), limit=5000))
    assert (genre["media_type"], genre["name"]) == ("genre", "Jazz")
    assert (await room.playing())["uri"] in expected
    assert set(await room.uris()) <= set(expected)


async def test_an_artists_decade(room):
    await room.play("Mara Quill from the 60s")
    assert sorted(await room.uris()) == [f"library://track/{n}" for n in (11, 12, 13)]


@pytest.mark.parametrize(
    ("arguments", "offered", "not_offered"),
    [
        ({"query": "Harbour Lights"}, ["library://album/1", "library://album/4"], []),
        ({"query": "Homeward"}, ["library://track/15", "library://track/27"], []),
        ({"query": "Harbour Lights", "artist": "DJ Okapi"}, ["library://album/4"], []),
        ({"query": "Pier Nine live"}, ["library://track/4"], []),
        ({"query": "Northfield Orchestra", "media_type": "radio"}, ["radio/1"], ["artist/"]),
        ({"query": "Deep Field Notes", "source": "streamco"}, [], ["podcast/2"]),
        ({"query": "Static Bloom in the kitchen"}, ["as player"], ["set shuffle"]),
        ({"query": "Static Bloom in the Office on shuffle"}, ["as player"], ["set shuffle"]),
        ({"query": "Static Bloom in the rain"}, [], ["as player"]),
        ({"query": "library://track/2."}, ["end in a number"], []),
        ({"query": "Blank Tape"}, ["nothing to play"], []),
        ({"media_type": "radio"}, ["library://radio/2"], []),
    ],
    ids=str,
)
async def test_a_weak_or_ambiguous_match_changes_nothing(room, arguments, offered, not_offered):
    await room.play("library://album/6")
    message = (await room.refusal(**arguments)).message
    assert [each for each in offered + not_offered if each in message] == offered


async def test_an_unknown_or_offline_player_is_an_error_that_lists_usable_ones(client):
    for player in ("Garage", "Attic", None):
        error = await client.refusal(PLAY, {"query": "Blue Lantern", "player": player})
        assert "Usable players" in error.message
        assert "Kitchen" in error.message


async def test_each_client_plays_in_its_own_room(ma):
    for player, track in zip(await ma.players(), ("Gull Song", "Breakwater"), strict=False):
        client = await ma.client("Home control", default_player=player["player_id"])
        room = Room(ma, client, player)
        await client.data(PLAY, query=track)
        assert (await room.playing())["name"] == track


async def test_a_member_reports_its_whole_group_until_it_is_detached(ma, client):
    leader, member = [Room(ma, client, each) for each in (await ma.players())[:2]]
    await client.data("players/cmd/group", player_id=member.id, target_player=leader.id)

    reply = await member.play("Gull Song")
    assert reply["speakers"] == [leader.name, member.name]
    assert "ungroup" in reply["note"]
    assert (await leader.playing())["name"] == "Gull Song"
    status = await client.data(NOW, player=member.name)
    assert (status["leader"], status["name"]) == (leader.name, "Gull Song")

    await client.data("players/cmd/ungroup", player_id=member.id)
    assert (await member.play("Breakwater"))["speakers"] == [member.name]
    assert (await member.playing())["name"] == "Breakwater"
    assert (await leader.playing())["name"] == "Gull Song"


async def test_a_group_by_name(ma, client):
    reply = await client.data(PLAY, query="Gull Song", player="downstairs")
    assert reply["speakers"] == ["Kitchen", "Living Room"]
    assert (await ma.api("player_queues/get", queue_id="demo_downstairs"))["state"] == "playing"


async def test_an_external_source_is_reported_and_resumed(ma, client):
    status = await client.data(NOW, player="Den")
    assert (status["state"], status["name"]) == ("paused", "Windfall")
    assert "StreamCo" in status["external_source"]
    await client.data(PLAY, player="Den")
    assert (await ma.api("players/get", player_id="demo_den"))["playback_state"] == "playing"


async def test_a_limited_user_finds_and_sees_only_their_own(ma):
    player = await ma.test_player()
    user = await ma.user(players=[player["player_id"]], sources=["filesystem_local--demo"])
    room = Room(ma, await ma.client("Home control", user=user), player)

    assert "://" not in (await room.refusal("Night Shift by DJ Okapi")).message
    await room.play("80s")
    assert [each["player"] for each in await room.client.data(NOW)] == [room.name]


async def test_a_confirmed_mix_is_the_one_that_was_shown(ma):
    modes = {"query:library": "allow", "control:playback": "confirm"}
    client = await ma.client(custom=modes, confirm=True)
    room = Room(ma, client, await ma.test_player())
    await room.play("90s")
    assert "1990s" in client.questions[0]["message"]
    assert (await room.playing())["album"]["year"] // 10 == 199


async def test_a_uri_that_cannot_be_looked_up_is_reported_as_a_uri(ma, room):
    client = await ma.client(custom={"control:playback": "allow"})
    reply = await client.data(PLAY, player=room.name, query="library://album/1")
    assert (reply["uri"], reply.get("name")) == ("library://album/1", None)
    assert (await room.playing())["uri"] == "library://track/1"


async def test_a_miss_names_the_source_that_is_down(ma, room):
    await ma.api("sandbox/fail_provider", instance_id="streamco--demo")
    assert "unavailable now: “StreamCo”" in (await room.refusal("Glass Orchard")).message
    assert "StreamCo" not in (await room.refusal("Glass Orchard", source="Local files")).message
    found = await room.client.data("assistant/find_tracks", tracks=["Velvet Antler - Windfall"])
    assert found["unavailable_sources"] == ["StreamCo"]
