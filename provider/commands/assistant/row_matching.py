"""Find the rows of a playlist or queue that a title, an artist, an album or a URI stands for."""

import asyncio
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from ...errors import InvalidArguments, NotFoundOrForbidden
from ...gate.own import Reader
from ...host.interface import MediaRecord, PlaylistRow, RowAlbum
from ...names.titles import edition_marks, recordings, title_of
from ...names.words import has_words, strict_key, words
from ...text.quoting import counted, quoted, series
from .library import item_at
from .matching import Wanted, choose
from .releases import edition_of, lines_of, recording_of, song_of
from .spoken import artist_in, credited, is_uri, readings, tidy

type RowField = Literal["title", "artist", "album"]
type Rows = list[PlaylistRow]

MOST_PHRASES = 200
_MOST_NAMED = 5
# A bare "Next" or "The Last" may be a name that the list lacks, so it is no place.
_PLACE = re.compile(r"(next|first|last)(?: ([1-9]\d{0,3})(?: songs?| tracks?)?| song| track)")
_KINDS = {"title": "track", "artist": "artist", "album": "album"}


@dataclass(frozen=True, slots=True)
class RowGroup:
    """The rows of one song, artist or album.

    :param name: What they have in common, as `match` takes it.
    :param other_recordings: Rows of the same song that are not part of the group.
    """

    field: str
    name: str
    rows: Rows
    other_recordings: Sequence[PlaylistRow] = ()
    is_approximate: bool = False

    def __str__(self) -> str:
        return f"the {self.field} {quoted(self.name)} ({counted(len(self.rows), 'track')})"


@dataclass(frozen=True, slots=True)
class RowSearch:
    """One call's look through a list.

    :param where: The list, inside a sentence.
    :param by: The one field to look at.
    :param forgiving: A clear near match will do. Whatever removes rows must leave this off.
    :param upcoming: Of a queue, the rows after the current one, where "next 3" is counted.
    """

    reader: Reader
    rows: Rows
    where: str
    by: RowField | None = None
    forgiving: bool = False
    upcoming: Rows | None = None

    async def groups(self, match: str | Sequence[str] | None) -> list[RowGroup]:
        """Return the group for each phrase, and fail unless each stands for just one."""
        given = [match or ""] if isinstance(match, str | None) else match
        phrases = list(dict.fromkeys(filter(None, (tidy(each, "match") for each in given))))
        if not 1 <= len(phrases) <= MOST_PHRASES:
            raise InvalidArguments(
                f"This action needs match: a title, an artist or an album, or up to {MOST_PHRASES}."
            )
        index = await asyncio.to_thread(_RowIndex, self.rows)
        return [await self._group(index, each) for each in phrases]

    async def _group(self, index: _RowIndex, phrase: str) -> RowGroup:
        kinds = (_KINDS[self.by],) if self.by else tuple(_KINDS.values())
        if is_uri(phrase):
            phrase, found = await self._by_uri(index, phrase)
        else:
            found = await asyncio.to_thread(index.named, Wanted(phrase, kinds=kinds))
        distinct = {tuple(row.position for row in each.rows): each for each in reversed(found)}
        if len(distinct) > 1:
            raise InvalidArguments(
                f"In {self.where}, {quoted(phrase)} may be {series(map(str, found), _MOST_NAMED)}. "
                "Nothing was changed. Give one of these names as match, with by=title, artist or "
                "album."
            )
        if found:
            return found[0]
        if placed := self._by_place(phrase):
            return RowGroup("title", phrase, placed)
        near, is_clear = await asyncio.to_thread(index.near, Wanted(phrase, kinds=kinds))
        if is_clear and self.forgiving:
            return replace(near[0], is_approximate=True)
        advice = f"Nearest: {series(map(str, near), _MOST_NAMED)}. If one is meant, give its name."
        raise NotFoundOrForbidden(
            f"Nothing in {self.where} is called {quoted(phrase)}, so nothing was changed. "
            + (advice if near else "assistant/list_tracks shows what it holds.")
        )

    def _by_place(self, phrase: str) -> Rows:
        """Return the rows of "the next three songs" or "last track"."""
        said = _PLACE.fullmatch(" ".join(words(phrase)))
        if not said or self.by in ("artist", "album"):
            return []
        if said[1] == "next" and self.upcoming is None:
            return []
        rows, count = self.rows if self.upcoming is None else self.upcoming, int(said[2] or 1)
        return rows[-count:] if said[1] == "last" else rows[:count]

    async def _by_uri(self, index: _RowIndex, uri: str) -> tuple[str, list[RowGroup]]:
        """Return an item's name and its rows or, with `by`, those of its artist or album."""
        # A row's track may be gone from its source, and then only the row knows it.
        kind, row = "track", next((each for each in self.rows if uri in each.uris), None)
        if row is None:
            if (item := await item_at(self.reader, uri)) is None:
                return uri, []
            kind, row = item.media_type, item.as_playlist_row()
        artist = next(iter(row.artists), "")
        if kind == "artist" or (self.by == "artist" and artist):
            name = row.name if kind == "artist" else artist
            return name, index.artist(name)
        if self.by == "album" or kind == "album":
            name = row.album.name if row.album else uri
            return name, index.album(Wanted(title_of(name).text, artist))
        (name,) = lines_of([row])
        if same := [each for each in self.rows if not set(each.uris).isdisjoint(row.uris)]:
            return name, [RowGroup("title", name, same)]
        return name, index.recording(row)


