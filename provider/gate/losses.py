"""Treat a step as a deletion if it would destroy what undo cannot bring back."""

from collections.abc import Awaitable, Callable

from ..policy.capabilities import QUERIES
from ..specs.spec import Risk
from . import losses_library as library
from . import losses_queues as queues
from .bind.updates import bind_update
from .context import CallContext
from .losses_genres import find_replaced_image
from .own import Change, Created
from .plan import BoundStep, Loss
from .reader import GateReader

_FINDERS: dict[Risk, Callable[[CallContext, BoundStep], Awaitable[list[Loss]]]] = {
    Risk.QUEUE_REPLACED: queues.by_playing,
    Risk.TARGET_REPLACED: queues.by_transfer,
    Risk.PROGRESS_REPLACED: library.by_marking,
    Risk.PLAYS_ERASED: library.by_marking,
    Risk.MAPPING_TAKEN: library.by_mapping,
    Risk.RECORD_UPDATED: bind_update,
    Risk.RECORD_REFRESHED: library.by_refresh,
    Risk.NAMESAKE_MERGED: library.by_matching,
    Risk.GENRE_REPLACED: library.by_adding_genre,
    Risk.STREAM_RENAMED: library.by_adding_stream,
    Risk.BOOKMARK_RENAMED: library.by_bookmark,
    Risk.IMAGE_REPLACED: find_replaced_image,
    Risk.RULES_REPLACED: library.by_rules,
}


async def bind_losses(context: CallContext, step: BoundStep) -> None:
    """Note what the step destroys for good, and add the capabilities that deleting it needs."""
    if not isinstance(risk := step.spec.loses, Risk):
        return
    if isinstance(step.arguments.get("item_id"), Created):
        return  # An item that an earlier step creates has nothing to lose.
    losses = await _FINDERS[risk](context, step)
    if losses and not (
        all(each.may_be_undone for each in losses) and await _is_journalled(context, step)
    ):
        for loss in losses:
            step.loses.append(loss.text)
            step.need(loss.capability)


async def _is_journalled(context: CallContext, step: BoundStep) -> bool:
    recorder, change = context.services.recorder, Change(step.command, step.arguments)
    return recorder is not None and await recorder.covers(GateReader(context, QUERIES), change)
