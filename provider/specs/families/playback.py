"""Starting, stopping and skipping. MA has most of these both for a queue and for a player."""

from dataclasses import replace
from functools import partial

from ...host.interface import Json
from ...policy.capabilities import Capability as Cap
from ..observation import SLOW_START, Expectation, Observation
from ..spec import ArgumentRule, Harmless, Role, RowArgument, Sound, Spec, UndoKind

SET_TIMER = "players/sleep_timer/set"
CLEAR_TIMER = "players/sleep_timer/clear"
_SECONDS_OFF = 4  # how far from its goal a position may be reported
_RESTARTED = 5  # seconds
_LAST_ROW = "Nothing follows in the queue, so nothing was changed. Retrying will not help."
_NO_REFILL = (
    "Nothing follows in the queue, and Music Assistant's autoplay found nothing to add, so nothing "
    "was changed. Start something with assistant/play."
)


def _is_refilled(state: Observation) -> bool:
    """MA appends autoplay's rows a few seconds after the last row starts."""
    return state.queue is None or state.queue.has_next_row or state.queue.is_on_last_row


def _get_next_refusal(state: Observation) -> str | None:
    """MA ignores `next` without an error if no row follows."""
    if state.queue is None or state.queue.has_next_row:
        return None
    return _LAST_ROW if state.queue.is_on_last_row else _NO_REFILL


def _is_settled(state: Observation) -> bool:
    """A pause or a stop cancels a skip that MA has not yet sent to the player."""
    return not state.is_transitioning


def _silent(_: Json, __: Observation, now: Observation) -> bool:
    return not now.playing and not any(
        each.state == "playing" and each.leader for each in now.speakers
    )


def _went_on(given: Json, before: Observation, now: Observation) -> bool:
    if before.queue_size == 1:  # a repeated queue of one row starts it again
        return _went_back(given, before, now)
    return _is_other_item(before, now) and _is_settled(now)


def _is_other_item(before: Observation, now: Observation) -> bool:
    return now.item != before.item or not (before.queue or before.item)


def _went_back(_: Json, before: Observation, now: Observation) -> bool:
    position = now.position(now.time)
    has_moved = _is_other_item(before, now) or position is None or position[0] < _RESTARTED
    return has_moved and _is_settled(now)


def _sought(given: Json, before: Observation, now: Observation) -> bool:
    start, position = before.position(before.time), now.position(now.time)
    unmoved = before.position(now.time)
    if not (start and position and unmoved):
        return True  # it reports no position
    # An external source may count a skip from the position last reported.
    goals = [given.get("position", each + given.get("seconds", 10)) for each in start]
    first, last = (max(0, each) for each in goals)
    if now.item != before.item:
        # It may have run into the next item. MA also moves on if it cannot open the stream.
        duration = before.queue and before.queue.current and before.queue.current.duration
        return not duration or last + _SECONDS_OFF + now.time - before.time >= duration
    is_near = first - _SECONDS_OFF <= position[0] <= last + _SECONDS_OFF + now.time - before.time
    looks_unmoved = unmoved[0] - 0.5 <= position[0] <= unmoved[1] + 0.5
    is_too_short_to_tell = first <= unmoved[1] + 1.5 and last >= unmoved[0] - 1.5
    return is_near and (is_too_short_to_tell or not looks_unmoved)


def _speed_set(given: Json, _: Observation, now: Observation) -> bool:
    if given.get("queue_item_id") not in (None, now.item):
        return True
    shown = now.queue.speeds if now.queue else set()
    return not shown or given["speed"] in shown


def _at_row(given: Json, _: Observation, now: Observation) -> bool:
    return now.playing and given["index"] in (now.item, now.index)


def _index(_: Observation, now: Observation) -> str:
    return f"the queue is at index {now.index}"


def _position(_: Observation, now: Observation) -> str:
    return f"the position is {now.queue.reported_elapsed if now.queue else 0:.0f} s"


def _shows(name: str) -> Expectation:
    """An external source has no queue to show the option."""
    return Expectation(
        lambda given, _, now: not (now.queue and now.queue.contradicts(name, given[name]))
    )


def _switch(commands: str, parameter: str, what: str) -> Spec:
    says = {
        (parameter, True): f"Turn {what} on for {{players}}",
        (parameter, False): f"Turn {what} off for {{players}}",
    }
    return _option(commands, f"Set {what} for {{players}}", says, expects=_shows(parameter))


