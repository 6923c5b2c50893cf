"""An edit as MA's commands.

MA has no transactions, and other users may edit the playlist between two steps. So each step that
removes or moves rows locates them by identity just before it runs, and sends their URIs as a guard.
"""

import itertools
import re
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

from ...catalog.limits import MAX_ITEMS
from ...errors import ExecutionFailed, NotFoundOrForbidden
from ...gate.own import Created, Reader, RowSelection, Step, StepResult
from ...gate.playlist_rows import Positions, absent, match_rows, named
from ...host.interface import MediaRecord, PlaylistAccess, PlaylistRow
from ...policy.capabilities import Capability
from ...specs.families.playlists import REMOVE_LIBRARY_ITEM, SET_ACCESS
from ...text.quoting import counted, quoted
from .edits import Edit, PlaylistRows, by_adding_again, by_moving
from .moves import moved, sorting

type Check = Callable[[Reader, Sequence[StepResult]], Awaitable[bool | RowSelection]]

_CREATE = "music/playlists/create_playlist"
_MOVE = "music/playlists/move_playlist_tracks"
# MA may carry a block move out on a service as one request for each row.
_MOST_MOVES_ON_A_SERVICE = 200


def replacement(
    reader: Reader, playlist: MediaRecord, old: PlaylistRows, wanted: PlaylistRows
) -> Edit:
    """Plan for a library playlist to hold just these tracks, in order."""
    providers = reader.providers()
    sources = [providers.get(each.source) for each in playlist.copies]
    if all(each.moves_playlist_rows for each in sources if each):
        edit = by_moving(old, wanted)
        moves = sum(len(each.positions) for each in edit.moves)
        if playlist.is_builtin or moves <= _MOST_MOVES_ON_A_SERVICE:
            return edit
    return by_adding_again(old, wanted)


async def steps_for(
    reader: Reader,
    playlist: MediaRecord,
    edit: Edit,
    first_step: int = 0,
    *,
    skips_missing: bool = False,
) -> list[Step]:
    """Return the steps of an edit, numbered from `first_step`. The first creates any spare.

    :param skips_missing: Go on without a new track that its source no longer has.
    """
    target = playlist.item_id
    spare = Created(first_step)
    checks = _Checks(playlist, edit, spare, skips_missing)
    steps = []
    if edit.set_aside:
        user = reader.caller.user
        # Home Assistant's system user cannot own a playlist.
        access = None if user.is_system else PlaylistAccess(user.id, "private")
        steps += creation(await _spare_name(reader, playlist), edit.set_aside, first_step, access)
        steps.append(_removal(target, edit.set_aside, checks.select_set_aside))
    # A service's playlist takes the service's own URI without a lookup.
    uris = [row.identity if playlist.is_builtin else row.uri for row in edit.appended]
    steps += _additions(target, uris, skips_missing=skips_missing)
    if edit.set_aside and reader.caller.policy.may_use(Capability.DELETE_LIBRARY):
        steps.append(deletion(spare, checks.require_returned))
    if edit.dropped:
        steps.append(_removal(target, edit.dropped, checks.select_dropped))
    for index in range(len(edit.moves)):
        # `select_move` replaces these arguments.
        arguments = {"db_playlist_id": target, "positions": Positions(edit.old[:1])}
        steps.append(Step(_MOVE, arguments, partial(checks.select_move, index)))
    return steps


def creation(
    name: str,
    tracks: PlaylistRows,
    first_step: int = 0,
    access: PlaylistAccess | None = None,
    *,
    skips_missing: bool = False,
) -> list[Step]:
    """Return the steps that make a built-in playlist. `access` is set before any track is added.

    :param skips_missing: Go on without a track that its source no longer has.
    """
    playlist, uris = Created(first_step), [track.identity for track in tracks]
    return [
        Step(_CREATE, {"name": name}),
        *([build_access_step(playlist, access)] if access else []),
        *_additions(playlist, uris, skips_missing=skips_missing),
    ]


def build_access_step(playlist: str | Created, access: PlaylistAccess) -> Step:
    """Return the step that sets a playlist's owner and sharing."""
    arguments = {
        "item_id": playlist,
        "owner": access.owner,
        "sharing": access.sharing,
        "shared_users": list(access.shared_users),
        "collaborative": access.collaborative,
    }
    return Step(SET_ACCESS, arguments)


def deletion(playlist: str | Created, check: Check | None = None) -> Step:
    """Return the step that deletes a playlist, from its source as well as from the library."""
    return Step(REMOVE_LIBRARY_ITEM, {"media_type": "playlist", "library_item_id": playlist}, check)


def spare_left(steps: Sequence[Step], results: Sequence[StepResult]) -> MediaRecord | None:
    """Return the playlist that these steps have made and not deleted; None if there is none."""
    left = {}
    for number, (step, result) in enumerate(zip(steps, results, strict=False)):
        if step.command == _CREATE and result.data:
            left[Created(number)] = MediaRecord(result.data)
        elif step.command == REMOVE_LIBRARY_ITEM and not (result.error or result.skipped):
            left.pop(step.arguments["library_item_id"], None)
    return next(iter(left.values()), None)


