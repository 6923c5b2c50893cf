"""Load the curated words (concepts.toml) and what they point to (cues.toml)."""

import tomllib
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from .text import is_inflected, singular, stem

# Commands that share cues keep the order in which they are listed.
_RUNNER_UP_STEP = 0.9


@dataclass(frozen=True, slots=True)
class Cue:
    """A combination of concepts that points to a command."""

    weight: float
    needs: tuple[frozenset[str], ...]
    unless: frozenset[str]

    def score(self, concepts: Mapping[str, float]) -> float:
        """Return the weight, scaled by the least certain concept needed; 0 if it does not hold."""
        certainty = 1.0
        for choices in self.needs:
            if choices.isdisjoint(concepts):
                return 0.0
            certainty = min(certainty, max(concepts.get(name, 0.0) for name in choices))
        if any(concepts.get(name) == 1.0 for name in self.unless):
            return 0.0
        return self.weight * certainty

    def shares(self) -> Iterator[tuple[str, float]]:
        """Yield each concept with its share of the weight: how far it points here on its own."""
        for choices in self.needs:
            for name in choices:
                yield name, self.weight / len(self.needs) / len(choices) ** 0.25


class Vocabulary:
    """General words for concepts, and the concepts that ask for each command."""

    def __init__(self, words: Mapping[str, Any], commands: Mapping[str, Any]) -> None:
        self.skipped = frozenset(words["skipped"].split())
        self.fillers = frozenset(map(singular, words["fillers"].split()))
        self.numbers = frozenset(words["numbers"].split())
        self.countable = frozenset(words["countable"].split())
        self.proper = frozenset(words["proper"].split())
        self.actions = frozenset(words["actions"])
        phrases = defaultdict(list)
        for concept, listed in (words["actions"] | words["concepts"]).items():
            for phrase in listed.split(","):
                phrases[tuple(map(singular, phrase.split()))].append(concept)
        self.phrases = {phrase: tuple(concepts) for phrase, concepts in phrases.items()}
        self.longest_phrase = max(map(len, self.phrases))
        self.words = [phrase[0] for phrase in self.phrases if len(phrase) == 1]
        self.known = self.fillers.union(*self.phrases)
        # "Muting" means "mute", but "say" does not mean "saying".
        self.by_stem = {
            stem(word): word
            for word in self.words
            if not is_inflected(word) and word not in self.fillers
        }
        self.twins = [names.split() for names in commands["twins"]]
        self.cues: dict[str, list[Cue]] = {}
        for names, lines in commands["cues"].items():
            for position, pattern in enumerate(names.split()):
                for kind, command in _expand(pattern):
                    self.cues.setdefault(command, []).extend(
                        _parse_cue(line.replace("*", kind), position) for line in lines
                    )


@cache
def load_vocabulary() -> Vocabulary:
    """Return the shipped vocabulary. The first call reads files, so keep it off the event loop."""
    folder = Path(__file__).parent
    return Vocabulary(
        tomllib.loads((folder / "concepts.toml").read_text("utf-8")),
        tomllib.loads((folder / "cues.toml").read_text("utf-8")),
    )


def _expand(pattern: str) -> Iterator[tuple[str, str]]:
    """Yield each kind of media that the pattern's `*` stands for, with the command for it."""
    kinds = ("track", "album", "artist", "playlist", "radio", "podcast", "audiobook", "genre")
    for kind in kinds if "*" in pattern else ("",):
        yield kind, pattern.replace("*", kind)


def _parse_cue(line: str, position: int) -> Cue:
    weight, *clauses = line.split()
    return Cue(
        float(weight) - position * _RUNNER_UP_STEP,
        tuple(frozenset(clause.split("|")) for clause in clauses if clause[0] != "-"),
        frozenset(clause[1:] for clause in clauses if clause[0] == "-"),
    )
