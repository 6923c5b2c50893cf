"""The vocabulary's two files agree with each other and with the commands that exist."""

import pytest

from benchmarks.search import load_commands
from provider.catalog.search.query import NAME, PLURAL
from provider.catalog.search.spelling import Speller
from provider.catalog.search.text import singular, stem
from provider.catalog.search.vocabulary import load_vocabulary

VOCABULARY = load_vocabulary()
DEFINED = {NAME, PLURAL}.union(*VOCABULARY.phrases.values())


def test_cues_use_only_defined_concepts():
    cues = [cue for cues in VOCABULARY.cues.values() for cue in cues]
    used = {name for cue in cues for choices in (*cue.needs, cue.unless) for name in choices}
    assert (used | VOCABULARY.countable | VOCABULARY.proper) - DEFINED == set()


def test_cues_and_twins_name_real_commands():
    commands = {command.name for command in load_commands("2.12")}
    unknown = set(VOCABULARY.cues).union(*VOCABULARY.twins) - commands
    # A pattern stands for every kind of media, and three kinds have no versions.
    assert unknown == {f"music/{kind}s/{kind}_versions" for kind in ("artist", "genre", "playlist")}


def test_idioms_are_short_and_can_match():
    for phrase in VOCABULARY.phrases:
        assert 0 < len(phrase) <= 4, phrase
        assert VOCABULARY.skipped.isdisjoint(phrase), phrase
        assert "^" not in phrase[1:], phrase


@pytest.mark.parametrize(
    "words", ["mute muted muting", "stop stopped stops", "add added", "library libraries"]
)
def test_inflections_share_a_stem(words):
    assert len({stem(singular(word)) for word in words.split()}) == 1


@pytest.mark.parametrize("words", ["bass based", "new news", "play player"])
def test_different_words_keep_different_stems(words):
    assert len({stem(singular(word)) for word in words.split()}) == 2


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("volme", "volume"),
        ("pauze", "pause"),
        ("mtue", "mute"),
        ("anouncment", "announcement"),
        ("mate", None),
        ("cause", None),
        ("parse", None),
    ],
)
def test_slips_are_corrected_but_other_words_are_not(typed, meant):
    assert Speller(["volume", "pause", "mute", "announcement"]).correct(typed) == meant
