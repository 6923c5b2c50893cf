"""How alike two names are, by letters and by sound, from 0 to 1."""

import re
from functools import lru_cache
from os.path import commonprefix
from typing import NamedTuple

from jellyfish import metaphone
from rapidfuzz.distance import OSA, Indel, Levenshtein

from .numbers import spoken
from .words import Words, all_words, digits

SAME = 1.0
SHORT = 0.98  # the same, but for a subtitle or a word such as "FM"
TYPO = 0.85  # a slip or two, which is unlikely to spell another name

_NEAREST = 0.96  # of names that differ
_UNLIKE = 0.4  # in letters alone; most pairs are, and need no closer look
_OTHER_NUMBER = 0.45
_OTHER_WORD = 0.4  # words less alike than this are different words
_OTHER_WORD_COST = 0.8
_ARTICLES = frozenset({"a", "an"})
_NUMBER = re.compile(r"\d+")
# Letters and numbers, each with the word that sounds the same.
_HOMOPHONES = {"b": "be", "c": "see", "r": "are", "u": "you", "y": "why"} | {
    "one": "won",
    "two": "too",
    "four": "for",
    "eight": "ate",
}
_RESPELLINGS = {
    "ph": "f",
    "ck": "k",
    "ce": "se",
    "ci": "si",
    "cy": "si",
    "ge": "je",
    "qu": "kw",
    "wh": "w",
    "wr": "r",
    "x": "ks",
    "igh": "i",
    "tch": "j",
    "ch": "j",
    "sh": "j",
    "th": "t",
    "tion": "jon",
}
_RESPELT = re.compile("|".join(sorted(_RESPELLINGS, key=len, reverse=True)))
_SILENT = re.compile(r"(?<=[aeiouy][^aeiouy ])e(?=s?\b)|\bk(?=n)|(?<=[aeiou])[wh](?![aeiouy])")
# Speech recognition confuses vowels, the two nasals, and a consonant with its voiced twin.
_CLASSES = str.maketrans("eiouybdgcqvzm", "aaaaaptkkkfsn", " ")
_METAPHONE_CLASSES = str.maketrans("B0JM", "PTXN", "AEIOUHWY ")
_REPEATS = re.compile(r"(.)(?=\1)")


class _Forms(NamedTuple):
    letters: str
    sound: str
    consonants: str


def sound_of(name: Words) -> str:
    """Respell a name so that what sounds alike is written alike, without word breaks."""
    text = _SILENT.sub("", _RESPELT.sub(lambda found: _RESPELLINGS[found[0]], _said(name)))
    return _REPEATS.sub("", text.translate(_CLASSES))


@lru_cache(maxsize=2048)
def likeness(asked: Words, name: Words) -> float:
    """Compare two names. Word breaks do not count; a word that is another word counts much."""
    typed, real = "".join(asked), "".join(name)
    if typed == real:
        return SAME
    if not (typed and real):
        return 0
    if not (typed.isascii() and real.isascii()):
        # The rules of sound are for Latin letters. Elsewhere only a long name may have a slip.
        letters = OSA.normalized_similarity(typed, real)
        is_slip = letters > TYPO and digits(typed) == digits(real)
        return min(letters, _NEAREST) if is_slip else letters / 2
    if Indel.normalized_similarity(typed, real) < _UNLIKE and not digits(typed + real):
        return 0
    ours, theirs = _differing(asked, name)
    if {*ours, *theirs} <= _ARTICLES:
        return _NEAREST
    score = _overall(asked, name)
    if len(ours) < len(asked):
        # Shared words would otherwise carry two different names: "Let It Be", "Let It Go".
        share = len("".join(ours + theirs)) / len(typed + real)
        score -= share**0.5 * max(0, _OTHER_WORD - _overall(ours, theirs)) * _OTHER_WORD_COST
    if _has_other_number(ours, theirs):
        return min(score, _OTHER_NUMBER)
    return min(max(score, _as_typo(ours, theirs, len(real))), _NEAREST)


def letters_likeness(asked: str, name: str) -> float:
    """Rate two texts that differ only in their word breaks, or by two swapped letters."""
    typed, real = "".join(all_words(asked)), "".join(all_words(name))
    if (
        len(typed) != len(real)
        or len(real) < 4
        or not real.isascii()
        or digits(typed) != digits(real)
    ):
        return 0
    is_swap = OSA.distance(typed, real) == 1 and sorted(typed) == sorted(real)
    return min(max(TYPO, 1 - 1 / len(real)), _NEAREST) if is_swap or typed == real else 0


def _overall(one: Words, other: Words) -> float:
    if not (one and other):
        return 0
    ours, theirs = _forms(one), _forms(other)
    letters, sound, consonants = map(Levenshtein.normalized_similarity, ours, theirs, strict=False)
    # One or two consonants agree by chance too often to count in full.
    weight = min(1, max(len(ours.consonants), len(theirs.consonants)) / 4)
    return (2 * letters + sound + weight * consonants) / (3 + weight)


@lru_cache(maxsize=1024)
def _forms(name: Words) -> _Forms:
    said = _said(name)
    consonants = _REPEATS.sub("", metaphone(said).translate(_METAPHONE_CLASSES))
    return _Forms(said.replace(" ", ""), sound_of(name), consonants)


@lru_cache(maxsize=256)
def _said(name: Words) -> str:
    text = _NUMBER.sub(lambda found: f" {spoken(found[0])} ", " ".join(name))
    return " ".join([_HOMOPHONES.get(word, word) for word in text.split()])


def _differing(one: Words, other: Words) -> tuple[Words, Words]:
    """Drop the words with which both names start or end."""
    for _ in range(2):
        same = len(commonprefix((one, other)))  # noqa: RUF071 - words, not paths
        one, other = one[same:][::-1], other[same:][::-1]
    return one, other


def _has_other_number(ours: Words, theirs: Words) -> bool:
    one, other = digits("".join(ours)), digits("".join(theirs))
    if one and other:
        is_slip_in_many = len(other) > 5 and OSA.distance(one, other) == 1
        return one != other and not is_slip_in_many
    # A number may be heard as a word, but not be there on one side only.
    return bool(one or other) and not (ours and theirs)


def _as_typo(ours: Words, theirs: Words, length: int) -> float:
    """Rate one slip of the fingers, which may sound quite different."""
    typed, real = (_said(each) for each in (ours, theirs))
    if min(len(typed), len(real)) < 3 or length < 5 or OSA.distance(typed, real) != 1:
        return 0
    is_swap = sorted(typed) == sorted(real)
    if (
        is_swap
        or len(real) >= 8
        or (typed[0] == real[0] and (length >= 8 or len(typed) != len(real)))
    ):
        return max(TYPO, 1 - 1 / length)
    return 0
