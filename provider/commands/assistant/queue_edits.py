"""`assistant/edit_queue`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal, Self

from ...errors import ExecutionFailed, InvalidArguments
from ...gate.bind.current import CURRENT, current_in
from ...gate.own import Proposal, Reader, Step, StepResult, own_planner
from ...gate.playlist_rows import label, named
from ...host.interface import Json, PlaylistRow, QueueRow
from ...pace import pace
from ...policy.capabilities import Capability
from ...policy.own_commands import Everyday
from ...text.quoting import counted
from .contents import QueueContents
from .items import present
from .removal import Removal, lines_by_position, some_lines
from .room_sets import Rooms, one_queue
from .row_matching import RowField, RowSearch, all_rows


@own_planner(
    "assistant/edit_queue",
    Capability.QUERY_QUEUE,
    scope="queues.control",
    everyday=Everyday("(action=remove|move_next|dedupe, match)", rank=1),
)
async def edit_queue(
    reader: Reader,
    action: Literal["remove", "move_next", "dedupe"],
    match: list[str] | str | None = None,
    by: RowField | None = None,
    player: Rooms = None,
) -> Proposal:
    """Remove upcoming tracks from a queue, move them up next, or drop repeats. Playback goes on.

    No look at the queue is needed first. Only the very name removes anything.

    :param action: dedupe also drops other releases of a song, and keeps live versions and remixes.
    :param match: A title, an artist, an album, "Artist - Title", a URI, `current`, "next 3" or
        "last 2"; or several.
    :param by: Which of these `match` is. With `current`, artist means the playing track's artist.
        With dedupe, title drops live versions and remixes too.
    :param player: The room. Default: the one that is playing.
    """
    room = one_queue(reader, player)
    contents = await QueueContents.read(reader, room)
    given = [match] if isinstance(match, str) else match or []
    phrases = [current_in(room) if each == CURRENT else each for each in given]
    search = RowSearch(reader, contents.rows, contents.where, by, upcoming=contents.upcoming)
    if action == "move_next":
        return await _moving(contents, replace(search, forgiving=True), phrases)
    if action == "dedupe":
        return _removing(contents, await Removal.of_repeats(search, phrases))
    removal = await Removal.of_matches(search, phrases)
    _require_upcoming(contents, removal.rows, "remove")
    return _removing(contents, removal)


def _removing(contents: QueueContents, removal: Removal) -> Proposal:
    going = _upcoming(contents, removal.rows)
    steps = [
        Step(
            "player_queues/delete_item",
            {"queue_id": contents.queue.id, "item_id_or_index": contents.id_of(row)},
            optional=True,
        )
        for row in going
    ]
    remarks = removal.remarks | _fixed(contents, removal.rows)
    removal = replace(removal, rows=going, remarks=remarks)
    return Proposal(removal.preview(contents.where), partial(_removed, contents, removal), steps)


async def _removed(
    contents: QueueContents, removal: Removal, reader: Reader, results: Sequence[StepResult]
) -> Json:
    after = await _QueueAfterwards.read(reader, contents)
    ids, cause = {row.id for row in after.rows}, _cause(results)
    if stayed := [row for row in removal.rows if contents.id_of(row) in ids]:
        raise ExecutionFailed(
            f"Removed {len(removal.rows) - len(stayed)} of {counted(len(removal.rows), 'track')} "
            f"from {contents.where}. Still in it: {named(stayed)}. {cause}"
        )
    after.require_size(len(contents.ids) - len(removal.rows), cause)
    return {"removed": len(removal.rows)} | removal.notes() | after.summary()


async def _moving(contents: QueueContents, search: RowSearch, phrases: list[str]) -> Proposal:
    groups = await search.groups(phrases)
    _require_upcoming(contents, all_rows(groups), "move")
    rows = _upcoming(contents, all_rows(groups))
    order, steps = list(contents.ids), []
    for target, row in enumerate(rows, contents.queue.first_movable):
        # To MA, a shift of 0 means "make it the next row".
        if shift := target - (at := order.index(contents.id_of(row), target)):
            order.insert(target, order.pop(at))
            move = {"queue_item_id": order[target], "pos_shift": shift}
            check = partial(_is_still_ahead, contents, target)
            steps.append(
                Step("player_queues/move_item", {"queue_id": contents.queue.id} | move, check)
            )
        await pace()
    remarks = {"moved_tracks": some_lines(rows, await lines_by_position(rows))}
    remarks |= _fixed(contents, all_rows(groups))
    remarks |= present(taken_as=[each.name for each in groups if each.is_approximate])
    preview = f"Move {counted(len(rows), 'track')} up next in {contents.where}"
    return Proposal(f"{preview}: {named(rows)}", partial(_moved, contents, rows, remarks), steps)


async def _is_still_ahead(
    contents: QueueContents, target: int, reader: Reader, _: Sequence[StepResult]
) -> bool:
    queue = await reader.records.queue(contents.queue.id)
    if queue is None or queue.first_movable > target:
        raise ExecutionFailed("Playback has moved on meanwhile. Send the call again.")
    return True


async def _moved(
    contents: QueueContents,
    rows: list[PlaylistRow],
    remarks: dict[str, Json],
    reader: Reader,
    results: Sequence[StepResult],
) -> Json:
    after = await _QueueAfterwards.read(reader, contents)
    start = contents.queue.first_movable
    after.require_size(len(contents.ids), _cause(results))
    if not all(map(after.holds, rows, after.rows[start:], strict=False)):
        raise ExecutionFailed(f"Not all of {named(rows)} came next. {_cause(results)}")
    if start > (contents.queue.current_index or 0) + 1:
        remarks = remarks | {"note": "The speaker has the next track already, so these follow it."}
    return {"moved": len(rows)} | remarks | after.summary()


@dataclass(frozen=True, slots=True)
class _QueueAfterwards:
    """A queue's rows once it has been edited, and the index that follows the current one."""

    before: QueueContents
    rows: list[QueueRow]
    following: int

    @classmethod
    async def read(cls, reader: Reader, before: QueueContents) -> Self:
        queue = await reader.records.queue(before.queue.id) or before.queue
        rows = await reader.queue_rows(queue.id, queue.size)
        return cls(before, rows, 0 if queue.current_index is None else queue.current_index + 1)

    def holds(self, earlier: PlaylistRow, row: QueueRow) -> bool:
        return row.id == self.before.id_of(earlier)

    def require_size(self, size: int, cause: str) -> None:
        if len(self.rows) < size and not self.before.queue.is_mix:
            lost = counted(size - len(self.rows), "track")
            raise ExecutionFailed(f"Now {self.before.where} lacks {lost} that should stay. {cause}")

    def summary(self) -> dict[str, Json]:
        upcoming = self.rows[self.following :]
        first = (each for row in upcoming[:1] for each in self.before.rows if self.holds(each, row))
        return present(
            player=self.before.queue.name,
            upcoming=len(upcoming),
            next=next(map(label, first), None),
        )


def _cause(results: Sequence[StepResult]) -> str:
    return str(next((each.error for each in results if each.error), "Retrying may help."))


def _upcoming(contents: QueueContents, rows: Sequence[PlaylistRow]) -> list[PlaylistRow]:
    first_movable = contents.queue.first_movable
    return [row for row in rows if row.position > first_movable]


def _fixed(contents: QueueContents, rows: Sequence[PlaylistRow]) -> dict[str, Json]:
    """Name the rows that are yet to be heard, and that MA no longer lets anyone change."""
    current, first_movable = contents.queue.current_index or 0, contents.queue.first_movable
    fixed = [row for row in rows if current < row.position <= first_movable]
    return present(playing_or_buffered=list(map(label, fixed)))


def _require_upcoming(contents: QueueContents, rows: Sequence[PlaylistRow], verb: str) -> None:
    if not _upcoming(contents, rows):
        is_past = not _fixed(contents, rows)
        state = "played already" if is_past else "playing, or already sent to the speaker"
        advice = " assistant/play with mode next queues it again."
        if verb == "remove":
            advice = "" if is_past else " Skip it instead."
        raise InvalidArguments(
            f"In {contents.where}, {named(rows)}: {state}, so there is nothing to {verb}.{advice}"
        )
