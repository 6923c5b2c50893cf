"""Tell a call's own changes to a playlist from those that others made while it ran."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from ...errors import GatewayError
from ...gate.own import Change, Reader
from ...gate.playlist_rows import Positions, absent, match_rows
from ...host.interface import MediaRecord, PlaylistRow
from ...specs.lookup import spec_of
from ...specs.spec import UndoKind
from ..assistant.contents import CONTAINERS, tracks_of
from . import media
from .snapshot import Intent


async def read_intent(reader: Reader, changes: Sequence[Change]) -> Intent:
    """Return what a call's steps add to, remove from and move within playlists."""
    adding: list[str] = []
    removing: list[str] = []
    moves_rows = False
    for change in changes:
        spec, arguments = spec_of(change.command), change.arguments
        if spec.undo in (UndoKind.PLAYLIST_ADDITION, UndoKind.NEW_PLAYLIST):
            adding += arguments.get("uris") or ()
            if queue_id := arguments.get("queue_id"):
                rows = await reader.queue_rows(queue_id, media.MOST_ROWS)
                adding += (row.uri for row in rows if row.uri)
        elif spec.undo is UndoKind.PLAYLIST_EDIT and spec.rows and spec.rows.action == "move":
            moves_rows = True
        elif spec.undo is UndoKind.PLAYLIST_EDIT:
            removing += await list_removed_identities(reader, change)
    # A track that is removed and added again changes its position.
    return Intent(adding, removing, moves_rows or bool(adding and removing))


async def list_removed_identities(reader: Reader, change: Change) -> list[str]:
    """Return the identity of each row that a removal by position selects."""
    positions = change.arguments["positions_to_remove"]
    if isinstance(positions, Positions):
        return positions.uris
    selected = set(positions)
    rows = await reader.playlist_rows(str(change.arguments["db_playlist_id"]))
    return [row.identity for row in rows if row.position in selected]


async def find_foreign_additions(
    reader: Reader, playlist_id: str, added: list[PlaylistRow], intent: Intent, *, is_builtin: bool
) -> list[PlaylistRow]:
    """Return those of a playlist's new rows that the call did not request."""
    identities = await reader.resolve_identities(intent.adding)
    requested = [PlaylistRow(0, uri, canonical_uri=identities[uri]) for uri in intent.adding]
    if not (foreign := absent(added, requested)):
        return []
    # Only now are lookups needed: for the rows' other URIs, and for what a URI stands for.
    rows = await reader.playlist_rows(playlist_id)
    positions = {row.position for row in foreign}
    unmatched = [row.uri for row in absent(requested, rows)]
    requested += await _expand_uris(reader, unmatched, with_tracks=not is_builtin)
    # A service's playlist takes the service's own copy, which may differ in its version.
    own_positions = positions - {
        row.position
        for row in absent(
            (replace(row, version="") for row in rows if row.position in positions),
            [replace(row, version="") for row in requested],
            or_alike=not is_builtin,
        )
    }
    return [row for row in foreign if row.position not in own_positions]


def revert_own_changes(
    before: list[PlaylistRow], after: list[PlaylistRow], foreign: list[PlaylistRow], intent: Intent
) -> list[PlaylistRow]:
    """Return `before`, with the additions, removals and moves that others made.

    :param foreign: The rows of `after` that others added.
    """
    matches = match_rows(after, before)
    kept = set(matches)
    # MA truncates a playlist's file before it writes it, so a crash can leave it empty.
    removing = None if intent.removing is None or not after else set(intent.removing)
    own_removals = {
        index
        for index, row in enumerate(before)
        if index not in kept and (removing is None or not removing.isdisjoint(row.uris))
    }
    if intent.moves_rows:
        restored = kept | own_removals
        return [row for index, row in enumerate(before) if index in restored] + foreign
    # The order of `after` stands. A removed row returns behind the row that preceded it.
    successors: defaultdict[int, list[PlaylistRow]] = defaultdict(list)
    predecessor = -1
    for index, row in enumerate(before):
        if index in kept:
            predecessor = index
        elif index in own_removals:
            successors[predecessor].append(row)
    foreign_positions = {row.position for row in foreign}
    rows = successors[-1]
    for row, match in zip(after, matches, strict=True):
        if match is not None:
            rows += [before[match], *successors[match]]
        elif row.position in foreign_positions:
            rows.append(row)
    return rows


async def _expand_uris(
    reader: Reader, uris: Iterable[str], *, with_tracks: bool
) -> list[PlaylistRow]:
    """Return the tracks of each album and playlist and, `with_tracks`, each track's record."""
    rows = []
    for uri in uris:
        source, _, rest = uri.partition("://")
        media_type, _, item_id = rest.partition("/")
        try:
            if media_type in CONTAINERS:
                reference = {"provider": source, "media_type": media_type, "item_id": item_id}
                rows += await tracks_of(reader, MediaRecord(reference))
            elif with_tracks and (record := await reader.records.item(uri)):
                rows.append(record.as_playlist_row())
        except GatewayError:
            continue  # MA could not have added it either.
    return rows
