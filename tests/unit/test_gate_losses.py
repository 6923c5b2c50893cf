"""Losses through commands and states that the stand-in lacks. The gate here has no journal."""

from dataclasses import replace
from typing import Any

import pytest

from provider.host.interface import HostError
from tests.support.gate_rig import Person, Rig
from tests.support.small_host import SAM

MINE, THEIRS = "tunes--mine", "tunes--theirs"
URL = "https://radio.example/live"
type Record = dict[str, Any]


def item(kind, item_id, name="Low Tide", source=MINE, **fields):
    mapping = {"provider_instance": source, "provider_domain": "tunes", "item_id": f"p{item_id}"}
    return {
        "media_type": kind,
        "item_id": item_id,
        "provider": "library",
        "uri": f"library://{kind}/{item_id}",
        "name": name,
        "sort_name": name.lower(),
        "is_playable": True,
        "metadata": {},
        "provider_mappings": [mapping | {"available": True}],
        **fields,
    }


def unavailable(record):
    mappings = [each | {"available": False} for each in record["provider_mappings"]]
    return record | {"provider_mappings": mappings}


class Home(Rig):
    def __init__(self, data_dir):
        super().__init__(data_dir, profile="Home control")
        self.items = []
        self.queue = {"queue_id": "kitchen", "items": 3, "current_index": 2}
        self.registry.add("music/get_library_item", self._library_item)

        def get(_, queue_id: str):
            return self.queue

        def play(_, queue_id: str, media: list[str], option: str = ""):
            raise HostError("failed", "It reached the queue")

        self.registry.add("player_queues/get", get)
        self.registry.add("player_queues/play_media", play)

    def _library_item(self, _, media_type: str, item_id: str, provider_instance_id_or_domain: str):
        for each in self.items:
            ids = [each["item_id"], *(one["item_id"] for one in each["provider_mappings"])]
            if each["media_type"] == media_type and item_id in ids:
                return each
        return None

    def answers(self, command, answer):
        """Add a read that takes any arguments, and gives or raises this."""

        def read(_, **arguments):
            if isinstance(answer, Exception):
                raise answer
            return answer(**arguments) if callable(answer) else answer

        def declared(_):
            return None

        self.registry.add(command, declared)
        self.registry.handlers[command] = read

    async def question(self, command, **arguments):
        """Return what a person is asked, or nothing. The command must have run."""
        person = Person()
        self.registry.ran.clear()
        reply = await self.call(command, arguments, person)
        assert command in dict(self.registry.ran), reply
        return "".join(person.questions)

    async def play(self, *uris):
        arguments = {"queue_id": "kitchen", "media": list(uris), "option": "replace"}
        return await self.call("player_queues/play_media", arguments, Person())


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path)


@pytest.mark.parametrize(
    ("option", "ended", "is_asked"),
    [
        ("replace", False, True),
        ("replace_next", False, False),
        ("next", False, False),
        ("next", True, True),
        ("add", True, False),
    ],
)
async def test_without_a_journal_replacing_any_row_is_a_deletion(home, option, ended, is_asked):
    home.queue["ended"] = ended
    given = {"queue_id": "kitchen", "media": [URL], "option": option}

    question = await home.question("player_queues/play_media", **given)

    assert ("deletes 3 items in the queue of “Kitchen”" in question) == is_asked


@pytest.mark.parametrize(
    ("kind", "command"),
    [
        ("album", "albums/album_tracks"),
        ("artist", "artists/top_tracks"),
        ("playlist", "playlists/playlist_tracks"),
        ("podcast", "podcasts/podcast_episodes"),
        ("genre", "albums/library_items"),
    ],
)
async def test_a_list_is_played_only_if_some_row_can_be(home, kind, command):
    home.items = [item(kind, "1")]
    dead = [unavailable(item("track", "2"))]
    for rows, plays in (([], False), (dead * 30, False), ([*dead * 30, item("track", "3")], True)):
        home.answers(f"music/{command}", rows)
        reply = await home.play(f"library://{kind}/1")
        assert ("reached the queue" if plays else "nothing to play") in reply


async def test_what_cannot_be_known_to_be_empty_is_played(home):
    home.items = [item("album", "1"), item("playlist", "2", is_dynamic=True)]
    home.answers(
        "music/albums/album_tracks", [unavailable(item("track", "2"))] * Rig.limits.most_rows
    )
    home.answers("music/playlists/playlist_tracks", [])

    home.items.append(item("artist", "3"))
    home.answers("music/artists/artist_tracks", HostError("unsupported", "Not here"))

    for uri in ("library://album/1", "library://playlist/2", "library://artist/3"):
        assert "reached the queue" in await home.play(uri)


