"""What a caller asks of the log, and whether a record meets it."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

from ...errors import InvalidArguments
from .log_file import LogRecord, Scan
from .patterns import Pattern

CURRENT_LOG = "musicassistant.log"
LOG_NAMES = (CURRENT_LOG, *(f"{CURRENT_LOG}.{number}" for number in range(1, 6)))
SEVERITIES = {"VERBOSE": 5, "DEBUG": 10, "INFO": 20, "WARNING": 30, "ERROR": 40, "CRITICAL": 50}

_OTHER_SPELLINGS = {"TRACE": "VERBOSE", "WARN": "WARNING", "ERR": "ERROR", "FATAL": "CRITICAL"}
_OFFSET = re.compile(r"offset\s*:\s*([0-9]{1,15})", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Before:
    """The end of the part that is wanted: a byte offset, an epoch time or neither."""

    offset: int | None = None
    moment: float | None = None


class LogFilter:
    """The tests on one record. Patterns see redacted text only, or they could spell out secrets."""

    def __init__(
        self,
        least_severity: int,
        before: float | None,
        component: Pattern | None,
        search: Pattern | None,
        scrub: Callable[[str], str],
    ) -> None:
        self._least_severity = least_severity
        self._before = before
        self._component = component
        self._search = search
        self._scrub = scrub

    def passes(self, record: LogRecord, scan: Scan) -> bool:
        """Apply the tests, the cheap ones first."""
        if severity(record.level) < self._least_severity:
            return False
        if self._before is not None and (record.moment or 0) >= self._before:
            return False
        component = self._scrub(record.component or "")
        if self._component and not self._component.occurs_in(component):
            return False
        return (
            self._search is None
            or self._search.occurs_in(component)
            or self._search.occurs_in(scan.message(record, self._scrub))
        )


def severity(level: str | None) -> int:
    """Return the number of a record's level. Python writes a nameless one as `Level 25`."""
    if level and level.startswith("Level "):
        return int(level.removeprefix("Level "))
    return SEVERITIES.get(level or "", 0)


def parse_level(text: str | None) -> int:
    """Return the least severity that is wanted."""
    if not (name := (text or "").strip().upper()):
        return 0
    if number := SEVERITIES.get(_OTHER_SPELLINGS.get(name, name)):
        return number
    raise InvalidArguments(f"level must be one of {', '.join(SEVERITIES)}.")


def parse_name(text: str) -> str:
    """Return the name of the log or of a rotation, and never another file's."""
    name = text.strip().lower() or CURRENT_LOG
    for known in (name, CURRENT_LOG + name):
        if known in LOG_NAMES:
            return known
    raise InvalidArguments(f"name must be {CURRENT_LOG}, or that with .1 to .5 for an older log.")


def parse_before(text: str | None) -> Before:
    """Read `offset:<n>` or an ISO time, which is the server's if it names no zone."""
    if not (given := (text or "").strip()):
        return Before()
    if offset := _OFFSET.fullmatch(given):
        return Before(offset=int(offset[1]))
    try:
        # Rounded down a little, so that a record's own timestamp never counts as before itself.
        return Before(moment=datetime.fromisoformat(given.upper()).timestamp() - 0.0001)
    except ValueError, OverflowError:
        raise InvalidArguments(
            "before must be an ISO time such as 2026-03-01T18:30:00, or the offset:<n> of a "
            "next_call_hint."
        ) from None
