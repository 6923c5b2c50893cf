"""Places within what plays: times as people give them, and chapters."""

import re

from ...catalog.values import clock_seconds
from ...errors import InvalidArguments, NotFoundOrForbidden
from ...host.interface import Chapter, QueueRecord
from ...names.words import key, strict_key, words
from ...text.quoting import counted, quoted, series

_SPAN = re.compile(
    r"([+-]?)\s?([0-9]{1,6}(?:\.[0-9]{1,3})?)\s?(s|sec|m|min|h|hour|second|minute|)s?"
)
_NUMBERED = re.compile(
    r"(?:the )?(?:(?:track|chapter|episode|song|number|no\.?) ?|#)?(\d{1,4})", re.I
)
_SECONDS_IN = {"m": 60, "h": 3600}
# A speaker may report a position a little before the one that it was sent to.
_EARLY = 2


def parse_position(given: int | str) -> tuple[int, bool]:
    """Return seconds, and whether they count from the present position, as a sign says."""
    text = str(given).strip().lower().replace("\N{MINUS SIGN}", "-")
    seconds = clock_seconds(text)
    if span := _SPAN.fullmatch(text):
        seconds = round(float(span[1] + span[2]) * _SECONDS_IN.get(span[3][:1], 1))
    if seconds is None:
        raise InvalidArguments(
            f'position must be seconds or a time, such as 90 or "1:30", or a jump, such as "+30" '
            f'or "-15", or a chapter, such as "chapter 3", not {quoted(given)}.'
        )
    return seconds, text.startswith(("+", "-"))


def chapter_in(position: int | str | None) -> str | None:
    """Return the number or the name in "chapter 3", "Chapter three" or "chapter The Storm"."""
    first, *rest = words(str(position)) or ("",)
    return " ".join(rest) if first == "chapter" and rest else None


def position_in(queue: QueueRecord) -> float:
    """Return where the current row is, or would carry on."""
    return queue.elapsed if queue.state == "playing" else queue.resume_position


def chapter_at(queue: QueueRecord) -> Chapter | None:
    """Return the chapter that a queue is in, if what it plays has any."""
    chapters = media.chapters if (media := queue.current_media) else []
    begun = [each for each in chapters if each.start <= position_in(queue) + _EARLY]
    return begun[-1] if begun else next(iter(chapters), None)


def chapter_named(chapters: list[Chapter], given: str, of: str) -> Chapter:
    """Find a chapter by its number, its name or a part of that."""
    if not chapters:
        raise NotFoundOrForbidden(f'There are no chapters in {of}. Give a time, such as "1:30:00".')
    if number := place_of(given, [each.name for each in chapters], of):
        return chapters[number - 1]
    if len(named := [each for each in chapters if key(given) in key(each.name)]) == 1:
        return named[0]
    listed = series(quoted(each.name) for each in named or chapters)
    raise NotFoundOrForbidden(f"No one chapter of {of} is {quoted(given)}. It has {listed}.")


def place_of(given: str, titles: list[str], of: str) -> int | None:
    """Return the place of a title, or of a number. After a preface, "Chapter 3" is the fourth."""
    keys, said = [*map(strict_key, titles)], _NUMBERED.fullmatch(given)
    for wanted in (given, *([f"chapter {said[1]}"] if said else ())):
        if strict_key(wanted) in keys:
            return keys.index(strict_key(wanted)) + 1
    if said and not 1 <= int(said[1]) <= len(titles):
        raise InvalidArguments(
            f"There is no number {said[1]}: {of} has {counted(len(titles), 'part')}."
        )
    return int(said[1]) if said else None


def clock(seconds: float) -> str:
    """Write a position as "1:30"."""
    minutes, rest = divmod(int(seconds), 60)
    return f"{minutes}:{rest:02}"
