"""`mass.player_queues`. A queue has an internal id of the form `mq_…`, as in MA 2.12."""

import time
from collections.abc import Iterator
from typing import TYPE_CHECKING

from music_assistant_models.auth import Scope
from music_assistant_models.enums import EventType, PlaybackState
from music_assistant_models.errors import PlayerUnavailableError
from music_assistant_models.player_queue import PlayerQueue
from music_assistant_models.queue_item import QueueItem

from music_assistant.helpers import queue_ids

from .api import Command
from .playback import Playback
from .queue_data import QueueData
from .rooms import Speaker

if TYPE_CHECKING:
    from music_assistant.mass import MusicAssistant

READ = Scope.QUEUES_READ


class PlayerQueuesController:
    """Holds one queue for each player."""

    def __init__(self, mass: MusicAssistant) -> None:
        self.mass = mass
        self.playback = Playback(self)
        self._data: dict[str, QueueData] = {}
        self._player_ids: dict[str, str] = {}  # by queue id, those of removed players too

    def __iter__(self) -> Iterator[PlayerQueue]:
        return iter([data.queue for data in self._data.values()])

    @Command("player_queues/all", READ, user=True)
    def list_queues(self) -> tuple[PlayerQueue, ...]:
        """List every player's queue with its state."""
        return tuple(queue for queue in self if self._is_readable(queue.queue_id))

    @Command("player_queues/get", READ, user=True)
    def get_queue(self, queue_id: str) -> PlayerQueue | None:
        """Get one queue's state, with its current and next item."""
        if not self._is_readable(queue_id):
            self.mass.players.check_access(self.player_id_for(queue_id))
        return self.get(queue_id)

    @Command("player_queues/items", READ, user=True)
    def get_queue_items(self, queue_id: str, limit: int = 500, offset: int = 0) -> list[QueueItem]:
        """List the items in a queue, played ones included."""
        self.get_queue(queue_id)
        return self.items(queue_id, limit, offset)

    @Command("player_queues/get_active_queue", READ, user=True)
    def get_active_queue(self, player_id: str) -> PlayerQueue | None:
        """Get the queue that a player is playing from, which in a group is its leader's."""
        self.mass.players.check_access(player_id)
        speaker = self.mass.players.get_player(player_id)
        return self.mass.players.get_active_queue(speaker) if speaker else None

    def get(self, queue_id: str) -> PlayerQueue | None:
        """Return a queue by its internal id, whoever asks."""
        return self._data[queue_id].queue if queue_id in self._data else None

    def items(self, queue_id: str, limit: int = 500, offset: int = 0) -> list[QueueItem]:
        """Return a queue's rows by its internal id, whoever asks."""
        return self._data[queue_id].items[offset:][:limit] if queue_id in self._data else []

    def queue_id_for(self, player_id: str) -> str:
        """Return the internal id of a player's own queue. Any other id is returned unchanged."""
        return {value: key for key, value in self._player_ids.items()}.get(player_id, player_id)

    def player_id_for(self, queue_id: str) -> str:
        """Return the id of the player that owns a queue. Any other id is returned unchanged."""
        return self._player_ids.get(queue_id, queue_id)

    def queue_data_or_none(self, queue_id: str) -> QueueData | None:
        """Return a queue's internal state."""
        return self._data.get(queue_id)

    def require(self, queue_id: str) -> QueueData:
        """Return a queue that the current user may control."""
        self.mass.players.check_access(self.player_id_for(queue_id))
        return self.require_unchecked(queue_id)

    def require_unchecked(self, queue_id: str) -> QueueData:
        """Return a queue, whoever asks. As in MA, the error names the internal id."""
        if queue_id not in self._data:
            raise PlayerUnavailableError(f"Queue {queue_id} is not available")
        return self._data[queue_id]

    def add(self, speaker: Speaker) -> None:
        """Create a speaker's queue."""
        queue = queue_ids.PlayerQueue(speaker.queue_id, False, "", False, 0, autoplay_enabled=True)
        queue.extra_attributes["play_action_in_progress"] = False
        self._data[queue.queue_id] = QueueData(self.mass, speaker, queue)
        self._player_ids[queue.queue_id] = speaker.player_id
        self.mass.signal_event(EventType.QUEUE_ADDED, queue.queue_id, queue)

    def discard(self, queue_id: str) -> None:
        """Forget a queue."""
        self._data.pop(queue_id).cancel_skip()
        self.mass.cancel_task(f"clock_{queue_id}")

    def follow_players(self) -> None:
        """Update every queue from what its player has reported."""
        for data in self._data.values():
            queue, player = data.queue, data.speaker.state
            active = player.active_source == queue.queue_id
            state = player.playback_state if active else PlaybackState.IDLE
            now = active, state, player.name, player.available
            if now == (queue.active, queue.state, queue.display_name, queue.available):
                continue
            queue.elapsed_time = queue.corrected_elapsed_time
            queue.elapsed_time_last_updated = time.time()
            queue.active, queue.state, queue.display_name, queue.available = now
            self.playback.run_clock(data)
            data.signal()

    def _is_readable(self, queue_id: str) -> bool:
        """Return whether one of the current user's players owns the queue or plays from it."""
        speakers = self.mass.players.all_players(return_disabled=True)
        return any(queue_id in (each.queue_id, each.state.active_source) for each in speakers)
