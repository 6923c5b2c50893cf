"""Playlists. A row is a copy of its item, and is listed under its source's URI."""

import asyncio
import copy
import functools
import secrets
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from pathlib import Path

from music_assistant_models.auth import Scope
from music_assistant_models.background_task import BackgroundTask
from music_assistant_models.enums import MediaType, PlaylistMatchPolicy
from music_assistant_models.errors import (
    InvalidDataError,
    MediaNotFoundError,
    ProviderUnavailableError,
    ResourceBusyError,
)
from music_assistant_models.media_items import (
    Audiobook,
    MediaItemMetadata,
    Playlist,
    PodcastEpisode,
    Radio,
    Track,
)

from music_assistant.constants import PLAYLISTS_DIRECTORY
from music_assistant.controllers.tasks import report_task_failure
from music_assistant.controllers.webserver.helpers.auth_middleware import (
    get_current_user,
    set_current_user,
)
from music_assistant.helpers.files import read_json, write_json
from music_assistant.helpers.uri import create_uri, parse_uri

from .api import Command
from .fixtures import PLAYLISTS
from .library import Library, get_user_id, view_of
from .listing import listing
from .m3u import format_m3u, parse_m3u
from .media_resolver import MIX_PROVIDER, MediaResolver
from .models import build, first_source
from .models import item_id as get_item_id
from .playlist_access import PlaylistAccessController, format_default_access
from .store import BUILTIN, DOMAINS, FAVORITE, INSTANCES, STREAM, Row

type Entry = Track | Radio | PodcastEpisode | Audiobook

SORT_FIELDS = "position timestamp_added name artist_name album_name duration"
READ, WRITE = Scope.LIBRARY_READ, Scope.LIBRARY_WRITE
_EDIT_SECONDS = 0.02
_ENTRY_TYPES = ("track", "radio", "podcast_episode", "audiobook")
_REMOVAL = "playlist_remove_tracks"
_CACHE_OPTIONS = dict.fromkeys(
    ("force_refresh", "allow_dynamic_tracks", "strict_provider_instance"), bool
)


