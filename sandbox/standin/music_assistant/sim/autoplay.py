"""Similar tracks: those that autoplay appends near a queue's end, and those of an endless mix."""

import asyncio
import itertools
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from music_assistant_models.enums import MediaType
from music_assistant_models.media_items import MediaItemMetadata, Track
from music_assistant_models.queue_item import QueueItem

from music_assistant.helpers import queue_ids

from .models import build_all
from .queue_data import QueueData
from .store import STREAM, Row

if TYPE_CHECKING:
    from music_assistant.mass import MusicAssistant

_REFILL_DELAY = 5
_MIN_REMAINING = 5
_BATCH_SIZE = 25
_sort_indexes = itertools.count()


async def build_queue_items(
    data: QueueData, media: Sequence[Any], user_id: str | None
) -> list[QueueItem]:
    """Return a new queue row for each media item."""

    def build_items() -> list[QueueItem]:
        items: list[QueueItem] = []
        for media_item in media:
            item = queue_ids.QueueItem.from_media_item(data.queue.queue_id, media_item)
            item.sort_index, item.userid = next(_sort_indexes), user_id
            if isinstance(media_item, Track):
                media_item.metadata = MediaItemMetadata()
            items.append(item)
        return items

    return await asyncio.to_thread(build_items) if len(media) > 50 else build_items()


async def find_similar_tracks(mass: MusicAssistant, seed: Row) -> list[Any]:
    """Return the streaming service's tracks that are like `seed`."""
    return await build_all(await mass.music.tracks.similar_rows(seed, _BATCH_SIZE), STREAM)


def schedule_autoplay(data: QueueData) -> None:
    """Append tracks after a delay, if autoplay is on and few rows remain."""
    queue = data.queue
    is_low = queue.current_index is not None and queue.items - queue.current_index < _MIN_REMAINING
    if is_low and queue.autoplay_enabled and not queue.is_dynamic:
        task_id = f"autoplay_{queue.queue_id}"
        data.mass.call_later(_REFILL_DELAY, _append_tracks, data, task_id=task_id)


def remove_autoplay_items(data: QueueData) -> None:
    """Remove the upcoming rows that autoplay added."""
    start = data.next_free_index
    upcoming = [item for item in data.items[start:] if not item.added_by_autoplay]
    data.set_items(data.items[:start] + upcoming)


async def _append_tracks(data: QueueData) -> None:
    ends_in_track = data.items and data.items[-1].media_type is MediaType.TRACK
    if not (data.queue.autoplay_enabled and data.autoplay_seeds and ends_in_track):
        return
    tracks = await find_similar_tracks(data.mass, data.autoplay_seeds[-1])
    library = data.mass.music.library
    tracks = tracks or await build_all(await library.page("track", [], limit=_BATCH_SIZE))
    queued = {item.media_item.name for item in data.items if item.media_item}
    tracks = [track for track in tracks if track.name not in queued]
    items = await build_queue_items(data, tracks, data.userid)
    for item in items:
        item.added_by_autoplay = True
    data.set_items(data.items + items)
