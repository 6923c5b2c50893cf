"""When each player was last paused. MA keeps no such time, and stops a pause after 30 seconds."""

import time
from typing import Any

from music_assistant.mass import MusicAssistant
from music_assistant_models.enums import EventType
from music_assistant_models.event import MassEvent

from .context import unfiltered
from .interface import Remove
from .queue_ids import get_client_queue_id


class PauseTimes:
    """Watches players fall silent. A stop counts too, since many speakers cannot pause."""

    def __init__(self, mass: MusicAssistant) -> None:
        self._mass = mass
        self._playing: set[str] = set()
        self._silent_since: dict[str, tuple[float, str | None]] = {}  # and at which row

    def watch(self) -> Remove:
        """Start watching."""

        def updated(event: MassEvent) -> None:
            unfiltered(lambda: self._look(self._mass.players.get_player(event.object_id or "")))

        unfiltered(lambda: [*map(self._look, self._mass.players.all_players())])
        remove: Remove = self._mass.subscribe(updated, EventType.PLAYER_UPDATED)
        return remove

    def of(self, player: Any, queue: Any) -> float | None:
        """Return when a player fell silent, if it still has something of its own to resume."""
        state = player.state.playback_state.value
        if state == "playing" or not self._is_on_its_own(player, queue):
            return None
        since, row = self._silent_since.get(player.player_id, (None, None))
        if queue is None:
            return since if state == "paused" else None
        if queue.current_item is None or queue.ended:
            return None
        if row == queue.current_item.queue_item_id:
            return since
        return 0 if state == "paused" else None  # before the plugin started

    def _look(self, player: Any) -> None:
        if player is None:
            return
        player_id, state = player.player_id, player.state.playback_state.value
        queue = self._mass.players.get_active_queue(player)
        was_playing = player_id in self._playing
        self._playing.discard(player_id)
        if state == "playing" and self._is_on_its_own(player, queue):
            self._playing.add(player_id)
        if state == "playing" or (state == "idle" and queue is None):
            self._silent_since.pop(player_id, None)
        elif was_playing:
            row = queue.current_item.queue_item_id if queue and queue.current_item else None
            self._silent_since[player_id] = (time.time(), row)

    def _is_on_its_own(self, player: Any, queue: Any) -> bool:
        queue_owner = queue and get_client_queue_id(self._mass, queue.queue_id)
        leaders = {player.state.synced_to, player.state.active_group, queue_owner}
        return leaders <= {None, player.player_id}
