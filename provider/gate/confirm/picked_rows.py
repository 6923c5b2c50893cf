"""Find the rows of a queue or a playlist that a step picks, so that a question can name them."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass

from ...host.interface import Json, MediaRecord, QueueItemRecord
from ...policy.capabilities import Capability
from ...results.visibility import is_hidden
from ...specs.spec import RowArgument
from ...text.quoting import counted, quoted, series
from ..context import CallContext
from ..plan import BoundStep

MOST_NAMED = 5


@dataclass(frozen=True, slots=True)
class PickedRows:
    """The rows in words and, for a removal, the whole list: positions hold only while it does."""

    text: str = ""
    removed_from: Sequence[str] = ()


async def picked_rows(context: CallContext, step: BoundStep, *, named: bool) -> PickedRows:
    """Look at a step's rows.

    :param named: False for a planner's step, as the planner has words of its own.
    """
    picked = step.spec.rows
    if picked is None or not (named or picked.action == "remove"):
        return PickedRows()
    given = picked.given(step.arguments)
    if picked.of == "queue":
        return await _of_queue(context, step, picked, given, named=named)
    if not named:
        return PickedRows()  # A planner's `Positions` identify the rows, wherever they are.
    found = await context.records.contents(step.media[0]) if step.media else None
    rows = found or []
    chosen = [row for row in rows if row.position in given]
    names = _names(context, chosen, Capability.QUERY_LIBRARY)
    return _picked(picked, counted(len(given), "track"), names, [row.uri for row in rows])


async def _of_queue(
    context: CallContext, step: BoundStep, picked: RowArgument, given: list[Json], *, named: bool
) -> PickedRows:
    home = context.host.home
    if not picked.parameter:
        ids = _get_requested_ids(context, step.arguments["queue_id"])
        is_mix = not ids and bool(home.queue_row_ids(step.arguments["queue_id"]))
        may_count = not is_mix and context.may_read(Capability.QUERY_QUEUE)
        return PickedRows(counted(len(ids), "item") if may_count else "all", ids)
    if not given or not (named or isinstance(given[0], int)):
        return PickedRows()
    # The party plugin's commands name no queue.
    queue_ids = [step.arguments["queue_id"]] if "queue_id" in step.arguments else context.players
    for queue_id in queue_ids:
        ids = home.queue_row_ids(queue_id)
        for index in (at for at, row_id in enumerate(ids) if given[0] in (at, row_id)):
            rows = await context.records.queue_items(queue_id, index, 1)
            names = _names(context, rows, Capability.QUERY_QUEUE)
            # An id means the same row whatever happens to the others.
            others = _get_requested_ids(context, queue_id) if isinstance(given[0], int) else []
            return _picked(picked, "1 item", names, [ids[index], *others])
    return PickedRows("1 item")


def _get_requested_ids(context: CallContext, queue_id: str) -> list[str]:
    """Leave out the rows that MA adds by itself, so that a refill does not void a confirmation."""
    rows = context.host.home.queue_rows(queue_id, sys.maxsize)
    return [row.id for row in rows if not row.is_refill]


def _picked(picked: RowArgument, count: str, names: str, whole: Sequence[str]) -> PickedRows:
    if picked.action != "remove":
        return PickedRows(names or count)
    return PickedRows(f"{count} ({names})" if names else count, whole)


def _names(
    context: CallContext, rows: Sequence[MediaRecord | QueueItemRecord], capability: Capability
) -> str:
    visible = (
        row for row in rows if not is_hidden(row.raw.get("media_item") or row.raw, context.reach)
    )
    names = series((quoted(row.name) for row in visible), MOST_NAMED)
    return names if context.may_read(capability) else ""
