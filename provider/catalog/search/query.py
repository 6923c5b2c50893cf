"""Read a query: which concepts it holds, how surely, and which words to look up."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import pairwise

from .spelling import Speller
from .text import singular, split_words, stem
from .vocabulary import Vocabulary

# Concepts that come from the form of a word, not from the vocabulary.
NAME, PLURAL = "name", "plural"

_NUMERIC_SHAPES = (
    ("#year", re.compile(r"(19|20)\d\ds?|[05-9]0s")),
    ("#time", re.compile(r"\d+:[\d:]+|\d+(s|sec|m|min)")),
    ("#factor", re.compile(r"[\d.]+x")),
    ("#", re.compile(r"[\d.]+")),
)
_URI = re.compile(r"\b[\w-]{1,60}://\S+|\bspotify:\w+:\w+")
_QUOTED = re.compile(r'["“]([^"“”]+)["”]')
_SHORT_QUERY = 4

# How far a concept is believed when its word is...
_IN_A_TITLE = 0.7
_A_GUESSED_SPELLING = 0.8
_A_LATER_ACTION = 0.8


@dataclass(frozen=True, slots=True)
class Term:
    """A word to look up in the commands' own text, with the concepts that may stand in for it."""

    word: str
    synonyms: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Query:
    """A query's concepts, each with a certainty up to 1, and its meaningful words."""

    concepts: dict[str, float]
    terms: list[Term]


@dataclass(frozen=True, slots=True)
class _Word:
    text: str
    certainty: float
    is_plural: bool = False


class QueryReader:
    """Turns text into a Query, given the vocabulary and the words that commands use."""

    def __init__(
        self, vocabulary: Vocabulary, name_words: Collection[str], stems: Collection[str]
    ) -> None:
        self._vocabulary = vocabulary
        self._stems = stems
        self._speller = Speller([*vocabulary.words, *name_words])

    def read(self, text: str) -> Query:
        """Return what the text asks for."""
        concepts: dict[str, float] = {}
        terms: dict[str, Term] = {}
        has_action = False
        for words, meanings in self._phrases(list(self._words(text))):
            certainty = min(word.certainty for word in words)
            if certainty == _IN_A_TITLE and not self._vocabulary.proper.isdisjoint(meanings):
                certainty = 1.0
            meaningful = [word.text for word in words if word.text not in self._vocabulary.fillers]
            if meaningful and (not meanings or certainty < 1):
                concepts[NAME] = 1.0
            if words[-1].is_plural and not self._vocabulary.countable.isdisjoint(meanings):
                concepts[PLURAL] = 1.0
            for meaning in meanings:
                # The first verb is the request; a later one is often part of a title.
                is_later = has_action and meaning in self._vocabulary.actions
                belief = min(certainty, _A_LATER_ACTION) if is_later else certainty
                concepts[meaning] = max(belief, concepts.get(meaning, 0.0))
            has_action = has_action or not self._vocabulary.actions.isdisjoint(meanings)
            terms.update({word: Term(word, meanings) for word in meaningful})
        return Query(concepts, list(terms.values()))

    def _words(self, text: str) -> Iterator[_Word]:
        text = _URI.sub("uri", text)
        typed = [
            word for word in split_words(text) if word.casefold() not in self._vocabulary.skipped
        ]
        titles = _title_words(text)
        for position, original in enumerate(typed):
            word = original.casefold()
            if word[0].isdigit() and (shape := _numeric_shape(word)):
                yield _Word(shape, 1.0)
            elif word in self._vocabulary.numbers:
                yield _Word("#", 1.0)
            elif original in titles:
                yield _Word(singular(word), _IN_A_TITLE)
            else:
                yield from self._spell(word, sure=position == 0 or len(typed) <= _SHORT_QUERY)

    def _spell(self, word: str, *, sure: bool) -> Iterator[_Word]:
        base = singular(word)
        root = stem(base)
        vocabulary = self._vocabulary
        if base in vocabulary.known or root in vocabulary.by_stem or root in self._stems:
            yield _Word(base, 1.0, base != word)
            return
        certainty = 1.0 if sure else _A_GUESSED_SPELLING
        if corrected := self._speller.correct(base) or self._speller.correct(word):
            yield _Word(corrected, certainty, base != word)
        elif parts := self._speller.split(base):
            yield from (_Word(part, certainty, base != word) for part in parts)
        else:
            yield _Word(base, 1.0)

    def _phrases(self, words: list[_Word]) -> Iterator[tuple[list[_Word], tuple[str, ...]]]:
        """Cut the words into the longest known idioms, each with its concepts."""
        vocabulary = self._vocabulary
        texts = tuple(word.text for word in words)
        title_starts = {
            position
            for position, (before, word) in enumerate(pairwise(words), 1)
            if word.certainty == _IN_A_TITLE != before.certainty
        }
        start = 0
        while start < len(words):
            limit = min(start + vocabulary.longest_phrase, len(words))
            # An idiom does not run on into a title: "play Back in Black" holds no "play back".
            end = next((edge for edge in range(start + 1, limit) if edge in title_starts), limit)
            while end > start + 1 and texts[start:end] not in vocabulary.phrases:
                end -= 1
            phrase = texts[start:end]
            if start == 0 and (opening := self._opening(texts, shortest=end)):
                phrase, end = opening, len(opening) - 1
            if phrase not in vocabulary.phrases and phrase[0] not in vocabulary.fillers:
                phrase = (vocabulary.by_stem.get(stem(phrase[0]), ""),)
            yield words[start:end], vocabulary.phrases.get(phrase, ())
            start = end

    def _opening(self, texts: tuple[str, ...], shortest: int) -> tuple[str, ...] | None:
        """Return the longest idiom that holds only at the start of a query, if one fits."""
        lengths = range(self._vocabulary.longest_phrase, shortest - 1, -1)
        openings = (("^", *texts[:length]) for length in lengths)
        return next((phrase for phrase in openings if phrase in self._vocabulary.phrases), None)


def _numeric_shape(word: str) -> str | None:
    return next((shape for shape, pattern in _NUMERIC_SHAPES if pattern.fullmatch(word)), None)


def _title_words(text: str) -> set[str]:
    """Return the words that quotes, or a capital in mid-sentence, mark as part of a name."""
    chunks = text.split()
    marked = [quoted for quoted in _QUOTED.findall(text) if quoted != text.strip('"“” ')]
    if any(chunk.islower() for chunk in chunks):
        marked += [
            chunk
            for before, chunk in pairwise(chunks)
            if chunk[0].isupper() and not chunk.isupper() and before[-1] not in ".,!?:"
        ]
    return set(split_words(" ".join(marked)))
