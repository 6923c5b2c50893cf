"""What the plugin needs from Music Assistant (MA).

Values cross this boundary as JSON data or as frozen records. Nothing here checks
permissions unless it says so: that is the gate's job.
"""

from dataclasses import dataclass

from .accounts import Accounts, Login, SignInPaused, Token, User
from .basics import HostError, Json, NameTaken, Remove, UnsupportedHost
from .commands import Command, CommandRegistry, Parameter, Reply, TaskState
from .home import Home
from .inspection import Inspection
from .media import HOUSEHOLD_ACCESS, Chapter, MediaCopy, MediaRecord, PlaylistAccess
from .playback import ExternalSource, HeardMedia, PlayerRecord, QueueItemRecord, QueueRecord
from .records import Records
from .settings_page import ButtonOutcome, HostedApplication, SettingsRow, SettingsStore
from .state import (
    ConfigKind,
    ConfigShape,
    HostEvent,
    MediaRef,
    Player,
    PlaylistRow,
    Provider,
    QueueRow,
    RowAlbum,
)
from .web import RouteHandler, Web

__all__ = [
    "HOUSEHOLD_ACCESS",
    "Accounts",
    "ButtonOutcome",
    "Chapter",
    "Command",
    "CommandRegistry",
    "ConfigKind",
    "ConfigShape",
    "ExternalSource",
    "HeardMedia",
    "Home",
    "Host",
    "HostError",
    "HostEvent",
    "HostedApplication",
    "Inspection",
    "Json",
    "Login",
    "MediaCopy",
    "MediaRecord",
    "MediaRef",
    "NameTaken",
    "Parameter",
    "Player",
    "PlayerRecord",
    "PlaylistAccess",
    "PlaylistRow",
    "Provider",
    "QueueItemRecord",
    "QueueRecord",
    "QueueRow",
    "Records",
    "Remove",
    "Reply",
    "RouteHandler",
    "RowAlbum",
    "SettingsRow",
    "SettingsStore",
    "SignInPaused",
    "TaskState",
    "Token",
    "UnsupportedHost",
    "User",
    "Web",
]


@dataclass(frozen=True, slots=True)
class Host:
    """One running MA."""

    registry: CommandRegistry
    accounts: Accounts
    web: Web
    home: Home
    inspection: Inspection
