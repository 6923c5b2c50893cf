"""Cutting one page out of a result of any shape and size.

A page has the result's own shape. Laid end to end, pages give the whole: dicts merge by key, and
strings and lists join. A list that opens with CONTINUED carries on its previous last row.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice

import orjson

from ..host.interface import Json
from ..pace import pace
from .result_filter import HIDDEN
from .rows import builder_for
from .walk import STRIDE, TooMuch, Walk

CONTINUED = "<continued>"

_WIDE = 64  # a dict with more keys is paged in order, like a list
_LEAST_TEXT = 32
_LEAST_RECORD = 400


@dataclass(frozen=True, slots=True)
class ResumePoint:
    """Where a value carries on. It counts in the unfiltered data, so it suits any audience.

    :param start: The next character, row or entry.
    :param inner: The place inside that row or entry, if it has been begun.
    :param keys: In a dict that is shared out, each key that is not done, and the place in it.
    """

    start: int = 0
    inner: ResumePoint | None = None
    keys: tuple[tuple[str, ResumePoint | None], ...] | None = None


@dataclass(frozen=True, slots=True)
class Piece:
    """What fitted, its size as JSON, and where the rest begins."""

    data: Json
    size: int
    rest: ResumePoint | None = None
    is_partial: bool = False  # a row or a string stops short


@dataclass(slots=True)
class Gathered:
    """The rows or entries gathered so far for one list or wide dict."""

    room: int
    fresh: bool  # nothing else is on the page, so something must be taken
    most: float = math.inf
    members: list[Json] = field(default_factory=list)
    size: int = 2
    rest: ResumePoint | None = None
    is_partial: bool = False

    @property
    def count(self) -> int:
        """The number of rows, whole or in part."""
        return len(self.members) - bool(self.members and self.members[0] is CONTINUED)


@dataclass(frozen=True, slots=True)
class _Node:
    key: str
    value: Json  # opened
    depth: int
    place: ResumePoint | None = None
    whole: Piece | None = None  # None if begun, or too large to measure


class Cutter:
    """Fills one page.

    :param room: The bytes that the page's data may take.
    :param max_items: The most rows of the top-level list, or of each list of a top-level dict.
    """

    def __init__(self, walk: Walk, room: int, max_items: int | None) -> None:
        self._walk = walk
        self._room = room
        self._max_items = max_items or math.inf
        self._lists_are_rows = False

    async def value(self, data: Json, place: ResumePoint | None) -> Piece | None:
        """Cut a result that is not a list; None if not even a part of it fits."""
        opened = self._walk.open("", data, 0)
        if opened is HIDDEN:
            return Piece(None, 4)
        self._lists_are_rows = isinstance(data, dict) and not builder_for(data)
        return await self._take(self._node("", opened, 0, place), self._room, fresh=True)

    def new_run(self) -> Gathered:
        """Begin the page of a top-level list."""
        return Gathered(self._room, fresh=True, most=self._max_items)

    async def add_rows(
        self, run: Gathered, rows: Iterable[Json], place: ResumePoint, key: str = "", depth: int = 0
    ) -> None:
        """Add rows, the first of which is at `place`, until they end or `run.rest` is set."""
        for index, row in enumerate(rows, place.start):
            await pace()
            opened = self._walk.open(key, row, depth + 1, index)
            if opened is HIDDEN:
                continue
            inner = place.inner if index == place.start else None
            lead = [CONTINUED] if inner else []
            cost = len(CONTINUED) + 3 if inner else 0
            piece = await self._add(run, self._node(key, opened, depth + 1, inner), index, cost)
            if piece:
                run.members += (*lead, piece.data)
            if run.rest:
                return

    def _node(self, key: str, value: Json, depth: int, place: ResumePoint | None) -> _Node:
        if place is None and not self._has_too_many_rows(value, depth):
            try:
                data = self._walk.finish(key, value, depth)
                return _Node(key, value, depth, whole=Piece(data, size_of(data)))
            except TooMuch:
                pass
        return _Node(key, value, depth, place)

    def _has_too_many_rows(self, value: Json, depth: int) -> bool:
        if not self._lists_are_rows or self._max_items == math.inf:
            return False
        if depth == 0 and isinstance(value, dict):
            return len(value) > STRIDE or any(self._has_too_many_rows(v, 1) for v in value.values())
        return depth == 1 and isinstance(value, list | tuple) and len(value) > self._max_items

    async def _take(self, node: _Node, room: int, *, fresh: bool) -> Piece | None:
        """Take a value whole, or split it if it is a list or would fit no better later."""
        if node.whole and node.whole.size <= room:
            return node.whole
        if isinstance(node.value, list | tuple):
            return await self._list(node, room, fresh)
        if node.whole and node.whole.size <= self._room and not fresh:
            return None
        if isinstance(node.value, str):
            return await self._text(node.value, node.place.start if node.place else 0, room)
        if not isinstance(node.value, dict):
            # Only if a result that was fetched again has changed its shape.
            size = size_of(node.value)
            return Piece(node.value, size) if size <= room else None
        if room < _LEAST_RECORD and not fresh:
            return None
        is_shared = node.place.keys is not None if node.place else len(node.value) <= _WIDE
        return await (self._share if is_shared else self._wide_dict)(node, room, fresh)

    async def _add(self, run: Gathered, node: _Node, index: int, cost: int) -> Piece | None:
        """Make room in a run for one member. Only its first member may be split."""
        cost += bool(run.members)
        room = run.room - run.size - cost
        piece: Piece | None = None
        if not run.members:
            piece = await self._take(node, room, fresh=run.fresh)
        elif run.count < run.most:
            piece = node.whole or await self._take(node, room, fresh=False)
            if piece and (piece.rest or piece.size > room):
                piece = None
        if piece is None:
            run.rest = ResumePoint(index, node.place)
            return None
        run.size += cost + piece.size
        if piece.rest:
            run.rest, run.is_partial = ResumePoint(index, piece.rest), True
        return piece

    async def _list(self, node: _Node, room: int, fresh: bool) -> Piece | None:
        place = node.place or ResumePoint()
        is_rows = self._lists_are_rows and node.depth == 1
        run = Gathered(room, fresh, self._max_items if is_rows else math.inf)
        await self.add_rows(run, rows_from(node.value, place.start), place, node.key, node.depth)
        return _piece(run, run.members)

    async def _wide_dict(self, node: _Node, room: int, fresh: bool) -> Piece | None:
        place = node.place or ResumePoint()
        run = Gathered(room, fresh)
        entries = islice(node.value.items(), place.start, None)
        for index, (key, value) in enumerate(entries, place.start):
            await pace()
            if entry := self._walk.entry(str(key), value, node.depth + 1):
                inner = place.inner if index == place.start else None
                member = self._node(str(key), entry[1], node.depth + 1, inner)
                if piece := await self._add(run, member, index, size_of(entry[0]) + 1):
                    run.members.append((entry[0], piece.data))
                if run.rest:
                    break
        return _piece(run, dict(run.members))

    async def _share(self, node: _Node, room: int, fresh: bool) -> Piece | None:
        """Share the room between a dict's entries, so that no long list crowds out the others."""
        pending = dict(node.place.keys or ()) if node.place else dict.fromkeys(node.value)
        members: list[tuple[str, str, _Node]] = []
        for key, place in pending.items():
            await pace()
            if entry := self._walk.entry(str(key), node.value.get(key), node.depth + 1):
                member = self._node(str(key), entry[1], node.depth + 1, place)
                members.append((key, entry[0], member))
        taken: dict[str, Piece] = {}
        size = 2
        by_size = sorted(
            members, key=lambda each: each[2].whole.size if each[2].whole else math.inf
        )
        for left, (key, name, member) in zip(range(len(members), 0, -1), by_size, strict=True):
            cost = size_of(name) + 1 + bool(taken)
            share = (room - size) // left - cost
            if piece := await self._take(member, share, fresh=fresh and left == 1 and not taken):
                taken[key] = piece
                size += cost + piece.size
        rest = tuple(
            (key, taken[key].rest if key in taken else member.place)
            for key, _, member in members
            if key not in taken or taken[key].rest
        )
        if size > room or (rest and not taken):
            return None
        data = {name: taken[key].data for key, name, _ in members if key in taken}
        is_partial = any(piece.is_partial for piece in taken.values())
        return Piece(data, size, ResumePoint(keys=rest) if rest else None, is_partial)

    async def _text(self, text: str, start: int, room: int) -> Piece | None:
        parts: list[str] = []
        size, position, step = 2, start, STRIDE
        while position < len(text) and (step := min(step, room - size)) >= _LEAST_TEXT:
            await pace()
            part = self._walk.result_filter.excerpt(text, position, position + step)
            cost = size_of(part) - 2
            if size + cost <= room:
                parts.append(part)
                size, position = size + cost, position + step
            else:
                step = step * (room - size) // cost * 15 // 16
        if position >= len(text):
            return Piece("".join(parts), size) if size <= room else None
        return (
            Piece("".join(parts), size, ResumePoint(position), is_partial=True) if parts else None
        )


def rewind(data: Json, place: ResumePoint) -> ResumePoint | None:
    """Step back to a place that holds in any view, so a part is repeated rather than lost."""
    if not isinstance(data, dict):
        return ResumePoint(place.start)
    if builder_for(data):
        return None
    if place.keys is None:
        return ResumePoint(place.start)
    return ResumePoint(
        keys=tuple((key, at and rewind(data.get(key), at)) for key, at in place.keys)
    )


def size_of(data: Json) -> int:
    """Return the bytes that data takes as JSON."""
    return len(orjson.dumps(data))


def rows_from(rows: Sequence[Json], start: int) -> Iterable[Json]:
    """Go through a list from an index on, without copying it."""
    return (rows[index] for index in range(start, len(rows)))


def _piece(run: Gathered, data: Json) -> Piece | None:
    if run.size > run.room or (run.rest and not run.members):
        return None
    return Piece(data, run.size, run.rest, run.is_partial)
