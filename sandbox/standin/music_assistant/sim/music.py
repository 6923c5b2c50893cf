"""`mass.music`: items by id or URI, favourites and library membership."""

import time

from music_assistant_models.auth import Scope
from music_assistant_models.enums import EventType, MediaType
from music_assistant_models.errors import (
    MediaNotFoundError,
    ProviderUnavailableError,
    UnsupportedFeaturedException,
)
from music_assistant_models.favorite_update import FavoriteUpdate
from music_assistant_models.media_items import (
    BrowseFolder,
    ItemMapping,
    MediaItemType,
)

from music_assistant.helpers.uri import parse_uri

from . import live
from .api import Command, register_all
from .browse import Browser
from .edits import Edits
from .history import History
from .library import Library, get_user_id
from .media import MediaController
from .media_types import Albums, Artists, Genres, Podcasts, Tracks
from .models import build
from .playlists import Playlists
from .search import Search

READ, WRITE = Scope.LIBRARY_READ, Scope.LIBRARY_WRITE


class MusicController:
    """The music controller."""

    def __init__(self, library: Library) -> None:
        self.library = library
        self.database = library.store
        self.artists = Artists(library, "artist")
        self.albums = Albums(library, "album")
        self.tracks = Tracks(library, "track")
        self.playlists = Playlists(library)
        self.radio = MediaController(library, "radio")
        self.audiobooks = MediaController(library, "audiobook")
        self.podcasts = Podcasts(library, "podcast")
        self.genres = Genres(library, "genre")
        self.history = History(library)
        self.finder = Search(library)
        controllers = (
            *(self.artists, self.albums, self.tracks, self.playlists),
            *(self.radio, self.audiobooks, self.podcasts, self.genres),
        )
        self._controllers = {each.media_type: each for each in controllers}

    def register(self) -> None:
        """Register every `music/*` command."""
        for controller in self._controllers.values():
            controller.register()
        Edits(self.library).register()
        for owner in (self, self.history, self.finder, Browser(self.library)):
            register_all(self.library.mass, owner)

    @Command("music/item", READ, user=True)
    async def get_item(
        self,
        media_type: MediaType,
        item_id: str,
        provider_instance_id_or_domain: str,
        allow_update_metadata: bool = True,
    ) -> MediaItemType | BrowseFolder:
        """Get the details of any item by its type and id."""
        provider = provider_instance_id_or_domain
        if media_type is MediaType.FOLDER:
            return BrowseFolder(item_id=item_id, provider=provider, name=item_id)
        controller = self._controllers.get(media_type.value)
        item: MediaItemType = (
            await controller.get(item_id, provider, allow_update_metadata=allow_update_metadata)
            if controller and provider != "builtin"
            else build(await self.library.find(media_type.value, item_id, provider))
        )
        return item

    @Command("music/item_by_uri", READ, user=True)
    async def get_item_by_uri(
        self, uri: str, allow_update_metadata: bool = False
    ) -> MediaItemType | BrowseFolder:
        """Get the details of any item by its URI."""
        if special := live.find(uri):
            return special
        media_type, provider, item_id = await parse_uri(uri)
        return await self.get_item(media_type, item_id, provider, allow_update_metadata)

    @Command("music/get_library_item", READ, user=True)
    async def get_library_item_by_prov_id(
        self, media_type: MediaType, item_id: str, provider_instance_id_or_domain: str
    ) -> MediaItemType | None:
        """Get the library's version of a provider's item, if it has one."""
        try:
            row = await self.library.find_unfiltered(
                media_type.value, item_id, provider_instance_id_or_domain
            )
        except MediaNotFoundError, ProviderUnavailableError:
            if provider_instance_id_or_domain == "library":
                raise
            return None
        return build(row) if row.in_library and self.library.filter_visible([row]) else None

    @Command("music/favorites/add_item", WRITE)
    async def add_item_to_favorites(self, item: str | MediaItemType | ItemMapping) -> None:
        """Make an item a favorite, adding it to the library if needed."""
        await self.set_favorite(item, True)

    @Command("music/favorites/set_item", WRITE)
    async def set_favorite(
        self, item: str | MediaItemType | ItemMapping, favorite: bool | None
    ) -> None:
        """Like or dislike an item, or take either back.

        :param favorite: True to like it, false to dislike it, and null for neither.
        """
        row, user_id = await self.library.resolve(item), get_user_id()
        if row.type == "podcast_episode":
            raise UnsupportedFeaturedException("A podcast episode cannot be a favorite")
        if favorite is None and not row.in_library:
            return
        row = await self.library.add(row)
        await self.database.execute(
            "INSERT OR REPLACE INTO favorites VALUES (?, ?, ?, ?, ?)",
            *(user_id, row.type, row.id, favorite, time.time()),
        )
        uri = f"library://{row.type}/{row.id}"
        update = FavoriteUpdate(
            uri=uri,
            media_type=MediaType(row.type),
            item_id=str(row.id),
            favorite=favorite,
            user_id=user_id,
        )
        self.library.mass.signal_event(EventType.FAVORITE_UPDATED, uri, update)

    @Command("music/favorites/remove_item", WRITE)
    async def remove_item_from_favorites(
        self, media_type: MediaType, library_item_id: str | int
    ) -> None:
        """Remove an item from the favorites. It stays in the library."""
        await self.set_favorite(f"library://{media_type}/{library_item_id}", None)

    @Command("music/library/add_item", WRITE)
    async def add_item_to_library(
        self, item: str | MediaItemType | ItemMapping, overwrite_existing: bool = False
    ) -> MediaItemType:
        """Add a provider's item to the library."""
        added: MediaItemType = build(await self.library.add(await self.library.resolve(item)))
        return added

    @Command("builtin/add_radio", WRITE)
    async def add_radio(self, url: str, name: str, image_url: str | None = None) -> MediaItemType:
        """Add a radio station to the library by its stream address."""
        row = await self.library.find("radio", url, "builtin")
        await self.database.update(row, name=name)
        return await self.add_item_to_library(f"builtin://radio/{url}")

    @Command("music/library/remove_item", WRITE)
    async def remove_item_from_library(
        self, media_type: MediaType, library_item_id: str | int, recursive: bool = True
    ) -> None:
        """Remove an item from the library. A built-in playlist is deleted for good."""
        row = await self.library.find_unfiltered(media_type.value, library_item_id, "library")
        if media_type is MediaType.PLAYLIST:
            self.playlists.check_removal_allowed(build(row))
        await self.library.remove(row, recursive)
