"""The gate's side of undo: an entry for every change, with snapshots where it can be undone."""

from collections.abc import Sequence
from contextlib import suppress

from ...errors import ExecutionFailed, GatewayError
from ...host.interface import HostError, Json
from ...policy.capabilities import QUERIES, Capability
from ..bind.ceiling import too_loud
from ..confirm.preview import describe
from ..context import CallContext
from ..own import Action, Change, Recording, Step, StepResult
from ..plan import Plan
from ..reader import GateReader
from .expected import subject_of


class Journalling:
    """Records one plan."""

    def __init__(self, context: CallContext, plan: Plan) -> None:
        self._context = context
        self._plan = plan
        self._recorder = context.services.recorder
        # Snapshots are stored and not shown, so the client's policy does not bind these reads.
        self._reader = GateReader(context, QUERIES)
        self._changes = [
            Change(
                step.command,
                step.arguments,
                is_final=bool(step.loses),
                acting_user_id=step.acting_as.id if step.acting_as else None,
            )
            for step in plan.steps
        ]
        self._recording: Recording | None = None
        self.summary = plan.call.entry.summary.removesuffix(".")

    @property
    def undo_id(self) -> str | None:
        """What takes the change back, as far as it has got."""
        # An anonymous caller's changes are recorded for its user, whose own clients can undo them.
        is_offered = self._context.caller.kind != "anonymous"
        return self._recording.undo_id if self._recording and is_offered else None

    @property
    def has_changes(self) -> bool:
        """Whether the entry holds a change that undo can take back."""
        return self._recording is not None and self._recording.undo_id is not None

    @property
    def notes(self) -> dict[str, Json]:
        """What the reply says of undo."""
        if self.undo_id is None:
            return {}
        # MA answers these with null, and a model would look again to be sure.
        is_unreported = not self._plan.proposal and subject_of(self._plan.call) is None
        return {"undo_id": self.undo_id} | ({"change": self.summary} if is_unreported else {})

    async def describe_undo_limits(self) -> str:
        """Return a question's sentence on what undo cannot restore; empty if there is nothing."""
        if self._recorder is None or not await self._can_undo():
            return "This cannot be undone."
        if not (names := await self._recorder.list_unrestorable(self._reader, self._changes)):
            return ""
        if not self._context.may_read(Capability.QUERY_LIBRARY):
            return "Undo cannot restore all of it."
        return self._context.services.scrubber.text(f"Undo cannot restore {'; '.join(names)}.")

    async def _can_undo(self) -> bool:
        """Say whether all that the plan removes can be put back or, failing any, some of it."""
        recorder = self._recorder
        covered = [
            recorder is not None and await recorder.covers(self._reader, change)
            for change in self._changes
        ]
        steps = zip(self._plan.steps, covered, strict=True)
        return any(covered) and all(
            is_covered for step, is_covered in steps if step.entry.effect.destructive or step.loses
        )

    async def begin(self) -> bool:
        """Open the entry, and say whether it holds a way back.

        The plan may have been allowed only because it can be undone, so it does not run unrecorded.
        """
        plan = self._plan
        if self._recorder is None or not plan.steps:
            return False
        # What is about to be removed may be too broken to describe.
        with suppress(GatewayError, HostError, TimeoutError):
            self.summary = (
                self._context.services.scrubber.text(plan.proposal.preview)
                if plan.proposal
                else (await describe(self._context, plan)).text
            )
        try:
            self._recording = await self._recorder.begin(self._reader, self._action())
        except Exception as error:  # noqa: BLE001
            cause = self._context.explain(error)
            raise ExecutionFailed(
                f"Nothing was done, because the change could not be recorded for undo. {cause}"
            ) from None
        return self._recording.undo_id is not None

    async def plan_rollback(self) -> list[Step]:
        """Return the steps that restore the state before the plan; none if nothing changed."""
        return await self._recording.plan_rollback(self._reader) if self._recording else []

    async def finish(self, results: Sequence[StepResult], *, is_deferred: bool) -> None:
        """Note the state afterwards. If that fails, the entry still leads back."""
        try:
            if self._recording:
                await self._recording.finish(self._reader, results, is_deferred=is_deferred)
        except Exception as error:  # noqa: BLE001
            self._context.explain(error)  # logs what is our own fault

    def close(self) -> None:
        """End the recording, finished or not."""
        if self._recording:
            self._recording.close()

    def _action(self) -> Action:
        plan = self._plan
        context = self._context.renewed(plan.reach)
        is_named = any(step.media or step.needs.sources or step.spec.rows for step in plan.steps)
        return Action(
            plan.command,
            self.summary,
            self._changes,
            frozenset().union(*(step.needs.capabilities for step in plan.steps)),
            plan.needs.players,
            plan.reach.sources if is_named else frozenset(),
            is_undo=plan.proposal is not None and plan.proposal.is_undo,
            too_loud=frozenset(
                each.id
                for each in too_loud(context, context.players.values())
                if each.id in plan.needs.players
            ),
        )
