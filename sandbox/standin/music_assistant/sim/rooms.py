"""The household's speakers, as they are when the host starts."""

import copy
import secrets
from dataclasses import dataclass, field
from typing import Any

from music_assistant_models.enums import PlaybackState, PlayerFeature, PlayerType
from music_assistant_models.player import (
    DeviceInfo,
    PlayerSource,
)
from music_assistant_models.unique_list import UniqueList

from music_assistant.helpers.queue_ids import Player, PlayerMedia

PROVIDER, GROUP_PROVIDER = "demo_players", "sync_group"
_FEATURES = {
    PlayerFeature.ENQUEUE,
    PlayerFeature.PLAY_MEDIA,
    PlayerFeature.POWER,
    PlayerFeature.PAUSE,
    PlayerFeature.VOLUME_SET,
    PlayerFeature.VOLUME_MUTE,
    PlayerFeature.SET_MEMBERS,
    PlayerFeature.PLAY_ANNOUNCEMENT,
}


@dataclass(eq=False)
class Speaker:
    """One player. Commands change `device` at once; `state` is what it last reported."""

    device: Player
    state: Player = field(init=False)
    default_name: str = field(init=False)
    stuck_at: Player | None = None  # it takes commands, and stays like this
    queue_id: str = field(default_factory=lambda: f"mq_{secrets.token_hex(8)}")
    volume_snapshot: dict[str, int] = field(default_factory=dict)  # see `Volume.group_volume`

    def __post_init__(self) -> None:
        self.device.active_source = self.device.active_source or self.queue_id
        self.state = copy.deepcopy(self.device)
        self.default_name = self.device.name

    @property
    def player_id(self) -> str:
        """The player's id. API clients also know its queue by it."""
        return self.device.player_id

    @property
    def display_name(self) -> str:
        """The name that people see."""
        return self.state.name

    @property
    def available(self) -> bool:
        """Whether the player is online."""
        return self.state.available

    @property
    def type(self) -> PlayerType:
        """The kind of player."""
        return self.state.type

    def to_dict(self) -> dict[str, Any]:
        """Serialise as the reported state, as MA's players do."""
        return self.state.to_dict()


def household() -> list[Speaker]:
    """Return the rooms. None is playing, so the first to start is the only one that does."""
    return [
        room("demo_kitchen", "Kitchen", 30),
        _living_room(),
        room("demo_bedroom", "Bedroom", 15),
        room("demo_office", "Office", 25),
        room("demo_salon", "Salón", 35),
        _den(),
        room("demo_garage", "Garage", 50, available=False),
        group("demo_downstairs", "Downstairs", ["demo_kitchen", "demo_living_room"]),
    ]


def group(player_id: str, name: str, members: list[str]) -> Speaker:
    """Return a group player, which holds its members only until it stops."""
    speaker = room(player_id, name, None, kind=PlayerType.GROUP)
    device = speaker.device
    device.provider, device.power_control, device.volume_muted = GROUP_PROVIDER, "none", None
    device.supported_features -= {PlayerFeature.POWER, PlayerFeature.PLAY_ANNOUNCEMENT}
    device.group_members = UniqueList(members)
    device.static_group_members = UniqueList(members)
    device.supported_features.remove(PlayerFeature.SET_MEMBERS)
    return speaker


def room(
    player_id: str,
    name: str,
    volume: int | None,
    available: bool = True,
    kind: PlayerType = PlayerType.PLAYER,
) -> Speaker:
    """Return a player that is idle."""
    own_queue = PlayerSource(
        player_id, "Music Assistant Queue", can_play_pause=True, can_next_previous=True
    )
    own_queue.can_seek = True
    return Speaker(
        Player(
            player_id=player_id,
            provider=PROVIDER,
            type=kind,
            name=name,
            available=available,
            device_info=DeviceInfo(model="Demo speaker", manufacturer="Sandbox Audio"),
            supported_features=set(_FEATURES),
            powered=available,
            volume_level=volume,
            volume_muted=False,
            source_list=UniqueList([own_queue]),
            power_control="native",
            volume_control="native",
            mute_control="native",
        )
    )


def _living_room() -> Speaker:
    speaker = room("demo_living_room", "Living Room", 40)
    device = speaker.device
    device.supported_features.add(PlayerFeature.SELECT_SOURCE)
    device.source_list.append(PlayerSource("line_in", "Line-In"))
    return speaker


def _den() -> Speaker:
    """Return a speaker that a phone is casting to, and that cannot be grouped."""
    speaker = room("demo_den", "Den", 20)
    device = speaker.device
    device.supported_features.remove(PlayerFeature.SET_MEMBERS)
    device.supported_features.add(PlayerFeature.SELECT_SOURCE)
    device.source_list.append(
        PlayerSource("streamco_connect", "StreamCo Connect", passive=True, can_play_pause=True)
    )
    device.active_source = "streamco_connect"
    device.playback_state = PlaybackState.PAUSED
    device.current_media = PlayerMedia(
        uri="streamco_connect",
        title="Windfall",
        artist="Velvet Antler",
        album="Glass Orchard",
        source_id="streamco_connect",
    )
    return speaker
