"""Power and groups."""

from music_assistant_models.auth import Scope
from music_assistant_models.enums import PlaybackState, PlayerFeature, PlayerType
from music_assistant_models.errors import (
    InvalidDataError,
    UnsupportedFeaturedException,
)
from music_assistant_models.unique_list import UniqueList

from music_assistant.controllers.webserver.helpers.auth_middleware import (
    get_current_user,
    has_player_access,
)

from . import rooms
from .api import Command
from .player_command import PlayerCommands, player_command
from .players import PlayerController, can_join
from .rooms import Speaker

CONTROL, CONFIGURE = Scope.PLAYERS_CONTROL, Scope.CONFIG_PLAYERS_WRITE


class Grouping(PlayerCommands):
    """Serves the commands that power, group and merge players."""

    @player_command("power")
    async def power(self, player_id: str, powered: bool) -> None:
        """Turn a player on or off. Turning it off stops it and takes it out of its group."""
        speaker = self.players.require(player_id)
        if not powered:
            await self.ungroup(player_id)
            silence(speaker)
        if speaker.type is not PlayerType.GROUP:
            speaker.device.powered = powered

    @Command("players/cmd/set_members", CONTROL)
    async def set_members(
        self,
        target_player: str,
        player_ids_to_add: list[str] | None = None,
        player_ids_to_remove: list[str] | None = None,
    ) -> None:
        """Add players to a group, or take them out. Those that cannot join are skipped."""
        added, removed = player_ids_to_add or [], player_ids_to_remove or []
        if added or not removed:
            for player_id in (target_player, *added):
                self.players.check_access(player_id)
        if not has_player_access(get_current_user(), target_player):
            for player_id in removed:
                self.players.check_access(player_id)
        await self.change_members(target_player, added, removed)

    async def change_members(self, leader_id: str, added: list[str], removed: list[str]) -> None:
        """Do `set_members` without its access checks."""
        players, leader = self.players, self.players.require(leader_id)
        if leader.device.active_group:
            leader = players.leader(leader)
        if PlayerFeature.SET_MEMBERS not in leader.device.supported_features:
            raise UnsupportedFeaturedException(f"{leader.display_name} cannot change its members")
        if leader.player_id in removed:
            await self._remove_leader(leader, removed)
            return
        for member in map(players.get_player, added):
            if (
                member
                and member is not leader
                and can_join(member)
                and not member.device.group_members
            ):
                join(players, leader, member)
        for member in map(players.get_player, removed):
            if member and member.player_id in leader.device.group_members:
                _drop(leader, member)
        players.changed()

    @player_command("group")
    async def group(self, player_id: str, target_player: str) -> None:
        """Make a player join another, so that both play the same."""
        await self.set_members(target_player, [player_id])

    @Command("players/cmd/group_many", CONTROL)
    async def group_many(self, target_player: str, child_player_ids: list[str]) -> None:
        """Make several players join another."""
        await self.set_members(target_player, child_player_ids)

    @player_command("ungroup")
    async def ungroup(self, player_id: str) -> None:
        """Take a player out of its group. A leader hands its queue to a member."""
        speaker = self.players.require(player_id)
        leader = self.players.leader(speaker)
        if leader.type is PlayerType.GROUP:
            self.mass.player_queues.require_unchecked(leader.queue_id).halt(PlaybackState.IDLE)
            release(self.players, leader)
        elif leader.device.group_members:
            await self.change_members(leader.player_id, [], [player_id])

    @Command("players/cmd/ungroup_many", CONTROL)
    async def ungroup_many(self, player_ids: list[str]) -> None:
        """Take several players out of their groups."""
        for player_id in player_ids:
            await self.ungroup(player_id)

    @Command("players/merge", CONFIGURE)
    async def merge(self, player_id: str, target_player: str) -> None:
        """Merge two players that are one device. The id of the first keeps working."""
        speakers = filter(None, map(self.players.get_player, (player_id, target_player)))
        if len({each.device.provider for each in speakers} - {rooms.GROUP_PROVIDER}) != 2:
            raise InvalidDataError("Only single players of two providers can be merged")
        await self.ungroup(player_id)
        self.players.discard(self.players.require(player_id))
        self.players.merged_ids[player_id] = target_player

    async def _remove_leader(self, leader: Speaker, removed: list[str]) -> None:
        """Dissolve a group. If it was playing or paused, the other members continue as one."""
        queues = self.mass.player_queues
        source = queues.require_unchecked(leader.queue_id)
        rest = [each for each in self.players.members(leader) if each.player_id not in removed]
        release(self.players, leader)
        if rest and source.queue.state is not PlaybackState.IDLE:
            was_playing = source.queue.state is PlaybackState.PLAYING
            target = queues.require_unchecked(rest[0].queue_id)
            target.take_over(source)
            for member in rest[1:]:
                join(self.players, rest[0], member)
            if was_playing:
                await queues.playback.resume_queue(target)
        silence(leader)
        await self.players.wait_for_report()


def acquire(players: PlayerController, speaker: Speaker) -> None:
    """Start a speaker on its own queue: it leaves its group, or a group takes its members."""
    leader = players.leader(speaker)
    if speaker.player_id in leader.device.static_group_members:
        release(players, leader)
        silence(leader)
    elif leader is not speaker:
        _drop(leader, speaker)
    speaker.device.powered = True
    speaker.device.playback_state = PlaybackState.PLAYING
    if speaker.type is PlayerType.GROUP:
        for member in players.members(speaker):
            if member is not speaker:
                join(players, speaker, member)


def release(players: PlayerController, speaker: Speaker) -> None:
    """Part a speaker from its leader and from its followers. A group keeps its member list."""
    if speaker.device.synced_to:
        _drop(players.leader(speaker), speaker)
    speaker.device.active_group = None
    for other in players:
        if other.device.synced_to == speaker.player_id:
            _drop(speaker, other)
        elif other.device.active_group == speaker.player_id:
            other.device.active_group = None


def join(players: PlayerController, leader: Speaker, member: Speaker) -> None:
    """Add `member` to `leader`."""
    if players.leader(member) is leader:
        return
    is_group = leader.type is PlayerType.GROUP
    if players.leader(leader) is not leader:
        release(players, leader)
    release(players, member)
    silence(member)
    member.device.powered = True
    member.device.active_group = leader.player_id if is_group else None
    member.device.synced_to = None if is_group else leader.player_id
    if not is_group:
        leader.device.group_members.append(leader.player_id)  # a sync leader lists itself first
    leader.device.group_members.append(member.player_id)


def _drop(leader: Speaker, member: Speaker) -> None:
    left = [each for each in leader.device.group_members if each != member.player_id]
    leader.device.group_members = UniqueList([] if left == [leader.player_id] else left)
    if leader.player_id in (member.device.synced_to, member.device.active_group):
        member.device.synced_to = member.device.active_group = None


def silence(speaker: Speaker) -> None:
    """Stop a speaker, and select its own queue."""
    speaker.device.playback_state = PlaybackState.IDLE
    speaker.device.active_source = speaker.queue_id
