"""Every command that can ask does so in a sentence. The host here has the whole inventory."""

import re
from typing import Any

import pytest

from provider.connect.wording import in_past_tense
from provider.host.interface import Command, ConfigShape, HostError, Parameter, QueueRow
from provider.policy.capabilities import Capability
from provider.specs.effects import effect_of
from provider.specs.lookup import spec_of
from provider.specs.parameters import role_of
from provider.specs.spec import Role
from tests.support.gate_rig import Person, Rig
from tests.support.inventory import HIDDEN, INVENTORY

ROW = "0123456789abcdef"
URL = "https://radio.example/live"
BY_ROLE = {
    Role.PLAYER: "kitchen",
    Role.QUEUE: "kitchen",
    Role.SOURCE: "tunes--mine",
    Role.MEDIA: "library://track/1",
    Role.ITEM_ID: "1",
    Role.LIBRARY_ID: "1",
    Role.WEB_URL: URL,
    Role.PLAYLIST_TEXT: "library://track/1",
    Role.RECORD: {"name": "Evening", "levels": [{"bass": 3}]},
}
BY_NAME = {
    "media_type": "track",
    "queue_item_id": ROW,
    "item_id_or_index": ROW,
    "index": 0,
    "from_position": 1,
    "positions": [1],
    "positions_to_remove": [1],
    "volume_level": 20,
    "name": "Kitchen",
    "key": "name",
    "values": {"name": "Evening"},
    "mapping": {"provider_instance": "tunes--mine", "item_id": "1"},
    "provider_domain": "tunes",
    "path": "tunes--mine://",
    "sharing": "members",
    "muted": True,
    "powered": True,
    "player_ids": ["kitchen"],
    "child_player_ids": ["attic"],
    "uris": ["library://track/1"],
}


class Refuser(Person):
    async def ask(self, question):
        await super().ask(question)
        return False


def record(media_type, item_id, **_):
    return {
        "media_type": media_type,
        "item_id": item_id,
        "provider": "library",
        "uri": f"library://{media_type}/{item_id}",
        "name": "Low Tide",
        "position": 1,
        "metadata": {},
        "provider_mappings": [],
    }


def type_of(value):
    if isinstance(value, list):
        return list[type(value[0])]
    return dict[str, Any] if isinstance(value, dict) else type(value)


class Asking(Rig):
    """A client whose every call needs a confirmation, and gets a no."""

    def __init__(self, data_dir):
        super().__init__(data_dir, profile="Custom")
        self.settings.write(
            {f"policy_mode_{each.replace(':', '_')}": "confirm" for each in Capability}
        )
        self.home.queue_row_ids = lambda queue_id: [ROW] * (queue_id == "attic" or self.has_row)
        self.home.queue_rows = lambda queue_id, _: [
            QueueRow(row_id) for row_id in self.home.queue_row_ids(queue_id)
        ]
        self.has_row = True
        shape = ConfigShape(keys=frozenset({"name"}), secret_keys=frozenset(), plain_values={})
        self.home.shapes = dict.fromkeys(("kitchen", "tunes--mine", "Evening"), shape)
        for name, answer in {
            "music/get_library_item": record,
            "music/playlists/playlist_tracks": lambda **_: [record("track", "1")],
            "player_queues/items": lambda **_: [{"queue_item_id": ROW, "name": "Low Tide"}],
            "players/get": lambda **_: None,
            "party/player": lambda: "attic",
            "room_correction/session/get": lambda **_: {"player_id": "kitchen", "volume": 1},
        }.items():
            self.offer(name, dict.fromkeys(INVENTORY[name], ""), answer)

    def offer(self, name, arguments, answer=None, doc=""):
        parameters = tuple(Parameter(key, type_of(each), False) for key, each in arguments.items())
        self.registry.known = self.registry.known | {name: Command(name, doc, parameters)}
        if answer:
            self.registry.handlers[name] = lambda _, **given: answer(**given)

    async def question(self, name, doc="", /, **arguments):
        if name not in ("party/player", "room_correction/session/get"):
            self.offer(name, arguments, doc=doc)
        person = Refuser()
        reply = await self.call(name, arguments, person)
        assert person.questions, (name, reply)
        return person.questions[0].removesuffix(" This cannot be undone.")


@pytest.fixture
def asking(tmp_path):
    return Asking(tmp_path)


def plausible_arguments(name):
    """Name a room, an item and a source wherever one fits, and fill the slots of the sentence."""
    slots = re.findall(r"{(\w+)}", spec_of(name).says)
    left_out = {"genre", "player_ids_to_remove"}
    given = {}
    for parameter in INVENTORY[name]:
        role = role_of(name, parameter)
        if parameter in left_out:
            continue
        if parameter in BY_NAME or role in BY_ROLE:
            given[parameter] = BY_NAME.get(parameter, BY_ROLE.get(role))
        elif parameter in (*slots, "flow_id", "session_id", "domain"):
            given[parameter] = "Evening"
    if "item_id" in given and "provider_instance_id_or_domain" in given:
        given["provider_instance_id_or_domain"] = "library"
    return given


