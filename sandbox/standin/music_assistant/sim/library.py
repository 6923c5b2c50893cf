"""Finds, lists and changes rows. Reads are limited to the current user's sources and playlists."""

import time
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from music_assistant_models.enums import EventType
from music_assistant_models.errors import (
    InsufficientPermissions,
    MediaNotFoundError,
    MusicAssistantError,
    ProviderUnavailableError,
)

from music_assistant.controllers.webserver.helpers.auth_middleware import get_current_user
from music_assistant.helpers.provider_access import access_allows, visible_music_sources
from music_assistant.helpers.uri import parse_uri

from .models import LIBRARY, build, get_access
from .store import BUILTIN, DOMAINS, FAVORITE, INSTANCES, STREAM, Row, Store, searchable

if TYPE_CHECKING:
    from music_assistant.mass import MusicAssistant

_VIEWS = {"library": LIBRARY} | {
    name: bit for names in (INSTANCES, DOMAINS) for bit, name in names.items()
}
_AUDIO_FILES = (".mp3", ".flac", ".wav", ".m4a", ".ogg")
_SORT_COLUMNS = {
    "name": "search_name",
    "sort_name": "sort_name",
    "timestamp_added": "added",
    "timestamp_modified": "modified",
    "last_played": "last_played",
    "play_count": "play_count",
    "duration": "duration",
    "year": "year",
    "favorite_timestamp": FAVORITE.replace("SELECT favorite", "SELECT timestamp"),
    "artist_name": "search_artist",
    "random": "random()",
    "random_play_count": "random()",
}
_COMMON_SORT_FIELDS = (
    "sort_name name timestamp_added timestamp_modified last_played play_count favorite_timestamp "
    "random random_play_count"
)
_EXTRA_SORT_FIELDS = {
    "album": "year artist_name",
    "track": "duration artist_name",
    "audiobook": "duration",
}


