"""Name what the undo of a playlist change could not restore, for the question before it."""

from collections import Counter
from collections.abc import Sequence

from ...gate.own import Change, Created, Reader
from ...gate.playlist_rows import absent, named
from ...host.interface import HOUSEHOLD_ACCESS, PlaylistRow
from ...policy.capabilities import Capability
from ...specs.lookup import spec_of
from ...specs.spec import UndoKind
from ...text.quoting import counted
from ..playlist_editor import find_unaddable
from . import media
from .playlist_intent import list_removed_identities
from .playlists import is_restorable_image


async def list_unrestorable(reader: Reader, changes: Sequence[Change]) -> list[str]:
    """Return a noun phrase for each kind of loss."""
    losses = []
    added = [
        PlaylistRow(0, uri)
        for change in changes
        if spec_of(change.command).undo is UndoKind.PLAYLIST_ADDITION
        for uri in change.arguments.get("uris") or ()
    ]
    for change in changes:
        kind, arguments = spec_of(change.command).undo, change.arguments
        if kind is UndoKind.PLAYLIST_EDIT and "positions_to_remove" in arguments:
            rows = await reader.playlist_rows(str(arguments["db_playlist_id"]))
            removed_counts = Counter(await list_removed_identities(reader, change))
            losses += await _list_lost_rows(reader, rows, removed_counts, added)
        elif kind is UndoKind.PLAYLIST_DELETION:
            playlist_id = arguments.get("library_item_id") or arguments["item_id"]
            if not isinstance(playlist_id, Created):
                losses += await _list_deletion_losses(reader, str(playlist_id))
    return losses


async def _list_lost_rows(
    reader: Reader, rows: list[PlaylistRow], removed_counts: Counter[str], added: list[PlaylistRow]
) -> list[str]:
    counts = Counter(row.identity for row in rows)
    removed = list({row.identity: row for row in rows if row.identity in removed_counts}.values())
    unaddable = await find_unaddable(reader, absent(removed, added))
    repeats = absent((row for row in removed if counts[row.identity] > 1), unaddable)
    losses = [f"{named(unaddable)}, which Music Assistant cannot find"] if unaddable else []
    return losses + ([f"the repeats of {named(repeats)}"] if repeats else [])


async def _list_deletion_losses(reader: Reader, playlist_id: str) -> list[str]:
    record = await media.library_item(reader, f"library://playlist/{playlist_id}")
    if record is None:
        return []
    rows, caller = await reader.playlist_rows(playlist_id), reader.caller
    losses = await _list_lost_rows(reader, rows, Counter(row.identity for row in rows), [])
    if unreadable_count := (rows[-1].position if rows else 0) - len(rows):
        losses.append(f"{counted(unreadable_count, 'row')} that Music Assistant cannot read")
    images = record.metadata.get("images") or ()
    # MA's playlist_metadata provider draws its artwork again.
    if any(
        each["provider"] != "playlist_metadata" and not is_restorable_image(each) for each in images
    ):
        losses.append("its artwork")
    if record.metadata.get("description") and not caller.user.manages_library:
        losses.append("its description")
    if record.access == HOUSEHOLD_ACCESS and not (
        caller.user.manages_library or caller.user.is_system
    ):
        losses.append("it without an owner")
    if record.favorite and not caller.policy.may_use(Capability.EDIT_FAVORITES):
        losses.append("your favourite mark")
    if await reader.is_favorite_of_other_users(record.ref):
        losses.append("other users' favourite marks")
    return losses
