"""The commands that every media type has: list, count, get and remove."""

from types import GenericAlias
from typing import Any

from music_assistant_models.auth import Scope
from music_assistant_models.enums import AlbumType, ArtistType, MediaType, SortDirection, SortField
from music_assistant_models.media_items import ItemMapping, MediaCollection, MediaItemMetadata

from .api import Command, register_all
from .library import Library, get_sort_fields
from .listing import resolve_sort
from .media_resolver import MIX_PROVIDER, MediaResolver
from .models import CLASSES, build, build_all
from .store import FAVORITE

# Parameters that only some types take, and the types that do.
_OWNERS = {
    "album_types": ("album",),
    "album_artists_only": ("artist",),
    "hide_empty": ("genre",),
    "content_type": ("genre",),
    "recursive": ("album", "track"),
    "album_uri": ("track",),
    "artist_type": ("artist",),
    "explicit": ("track",),
    "media_type": ("genre",),
    "collapse_collections": ("audiobook", "playlist", "radio"),
    "reachable_via": ("album", "artist", "audiobook", "playlist", "podcast", "radio", "track"),
}
_IGNORED_FILTERS = {
    "artist_type": ArtistType,
    "explicit": bool | None,
    "media_type": MediaType,
    "collapse_collections": bool,
}
_HAS_ALBUM = "id IN (SELECT artist_id FROM items WHERE type = 'album' AND in_library)"
_IS_USED = "id IN (SELECT genre_id FROM items WHERE in_library)"
_TAXONOMIES = {
    "music": "kind IN ('', 'custom')",
    "podcast": "kind = 'podcast'",
    "audiobook": "kind = 'audiobook'",
}


class MediaController:
    """Serves `music/<type>s/*`. Subclasses add what is particular to a type."""

    def __init__(self, library: Library, media_type: str) -> None:
        self.library = library
        self.media_type = media_type
        self.db_table = f"{media_type}s"

    def register(self) -> None:
        """Register the type's commands, each with only the parameters that the type takes."""
        mass, kind, read = self.library.mass, self.media_type, Scope.LIBRARY_READ
        base, model = f"music/{kind}s", CLASSES[kind]
        hide = tuple(name for name, owners in _OWNERS.items() if kind not in owners)
        rows: Any = GenericAlias(list, (model,))
        rows |= GenericAlias(list, (model | MediaCollection[model],))  # type: ignore[valid-type]
        listing = Command(f"{base}/library_items", read, user=True, ignores=_IGNORED_FILTERS)
        listing.register(mass, self.library_items, hide, rows)
        Command(f"{base}/count", read, ignores={"artist_type": ArtistType}).register(
            mass, self.library_count, hide
        )
        Command(f"{base}/get", read, user=True).register(mass, self.get, hide, model)
        Command(f"{base}/get_{kind}", read, user=True, alias=True).register(
            mass, self.get, hide, model
        )
        ignored = {"exclude_globally": bool} if kind == "genre" else {}
        Command(f"{base}/remove", Scope.LIBRARY_MANAGE, ignores=ignored).register(mass, self.remove)
        register_all(mass, self)

    async def library_items(
        self,
        favorite: bool | None = None,
        search: str | None = None,
        limit: int = 500,
        offset: int = 0,
        order_by: str | None = None,
        provider: str | list[str] | None = None,
        genre: int | list[int] | None = None,
        album_types: list[AlbumType] | None = None,
        album_artists_only: bool = False,
        hide_empty: bool | None = None,
        content_type: str | None = None,
        played_only: bool = False,
        summary: bool = True,
        sort_field: SortField | None = None,
        sort_direction: SortDirection | None = None,
        reachable_via: list[str] | None = None,
        random_seed: int | None = None,
        **kwargs: Any,
    ) -> list[Any]:
        """List the items of this type that are in the library.

        :param favorite: Keep only favorites; with false, only dislikes.
        :param search: Text that the name must contain.
        :param order_by: Deprecated in favor of sort_field and sort_direction.
        :param provider: Keep only items on these provider instances.
        :param genre: Keep only items with one of these genre ids.
        :param summary: Give only what a list view needs: of the metadata, just the picture.
        :param sort_field: The field to sort by, such as timestamp_added or random.
        """
        sort = resolve_sort(get_sort_fields(self.media_type), sort_field, sort_direction, order_by)
        conditions = await self._conditions(
            provider or reachable_via, album_types, album_artists_only
        )
        if favorite is not None:
            conditions.append(f"{FAVORITE} = {favorite}")
        if played_only:
            conditions.append("last_played > 0")
        if self.media_type == "genre":
            conditions += _genre_conditions(hide_empty, content_type)
        if genre:
            ids = genre if isinstance(genre, list) else [genre]
            conditions.append(f"genre_id IN ({', '.join(str(int(each)) for each in ids)})")
        rows = await self.library.page(
            self.media_type,
            conditions,
            search=search,
            sort=sort,
            random_seed=random_seed,
            limit=limit,
            offset=offset,
        )
        items = await build_all(rows)
        for item in items if summary else ():
            item.metadata = MediaItemMetadata(images=item.metadata.images)
        return items

    async def library_count(
        self,
        favorite_only: bool = False,
        album_types: list[AlbumType] | None = None,
        album_artists_only: bool = False,
    ) -> int:
        """Count the items of this type that are in the library."""
        conditions = await self._conditions(None, album_types, album_artists_only)
        conditions += ["type = ?", "in_library", *[FAVORITE] * favorite_only]
        return await self.library.store.count(" AND ".join(conditions), self.media_type)

    async def get(
        self,
        item_id: str,
        provider_instance_id_or_domain: str,
        recursive: bool = True,
        album_uri: str | None = None,
        allow_update_metadata: bool = True,
    ) -> Any:
        """Get the details of one item, as the library has it if it is there."""
        if provider_instance_id_or_domain == MIX_PROVIDER:
            return await MediaResolver(self.library.mass).get_mix(item_id)
        row = await self.library.find(self.media_type, item_id, provider_instance_id_or_domain)
        item = build(row)
        if allow_update_metadata and row.in_library:
            self.library.mass.metadata.schedule_update_metadata(item)
        if recursive and self.media_type in _OWNERS["recursive"]:
            item.artists[:] = [await self._expand_mapping(each) for each in item.artists]
        if self.media_type == "track" and recursive and item.album:
            item.album = await self._expand_mapping(item.album)
        return item

    async def remove(self, item_id: str | int, recursive: bool = True) -> None:
        """Delete an item from the library."""
        row = await self.library.find_unfiltered(self.media_type, item_id, "library")
        await self.library.remove(row, recursive)

    async def _expand_mapping(self, mapping: ItemMapping) -> Any:
        kind = mapping.media_type.value
        return build(await self.library.find_unfiltered(kind, mapping.item_id, mapping.provider))

    async def _conditions(
        self,
        provider: str | list[str] | None,
        album_types: list[AlbumType] | None,
        album_artists_only: bool,
    ) -> list[str]:
        """Return a listing's SQL conditions."""
        conditions = [await self.library.build_filter(self.media_type, provider)]
        if album_types:
            conditions.append(f"kind IN ({', '.join(repr(each.value) for each in album_types)})")
        if album_artists_only:
            conditions.append(_HAS_ALBUM)
        return conditions


def _genre_conditions(hide_empty: bool | None, content_type: str | None) -> list[str]:
    # The default is MA's own genres, used or not, without those of the library's tags.
    shown = {None: "kind != 'custom'", True: _IS_USED, False: "1"}[hide_empty]
    return [shown, "1" if content_type is None else _TAXONOMIES.get(content_type, "0")]
