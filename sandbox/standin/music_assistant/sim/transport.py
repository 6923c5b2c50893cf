"""Playback commands addressed to a player. They go to its leader, and from there to the queue."""

import time

from music_assistant_models.auth import Scope
from music_assistant_models.enums import MediaType, PlaybackState
from music_assistant_models.errors import PlayerCommandFailed, UnsupportedFeaturedException
from music_assistant_models.player import Player, PlayerMedia

from .api import Command
from .player_command import PlayerCommands, player_command


class Transport(PlayerCommands):
    """Serves transport, announcements and sources."""

    @player_command("play", to_leader=True)
    async def play(self, player_id: str) -> None:
        """Start or unpause playback on a player."""
        if self._lead(player_id).playback_state is PlaybackState.PLAYING:
            return
        if queue_id := self._queue_id(player_id):
            await self.mass.player_queues.playback.play(queue_id)
        else:
            self._set_external(player_id, PlaybackState.PLAYING)

    @player_command("pause", to_leader=True)
    async def pause(self, player_id: str) -> None:
        """Pause playback on a player."""
        if queue_id := self._queue_id(player_id):
            await self.mass.player_queues.playback.pause(queue_id)
        else:
            self._set_external(player_id, PlaybackState.PAUSED)

    @player_command("play_pause", to_leader=True)
    async def play_pause(self, player_id: str) -> None:
        """Toggle a player between playing and paused."""
        lead = self._lead(player_id)
        playing = lead.playback_state is PlaybackState.PLAYING
        await (self.pause if playing else self.play)(lead.player_id)

    @player_command("stop", to_leader=True)
    async def stop(self, player_id: str) -> None:
        """Stop playback on a player."""
        if queue_id := self._queue_id(player_id):
            await self.mass.player_queues.playback.stop(queue_id)
        else:
            self._lead(player_id).playback_state = PlaybackState.IDLE

    @player_command("resume", to_leader=True)
    async def resume(
        self, player_id: str, source: str | None = None, media: PlayerMedia | None = None
    ) -> None:
        """Pick up what a player was last playing."""
        lead = self._lead(player_id)
        source = self.mass.player_queues.queue_id_for(source or lead.active_source or player_id)
        if self.mass.player_queues.get(source):
            await self.mass.player_queues.playback.resume(source)
            return
        if media:
            lead.current_media = media
        lead.powered, lead.active_source = True, source
        lead.playback_state = PlaybackState.PLAYING

    @player_command("seek", to_leader=True)
    async def seek(self, player_id: str, position: int) -> None:
        """Jump to a position in what a player is playing."""
        await self.mass.player_queues.playback.seek(self._require_queue(player_id), position)

    @player_command("next", to_leader=True)
    async def next_track(self, player_id: str) -> None:
        """Skip to the next track on a player."""
        await self.mass.player_queues.playback.next(self._require_queue(player_id))

    @player_command("previous", to_leader=True)
    async def previous_track(self, player_id: str) -> None:
        """Go back to the previous track on a player."""
        await self.mass.player_queues.playback.previous(self._require_queue(player_id))

    @player_command("play_announcement")
    async def play_announcement(
        self,
        player_id: str,
        url: str | None = None,
        pre_announce: bool | None = None,
        volume_level: int | None = None,
        pre_announce_url: str | None = None,
        message: str | None = None,
        tts_engine: str | None = None,
        language: str | None = None,
    ) -> None:
        """Play a short announcement over whatever is playing."""
        if bool(url) == bool(message):
            raise PlayerCommandFailed("An announcement is either a web address or a message")
        if url and not url.startswith("http"):
            raise PlayerCommandFailed("An announcement must be a web address")
        level = self.players.get_announcement_volume(player_id, volume_level)
        # No audio is played, so the state keeps the only trace of it.
        self.players.require(player_id).device.extra_attributes |= {
            "announcement_message": message,
            "announcement_volume": level,
            "announcement_time": time.time(),
        }

    @player_command("select_source")
    async def select_source(self, player_id: str, source: str | None) -> None:
        """Switch a player to another input.

        :param source: An id from the player's source list; none for its own queue.
        """
        speaker, source = self.players.require(player_id), source or player_id
        device = speaker.device
        if self.players.leader(speaker) is not speaker:
            raise PlayerCommandFailed(f"{device.name} is in a group")
        source = self.mass.player_queues.queue_id_for(source)
        is_queue = self.mass.player_queues.get(source) is not None
        if not is_queue and source not in [each.id for each in device.source_list]:
            raise PlayerCommandFailed(f"{device.name} has no source {source}")
        if source != device.active_source:
            device.active_source, device.current_media = source, None
            device.playback_state = PlaybackState.IDLE if is_queue else PlaybackState.PLAYING

    @Command("players/add_currently_playing_to_favorites", Scope.LIBRARY_WRITE)
    async def add_currently_playing_to_favorites(self, player_id: str) -> None:
        """Make the track that a player is playing a favorite."""
        music, media = self.mass.music, self._lead(player_id).current_media
        if queue_id := self._queue_id(player_id):
            item = self.mass.player_queues.require(queue_id).queue.current_item
            if item and item.media_type is not MediaType.RADIO:
                return await music.add_item_to_favorites(item.uri)
        elif (
            media
            and media.title
            and (track := await music.finder.get_track_by_name(media.title, media.artist))
        ):
            return await music.add_item_to_favorites(track)
        raise PlayerCommandFailed("No current item to add to favorites")

    def _lead(self, player_id: str) -> Player:
        return self.players.leader(self.players.require(player_id)).device

    def _queue_id(self, player_id: str) -> str | None:
        queue = self.mass.player_queues.get(str(self._lead(player_id).active_source))
        return queue.queue_id if queue else None

    def _require_queue(self, player_id: str) -> str:
        if queue_id := self._queue_id(player_id):
            return queue_id
        raise UnsupportedFeaturedException("The active source does not support this")

    def _set_external(self, player_id: str, state: PlaybackState) -> None:
        lead = self._lead(player_id)
        if not any(s.id == lead.active_source and s.can_play_pause for s in lead.source_list):
            raise PlayerCommandFailed("The active source does not support play and pause")
        lead.playback_state = state
