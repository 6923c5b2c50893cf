"""Edits to library records, with all that MA ignores, resets and deletes along the way."""

from typing import Any

from music_assistant_models.auth import Scope
from music_assistant_models.enums import AlbumType, MediaType
from music_assistant_models.errors import MediaNotFoundError
from music_assistant_models.media_items import MediaItemType, ProviderMapping

from music_assistant.controllers.webserver.helpers.auth_middleware import current_user

from .api import Command, register_all
from .library import Library, view_of
from .models import CLASSES, build
from .store import Row

MANAGE = Scope.LIBRARY_MANAGE


class Edits:
    """Serves `music/*/update`, `refresh_item` and `add_provider_mapping`."""

    def __init__(self, library: Library) -> None:
        self._library = library
        # A row stands for the library's record and its source's alike, until it is edited.
        self._at_source: dict[tuple[str, int], Row] = {}

    def register(self) -> None:
        """Register the commands."""
        register_all(self._library.mass, self)
        for kind in CLASSES.keys() - {"podcast_episode"}:
            self._register_update(kind)

    @Command("music/add_provider_mapping", MANAGE)
    async def add_provider_mapping(
        self, media_type: MediaType, db_id: str, mapping: ProviderMapping
    ) -> None:
        """Link a library item to an item of a provider."""
        library = self._library
        row = await library.find(media_type.value, db_id, "library")
        if other := await self._other_holder(row, mapping):
            await self._hand_over(other, row)
            await library.remove(other, recursive=True)
        await library.change(row, sources=row.sources | view_of(mapping.provider_instance))

    @Command("metadata/update_metadata", MANAGE, ignores={"force_refresh": bool})
    async def update_metadata(self, item: str | MediaItemType) -> MediaItemType | None:
        """Refresh a library item's metadata. As in MA, the user's access is not checked."""
        with current_user.set(None):
            refreshed: MediaItemType = build(await self._library.resolve(item))
        return refreshed

    @Command("music/refresh_item", Scope.LIBRARY_WRITE)
    async def refresh_item(self, media_item: str | MediaItemType) -> MediaItemType | None:
        """Read an item from its provider again."""
        row = await self._library.resolve(media_item)
        if row.type != "genre" and (fresh := self._at_source.pop((row.type, row.id), None)):
            row = await self._library.change(
                row, name=fresh.name, version=fresh.version, text=fresh.text, available=True
            )
        refreshed: MediaItemType = build(row)
        return refreshed

    def _register_update(self, kind: str) -> None:
        async def update(item_id: str | int, update: Any, overwrite: bool = False) -> Any:
            """Update an item's record in the library."""
            row = await self._library.find_unfiltered(kind, item_id, "library")
            if kind == "playlist":
                self._library.mass.music.playlists.check_removal_allowed(build(row))
            return build(await self._update(row, update, overwrite))

        update.__annotations__ |= {"update": CLASSES[kind], "return": CLASSES[kind]}
        scope = Scope.LIBRARY_WRITE if kind == "playlist" else MANAGE
        Command(f"music/{kind}s/update", scope, user=kind == "playlist").register(
            self._library.mass, update
        )

    async def _update(self, row: Row, given: Any, overwrite: bool) -> Row:
        self._at_source.setdefault((row.type, row.id), row)
        text = given.metadata.lyrics if row.type == "track" else given.metadata.description
        wanted = {"name": given.name, "version": given.version, "text": text or ""}
        changes = {key: new for key, new in wanted.items() if overwrite or not getattr(row, key)}
        # These are taken as they come, so leaving one out resets it.
        if row.type == "playlist":
            changes["kind"] = "editable" if given.is_editable else ""
            changes["image"] = given.image.path if given.image else "" if overwrite else row.image
        elif row.type == "album" and given.album_type is not AlbumType.UNKNOWN:
            changes["kind"] = given.album_type.value
        for mapping in given.provider_mappings:
            changes["available"] = mapping.available
            if other := await self._other_holder(row, mapping):
                await self._library.remove(other, recursive=True)
        return await self._library.change(row, **changes)

    async def _other_holder(self, row: Row, mapping: ProviderMapping) -> Row | None:
        try:
            holder = await self._library.find_unfiltered(
                row.type, mapping.item_id, mapping.provider_instance
            )
        except MediaNotFoundError:
            return None
        return holder if holder.in_library and holder.id != row.id else None

    async def _hand_over(self, other: Row, row: Row) -> None:
        """What belonged to a merged item goes to the one that stays."""
        links = {"artist": ("artist_id", "guest_id"), "album": ("parent_id",)}.get(row.type, ())
        for link in links:
            await self._library.store.execute(
                f"UPDATE items SET {link} = ? WHERE {link} = ? AND type IN ('album', 'track')",  # noqa: S608
                *(row.id, other.id),
            )
        await self._library.store.execute(
            "UPDATE OR IGNORE favorites SET item_id = ? WHERE media_type = ? AND item_id = ?",
            *(row.id, row.type, other.id),
        )
