"""Expands what `play_media` is asked for into playable items."""

import itertools
import random
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

from music_assistant_models.enums import MediaType
from music_assistant_models.errors import ProviderUnavailableError
from music_assistant_models.media_items import BrowseFolder, Playlist, ProviderMapping

from . import live
from .autoplay import find_similar_tracks
from .browse import Browser
from .models import build_all

if TYPE_CHECKING:
    from music_assistant.mass import MusicAssistant

MIX_PROVIDER = "radio_playlist"
_GENRE_TRACKS = 50


@dataclass
class MediaResolver:
    """Resolves media as the current user."""

    mass: MusicAssistant

    async def get_item(self, item: Any) -> Any:
        """Return the full record of a URI, a model or an item mapping."""
        uri = item if isinstance(item, str) else str(item.uri)
        return await self.mass.music.get_item_by_uri(uri)

    async def get_mix(self, seed_uri: str) -> Playlist:
        """Return the endless mix whose item id is the URI of its seed."""
        if not self.mass.get_provider(MIX_PROVIDER):
            raise ProviderUnavailableError(f"{MIX_PROVIDER} is not available")
        name = f"{(await self.get_item(unquote(seed_uri))).name} Endless Mix"
        mapping = ProviderMapping(
            item_id=seed_uri, provider_domain=MIX_PROVIDER, provider_instance=MIX_PROVIDER
        )
        return Playlist(
            item_id=seed_uri,
            provider=MIX_PROVIDER,
            name=name,
            provider_mappings={mapping},
            is_dynamic=True,
        )

    async def expand_item(self, item: Any) -> list[Any]:
        """Return the playable items that `item` stands for, in the order of playback."""
        music, kind = self.mass.music, item.media_type.value
        if item.provider == MIX_PROVIDER:
            return await self._expand_mix(item.item_id)
        if getattr(item, "is_dynamic", False):
            return [await self.get_item(uri) for uri in live.STATION_TRACKS]
        if isinstance(item, BrowseFolder):
            return await self._expand_folder(f"{item.provider}://{item.item_id}")
        if kind not in ("album", "artist", "genre", "playlist", "podcast"):
            return [item]
        row = await music.library.resolve(item)
        if kind == "playlist":
            return [entry for entry in await music.playlists.list_entries(row) if entry.available]
        if kind == "genre":
            conditions = [f"genre_id = {row.id}", await music.library.build_filter("track")]
            sort = "random", False
            rows = await music.library.page("track", conditions, sort=sort, limit=_GENRE_TRACKS)
        else:
            child_type = "podcast_episode" if kind == "podcast" else "track"
            rows = await music.library.list_children(row, child_type)
        if kind == "artist":
            rows = [each for each in rows if each.in_library] or rows
            random.shuffle(rows)
        return await build_all(rows)

    async def _expand_mix(self, seed_uri: str) -> list[Any]:
        seeds = await self.expand_item(await self.get_item(unquote(seed_uri)))
        if not seeds or seeds[0].media_type is not MediaType.TRACK:
            return []
        similar = await find_similar_tracks(
            self.mass, await self.mass.music.library.resolve(seeds[0])
        )
        return similar and [seeds[0], *similar]

    async def _expand_folder(self, path: str) -> list[Any]:
        tracks: list[Any] = []
        for item in await Browser(self.mass.music.library).browse(path):
            if item.is_playable and item.media_type is not MediaType.RADIO:
                tracks += await self.expand_item(await self.get_item(item))
        return [track for track in tracks if track.media_type is MediaType.TRACK]


def rotate_to_start(items: list[Any], start_item: str | None, keep_preceding: bool) -> list[Any]:
    """Start a container's items at `start_item`; by default, at its first unheard episode."""
    if start_item is None:
        return (
            list(itertools.dropwhile(lambda item: getattr(item, "fully_played", False), items))
            or items
        )
    if start_item == "latest":
        return items[-1:]
    for index, item in enumerate(items):
        if start_item in (item.uri, item.item_id, item.name):
            return items[index:] + items[:index] * keep_preceding
    return []
