"""Volume and mute."""

from music_assistant_models.enums import PlayerType

from .player_command import PlayerCommands, player_command
from .rooms import Speaker


class Volume(PlayerCommands):
    """Serves the volume commands of rooms and groups."""

    @player_command("volume_set")
    async def volume_set(self, player_id: str, volume_level: int) -> None:
        """Set a player's volume."""
        speaker = self.players.require(player_id)
        if speaker.type is PlayerType.GROUP:
            await self.group_volume(player_id, volume_level)
            return
        self.players.set_volume(speaker, volume_level)
        for leader in self.players:
            if player_id in leader.volume_snapshot:
                leader.volume_snapshot = {}

    @player_command("volume_up")
    async def volume_up(self, player_id: str) -> None:
        """Raise a player's volume by one step."""
        await self.volume_set(player_id, self._add_step(self._level(player_id), 1))

    @player_command("volume_down")
    async def volume_down(self, player_id: str) -> None:
        """Lower a player's volume by one step."""
        await self.volume_set(player_id, self._add_step(self._level(player_id), -1))

    @player_command("volume_mute")
    async def volume_mute(self, player_id: str, muted: bool) -> None:
        """Mute or unmute a player."""
        speaker = self.players.require(player_id)
        if speaker.type is not PlayerType.GROUP:
            speaker.device.volume_muted = muted
        else:
            await self.group_volume_mute(player_id, muted)

    @player_command("group_volume")
    async def group_volume(self, player_id: str, volume_level: int) -> None:
        """Set a group's volume. Its members keep their balance."""
        leader = self._get_group(player_id)
        if not leader.device.group_members:
            await self.volume_set(player_id, volume_level)
            return
        # The balance is that of the first of a series of changes, so it survives a level of 0.
        rooms = {
            room.player_id: room for room in self.players.members(leader) if room.device.powered
        }
        if leader.volume_snapshot.keys() != rooms.keys():
            leader.volume_snapshot = {key: self.players.get_volume(rooms[key]) for key in rooms}
        loudest = max(leader.volume_snapshot.values(), default=0)
        for key, level in leader.volume_snapshot.items():
            self.players.set_volume(rooms[key], _scaled(level, loudest, volume_level))

    @player_command("group_volume_up")
    async def group_volume_up(self, player_id: str) -> None:
        """Raise a group's volume by one step."""
        level = self.players.group_volume(self._get_group(player_id))
        await self.group_volume(player_id, self._add_step(level, 1))

    @player_command("group_volume_down")
    async def group_volume_down(self, player_id: str) -> None:
        """Lower a group's volume by one step."""
        level = self.players.group_volume(self._get_group(player_id))
        await self.group_volume(player_id, self._add_step(level, -1))

    @player_command("group_volume_mute")
    async def group_volume_mute(self, player_id: str, muted: bool) -> None:
        """Mute or unmute every member of a group."""
        for room in self.players.members(self._get_group(player_id)):
            room.device.volume_muted = muted

    def _get_group(self, player_id: str) -> Speaker:
        return self.players.leader(self.players.require(player_id))

    def _level(self, player_id: str) -> int:
        speaker = self.players.require(player_id)
        is_group = speaker.type is PlayerType.GROUP
        return (self.players.group_volume if is_group else self.players.get_volume)(speaker)

    def _add_step(self, level: int, direction: int) -> int:
        """Move a level by one step: the configured one, or 1 to 3, finer near either end."""
        margin = min(level, 100 - level)
        step: int = self.mass.config.get("core/players/values/volume_step", 0)
        return level + direction * (step or (1 if margin < 10 else 2 if margin < 30 else 3))


def _scaled(level: int, start: int, goal: int) -> int:
    """Move a member the same share of its way to 0 or 100 as the loudest one moves."""
    end = 100 if goal > start else 0
    if end == start:
        return level
    return round(level + (end - level) * (goal - start) / (end - start))
