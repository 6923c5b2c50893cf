"""A result as `call_tool` returns it: an envelope within its budget, and a cursor for the rest."""

import time
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from ..errors import CatalogChanged, ResponseTooLarge
from ..host.interface import Json, Reply
from .batch import Batch
from .cursor_store import CursorStore, Held, Position
from .cut import Cutter, Piece, ResumePoint, rewind
from .envelope import Envelope
from .fields import Picker
from .result_filter import HIDDEN, Audience, ResultFilter
from .view import View
from .walk import Walk

# Reads the rows from an index on, for a view, provided that they still follow the row with this id.
type Fetch = Callable[[int, View, str | None], Awaitable[Reply]]

_MOST_FETCHES = 4  # for one page, however many rows turn out to be hidden
_MOST_COUNTED = 2000
_NOT_KEPT = (
    "The rest of this result was too large to keep. The command has run: do not repeat it to see "
    "more."
)


@dataclass(frozen=True, slots=True)
class Result:
    """What a command returned, unscreened.

    :param notes: More keys for the first page's envelope.
    :param context: The gate's own record of the call, handed back by `Pages.find`.
    :param fill: Whether to fetch more rows just to fill a page.
    :param offset: The rows that the caller skipped, from which queue items are numbered.
    :param limit: The most rows that the caller asked for, beyond which the list may go on.
    :param may_be_slim: MA leaves fields out of the rows unless the view wants them.
    """

    command: str
    reply: Reply
    notes: Mapping[str, Json] = field(default_factory=dict)
    context: Any = None
    fill: bool = True
    offset: int = 0
    limit: int | None = None
    may_be_slim: bool = False


