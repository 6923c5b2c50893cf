"""`assistant/sleep_timer`: MA's own timer, for any set of rooms."""

import time
from collections.abc import Sequence
from functools import partial
from typing import Annotated, Literal

from ...errors import InvalidArguments
from ...gate.own import Proposal, Reader, Step, StepResult, own_planner
from ...host.interface import Json, Player
from ...policy.capabilities import Capability
from ...policy.own_commands import Everyday
from ...specs.families.playback import CLEAR_TIMER, SET_TIMER
from ...text.quoting import counted
from .items import present
from .room_sets import RoomPlan, Rooms, RoomSet


@own_planner(
    "assistant/sleep_timer",
    Capability.CONTROL_PLAYBACK,
    scope="players.control",
    everyday=Everyday("(minutes, player): 0 cancels", rank=1),
)
async def sleep_timer(
    reader: Reader,
    minutes: Annotated[int, range(1441)] | None = None,
    player: Rooms = None,
    until: Literal["end_of_item", "end_of_chapter"] | None = None,
) -> Proposal:
    """Set or cancel a sleep timer, which stops the music later, in one room, several or all.

    A group has one timer. assistant/now_playing shows the time left.

    :param minutes: Stop after this long. 0 cancels the timer.
    :param player: A room, a list of rooms, or `all` that play. Default: what is playing.
    :param until: In place of minutes: stop when this track, episode or chapter ends.
    """
    if bool(minutes and until) or (minutes is None and until is None):
        raise InvalidArguments("Give either minutes (0 cancels the timer) or until.")
    rooms = RoomSet.of(reader, player)
    plan, heads = RoomPlan(rooms), rooms.leaders
    if until or minutes:
        heads = [each for each in heads if each.state == "playing" or not rooms.is_all]
        given: Json = {"mode": until} if until else {"seconds": 60 * (minutes or 0)}
        when = f"the {until.replace('_', ' ')}" if until else counted(minutes or 0, "minute")
        command, preview = SET_TIMER, f"Set a sleep timer for {when}"
        if not heads:
            raise InvalidArguments("Nothing is playing, so no timer was set. Name a room.")
    else:
        heads = [each for each in heads if await time_left(reader.for_deciding(), each)]
        command, given, preview = CLEAR_TIMER, {}, "Cancel the sleep timer"
        plan.notes.append("The timer is cancelled." if heads else "No timer was running.")
    for head in heads:
        plan.show(head)
    plan.add_at_once((each, Step(command, {"player_id": each.id, **given})) for each in heads)
    return Proposal(f"{preview} on {plan.where(reader)}", partial(_report, plan, heads), plan.steps)


async def time_left(reader: Reader, head: Player) -> dict[str, Json]:
    """Return what a reply says of a player's timer; nothing if none runs."""
    if not (record := await reader.records.player(head.id)):
        return {}
    seconds = record.sleeps_at and max(0, round(record.sleeps_at - time.time()))
    return present(sleep_in=seconds, sleep_at=record.sleeps_after)


async def _report(
    plan: RoomPlan, heads: list[Player], reader: Reader, results: Sequence[StepResult]
) -> Json:
    reply = await plan.report(reader, results)
    # Every timer that was set is alike, but for one that waits for an end.
    timers = [await time_left(reader, each) for each in heads if "rooms" in reply]
    return reply | next(filter(None, timers), {})
