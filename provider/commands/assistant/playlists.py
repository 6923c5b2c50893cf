"""`assistant/build_playlist`."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from ...errors import ExecutionFailed, GatewayError, InvalidArguments, NotFoundOrForbidden
from ...gate.own import Proposal, Reader, own_planner
from ...gate.playlist_rows import MOST_NAMED, absent, label, named
from ...host.interface import PlaylistRow
from ...policy.capabilities import Capability
from ...policy.own_commands import Everyday
from ...text.quoting import counted, quoted, series
from .. import playlist_editor as editor
from ..playlist_editor import Edit
from . import items
from .contents import CONTAINERS, require_within_limit, tracks_of
from .items import present
from .pasted import PastedTracks
from .playlist_names import editable_playlist, require_free
from .playlist_report import Report
from .releases import lines_of
from .spoken import tidy
from .track_lists import Resolution, Resolved, resolve_list

_WHOLE = "The URI of an album or a playlist that has tracks gives all of them."


@own_planner(
    "assistant/build_playlist",
    Capability.EDIT_PLAYLISTS,
    scope="library.write",
    everyday=Everyday(
        '(name, tracks, mode=create|extend|replace, dry_run): tracks are "Artist - Title" or URIs',
        rank=1,
    ),
)
async def build_playlist(
    reader: Reader,
    name: str,
    tracks: PastedTracks,
    mode: Literal["create", "extend", "replace"] = "create",
    dry_run: bool = False,
) -> Proposal:
    """Create, extend or replace a playlist from up to 1,000 track names or URIs, in order.

    No search is needed first. Missing, ambiguous and duplicate entries are left out and
    reported, with the total length and the spread of artists. A failure loses no track, and
    replace changes nothing unless every entry matches.

    :param name: The playlist's name, or the URI of an existing one.
    :param tracks: "Artist - Title" entries, URIs or `current`, as a list or as pasted text, one a
        line. A playlist's or an album's URI gives all its tracks.
    :param mode: Make a new playlist, append to an existing one, or make it hold just these,
        which also reorders it.
    :param dry_run: Report what would happen, and change nothing.
    """
    name = tidy(name, "name")
    playlist = None
    if mode == "create":
        await require_free(reader, name, advice="Use mode extend or replace, or another name.")
    else:
        playlist = await editable_playlist(
            reader, name, any_punctuation=mode == "extend", advice="To make it, use mode create."
        )
    old = await reader.playlist_rows(playlist.item_id) if playlist else []
    resolution = await _resolved(reader, tracks, old)
    wanted, duplicates = _distinct(resolution)
    # A copied playlist may have imported lines that match nothing, which MA cannot add.
    unmatched = absent(filter(editor.is_unmatched, wanted), old)
    wanted = absent(wanted, unmatched)
    require_within_limit(len(wanted), "this list")
    if playlist and mode == "replace":
        edit = editor.replacement(reader, playlist, old, wanted)
        obstacle = _obstacle_to_replacing(resolution, edit)
    else:
        edit, obstacle = editor.extension(old, wanted), None
        duplicates += map(label, absent(wanted, edit.new))
    remarks = resolution.problems() | present(
        duplicates=duplicates,
        not_copied=list(map(label, unmatched)),
        approximate=[
            {"entry": line.entry.text, "taken_as": items.label(line.item)}
            for line in resolution.lines
            if line.item and line.verdict and line.verdict.is_approximate
        ],
    )
    if obstacle or "other_type" in remarks:
        remarks["note"] = f"Without dry_run this is refused. {obstacle}" if obstacle else _WHOLE
    name = playlist.name if playlist else name
    report = Report(name, playlist, edit, mode == "replace", remarks)
    if dry_run:
        return Proposal(_preview(name, edit, mode), report.forecast)
    _require_usable(resolution, wanted, mode)
    if obstacle:
        raise obstacle
    if playlist:
        steps = await editor.steps_for(reader, playlist, edit)
    else:
        steps = editor.creation(name, edit.new)
    outcome = replace(report, steps=steps).outcome
    return Proposal(_preview(name, edit, mode), outcome, steps, rolls_back=mode == "replace")


async def _resolved(reader: Reader, tracks: PastedTracks, old: list[PlaylistRow]) -> Resolution:
    """Resolve a list. A line that list_tracks gives for one of the playlist's rows is that row."""
    listed: defaultdict[str, list[PlaylistRow]] = defaultdict(list)
    for text, row in zip(await asyncio.to_thread(lines_of, old), old, strict=True):
        listed[" ".join(text.split())].append(row)
    resolution = await resolve_list(reader, tracks, is_known=listed.__contains__)
    there = {uri for row in old for uri in row.uris}
    lines = []
    for line in resolution.lines:
        if same := listed.get(line.entry.text):
            rows = [same.pop(0) if same[1:] else same[0]]
        else:
            rows = list(await _rows_for(reader, line, there))
        lines.append(replace(line, rows=tuple(rows)))
    return replace(resolution, lines=lines)


