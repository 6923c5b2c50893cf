"""Check a direct edit of a playlist: MA skips what it cannot take, and answers as if it had not."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from ...errors import ExecutionFailed
from ...host.interface import Json, MediaRecord, MediaRef, PlaylistRow
from ...policy.capabilities import Capability
from ...specs.families.playlists import PLAYLIST_ROWS
from ...specs.spec import RowArgument
from ...text.quoting import counted, quoted
from ..bind.uris import library_item, uri_of
from ..context import CallContext
from ..plan import BoundStep
from ..playlist_rows import absent, named, playlist_record, visible_rows

# Given the rows afterwards, says what is not as asked.
type _Shortfall = Callable[[list[PlaylistRow]], Awaitable[str | None]]

_SERVICE_LAG = 0.5


@dataclass(frozen=True, slots=True)
class PlaylistWatch:
    """The checks around one direct edit.

    :param guards: Arguments that make MA refuse the edit if its rows have shifted since the read.
    :param verify: Raises unless MA did all of the edit.
    """

    guards: dict[str, Json]
    verify: Callable[[], Awaitable[None]]


async def watch_playlist(context: CallContext, step: BoundStep) -> PlaylistWatch | None:
    """Read a playlist before a step that edits its rows; None for any other step."""
    picked = step.spec.rows
    if step.spec.item_type != "playlist" or not (picked or step.spec.opens):
        return None
    playlist_id = str(step.arguments["db_playlist_id"])
    playlist = await playlist_record(context, playlist_id)
    guards: dict[str, Json] = {}
    if picked is None:
        shortfall = _of_addition(context, step, playlist)
    else:
        before = await visible_rows(context, playlist_id)
        guards, shortfall = _get_guards(step, picked, before), _of_positions(step, picked, before)

    async def verify() -> None:
        problem = await shortfall(rows := await visible_rows(context, playlist_id))
        if problem and not playlist.is_builtin:
            await asyncio.sleep(_SERVICE_LAG)
            problem = await shortfall(rows := await visible_rows(context, playlist_id))
        if problem:
            size = f" {quoted(playlist.name)} now has {counted(len(rows), 'track')}."
            raise ExecutionFailed(problem + size * context.may_read(Capability.QUERY_LIBRARY))

    return PlaylistWatch(guards, verify)


def _get_guards(step: BoundStep, picked: RowArgument, rows: list[PlaylistRow]) -> dict[str, Json]:
    """Return MA's `uri` or `uris` argument, spelled as MA lists the rows."""
    is_list = isinstance(step.arguments[picked.parameter], list)
    name, positions = "uris" if is_list else "uri", picked.given(step.arguments)
    by_position = {row.position: row for row in rows}
    if not by_position.keys() >= set(positions):
        return {}
    selected = [by_position[position] for position in positions]
    given = step.arguments.get(name) or []
    if len(guards := given if is_list or not given else [given]) not in (0, len(selected)):
        return {}  # MA refuses the call.
    # A client's guard may name the row's item by any of its URIs.
    uris = [
        row.uri if not guards or guards[index] in row.uris else guards[index]
        for index, row in enumerate(selected)
    ]
    return {name: uris if is_list else uris[0]}


def _of_addition(context: CallContext, step: BoundStep, playlist: MediaRecord) -> _Shortfall:
    async def shortfall(rows: list[PlaylistRow]) -> str | None:
        there = {uri for row in rows for uri in row.uris}
        asked: list[PlaylistRow] = []
        for uri in dict.fromkeys(step.arguments[step.spec.opens]):
            asked += [PlaylistRow(0, uri)] if uri in there else await _tracks_at(context, uri)
        if not (lacking := absent(asked, rows, or_alike=not playlist.is_builtin)):
            return None
        which = f": {named(lacking)}" * context.may_read(Capability.QUERY_LIBRARY)
        return (
            f"Music Assistant did not take {len(lacking)} of {counted(len(asked), 'item')}{which}. "
            "They may be unavailable, or not on the playlist's source, so retrying is unlikely "
            "to help."
        )

    return shortfall


async def _tracks_at(context: CallContext, uri: str) -> list[PlaylistRow]:
    """Return what a URI stands for, under every name that a row may have for it."""
    ref = await context.host.home.parse_uri(uri) or MediaRef("builtin", "unknown", uri)
    if ref.media_type in ("album", "playlist"):
        return [each.as_playlist_row() for each in await context.records.contents(ref) or ()]
    item = await library_item(context, ref) or await context.records.item(uri_of(ref))
    return [item.as_playlist_row() if item else PlaylistRow(0, uri)]


def _of_positions(step: BoundStep, picked: RowArgument, before: list[PlaylistRow]) -> _Shortfall:
    given = step.arguments
    is_removal, chosen = picked.action == "remove", set(picked.given(given))
    # A position with no row holds one that is hidden, or that MA cannot resolve.
    at = {row.position: row.uri for row in before}
    wanted = [at.get(each) for each in range(1, max(at, default=0) + 1) if each not in chosen]
    if not is_removal:
        start = given.get("to_position", len(wanted) + 1) - 1
        wanted[start:start] = map(at.get, sorted(chosen))

    async def shortfall(rows: list[PlaylistRow]) -> str | None:
        # Rows that another user has appended meanwhile are no failure.
        expected = list(filter(None, wanted))
        appended = absent(rows[len(expected) :], before)
        if [row.uri for row in rows] == expected + [row.uri for row in appended]:
            return None
        is_same = [row.uri for row in rows] == list(at.values())
        verb = "removed" if is_removal else "moved"
        what = "nothing" if is_same else "only some rows, or the playlist was changed meanwhile"
        return (
            f"Music Assistant {verb} {what}. Read {PLAYLIST_ROWS} before you "
            "retry, as positions may have shifted."
        )

    return shortfall
