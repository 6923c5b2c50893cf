"""Read a playlist's rows, and tell which tracks are among them."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence

from ..host.interface import MediaRecord, MediaRef, PlaylistRow
from ..text.quoting import folded, quoted, series
from .bind.uris import existing_item
from .context import CallContext

MOST_NAMED = 10


class Positions(list[int]):
    """A planner's row positions, of which a step takes more than a client may send.

    `uris` identifies the rows, so that a confirmation still holds when other rows shift them.
    """

    def __init__(self, rows: Sequence[PlaylistRow]) -> None:
        super().__init__(row.position for row in rows)
        self.uris = [row.identity for row in rows]


async def visible_rows(context: CallContext, playlist_id: str) -> list[PlaylistRow]:
    """Return the rows of a library playlist that are within reach, as they are now."""
    # MA's cache of a service's playlist trails an edit by seconds.
    fresh = not (await playlist_record(context, playlist_id)).is_builtin
    rows = await context.host.home.playlist_rows(playlist_id, context.caller.user, fresh=fresh)
    return [row for row in rows if any(map(context.reach.has_source, row.sources))]


async def playlist_record(context: CallContext, playlist_id: str) -> MediaRecord:
    """Return the library's record of a playlist that must exist."""
    return await existing_item(context, MediaRef("library", "playlist", playlist_id))


def absent(
    tracks: Iterable[PlaylistRow], rows: Sequence[PlaylistRow], *, or_alike: bool = False
) -> list[PlaylistRow]:
    """Return the tracks that are not among the rows.

    :param or_alike: A row with the same names will do. A service's playlist takes its own copy.
    """
    there = {uri for row in rows for uri in row.uris}
    lacking = [track for track in tracks if there.isdisjoint(track.uris)]
    alike = set(map(_likeness, rows)) if lacking and or_alike else set()
    return [track for track in lacking if not alike or _likeness(track) not in alike]


def match_rows(
    rows: Sequence[PlaylistRow], targets: Sequence[PlaylistRow], *, or_alike: bool = False
) -> list[int | None]:
    """Return for each row the index of the target with the same item; None if none is left.

    Each target is used once. Among repeats, the first after the previous match is taken, so the
    indexes ascend whenever `rows` is a subsequence of `targets`.

    :param or_alike: A row with no such target takes one with the same names.
    """
    matches: list[int | None] = [None] * len(rows)
    _match_by_keys(rows, targets, matches, lambda row: row.uris)
    if or_alike and None in matches:
        _match_by_keys(rows, targets, matches, lambda row: (_likeness(row),))
    return matches


def _match_by_keys(
    rows: Sequence[PlaylistRow],
    targets: Sequence[PlaylistRow],
    matches: list[int | None],
    get_keys: Callable[[PlaylistRow], Iterable[Hashable]],
) -> None:
    """Fill the None entries of `matches` with unused targets that share a key."""
    used = set(matches)
    free: defaultdict[Hashable, list[int]] = defaultdict(list)
    for index, target in enumerate(targets):
        for key in () if index in used else set(get_keys(target)):
            free[key].append(index)
    previous = -1
    for row_index, row in enumerate(rows):
        if (match := matches[row_index]) is not None:
            previous = match
        elif indexes := next(filter(None, map(free.get, get_keys(row))), None):
            previous = matches[row_index] = indexes[bisect_right(indexes, previous) % len(indexes)]
            for key in set(get_keys(targets[previous])):
                free[key].remove(previous)


def _likeness(track: PlaylistRow) -> tuple[str, ...]:
    """Return what the copies of a recording on different sources share."""
    names = (track.name, track.version, *track.artists[:1])
    return tuple(folded(each) or each for each in names) if track.name else (track.uri,)


def label(track: PlaylistRow) -> str:
    """Write "Artist - Title (Version)", or the URI of a track of which no more is known."""
    title = track.name + (f" ({track.version})" if track.version else "")
    return " - ".join(filter(None, (", ".join(track.artists), title))) or track.uri


def named(tracks: Iterable[PlaylistRow], most: int = MOST_NAMED) -> str:
    """List some tracks inside a sentence."""
    return series((quoted(label(each)) for each in tracks), most)
