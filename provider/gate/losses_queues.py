"""The rows that playing, a transfer or the departure of a leader takes out of a queue."""

from ..host.interface import MediaRef, QueueRecord
from ..policy.capabilities import Capability
from ..specs.handovers import get_handovers
from ..text.quoting import counted, quoted
from .bind.playable import require_playable
from .bind.uris import library_item, makes_mixes, uri_of
from .context import CallContext
from .plan import BoundStep, Loss


async def by_playing(context: CallContext, step: BoundStep) -> list[Loss]:
    """Find the rows that `play_media` replaces, and refuse to replace them with nothing."""
    queue = await context.records.queue(step.arguments.get("queue_id", ""))
    if not (queue and queue.size):
        return []
    # MA selects a live source on the player, and leaves the queue as it is.
    if any(each.media_type == "audio_source" for each in step.media):
        return []
    option = step.arguments.get("option") or await _get_default_option(context, step, queue)
    # A queue that has ended is emptied by all but an addition to its end.
    if option == "replace" or (queue.has_ended and option != "add"):
        await require_playable(context, step)
        return _rows(context, queue, queue.size)
    # With any option, an endless mix replaces the upcoming rows of a queue that is not one yet.
    if option == "replace_next" or (not queue.is_mix and await _has_mix(context, step)):
        return _rows(context, queue, queue.size - queue.first_movable)
    return []


async def by_transfer(context: CallContext, step: BoundStep) -> list[Loss]:
    """Find the rows of the target's own queue, which it keeps even while it follows a group.

    When a leader leaves its group, MA chooses the target among the members.
    """
    if target := step.arguments.get("target_queue_id"):
        targets = [target] if target != step.arguments["source_queue_id"] else []
    else:
        handovers = get_handovers(context.all_players, step.arguments)
        targets = [member for members in handovers.values() for member in members]
    queues = [await context.records.queue(each) for each in targets]
    return [loss for queue in queues if queue for loss in _rows(context, queue, queue.size)]


async def _get_default_option(context: CallContext, step: BoundStep, queue: QueueRecord) -> str:
    """MA's settings choose by the first item's type. Where they do not say, assume the worst."""
    shape = await context.host.home.config_shape("core", "player_queues")
    kind = next((each.media_type for each in step.media), "unknown")
    key = f"default_enqueue_option_{'live_sources' if kind == 'radio' else kind}"
    option = str((shape.plain_values if shape else {}).get(key) or "replace")
    if option == "auto":
        return "replace" if queue.state == "idle" else "play"
    return option


async def _has_mix(context: CallContext, step: BoundStep) -> bool:
    for ref in step.media:
        if ref.media_type in ("playlist", "radio") and await _is_mix(context, ref):
            return True
    return False


async def _is_mix(context: CallContext, ref: MediaRef) -> bool:
    if makes_mixes(context, ref.source):
        return True
    # Looking up a web address would fetch it before anything is decided.
    if "://" in ref.item_id:
        return False
    record = await library_item(context, ref) or await context.records.item(uri_of(ref))
    return record is not None and record.is_dynamic


def _rows(context: CallContext, queue: QueueRecord, count: int) -> list[Loss]:
    rows = counted(count, "item") if context.may_read(Capability.QUERY_QUEUE) else "the items"
    may_name = context.may_read(Capability.QUERY_PLAYERS)
    name = context.all_players[queue.id].name if may_name else queue.id
    text = f"{rows} in the queue of {quoted(name)}"
    return [Loss(Capability.DELETE_QUEUE, text, may_be_undone=True)] if count > 0 else []