def _define_row_switch(commands: str, parameter: str, what: str) -> Spec:
    """Shuffle reorders the upcoming rows, and switching autoplay off removes those it added."""
    return replace(_switch(commands, parameter, what), shifts_rows=True)


_transport = partial(Spec, needs=(Cap.CONTROL_PLAYBACK,), loses=Harmless.SOUNDS)
_starts = partial(_transport, sound=Sound.STARTS)
_option = partial(Spec, needs=(Cap.CONTROL_PLAYBACK,), loses=Harmless.SETS)
_timer = partial(_option, undo=UndoKind.SLEEP_TIMER)
_STARTED = Expectation(lambda _, __, now: now.playing, SLOW_START)
_SILENCED = Expectation(_silent, is_ready=_is_settled)

SPECS = (
    _starts("{player_queues,players/cmd}/play", "Start the music on {players}", expects=_STARTED),
    _starts("player_queues/resume", "Resume {players}", expects=_STARTED),
    _starts(
        "players/cmd/resume",
        "Resume {players}[ with {items}]",
        roles={"media": Role.RECORD},
        expects=_STARTED,
    ),
    _transport("{player_queues,players/cmd}/pause", "Pause {players}", expects=_SILENCED),
    _transport("{player_queues,players/cmd}/stop", "Stop {players}", expects=_SILENCED),
    _starts(
        "{player_queues,players/cmd}/play_pause",
        "Press play/pause on {players}",
        expects=Expectation(
            lambda _, before, now: now.playing != before.playing,
            SLOW_START,
            adds_up=True,
            is_ready=_is_settled,
        ),
    ),
    _starts(
        "{player_queues,players/cmd}/next",
        "Skip to the next track on {players}",
        expects=Expectation(
            _went_on,
            SLOW_START,
            adds_up=True,
            plays=True,
            is_ready=_is_refilled,
            refusal=_get_next_refusal,
            queue_fact=_index,
        ),
    ),
    _starts(
        "{player_queues,players/cmd}/previous",
        "Go back a track on {players}",
        expects=Expectation(_went_back, SLOW_START, adds_up=True, plays=True, queue_fact=_index),
    ),
    _starts(
        "{player_queues,players/cmd}/seek",
        "Jump to second {position} of what is on {players}",
        expects=Expectation(_sought, plays=True, queue_fact=_position),
    ),
    _starts(
        "{player_queues,players/cmd}/skip",
        "Jump by {seconds} seconds in what is on {players}",
        expects=Expectation(_sought, adds_up=True, plays=True, queue_fact=_position),
    ),
    _transport(
        "player_queues/play_index",
        "Jump to {rows} in the queue of {players}",
        sound=Sound.CHOOSES,
        rows=RowArgument("queue", "index", "play"),
        expects=Expectation(_at_row, SLOW_START, queue_fact=_index),
    ),
    _define_row_switch("{player_queues,players/cmd}/shuffle", "shuffle_enabled", "shuffle"),
    _define_row_switch("player_queues/autoplay", "autoplay_enabled", "autoplay"),
    _define_row_switch(
        "player_queues/dont_stop_the_music", "dont_stop_the_music_enabled", "autoplay"
    ),
    _switch("player_queues/crossfade", "crossfade_enabled", "crossfade"),
    _option(
        "{player_queues,players/cmd}/repeat",
        "Set repeat to {repeat_mode} on {players}",
        shifts_rows=True,  # repeat removes the upcoming rows that autoplay added
        expects=_shows("repeat_mode"),
    ),
    _option(
        "player_queues/set_playback_speed",
        "Play [{rows} ]at {speed} times the normal speed on {players}",
        rows=RowArgument("queue", "queue_item_id", "set"),
        expects=Expectation(_speed_set),
    ),
    _option(
        "player_queues/overlay",
        "Mix a background sound[, {items},] into the music on {players}",
        {("enabled", False): "Turn the background sound off on {players}"},
        roles={"source": Role.MEDIA},
        rules=(ArgumentRule("volume", Cap.CONTROL_VOLUME),),  # up to 200% of the music's level
    ),
    _timer(SET_TIMER, "Set a sleep timer[ of {seconds} seconds] on {players}"),
    _timer(CLEAR_TIMER, "Cancel the sleep timer on {players}"),
)
