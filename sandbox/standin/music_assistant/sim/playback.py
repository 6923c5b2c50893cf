"""Playing a queue: starting rows, moving between them, and the passing of time."""

import asyncio
import time
from contextlib import suppress
from typing import TYPE_CHECKING

from music_assistant_models.auth import Scope
from music_assistant_models.enums import EventType, PlaybackState
from music_assistant_models.errors import (
    InvalidCommand,
    MediaNotFoundError,
    MusicAssistantError,
    QueueEmpty,
)
from music_assistant_models.media_items import Track
from music_assistant_models.player_queue import PlayerQueue

from .api import Command
from .autoplay import schedule_autoplay
from .grouping import acquire
from .models import build
from .queue_data import QueueData
from .streams import stream_details

if TYPE_CHECKING:
    from .queues import PlayerQueuesController

# The next row counts as buffered once the current one has this little left.
BUFFER_SECONDS = 30
PAUSE_TIMEOUT = 30
SKIP_DELAY = 0.25  # 1 second in MA


def control(name: str) -> Command:
    """Declare `player_queues/<name>`."""
    return Command(f"player_queues/{name}", Scope.QUEUES_CONTROL, user=True)


class Playback:
    """Serves a queue's transport."""

    def __init__(self, queues: PlayerQueuesController) -> None:
        self._queues = queues
        self._mass = queues.mass

    @control("play_index")
    async def play_index(
        self, queue_id: str, index: int | str, seek_position: int = 0, fade_in: bool = False
    ) -> None:
        """Play one of the items in a queue.

        :param index: The item's index, counted from 0, or its queue item id.
        :param seek_position: Where to start, in seconds.
        """
        data = self._queues.require(queue_id)
        await self.start_item(data, data.find_index(index), seek_position or None)

    @control("play")
    async def play(self, queue_id: str) -> None:
        """Start or unpause a queue."""
        data = self._queues.require(queue_id)
        if data.queue.active and data.speaker.device.playback_state is PlaybackState.PAUSED:
            data.speaker.device.playback_state = PlaybackState.PLAYING
            await self._mass.players.wait_for_report()
        else:
            await self.resume_queue(data)

    @control("pause")
    async def pause(self, queue_id: str) -> None:
        """Pause a queue."""
        self._queues.require(queue_id).halt(PlaybackState.PAUSED)

    @control("play_pause")
    async def play_pause(self, queue_id: str) -> None:
        """Toggle a queue between playing and paused."""
        queue = self._queues.get(queue_id)
        playing = queue and queue.state is PlaybackState.PLAYING
        await (self.pause if playing else self.play)(queue_id)

    @control("stop")
    async def stop(self, queue_id: str) -> None:
        """Stop a queue. It keeps its items and its position."""
        self._queues.require(queue_id).halt(PlaybackState.IDLE)

    @control("resume")
    async def resume(self, queue_id: str, fade_in: bool | None = None) -> None:
        """Play a queue from where it left off."""
        await self.resume_queue(self._queues.require(queue_id))

    @control("next")
    async def next(self, queue_id: str) -> None:
        """Skip to the next item in a queue. At its end, nothing happens."""
        data = self._require_active(queue_id)
        if (index := data.get_next_index(is_skip=True)) is not None:
            self._start_skip(data, index)

    @control("previous")
    async def previous(self, queue_id: str) -> None:
        """Go back one item in a queue, or restart an item that is past its fifth second."""
        data = self._require_active(queue_id)
        if (index := data.queue.current_index) is not None:
            self._start_skip(data, max(0, index - (data.queue.corrected_elapsed_time < 5)))

    @control("skip")
    async def skip(self, queue_id: str, seconds: int = 10) -> None:
        """Jump forward or back within the current item."""
        queue = self._require_active(queue_id).queue
        distance = min(seconds, _seconds_left(queue) - 1)
        await self.seek(queue_id, int(queue.corrected_elapsed_time + distance))

    @control("seek")
    async def seek(self, queue_id: str, position: int = 10) -> None:
        """Jump to a position in the current item, and play from there."""
        data = self._require_active(queue_id)
        queue = data.queue
        if not queue.current_item or queue.current_index is None:
            raise InvalidCommand(f"Queue {queue.display_name} has nothing loaded")
        if not queue.current_item.duration:
            raise InvalidCommand("An item without a duration cannot be sought")
        if position > queue.current_item.duration:
            raise InvalidCommand("The position is past the end of the item")
        await self.start_item(data, queue.current_index, max(0, position))

    async def start_item(self, data: QueueData, index: int, position: float | None = None) -> None:
        """Send a row to the speaker, and wait for its report. No `position` resumes a book."""
        queue, item = data.queue, data.get_item(index)
        if item is None or item.media_item is None:
            raise MediaNotFoundError("No playable item found to start playback")
        players, speaker = self._mass.players, self._mass.players.require(data.speaker.player_id)
        data.cancel_skip()
        if position is None:
            position = (getattr(item.media_item, "resume_position_ms", None) or 0) // 1000
        if isinstance(item.media_item, Track):
            with suppress(MusicAssistantError):  # MA swaps in the library's record when it loads
                media = item.media_item
                row = await self._mass.music.library.resolve(media)
                item.media_item = build(row) if row.in_library else media
        item.streamdetails = stream_details(item)
        data.playing_item, queue.index_in_buffer = item, index
        data.select(index, position)
        self._buffer_ahead(data)
        acquire(players, speaker)
        speaker.device.active_source, speaker.device.current_media = queue.queue_id, None
        schedule_autoplay(data)
        await players.wait_for_report()

    async def resume_queue(self, data: QueueData) -> None:
        """Play a queue from its position, whoever asks."""
        queue = data.queue
        if not queue.items:
            raise QueueEmpty(f"Queue {queue.display_name} is empty")
        position = queue.resume_pos or int(queue.corrected_elapsed_time)
        if queue.state is PlaybackState.PLAYING:
            position = int(queue.corrected_elapsed_time)
        if not queue.current_item or not queue.current_item.duration:
            position = 0
        await self.start_item(
            data, 0 if queue.ended else queue.current_index or 0, position or None
        )

    def run_clock(self, data: QueueData) -> None:
        """Advance a queue's time for as long as it plays, and stop it after a long pause."""
        task_id = f"clock_{data.queue.queue_id}"
        self._mass.create_task(self._tick, data, task_id=task_id, abort_existing=True)

    def _require_active(self, queue_id: str) -> QueueData:
        data = self._queues.require(queue_id)
        if not data.queue.active:
            raise InvalidCommand(f"Queue {queue_id} is not active")
        return data

    def _start_skip(self, data: QueueData, index: int) -> None:
        """Show the row at once, and play it after a delay in which more skips may arrive."""
        data.transitioning = True
        data.select(index)
        task_id = f"skip_{data.queue.queue_id}"
        self._mass.call_later(SKIP_DELAY, self.start_item, data, index, task_id=task_id)

    def _buffer_ahead(self, data: QueueData) -> None:
        next_index = data.get_next_index()
        if next_index is not None and _seconds_left(data.queue) < BUFFER_SECONDS:
            data.queue.index_in_buffer = next_index
            data.queue.last_locked_index = data.locked_index

    async def _tick(self, data: QueueData) -> None:
        queue = data.queue
        if queue.state is PlaybackState.PAUSED:
            await asyncio.sleep(PAUSE_TIMEOUT)
            data.halt(PlaybackState.IDLE)
        while queue.state is PlaybackState.PLAYING:
            await asyncio.sleep(min(1, max(0.1, _seconds_left(queue))))
            if data.speaker.device.playback_state is not PlaybackState.PLAYING:
                continue  # its report is on the way
            queue.elapsed_time = queue.corrected_elapsed_time
            queue.elapsed_time_last_updated = time.time()
            self._mass.signal_event(
                EventType.QUEUE_TIME_UPDATED, queue.queue_id, queue.elapsed_time
            )
            self._buffer_ahead(data)
            if _seconds_left(queue) <= 0:
                await self._finish_item(data)

    async def _finish_item(self, data: QueueData) -> None:
        if (item := data.queue.current_item) and item.media_item:
            await self._mass.music.history.mark_item_played(
                item.media_item,
                userid=item.userid,
                queue_id=data.speaker.player_id,
                user_initiated=False,
            )
        if (index := data.get_next_index()) is not None:
            await self.start_item(data, index)
        else:
            data.mark_ended()


def _seconds_left(queue: PlayerQueue) -> float:
    item = queue.current_item
    return item.duration - queue.corrected_elapsed_time if item and item.duration else float("inf")
