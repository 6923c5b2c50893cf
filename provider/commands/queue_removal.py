"""Remove upcoming rows from a queue, and say what became of each.

MA raises for a row that is played or locked by the player; the report classifies such rows. The
reads need no query capability: `delete:queue` is all that the command needs, and the reply holds
only ids that the caller sent.
"""

import sys
from collections.abc import Mapping, Sequence
from functools import partial

from ..errors import InvalidArguments, NotFoundOrForbidden
from ..gate.own import Proposal, Reader, Step, StepResult, own_planner
from ..host.interface import Json, QueueRecord
from ..policy.capabilities import Capability
from ..text.quoting import counted, quoted, series

_UPCOMING = "upcoming"
_OUTCOMES = ("removed", "skipped_played", "skipped_buffered", "not_found")
_MOST_NAMED = 5


@own_planner("fastmcp/queue/remove_items_safe", Capability.DELETE_QUEUE, scope="queues.control")
async def remove_items_safe(reader: Reader, queue_id: str, item_ids: list[str]) -> Proposal:
    """Remove upcoming items from a queue, verify each, and report those that had to stay.

    The current item and played or buffered ones are skipped, and playback goes on.

    :param queue_id: The player or queue, by name or id.
    :param item_ids: The queue_item_id of each item, from player_queues/items.
    """
    if not item_ids:
        raise InvalidArguments("item_ids needs a queue_item_id, from player_queues/items.")
    indexes, queue = await _indexes(reader, queue_id), await _queue(reader, queue_id)
    planned = {each: _standing(indexes.get(each), queue) for each in map(str.strip, item_ids)}
    # From the last row up, so that no removal moves a row that is still to go.
    targets = [each for each in reversed(indexes) if planned.get(each) == _UPCOMING]
    steps = [
        Step(
            "player_queues/delete_item",
            {"queue_id": queue_id, "item_id_or_index": each},
            optional=True,
        )
        for each in targets
    ]
    preview = await _preview(reader, queue_id, [indexes[each] for each in reversed(targets)])
    return Proposal(preview, partial(_report, queue_id, planned, targets), steps)


async def _queue(reader: Reader, queue_id: str) -> QueueRecord:
    if queue := await reader.for_deciding().records.queue(queue_id):
        return queue
    raise NotFoundOrForbidden(f"The player {quoted(queue_id)} has no queue.")


async def _indexes(reader: Reader, queue_id: str) -> dict[str, int]:
    rows = await reader.for_deciding().queue_rows(queue_id, sys.maxsize)
    return {row.id: index for index, row in enumerate(rows)}


async def _report(
    queue_id: str,
    planned: Mapping[str, str],
    targets: Sequence[str],
    reader: Reader,
    results: Sequence[StepResult],
) -> Json:
    indexes, queue = await _indexes(reader, queue_id), await _queue(reader, queue_id)
    attempts = dict(zip(targets, results, strict=True))
    report: dict[str, list[Json]] = {outcome: [] for outcome in _OUTCOMES}
    for item_id, outcome in planned.items():
        if attempt := attempts.get(item_id):
            outcome = _standing(indexes.get(item_id), queue)
            if outcome == "not_found" and not attempt.error:
                outcome = "removed"
            elif outcome == _UPCOMING:
                cause = attempt.error.render() if attempt.error else "It is still in the queue."
                report.setdefault("failed", []).append({"id": item_id, "error": cause})
                continue
        report[outcome].append(item_id)
    return report


def _standing(index: int | None, queue: QueueRecord) -> str:
    if index is None:
        return "not_found"
    if queue.current_index is not None and index <= queue.current_index:
        return "skipped_played"
    return "skipped_buffered" if index < queue.first_movable else _UPCOMING


async def _preview(reader: Reader, queue_id: str, indexes: list[int]) -> str:
    player = reader.players().get(queue_id) if reader.allows(Capability.QUERY_PLAYERS) else None
    what = counted(len(indexes), "item")
    if reader.allows(Capability.QUERY_QUEUE):
        names = [
            quoted(row.name)
            for index in indexes[:_MOST_NAMED]
            for row in await reader.records.queue_items(queue_id, index, 1)
        ]
        what += f" ({series(names + [''] * (len(indexes) - len(names)), len(names))})"
    return f"Remove {what} from the queue of {quoted(player.name if player else queue_id)}"
