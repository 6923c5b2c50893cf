"""Resolve a list of tracks, and `assistant/find_tracks`."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from ...errors import ConfirmationRequired, ExecutionFailed, InvalidArguments, NotFoundOrForbidden
from ...gate.bind.current import is_current
from ...gate.own import Reader, own_report
from ...host.interface import Json, MediaRecord, PlaylistRow
from ...names.words import key
from ...policy.capabilities import Capability
from ...text.quoting import quoted
from . import items, pasted
from .finder import Finder
from .items import present
from .library import item_at
from .list_entries import ListEntry, TrackList
from .matching import Verdict, Wanted
from .pasted import PastedTracks

_AT_ONCE = 4
# The gate ends a call after a minute, and what was found by then would be lost.
_SECONDS = 45
_MOST_NEAR = 2
_SAMPLED = 12  # entries of each layout
_LISTABLE = ("track", "radio", "podcast_episode", "audiobook")


@dataclass(frozen=True, slots=True)
class Resolved:
    """What became of one entry. It has no verdict if the time ran out first.

    :param other: The item that it names, which is of another type than was asked for.
    :param rows: The tracks that it gives a playlist.
    """

    number: int
    entry: ListEntry
    verdict: Verdict | None = None
    other: MediaRecord | None = None
    rows: tuple[PlaylistRow, ...] = ()

    @property
    def item(self) -> MediaRecord | None:
        """The item, if exactly one was found."""
        return self.verdict.item if self.verdict else None

    @property
    def discs(self) -> list[str]:
        """The URIs of an album that the library has as several."""
        return [each.uri for each in self.verdict.parts] if self.verdict else []

    @property
    def candidates(self) -> tuple[MediaRecord, ...]:
        """What it may have meant, if it gave nothing."""
        return (self.other,) if self.other else self.verdict.candidates if self.verdict else ()


@dataclass(frozen=True, slots=True)
class Resolution:
    """A whole list, resolved.

    :param sources_failed: A streaming service did not answer, so a miss proves nothing.
    :param offline: The sources that could not be asked at all.
    :param advice: Whether it is worth asking again for a missing entry.
    """

    lines: list[Resolved]
    ignored: list[str]
    sources_failed: bool
    offline: list[str]
    advice: str

    def problems(self) -> dict[str, Json]:
        """Report every entry that gave nothing, and every line that was no entry."""
        ambiguous, missing, unchecked, others = [], [], [], []
        for line in self.lines:
            said = {"n": line.number, "entry": line.entry.text}
            if line.item or line.rows:
                continue
            if line.verdict is None:
                unchecked.append(said)
            elif line.other:
                others.append(
                    said
                    | {"media_type": line.other.media_type}
                    | items.row(line.other, discs=line.discs)
                )
            elif line.verdict.is_ambiguous:
                ambiguous.append(said | {"candidates": _rows(line.candidates)})
            else:
                missing.append(said | present(nearest=_rows(line.candidates[:_MOST_NEAR])))
        return present(
            ambiguous=ambiguous,
            missing=missing,
            other_type=others,
            unavailable_sources=missing and self.offline,
            not_checked=unchecked,
            ignored_lines=self.ignored,
        )


@own_report("assistant/find_tracks", Capability.QUERY_LIBRARY, scope="library.read")
async def find_tracks(
    reader: Reader,
    tracks: PastedTracks,
    source: str | None = None,
    media_type: Literal[
        "track", "album", "artist", "playlist", "radio", "podcast", "audiobook"
    ] = "track",
) -> Json:
    """Look up a list of tracks, albums or artists by name: which are found, ambiguous or missing.

    :param tracks: Up to 1,000 "Artist - Title" entries, {title, artist} objects, URIs or
        `current`, as a list or as pasted text with one a line.
    :param source: Consider only this music source or account.
    :param media_type: What the entries name.
    """
    resolution = await resolve_list(reader, tracks, source, media_type)
    found = [
        {"n": line.number}
        | items.row(line.item, duration=line.item.duration or None, discs=line.discs)
        | present(approximate=line.verdict.is_approximate, not_in_library=not line.item.in_library)
        for line in resolution.lines
        if line.verdict and line.item
    ]
    problems = resolution.problems()
    notes = (
        "The time ran out: send the entries under not_checked again." * ("not_checked" in problems),
        f"The entries under other_type are no {media_type}s, and are found with their media_type."
        * ("other_type" in problems),
        "A streaming service did not answer: retrying may find more." * resolution.sources_failed,
        resolution.advice * ("missing" in problems and not resolution.sources_failed),
    )
    counts = {"entries": len(resolution.lines), "found_count": len(found)}
    return counts | present(note=" ".join(filter(None, notes))) | problems | {"found": found}


async def resolve_list(
    reader: Reader,
    tracks: PastedTracks,
    source: str | None = None,
    kind: str = "track",
    is_known: Callable[[str], bool] = lambda _: False,
) -> Resolution:
    """Resolve each entry of a list, keeping its order.

    :param is_known: Tells the entries that the caller resolves by itself.
    """
    search = _ListSearch(reader, Finder(reader, source), kind)
    parsed = await search.best_layout(await asyncio.to_thread(pasted.parse, tracks, kind))
    outcomes = {
        each: Resolved(0, each, Verdict()) for each in parsed.entries if is_known(each.text)
    }
    known = set(outcomes)

    async def look_up(entry: ListEntry) -> None:
        if time.monotonic() < search.deadline:
            outcomes[entry] = await search.look_up(entry)

    await _for_each([each for each in dict.fromkeys(parsed.entries) if each not in known], look_up)
    lines: list[Resolved] = []
    ignored = list(parsed.ignored)
    for entry in parsed.entries:
        outcome = outcomes.get(entry, Resolved(0, entry))
        if entry.may_be_heading and entry not in known and outcome.verdict == Verdict():
            ignored.append(entry.text)
        else:
            lines.append(replace(outcome, number=len(lines) + 1))
    finder = search.finder
    return Resolution(lines, ignored, finder.sources_failed, finder.offline, finder.advice())


class _ListSearch:
    """Looks up the entries of one list, as items of one media type."""

    def __init__(self, reader: Reader, finder: Finder, kind: str) -> None:
        self._reader = reader
        self._kind = kind
        self.finder = finder
        self.deadline = time.monotonic() + _SECONDS

    async def best_layout(self, layouts: list[TrackList]) -> TrackList:
        """Let the library say which of a list's unlabelled fields are titles and artists."""
        plain = [each for each in layouts if not each.is_guess]
        if layouts == plain[:1]:
            return plain[0]
        shares = []
        for layout in layouts:
            shares.append(await self._share_found(layout.entries[:_SAMPLED]))
            if shares[-1] == 1:
                break
        if best := max(shares):
            return layouts[shares.index(best)]
        if plain:
            return plain[0]
        raise InvalidArguments(
            "tracks looks like a table without a header, or a page copied as one field a line. "
            "None of its first rows is in the library, so it is unknown which field is the title: "
            f"see {quoted(layouts[0].entries[0].text)}. Put a header such as Artist,Album,Title "
            'above the table, or write one "Artist - Title" a line.'
        )

    async def look_up(self, entry: ListEntry) -> Resolved:
        """Find an entry's item. A track that is absent, or only near, may be an album's name."""
        if not entry.readings:
            return await self._at_uri(entry)
        verdict = await self.finder.find(
            self._as(self._kind, entry), exact_only=entry.may_be_heading
        )
        is_sure = (verdict.item and not verdict.is_approximate) or verdict.is_ambiguous
        if self._kind == "track" and not is_sure and not entry.may_be_heading:
            album = await self.finder.find(self._as("album", entry), exact_only=True)
            if album.named:
                return Resolved(0, entry, Verdict(parts=album.parts), album.named[0])
        return Resolved(0, entry, verdict, rows=_row_of(verdict.item))

    async def _at_uri(self, entry: ListEntry) -> Resolved:
        try:
            item = await item_at(self._reader, entry.text)
        except NotFoundOrForbidden, InvalidArguments, ConfirmationRequired:
            if is_current(entry.text):
                raise
            return Resolved(0, entry, Verdict())
        except ExecutionFailed:
            self.finder.sources_failed = True
            return Resolved(0, entry, Verdict())
        if item and item.media_type in (_LISTABLE if self._kind == "track" else (self._kind,)):
            return Resolved(0, entry, Verdict(item, is_exact=True), rows=_row_of(item))
        return Resolved(0, entry, Verdict(), item)

    async def _share_found(self, entries: list[ListEntry]) -> float:
        named = [each for each in entries if each.readings]
        found = set()
        for entry in named:
            verdict = await self.finder.find(self._as(self._kind, entry), exact_only=True)
            if verdict.item and not self._may_be_album_column(entry.readings[0], verdict.item):
                found.add(verdict.item.uri)
        return len(found) / len(named) if named else 1

    def _may_be_album_column(self, reading: Wanted, item: MediaRecord) -> bool:
        """An album's name finds its title track, which proves nothing about the column."""
        album = key(item.album_name)
        is_title_track = self._kind == "track" and key(item.name) == album
        return is_title_track and bool(reading.album) and key(reading.album) != album

    @staticmethod
    def _as(kind: str, entry: ListEntry) -> list[Wanted]:
        return [
            replace(each, kinds=(kind,))
            for each in entry.readings
            if kind == "track" or not (each.album or (each.artist and kind == "artist"))
        ] or [Wanted(entry.text, kinds=(kind,))]


async def _for_each(
    entries: Sequence[ListEntry], work: Callable[[ListEntry], Awaitable[None]]
) -> None:
    waiting = iter(entries)

    async def worker() -> None:
        for entry in waiting:
            await work(entry)

    workers = [asyncio.create_task(worker()) for _ in range(_AT_ONCE)]
    try:
        await asyncio.gather(*workers)
    finally:
        for each in workers:
            each.cancel()


def _row_of(item: MediaRecord | None) -> tuple[PlaylistRow, ...]:
    return (item.as_playlist_row(),) if item else ()


def _rows(candidates: tuple[MediaRecord, ...]) -> list[Json]:
    return [items.row(item, unavailable=not item.is_available) for item in candidates]
