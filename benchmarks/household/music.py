"""The server's library, from which the tasks draw the names in their requests."""

import random
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Self

from tests.support.ma import Ma

_PAGE = 500
# A task must end before its track does.
_SHORTEST = 150

type Record = dict[str, Any]


class Lacks(Exception):
    """The server has nothing to build this task from."""


@dataclass(frozen=True)
class Track:
    """Anything that a queue or playlist holds. Its URI alone identifies it."""

    uri: str
    name: str = field(compare=False)
    artist: str = field(compare=False)
    record: Record = field(compare=False)

    @classmethod
    def of(cls, record: Record) -> Self:
        """Wrap one of MA's media records."""
        return cls(record["uri"], record["name"], artist_of(record), record)

    @property
    def decade(self) -> int:
        """The first year of its album's decade, or 0."""
        return ((self.record.get("album") or {}).get("year") or 0) // 10 * 10

    def __repr__(self) -> str:
        return f"{self.artist} - {self.name}"


@dataclass(frozen=True)
class Album:
    """An album with its tracks in order."""

    uri: str
    name: str
    artist: str
    tracks: list[Track]


class Music:
    """Draws items at random, but the same ones for the same seed and library."""

    def __init__(self, ma: Ma, seed: str) -> None:
        self._ma = ma
        self.chance = random.Random(seed)
        self._tracks_by_mapping: dict[tuple[str, str], Record] = {}

    async def all(self, kind: str, **filters: Any) -> list[Record]:
        """Return every library record of a kind such as "tracks"."""
        rows: list[Record] = []
        while page := await self._ma.library(kind, limit=_PAGE, offset=len(rows), **filters):
            rows += page
        return rows

    async def identify(self, records: list[Record]) -> list[Track]:
        """Wrap rows of a playlist or queue. One with a source's URI becomes its library track."""
        if not self._tracks_by_mapping and any(row["provider"] != "library" for row in records):
            self._tracks_by_mapping = {
                (mapping["provider_instance"], mapping["item_id"]): track
                for track in await self.all("tracks")
                for mapping in track["provider_mappings"]
            }
        index = self._tracks_by_mapping
        return [Track.of(index.get((row["provider"], row["item_id"]), row)) for row in records]

    async def one(self, kind: str) -> Record:
        """Return a record whose name no other of its kind has."""
        return self._some(_without_namesakes(await self.all(kind)), 1, f"{kind}")[0]

    async def tracks(self, count: int, besides: Iterable[Track] = ()) -> list[Track]:
        """Return tracks that a title and an artist are enough to name."""
        rows = await self.all("tracks")
        labels = Counter(repr(Track.of(row)).casefold() for row in rows)
        taken = set(besides)
        fit = [
            track
            for track in map(Track.of, rows)
            if labels[repr(track).casefold()] == 1 and track not in taken and _is_usable(track)
        ]
        return self._some(fit, count, f"{count} tracks")

    async def album(self, besides: Album | None = None) -> Album:
        """Return an album of four tracks or more, whose name no other has."""
        rows = _without_namesakes(await self.all("albums"))
        for row in self.chance.sample(rows, len(rows)):
            album = await self.with_tracks(row)
            if (
                album != besides
                and len(album.tracks) > 3
                and all(map(_is_usable, album.tracks[:3]))
            ):
                return album
        raise Lacks("an album")

    async def namesakes(self) -> list[Album]:
        """Return the albums of one title, each by another artist."""
        by_name: dict[str, dict[str, Record]] = {}
        for row in await self.all("albums"):
            if not row["version"]:
                by_name.setdefault(row["name"], {})[artist_of(row)] = row
        pairs = [each for each in by_name.values() if len(each) == 2]
        (pair,) = self._some(pairs, 1, "two albums of one title")
        return [await self.with_tracks(row) for row in pair.values()]

    async def genre(self, least: int = 1) -> tuple[str, list[Track]]:
        """Return a genre's name and its tracks."""
        genres = await self.all("genres")
        for genre in self.chance.sample(genres, len(genres)):
            rows = await self.all("tracks", genre=int(genre["item_id"]))
            if len(rows) >= least:
                return genre["name"], list(map(Track.of, rows))
        raise Lacks("a genre")

    async def with_tracks(self, row: Record) -> Album:
        """Return the album of a record."""
        tracks = await self._ma.api(
            "music/albums/album_tracks",
            item_id=row["item_id"],
            provider_instance_id_or_domain="library",
        )
        return Album(row["uri"], row["name"], artist_of(row), list(map(Track.of, tracks)))

    def _some[T](self, among: list[T], count: int, what: str) -> list[T]:
        if len(among) < count:
            raise Lacks(what)
        return self.chance.sample(among, count)


def artist_of(record: Record) -> str:
    """Return a record's first artist, if it has any."""
    return next((each["name"] for each in record.get("artists") or ()), "")


def _without_namesakes(rows: list[Record]) -> list[Record]:
    names = Counter(row["name"].casefold() for row in rows)
    return [row for row in rows if names[row["name"].casefold()] == 1]


def _is_usable(track: Track) -> bool:
    is_available = any(each["available"] for each in track.record["provider_mappings"])
    return is_available and bool(track.artist) and track.record["duration"] >= _SHORTEST
