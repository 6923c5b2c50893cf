"""The 26 capabilities, and the three modes that each can have."""

from collections.abc import Iterable
from enum import StrEnum


class Mode(StrEnum):
    """What a policy says of a capability, from the most to the least permissive."""

    ALLOW = "allow"
    CONFIRM = "confirm"
    DENY = "deny"


class Capability(StrEnum):
    """A kind of effect that an admin can allow, confirm or deny."""

    QUERY_LIBRARY = "query:library"
    QUERY_QUEUE = "query:queue"
    QUERY_PLAYERS = "query:players"
    QUERY_METADATA = "query:metadata"
    CONTROL_PLAYBACK = "control:playback"
    CONTROL_VOLUME = "control:volume"
    CONTROL_PLAYERS = "control:players"
    CONTROL_MEDIA = "control:media"
    EDIT_LIBRARY = "edit:library"
    EDIT_QUEUE = "edit:queue"
    EDIT_PLAYLISTS = "edit:playlists"
    EDIT_FAVORITES = "edit:favorites"
    DELETE_LIBRARY = "delete:library"
    DELETE_QUEUE = "delete:queue"
    DELETE_PLAYLISTS = "delete:playlists"
    DELETE_FAVORITES = "delete:favorites"
    DEBUG_INSPECT = "debug:inspect"
    DEBUG_LOGS = "debug:logs"
    DEBUG_EVENTS = "debug:events"
    DEBUG_PROVIDERS = "debug:providers"
    CONFIG_READ = "config:read"
    CONFIG_WRITE_PROVIDER = "config:write:provider"
    CONFIG_WRITE_CORE = "config:write:core"
    CONFIG_WRITE_PLAYER = "config:write:player"
    CONFIG_WRITE_SECRET = "config:write:secret"
    SYSTEM_ADMIN = "system:admin"

    @property
    def group(self) -> str:
        """The word before the first colon."""
        return self.partition(":")[0]

    @property
    def only_reads(self) -> bool:
        """Whether using it changes nothing."""
        return self.group in ("query", "debug") or self is Capability.CONFIG_READ


QUERIES = frozenset(capability for capability in Capability if capability.group == "query")

_STRICTNESS = {mode: rank for rank, mode in enumerate(Mode)}


def strictest(modes: Iterable[Mode]) -> Mode:
    """Return the least permissive of the modes. Nothing at all is denied."""
    return max(modes, key=_STRICTNESS.__getitem__, default=Mode.DENY)
