"""Browsing a source's folders."""

import asyncio

from music_assistant_models.auth import Scope
from music_assistant_models.errors import MediaNotFoundError
from music_assistant_models.media_items import BrowseFolder, MediaItemType

from .api import Command
from .library import Library, view_of
from .listing import listing
from .models import build_all
from .store import BUILTIN, DOMAINS, INSTANCES, LOCAL, STREAM

_NAMES = {LOCAL: "Local music", STREAM: "StreamCo", BUILTIN: "Music Assistant"}
_SECTIONS = {
    STREAM: ("artist", "album", "track", "playlist", "radio", "podcast", "audiobook"),
    BUILTIN: ("playlist", "radio"),
}


class Browser:
    """Serves `music/browse`."""

    def __init__(self, library: Library) -> None:
        self._library = library

    @Command("music/browse", Scope.LIBRARY_READ, user=True, ignores={"player_id": str})
    @listing("original name")
    async def browse(self, path: str | None = None) -> list[MediaItemType | BrowseFolder]:
        """List what a folder of a music provider holds."""
        if not path or path == "root":
            return [
                BrowseFolder(
                    item_id="root",
                    provider=DOMAINS[bit],
                    name=_NAMES[bit],
                    path=f"{instance_id}://",
                    uri=f"{instance_id}://",
                )
                for bit, instance_id in INSTANCES.items()
                if bit & self._library.visible()
            ]
        provider, folder = path.split("://", 1)
        above = f"{provider}://{folder.rpartition('/')[0]}" if folder else "root"
        back = BrowseFolder(item_id="back", provider=provider, name="..", path=above)
        source = view_of(provider)
        self._library.visible(INSTANCES.get(source))
        if source == LOCAL:
            return [back, *await self._files(folder)]
        sections = {f"{kind}s": kind for kind in _SECTIONS.get(source, ())}
        if not folder:
            return [back, *(_folder(source, name, name.title()) for name in sections)]
        if folder not in sections:
            raise MediaNotFoundError(f"No folder {path}")
        rows = await self._library.page(sections[folder], [f"sources & {source}"])
        return [back, *await build_all(self._library.filter_visible(rows), source)]

    async def _files(self, folder: str) -> list[MediaItemType | BrowseFolder]:
        if not folder:
            rows = await self._library.store.select(f"type = 'artist' AND sources & {LOCAL}")
        elif "/" not in folder:
            artist = await self._library.find("artist", folder, INSTANCES[LOCAL])
            rows = await self._library.children(artist, "album")
        else:
            album = await self._library.find("album", folder, INSTANCES[LOCAL])
            return await build_all(await self._library.children(album, "track"), LOCAL)
        return await asyncio.to_thread(
            lambda: [_folder(LOCAL, row.path, row.name) for row in rows if row.sources & LOCAL]
        )


def _folder(source: int, path: str, name: str) -> BrowseFolder:
    is_playable = source == LOCAL or path in ("artists", "albums", "tracks", "playlists")
    return BrowseFolder(
        item_id=path, provider=INSTANCES[source], name=name, is_playable=is_playable
    )
