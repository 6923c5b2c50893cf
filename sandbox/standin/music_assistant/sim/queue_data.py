"""One queue: its rows, its position, and the operations that the commands share."""

import random
import time
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from music_assistant_models.enums import EventType, PlaybackState, PlayerType, RepeatMode
from music_assistant_models.errors import InvalidCommand, InvalidDataError
from music_assistant_models.player_queue import PlayerQueue
from music_assistant_models.queue_item import QueueItem

from .grouping import release
from .rooms import Speaker
from .store import Row

if TYPE_CHECKING:
    from music_assistant.mass import MusicAssistant


@dataclass(eq=False)
class QueueData:
    """A queue's rows change at once; its `state` follows what its player reports."""

    mass: MusicAssistant
    speaker: Speaker
    queue: PlayerQueue
    items: list[QueueItem] = field(default_factory=list)
    transitioning: bool = False  # from a skip until the speaker gets the new row
    playing_item: QueueItem | None = None  # the row that the speaker was last sent
    autoplay_requested: bool = True
    autoplay_seeds: list[Row] = field(default_factory=list)
    userid: str | None = None
    rng: random.Random = field(default_factory=lambda: random.Random(7))  # noqa: S311

    @property
    def locked_index(self) -> int | None:
        """The last row that cannot be moved or removed."""
        queue = self.queue
        if queue.ended or queue.current_index is None:
            return None
        is_idle = queue.state is PlaybackState.IDLE
        return max(queue.current_index, 0 if is_idle else queue.index_in_buffer or 0)

    @property
    def next_free_index(self) -> int:
        """The index of the first row that can be changed."""
        return 0 if self.locked_index is None else self.locked_index + 1

    def get_item(self, index: int | None) -> QueueItem | None:
        """Return the row at `index`, if there is one."""
        return self.items[index] if index is not None and index < len(self.items) else None

    def find_index(self, item_id_or_index: int | str) -> int:
        """Return the index of a row."""
        if isinstance(item_id_or_index, int):
            return item_id_or_index
        for index, item in enumerate(self.items):
            if item.queue_item_id == item_id_or_index:
                return index
        raise InvalidDataError(f"Item {item_id_or_index} not found in queue")

    def find_editable_index(self, item_id_or_index: int | str) -> int:
        """Return the index of a row that is neither played nor buffered."""
        if (index := self.find_index(item_id_or_index)) < self.next_free_index:
            message = f"Row {index} is played or buffered, so it can not be moved or removed"
            raise InvalidCommand(message, translation_key="queue_item_not_editable")
        return index

    def find_autoplay_index(self) -> int:
        """Return the index of the first upcoming row that autoplay added, or else the length."""
        indexes = range(self.next_free_index, len(self.items))
        return next((i for i in indexes if self.items[i].added_by_autoplay), len(self.items))

    def get_next_index(self, *, is_skip: bool = False) -> int | None:
        """Return the index that follows the current one. A skip leaves a repeated track."""
        queue = self.queue
        if queue.current_index is None or not queue.items:
            return None
        if queue.repeat_mode is RepeatMode.ONE and not is_skip:
            return queue.current_index
        if queue.current_index + 1 < queue.items:
            return queue.current_index + 1
        return 0 if queue.repeat_mode is RepeatMode.ALL else None

    def select(self, index: int | None, position: float = 0) -> None:
        """Make a row the current one, without playing it."""
        queue = self.queue
        queue.current_index, queue.current_item = index, self.get_item(index)
        queue.resume_pos, queue.ended = 0, False
        queue.elapsed_time, queue.elapsed_time_last_updated = position, time.time()
        self.signal()

    def set_items(self, items: list[QueueItem]) -> None:
        """Replace the rows."""
        self.items, self.queue.items = items, len(items)
        self.signal()
        self.mass.signal_event(EventType.QUEUE_ITEMS_UPDATED, self.queue.queue_id, self.queue)

    def clear(self) -> None:
        """Remove the rows and the position, and keep the options."""
        queue = self.queue
        queue.shuffle_enabled &= not queue.is_dynamic
        queue.is_dynamic, queue.sources, queue.index_in_buffer = False, [], None
        self.select(None)
        self.set_items([])

    def take_over(self, source: QueueData) -> None:
        """Move the rows, position and options of `source` here, and stop it."""
        source.halt(PlaybackState.IDLE)
        for name in (
            "repeat_mode",
            "shuffle_enabled",
            "is_dynamic",
            "sources",
        ):
            setattr(self.queue, name, getattr(source.queue, name))
        self.autoplay_requested, self.userid = source.autoplay_requested, source.userid
        self.autoplay_seeds, self.queue.index_in_buffer = source.autoplay_seeds, None
        items, index, position = source.items, source.queue.current_index, source.queue.resume_pos
        source.clear()
        for item in items:
            item.queue_id = self.queue.queue_id
        self.set_items(items)
        self.select(index, position)
        self.queue.resume_pos = position

    def halt(self, state: PlaybackState) -> None:
        """Pause or stop. This cancels a pending skip, and a stop dissolves a permanent group."""
        queue, device = self.queue, self.speaker.device
        was_skipping = self.cancel_skip()
        if not queue.active or device.playback_state is PlaybackState.IDLE:
            return
        if was_skipping and self.playing_item in self.items:
            self.select(self.items.index(self.playing_item))
        queue.resume_pos = int(queue.corrected_elapsed_time)
        device.playback_state = state
        if state is PlaybackState.IDLE and self.speaker.type is PlayerType.GROUP:
            release(self.mass.players, self.speaker)
        self.mass.players.changed()

    def mark_ended(self) -> None:
        """Stop at the end of the last row."""
        self.halt(PlaybackState.IDLE)
        self.select(len(self.items) - 1)
        self.queue.ended, self.queue.index_in_buffer = True, None
        self.signal()

    def cancel_skip(self) -> bool:
        """Cancel a pending skip, and return whether there was one."""
        self.mass.cancel_timer(f"skip_{self.queue.queue_id}")
        was_skipping, self.transitioning = self.transitioning, False
        return was_skipping

    def signal(self) -> None:
        """Update the derived fields, and announce the queue's state."""
        queue = self.queue
        queue.next_item = self.get_item(self.get_next_index())
        queue.last_locked_index = self.locked_index
        queue.autoplay_enabled = self.autoplay_requested and queue.repeat_mode is RepeatMode.OFF
        self.mass.signal_event(EventType.QUEUE_UPDATED, queue.queue_id, queue)
        self.mass.players.changed()
