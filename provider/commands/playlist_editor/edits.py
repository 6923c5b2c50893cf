"""Work out how one list of tracks becomes another. Nothing here reads or changes a playlist."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from ...gate.playlist_rows import absent, match_rows
from ...host.interface import PlaylistRow
from .moves import Move, sorting

type PlaylistRows = list[PlaylistRow]


@dataclass(frozen=True, slots=True)
class Edit:
    """Take `set_aside` out, append, remove `dropped`, then move. A new track has the position 0.

    :param old: The playlist's rows now.
    :param result: Its rows afterwards, in order.
    :param set_aside: Old rows that are removed because their tracks are appended again.
    :param dropped: Old rows that are removed for good.
    """

    old: PlaylistRows
    result: PlaylistRows
    appended: PlaylistRows
    set_aside: PlaylistRows = field(default_factory=list)
    dropped: PlaylistRows = field(default_factory=list)
    moves: list[Move] = field(default_factory=list)

    @property
    def new(self) -> PlaylistRows:
        """The tracks that the playlist does not have yet."""
        return [track for track in self.appended if not track.position]

    @property
    def cannot_return(self) -> PlaylistRows:
        """The tracks that MA would not take back once they were set aside."""
        kept = self.result[: len(self.result) - len(self.appended)]
        seen = {uri for row in kept for uri in row.uris}
        refused = []
        for track in self.appended if self.set_aside else ():
            if track.position and not (track.available and seen.isdisjoint(track.uris)):
                refused.append(track)
            seen.update(track.uris)
        return refused

    def layout(self) -> dict[int, PlaylistRow]:
        """Return the rows by position, as they are just before the moves."""
        end = self.old[-1].position if self.old else 0
        gone = [row.position for row in self.dropped]
        rows = {row.position: row for row in self.result if row.position}
        rows |= dict(enumerate(self.appended, end + 1))
        return {at - bisect_left(gone, at): row for at, row in rows.items()}


def extension(old: PlaylistRows, tracks: Sequence[PlaylistRow]) -> Edit:
    """Append the tracks that a playlist lacks."""
    new = _matched([], absent(tracks, old))
    return Edit(old, old + new, new)


def removal(old: PlaylistRows, rows: Sequence[PlaylistRow]) -> Edit:
    """Take some of a playlist's own rows out."""
    going = {row.position for row in rows}
    return _membership(old, [row for row in old if row.position not in going])


def in_any_order(old: PlaylistRows, wanted: Sequence[PlaylistRow]) -> Edit:
    """Make a playlist hold just these tracks, leaving in place those that it has."""
    edit = _membership(old, _matched(old, wanted))
    kept = {row.position for row in edit.result}
    return replace(edit, result=[row for row in old if row.position in kept] + edit.appended)


def by_moving(old: PlaylistRows, wanted: Sequence[PlaylistRow]) -> Edit:
    """Make a playlist hold just these tracks, in order, with MA's move command."""
    edit = _membership(old, _matched(old, wanted))
    layout = dict(sorted(edit.layout().items()))
    # The same matching as when the moves run, so that their number holds.
    ranks = dict(zip(layout, match_rows([*layout.values()], edit.result), strict=True))
    positions = range(1, max(ranks, default=0) + 1)
    return replace(edit, moves=sorting(list(map(ranks.get, positions))))


def by_adding_again(old: PlaylistRows, wanted: Sequence[PlaylistRow]) -> Edit:
    """Make a playlist hold just these tracks, in order, leaving as many as already begin it."""
    result = _matched(old, wanted)
    kept: set[int] = set()
    last = 0
    for row in result:
        if row.position <= last:
            break
        kept.add(last := row.position)
    others = [row for row in old if row.position not in kept]
    appended = result[len(kept) :]
    # A second row of a track would make MA skip it, so that one goes first too.
    dropped = absent(others, appended)
    for_good = {row.position for row in dropped}
    set_aside = [row for row in others if row.position not in for_good]
    return Edit(old, result, appended, set_aside, dropped)


def _membership(old: PlaylistRows, result: PlaylistRows) -> Edit:
    kept = {row.position for row in result}
    new = [track for track in result if not track.position]
    return Edit(old, result, new, dropped=[row for row in old if row.position not in kept])


def _matched(old: PlaylistRows, wanted: Sequence[PlaylistRow]) -> PlaylistRows:
    """Give each wanted track a row of its own, if there is one. MA adds no repeat."""
    listed, result = {uri for row in old for uri in row.uris}, []
    for track, index in zip(wanted, match_rows(wanted, old), strict=True):
        if index is not None:
            result.append(old[index])
        elif listed.isdisjoint(track.uris):
            result.append(replace(track, position=0) if track.position else track)
            listed.update(track.uris)
    return result