class Library:
    """The rows of every source, some of which are in the library."""

    def __init__(self, mass: MusicAssistant, store: Store) -> None:
        self.mass = mass
        self.store = store

    def visible(self, requested: str | list[str] | None = None) -> int:
        """Return the sources that the current user sees, narrowed to the instances requested."""
        user = get_current_user()
        allowed = visible_music_sources(self.mass, user) if user else None
        mask = _mask(list(INSTANCES.values()) if allowed is None else allowed)
        if not requested:
            return mask
        mask &= _mask([requested] if isinstance(requested, str) else requested)
        if allowed is not None and not mask:
            raise InsufficientPermissions("The user may not use the requested providers")
        return mask

    def filter_visible(self, rows: Iterable[Row]) -> list[Row]:
        """Return the rows that the current user may see."""
        user, sources = get_current_user(), self.visible()
        return [
            row
            for row in rows
            if row.type == "genre" or row.sources & sources
            if not user or access_allows(get_access(row), user)
        ]

    async def build_filter(self, media_type: str, requested: str | list[str] | None = None) -> str:
        """Return `filter_visible` as an SQL condition, narrowed to the `requested` instances."""
        condition = "1" if media_type == "genre" else f"sources & {self.visible(requested)}"
        if media_type != "playlist":
            return condition
        playlists = self.filter_visible(await self.store.select("type = 'playlist'"))
        return f"{condition} AND id IN ({', '.join(str(row.id) for row in playlists)})"

    async def find(self, media_type: str, item_id: str | int, provider: str) -> Row:
        """Return an item that the current user may see, by its id in the library or on a source."""
        row, view = await self.find_unfiltered(media_type, item_id, provider), view_of(provider)
        if self.filter_visible([row]) and (row.in_library or view & self.visible()):
            if view and not row.in_library and not self.mass.get_provider(INSTANCES[view]):
                raise ProviderUnavailableError(f"{provider} is not available")
            return row
        if view and not view & self.visible():
            raise InsufficientPermissions(f"The user may not use the source {provider}")
        raise MediaNotFoundError(f"{media_type} {item_id} not found in {provider}")

    async def find_unfiltered(self, media_type: str, item_id: str | int, provider: str) -> Row:
        """Return an item by its id in the library or on a source, whoever asks."""
        view, item_id = view_of(provider), str(item_id)
        if view == LIBRARY:
            condition, key = "in_library AND id = ?", int(item_id)
        elif view == STREAM:
            digits = item_id.removeprefix(media_type[:2])
            known = digits != item_id and digits.isdecimal() and len(digits) < 12
            condition, key = f"sources & {view} AND id = ?", int(digits) if known else 0
        else:
            return await self._find_by_path(media_type, item_id, view)
        if rows := await self.store.select(f"type = ? AND {condition}", media_type, key):
            return rows[0]
        raise MediaNotFoundError(f"{media_type} {item_id} not found in {provider}")

    async def resolve(self, item: Any) -> Row:
        """Return the row for a URI, a model or an item mapping."""
        if not isinstance(item, str):
            return await self.find(item.media_type.value, item.item_id, item.provider)
        media_type, provider, item_id = await parse_uri(item)
        return await self.find(media_type.value, item_id, provider)

    async def children(self, parent: Row, media_type: str) -> list[Row]:
        """Return the albums or tracks of an artist, an album's tracks or a podcast's episodes."""
        link = "(artist_id = ?2 OR guest_id = ?2)" if parent.type == "artist" else "parent_id = ?2"
        return await self.store.select(f"+type = ?1 AND {link} ORDER BY +id", media_type, parent.id)

    async def list_children(self, parent: Row, media_type: str) -> list[Row]:
        """Return those of `children` that the current user may see."""
        return self.filter_visible(await self.children(parent, media_type))

    async def page(
        self,
        media_type: str,
        conditions: list[str],
        *,
        search: str | None = None,
        sort: tuple[str, bool] = ("sort_name", False),
        random_seed: int | None = None,
        limit: int = 500,
        offset: int = 0,
    ) -> list[Row]:
        """Return library rows. As in MA, a limit of 0 means no limit.

        A search matches part of the name, spaces and punctuation aside. Albums and tracks also
        take "Artist - Title", and fall back on the artist, which can overshoot the limit.
        """
        by_artist = media_type in ("album", "track")
        where = " AND ".join(["type = ?", "in_library", *conditions])
        tail = f"{_build_order(*sort, random_seed, scan=bool(search))} LIMIT ? OFFSET ?"
        window = limit or -1, offset
        if not search:
            return await self.store.select(f"{where} {tail}", media_type, *window)
        query = f"{where} AND instr(search_artist, ?) AND instr(search_name, ?) {tail}"
        artist, title = search.split(" - ", 1) if by_artist and " - " in search else ("", search)
        artist, title = searchable(artist), searchable(title)
        rows = await self.store.select(query, media_type, artist, title, *window)
        if by_artist and " - " not in search and len(rows) < 25 and not offset:
            others = await self.store.select(query, media_type, title, "", *window)
            rows = list(dict.fromkeys(rows + others))
        return rows

    async def change(self, row: Row, **changes: Any) -> Row:
        """Change a row and announce it."""
        event = EventType.MEDIA_ITEM_UPDATED
        if changes.get("in_library") and not row.in_library:
            event = EventType.MEDIA_ITEM_ADDED
        row = await self.store.update(row, modified=int(time.time()), **changes)
        self._signal(event, row)
        return row

    async def add(self, row: Row) -> Row:
        """Put an item in the library, with the album and artists that it points to."""
        if row.in_library:
            return row
        if row.type == "podcast_episode":
            raise MusicAssistantError("Episodes cannot be added to the library")
        links = ("artist", row.artist_id), ("artist", row.guest_id), ("album", row.parent_id)
        for link in links:
            for linked in await self.store.select("type = ? AND id = ?", *link):
                await self.add(linked)
        return await self.change(row, in_library=True, added=int(time.time()))

    async def remove(self, row: Row, recursive: bool) -> None:
        """Take an item out of the library. A built-in one has no other home, and is gone."""
        kinds = {"artist": ("album", "track"), "album": ("track",)}.get(row.type, ())
        for kind in kinds:
            for child in await self.children(row, kind):
                if not child.in_library:
                    continue
                if not recursive:
                    raise MusicAssistantError(f"The {row.type} still has {kind}s in the library")
                await self.remove(child, recursive)
        if row.sources == BUILTIN:
            await self.store.execute("DELETE FROM items WHERE type = ? AND id = ?", *row[:2])
        else:
            await self.store.update(row, in_library=False)
        await self.store.execute(
            "DELETE FROM favorites WHERE media_type = ? AND item_id = ?", *row[:2]
        )
        self._signal(EventType.MEDIA_ITEM_DELETED, row)

    async def _find_by_path(self, media_type: str, path: str, source: int) -> Row:
        # The built-in source takes any address, and decides the type by what it finds there.
        is_address = source == BUILTIN and media_type != "playlist"
        rows = await self.store.select(f"path = ? AND sources & {source}", path)
        for row in rows:
            if is_address or row.type == media_type:
                return row
        if not is_address or "/" not in path:
            raise MediaNotFoundError(f"{media_type} {path} not found in {INSTANCES[source]}")
        row = Row("radio", 0, path, BUILTIN, in_library=False, path=path)
        if path.lower().endswith(_AUDIO_FILES):
            row = row._replace(type="track", duration=180)
        return await self.store.insert(row)

    def _signal(self, event: EventType, row: Row) -> None:
        if row.type == "playlist" and row.sources == BUILTIN:
            self.mass.music.playlists.save_file(
                row, is_deleted=event is EventType.MEDIA_ITEM_DELETED
            )
        item = build(row)
        self.mass.signal_event(event, item.uri, item)


def get_user_id() -> str:
    """Return the current user's id; an empty string for the server itself."""
    user = get_current_user()
    return user.user_id if user else ""


def get_sort_fields(media_type: str) -> str:
    """Return the fields that a library listing can be sorted by, for `resolve_sort`."""
    return f"{_COMMON_SORT_FIELDS} {_EXTRA_SORT_FIELDS.get(media_type, '')}"


def view_of(provider: str) -> int:
    """Return the view that "library", an instance id or a domain stands for."""
    if provider not in _VIEWS:
        raise ProviderUnavailableError(f"{provider} is not available")
    return _VIEWS[provider]


def _mask(instance_ids: list[str]) -> int:
    return sum(bit for bit, instance_id in INSTANCES.items() if instance_id in instance_ids)


def _build_order(field: str, is_descending: bool, random_seed: int | None, scan: bool) -> str:
    column, direction = _SORT_COLUMNS[field], "DESC" if is_descending else "ASC"
    if field == "random" and random_seed is not None:
        column = f"(id + {random_seed % 65521}) * (id + 7919) * 48271 % 65537"
    # "+" keeps SQLite off the name index, which is slower than a scan when few rows match.
    return f"ORDER BY {'+' * scan}{column} {direction}, id {direction}"
