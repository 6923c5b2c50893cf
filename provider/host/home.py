"""MA's players, providers, settings and events, unfiltered."""

import logging
import sys
from collections.abc import Callable, Iterable, Mapping
from contextvars import Context
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, Literal
from urllib.parse import quote

from music_assistant.helpers.uri import parse_uri
from music_assistant.mass import MusicAssistant
from music_assistant.models.music_provider import MusicProvider
from music_assistant_models.enums import ProviderFeature
from music_assistant_models.errors import MusicAssistantError
from music_assistant_models.event import MassEvent
from music_assistant_models.media_items import MediaItem
from music_assistant_models.queue_item import QueueItem

from . import private
from .context import run_as, unfiltered
from .events import convert_event
from .interface import (
    ConfigKind,
    ConfigShape,
    HostEvent,
    Json,
    MediaRef,
    Player,
    PlaylistRow,
    Provider,
    QueueRow,
    Remove,
    User,
)
from .library import library_tracks, resolve_identities
from .names import HostNames
from .pauses import PauseTimes
from .playlists import check_playlist_permission, has_playlist_tasks, playlist_rows
from .queue_ids import get_client_queue_id, get_internal_queue_id
from .secrets import Secrets
from .shapes import shape_of

LOGGER = logging.getLogger(__name__)

_SOUNDLESS = ("display", "visualizer", "light", "source")
_TYPES_WITH_A_PAGE = frozenset(
    {"album", "artist", "audiobook", "genre", "playlist", "podcast", "radio", "track"}
)