def all_rows(groups: Sequence[RowGroup]) -> Rows:
    """Return the groups' rows in the order of the groups, each once."""
    return list({row.position: row for group in groups for row in group.rows}.values())


def other_recordings(groups: Sequence[RowGroup]) -> Rows:
    """Return the rows that were passed over only for being live or the like, each once."""
    taken = {row.position for row in all_rows(groups)}
    passed_over = {row.position: row for each in groups for row in each.other_recordings}
    return [row for position, row in passed_over.items() if position not in taken]


class _RowIndex:
    """Rows by their very names: case, accents and punctuation aside, but not a letter."""

    def __init__(self, rows: Rows) -> None:
        self._titles: defaultdict[str, Rows] = defaultdict(list)
        self._artists: defaultdict[str, Rows] = defaultdict(list)
        self._albums: defaultdict[str, dict[str, Rows]] = defaultdict(dict)
        for row in rows:
            self._titles[_key(row.name)].append(row)
            for artist in _credits(row):
                self._artists[artist].append(row)
            if row.album:
                self._albums[_key(row.album.name)].setdefault(row.album.uri, []).append(row)

    def named(self, asked: Wanted) -> list[RowGroup]:
        """Return every group that a phrase is the very name of."""
        # "The album X" and "songs by Y" count only if nothing has the whole phrase for its name.
        worded = (each for each in readings(asked) if _says_more(each, asked))
        for tier in (credited(asked), worded):
            if found := [group for wanted in tier for group in self._read_as(wanted)]:
                return list({str(each): each for each in found}.values())
        return []

    def near(self, asked: Wanted) -> tuple[list[RowGroup], bool]:
        """Return the groups with the nearest names, and whether the first is clearly meant."""
        records = {each.uri: each for each in self._records()}
        verdict = choose(readings(asked), records.values())
        found = [
            group
            for each in ([verdict.item] if verdict.item else verdict.candidates)
            for group in self._read_as(
                Wanted(each.name, "".join(each.artists), kinds=(each.media_type,))
            )
        ]
        if verdict.item is None and "track" in asked.kinds and (partly := self._holding(asked)):
            return partly, len(partly) == 1
        return found, verdict.item is not None and len(found) == 1

    def artist(self, name: str) -> list[RowGroup]:
        """Return the rows that credit an artist, alone or with others."""
        rows = self._artists.get(_key(name))
        spelt = (each for each in rows[0].artists if _key(each) == _key(name)) if rows else iter(())
        return [RowGroup("artist", next(spelt, name), rows)] if rows else []

    def album(self, wanted: Wanted) -> list[RowGroup]:
        """Return each album of this name. One artist's editions and discs count as one."""
        merged: list[Rows] = []
        for rows in self._albums.get(_key(wanted.title), {}).values():
            artists = {each for row in rows for each in _credits(row)}
            if _is_on(rows[0].album, wanted.title) and _is_by(artists, wanted.artist):
                akin = (each for each in merged if any(artists & _credits(row) for row in each))
                if (same := next(akin, None)) is None:
                    merged.append(same := [])
                same += rows
        return [
            RowGroup("album", _album_line(rows), sorted(rows, key=lambda row: row.position))
            for rows in merged
        ]

    def recording(self, model: PlaylistRow) -> list[RowGroup]:
        """Return the rows that are other releases of a track."""
        rows = [
            each
            for each in self._titles.get(_key(model.name), ())
            if (song_of(each), recording_of(each)) == (song_of(model), recording_of(model))
        ]
        return [RowGroup("title", lines_of(rows[:1])[0], rows)] if rows else []

    def _holding(self, asked: Wanted) -> list[RowGroup]:
        """Return the songs with these whole words in their titles: "Stairway" is enough."""
        titles = (title_of(rows[0].name).text for rows in self._titles.values())
        holding = (each for each in titles if has_words(each, asked.title))
        return [group for each in holding for group in self._songs(Wanted(each))]

    def _read_as(self, wanted: Wanted) -> list[RowGroup]:
        found = self._songs(wanted) if "track" in wanted.kinds else []
        if "artist" in wanted.kinds and not (wanted.artist or wanted.album):
            found += self.artist(wanted.title)
        if "album" in wanted.kinds and not wanted.album:
            found += self.album(wanted)
        return found

    def _songs(self, wanted: Wanted) -> list[RowGroup]:
        """Return each artist's song of this title: the studio recording, if it is there."""
        edition = title_of(wanted.title).edition
        songs: defaultdict[object, Rows] = defaultdict(list)
        for row in self._titles.get(_key(wanted.title), ()):
            if (
                _is_by(_credits(row), wanted.artist)
                and (not wanted.album or _is_on(row.album, wanted.album))
                and edition_marks(edition) <= edition_marks(edition_of(row)) | recording_of(row)
            ):
                songs[song_of(row)].append(row)
        groups = []
        for rows in songs.values():
            present = list(dict.fromkeys(map(recording_of, rows)))
            for kind in [recordings(edition)] if recordings(edition) in present else present:
                meant = [each for each in rows if recording_of(each) == kind]
                others = [each for each in rows if recording_of(each) != kind]
                groups.append(RowGroup("title", lines_of(meant[:1])[0], meant, others))
        return groups

    def _records(self) -> Iterator[MediaRecord]:
        for rows in self._titles.values():
            for row in rows:
                yield _record("track", row.name, row.artists[:1])
                yield from (_record("artist", each, ()) for each in row.artists)
                if row.album:
                    yield _record("album", row.album.name, row.artists[:1])