class Pages:
    """Serves results page by page. Each page is screened for the audience of that moment."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self.cursors: CursorStore[Result] = CursorStore(clock)

    async def first(
        self, owner: str, result: Result, audience: Audience, view: View, fetch: Fetch | None
    ) -> str:
        """Return the first page, as JSON text.

        :param fetch: Runs the command again for the rows from an index on; None for a change.
        """
        self.cursors.expire()
        is_list = isinstance(result.reply.data, list | tuple)
        subject = replace(result, reply=Reply(None), notes={})
        batch = _batch(result.reply, 0, is_list, subject, view)
        held = Held(owner, subject, is_list, fetch is not None, batch)
        page = _PageCutter(held, ResultFilter(audience), view, fetch)
        return await self._serve(page, result.notes, is_first=True)

    def find(self, owner: str, cursor: str) -> Result:
        """Return the result that a cursor continues, without its data or notes."""
        return self.cursors.get(owner, cursor)[0].subject

    async def next(
        self, owner: str, cursor: str, audience: Audience, view: View, fetch: Fetch | None
    ) -> str:
        """Return the page at a cursor. A view with no mode or fields keeps the earlier ones."""
        held, position = self.cursors.get(owner, cursor)
        earlier = position.view
        if not view.wants_every_field:
            view = replace(earlier, max_items=view.max_items or earlier.max_items)
        page = _PageCutter(held, ResultFilter(audience), view, fetch)
        await page.resume(position)
        return await self._serve(page, {}, is_first=False)

    async def _serve(self, page: _PageCutter, notes: Mapping[str, Json], *, is_first: bool) -> str:
        held = page.held
        envelope = Envelope(held.subject.command, page.view, page.result_filter, notes)
        last_note = None if page.fetch else _NOT_KEPT
        piece = await page.cut(envelope.room(last_note))
        if page.picker and (unknown := page.picker.notes()):
            envelope.notes |= unknown
            piece = await page.cut(envelope.room(last_note))
        total, cursor = page.total(piece), None
        if piece.rest:
            index = piece.rest.start if held.is_list else 0
            batch = await page.batch.packed(index)
            if page.fetch or index < batch.end:
                held.batch = batch
                position = Position(piece.rest, page.view, batch.id_before(index))
                cursor = self.cursors.put(held, position)
            else:
                envelope.notes["left_out"] = _NOT_KEPT
        elif is_first:
            envelope.explain_if_empty(piece)
        return envelope.text(piece, total, cursor)


class _PageCutter:
    """The cutting of one page, with the fetching that it takes."""

    def __init__(
        self, held: Held[Result], result_filter: ResultFilter, view: View, fetch: Fetch | None
    ) -> None:
        self.held = held
        self.result_filter = result_filter
        self.view = view
        self.fetch = fetch
        self.picker: Picker | None = None
        self.batch = held.batch
        self._place: ResumePoint | None = None
        self._opening = held.batch
        self._is_new_view = False

    async def resume(self, position: Position) -> None:
        place, earlier = position.place, position.view
        is_new_view = replace(self.view, max_items=earlier.max_items) != earlier
        index = place.start if self.held.is_list else 0
        batch = self.batch
        is_held = batch.start <= index < batch.end and batch.id_before(index) == position.follows
        if not is_held or (batch.is_slim and self.view.wants_every_field):
            await self._load(index, position.follows)
        self._opening, self._is_new_view = self.batch, is_new_view
        self._place = rewind(self._value(), place) if is_new_view else place

    async def cut(self, room: int) -> Piece:
        self.batch = self._opening
        data, place = self._value(), self._place
        if self.view.fields:
            self.picker = Picker(self.view.fields, self.result_filter, data)
            if self._is_new_view and self.picker.applies(0, None):
                place = None  # other fields of the one record
        compact, offset = self.view.mode == "compact", self.held.subject.offset
        walk = Walk(self.result_filter, compact=compact, picker=self.picker, first_index=offset)
        cutter = Cutter(walk, room, self.view.max_items)
        if self.held.is_list:
            piece = await self._rows(cutter, place or ResumePoint())
        else:
            piece = await cutter.value(data, place)
        if piece is None:
            raise ResponseTooLarge(
                "The command has run, but its result has names too long to fit a page."
            )
        return piece

    def total(self, piece: Piece) -> int | None:
        """Return the length of the whole list as this audience sees it, if that is known."""
        subject, batch = self.held.subject, self.batch
        if not self.held.is_list:
            return None
        if subject.limit and (batch.total is None or batch.total == subject.limit):
            return None
        if subject.offset:
            # The total is unknown if skipped rows may be hidden, or if the offset is past the end.
            is_known = batch.total and not self.result_filter.reach.is_limited
            return subject.offset + (batch.total or 0) if is_known else None
        if not self.result_filter.reach.is_limited:
            return batch.total
        if self._place is None and piece.rest is None:
            return len(piece.data)
        if batch.start or batch.more or batch.blocks or batch.end > _MOST_COUNTED:
            return None
        return sum(self.result_filter.admit("", row) is not HIDDEN for row in batch.rows)

    def _value(self) -> Json:
        return [] if self.held.is_list else next(self.batch.rows_from(0))

    async def _rows(self, cutter: Cutter, place: ResumePoint) -> Piece | None:
        run = cutter.new_run()
        for fetches_left in range(_MOST_FETCHES, -1, -1):
            await cutter.add_rows(run, self.batch.rows_from(place.start), place)
            if run.rest and not run.members:
                return None
            if run.rest or not self.batch.more:
                break
            place = ResumePoint(self.batch.end)
            wants_more = self.held.subject.fill and run.count < run.most
            if not (self.fetch and wants_more and fetches_left):
                run.rest = place
                break
            await self._load(place.start, self.batch.id_before(place.start))
        return Piece(run.members, run.size, run.rest, run.is_partial)

    async def _load(self, index: int, follows: str | None) -> None:
        reply = await self.fetch(index, self.view, follows) if self.fetch else None
        if reply is None or isinstance(reply.data, list | tuple) != self.held.is_list:
            raise CatalogChanged("The result that this cursor continues is no longer to be had.")
        batch = _batch(reply, index, self.held.is_list, self.held.subject, self.view)
        self.batch = replace(batch, follows=follows)


def _batch(reply: Reply, start: int, is_list: bool, subject: Result, view: View) -> Batch:
    is_slim = subject.may_be_slim and not view.wants_every_field
    if not is_list:
        return Batch(0, [reply.data], more=False, is_slim=is_slim)
    more = reply.more and bool(reply.data)
    total = start + len(reply.data) if reply.total is None and not more else reply.total
    return Batch(start, reply.data, more, total, is_slim=is_slim)
