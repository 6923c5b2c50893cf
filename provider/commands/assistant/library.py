"""Read MA's library a page at a time, with the filters and orders that MA has."""

import re
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass, field

from ...errors import NotFoundOrForbidden
from ...gate.own import Reader
from ...host.interface import Json, MediaRecord, MediaRef
from ...names.likeness import SAME, TYPO, likeness
from ...names.words import words
from ...text.quoting import quoted, series

PAGE = 250
_MOST_GENRES = 1000
_LIBRARY_URI = re.compile(r"library://\w+/\d+")


@dataclass(slots=True)
class Listing:
    """The library's items of one type, filtered and ordered by MA.

    :param was_capped: A scan stopped at its limit, before the end of the list.
    """

    reader: Reader
    kind: str
    filters: dict[str, Json] = field(default_factory=dict)
    was_capped: bool = False
    _probed: dict[int, MediaRecord | None] = field(default_factory=dict)

    async def page(self, offset: int, limit: int) -> list[MediaRecord]:
        """Return some rows."""
        filters = {name: value for name, value in self.filters.items() if value is not None}
        return await self.reader.records.library_items(
            self.kind, offset=offset, limit=limit, summary=False, **filters
        )

    async def scan(
        self, most: int, start: int = 0, first: int = PAGE
    ) -> AsyncIterator[list[MediaRecord]]:
        """Yield pages until the list ends or `most` rows have been read."""
        done, size = 0, first
        while done < most:
            size = min(size, most - done)
            rows = await self.page(start + done, size)
            yield rows
            if len(rows) < size:
                return
            done, size = done + size, PAGE
        self.was_capped = bool(await self.page(start + most, 1))

    async def first_where(self, is_past: Callable[[MediaRecord], bool]) -> int:
        """Find by bisection where a condition starts to hold, or else where the list ends."""
        low, high = 0, await self.reader.read(f"music/{self.kind}s/count")
        while low < high:
            middle = (low + high) // 2
            if middle not in self._probed:
                self._probed[middle] = next(iter(await self.page(middle, 1)), None)
            found = self._probed[middle]
            low, high = (low, middle) if found is None or is_past(found) else (middle + 1, high)
        return low


def sort_by(sort_field: str, sort_direction: str = "asc") -> dict[str, Json]:
    """Return the filters that order a `Listing`. MA's default direction depends on the field."""
    return {"sort_field": sort_field, "sort_direction": sort_direction}


async def item_at(reader: Reader, uri: str) -> MediaRecord | None:
    """Return the item with this URI. MA crashes on a library id that is not a number."""
    if uri.startswith("library://") and not _LIBRARY_URI.fullmatch(uri):
        raise NotFoundOrForbidden(f"{quoted(uri)} is no item: library URIs end in a number.")
    return await reader.records.item(uri)


async def library_item(reader: Reader, outline: MediaRecord) -> MediaRecord | None:
    """Return the record of a suggested item, unless it is gone or hidden from the caller."""
    try:
        # Unlike `music/item_by_uri`, this starts no online search for the item's metadata.
        return await reader.records.library_item(
            MediaRef("library", outline.media_type, outline.item_id)
        )
    except NotFoundOrForbidden:
        return None


def instances(reader: Reader, source: str | None) -> list[str] | None:
    """Return the instance ids that a source stands for: MA's listings take no domain."""
    named = [each.id for each in reader.providers().values() if source in (each.id, each.domain)]
    return named or None


def get_online_filter(reader: Reader) -> Callable[[MediaRecord], bool]:
    """Return a predicate for items on a loaded source. MA lists those of a failed one too."""
    online = {each.domain for each in reader.providers().values() if each.available}
    return lambda item: not item.copies or any(each.domain in online for each in item.copies)


async def find_genre(reader: Reader, name: str) -> MediaRecord | None:
    """Return the genre with just this name or alias, if the library has music of it."""
    longest_word = max(name.replace("-", " ").split(), key=len, default="")
    if not longest_word:
        return None
    genres = await _genres(reader, longest_word).page(0, 50)
    return _best_genre(name, genres, SAME)


async def require_genre(reader: Reader, name: str) -> MediaRecord:
    """Return the genre that is meant, forgiving a typo, or fail with those that there are."""
    if genre := await find_genre(reader, name):
        return genre
    genres = await all_genres(reader)
    if genre := _best_genre(name, genres, TYPO):
        return genre
    genres.sort(key=lambda each: -max(0.5, likeness(words(name), words(each.name))))
    known = series(quoted(each.name) for each in genres) or "none"
    raise NotFoundOrForbidden(
        f"The library has no music of the genre {quoted(name)}, so retrying will not help. "
        f"Its genres: {known}."
    )


async def all_genres(reader: Reader) -> list[MediaRecord]:
    """Return the genres that have music."""
    return await _genres(reader).page(0, _MOST_GENRES)


def _genres(reader: Reader, search: str | None = None) -> Listing:
    # By default, MA lists its own genres, used or not, and those of podcasts and books too.
    filters: dict[str, Json] = {"search": search, "hide_empty": True, "content_type": "music"}
    return Listing(reader, "genre", filters)


def _best_genre(name: str, genres: list[MediaRecord], least: float) -> MediaRecord | None:
    def grade(genre: MediaRecord) -> tuple[float, float]:
        own = likeness(words(name), words(genre.name))
        aliases = [likeness(words(name), words(each)) for each in genre.aliases]
        return max([own, *aliases]), own

    best = max(genres, key=grade, default=None)
    return best if best and grade(best)[0] >= least else None