def _record(kind: str, name: str, artists: Sequence[str]) -> MediaRecord:
    identity = repr((kind, name, artists))
    return MediaRecord(
        {
            "uri": identity,
            "provider": "library",
            "media_type": kind,
            "name": name,
            "artists": artists,
        }
    )


def _key(name: str) -> str:
    return strict_key(title_of(name).text)


def _credits(row: PlaylistRow) -> set[str]:
    together = [" ".join(row.artists)] if len(row.artists) > 1 else []
    return set(map(_key, (*row.artists, *together)))


def _is_by(artists: set[str], asked: str) -> bool:
    return not asked or _key(asked) in artists


def _is_on(album: RowAlbum | None, asked: str) -> bool:
    """Compare album names. One that is given with its edition or its disc means just that one."""
    if album is None or _key(album.name) != _key(asked):
        return False
    names = (title_of(asked).text, album.name, f"{album.name} {album.version}")
    return strict_key(asked) in map(strict_key, names)


def _album_line(rows: Rows) -> str:
    album, artists = rows[0].album, rows[0].artists
    return " - ".join((*artists[:1], title_of(album.name if album else "").text))


def _says_more(wanted: Wanted, asked: Wanted) -> bool:
    """Tell "the album X" from a reading that only drops words: "Play Dead" is not "Dead"."""
    is_typed = wanted.kinds != asked.kinds or wanted.title == artist_in(asked.title)
    starts_alike = strict_key(asked.title).startswith(_key(wanted.title))
    is_credited = wanted.artist or wanted.album or title_of(wanted.title).edition
    return is_typed or (starts_alike and bool(is_credited))
