"""Search, through its public interface, over the real servers' command names."""

import random
import string

import pytest

from benchmarks.search import accuracy, load_commands, load_queries
from provider.catalog.search import CommandText, SearchIndex

PLUGIN = [
    CommandText(
        "garden/sprinkler/start", "Water the lawn.\n\nSkipped during a drought.", ("valve",)
    ),
    CommandText("garden/sprinkler/stop", "Close the valves.", ()),
    CommandText("lights/setColor", "Change a lamp's hue, as in a café.", ("kelvin",)),
    CommandText("погода/прогноз", "Прогноз на завтра. 明日の天気", ()),
]
COMMANDS = [*load_commands("2.12"), *PLUGIN]


@pytest.fixture(scope="module")
def index():
    return SearchIndex(COMMANDS)


@pytest.mark.parametrize("form", ["{}", "ma_api:{}", " `ma_api:{}` "])
def test_a_commands_name_ranks_it_first_and_once(index, form):
    for command in COMMANDS:
        ranked = index.rank(form.format(command.name))
        assert ranked[0] == command.name
        assert ranked.count(command.name) == 1


@pytest.mark.parametrize("query", ["play_media", "playMedia", "PLAYER_QUEUES/PLAY_MEDIA"])
def test_an_unmistakable_form_of_a_name_finds_it(index, query):
    assert index.rank(query)[0] == "player_queues/play_media"


@pytest.mark.parametrize(
    ("query", "command"),
    [
        ("stop the sprinkler", "garden/sprinkler/stop"),
        ("watering lawns", "garden/sprinkler/start"),
        ("drought", "garden/sprinkler/start"),
        ("start sprinkelr", "garden/sprinkler/start"),
        ("color", "lights/setColor"),
        ("kelvin", "lights/setColor"),
        ("cafe", "lights/setColor"),
        ("ЗАВТРА", "погода/прогноз"),
        ("天気", "погода/прогноз"),
    ],
)
def test_an_unknown_plugin_is_found_by_its_own_words(index, query, command):
    assert index.rank(query)[0] == command


@pytest.mark.parametrize("query", ["next", "skip it"])
def test_an_everyday_command_comes_before_an_obscure_namesake(index, query):
    assert index.rank(query)[0] in {"players/cmd/next", "player_queues/next"}


@pytest.mark.parametrize(
    "query",
    [
        "shuffle",
        "SHUFFLE!",
        "shúffle",
        "ｓｈｕｆｆｌｅ",
        "shuffling",
        "shufle",
        "hsuffle",
        "shuffleon",
    ],
)
def test_case_accents_endings_and_slips_do_not_matter(index, query):
    assert index.rank(query)[0].endswith("/shuffle")


@pytest.mark.parametrize("title", ["Mute Witness", '"repeat offender"', "Back to Louder Days"])
def test_words_in_a_title_are_not_a_request(index, title):
    assert index.rank(f"play {title}")[0] == "assistant/play"
    assert index.rank(f"add {title} to my playlist")[0] == "music/playlists/add_playlist_tracks"


def test_twins_leave_room_on_the_first_page_but_stay_listed(index):
    twins = {"player_queues/resume", "player_queues/play", "players/cmd/resume", "players/cmd/play"}
    ranked = index.rank("carry on")
    assert ranked[0] in twins
    assert not twins.issuperset(ranked[:3])
    assert twins.issubset(ranked)


@pytest.mark.parametrize("query", ["", "  ", "?!", "the", "xyzzy plugh", "Ada Lovelace", "ma_api:"])
def test_nothing_matches_nothing(index, query):
    assert index.rank(query) == []


def test_only_indexed_commands_are_returned():
    assert SearchIndex([]).rank("pause") == []
    assert SearchIndex(PLUGIN).rank("louder") == []


def test_any_text_ranks_alike_whatever_the_registrys_order(index):
    rng = random.Random(4)
    shuffled = SearchIndex(rng.sample(COMMANDS, len(COMMANDS)))
    words = [word for query, _ in load_queries() for word in query.split()]
    symbols = string.printable + "é́ß²٣“”’音\0🎵"
    for _ in range(300):
        noise = "".join(rng.choices(symbols, k=rng.randrange(12)))
        query = " ".join(rng.sample([*rng.sample(words, 4), noise], rng.randint(1, 5)))
        ranked = index.rank(query)
        assert ranked == shuffled.rank(query)
        assert len(ranked) == len(set(ranked))


@pytest.mark.parametrize("version", ["2.11", "2.12"])
def test_the_labelled_queries_do_not_regress(version):
    first, five = accuracy(SearchIndex(load_commands(version)), load_queries())
    assert first >= 0.96
    assert five >= 0.99
