"""Consecutive rows of a result, as MA gave them or compressed while they wait for their page."""

import asyncio
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import orjson

from ..host.interface import Json
from ..pace import pace

MAX_BYTES_PER_RESULT = 2**20  # of all rows when compressed, and of any one row as JSON

_BLOCK_BYTES = 2**16
_BLOCK_OVERHEAD = 120
_LEAST_VALUE_BYTES = 6
_MAX_NESTING = 200  # orjson writes no deeper
_ID_KEYS = ("queue_item_id", "uri", "player_id", "queue_id", "instance_id", "id")


def row_id(row: Json) -> str | None:
    """Return what tells a row from its neighbours, whichever of its fields were read."""
    found = (row[key] for key in _ID_KEYS if row.get(key)) if isinstance(row, dict) else iter(())
    return next(map(str, found), None)


@dataclass(frozen=True, slots=True)
class _Block:
    count: int
    lines: bytes  # compressed, with one row of JSON to a line


@dataclass(frozen=True, slots=True)
class Batch:
    """Rows of a list, unscreened. Any other result is a batch of one row.

    :param follows: The id of the row before the first.
    :param is_slim: MA was allowed to leave fields out of these rows.
    :param blocks: Holds the rows in place of `rows`, once they are packed.
    """

    start: int
    rows: Sequence[Json]
    more: bool
    total: int | None = None
    follows: str | None = None
    is_slim: bool = False
    blocks: Sequence[_Block] = ()

    @property
    def end(self) -> int:
        """The index after the last row."""
        return self.start + len(self.rows) + sum(block.count for block in self.blocks)

    @property
    def size(self) -> int:
        """The bytes that its packed rows take."""
        return sum(len(block.lines) + _BLOCK_OVERHEAD for block in self.blocks)

    def rows_from(self, index: int) -> Iterator[Json]:
        """Go through the rows from this index of the whole list."""
        skip = index - self.start
        yield from self.rows[skip:]
        for block in self.blocks:
            if skip < block.count:
                lines = zlib.decompress(block.lines).split(b"\n")
                yield from map(orjson.loads, lines[max(skip, 0) :])
            skip -= block.count

    def id_before(self, index: int) -> str | None:
        """Return the id of the row before this index."""
        return row_id(next(self.rows_from(index - 1))) if index > self.start else self.follows

    async def packed(self, index: int) -> Batch:
        """Return as many rows from this index on as one result may hold."""
        if self.blocks:
            return self
        blocks: list[_Block] = []
        room = MAX_BYTES_PER_RESULT
        rows = self.rows[index - self.start :]
        # A result that is no list may be of any size, and is measured before it is written out.
        if len(self.rows) == 1 and await _exceeds(rows, room):
            rows = ()
        for lines in _in_blocks(rows):
            block = _Block(len(lines), await _compressed(b"\n".join(lines)))
            if (room := room - len(block.lines) - _BLOCK_OVERHEAD) < 0:
                break
            blocks.append(block)
        kept = replace(self, start=index, rows=(), follows=self.id_before(index), blocks=blocks)
        return replace(kept, more=self.more or kept.end < self.end)


def _in_blocks(rows: Iterable[Json]) -> Iterator[list[bytes]]:
    """Write rows as JSON, up to the first that is too large or too deep to hold."""
    lines: list[bytes] = []
    size = 0
    for row in rows:
        try:
            line = orjson.dumps(row, option=orjson.OPT_NON_STR_KEYS)
        except orjson.JSONEncodeError:
            break
        if len(line) > MAX_BYTES_PER_RESULT:
            break
        lines.append(line)
        if (size := size + len(line)) >= _BLOCK_BYTES:
            yield lines
            lines, size = [], 0
    if lines:
        yield lines


async def _compressed(text: bytes) -> bytes:
    if len(text) > 2 * _BLOCK_BYTES:
        return await asyncio.to_thread(zlib.compress, text, 1)
    await pace()
    return zlib.compress(text, 1)


async def _exceeds(data: Json, limit: int) -> bool:
    """Say whether data is certainly too large to hold, without going through all of it."""
    level: list[Json] = [[data]]
    for _ in range(_MAX_NESTING):
        below: list[Json] = []
        for container in level:
            limit -= _LEAST_VALUE_BYTES * len(container)
            if limit < 0:
                return True
            members: Iterable[Json] = container.values() if type(container) is dict else container
            for count, member in enumerate(members):
                if type(member) is str:
                    limit -= len(member)
                elif member and isinstance(member, dict | list | tuple):
                    below.append(member)
                if not count % 1024:
                    await pace()
        if not below:
            return limit < 0
        level = below
    return True
