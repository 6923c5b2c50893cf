"""The tracks that each strategy of `assistant/pick_tracks` offers, read only as far as needed."""

import time
from collections.abc import AsyncGenerator, Callable
from dataclasses import dataclass, field, replace
from itertools import batched

from ...errors import ExecutionFailed
from ...gate.own import Reader
from ...host.interface import MediaRecord
from ...names.words import key
from ...text.quoting import quoted
from .library import PAGE, Listing, find_genre
from .releases import song_of
from .selection import Selection, tracks_of_decade

MOST_SCANNED = 5000
_A_WHILE_IN_DAYS = 90
_SIMILAR_ASKED = 100
_SCATTERED_PAGE = 50

type Tracks = AsyncGenerator[MediaRecord]


@dataclass(frozen=True, slots=True)
class Strategy:
    """One call's way of choosing.

    :param wanted: About how many tracks will be taken.
    :param fits: The call's other conditions, which decide whether a source's suggestions will do.
    :param most_scanned: How many tracks one selection may read.
    :param notes: What the reply must say about the search.
    """

    reader: Reader
    name: str
    wanted: int
    fits: Callable[[MediaRecord], bool]
    days: int | None = None
    seed: MediaRecord | None = None
    most_scanned: int = MOST_SCANNED
    notes: list[str] = field(default_factory=list)

    async def tracks(self, selection: Selection) -> Tracks:
        """Yield a selection's tracks, the best first."""
        if self.seed:
            offered = self._similar(selection, self.seed)
        else:
            offered = self._any(selection) if self.name == "random" else self._by_history(selection)
        async for track in offered:
            if selection.admits(track) and self.fits(track):
                yield track

    async def _by_history(self, selection: Selection) -> Tracks:
        if self.name == "most_played":
            listing = selection.listing(self.reader, "track", "play_count", "desc")
            async for track in self._while(listing, 0, lambda each: each.last_played > 0):
                yield track
            return
        # In this order the tracks that were never played come first.
        listing = selection.listing(self.reader, "track", "last_played")
        first_played = await listing.first_where(lambda each: each.last_played > 0)
        if self.name != "not_heard_lately":
            async for track in self._scattered(listing, first_played):
                yield track
        if self.name == "not_heard_lately" or self.days is not None:
            since = time.time() - 86400 * (_A_WHILE_IN_DAYS if self.days is None else self.days)
            async for track in self._while(listing, first_played, lambda t: t.last_played <= since):
                yield track

    async def _any(self, selection: Selection) -> Tracks:
        if selection.decade and not selection.artist:
            tracks = await tracks_of_decade(self.reader, selection, max(10, self.wanted // 3))
            for track in self.reader.random("order").sample(tracks, len(tracks)):
                yield track
        listing = selection.listing(self.reader, "track", "sort_name")
        async for each in self._scattered(listing, await listing.first_where(lambda _: False)):
            yield each

    async def _similar(self, selection: Selection, seed: MediaRecord) -> Tracks:
        def is_other(track: MediaRecord) -> bool:
            return song_of(track.as_playlist_row()) != song_of(seed.as_playlist_row())

        genre = selection.genre
        suggested = [
            each
            for each in await get_similar_tracks(self.reader, seed)
            if is_other(each) and selection.admits(each) and self.fits(each)
            if genre is None or has_genre(each, genre)
        ]
        for track in suggested:
            yield track
        if suggested:
            return
        for name in seed.genres:
            genre = genre or await find_genre(self.reader, name)
        if genre is None:
            self.notes.append("No source suggests similar tracks, and the seed has no genre.")
            return
        self.notes.append(
            f"No source suggested any that fit, so these are the library's {quoted(genre.name)}."
        )
        async for track in self._any(replace(selection, genre=genre)):
            if is_other(track):
                yield track

    async def _while(
        self, listing: Listing, start: int, holds: Callable[[MediaRecord], bool]
    ) -> Tracks:
        """Yield rows in MA's order, up to the first page on which a condition ends."""
        async for page in listing.scan(self.most_scanned, start, first=_SCATTERED_PAGE):
            for track in filter(holds, page):
                yield track
            if page and not holds(page[-1]):
                return
        if listing.was_capped:
            self._note_cap()

    async def _scattered(self, listing: Listing, end: int) -> Tracks:
        """Yield the rows before an offset in a random order, so that no album fills the reply."""
        chance = self.reader.random("pages")
        offsets = list(range(0, end, _SCATTERED_PAGE))
        chance.shuffle(offsets)
        read = offsets[: self.most_scanned // _SCATTERED_PAGE]
        for batch in batched(read, PAGE // _SCATTERED_PAGE, strict=False):
            rows = [
                row
                for at in batch
                for row in await listing.page(at, min(_SCATTERED_PAGE, end - at))
            ]
            for row in chance.sample(rows, len(rows)):
                yield row
        if read != offsets:
            self._note_cap()

    def _note_cap(self) -> None:
        read = f"{self.most_scanned:,} tracks"
        self.notes.append(f"The scan stopped after {read}; more may fit. A genre narrows it.")


async def get_similar_tracks(
    reader: Reader, seed: MediaRecord, *, allow_lookup: bool = False
) -> list[MediaRecord]:
    """Return the tracks that a source suggests for `seed`; none if no source can.

    :param allow_lookup: Also ask sources that do not have the seed, as MA's endless mix does.
    """
    try:
        return await reader.records.media(
            "music/tracks/similar_tracks",
            item_id=seed.item_id,
            provider_instance_id_or_domain=seed.provider,
            limit=_SIMILAR_ASKED,
            allow_lookup=allow_lookup,
        )
    except ExecutionFailed:
        return []


def has_genre(track: MediaRecord, genre: MediaRecord) -> bool:
    """Say whether a track is tagged with a genre, under any of its names."""
    names = (genre.name, *genre.aliases)
    return not set(map(key, names)).isdisjoint(map(key, track.genres))
