"""Wait for what a change should bring about: MA's state trails its reply."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress

from ...errors import ExecutionFailed
from ...host.interface import HostError, Json, Player
from ...policy.capabilities import Capability
from ...specs.families.players import GET_PLAYER
from ...specs.families.queues import GET_QUEUE
from ...specs.observation import Expectation, Observation
from ..context import CallContext
from ..own import Reader
from ..plan import BoundStep
from .expected import subject_of
from .shortfall import not_observed

_COPIES_WAIT = 2.5
# A multiple of `state_wait`. It covers the 5 s that MA waits before it refills a queue.
_READY_WAIT = 1.75
_FIRST_PAUSE, _LONGEST_PAUSE = 0.01, 0.1


async def state_of(
    context: CallContext, step: BoundStep, expected: Expectation
) -> Observation | None:
    """Return the state before a step, once `expected.is_ready` holds or has timed out.

    Returns None if the step's player is gone.
    """
    state: Observation | None = None

    async def is_ready() -> bool:
        nonlocal state
        state = await _get_observation(context, step, expected)
        return state is None or expected.is_ready is None or expected.is_ready(state)

    await _poll(is_ready, context.limits.state_wait * _READY_WAIT)
    return state


async def _get_observation(
    context: CallContext, step: BoundStep, expected: Expectation
) -> Observation | None:
    home, given = context.host.home, step.arguments
    players = home.players()
    if (player := players.get(subject_of(step) or "")) is None:
        return None
    queue_id = given.get("target_queue_id") or given.get("queue_id") or player.queue_id
    queue = await context.records.queue(queue_id) if queue_id else None
    record = None
    if expected.reads_record or not queue:
        with suppress(HostError):  # what needs the record then counts as not seen
            record = await context.records.player(player.id)
    rows = home.queue_row_ids(queue_id) if queue_id and queue and expected.reads_rows else []
    return Observation(player, players, record, queue, rows, time.time())


async def wait_for_state(
    context: CallContext, step: BoundStep, expected: Expectation, before: Observation
) -> Observation:
    """Wait for the state that the step should bring, and return it.

    :raises NotObserved: if it does not come.
    """
    now: Observation | None = None

    async def arrived() -> bool:
        nonlocal now
        now = await _get_observation(context, step, expected)
        return now is not None and expected.is_met(step.arguments, before, now)

    def is_at_rest(state: Observation) -> bool:
        is_due = expected.plays and bool(state.queue) and not state.playing
        return state.trailing <= before.trailing and not is_due

    async def at_rest() -> bool:
        later = await _get_observation(context, step, expected)
        return later is None or is_at_rest(later)

    if not await _poll(arrived, context.limits.state_wait * expected.wait) or now is None:
        raise not_observed(context, step, expected, before, now)
    # MA updates the queue's and the members' state later. The reply and MA's next command read
    # those, so wait for them too, but do not fail if they lag.
    if not is_at_rest(now):
        await _poll(at_rest, _COPIES_WAIT)
    return now


async def wait_for_task(context: CallContext, data: Json) -> bool:
    """Wait for work that MA goes on with in the background; False if it is still running."""

    async def finished() -> bool:
        state = context.host.registry.task_state(data)
        if state and state.error:
            reason = context.services.scrubber.error(state.error)
            raise ExecutionFailed(f"Music Assistant: {reason}. Part of it may have been done.")
        return state is None or state.done

    return await _poll(finished, context.limits.task_wait)


async def observed(reader: Reader, step: BoundStep) -> Json:
    """Return the state after a step, as far as the caller may read it."""
    player_id = step.arguments["player_id"] if step.spec.about_current_item else subject_of(step)
    player = reader.players().get(player_id or "")
    state = {}
    if player and reader.allows(Capability.QUERY_PLAYERS) and reader.accepts(GET_PLAYER):
        state["player"] = await reader.read(GET_PLAYER, player_id=player.id)
        if len(rooms := _rooms(reader, step)) > 1:
            state["rooms"] = rooms
    is_about_queue = step.spec.volume is None
    if player and player.queue_id and is_about_queue and reader.allows(Capability.QUERY_QUEUE):
        state["queue"] = await reader.read(GET_QUEUE, queue_id=player.queue_id)
        _drop_stale_copies(state)
    return state or None


def room_row(room: Player) -> dict[str, Json]:
    """Return how a reply shows one room."""
    row = {"room": room.name, "state": room.state, "volume": room.volume}
    return row | ({"muted": True} if room.muted else {})


def _rooms(reader: Reader, step: BoundStep) -> list[Json]:
    return [
        room_row(each)
        for each in reader.players().values()
        if each.id in step.needs.players and each.is_room and each.available and not each.is_group
    ]


def _drop_stale_copies(state: dict[str, Json]) -> None:
    """MA refreshes these only when the speaker next reports, so they may contradict the queue."""
    queue = state["queue"] or {}
    queue.pop("next_item", None)
    item = (queue.get("current_item") or {}).get("media_item") or {}
    # A station's song shows only there.
    if state.get("player") and item.get("media_type") != "radio":
        state["player"].pop("current_media", None)


async def _poll(done: Callable[[], Awaitable[bool]], seconds: float) -> bool:
    loop = asyncio.get_running_loop()
    deadline, pause = loop.time() + seconds, _FIRST_PAUSE
    while not await done():
        if loop.time() >= deadline:
            return False
        await asyncio.sleep(pause)
        pause = min(pause * 1.5, _LONGEST_PAUSE)
    return True
