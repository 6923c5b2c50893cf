"""The names in MA's library, read from its database: its commands build one full record a row."""

import json
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from music_assistant.mass import MusicAssistant

from . import private
from .failures import host_error
from .interface import HostEvent, Json, Remove
from .interface.names import NAMED_KINDS, LibraryName

_ITEM_EVENTS = ("media_item_added", "media_item_updated", "media_item_deleted")
# A sync announces no single item, only its end.
_SYNC_ENDED = "music_sync_completed"

_COPIES = """(SELECT json_group_array(json_object(
        'provider_instance', provider_instance, 'provider_domain', provider_domain,
        'item_id', provider_item_id, 'available', available))
    FROM provider_mappings WHERE media_type = '{kind}' AND item_id = item.item_id) AS copies"""
_ARTISTS = """(SELECT json_group_array(artists.name) FROM {kind}_artists AS link
    JOIN artists ON artists.item_id = link.artist_id
    WHERE link.{kind}_id = item.item_id) AS artists,
    item.version, json_extract(item.metadata, '$.genres') AS genres"""
_DETAILS = {
    "album": f", {_ARTISTS}, item.album_type, item.year",
    "track": f""", {_ARTISTS}, json_extract(item.metadata, '$.performers') AS performers,
        (SELECT json_group_array(json_object(
            'name', albums.name, 'version', albums.version,
            'album_type', albums.album_type, 'year', albums.year))
        FROM album_tracks JOIN albums ON albums.item_id = album_tracks.album_id
        WHERE album_tracks.track_id = item.item_id) AS albums""",  # noqa: S608 - no input
}


class HostNames:
    """See `LibraryNames`."""

    def __init__(
        self, mass: MusicAssistant, subscribe: Callable[[Callable[[HostEvent], None]], Remove]
    ) -> None:
        self._mass = mass
        self._subscribe = subscribe

    async def last_ids(self) -> dict[str, int]:
        """Return the highest id of each type."""
        columns = (f"(SELECT max(item_id) FROM {kind}s) AS {kind}" for kind in NAMED_KINDS)  # noqa: S608
        (row,) = await self._rows(f"SELECT {', '.join(columns)}")
        return {kind: row[kind] or 0 for kind in NAMED_KINDS}

    async def names(self, kind: str, ids: Iterable[int]) -> list[LibraryName]:
        """Return the names of those items that exist."""
        people = "json_extract(metadata, '$.performers')" if kind == "track" else "NULL"
        rows = await self._select(f"item_id, name, {people} AS people", f"{kind}s", "item_id", ids)
        return [LibraryName(row["item_id"], row["name"], _listed(row["people"])) for row in rows]

    async def linked(self, kind: str, owner: str, ids: Iterable[int]) -> list[tuple[int, int]]:
        """Return pairs of an artist's or album's id and that of one of its albums or tracks."""
        table = "album_tracks" if owner == "album" else f"{kind}_artists"
        rows = await self._select(f"{owner}_id, {kind}_id", table, f"{owner}_id", ids)
        return [(row[f"{owner}_id"], row[f"{kind}_id"]) for row in rows]

    async def outlines(self, kind: str, ids: Iterable[int]) -> list[Json]:
        """Return what tells items apart, in the shape of their records."""
        columns = f"item.item_id, item.name, {_COPIES}{_DETAILS.get(kind, '')}".format(kind=kind)
        rows = await self._select(columns, f"{kind}s AS item", "item.item_id", ids)
        return [outline for row in rows for outline in _outlines(kind, dict(row))]

    def follow(self, changed: Callable[[str, int], None], synced: Callable[[], None]) -> Remove:
        """Call back for each changed item, and when many may have changed unannounced."""

        def on_event(event: HostEvent) -> None:
            if event.type == _SYNC_ENDED:
                synced()
            elif event.type in _ITEM_EVENTS:
                kind, _, number = (event.object_id or "").removeprefix("library://").partition("/")
                if kind in NAMED_KINDS and number.isdecimal():
                    changed(kind, int(number))

        return self._subscribe(on_event)

    async def _select(
        self, columns: str, table: str, id_column: str, ids: Iterable[int]
    ) -> list[Mapping[str, Any]]:
        numbers = ", ".join(f"{each:d}" for each in ids)
        query = f"SELECT {columns} FROM {table} WHERE {id_column} IN ({numbers})"  # noqa: S608
        return await self._rows(query) if numbers else []

    async def _rows(self, query: str) -> list[Mapping[str, Any]]:
        try:
            return await private.library_rows(self._mass, query)
        except Exception as error:  # noqa: BLE001 - the database fails in many ways
            raise host_error(error) from None


def _listed(array: str | None) -> list[Any]:
    return json.loads(array) if array else []


def _outlines(kind: str, row: dict[str, Any]) -> list[Json]:
    outline = {
        "uri": f"library://{kind}/{row['item_id']}",
        "item_id": str(row["item_id"]),
        "provider": "library",
        "media_type": kind,
        "name": row["name"],
        "version": row.get("version") or "",
        "album_type": row.get("album_type"),
        "year": row.get("year"),
        "artists": [{"name": name} for name in _listed(row.get("artists"))],
        "metadata": {each: _listed(row.get(each)) for each in ("genres", "performers")},
        "provider_mappings": _listed(row["copies"]),
    }
    return [outline | {"album": album} for album in _listed(row.get("albums"))] or [outline]