async def test_every_known_command_asks_in_words_about_music_and_rooms(asking):
    questions = {}
    for name in (each for each in INVENTORY if not (each in HIDDEN or spec_of(each).closed)):
        arguments = plausible_arguments(name)
        if name == "players/cmd/resume":
            arguments["media"] = {"uri": "library://track/1"}
        questions[name] = await asking.question(name, **arguments)

    machine_words = re.compile(
        rf"^Run |\(\w+/[\w/]+\)|[{{}}\[\]]|“kitchen”|{ROW}|tunes--mine”|  | [,?]"
    )
    assert len(questions) > 340
    assert {name: text for name, text in questions.items() if machine_words.search(text)} == {}
    assert {name for name, text in questions.items() if not re.match(r"[A-Z].*\?$", text)} == set()


def test_every_change_has_a_past_tense_for_the_activity_page():
    effects = {name: effect_of(Command(name)) for name in INVENTORY.keys() - HIDDEN}
    changes = [spec_of(name) for name, each in effects.items() if each and not each.only_reads]
    sentences = {text for spec in changes for text in (spec.says, *spec.says_if.values())}
    assert len(sentences) > 100
    assert {text for text in sentences if in_past_tense(text).startswith("did this")} == set()


@pytest.mark.parametrize(
    ("name", "arguments", "question"),
    [
        ("players/cmd/next", {"player_id": "kitchen"}, "Skip to the next track on “Kitchen”?"),
        ("player_queues/pause", {"queue_id": "kitchen"}, "Pause “Kitchen”?"),
        ("players/cmd/power", {"player_id": "attic", "powered": False}, "Switch “Attic” off?"),
        (
            "player_queues/move_item",
            {"queue_id": "kitchen", "queue_item_id": ROW, "pos_shift": -1},
            "Move “Low Tide” one place earlier in the queue of “Kitchen”?",
        ),
        (
            "player_queues/move_item_end",
            {"queue_id": "kitchen", "queue_item_id": "gone"},
            "Move 1 item to the end of the queue of “Kitchen”?",
        ),
        (
            "player_queues/set_playback_speed",
            {"queue_id": "kitchen", "speed": 1.5},
            "Play at 1.5 times the normal speed on “Kitchen”?",
        ),
        (
            "player_queues/play_media",
            {
                "queue_id": "kitchen",
                "media": "library://album/1",
                "start_item": "library://track/2",
                "option": "next",
            },
            "Play the album “Low Tide” next on “Kitchen”, from the track “Low Tide”?",
        ),
        (
            "music/genres/add_media_mapping",
            {"genre_id": "1", "media_type": "album", "media_id": "1"},
            "Put the album “Low Tide” in the genre “Low Tide”?",
        ),
        (
            "music/albums/update",
            {"item_id": "1", "update": record("album", "1") | {"name": "Ebb"}, "overwrite": True},
            "Change the album “Low Tide”: “name” to “Ebb” (overwrite: true), which deletes the "
            "name of the album “Low Tide”?",
        ),
        (
            "config/players/dsp/save",
            {"player_id": "attic", "config": {"filters": [{"gain": -3}], "bands": [], "token": 1}},
            "Replace the equaliser settings of “Attic”: “filters 1 gain” to -3, “bands” to none, "
            "“token” to a new secret?",
        ),
    ],
)
async def test_the_wording(asking, name, arguments, question):
    assert await asking.question(name, **arguments) == question


async def test_an_item_outside_the_library_is_named_by_its_source(asking):
    def from_source(uri):
        if uri.endswith("/down"):
            raise HostError("unavailable", "Tunes is offline")
        return record("playlist", "9") | {"provider": "tunes--mine", "name": "Fresh Finds"}

    asking.registry.handlers["music/get_library_item"] = lambda *_, **__: None
    asking.offer("music/item_by_uri", {"uri": ""}, from_source)
    media = ["tunes--mine://playlist/9", "tunes--mine://track/down"]
    question = await asking.question("player_queues/play_media", queue_id="attic", media=media)
    assert question == "Play the playlist “Fresh Finds”, “tunes--mine://track/down” on “Attic”?"


async def test_a_row_is_found_in_whichever_queue_has_it(asking):
    asking.has_row = False
    question = await asking.question("party/boost_queue_item", queue_item_id=ROW)
    assert question == "Move “Low Tide” up the party's queue?"


async def test_an_unknown_command_is_named_with_its_description_and_arguments(asking):
    question = await asking.question("garden/water", "Water a bed.", player_id="attic", for_min=5)
    assert question == "Use “Water a bed” (garden/water) on “Attic” (for min: 5)?"


async def test_a_renamed_parameter_still_shows(asking):
    question = await asking.question("player_queues/seek", queue_id="attic", offset=30)
    assert question.endswith("(player_queues/seek) on “Attic” (offset: 30)?")


async def test_the_host_of_an_address_shows_however_deep_it_is(asking):
    station = {f"slot {each}": each for each in range(25)} | {"feed": "https://far.example/x"}
    question = await asking.question("ai_radio/stations/save", station=station)
    assert question.endswith(" and 6 more (at far.example)?")