class HostHome:
    """See `Home`."""

    def __init__(self, mass: MusicAssistant) -> None:
        self._mass = mass
        self._secrets = Secrets(mass)
        self._pauses = PauseTimes(mass)
        self.names = HostNames(mass, self.subscribe)

    @property
    def data_dir(self) -> Path:
        """MA's data folder, which also holds its log."""
        return Path(self._mass.storage_path)

    def players(self) -> Mapping[str, Player]:
        """Return every player by id. MA may know a disabled one only from its settings."""
        players = unfiltered(self._registered_players)
        for player_id, raw in self._mass.config.get("players", {}).items():
            if player_id not in players and not raw.get("enabled", True):
                players[player_id] = Player(
                    player_id,
                    raw.get("name") or raw.get("default_name") or player_id,
                    available=False,
                    enabled=False,
                    is_group=raw.get("player_type") == "group",
                    is_protocol=raw.get("player_type") == "protocol",
                )
        return players

    def resolve_player_id(self, player_id: str) -> str:
        """Return the player that MA would address for `player_id`; else `player_id` itself."""
        return get_client_queue_id(self._mass, self._mass.players.resolve_player_id(player_id))

    def watch_pauses(self) -> Remove:
        """Keep each player's `paused_at` up to date."""
        return self._pauses.watch()

    def providers(self) -> Mapping[str, Provider]:
        """Return every configured provider by instance id."""
        loaded = {provider.instance_id: provider for provider in self._mass.providers}
        # MA can leave a stub without a domain behind when it removes a failing provider.
        stored = self._mass.config.get("providers", {})
        configs = {key: raw for key, raw in stored.items() if "domain" in raw}
        domains = {raw["domain"] for raw in configs.values() if raw.get("enabled", True)}
        dormant_domains = {
            manifest.domain
            for manifest in self._mass.get_provider_manifests()
            if manifest.builtin and manifest.depends_on and manifest.depends_on not in domains
        }
        return {
            key: _provider(key, raw, loaded.get(key), is_dormant=raw["domain"] in dormant_domains)
            for key, raw in configs.items()
        }

    def queue_rows(self, queue_id: str, limit: int) -> list[QueueRow]:
        """Return a queue's first rows."""
        return [_queue_row(item) for item in self._get_queue_items(queue_id, limit)]

    async def playlist_rows(
        self, playlist_id: str, user: User | None, *, fresh: bool
    ) -> list[PlaylistRow]:
        """Return every row of a library playlist that MA gives this user."""
        return await playlist_rows(self._mass, playlist_id, user, fresh=fresh)

    async def check_playlist_permission(
        self, playlist_id: str, user: User, action: Literal["edit", "manage"]
    ) -> None:
        """Run MA's own permission check for a change to a library playlist."""
        await check_playlist_permission(self._mass, playlist_id, user, action)

    def has_playlist_tasks(self, playlist_id: str) -> bool:
        """Say whether a background task that edits this library playlist is pending or running."""
        return has_playlist_tasks(self._mass, playlist_id)

    async def resolve_identities(self, uris: Iterable[str]) -> dict[str, str]:
        """Map each URI to its item's library URI, or to itself if the library lacks the item."""
        return await resolve_identities(self._mass, uris)

    async def library_tracks(self, uris: Iterable[str]) -> set[str]:
        """Return those of the URIs that are library tracks, in one query for any number."""
        return await library_tracks(self._mass, uris)

    def queue_row_ids(self, queue_id: str) -> list[str]:
        """Return the id of each of a queue's rows."""
        return [item.queue_item_id for item in self._get_queue_items(queue_id, sys.maxsize)]

    def announcement_volume(self, player_id: str, level: int) -> int | None:
        """Return the level that MA makes of this one; None if it leaves the volume alone."""
        return self._mass.players.get_announcement_volume(player_id, level)

    async def parse_uri(self, uri: str) -> MediaRef | None:
        """Read a URI or share link with MA's own parser; None if it is neither."""
        try:
            media_type, source, item_id = await parse_uri(uri)
        except MusicAssistantError, IndexError:
            return None
        # MA also reads the path of any file that exists, which would tell a caller that it does.
        if item_id == uri and "://" not in uri:
            return None
        return MediaRef(source, media_type.value, item_id)

    async def config_shape(self, kind: ConfigKind, target: str) -> ConfigShape | None:
        """Describe a target's settings; None if it is unknown or cannot be read."""
        try:
            return await run_as(None, self._config_shape(kind, target))
        except Exception as error:  # noqa: BLE001 - a provider may raise anything
            LOGGER.debug("Reading the settings of %s failed with %s", kind, type(error).__name__)
            return None

    def secrets(self) -> frozenset[str]:
        """Return every stored secret, in the clear and as ciphertext."""
        return self._secrets.current()

    def encrypt(self, text: str) -> str:
        """Encrypt with MA's key."""
        return self._mass.config.encrypt_string(text)

    def decrypt(self, ciphertext: str) -> str:
        """Decrypt with MA's key; empty if that fails."""
        return self._secrets.decrypt(ciphertext)

    def subscribe(self, callback: Callable[[HostEvent], None]) -> Remove:
        """Call back on the event loop for every event. Removing twice is harmless."""

        def forward(event: MassEvent) -> None:
            # MA may have scheduled this call before the removal.
            if removers:
                Context().run(callback, convert_event(self._mass, event))

        def remove() -> None:
            if removers:
                removers.pop()()

        removers = [self._mass.subscribe(forward)]
        return remove

    def interface_path(self, ref: MediaRef) -> str | None:
        """Return the path, below the base URL, of an item's page in MA's own interface."""
        if ref.media_type not in _TYPES_WITH_A_PAGE:
            return None
        return f"/#/{ref.media_type}s/{quote(ref.source, safe='')}/{quote(ref.item_id, safe='')}"

    async def thumbnail(self, image: Json, size: int) -> bytes | None:
        """Return a JPEG of an image record taken from a media item."""
        try:
            data = await self._mass.metadata.get_thumbnail(
                image["path"],
                image["provider"],
                size=size,
                image_format="jpeg",
                flatten_transparency=True,
            )
        except Exception as error:  # noqa: BLE001 - fetching and decoding fail in many ways
            LOGGER.debug("Making a thumbnail failed with %s", type(error).__name__)
            return None
        return data if isinstance(data, bytes) else None

    def _get_queue_items(self, queue_id: str, limit: int) -> list[QueueItem]:
        internal_id = get_internal_queue_id(self._mass, queue_id)
        return unfiltered(lambda: self._mass.player_queues.items(internal_id, limit))

    def _registered_players(self) -> dict[str, Player]:
        everyone = self._mass.players.all_players(return_unavailable=True, return_disabled=True)
        return {player.player_id: self._player(player) for player in everyone}

    def _player(self, player: Any) -> Player:
        state = player.state
        queue = self._mass.players.get_active_queue(player)
        queue_data = queue and self._mass.player_queues.queue_data_or_none(queue.queue_id)
        leaders = (state.synced_to, state.active_group)
        return Player(
            player.player_id,
            state.name,
            available=state.available,
            enabled=state.enabled,
            is_group=state.type == "group",
            is_protocol=state.type == "protocol",
            leader=next((each for each in leaders if each and each != player.player_id), None),
            members=tuple(state.group_members),
            queue_id=get_client_queue_id(self._mass, queue.queue_id) if queue else None,
            state=state.playback_state.value,
            volume=state.volume_level,
            group_volume=state.group_volume,
            is_transitioning=bool(queue_data and queue_data.transitioning),
            muted=state.volume_muted,
            powered=state.powered,
            is_hidden=state.hide_in_ui or state.private,
            has_sound=state.type not in _SOUNDLESS,
            paused_at=self._pauses.of(player, queue),
            round_volume=partial(self._round_volume, player.player_id),
        )

    def _round_volume(self, player_id: str, level: int) -> int:
        players = self._mass.players
        device_level = players.scale_volume_to_device(player_id, level)
        return players.scale_volume_from_device(player_id, device_level)

    async def _config_shape(self, kind: ConfigKind, target: str) -> ConfigShape | None:
        config = self._mass.config
        raw = config.get(kind, {}).get(target, {})
        stored = raw.get("values")
        if kind == "core":
            return shape_of((await config.get_core_config(target)).values.values(), stored)
        if kind == "players":
            return shape_of((await config.get_player_config(target)).values.values(), stored)
        if kind == "providers" and raw:
            entries = (await config.get_provider_config(target)).values.values()
            return shape_of(entries, stored, domain=raw["domain"])
        if kind == "player_queues":
            queue_id = get_internal_queue_id(self._mass, target)
            return shape_of(config.get_player_queue_config(queue_id).values.values())
        if kind == "flows":
            session = private.setup_session(self._mass, target)
            step, context = session.current_step, session.context
            return shape_of(
                step.entries if step else (), domain=context.domain, player_id=context.player_id
            )
        # A provider that is yet to be created has no settings until its setup flow declares them.
        domains = {manifest.domain for manifest in self._mass.get_provider_manifests()}
        return shape_of((), domain=target) if target in domains else None