async def test_a_missing_item_or_an_offline_source_leaves_the_queue_alone(home):
    home.items = [item("track", "1")]
    home.answers("music/item_by_uri", HostError("not_found", "No such track"))
    assert "nothing to play" in await home.play(f"{MINE}://track/9")

    home.answers("music/item_by_uri", HostError("failed", "Tunes is offline"))
    assert "Tunes is offline" in await home.play(f"{MINE}://track/9")
    assert "reached the queue" in await home.play(f"{MINE}://track/9", "library://track/1")


@pytest.mark.parametrize(
    ("depth", "last", "plays"), [(2, [], False), (2, ["a"], True), (99, [], True)]
)
async def test_a_folder_is_searched_for_music(home, depth, last, plays):
    def browse(path):
        back = {"media_type": "folder", "item_id": "back", "path": "root", "is_playable": False}
        below = {
            "media_type": "folder",
            "item_id": "more",
            "path": f"{path}/more",
            "is_playable": True,
        }
        is_last = path.count("/more") == depth
        return [back, *([item("track", each) for each in last] if is_last else [below])]

    home.answers("music/browse", browse)

    reply = await home.play(f"{MINE}://folder/Albums")

    assert ("reached the queue" if plays else "nothing to play") in reply


async def test_the_visible_part_of_a_mixed_album_is_played(home):
    home.sign_in(SAM, sources={MINE})
    home.items = [item("album", "1")]
    home.answers(
        "music/albums/album_tracks", [item("track", "2"), item("track", "3", source=THEIRS)]
    )

    assert "reached the queue" in await home.play("library://album/1")


def add_mapping(_, media_type: str, db_id: str, mapping: Record):
    return None


async def test_merging_a_playlist_away_needs_the_right_to_delete_playlists(home):
    home.items = [item("playlist", "1"), item("playlist", "2", "Party")]
    home.registry.add("music/add_provider_mapping", add_mapping)
    mapping = home.items[1]["provider_mappings"][0]

    refusal = await home.call(
        "music/add_provider_mapping", {"media_type": "playlist", "db_id": "1", "mapping": mapping}
    )

    assert "delete:library and delete:playlists needs" in refusal


async def test_a_merge_that_takes_hidden_tracks_is_denied(home):
    home.sign_in(SAM, sources={MINE})
    home.items = [item("album", "1"), item("album", "2")]
    home.answers("music/albums/album_tracks", [item("track", "3", source=THEIRS)])
    home.registry.add("music/add_provider_mapping", add_mapping)
    given = {"media_type": "album", "db_id": "1", "mapping": home.items[1]["provider_mappings"][0]}

    assert "music source" in await home.call("music/add_provider_mapping", given, Person())


@pytest.mark.parametrize(("artist", "is_asked"), [("Mara Quill", True), ("Other", False)])
async def test_matching_asks_if_it_could_merge_a_namesake(home, artist, is_asked):
    def match(_, media_type: str, db_id: str):
        return None

    providers = {
        key: replace(each, is_streaming=True) for key, each in home.home.providers().items()
    }
    home.home.providers = lambda: providers
    home.items = [
        item("track", "1", artists=[{"name": "Mara Quill"}]),
        item("track", "2", source=THEIRS, artists=[{"name": artist}], favorite=True),
    ]
    home.answers("music/tracks/library_items", home.items)
    home.registry.add("music/match_providers", match)

    question = await home.question("music/match_providers", media_type="track", db_id="1")

    assert ("deletes the track “Low Tide” as a separate item" in question) == is_asked


async def test_only_a_refresh_of_a_library_item_is_asked_about(home):
    def refresh(_, media_item: str):
        return None

    home.items = [item("track", "1", metadata={"lyrics": "La"}), item("genre", "2")]
    home.registry.add("music/refresh_item", refresh)

    async def question(uri):
        return await home.question("music/refresh_item", media_item=uri)

    assert "(title, lyrics)?" in await question("library://track/1")
    home.items[0]["provider_mappings"] += item("track", "1", source=THEIRS)["provider_mappings"]
    assert "all its sources but one" in await question("library://track/1")
    assert not await question("library://genre/2") + await question(f"{MINE}://track/9")


@pytest.mark.parametrize(("position", "is_asked"), [(0, False), (9000, True)])
async def test_without_a_journal_a_resume_position_is_asked_about(home, position, is_asked):
    def mark(_, media_item: str):
        return None

    home.items = [item("audiobook", "1", resume_position_ms=position)]
    home.registry.add("music/mark_played", mark)

    question = await home.question("music/mark_played", media_item="library://audiobook/1")

    assert ("deletes the resume position in the audiobook" in question) == is_asked


