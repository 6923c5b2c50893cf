"""`mass.players`: the speakers, who follows whom, and their delayed reports."""

import asyncio
import copy
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, cast

from music_assistant_models.auth import Scope
from music_assistant_models.config_entries import PlayerConfig
from music_assistant_models.enums import EventType, PlaybackState, PlayerFeature, PlayerType
from music_assistant_models.errors import InsufficientPermissions, PlayerUnavailableError
from music_assistant_models.player_queue import PlayerQueue
from music_assistant_models.unique_list import UniqueList

from music_assistant.controllers.webserver.helpers.auth_middleware import (
    get_current_user,
    has_player_access,
)
from music_assistant.helpers.queue_ids import Player

from .api import Command
from .rooms import Speaker
from .streams import player_media

if TYPE_CHECKING:
    from music_assistant.mass import MusicAssistant

READ = Scope.PLAYERS_READ


class PlayerController:
    """Holds the speakers. Their reported state trails a change by `lag` seconds, if any."""

    def __init__(self, mass: MusicAssistant) -> None:
        self.mass = mass
        self.lag = 0.0
        self._speakers: dict[str, Speaker] = {}
        self._report_task: asyncio.Task[None] | None = None
        self.merged_ids: dict[str, str] = {}

    def __iter__(self) -> Iterator[Speaker]:
        return iter(list(self._speakers.values()))

    def add(self, *speakers: Speaker) -> None:
        """Register speakers, each with a queue."""
        self._speakers |= {speaker.player_id: speaker for speaker in speakers}
        for speaker in speakers:
            self.mass.player_queues.add(speaker)
            self.mass.signal_event(EventType.PLAYER_ADDED, speaker.player_id, speaker.state)
        self._report()

    def discard(self, speaker: Speaker) -> None:
        """Forget a speaker and its queue."""
        del self._speakers[speaker.player_id]
        self.mass.player_queues.discard(speaker.queue_id)
        self.mass.signal_event(EventType.PLAYER_REMOVED, speaker.player_id)
        self.changed()

    def get_player(self, player_id: str, raise_unavailable: bool = False) -> Speaker | None:
        """Return a speaker, whoever asks."""
        return (
            self.require(player_id)
            if raise_unavailable
            else self._speakers.get(self.resolve_player_id(player_id))
        )

    def resolve_player_id(self, player_id: str) -> str:
        """Return the id of the player that `player_id` was merged into, or else `player_id`."""
        return self.merged_ids.get(player_id, player_id)

    def require(self, player_id: str) -> Speaker:
        """Return a speaker that is online and enabled."""
        speaker = self._speakers.get(player_id)
        if not speaker or not speaker.device.available or not speaker.device.enabled:
            raise PlayerUnavailableError(f"Player {player_id} is not available")
        return speaker

    def all_players(
        self,
        return_unavailable: bool = True,
        return_disabled: bool = False,
        provider_filter: str | None = None,
    ) -> list[Speaker]:
        """Return the speakers that the current user may see."""
        user = get_current_user()
        return [
            speaker
            for speaker in self
            if (speaker.state.available or return_unavailable)
            and (speaker.state.enabled or return_disabled)
            and provider_filter in (None, speaker.state.provider)
            and has_player_access(user, speaker.player_id)
        ]

    def check_access(self, player_id: str) -> None:
        """Refuse a player outside the current user's filter."""
        user = get_current_user()
        if user and not has_player_access(user, player_id):
            raise InsufficientPermissions(f"{user.username} has no access to player {player_id}")

    def leader(self, speaker: Speaker) -> Speaker:
        """Return the sync leader or active group that a speaker follows, or else itself."""
        return self._speakers[
            speaker.device.synced_to or speaker.device.active_group or speaker.player_id
        ]

    def members(self, speaker: Speaker) -> list[Speaker]:
        """Return the online rooms that a speaker leads, or else the speaker alone."""
        rooms = [self._speakers[each] for each in speaker.device.group_members]
        return [room for room in rooms if room.device.available] or [speaker]

    def scale_volume_from_device(self, player_id: str, device_volume: int) -> int:
        """Map a level from `min_volume` to `max_volume` onto the range from 0 to 100."""
        lowest, highest = self._get_volume_limits(player_id)
        return (device_volume - lowest) * 100 // max(1, highest - lowest)

    def scale_volume_to_device(self, player_id: str, logical_volume: int) -> int:
        """Map a level from 0 to 100 onto the range from `min_volume` to `max_volume`."""
        lowest, highest = self._get_volume_limits(player_id)
        return lowest + logical_volume * (highest - lowest) // 100

    def get_volume(self, speaker: Speaker) -> int:
        """Return a speaker's level from 0 to 100."""
        level = self.scale_volume_from_device(speaker.player_id, speaker.device.volume_level or 0)
        return max(0, min(100, level))

    def set_volume(self, speaker: Speaker, level: int) -> None:
        """Set a speaker's level, limited to the range from 0 to 100."""
        level = max(0, min(100, level))
        speaker.device.volume_level = self.scale_volume_to_device(speaker.player_id, level)

    def group_volume(self, speaker: Speaker) -> int:
        """Return the loudest level of the powered rooms that a speaker leads."""
        rooms = self.members(speaker)
        return max(
            self.get_volume(room) for room in [r for r in rooms if r.device.powered] or rooms
        )

    def get_active_queue(self, player: Speaker) -> PlayerQueue | None:
        """Return the queue that a speaker reports playing from; None for an external source."""
        return self.mass.player_queues.get(str(player.state.active_source))

    def get_announcement_volume(self, player_id: str, volume_override: int | None) -> int | None:
        """Return an announcement's level. Even a given one is kept within the player's limits."""
        get_value = partial(self.mass.config.get_player_value, player_id)
        level = volume_override
        if level is None:
            if (strategy := get_value("announce_volume_strategy")) == "none":
                return None
            current, value = (
                self.get_volume(self._speakers[player_id]),
                get_value("announce_volume"),
            )
            levels = {"absolute": value, "relative": current + value}
            level = levels.get(strategy, current + current * value // 100)
        return int(
            min(get_value("announce_volume_max"), max(get_value("announce_volume_min"), level))
        )

    def changed(self) -> None:
        """Have the speakers report their state shortly."""
        if not self._report_task:
            self._report_task = self.mass.create_task(self._report_later())

    async def wait_for_report(self) -> None:
        """Have the speakers report their state, and wait until they have."""
        self.changed()
        await asyncio.shield(cast("asyncio.Task[None]", self._report_task))

    async def on_player_config_change(self, config: PlayerConfig, changed_keys: set[str]) -> None:
        """Apply a saved name and enabled flag."""
        if speaker := self._speakers.get(config.player_id):
            speaker.device.name = config.name or speaker.default_name
            speaker.device.enabled = config.enabled
            if not config.enabled:
                speaker.device.playback_state = PlaybackState.IDLE
            self._report()

    @Command("players/all", READ)
    def all_player_states(
        self,
        return_unavailable: bool = True,
        return_disabled: bool = False,
        provider_filter: str | None = None,
    ) -> list[Player]:
        """List the players with their state."""
        found = self.all_players(return_unavailable, return_disabled, provider_filter)
        return [speaker.state for speaker in found]

    @Command("players/get", READ)
    def get_player_state(self, player_id: str, raise_unavailable: bool = False) -> Player | None:
        """Get one player's state by its id."""
        self.check_access(player_id)
        speaker = self.get_player(player_id, raise_unavailable)
        return speaker.state if speaker else None

    @Command("players/get_by_name", READ)
    def get_player_state_by_name(self, name: str) -> Player | None:
        """Get one player's state by its name."""
        for speaker in self:
            if speaker.display_name.lower() == name.strip().lower():
                return self.get_player_state(speaker.player_id)
        return None

    async def _report_later(self) -> None:
        await asyncio.sleep(self.lag)
        self._report_task = None
        self._report()

    def _report(self) -> None:
        updated = []
        for speaker in self:
            if speaker.stuck_at:
                speaker.device = copy.deepcopy(speaker.stuck_at)
        for speaker in self:
            state = self._observe(speaker)
            if state != speaker.state:
                speaker.state = state
                updated.append(speaker)
        self.mass.player_queues.follow_players()
        for speaker in updated:
            self.mass.signal_event(EventType.PLAYER_UPDATED, speaker.player_id, speaker.state)

    def _get_volume_limits(self, player_id: str) -> tuple[int, int]:
        get_value = partial(self.mass.config.get_player_value, player_id)
        return get_value("min_volume"), get_value("max_volume")

    def _observe(self, speaker: Speaker) -> Player:
        state, lead = copy.copy(speaker.device), self.leader(speaker).device
        for name in ("group_members", "extra_attributes"):
            setattr(state, name, copy.deepcopy(getattr(state, name)))
        state.playback_state, state.active_source = lead.playback_state, lead.active_source
        state.current_media = lead.current_media
        if queue := self.mass.player_queues.get(str(lead.active_source)):
            item = queue.current_item
            state.current_media = player_media(self.mass, item) if item else None
        if state.active_group:  # inside a permanent group, MA syncs the rest to the first member
            first, *rest = (room.player_id for room in self.members(self.leader(speaker)))
            if speaker.player_id != first:
                state.synced_to = first
            elif rest:
                state.group_members = UniqueList([first, *rest])
        if state.volume_level is not None:
            state.volume_level = self.get_volume(speaker)
        group = self.leader(speaker) if state.group_members else speaker
        state.group_volume = self.group_volume(group)
        state.group_volume_muted = all(room.device.volume_muted for room in self.members(group))
        state.can_group_with = set(state.static_group_members)
        if PlayerFeature.SET_MEMBERS in state.supported_features and not state.synced_to:
            state.can_group_with = {
                other.player_id
                for other in self
                if other is not speaker and can_join(other) and not other.device.group_members
            }
        return state


def can_join(speaker: Speaker) -> bool:
    """Say whether a speaker can be made a member of a group now."""
    device = speaker.device
    return (
        device.type is PlayerType.PLAYER
        and device.available
        and device.enabled
        and PlayerFeature.SET_MEMBERS in device.supported_features
    )
