"""`assistant/pick_tracks`: candidates for a playlist, filtered here and not by the model."""

from collections import Counter, deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Literal

from ...errors import InvalidArguments, NotFoundOrForbidden
from ...gate.own import Reader, own_report
from ...host.interface import Json, MediaRecord, PlaylistRow
from ...policy.capabilities import Capability
from ...text.quoting import quoted, series
from . import items
from .finder import Finder
from .items import present
from .library import find_genre, item_at, require_genre
from .matching import Wanted
from .pick_exclusions import Exclusions
from .pick_strategies import MOST_SCANNED, Strategy, Tracks
from .releases import Song, song_of
from .request import failure
from .selection import Selection
from .spoken import is_uri, parse_decade, readings, tidy

MOST_PICKS = 200
_USUAL_PICKS = 25
_MOST_SELECTIONS = 20  # each is a listing of its own
_MOST_EXCLUSIONS = 200
_SLACK = 60  # seconds either side of `total_minutes`
_MOST_TOO_LONG = 300  # tracks passed over in the search for one that fits the time left
_SHORTEST_GAP = 120  # seconds: few tracks would fill less
_TRACKS_APART = 2


@dataclass(slots=True)
class _Basket:
    """The tracks taken so far: one of each song, within the count and the time wanted."""

    limit: int
    per_artist: int | None
    seconds: int | None
    tracks: dict[Song, MediaRecord] = field(default_factory=dict)
    artists: Counter[str] = field(default_factory=Counter)
    duration: int = 0
    passed_over: list[MediaRecord] = field(default_factory=list)

    @property
    def is_short(self) -> bool:
        return self.seconds is not None and self.duration < self.seconds - _SLACK

    @property
    def is_full(self) -> bool:
        is_timed = self.seconds is not None and bool(self.tracks) and not self.is_short
        return is_timed or len(self.tracks) >= self.limit or len(self.passed_over) > _MOST_TOO_LONG

    async def fill(self, sources: Sequence[Tracks]) -> None:
        """Take from each source in turn, so that a small genre is heard beside a large one."""
        waiting = deque(sources)
        while waiting and not self.is_full:
            async for track in (source := waiting.popleft()):
                if self._take(track) or self.is_full:
                    waiting.append(source)
                    break
        for track in self.passed_over:
            if self.is_short and len(self.tracks) < self.limit:
                self._take(track, may_leave_gap=True)

    def _take(self, track: MediaRecord, *, may_leave_gap: bool = False) -> bool:
        song = song_of(track.as_playlist_row())
        if song in self.tracks or self.artists[song[1]] == self.per_artist:
            return False
        if self.seconds is not None:
            left = self.seconds - self.duration - track.duration
            if left < -_SLACK or (_SLACK < left < _SHORTEST_GAP and not may_leave_gap):
                self.passed_over += [] if may_leave_gap else [track]
                return False
        self.tracks[song] = track
        self.artists[song[1]] += 1
        self.duration += track.duration
        return True