@dataclass(slots=True)
class _Checks:
    """The precondition and the rows of each step of one edit that removes or moves."""

    playlist: MediaRecord
    edit: Edit
    spare: Created
    skips_missing: bool
    _moves: list[RowSelection] = field(default_factory=list, init=False)

    async def select_set_aside(
        self, reader: Reader, results: Sequence[StepResult]
    ) -> bool | RowSelection:
        spare_rows = await reader.playlist_rows(str(results[self.spare.step].data["item_id"]))
        if lacking := absent(self.edit.set_aside, spare_rows):
            raise ExecutionFailed(
                f"The spare playlist did not take {named(lacking)}, so no track was removed."
            )
        return self._locate_rows(self.edit.set_aside, await self._read_rows(reader))

    async def require_returned(self, reader: Reader, _: Sequence[StepResult]) -> bool:
        self._require_tracks(self.edit.set_aside, await self._read_rows(reader))
        return True

    async def select_dropped(self, reader: Reader, _: Sequence[StepResult]) -> bool | RowSelection:
        rows = await self._read_rows(reader)
        self._require_appended(rows)
        return self._locate_rows(self.edit.dropped, rows)

    async def select_move(
        self, index: int, reader: Reader, _: Sequence[StepResult]
    ) -> bool | RowSelection:
        if index == 0:
            rows = await self._read_rows(reader)
            self._require_appended(rows)
            self._moves = self._plan_moves(rows)
        return index < len(self._moves) and self._moves[index]

    def _plan_moves(self, rows: PlaylistRows) -> list[RowSelection]:
        """Sort the rows as they are now. A hidden row, or another user's, is never selected."""
        ranks: list[int | None] = [None] * (rows[-1].position if rows else 0)
        uris = [""] * len(ranks)
        matches = match_rows(rows, self.edit.result, or_alike=not self.playlist.is_builtin)
        for row, rank in zip(rows, matches, strict=True):
            ranks[row.position - 1], uris[row.position - 1] = rank, row.uri
        selections = []
        for move in sorting(ranks):
            guards = [uris[position - 1] for position in move.positions]
            selections.append(RowSelection(move.positions, guards, move.to))
            uris = moved(uris, move)
        return selections

    async def _read_rows(self, reader: Reader) -> PlaylistRows:
        return await reader.playlist_rows(self.playlist.item_id)

    def _locate_rows(self, planned: PlaylistRows, rows: PlaylistRows) -> bool | RowSelection:
        """Find planned rows among the current ones; False if all have been removed already."""
        old, positions = self.edit.old, {row.position for row in planned}
        identities = {row.identity for row in planned}
        # The n-th row of a track is still its n-th row, unless its number of rows has changed.
        candidates = [row for row in old if row.identity in identities]
        current = [row for row in rows if row.identity in identities]
        old_counts = Counter(row.identity for row in candidates)
        counts = Counter(row.identity for row in current)
        if any(count != old_counts[identity] for identity, count in counts.items()):
            raise ExecutionFailed(
                f"Another change added or removed a repeat in {quoted(self.playlist.name)}, so no "
                "row was removed. Retrying may help."
            )
        selected = [
            row
            for row, planned_row in zip(
                sorted(current, key=_get_identity),
                sorted((row for row in candidates if counts[row.identity]), key=_get_identity),
                strict=True,
            )
            if planned_row.position in positions
        ]
        selected.sort(key=lambda row: row.position)
        return bool(selected) and RowSelection(
            [row.position for row in selected], [row.uri for row in selected]
        )

    def _require_appended(self, rows: PlaylistRows) -> None:
        self._require_tracks(
            self.edit.set_aside if self.skips_missing else self.edit.appended, rows
        )

    def _require_tracks(self, tracks: PlaylistRows, rows: PlaylistRows) -> None:
        if lacking := absent(tracks, rows, or_alike=not self.playlist.is_builtin):
            raise ExecutionFailed(
                f"The playlist's source did not take {counted(len(lacking), 'track')} "
                f"({named(lacking, 3)}), so nothing more was removed or moved. It may not have "
                "them, and then retrying helps only without them."
            )


def _get_identity(row: PlaylistRow) -> str:
    return row.identity


def _additions(playlist: str | Created, uris: list[str], *, skips_missing: bool) -> list[Step]:
    return [
        Step(
            "music/playlists/add_playlist_tracks",
            {"db_playlist_id": playlist, "uris": list(batch)},
            tolerates_error=partial(_lacks_only_missing, playlist, batch)
            if skips_missing
            else None,
        )
        for batch in itertools.batched(dict.fromkeys(uris), MAX_ITEMS, strict=False)
    ]


async def _lacks_only_missing(
    playlist: str | Created, uris: Sequence[str], reader: Reader, results: Sequence[StepResult]
) -> bool:
    """Say whether every track that a failed addition left out is one that no longer exists."""
    if isinstance(playlist, Created):
        playlist = str(results[playlist.step].data["item_id"])
    rows = await reader.playlist_rows(playlist)
    for track in absent((PlaylistRow(0, uri) for uri in uris), rows):
        try:
            if await reader.records.item(track.uri):
                return False
        except NotFoundOrForbidden:
            continue
    return True


def _removal(playlist: str, rows: PlaylistRows, check: Check) -> Step:
    arguments = {"db_playlist_id": playlist, "positions_to_remove": Positions(rows)}
    return Step("music/playlists/remove_playlist_tracks", arguments, check)


async def _spare_name(reader: Reader, playlist: MediaRecord) -> str:
    stem = re.sub(r"[/\\.]", " ", playlist.name[:100]).strip()
    name, numbers = f"{stem} (tracks being moved)", itertools.count(2)
    while await reader.playlist_ids(name):
        name = f"{stem} (tracks being moved {next(numbers)})"
    return name