def _queue_row(row: QueueItem) -> QueueRow:
    item = row.media_item
    if item is None:
        return QueueRow(row.queue_item_id)
    mappings = item.provider_mappings if isinstance(item, MediaItem) else ()
    sources = tuple(each.provider_instance for each in mappings) or (item.provider,)
    is_mixed_in = bool(row.extra_attributes.get("mixed_in")) and row.origin is not None
    return QueueRow(
        row.queue_item_id,
        item.uri or "",
        _shared_set(sources),
        user_id=row.userid,
        is_refill=row.added_by_autoplay or is_mixed_in,
    )


@lru_cache(maxsize=256)
def _shared_set(names: tuple[str, ...]) -> frozenset[str]:
    """A set for each row of a long queue would keep the garbage collector busy."""
    return frozenset(names)


def _provider(
    instance_id: str, raw: Mapping[str, Json], loaded: Any, *, is_dormant: bool
) -> Provider:
    error = raw.get("last_error")
    # A second instance changes the default name of the first, but not the stored copy of it.
    default_name = loaded.default_name if loaded else raw.get("default_name")
    return Provider(
        instance_id,
        raw["domain"],
        raw.get("name") or default_name or raw["domain"],
        str(raw["type"]),
        enabled=raw.get("enabled", True),
        available=loaded is not None and loaded.available,
        is_dormant=is_dormant,
        is_streaming=isinstance(loaded, MusicProvider) and loaded.is_streaming_provider,
        last_error=error.get("message") if isinstance(error, dict) else error,
        moves_playlist_rows=loaded is not None
        and ProviderFeature.PLAYLIST_TRACKS_MOVE in loaded.supported_features,
    )