@own_report("assistant/pick_tracks", Capability.QUERY_LIBRARY, scope="library.read")
async def pick_tracks(
    reader: Reader,
    strategy: Literal[
        "most_played", "not_heard_lately", "never_played", "unheard_favorites", "similar", "random"
    ] = "random",
    genre: list[str] | str | None = None,
    artist: list[str] | str | None = None,
    exclude: list[str] | str | None = None,
    decade: str | int | None = None,
    total_minutes: int | None = None,
    min_duration: int | None = None,
    max_duration: int | None = None,
    seed: str | None = None,
    days: int | None = None,
    max_per_artist: int | None = None,
    source: str | None = None,
    limit: int | None = None,
) -> Json:
    """Pick tracks for a playlist: most played, long unheard, never played, favourites or similar.

    The server filters, and spreads artists apart. Give the URIs to assistant/build_playlist.

    :param strategy: How to choose. `similar` needs a seed.
    :param genre: A genre of the library, or several, which get equal shares.
    :param artist: An artist, or several.
    :param exclude: Artists, genres, albums, tracks or playlists to leave out, or `live`.
    :param decade: Such as 1980s.
    :param total_minutes: How long all the tracks should last together.
    :param min_duration: The shortest track, in seconds.
    :param max_duration: The longest track, in seconds.
    :param seed: The track to resemble, as "Artist - Title", a URI or `current`.
    :param days: How long a track must have gone unheard: 90 for not_heard_lately, and for ever
        for unheard_favorites, unless given.
    :param max_per_artist: The most tracks by one artist.
    :param source: Consider only this music source or account.
    :param limit: The most tracks to return, up to 200. Default: 25, or as total_minutes needs.
    """
    shortest, longest = min_duration or 0, max_duration or float("inf")
    limit = (MOST_PICKS if total_minutes else _USUAL_PICKS) if limit is None else limit
    _check(strategy, seed, days, limit, max_per_artist)
    if shortest > longest:
        raise InvalidArguments("min_duration is more than max_duration. Both are in seconds.")
    if (total_minutes or 0) < 0:
        raise InvalidArguments("total_minutes must be 1 or more.")
    genres = await _genres(reader, _names(genre, "genre", _MOST_SELECTIONS))
    artists = [
        await _item(reader, each, "artist") for each in _names(artist, "artist", _MOST_SELECTIONS)
    ]
    years, is_favoured = parse_decade(decade) if decade else None, strategy == "unheard_favorites"
    selections = [
        Selection(genre=one, decade=years, artist=other, favourites=is_favoured, source=source)
        for one in _or_any(genres)
        for other in _or_any(artists)
    ]
    if len(selections) > _MOST_SELECTIONS:
        raise InvalidArguments(f"Genres times artists may be at most {_MOST_SELECTIONS}.")
    excluded = await Exclusions.read(reader, _names(exclude, "exclude", _MOST_EXCLUSIONS))
    chooser = Strategy(
        reader,
        strategy,
        min(limit, total_minutes // 3) if total_minutes else limit,
        lambda track: shortest <= track.duration <= longest and not excluded.covers(track),
        days,
        await _item(reader, tidy(seed, "seed"), "track") if seed else None,
        most_scanned=max(MOST_SCANNED // len(selections), MOST_SCANNED // 5),
    )
    basket = _Basket(limit, max_per_artist, 60 * total_minutes if total_minutes else None)
    await basket.fill([chooser.tracks(each) for each in selections])
    tracks = list(basket.tracks.values())
    # most_played is a ranking, so its order is kept.
    tracks = tracks if strategy == "most_played" else spread_apart(tracks)
    return present(
        count=len(tracks), duration=basket.duration, note=_note(basket, chooser, excluded)
    ) | {"tracks": list(map(_row, tracks))}


def spread_apart(tracks: Sequence[MediaRecord]) -> list[MediaRecord]:
    """Reorder as little as it takes for no artist to follow themselves, if that can be done."""
    rest = [(_artist(each.as_playlist_row()), each) for each in tracks]
    left = Counter(artist for artist, _ in rest)
    placed: list[tuple[str, MediaRecord]] = []
    while rest:
        recent = [artist for artist, _ in placed[-_TRACKS_APART:]]
        commonest, count = left.most_common(1)[0]
        choices = (
            # An artist with over half of the rest must go now, or two of theirs would be adjacent.
            (each for each in rest if 2 * count > len(rest) and each[0] == commonest),
            (each for each in rest if each[0] not in recent),
            iter(rest),
        )
        apart = (each for choice in choices for each in choice if each[0] not in recent[-1:])
        placed.append(chosen := next(apart, rest[0]))
        rest.remove(chosen)
        left[chosen[0]] -= 1
    return [track for _, track in placed]


def _or_any(chosen: list[MediaRecord]) -> Sequence[MediaRecord | None]:
    return [*chosen] or [None]


def _artist(row: PlaylistRow) -> str:
    return song_of(row)[1]


def _check(
    strategy: str, seed: str | None, days: int | None, limit: int, per_artist: int | None
) -> None:
    if not 1 <= limit <= MOST_PICKS:
        raise InvalidArguments(f"limit must be from 1 to {MOST_PICKS}.")
    if (strategy == "similar") != bool(seed):
        raise InvalidArguments("The strategy similar needs a seed, and no other takes one.")
    if days is not None and (days < 0 or strategy not in ("not_heard_lately", "unheard_favorites")):
        raise InvalidArguments("days is 0 or more, for not_heard_lately or unheard_favorites.")
    if per_artist is not None and per_artist < 1:
        raise InvalidArguments("max_per_artist must be 1 or more.")


def _names(given: list[str] | str | None, parameter: str, most: int) -> list[str]:
    listed = [given] if isinstance(given, str) else given or []
    names = list(dict.fromkeys(filter(None, (tidy(each, parameter) for each in listed))))
    if len(names) > most:
        raise InvalidArguments(f"{parameter} takes at most {most} names.")
    return names


async def _genres(reader: Reader, names: list[str]) -> list[MediaRecord]:
    """Read "jazz, blues" as two genres, unless one has just that name."""
    found = []
    for name in names:
        # A match ignores punctuation, and MA has aliases such as "Jazz Blues".
        is_one = "," not in name or (
            (whole := await find_genre(reader, name)) and "," in whole.name
        )
        parts = [name] if is_one else _names(name.split(","), "genre", _MOST_SELECTIONS)
        found += [await require_genre(reader, each) for each in parts]
    return found


async def _item(reader: Reader, text: str, kind: str) -> MediaRecord:
    """Find an artist or a track. A track's URI, and so `current`, also stands for its artist."""
    if is_uri(text):
        item = await item_at(reader, text)
        if item and item.media_type == kind:
            return item
        if not (item and kind == "artist" and item.artists):
            raise NotFoundOrForbidden(f"{quoted(text)} is no {kind}.")
        text = item.artists[0]
    finder = Finder(reader)
    verdict = await finder.find(readings(Wanted(text, kinds=(kind,))))
    if verdict.item is None:
        raise failure(finder, verdict, f"the {kind} {quoted(text)}")
    return verdict.item


def _note(basket: _Basket, chooser: Strategy, excluded: Exclusions) -> str:
    notes = list(dict.fromkeys(chooser.notes))
    if not basket.tracks and not notes:
        notes.append("No track fits. Retrying helps only with wider filters.")
    elif basket.is_short:
        cause = "the limit is reached" if len(basket.tracks) == basket.limit else "no more fit"
        notes.append(f"These last only {basket.duration // 60} minutes: {cause}.")
    if excluded.unknown:
        unknown = series(map(quoted, excluded.unknown))
        notes.append(f"Nothing is called {unknown}, so that excluded nothing.")
    return " ".join(notes)


def _row(track: MediaRecord) -> Json:
    played = track.last_played
    return items.row(
        track,
        year=track.year,
        duration=track.duration or None,
        last_played=datetime.fromtimestamp(played, UTC).date().isoformat() if played else None,
    )
