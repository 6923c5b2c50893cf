"""Reading queues, filling them and editing their rows."""

from dataclasses import replace
from functools import partial

from ...host.interface import Json, MediaRef
from ...policy.capabilities import Capability as Cap
from ...text.quoting import counted
from ..observation import SLOW_START, Expectation, Observation, new_rows
from ..spec import Harmless, Inference, Risk, RowArgument, Sound, Spec, UndoKind

GET_QUEUE = "player_queues/get"
QUEUE_ROWS = "player_queues/items"
# With these options, playing leaves the current item alone.
ONLY_QUEUED = ("add", "next", "replace_next")


def _queued(_: Json, before: Observation, now: Observation) -> bool:
    return bool(new_rows(before, now) or now.queue is None or now.queue.is_mix)


def _played_media(_: Json, before: Observation, now: Observation) -> bool:
    return now.playing and now.queue_plays and now.item != before.item


def _played_source(given: Json, before: Observation, now: Observation) -> bool:
    # MA selects a live source on the player, and leaves the queue as it is.
    active, media = now.source_id, given["media"]
    is_selected = active in (media if isinstance(media, list) else [media])
    has_switched = now.head.queue_id is None and active != before.source_id
    return now.playing and (is_selected or has_switched or bool(new_rows(before, now)))


def _cleared(given: Json, before: Observation, now: Observation) -> bool:
    stops = before.queue_plays and not given.get("skip_stop")
    return not now.queue_size and not (stops and now.playing)


def _moved(given: Json, before: Observation, now: Observation) -> bool:
    row = given["queue_item_id"]
    if row not in before.rows or row not in now.rows:
        return False
    old_index, index = before.rows.index(row), now.rows.index(row)
    if shift := given.get("pos_shift", 1):
        return index != old_index and index == min(len(before.rows) - 1, old_index + shift)
    return index != old_index or (now.queue is not None and index <= now.queue.first_movable)


def _transferred(given: Json, before: Observation, now: Observation) -> bool:
    starts = given.get("auto_play")
    if starts is None:
        starts = before.players[given["source_queue_id"]].state == "playing"
    return now.playing and now.head.id == now.player.id if starts else True


def _gained(before: Observation, now: Observation) -> str:
    return f"the queue gained {counted(new_rows(before, now), 'item')}"


def _of_playing(given: Json, media: list[MediaRef]) -> Expectation:
    if any(each.media_type == "audio_source" for each in media):
        return replace(_PLAYED, is_met=_played_source, reads_record=True)
    if given.get("option") in ONLY_QUEUED:
        return replace(_PLAYED, is_met=_queued, wait=0.25, adds_up=True)
    return replace(_PLAYED, adds_up=given.get("option") != "replace")


_PLAYED = Expectation(
    _played_media, SLOW_START, reads_rows=True, refine=_of_playing, queue_fact=_gained
)
_read = partial(Spec, needs=(Cap.QUERY_QUEUE,))
_edit = partial(Spec, shifts_rows=True, undo=UndoKind.QUEUE)
_move = partial(
    _edit,
    needs=(Cap.EDIT_QUEUE,),
    rows=RowArgument("queue", "queue_item_id", "move"),
    loses=Harmless.MOVES,
)
# A removal needs its player named: it does not default to the one that is playing.
_remove = partial(_edit, needs=(Cap.DELETE_QUEUE,), implies_player=False)

SPECS = (
    Spec(
        "player_queues/**",
        inference=Inference(Cap.QUERY_QUEUE, Cap.EDIT_QUEUE, Cap.EDIT_QUEUE, Cap.DELETE_QUEUE),
        controls_player=True,
    ),
    Spec("player_queues/*", implies_player=True),
    _read("player_queues/all", "See what every queue is playing"),
    _read(f"{GET_QUEUE} player_queues/get_active_queue", "See what is playing on {players}"),
    _read(QUEUE_ROWS, "List the queue of {players}"),
    _edit(
        "player_queues/play_media",
        "Play {items} on {players}[, from {start_item}]",
        {
            ("option", "play"): "Play {items} on {players}[, from {start_item}]",
            ("option", "replace"): "Play {items} on {players}[, from {start_item}], in place of "
            "its queue",
            ("option", "next"): "Play {items} next on {players}[, from {start_item}]",
            ("option", "replace_next"): "Play {items} next on {players}[, from {start_item}], in "
            "place of the rest of its queue",
            ("option", "add"): "Add {items}[, from {start_item},] to the queue of {players}",
        },
        needs=(Cap.CONTROL_PLAYBACK,),
        aliases={"uri": "media", "radio": "radio_mode"},
        sound=Sound.CHOOSES,
        opens="media",
        loses=Risk.QUEUE_REPLACED,
        expects=_PLAYED,
    ),
    _edit(
        "player_queues/transfer",
        "Move the queue of {source_queue_id} to {target_queue_id}",
        needs=(Cap.CONTROL_PLAYBACK,),
        sound=Sound.TRANSFERS,
        loses=Risk.TARGET_REPLACED,
        expects=Expectation(_transferred, SLOW_START, adds_up=True),
        undo=UndoKind.TRANSFER,
    ),
    _move(
        "player_queues/move_item",
        "Move {rows} by {pos_shift} places in the queue of {players}",
        {
            ("pos_shift", 0): "Make {rows} the next to play on {players}",
            ("pos_shift", 1): "Move {rows} one place later in the queue of {players}",
            ("pos_shift", -1): "Move {rows} one place earlier in the queue of {players}",
        },
        # MA raises for a row that is locked, but ignores a destination that is out of range.
        expects=Expectation(
            _moved,
            wait=0,
            reads_rows=True,
            if_unmet="Music Assistant did not move the item there: it can only move among the "
            "upcoming ones.",
        ),
    ),
    _move(
        "player_queues/move_item_end",
        "Move {rows} to the end of the queue of {players}",
    ),
    _remove(
        "player_queues/clear",
        "Clear the queue of {players} ({rows})",
        rows=RowArgument("queue", "", "remove"),
        expects=Expectation(_cleared),
    ),
    _remove(
        "player_queues/delete_item",
        "Remove {rows} from the queue of {players}",
        rows=RowArgument("queue", "item_id_or_index", "remove"),
    ),
)
