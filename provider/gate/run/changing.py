"""Run plans that change something: one at a time for each thing, and under the journal."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from ...errors import ExecutionFailed, ExecutionTimeout, GatewayError, OperationCancelled
from ...host.interface import HostError, Json, Reply
from ...policy.capabilities import QUERIES, Mode
from ...results.pages import Result
from ...specs import advice
from ...text.quoting import quoted
from ..call import Call
from ..dispatch import bind_command
from ..limits import GateLimits
from ..losses import bind_losses
from ..own import Step, StepResult
from ..planning import make_plan
from ..reader import GateReader
from .execution import Execution
from .journal import Journalling
from .locks import ChangeLocks, Lock, Watch
from .running import outcome_of
from .step_runner import StepRunner
from .subjects import goes_by_position, subjects_of

# A planner's reply is deferred after this multiple of `task_wait`, below a client's usual 60 s.
_PLAN_WAIT_FACTOR = 2.5
_DEFERRED_NOTE = (
    "Music Assistant is busy, and this goes on in the background until it is complete. Do not send "
    f"it again. {advice.HISTORY} shows when it has ended, and whether it failed."
)


class Changes:
    """The changes that are waiting or running."""

    def __init__(self, limits: GateLimits) -> None:
        self._limits = limits
        self._locks = ChangeLocks()
        self._journalled: set[Lock] = set()  # cutting these short could lose something
        self._tasks: set[asyncio.Task[Result | GatewayError]] = set()
        self._is_stopping = False

    def watch(self) -> Watch:
        """Start noting other calls' changes. A call does this before it plans."""
        return self._locks.watch()

    async def run(self, execution: Execution, call: Call, watch: Watch) -> Result:
        """Run a plan's steps in order, and report the state observed afterwards."""
        lock = await self._lock(execution, call, watch)
        change = _RunningChange(execution, lambda: self._is_stopping)
        task = asyncio.create_task(self._complete(change, lock))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        # A task that is cancelled before it starts would not run its own `finally` block.
        task.add_done_callback(lambda _: self._end(lock, change.journalling))
        replies: list[asyncio.Future[Any]] = [task, change.deferred_reply]
        await asyncio.wait(replies, return_when=asyncio.FIRST_COMPLETED)
        outcome = task.result() if task.done() else change.deferred_reply.result()
        if isinstance(outcome, GatewayError):
            raise outcome
        return outcome

    async def close(self) -> None:
        """Start no more changes, and let those under the journal finish."""
        self._is_stopping = True
        with suppress(TimeoutError):
            async with asyncio.timeout(self._limits.stop_wait):
                for lock in [*self._journalled]:
                    await lock.released.wait()
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    async def _lock(self, execution: Execution, call: Call, watch: Watch) -> Lock:
        """Lock what the plan changes. If another change came first, plan again under the lock."""
        context = execution.context.renewed()
        try:
            async with asyncio.timeout(self._limits.lock_wait):
                wanted = await subjects_of(context, execution.plan)
                while True:
                    lock = await self._locks.acquire(wanted)
                    try:
                        if self._is_stopping:
                            raise ExecutionFailed(
                                "The gateway is stopping, so nothing was done. Retry in a minute."
                            )
                        if watch.changed & wanted.keys:
                            is_shifted = bool(watch.shifted & wanted.keys)
                            watch = self._locks.watch()
                            await _plan_again(execution, call, is_shifted=is_shifted)
                            wanted = await subjects_of(context, execution.plan)
                    except BaseException:
                        self._locks.release(lock, has_run=False)
                        raise
                    if wanted == lock.subjects:
                        return lock
                    self._locks.release(lock, has_run=False)
        except TimeoutError:
            raise ExecutionTimeout(
                "Other changes to the same thing did not finish in time, so nothing was done. "
                "Retrying may help."
            ) from None

    async def _complete(self, change: _RunningChange, lock: Lock) -> Result | GatewayError:
        """Run a change to its end. An error is returned, since its reply may have been sent."""
        try:
            if await change.journalling.begin():
                self._journalled.add(lock)
            return await change.run()
        except Exception as error:  # noqa: BLE001
            return change.explain_error(error)

    def _end(self, lock: Lock, journalling: Journalling) -> None:
        journalling.close()
        self._journalled.discard(lock)
        self._locks.release(lock, has_run=True)


