"""The providers of the demo home. Their music and players are simulated in `sim`."""

from typing import ClassVar

from aiohttp import web
from music_assistant_models.config_entries import (
    ConfigActionResult,
    ConfigEntry,
)
from music_assistant_models.enums import ConfigEntryType, ProviderFeature, ProviderType
from music_assistant_models.errors import ActionUnavailable, LoginFailed
from music_assistant_models.provider import ProviderManifest

from ..models.music_provider import MusicProvider
from ..models.provider import Provider

STREAMCO_PASSWORD = "streamco-pass-7Qx4"
STREAMCO_REFRESH_TOKEN = "streamco-refresh-9f3Kd2"

_LIBRARY_FEATURES = {
    ProviderFeature.BROWSE,
    ProviderFeature.SEARCH,
    ProviderFeature.LIBRARY_ARTISTS,
    ProviderFeature.LIBRARY_ALBUMS,
    ProviderFeature.LIBRARY_TRACKS,
    ProviderFeature.LIBRARY_PLAYLISTS,
}


class DemoProvider(Provider):
    """A provider that declares its settings as class attributes."""

    MANIFEST: ClassVar[ProviderManifest]
    FEATURES: ClassVar[set[ProviderFeature]] = set()
    ENTRIES: ClassVar[tuple[ConfigEntry, ...]] = ()

    @property
    def supported_features(self) -> set[ProviderFeature]:
        """What the provider can do."""
        return self.FEATURES

    async def get_config_entries(self) -> tuple[ConfigEntry, ...]:
        """Declare the settings."""
        return self.ENTRIES


class Builtin(DemoProvider, MusicProvider):
    """Playlists of one's own, and plain URLs."""

    MANIFEST = ProviderManifest(
        ProviderType.MUSIC,
        "builtin",
        "Music Assistant",
        "Playlists and stream URLs.",
        [],
        builtin=True,
        allow_disable=False,
    )
    FEATURES = {  # noqa: RUF012
        ProviderFeature.BROWSE,
        ProviderFeature.LIBRARY_PLAYLISTS,
        ProviderFeature.LIBRARY_RADIOS,
        ProviderFeature.PLAYLIST_CREATE,
        ProviderFeature.PLAYLIST_TRACKS_EDIT,
        ProviderFeature.PLAYLIST_TRACKS_MOVE,
    }


class LocalFiles(DemoProvider, MusicProvider):
    """A folder of music."""

    MANIFEST = ProviderManifest(
        ProviderType.MUSIC,
        "filesystem_local",
        "Local files",
        "Music on this server's disk.",
        [],
        multi_instance=True,
    )
    FEATURES = _LIBRARY_FEATURES
    ENTRIES = (
        ConfigEntry(key="path", type=ConfigEntryType.STRING, label="Path", default_value="/media"),
    )


class StreamCo(DemoProvider, MusicProvider):
    """An invented streaming service that knows one password. It never connects anywhere."""

    MANIFEST = ProviderManifest(
        ProviderType.MUSIC,
        "streamco",
        "StreamCo",
        "An invented streaming service.",
        [],
        multi_instance=True,
    )
    FEATURES = _LIBRARY_FEATURES | {ProviderFeature.SIMILAR_TRACKS}
    ENTRIES = (
        ConfigEntry(key="username", type=ConfigEntryType.STRING, label="Username", required=False),
        ConfigEntry(
            key="password", type=ConfigEntryType.SECURE_STRING, label="Password", required=False
        ),
        ConfigEntry(
            key="url",
            type=ConfigEntryType.STRING,
            label="Server URL",
            default_value="https://api.streamco.example",
        ),
        ConfigEntry(
            key="bitrate",
            type=ConfigEntryType.INTEGER,
            label="Bitrate",
            default_value=320,
            range=(96, 320),
        ),
        ConfigEntry(
            key="clear_cache",
            type=ConfigEntryType.ACTION,
            label="Clear the cache",
            action="clear_cache",
        ),
    )

    @property
    def is_streaming_provider(self) -> bool:
        """Whether its catalog is larger than the user's library."""
        return True

    async def handle_async_init(self) -> None:
        """Sign in."""
        if self.config.get_value("password") != STREAMCO_PASSWORD:
            username = self.config.get_value("username")
            raise LoginFailed(f"StreamCo refused the password of {username}")

    async def handle_config_action(self, action: str) -> ConfigActionResult:
        """Answer a button on the settings page."""
        if action != "clear_cache":
            raise ActionUnavailable(f"Unknown action: {action}")
        self.logger.info("Cleared the cache")
        return ConfigActionResult(message="The cache is empty.")


class DemoPlayers(DemoProvider):
    """The speakers."""

    MANIFEST = ProviderManifest(
        ProviderType.PLAYER, "demo_players", "Demo players", "Speakers that make no sound.", []
    )
    FEATURES = {ProviderFeature.SYNC_PLAYERS}  # noqa: RUF012


class SyncGroups(DemoProvider):
    """Permanent groups."""

    MANIFEST = ProviderManifest(
        ProviderType.PLAYER, "sync_group", "Sync Group Player", "Groups.", [], builtin=True
    )


class EndlessMixes(DemoProvider):
    """Dynamic playlists of tracks that are similar to a seed."""

    MANIFEST = ProviderManifest(
        ProviderType.PLUGIN, "radio_playlist", "Endless Mix", "Similar tracks.", [], builtin=True
    )


class Party(DemoProvider):
    """The settings of the `party/*` commands."""

    MANIFEST = ProviderManifest(ProviderType.PLUGIN, "party", "Party", "Guest access.", [])
    ENTRIES = (
        ConfigEntry(key="enable_guest_access", type=ConfigEntryType.BOOLEAN, default_value=False),
        ConfigEntry(key="player", type=ConfigEntryType.STRING, default_value="__auto__"),
    )


class BuiltinMcpServer(DemoProvider):
    """Holds the route of MA's own MCP server, and refuses every request."""

    MANIFEST = ProviderManifest(ProviderType.PLUGIN, "mcp_server", "MCP Server", "A route.", [])

    async def handle_async_init(self) -> None:
        """Register the route."""
        self.mass.webserver.register_dynamic_route("/mcp", self._refuse_request)

    async def unload(self, is_removed: bool = False) -> None:
        """Release the route."""
        self.mass.webserver.unregister_dynamic_route("/mcp")

    async def _refuse_request(self, request: web.Request) -> web.Response:
        return web.Response(status=401)


DEMO_PROVIDERS = (
    *(Builtin, LocalFiles, StreamCo, DemoPlayers),
    *(SyncGroups, EndlessMixes, Party, BuiltinMcpServer),
)
