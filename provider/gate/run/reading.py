"""Run a plan that changes nothing, and page its result."""

import asyncio
from dataclasses import replace
from functools import partial

from ...errors import CatalogChanged
from ...host.interface import Reply
from ...results.batch import row_id
from ...results.pages import Fetch, Pages, Result
from ...results.view import View
from ..dispatch import dispatch
from ..plan import BoundStep
from ..reader import GateReader
from .counts import count_visible_by_genre
from .execution import Execution
from .read_sizes import default_limit, has_window, rows_at_a_time

_SHIFTED = (
    "This list has changed since the last page, so going on would skip or repeat rows. Repeat the "
    "query without the cursor."
)


async def read(execution: Execution, view: View | None) -> Result:
    """Run a plan that changes nothing, as far as its first rows."""
    step = execution.plan.call
    own = execution.context.services.own_commands.get(step.command)
    if own is None:
        return Result(
            execution.plan.command,
            await _fetch(execution, 0, view or View()),
            context=execution.plan,
            fill=default_limit(step) is None,
            offset=step.arguments.get("offset", 0),
            limit=step.arguments.get("limit"),
            may_be_slim=_may_be_slim(step),
        )
    execution.decide_again(step.command, step.needs)
    async with asyncio.timeout(execution.context.limits.command_timeout):
        of_the_log = execution.plan.shows_the_log
        reader = GateReader(execution.context, execution.confirmed, view, of_the_log=of_the_log)
        data = await own.function(reader, **step.arguments)
    return Result(
        step.command, Reply(data), context=execution.plan, limit=step.arguments.get("limit")
    )


async def first_page(pages: Pages, execution: Execution, result: Result, view: View) -> str:
    """Return a result's first page."""
    fetcher = _fetcher(execution)
    return await pages.first(
        execution.context.caller.key, result, execution.audience, view, fetcher
    )


async def next_page(pages: Pages, execution: Execution, cursor: str, view: View) -> str:
    """Return the page that a cursor stands for."""
    fetcher = _fetcher(execution)
    return await pages.next(execution.context.caller.key, cursor, execution.audience, view, fetcher)


def _fetcher(execution: Execution) -> Fetch | None:
    """Return what reads further rows; None for a change, which never runs again."""
    plan = execution.plan
    is_plain_read = plan.only_reads and plan.command not in execution.context.services.own_commands
    return partial(_fetch, execution) if is_plain_read else None


async def _fetch(execution: Execution, skip: int, view: View, follows: str | None = None) -> Reply:
    """Read the rows from an index on, with the row before them to show that nothing has shifted."""
    step = execution.plan.call
    context = execution.now()
    order = step.arguments.get("sort_field") or step.arguments.get("order_by")
    overlap = follows is not None and "random" not in str(order)
    async with asyncio.timeout(execution.context.limits.command_timeout):
        count = await rows_at_a_time(context, step, skip, view)
        reply = await _rows(execution, view, skip - overlap, count + overlap)
        if step.spec.counts_by_genre:
            return Reply(await count_visible_by_genre(context, reply.data))
    if not overlap:
        return reply
    if not (isinstance(reply.data, list) and reply.data and row_id(reply.data[0]) == follows):
        raise CatalogChanged(_SHIFTED)
    return replace(reply, data=reply.data[1:])


async def _rows(execution: Execution, view: View, skip: int, count: int) -> Reply:
    """Read some rows, past MA's default limit but never past the caller's."""
    step = execution.plan.call
    execution.decide_again(step.command, step.needs)
    given = step.arguments
    if _may_be_slim(step) and view.wants_every_field:
        given = {**given, "summary": False}
    # One row more than is kept shows whether any follow.
    window = {"limit": skip + count + 1} if default_limit(step) else {}
    if has_window(step):
        left = given["limit"] - skip if given.get("limit") else count + 1
        window = {"limit": min(left, count + 1), "offset": given.get("offset", 0) + skip}
    first = 0 if "offset" in window else skip
    reply = await dispatch(execution.context, step, given | window, first, count)
    return Reply(reply.data, reply.more) if window else reply


def _may_be_slim(step: BoundStep) -> bool:
    """Say whether MA would send slim records that the caller has not asked for."""
    names = {parameter.name for parameter in step.entry.command.parameters}
    return "summary" in names and "summary" not in step.arguments