class Playlists(PlaylistAccessController):
    """Serves `music/playlists/*`."""

    def __init__(self, library: Library) -> None:
        super().__init__(library, "playlist")
        self._entries: dict[int, list[Entry]] = {}
        self._directory = Path(library.mass.storage_path, PLAYLISTS_DIRECTORY)

    async def load_files(self) -> None:
        """Restore the built-in playlists that an earlier run created or edited."""
        self._directory.mkdir(exist_ok=True)
        for stored in map(read_json, self._directory.glob("*.json")):
            row = await self.library.store.put(Row(*stored["row"]))
            self._entries[row.id] = list(parse_m3u(stored["m3u"])[1])

    def save_file(self, playlist: Row, *, is_deleted: bool) -> None:
        """Write or delete the file of a built-in playlist whose rows are loaded."""
        path = self._directory / f"{playlist.id}.json"
        if is_deleted:
            path.unlink(missing_ok=True)
        elif playlist.id in self._entries:
            text = format_m3u(playlist.name, self._entries[playlist.id])
            write_json(path, {"row": list(playlist), "m3u": text})

    @Command("music/playlists/playlist_tracks", READ, user=True, ignores=_CACHE_OPTIONS)
    @listing(SORT_FIELDS, has_favorite=True)
    async def list_tracks(
        self, item_id: str, provider_instance_id_or_domain: str
    ) -> list[Track | Radio | PodcastEpisode | Audiobook]:
        """List a playlist's tracks in order, each with its position."""
        if provider_instance_id_or_domain == MIX_PROVIDER:
            resolver = MediaResolver(self.library.mass)
            return await resolver.expand_item(await resolver.get_mix(item_id))
        playlist = await self.library.find("playlist", item_id, provider_instance_id_or_domain)
        return await self.list_entries(playlist)

    @Command(
        "music/playlists/create_playlist",
        WRITE,
        user=True,
        ignores={"media_types": list[MediaType], "strict_provider_instance": bool},
    )
    async def create_playlist(
        self, name: str, provider_instance_or_domain: str | None = None
    ) -> Playlist:
        """Create an empty playlist."""
        source = view_of(provider_instance_or_domain or "builtin")
        if source not in (BUILTIN, STREAM):
            raise InvalidDataError(f"{provider_instance_or_domain} cannot create playlists")
        self.library.visible(INSTANCES[source])
        row = Row("playlist", 0, name, source, "", False, secrets.token_hex(4), kind="editable")
        access = format_default_access() if source == BUILTIN else ""
        row = await self.library.store.insert(row._replace(access=access))
        self._entries[row.id] = []
        playlist: Playlist = build(await self.library.add(row))
        return playlist

    @Command("music/playlists/import_playlist", WRITE, ignores={"match_providers": list[str]})
    async def import_playlist(
        self,
        m3u_data: str,
        library_matching: bool = False,
        match_policy: PlaylistMatchPolicy | None = None,
    ) -> Playlist:
        """Create a playlist from an M3U file. Rows that match nothing are kept."""
        name, entries = parse_m3u(m3u_data)
        if not entries:
            raise InvalidDataError("m3u_data has no rows")
        playlist = await self.create_playlist(name)
        row = await self.library.resolve(playlist)
        self._entries[row.id] = list(entries)
        await self._announce_edit(row)
        if library_matching or match_policy:
            self._start_edit(
                row, "playlist_import_matching", "Import playlist", self._match_entries
            )
        return playlist

    @Command("music/playlists/export_playlist", READ)
    async def export_playlist(self, db_playlist_id: str | int) -> str:
        """Get a playlist as M3U text."""
        playlist = await self.library.find("playlist", db_playlist_id, "library")
        return format_m3u(playlist.name, await self.list_entries(playlist))

    @Command("music/playlists/add_playlist_tracks", WRITE, user=True)
    async def add_playlist_tracks(
        self, db_playlist_id: str | int, uris: list[str]
    ) -> BackgroundTask:
        """Add items to the end of a playlist. Those that it already has are skipped."""

        async def add_entries(playlist: Row) -> None:
            for uri in uris:
                await parse_uri(uri)
            rows = [row for uri in uris for row in await self._expand_uri(uri)]
            if playlist.sources == STREAM:
                rows = [row for row in rows if row.type == "track" and row.sources & STREAM]
            added = await asyncio.to_thread(_build_entries, playlist, rows)
            entries = await self._get_entries(playlist)
            present = {key for entry in entries for key in _get_keys(entry)}
            for entry in added:
                if present.isdisjoint(keys := _get_keys(entry)):
                    present |= keys
                    entries.append(entry)

        playlist = await self._find_editable(db_playlist_id)
        return self._start_edit(
            playlist, "playlist_add_tracks", "Add items to playlist", add_entries
        )

    @Command("music/playlists/remove_playlist_tracks", WRITE, user=True)
    async def remove_playlist_tracks(
        self,
        db_playlist_id: str | int,
        positions_to_remove: tuple[int, ...],
        uris: list[str] | None = None,
    ) -> BackgroundTask:
        """Remove items from a playlist by position.

        :param positions_to_remove: The positions, counted from 1.
        :param uris: The URI expected at each position. If one differs, nothing is removed.
        """

        async def remove_entries(playlist: Row) -> None:
            entries = await self._get_entries(playlist)
            # As in MA, position 0 takes the last item and a repeated position takes two.
            for position in sorted(positions_to_remove, reverse=True):
                del entries[position - 1]

        playlist = await self._find_editable(db_playlist_id)
        await self._check_positions(playlist, positions_to_remove, uris)
        return self._start_edit(playlist, _REMOVAL, "Remove items from playlist", remove_entries)

    @Command("music/playlists/move_playlist_track", WRITE)
    async def move_playlist_track(
        self,
        db_playlist_id: str | int,
        from_position: int,
        to_position: int,
        uri: str | None = None,
    ) -> None:
        """Move one row of a playlist."""
        uris = None if uri is None else [uri]
        await self.move_playlist_tracks(db_playlist_id, [from_position], to_position, uris)

    @Command("music/playlists/move_playlist_tracks", WRITE)
    async def move_playlist_tracks(
        self,
        db_playlist_id: str | int,
        positions: list[int],
        to_position: int | None = None,
        uris: list[str] | None = None,
    ) -> None:
        """Move several rows of a playlist into one block, in the order that they have."""
        playlist = await self._find_editable(db_playlist_id)
        if playlist.sources != BUILTIN:
            raise InvalidDataError(f"The source of {playlist.name} cannot reorder playlists")
        await self._check_positions(playlist, positions, uris)
        entries, selected = await self._get_entries(playlist), set(positions)
        if not selected or len(selected) < len(positions):
            raise InvalidDataError("positions must not be empty or have duplicates")
        rest = [entry for position, entry in enumerate(entries, 1) if position not in selected]
        index = len(rest) if to_position is None else to_position - 1
        if min(selected) < 1 or max(selected) > len(entries) or not 0 <= index <= len(rest):
            raise InvalidDataError("A position is outside the playlist")
        rest[index:index] = [entries[position - 1] for position in sorted(selected)]
        entries[:] = rest
        await self._announce_edit(playlist)

    async def list_entries(self, playlist: Row) -> list[Entry]:
        """Return a playlist's rows with their positions. As in MA, no source is hidden."""
        marked = await self.library.store.select(f"{FAVORITE} IS NOT NULL")
        favorites = {
            (row.type, get_item_id(row.type, row.id, row.path, source)): bool(row.favorite)
            for row in marked
            for source in INSTANCES
            if row.sources & source
        }
        get_provider = functools.cache(self.library.mass.get_provider)
        listed = []
        for position, stored in enumerate(await self._get_entries(playlist), 1):
            entry = copy.copy(stored)
            entry.position, entry.provider_mappings = position, set()
            for mapping in stored.provider_mappings:
                name = mapping.provider_instance
                provider = get_provider(name)
                instance_id = provider.instance_id if provider else name
                entry.provider_mappings.add(
                    replace(mapping, provider_instance=instance_id, available=bool(provider))
                )
            mappings = entry.provider_mappings
            if mappings:
                first = min(mappings, key=lambda each: (not each.available, each.provider_instance))
                entry.provider, entry.item_id = first.provider_instance, first.item_id
                entry.uri = create_uri(entry.media_type, entry.provider, entry.item_id)
            entry.favorite = favorites.get((entry.media_type.value, entry.item_id))
            listed.append(entry)
        return listed

    async def _get_entries(self, playlist: Row) -> list[Entry]:
        if playlist.id not in self._entries:
            select = self.library.store.select
            track_ids = PLAYLISTS[playlist.id - 1][-1]
            rows = [(await select("type = 'track' AND id = ?", each))[0] for each in track_ids]
            self._entries.setdefault(playlist.id, _build_entries(playlist, rows))
        return self._entries[playlist.id]

    async def _find_editable(self, playlist_id: str | int) -> Row:
        playlist = await self.library.find_unfiltered("playlist", playlist_id, "library")
        self.check_edit_allowed(build(playlist))
        return playlist

    async def _check_positions(
        self, playlist: Row, positions: Sequence[int], uris: list[str] | None
    ) -> None:
        get_tasks = self.library.mass.tasks.get_tasks_by_metadata
        removals = get_tasks(task_domain=_REMOVAL, playlist_id=str(playlist.id))
        if any(task.finished_at is None for task in removals):
            raise ResourceBusyError(f"A removal from {playlist.name} has not finished")
        if uris is not None:
            actual = {entry.position: entry.uri for entry in await self.list_entries(playlist)}
            if [actual.get(position) for position in positions] != uris:
                raise InvalidDataError(
                    f"Playlist {playlist.name} changed: uris does not match the positions",
                    translation_key="playlist_changed",
                )

    def _start_edit(
        self, playlist: Row, domain: str, title: str, edit: Callable[[Row], Awaitable[None]]
    ) -> BackgroundTask:
        user = get_current_user()

        async def run_edit() -> None:
            set_current_user(user)
            await asyncio.sleep(_EDIT_SECONDS)
            if (await self._find_editable(playlist.id)).kind != "editable":
                raise InvalidDataError(f"Playlist {playlist.name} is not editable")
            await edit(playlist)
            await self._announce_edit(playlist)

        return self.library.mass.tasks.run_background_task(
            name=f"{title} {playlist.name}",
            handler=run_edit,
            user_id=get_user_id() or None,
            metadata={"task_domain": domain, "playlist_id": str(playlist.id)},
            allow_retry=domain != _REMOVAL,
            priority=True,
        )

    async def _announce_edit(self, playlist: Row) -> None:
        self.library.mass.metadata.refreshed_uris.discard(f"library://playlist/{playlist.id}")
        await self.library.change(await self._find_editable(playlist.id))

    async def _expand_uri(self, uri: str) -> list[Row]:
        """Return the rows that `uri` adds. An unknown track is a task failure, not an error."""
        if "://" not in uri or uri.count("/") < 3:
            return []
        try:
            row = await self.library.resolve(uri)
        except (MediaNotFoundError, ProviderUnavailableError) as error:
            if (await parse_uri(uri))[0] in ("album", "playlist"):
                raise
            report_task_failure(f"Cannot add {uri}: {error}")
            return []
        if row.type == "album":
            return await self.library.list_children(row, "track")
        if row.type == "playlist":
            entries = await self.list_entries(row)
            return [each for entry in entries for each in await self._expand_uri(str(entry.uri))]
        return [row] if row.type in _ENTRY_TYPES else []

    async def _match_entries(self, playlist: Row) -> None:
        """Replace each row with no mappings by the track that its "Artist - Title" names."""
        entries = await self._get_entries(playlist)
        for index, entry in enumerate(entries):
            artist, _, title = entry.name.partition(" - ")
            if title and not entry.provider_mappings:
                track = await self.library.mass.music.finder.get_track_by_name(title, artist)
                if track:
                    (entries[index],) = _build_entries(
                        playlist, [await self.library.resolve(track)]
                    )


def _build_entries(playlist: Row, rows: list[Row]) -> list[Entry]:
    if playlist.sources == STREAM:
        return [build(row, STREAM) for row in rows]
    entries = [build(row, first_source(row)) for row in rows]
    for row, entry in zip(rows, entries, strict=True):
        entry.metadata = MediaItemMetadata(images=entry.metadata.images)
        if isinstance(entry, Track):
            entry.disc_number = entry.track_number = 0
            domain = DOMAINS[first_source(row)]
            entry.artists[:] = [replace(each, provider=domain, uri=None) for each in entry.artists]
        if row.sources != first_source(row):
            entry.provider_mappings |= build(row, STREAM).provider_mappings
    return entries


def _get_keys(entry: Entry) -> set[tuple[str, str]]:
    return {(mapping.provider_domain, mapping.item_id) for mapping in entry.provider_mappings}
