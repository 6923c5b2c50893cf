"""`assistant/edit_playlist`."""

import asyncio
import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Literal

from ...errors import ExecutionFailed, InvalidArguments
from ...gate.own import Proposal, Reader, Step, StepResult, own_planner
from ...gate.playlist_rows import named
from ...host.interface import Json, MediaRecord, PlaylistRow
from ...policy.capabilities import Capability
from ...policy.own_commands import Everyday
from ...text.folding import unaccented
from ...text.quoting import counted, quoted
from .. import playlist_editor as editor
from .contents import add_track_numbers, require_within_limit
from .items import present
from .playlist_names import editable_playlist, require_free
from .playlist_report import Report
from .removal import Removal
from .row_matching import RowSearch
from .spoken import tidy

type Order = Literal["title", "artist", "album", "year", "duration", "reverse", "random"]

_LEADING = re.compile(r"^\W*(?:the\s+)?")
# What a row is sorted by. One that has no such value goes last.
_SORT_KEYS: dict[str, Callable[[PlaylistRow], Json]] = {
    "title": lambda row: _sort_name(row.name),
    "artist": lambda row: row.artists and _sort_name(row.artists[0]),
    "album": lambda row: row.album and (_sort_name(row.album.name), row.album.uri, *row.on_album),
    "year": lambda row: row.album and row.album.year,
    "duration": lambda row: row.duration,
}


@own_planner(
    "assistant/edit_playlist",
    Capability.EDIT_PLAYLISTS,
    scope="library.write",
    everyday=Everyday("(name, action=remove|sort|dedupe|rename, match, by, new_name)", rank=1),
)
async def edit_playlist(
    reader: Reader,
    name: str,
    action: Literal["remove", "sort", "dedupe", "rename"],
    match: list[str] | str | None = None,
    by: Order | None = None,
    descending: bool = False,
    new_name: str | None = None,
) -> Proposal:
    """Remove tracks from a playlist, sort, shuffle or reverse it, drop its repeats, or rename it.

    Up to 5,000 tracks, with no look at them needed first. Only the very name removes anything.

    :param name: The playlist's exact name, or its URI.
    :param action: dedupe also drops other releases of a song, and keeps live versions and remixes.
    :param match: What to remove: a title, an artist, an album, "Artist - Title", a URI or
        `current`; or several.
    :param by: The order to sort in, or which of title, artist and album `match` is. With dedupe,
        title drops live versions and remixes too.
    :param descending: Sort from Z to A, newest first or longest first.
    :param new_name: For rename.
    """
    if (action == "rename") != bool(new_name := tidy(new_name, "new_name")):
        raise InvalidArguments("The action rename needs new_name, and no other takes it.")
    if match and action in ("sort", "rename"):
        raise InvalidArguments(f"{action} concerns the whole playlist, so it takes no match.")
    playlist = await editable_playlist(reader, tidy(name, "name"))
    where = f"the playlist {quoted(playlist.name)}"
    if action == "rename":
        return await _renaming(reader, playlist, new_name)
    old = await reader.playlist_rows(playlist.item_id)
    require_within_limit(len(old), where)
    if action == "sort":
        edit, preview, remarks = await _sorting(reader, playlist, old, by, descending=descending)
    else:
        if by not in (None, "title", "artist", "album"):
            raise InvalidArguments(f"With {action}, by is title, artist or album.")
        find = Removal.of_matches if action == "remove" else Removal.of_repeats
        removal = await find(RowSearch(reader, old, where, by), match)
        edit, preview = editor.removal(old, removal.rows), removal.preview(where)
        remarks = {"removed": len(removal.rows)} | removal.notes()
    steps = await editor.steps_for(reader, playlist, edit)
    report = Report(playlist.name, playlist, edit, replaces=True, remarks=remarks, steps=steps)
    return Proposal(preview, report.outcome, steps, rolls_back=True)


async def _sorting(
    reader: Reader,
    playlist: MediaRecord,
    old: list[PlaylistRow],
    by: Order | None,
    *,
    descending: bool,
) -> tuple[editor.Edit, str, dict[str, Json]]:
    name, unknown = quoted(playlist.name), list[PlaylistRow]()
    unnumbered_count = 0
    if by is None:
        raise InvalidArguments(f"sort needs by: {', '.join(_SORT_KEYS)}, reverse or random.")
    if by == "reverse":
        wanted, verb = old[::-1], "Reverse"
    elif by == "random":
        wanted, verb = reader.random("order").sample(old, len(old)), "Shuffle"
    else:
        rows = old
        if by == "album":
            rows, unnumbered_count = await add_track_numbers(reader, old)
        wanted, unknown = await asyncio.to_thread(_sorted, rows, _SORT_KEYS[by], descending)
        verb = "Sort"
        if unknown and not wanted:
            raise InvalidArguments(f"No track of {name} has a known {by}, so nothing was changed.")
    edit = editor.replacement(reader, playlist, old, wanted + unknown)
    if stuck := edit.cannot_return:
        raise ExecutionFailed(
            f"Here a track changes place by being removed and added again, and Music Assistant "
            f"would not take back {named(stuck)}: it adds no repeat and no unavailable track. "
            "Nothing was changed. Dedupe first, or retry once their source is back."
        )
    order = f" by {by}{', descending' * descending}" if verb == "Sort" else ""
    notes = (
        f"Last, with no known {by}: {counted(len(unknown), 'track')}." * bool(unknown),
        f"Left in their order, as no track numbers were read: {counted(unnumbered_count, 'album')}."
        * bool(unnumbered_count),
    )
    remarks = {"reordered": edit.result != old} | present(note=" ".join(filter(None, notes)))
    return edit, f"{verb} the {counted(len(old), 'track')} of the playlist {name}{order}", remarks


def _sorted(
    rows: list[PlaylistRow], key: Callable[[PlaylistRow], Json], descending: bool
) -> tuple[list[PlaylistRow], list[PlaylistRow]]:
    """Return the rows that have a key, in its order, and the others."""
    known = sorted(filter(key, rows), key=key, reverse=descending)
    return known, [row for row in rows if not key(row)]


def _sort_name(name: str) -> str:
    plain = unaccented(name).casefold()
    return _LEADING.sub("", plain) or plain


async def _renaming(reader: Reader, playlist: MediaRecord, new_name: str) -> Proposal:
    await require_free(reader, new_name, but_for=playlist)
    update = {"item_id": playlist.item_id, "update": {"name": new_name}}
    steps = [] if new_name == playlist.name else [Step("music/playlists/update", update)]
    preview = f"Rename the playlist {quoted(playlist.name)} to {quoted(new_name)}"
    return Proposal(preview, partial(_renamed, playlist), steps)


async def _renamed(before: MediaRecord, reader: Reader, results: Sequence[StepResult]) -> Json:
    if error := next((each.error for each in results if each.error), None):
        raise error
    now = await reader.records.library_item(before.ref) or before
    return present(name=now.name, was=before.name, uri=now.uri, link=reader.link(now.ref))
