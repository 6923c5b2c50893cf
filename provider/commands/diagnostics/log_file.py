"""MA's log file as records, from the newest back. A record includes its traceback."""

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import BinaryIO

_LONGEST_HEADER = 512
# A thread's or logger's name may hold brackets and spaces.
_HEADER = re.compile(
    rb"\n(2\d{3}-\d\d-\d\d \d\d:\d\d:\d\d)[.,](\d{3}) ([A-Z]{1,20}|Level \d{1,9}) "
    rb"\((?>.{0,150}?\) \[)(?>(.{0,250}?)\] )"
)
# MA's console formatter colours a traceback, and the file handler reuses that text.
_ANSI_COLOR = re.compile(r"\x1b\[[0-9;]*m")
# Threads and clock changes put records out of order, so one old record does not end a window.
_OLD_IN_A_ROW = 200
_DISORDER_SECONDS = 60
_LONGEST_MESSAGE = 48 * 1024
_MARGIN = 8 * 1024  # scrubbed and then dropped on each side of a cut, which may split a secret


@dataclass(frozen=True, slots=True)
class ScanLimits:
    """How far and how long one scan goes, and how much it reads at once."""

    most_bytes: int = 10 * 2**20
    seconds: float = 10.0
    block: int = 32 * 1024


DEFAULT_LIMITS = ScanLimits()


@dataclass(slots=True)
class LogRecord:
    """A header, and where its message lies. Text above the first header has only a message."""

    start: int
    body: int
    end: int
    moment: float | None = None
    level: str | None = None
    component: str | None = None


class Scan:
    """One pass over the records that end by an offset.

    :param since: The epoch time before which records are not wanted.
    :param pause: Called for each record.
    """

    def __init__(
        self,
        file: BinaryIO,
        end: int | None,
        since: float | None,
        pause: Callable[[], None],
        limits: ScanLimits,
    ) -> None:
        status = os.fstat(file.fileno())
        self.size = status.st_size
        self.end = self.size if end is None else min(end, self.size)
        self.position = self.end  # all from here to `end` has been dealt with
        self.truncated = False
        self.passed_window = False
        self._file = file
        self._since = since
        self._pause = pause
        self._limits = limits
        self._second, self._moment = b"", status.st_mtime

    def __iter__(self) -> Iterator[LogRecord]:
        old = 0
        for record in self._records():
            self._pause()
            if self._since is None or (record.moment or 0) >= self._since:
                old = 0
                yield record
            elif record.moment:
                old += 1
            self.position, self.passed_window = record.start, old > 0
            if old >= _OLD_IN_A_ROW:
                return

    def message(self, record: LogRecord, scrub: Callable[[str], str]) -> str:
        """Return a record's redacted text. A huge one keeps its two ends, and says so."""
        length = record.end - record.body
        if length <= _LONGEST_MESSAGE:
            return scrub(self._text(record.body, length).rstrip("\r\n"))
        side = _LONGEST_MESSAGE // 2
        head = scrub(self._text(record.body, side))[:-_MARGIN]
        tail = scrub(self._text(record.end - side, side))[_MARGIN:].rstrip("\r\n")
        return f"{head}\n<left out: the middle of a record of {length:,} bytes>\n{tail}"

    def _records(self) -> Iterator[LogRecord]:
        floor = max(0, self.end - self._limits.most_bytes)
        # An offset inside a record could cut a secret in two, and neither half would be known.
        is_whole = self.end == self.size or any(self._headers(self.end, self.end + 1))
        end = self.end
        for stop in range(self.end, floor, -self._limits.block):
            self._pause()
            for record in self._headers(max(floor, stop - self._limits.block), stop):
                record.end, end = end, record.start
                if is_whole:
                    yield record
                is_whole = True
        if floor:
            self.truncated = True
            self.position = floor if self.position == self.end else self.position
        elif end and is_whole:
            yield LogRecord(0, 0, end)
        else:
            self.position = 0

    def _headers(self, start: int, stop: int) -> Iterator[LogRecord]:
        """Yield the records that begin in a range, last first, with their ends yet to be set."""
        size = stop - start + _LONGEST_HEADER
        block = self._read(start - 1, size) if start else b"\n" + self._read(0, size)
        for header in reversed(list(_HEADER.finditer(block))):
            second, thousandths, level, component = header.groups()
            if start + header.start() < stop and self._keep_time(second):
                yield LogRecord(
                    start + header.start(),
                    start + header.end() - 1,
                    stop,
                    self._moment + int(thousandths) / 1000,
                    level.decode(),
                    component.decode(errors="replace"),
                )

    def _keep_time(self, second: bytes) -> bool:
        """Move to a header's local time; False if there is no such time."""
        if second != self._second:
            try:
                local = datetime.fromisoformat(second.decode())
            except ValueError:
                return False
            # When summer time ends an hour comes twice, and the record below tells which this is.
            later = local.replace(fold=1).timestamp()
            is_later = later <= self._moment + _DISORDER_SECONDS
            self._second, self._moment = second, later if is_later else local.timestamp()
        return True

    def _text(self, start: int, size: int) -> str:
        return _ANSI_COLOR.sub("", self._read(start, size).decode(errors="replace"))

    def _read(self, start: int, size: int) -> bytes:
        self._file.seek(start)
        return self._file.read(size)
