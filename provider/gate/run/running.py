"""Run one step of a change, and observe what it did."""

import asyncio
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from ...errors import ExecutionFailed, GatewayError
from ...host.interface import HostError, Json, Player
from ...specs.families.players import POWER
from ...text.quoting import series
from ..bind.ceiling import made_audible, too_loud
from ..bind.players import name_of
from ..bind.volume import set_levels, spread
from ..context import CallContext
from ..dispatch import bind_command, dispatch
from ..own import Step, StepResult
from ..plan import BoundStep
from ..reader import GateReader
from . import observe
from .execution import Execution
from .expected import expectation_of, skipped_media
from .observe_playlists import watch_playlist
from .shortfall import NotObserved, require_renamed, taken_in_part

ROWS_OF_A_CHANGE = 2000
_OFF_SPEAKER_WAIT = 0.25  # of the usual


async def run_step(
    execution: Execution, step: BoundStep, arguments: Mapping[str, Json]
) -> StepResult:
    """Hand one step to MA, as one command or several, and wait for what it should bring about.

    :raises GatewayError: if MA ignored it, or took only a part.
    """
    execution.decide_again(step.command, execution.plan.call.needs | step.needs)
    context = execution.now()
    audible = made_audible(context, step)
    await _turn_down(execution, too_loud(context, audible))
    try:
        if parts := spread(execution.now(), step):
            await _run_together(execution, parts)
            _note_muted(execution, context, parts)
            result = StepResult()
        else:
            result = await _run(execution, step, arguments)
    except (GatewayError, HostError) as error:
        if "turned_down" not in execution.notes:
            raise
        failure = context.explain(error)
        raise type(failure)(f"{failure} {execution.notes['turned_down']}") from None
    if audible:
        # A speaker may come on, or out of an imitated mute, at a level that it did not show.
        after = execution.now()
        now = [after.all_players.get(each.id, each) for each in audible]
        await _turn_down(execution, too_loud(after, now))
    return result


async def _run(
    execution: Execution, step: BoundStep, arguments: Mapping[str, Json], patience: float = 1
) -> StepResult:
    context, expected = execution.now(), expectation_of(step)
    before = await observe.state_of(context, step, expected) if expected else None
    if before and expected and expected.refusal and (reason := expected.refusal(before)):
        raise ExecutionFailed(reason)
    # A planner checks its own playlist edits.
    verify = None
    if not execution.plan.proposal and (watch := await watch_playlist(context, step)):
        arguments, verify = {**arguments, **watch.guards}, watch.verify
    execution.decide_again(step.command, execution.plan.call.needs | step.needs)
    reply = await dispatch(context, step, arguments, 0, ROWS_OF_A_CHANGE)
    if reply.more:
        execution.notes["omitted"] = f"Rows after the first {ROWS_OF_A_CHANGE:,} were not kept."
    if not (expected and before):
        require_renamed(step, reply.data)
        settled = await observe.wait_for_task(context, reply.data)
        if verify and settled:
            await verify()
        return StepResult(reply.data, settled=settled)
    expected = replace(expected, wait=expected.wait * patience)
    now = await observe.wait_for_state(context, step, expected, before)
    skipped = skipped_media(step, before, now)
    # A planner's later steps may still be worth running, so its report names what is missing.
    if skipped and not execution.plan.proposal:
        raise taken_in_part(skipped, len(step.arguments[step.spec.opens]))
    return StepResult(reply.data, settled=not skipped)


async def _run_together(execution: Execution, parts: Sequence[Step], patience: float = 1) -> None:
    """Bind and decide a command for each speaker, and only then run them all at once."""
    context = execution.now()
    bound = [(await bind_command(context, each.command, each.arguments))[0] for each in parts]
    for each in bound:
        execution.decide_again(each.command, each.needs)

    async def failure_of(step: BoundStep) -> GatewayError | None:
        try:
            await _run(execution, step, step.arguments, patience)
        except (GatewayError, HostError) as error:
            return context.explain(error)
        return None

    failures = await asyncio.gather(*map(failure_of, bound))
    if (first := next(filter(None, failures), None)) is None:
        return
    if all(failures):
        raise first
    pairs = list(zip(bound, failures, strict=True))
    done = series(name_of(context, each.arguments["player_id"]) for each, no in pairs if not no)
    left = series(name_of(context, each.arguments["player_id"]) for each, no in pairs if no)
    raise type(first)(f"It was done for {done}, so repeat it at most for {left}. {first}")


async def _turn_down(execution: Execution, loud: Sequence[Player]) -> None:
    """Bring speakers down to the client's ceiling, and say so in the reply."""
    if not loud:
        return
    ceiling = execution.context.caller.policy.volume_ceiling
    if off := [each.id for each in loud if each.powered is False]:
        with suppress(NotObserved):
            levels = set_levels(dict.fromkeys(off, ceiling))
            await _run_together(execution, levels, _OFF_SPEAKER_WAIT)
        # MA ignores a level for a speaker that is switched off, and so do many devices.
        now = execution.now()
        switches = [
            Step(POWER, {"player_id": each.id, "powered": True})
            for each in too_loud(now, now.all_players.values())
            if each.id in off
        ]
        await _run_together(execution, switches)
    await _run_together(execution, set_levels({each.id: ceiling for each in loud}))
    _note_turned_down(execution, loud)


def _note_muted(execution: Execution, before: CallContext, parts: Sequence[Step]) -> None:
    """A muted speaker is taken to the ceiling, although a higher level may have been asked for."""
    ceiling = execution.context.caller.policy.volume_ceiling
    ids = [
        each.arguments["player_id"]
        for each in parts
        if each.arguments.get("volume_level") == ceiling
    ]
    if loud := too_loud(before, (before.all_players[each] for each in ids)):
        _note_turned_down(execution, loud)


def _note_turned_down(execution: Execution, loud: Sequence[Player]) -> None:
    ceiling, context = execution.context.caller.policy.volume_ceiling, execution.now()
    names = series(f"{name_of(context, each.id)} from {each.volume}" for each in loud)
    said = f"Turned down to this client's ceiling of {ceiling}: {names}."
    execution.notes["turned_down"] = f"{execution.notes.get('turned_down', '')} {said}".lstrip()


async def outcome_of(execution: Execution, reader: GateReader, result: StepResult) -> Json:
    """Return the reply to a direct call."""
    if execution.context.host.registry.task_state(result.data):
        return {"task_id": result.data["id"], "status": "done"}
    if result.data is not None:
        return result.data
    try:
        return await observe.observed(reader, execution.plan.call)
    except GatewayError:
        # The change has happened, and must not look like a failure that invites a retry.
        execution.notes["note"] = "The command ran, but the state afterwards could not be read."
        return None