class _RunningChange:
    """One plan between its lock and its report."""

    def __init__(self, execution: Execution, is_stopping: Callable[[], bool]) -> None:
        plan, loop = execution.plan, asyncio.get_running_loop()
        self.journalling = Journalling(execution.context, plan)
        # Set if MA's background tasks outlast the wait for a reply. The steps go on regardless.
        self.deferred_reply: asyncio.Future[Result] = loop.create_future()
        self._execution = execution
        self._is_stopping = is_stopping
        steps = plan.proposal.steps if plan.proposal else [Step(plan.command, {})]
        self._runner = StepRunner(execution, steps, plan.steps, self._defer_reply)
        timeout = _PLAN_WAIT_FACTOR * execution.context.limits.task_wait if plan.proposal else 0
        self._reply_deadline = loop.time() + timeout

    async def run(self) -> Result:
        """Run the steps, roll back after a failure if the plan asks for it, and report."""
        execution, runner, journalling = self._execution, self._runner, self.journalling
        proposal = execution.plan.proposal
        await runner.run()
        error, results = runner.error, runner.results
        # While MA shuts down it unloads its sources, and what it then lists is not true.
        is_cut_short = self._is_stopping() and any(
            result.error or not result.settled for result in results
        )
        is_rolled_back = False
        if not is_cut_short:
            if error and proposal and proposal.rolls_back:
                is_rolled_back = await self._roll_back()
            if is_rolled_back:
                await self._roll_back()  # The second pass deletes playlists that the plan created.
            await journalling.finish(results, is_deferred=self.deferred_reply.done())
        if error and is_rolled_back and not journalling.has_changes:
            raise type(error)(f"{error} The earlier steps were rolled back.")
        execution.notes |= journalling.notes
        return self._build_result(await _report(execution, results), execution.notes)

    def explain_error(self, error: Exception) -> GatewayError:
        """Return the client's error, with the `undo_id` if anything may have changed."""
        failure = self._execution.context.explain(error, changing=True)
        # A timeout skips the report, which would name the playlists that the steps created.
        records = [result.data for result in self._runner.results if isinstance(result.data, dict)]
        names = {record["name"] for record in records if record.get("media_type") == "playlist"}
        details = [
            f"It made the playlist {quoted(name)}."
            for name in (sorted(names) if isinstance(error, TimeoutError) else ())
        ]
        if undo_id := self.journalling.undo_id:
            details.append(f"To go back, call {advice.UNDO} with this undo_id: {undo_id}.")
        return type(failure)(" ".join([str(failure), *details])) if details else failure

    async def _roll_back(self) -> bool:
        """Run the journal's restoring steps, and say whether there were any and all succeeded."""
        execution = self._execution
        context = execution.now()
        try:
            async with asyncio.timeout(context.limits.command_timeout):
                steps, bound_steps = await self.journalling.plan_rollback(), []
                for step in steps:
                    bound, _ = await bind_command(context, step.command, step.arguments)
                    await bind_losses(context, bound)
                    bound_steps.append(bound)
            policy = context.services.identifier.policy_now(context.caller)
            granted = policy.allowed | execution.confirmed
            if not steps or not all(step.needs.capabilities <= granted for step in bound_steps):
                return False
            runner = StepRunner(execution, steps, bound_steps, self._defer_reply)
            await runner.run()
        except GatewayError, HostError, TimeoutError:
            return False
        return runner.error is None

    def _defer_reply(self) -> None:
        if self.deferred_reply.done() or asyncio.get_running_loop().time() < self._reply_deadline:
            return
        execution, journalling = self._execution, self.journalling
        data = {"status": "running"}
        if execution.plan.proposal:
            data["change"] = journalling.summary
        else:
            data = {"task_id": self._runner.results[0].data["id"]} | data
        notes = execution.notes | journalling.notes | {"note": _DEFERRED_NOTE}
        self.deferred_reply.set_result(self._build_result(data, notes))

    def _build_result(self, data: Json, notes: dict[str, Json]) -> Result:
        plan = self._execution.plan
        return Result(plan.command, Reply(data), notes, plan)


async def _plan_again(execution: Execution, call: Call, *, is_shifted: bool) -> None:
    if is_shifted and execution.shown is None and goes_by_position(execution.plan):
        raise OperationCancelled(
            "Another call has just moved or removed rows of this list, so these positions may be "
            "other rows now. Nothing was done. Read the list again."
        )
    execution.plan = plan = await make_plan(execution.context, call)
    if execution.shown is not None:
        await execution.require_as_shown()
    elif plan.steps:
        decision = execution.context.decide(plan.command, plan.reach, plan.needs)
        if decision.mode is Mode.CONFIRM:
            raise OperationCancelled(
                f"Another change came first, and now {decision.reason} Nothing was done. Send the "
                "call again."
            )


async def _report(execution: Execution, results: Sequence[StepResult]) -> Json:
    reader = GateReader(execution.context, execution.confirmed & QUERIES)
    if proposal := execution.plan.proposal:
        return await proposal.report(reader, results)
    if results[0].error:
        raise results[0].error
    return await outcome_of(execution, reader, results[0])