async def _rows_for(reader: Reader, line: Resolved, there: set[str]) -> Sequence[PlaylistRow]:
    # An album or playlist is expanded only if given by URI. A name may mean a missing song.
    if line.other and not line.entry.readings and line.other.media_type in CONTAINERS:
        return await tracks_of(reader, line.other)
    if line.verdict and line.verdict.is_ambiguous:
        tied = (each.as_playlist_row() for each in line.candidates)
        held = [each for each in tied if not there.isdisjoint(each.uris)]
        return held if len(held) == 1 else ()
    return line.rows


def _distinct(resolution: Resolution) -> tuple[list[PlaylistRow], list[str]]:
    """Return the tracks found, each once, and the names of the repeats."""
    wanted, repeats = [], []
    seen: set[str] = set()
    for track in (row for line in resolution.lines for row in line.rows):
        if seen.isdisjoint(track.uris):
            wanted.append(track)
            seen.update(track.uris)
        else:
            repeats.append(label(track))
    return wanted, repeats


def _obstacle_to_replacing(resolution: Resolution, edit: Edit) -> GatewayError | None:
    """Return why a replace is unsafe: an unmatched entry may mean a track that it would remove."""
    if open_lines := [line for line in resolution.lines if not line.rows]:
        entries = series((quoted(line.entry.text) for line in open_lines), MOST_NAMED)
        return NotFoundOrForbidden(
            f"No single track matches {entries}, and replace changes nothing until every entry "
            f"does. Correct these, give their URIs, or leave them out.{_nearest(open_lines)}"
        )
    if resolution.ignored and edit.dropped:
        lines = series(map(quoted, resolution.ignored), MOST_NAMED)
        return InvalidArguments(
            f"Not read as tracks: {lines}. Replace removes nothing while a line may be a track "
            'that you want to keep. Write these as "Artist - Title", or leave them out.'
        )
    if stuck := edit.cannot_return:
        return ExecutionFailed(
            f"This order needs {named(stuck)} to be removed and added again, and Music Assistant "
            "adds no unavailable track. Nothing was changed. Retry once their source is back."
        )
    return None


def _require_usable(resolution: Resolution, wanted: list[PlaylistRow], mode: str) -> None:
    if any(line.verdict is None for line in resolution.lines):
        raise ExecutionFailed(
            "The tracks could not all be looked up in time, so nothing was changed. Send fewer at "
            "once, or resolve them with assistant/find_tracks and give their URIs."
        )
    is_whole = all(line.rows for line in resolution.lines)
    if resolution.sources_failed and not is_whole and (mode == "replace" or not wanted):
        raise ExecutionFailed(
            "A music source did not answer, so nothing was changed. Retrying later may help."
        )
    if resolution.offline and not is_whole and (mode == "replace" or not wanted):
        raise ExecutionFailed(
            "Nothing was changed, as entries that were not found may be on a source that is "
            f"unavailable: {series(map(quoted, resolution.offline))}. Retry once it is back, or "
            "without the entries that dry_run reports."
        )
    if not wanted:
        tried = series((quoted(line.entry.text) for line in resolution.lines), 3)
        raise NotFoundOrForbidden(
            f"No single track matches {tried}, so nothing was changed. {resolution.advice}"
            + _nearest(resolution.lines)
        )


def _nearest(lines: list[Resolved]) -> str:
    near = [each for line in lines for each in line.candidates][:MOST_NAMED]
    listed = f" Nearest: {items.candidates(near)}" if near else ""
    return listed + (f". {_WHOLE}" if any(each.media_type in CONTAINERS for each in near) else "")


def _preview(name: str, edit: Edit, mode: str) -> str:
    adding = counted(len(edit.new), "track")
    if mode == "create":
        return f"Create the playlist {quoted(name)} with {adding}"
    if mode == "extend":
        return f"Add {adding} to the playlist {quoted(name)}"
    removing = f", removing {named(edit.dropped, 5)}" if edit.dropped else ""
    return (
        f"Replace the {counted(len(edit.old), 'track')} of the playlist {quoted(name)} with "
        f"{counted(len(edit.result), 'track')}{removing}"
    )
