"""Run a plan's steps in order, each after MA's background task of the previous one has ended."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from ...errors import ExecutionFailed, GatewayError
from ...host.interface import HostError, Json
from ..own import Created, RowSelection, Step, StepResult
from ..plan import BoundStep
from ..reader import GateReader
from . import observe
from .execution import Execution
from .running import run_step

_POLL_INTERVAL = 0.1


class StepRunner:
    """Runs one list of steps.

    MA has two task slots, which other work can hold for any length of time. A queued task cannot
    be withdrawn, so waiting for one has no timeout; `on_wait` is called while such a wait lasts.
    """

    def __init__(
        self,
        execution: Execution,
        steps: Sequence[Step],
        bound_steps: Sequence[BoundStep],
        on_wait: Callable[[], None],
    ) -> None:
        self.results: list[StepResult] = []
        self._execution = execution
        self._steps = steps
        self._bound_steps = bound_steps
        self._on_wait = on_wait

    @property
    def error(self) -> GatewayError | None:
        """The error of the first required step that failed."""
        pairs = zip(self._steps, self.results, strict=False)
        return next(
            (result.error for step, result in pairs if result.error and not step.optional), None
        )

    async def run(self) -> None:
        """Run until a required step fails. `command_timeout` applies to each step separately."""
        steps = self._steps
        starts = [index for index, step in enumerate(steps) if not (index and step.alongside)]
        for start, end in pairwise([*starts, len(steps)]):
            batch = range(start, end)
            for index in batch:
                await self._wait_for_other_edits(self._bound_steps[index])
            async with asyncio.timeout(self._execution.context.limits.command_timeout):
                attempts = [self._attempt_step(index) for index in batch]
                self.results += (
                    await asyncio.gather(*attempts) if attempts[1:] else [await attempts[0]]
                )
            for index in batch:
                await self._settle_result(index)
            if self.error:
                break
            await asyncio.sleep(0)

    async def _wait_for_other_edits(self, step: BoundStep) -> None:
        """Wait before a planner selects a playlist's rows: queued tasks may shift or lock them."""
        rows = step.spec.rows
        if self._execution.plan.proposal and rows and rows.of == "playlist":
            playlist_id = str(step.arguments["db_playlist_id"])
            while self._execution.context.host.home.has_playlist_tasks(playlist_id):
                self._on_wait()
                await asyncio.sleep(_POLL_INTERVAL)

    async def _attempt_step(self, index: int) -> StepResult:
        step, bound, context = self._steps[index], self._bound_steps[index], self._execution.context
        try:
            checked = await step.check(GateReader(context), self.results) if step.check else True
            if not checked:
                return StepResult(skipped=True)
            arguments = _fill_created_values(bound.arguments, self.results)
            if isinstance(checked, RowSelection) and bound.spec.rows:
                arguments |= checked.to_arguments(bound.spec.rows.parameter)
            return await run_step(self._execution, bound, arguments)
        except (GatewayError, HostError) as error:
            return StepResult(error=context.explain(error))

    async def _settle_result(self, index: int) -> None:
        """Wait for the step's background task, and drop an error that the step tolerates."""
        result, context = self.results[index], self._execution.context
        if not result.settled and context.host.registry.task_state(result.data):
            try:
                self._on_wait()
                while not await observe.wait_for_task(context, result.data):
                    self._on_wait()
                result = replace(result, settled=True)
            except GatewayError as error:
                result = StepResult(error=error)
        tolerates_error = self._steps[index].tolerates_error
        if result.error and tolerates_error:
            try:
                if await tolerates_error(GateReader(context), self.results):
                    result = StepResult()
            except GatewayError:
                pass  # The step's own error is the one to report.
        self.results[index] = result


def _fill_created_values(
    arguments: Mapping[str, Json], results: Sequence[StepResult]
) -> dict[str, Json]:
    filled = dict(arguments)
    for name, value in arguments.items():
        if isinstance(value, Created):
            created = results[value.step].data
            if not (isinstance(created, dict) and value.key in created):
                raise ExecutionFailed("An earlier step did not create what this one needs.")
            filled[name] = created[value.key]
    return filled
