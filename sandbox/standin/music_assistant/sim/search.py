"""Search across the library and the streaming service, which match in different ways."""

import itertools
from typing import Any

from music_assistant_models.auth import Scope
from music_assistant_models.enums import MediaType
from music_assistant_models.media_items import SearchResults, Track

from .api import Command
from .library import Library
from .models import build, build_all
from .store import DOMAINS, INSTANCES, STREAM, Row, searchable

_GROUPS = {
    MediaType.ARTIST: "artists",
    MediaType.ALBUM: "albums",
    MediaType.TRACK: "tracks",
    MediaType.PLAYLIST: "playlists",
    MediaType.RADIO: "radio",
    MediaType.AUDIOBOOK: "audiobooks",
    MediaType.PODCAST: "podcasts",
    MediaType.GENRE: "genres",
}
_ALL_TYPES = list(_GROUPS)
_MOST_WORDS = 50


class Search:
    """Serves `music/search` and `music/track_by_name`. Neither forgives a typo."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self.is_streaming_search_failing = False

    @Command("music/search", Scope.LIBRARY_READ, user=True)
    async def search(
        self,
        search_query: str,
        media_types: list[MediaType] = _ALL_TYPES,
        limit: int = 25,
        library_only: bool = False,
        providers: list[str] | None = None,
    ) -> SearchResults:
        """Search the library and every music provider.

        :param search_query: A name, or "Artist - Title".
        :param media_types: The types of item to look for.
        :param limit: The most results of each type.
        :param library_only: Deprecated in favor of providers.
        :param providers: Search only these: "library", instance ids or domains.
        """
        asked = {"library"} if library_only else set(providers or ("library", DOMAINS[STREAM]))
        found: dict[str, Any] = {}
        for media_type in media_types or _ALL_TYPES:
            if media_type in _GROUPS:
                items = await self._search_type(media_type.value, search_query, limit, asked)
                found[_GROUPS[media_type]] = items
        return SearchResults(**found)

    @Command("music/track_by_name", Scope.LIBRARY_READ)
    async def get_track_by_name(
        self,
        track_name: str,
        artist_name: str | None = None,
        album_name: str | None = None,
        track_version: str | None = None,
        library_only: bool = False,
    ) -> Track | None:
        """Find one track by its exact name."""
        query = f"{artist_name} - {track_name}" if artist_name else track_name
        wanted = searchable(track_name), searchable(track_version or "")
        matches = [
            track
            for track in (await self.search(query, [MediaType.TRACK], 25, library_only)).tracks
            if isinstance(track, Track)
            and (searchable(track.name), searchable(track.version)) == wanted
        ]
        for track in matches:
            if (
                album_name
                and track.album
                and searchable(track.album.name) == searchable(album_name)
            ):
                return track
        return matches[0] if matches else None

    async def _search_type(self, kind: str, query: str, limit: int, asked: set[str]) -> list[Any]:
        library, visible = self._library, self._library.visible()
        named = sum(bit for bit in INSTANCES if asked & {INSTANCES[bit], DOMAINS[bit]})
        # A source that is not a streaming service answers from the library's own rows.
        sources = visible if "library" in asked else visible & named & ~STREAM
        condition = "1" if kind == "genre" and "library" in asked else f"sources & {sources}"
        own = await library.page(
            kind, [condition, await library.build_filter(kind)], search=query, limit=limit
        )
        streamed: list[Row] = []
        if visible & named & STREAM and library.mass.get_provider(INSTANCES[STREAM]):
            known = {row.id for row in own}
            streamed = [r for r in await self._streaming(kind, query, limit) if r.id not in known]
        mixed = itertools.zip_longest(await build_all(own), [build(r, STREAM) for r in streamed])
        items = [item for pair in mixed for item in pair if item][:limit]
        # Exact names come first, but only among what survived the limit.
        exact = {searchable(query), searchable(query.partition(" - ")[2])}
        return sorted(items, key=lambda item: _rank(item, exact))

    async def _streaming(self, kind: str, query: str, limit: int) -> list[Row]:
        """Return the service's items that have every word in their name, artist or version."""
        if self.is_streaming_search_failing:
            return []  # MA answers with what the other sources gave
        words = [word for word in map(searchable, query.split()[:_MOST_WORDS]) if word]
        if not words:
            return []
        match = " AND instr(search_name || ' ' || search_artist || lower(version), ?)" * len(words)
        return await self._library.store.select(
            f"type = ? AND sources & {STREAM}{match} ORDER BY search_name != ?, id LIMIT ?",
            *(kind, *words, searchable(query), limit),
        )


def _rank(item: Any, exact_names: set[str]) -> int:
    if searchable(item.name) not in exact_names:
        return 2
    return 0 if item.provider == "library" else 1
