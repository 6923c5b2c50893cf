"""Choose tracks by genre, decade, artist or favour, which MA cannot play by itself."""

from dataclasses import dataclass

from ...gate.own import Reader
from ...host.interface import MediaRecord
from ...text.quoting import quoted
from .library import Listing, get_online_filter, instances, sort_by

MOST_TRACKS = 50
_ALBUMS = 10
_WINDOWS = 5
_MOST_SCANNED = 2000


@dataclass(frozen=True, slots=True)
class Selection:
    """Conditions on the library's tracks."""

    genre: MediaRecord | None = None
    decade: int | None = None
    artist: MediaRecord | None = None
    favourites: bool = False
    source: str | None = None
    year: int | None = None  # within `decade`

    def __str__(self) -> str:
        parts = (
            "favourite" if self.favourites else "",
            quoted(self.genre.name) if self.genre else "",
            "music",
            f"by {quoted(self.artist.name)}" if self.artist else "",
            f"from {self.year or f'the {self.decade}s'}" if self.decade else "",
            f"on {self.source}" if self.source else "",
        )
        return " ".join(filter(None, parts))

    def listing(
        self, reader: Reader, kind: str, sort_field: str, sort_direction: str = "asc"
    ) -> Listing:
        """Return the list that MA can narrow down by itself."""
        filters = {
            "genre": int(self.genre.item_id) if self.genre else None,
            "favorite": self.favourites or None,
            "provider": instances(reader, self.source),
            # With nothing after the dash, MA looks at the artists alone.
            "search": f"{self.artist.name.partition(' - ')[0]} - " if self.artist else None,
        }
        return Listing(reader, kind, filters | sort_by(sort_field, sort_direction))

    def admits(self, track: MediaRecord) -> bool:
        """Check what MA cannot filter by."""
        year = track.year or 0
        return (
            (self.decade is None or self.decade <= year < self.decade + 10)
            and self.year in (None, year)
            and (self.artist is None or self.artist.name in track.makers)
            and track.is_on(self.source)
            and track.is_available
        )


async def draw(reader: Reader, selection: Selection) -> tuple[list[MediaRecord], str | None]:
    """Return a fresh mix of a selection, and a note if only part of the library was read."""
    tracks, note = [], None
    if selection.decade and not selection.artist and not selection.favourites:
        tracks = await tracks_of_decade(reader, selection, _ALBUMS)
    elif not selection.decade and not selection.artist:
        tracks = await _spread(selection.listing(reader, "track", "sort_name"), MOST_TRACKS)
    # Some sources give a genre to tracks alone, so that no album has it.
    if not tracks and (selection.artist or selection.favourites or selection.genre):
        listing = selection.listing(reader, "track", "sort_name")
        async for page in listing.scan(_MOST_SCANNED):
            tracks += filter(selection.admits, page)
        if listing.was_capped:
            note = f"Only the first {_MOST_SCANNED:,} tracks were looked through."
    online = filter(get_online_filter(reader), tracks)
    tracks = list({each.uri: each for each in online if selection.admits(each)}.values())
    return reader.random("order").sample(tracks, min(len(tracks), MOST_TRACKS)), note


async def tracks_of_decade(reader: Reader, selection: Selection, albums: int) -> list[MediaRecord]:
    """Return the tracks of some of a decade's albums. MA sorts albums by year, but not tracks."""
    first = selection.year or selection.decade or 0
    past = first + (1 if selection.year else 10)
    listing = selection.listing(reader, "album", "year")
    start = await listing.first_where(lambda album: (album.year or 0) >= first)
    end = await listing.first_where(lambda album: (album.year or 0) >= past)
    tracks = []
    for album in await _windows(listing, start, end, albums):
        found = await reader.records.media(
            "music/albums/album_tracks",
            item_id=album.item_id,
            provider_instance_id_or_domain="library",
            in_library_only=True,
        )
        tracks += [track.on_album(album) for track in found]
    return tracks


async def _spread(listing: Listing, count: int) -> list[MediaRecord]:
    return await _windows(listing, 0, await listing.first_where(lambda _: False), count)


async def _windows(listing: Listing, start: int, end: int, count: int) -> list[MediaRecord]:
    """Read about `count` rows, from a few places between two offsets."""
    if end - start <= count:
        return await listing.page(start, end - start) if end > start else []
    size = count // _WINDOWS
    offsets = listing.reader.random("windows").sample(range(start, end - size + 1, size), _WINDOWS)
    return [row for offset in offsets for row in await listing.page(offset, size)]