async def test_adding_a_genre_again_asks_about_what_it_would_lose(home):
    def add(_, item: Record):
        return None

    home.items = [item("genre", "1", "Jazz", favorite=True, metadata={"description": "Mine"})]
    home.answers("music/genres/library_items", home.items)
    home.registry.add("music/genres/add", add)
    again = {"name": "jazz", "metadata": {"description": "Other"}}

    question = await home.question("music/genres/add", item=again)

    assert "the favourite mark of the genre “Jazz”, the description of" in question
    assert not await home.question("music/genres/add", item={"name": "Jazz Funk"})


@pytest.mark.parametrize("command", ["builtin/add_radio", "ambient_sounds/add_sound"])
async def test_storing_an_address_under_another_name_is_asked_about(home, command):
    def add(_, url: str, name: str):
        return None

    home.items = [item("radio", URL, "Rain")]
    home.answers("music/sound_effects", home.items)
    home.registry.add(command, add)

    assert "“Rain”" in await home.question(command, url=URL, name="Storm")
    assert not await home.question(command, url=URL, name="Rain")
    assert not await home.question(command, url=f"{URL}2", name="Storm")


async def test_a_bookmark_that_takes_the_place_of_another_is_asked_about(home):
    def set_bookmark(
        _,
        media_type: str,
        provider_instance_id: str,
        provider_item_id: str,
        start: float,
        name: str,
    ):
        return None

    home.answers("music/bookmarks", [{"start": 60.0, "name": "The twist"}])
    home.registry.add("music/set_bookmark", set_bookmark)
    given = {"media_type": "audiobook", "provider_instance_id": MINE, "provider_item_id": "b"}

    question = await home.question("music/set_bookmark", **given, start=60, name="Here")

    assert "deletes the bookmark “The twist”" in question
    assert not await home.question("music/set_bookmark", **given, start=61, name="Here")


async def test_replacing_a_smart_playlists_rules_is_asked_about(home):
    def update(_, playlist_id: str, rules: Record):
        return None

    async def question(**rules):
        return await home.question("smart_playlists/update_rules", playlist_id="1", rules=rules)

    home.answers("smart_playlists/get_rules", {"limit": 50, "year_from": None})
    home.registry.add("smart_playlists/update_rules", update)

    assert "present rules for “limit”" in await question(year_from=1990)
    assert not await question(limit=50, year_from=1990)


@pytest.fixture
def update(home):
    def handler(_, item_id: str, update: Record, overwrite: bool = False):
        return None

    async def send(record, **flags):
        question = await home.question("music/tracks/update", item_id="1", update=record, **flags)
        return question, dict(home.registry.ran)["music/tracks/update"]

    artist = item("artist", "7", "Mara Quill", metadata={"description": "Her life"})
    metadata = {"lyrics": "La", "genres": ["Jazz"], "description": "Mine"}
    brief = {"provider": "library", "item_id": "7"}
    home.items = [item("track", "1", metadata=metadata, artists=[brief], album=brief), artist]
    home.registry.add("music/tracks/update", handler)
    return send


async def test_a_rename_hands_over_whole_artists_and_no_album(home, update):
    question, sent = await update({"name": "High Tide"})

    assert question.startswith("Rename the track “Low Tide” to “High Tide”, which deletes the name")
    assert sent["overwrite"]
    assert (sent["update"]["artists"], sent["update"]["album"]) == ([home.items[1]], None)
    assert (sent["update"]["sort_name"], sent["update"]["metadata"]["lyrics"]) == (None, "La")


async def test_a_new_sort_name_keeps_the_name(update):
    _, sent = await update({"sort_name": "tide"})

    assert (sent["update"]["name"], sent["update"]["sort_name"]) == ("Low Tide", "tide")


async def test_additions_are_not_asked_about_and_a_translation_is(update):
    assert not (await update({"metadata": {"genres": ["Folk"], "mood": "Calm"}}))[0]

    question, _ = await update({"metadata": {"description": "Mein", "description_language": "de"}})

    assert "deletes the present description" in question


async def test_overwriting_names_what_the_record_leaves_out(home, update):
    question, sent = await update(home.items[0] | {"name": "New", "metadata": {}}, overwrite=True)

    assert "the name of the track “Low Tide”, the present lyrics, genres, description" in question
    assert sent["update"]["metadata"] == {}
    question, _ = await update(home.items[0] | {"metadata": {}}, overwrite=True)
    assert "the name of" not in question


async def test_an_item_that_is_not_there_cannot_be_updated(home, update):
    reply = await home.call("music/tracks/update", {"item_id": "9", "update": {"name": "New"}})

    assert "There is no item" in reply
