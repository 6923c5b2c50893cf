"""Sleep timers. A group's is held by its leader."""

import time

from music_assistant_models.auth import Scope
from music_assistant_models.enums import PlaybackState, SleepTimerMode
from music_assistant_models.errors import InvalidDataError

from .api import Command
from .player_command import PlayerCommands
from .rooms import Speaker
from .transport import Transport


class SleepTimers(PlayerCommands):
    """Serves `players/sleep_timer/*`."""

    @Command("players/sleep_timer/get", Scope.PLAYERS_READ, user=True)
    def get(self, player_id: str) -> float | None:
        """Return when a player's sleep timer runs out, as a timestamp."""
        return self._holder(player_id).device.sleep_timer_expires_at

    @Command("players/sleep_timer/set", Scope.PLAYERS_CONTROL, user=True)
    def set(
        self,
        player_id: str,
        seconds: int | None = None,
        mode: SleepTimerMode = SleepTimerMode.DURATION,
    ) -> float | None:
        """Set a sleep timer, which stops a player later."""
        speaker, delay = self._holder(player_id), float(seconds or 0)
        if mode is not SleepTimerMode.DURATION:
            queue = self.mass.player_queues.require(speaker.queue_id).queue
            item = queue.current_item if queue.state is not PlaybackState.IDLE else None
            delay = ((item and item.duration) or 0) - queue.corrected_elapsed_time
        if delay <= 0:
            raise InvalidDataError("A sleep timer needs a positive duration")
        self._show(speaker, mode, time.time() + delay)
        self.mass.call_later(delay, self._run_out, speaker, task_id=f"sleep_{speaker.player_id}")
        return speaker.device.sleep_timer_expires_at

    @Command("players/sleep_timer/clear", Scope.PLAYERS_CONTROL, user=True)
    def clear(self, player_id: str) -> None:
        """Cancel a player's sleep timer."""
        speaker = self._holder(player_id)
        self.mass.cancel_timer(f"sleep_{speaker.player_id}")
        self._show(speaker, None, None)

    async def _run_out(self, speaker: Speaker) -> None:
        self._show(speaker, None, None)
        await Transport(self.players).stop(speaker.player_id)

    def _holder(self, player_id: str) -> Speaker:
        leader = self.players.leader(self.players.require(player_id))
        self.players.check_access(player_id)
        self.players.check_access(leader.player_id)
        return leader

    def _show(
        self, speaker: Speaker, mode: SleepTimerMode | None, expires_at: float | None
    ) -> None:
        """The timer is MA's and not the speaker's, so it shows at once."""
        for player in (speaker.device, speaker.state):
            player.sleep_timer_mode, player.sleep_timer_expires_at = mode, expires_at
