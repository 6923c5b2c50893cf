"""The server's own state, read without a command: cheap, and unfiltered."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from .accounts import User
from .basics import Json

type ConfigKind = Literal["providers", "core", "players", "player_queues", "flows"]


@dataclass(frozen=True, slots=True)
class Player:
    """A player's resolved state."""

    id: str
    name: str
    available: bool = True
    enabled: bool = True
    is_group: bool = False
    is_protocol: bool = False  # an output of another player, not a room of its own
    leader: str | None = None  # the sync leader or active group that it follows
    members: tuple[str, ...] = ()
    queue_id: str | None = None  # its active queue; None while an external source plays
    state: str = "idle"
    volume: int | None = None
    group_volume: int | None = None
    is_transitioning: bool = False  # its active queue has a pending skip or start
    muted: bool | None = None
    powered: bool | None = None
    is_hidden: bool = False  # from MA's own interface, or private to one phone or browser
    has_sound: bool = True  # a display, a light or an audio input has none
    paused_at: float | None = None  # when its own music was paused or stopped, if it can resume
    # Returns the level reported after a level is set, which `min_volume` and `max_volume` round.
    round_volume: Callable[[int], int] = field(default=int, compare=False, repr=False)

    @property
    def is_room(self) -> bool:
        """Whether it is listed, and can be meant when no player is named."""
        return self.has_sound and not (self.is_hidden or self.is_protocol)

    @property
    def is_speaker(self) -> bool:
        """Whether sound comes out of this player itself."""
        return self.has_sound and not (self.is_group or self.is_protocol)


@dataclass(frozen=True, slots=True)
class Provider:
    """A configured provider instance, loaded or not."""

    id: str
    domain: str
    name: str
    type: str  # "music", "player", "metadata", "plugin"...
    enabled: bool = True
    available: bool = True
    is_dormant: bool = False  # built in, and not loaded until its dependency is set up
    is_streaming: bool = False
    last_error: str | None = None
    moves_playlist_rows: bool = False


@dataclass(frozen=True, slots=True)
class MediaRef:
    """A URI as MA reads it. A web URL has the source `builtin` and itself as the id."""

    source: str  # "library", an instance id or a domain
    media_type: str
    item_id: str


@dataclass(frozen=True, slots=True)
class QueueRow:
    """What one row of a queue plays. The URI is empty if there is none to give."""

    id: str
    uri: str = ""
    sources: frozenset[str] = frozenset()  # the providers that have the item
    user_id: str | None = None  # the user who added it
    is_refill: bool = False  # added by MA itself, through autoplay or a mix


@dataclass(frozen=True, slots=True)
class RowAlbum:
    """The album that a playlist's row is from."""

    uri: str
    name: str
    version: str = ""
    year: int | None = None


@dataclass(frozen=True, slots=True)
class PlaylistRow:
    """One row of a playlist. Positions count from 1, and skip what MA cannot resolve."""

    position: int
    uri: str
    copies: tuple[str, ...] = ()  # the item's URI on each source
    sources: tuple[str, ...] = ()  # the providers that have it
    name: str = ""
    version: str = ""
    artists: tuple[str, ...] = ()  # or its authors, or its publisher
    duration: int = 0
    available: bool = True
    album: RowAlbum | None = None
    on_album: tuple[int, int] = (0, 0)  # its disc and track number
    canonical_uri: str = ""  # from `Home.resolve_identities`, where it differs from `uri`

    @property
    def identity(self) -> str:
        """Its library URI, or `uri` if the library lacks the item."""
        return self.canonical_uri or self.uri

    @property
    def uris(self) -> tuple[str, ...]:
        """All its URIs. Two records of one item share at least one."""
        return (self.uri, *self.copies, self.identity)


@dataclass(frozen=True, slots=True)
class ConfigShape:
    """The declared settings of one provider, core controller, player, queue or setup flow."""

    keys: frozenset[str]
    secret_keys: frozenset[str]
    plain_values: Mapping[str, Json]  # current values, secrets left out
    domain: str | None = None  # the provider that it configures
    player_id: str | None = None  # the player that a flow configures
    choices: Mapping[str, Sequence[Json]] = field(default_factory=dict)
    ranges: Mapping[str, tuple[float, float]] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class HostEvent:
    """One event from MA's bus. `data` serialises the payload when called."""

    type: str
    object_id: str | None
    data: Callable[[], Json]
    is_visible_to: Callable[[User], bool] | None = None  # None: visible to every user
