"""What a playlist edit answers, from the playlist as it is afterwards."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from ...errors import ExecutionFailed
from ...gate.own import Reader, Step, StepResult
from ...gate.playlist_rows import absent, label, match_rows, named
from ...host.interface import Json, MediaRecord, PlaylistRow
from ...text.quoting import counted, quoted
from ..playlist_editor import Edit, spare_left
from .items import present


@dataclass(frozen=True, slots=True)
class Report:
    """The reply to one call.

    :param playlist: None if the first step creates it.
    :param replaces: The playlist must hold the edit's result and nothing else.
    :param remarks: What became of the entries.
    """

    name: str
    playlist: MediaRecord | None
    edit: Edit
    replaces: bool
    remarks: dict[str, Json]
    steps: Sequence[Step] = ()

    async def forecast(self, reader: Reader, _: Sequence[StepResult]) -> Json:
        """Say what would happen."""
        summary = {"dry_run": True} | self._summary(reader, self.playlist, self.edit.result)
        remarks = self._add_notes(await self._describe_hidden_rows(reader))
        return summary | remarks | present(would_add=list(map(label, self.edit.new)))

    async def outcome(self, reader: Reader, results: Sequence[StepResult]) -> Json:
        """Say what happened, and raise unless that is all that was asked for."""
        error = next((each.error for each in results if each.error), None)
        if error and results[0].error and (self.playlist is None or self.edit.set_aside):
            raise error
        playlist, edit = self.playlist or MediaRecord(results[0].data), self.edit
        rows = await reader.playlist_rows(playlist.item_id)
        spare = spare_left(self.steps, results) if self.playlist else None
        alike = not playlist.is_builtin
        lacking = absent(edit.appended, rows, or_alike=alike)
        matches = match_rows(rows, edit.result, or_alike=alike)
        others = [row for row, match in zip(rows, matches, strict=True) if match is None]
        foreign = absent(others, edit.old)  # added by another user meanwhile
        left_over = absent(others, foreign)
        ranks = [match for match in matches if match is not None]
        is_in_order = ranks == sorted(ranks) or not (edit.moves or edit.set_aside)
        where = f"{quoted(spare.name)} ({spare.uri})" if spare else ""
        own_rows = absent(rows, foreign)
        if is_in_order and not (lacking or left_over):
            remarks = self._add_notes(
                f"The spare playlist {where} is left over and can be deleted." * bool(spare),
                f"Added by someone else meanwhile, and kept: {named(foreign)}." * bool(foreign),
                await self._describe_hidden_rows(reader),
            )
            return self._summary(reader, playlist, own_rows) | {"tracks": len(rows)} | remarks
        new = absent(own_rows, edit.old)
        parts = (
            _cause(results, lacks_tracks=bool(lacking)),
            f"{quoted(self.name)} ({playlist.uri}) has {counted(len(rows), 'track')}.",
            f"Added: {counted(len(new), 'track')}." if new else "",
            f"Not in it: {named(lacking)}." if lacking else "",
            f"Left over: {named(left_over)}." if left_over else "",
            f"The tracks that were to move are kept in {where}." if spare else "",
        )
        raise ExecutionFailed(" ".join(filter(None, parts)))

    async def _describe_hidden_rows(self, reader: Reader) -> str:
        playlist = self.playlist
        if playlist and self.replaces and await reader.has_hidden_playlist_rows(playlist.item_id):
            return "Other rows remain in the playlist, on music sources that you may not use."
        return ""

    def _add_notes(self, *notes: str) -> dict[str, Json]:
        """Return `remarks` with these sentences after its own `note`."""
        note = " ".join(filter(None, (self.remarks.get("note"), *notes)))
        return self.remarks | present(note=note)

    def _summary(
        self, reader: Reader, playlist: MediaRecord | None, rows: list[PlaylistRow]
    ) -> dict[str, Json]:
        old = self.edit.old
        artists = Counter(name for row in rows for name in row.artists[:1])
        top_artist, top_count = artists.most_common(1)[0] if artists else (None, None)
        added = len(absent(rows, old))
        return present(
            name=self.name,
            uri=playlist and playlist.uri,
            link=playlist and reader.link(playlist.ref),
            tracks=len(rows),
            added=added,
            removed=len(old) + added - len(rows) or None,
            reordered=_order(rows, old) != _order(old, rows) or None,
            duration=sum(row.duration for row in rows),
            artists=len(artists),
            top_artist=top_artist,
            top_artist_tracks=top_count,
        )


def _cause(results: Sequence[StepResult], *, lacks_tracks: bool) -> str:
    if error := next((each.error for each in results if each.error), None):
        return str(error)
    if lacks_tracks:
        return (
            "The playlist's source did not take some tracks, and may not have them. Retrying "
            "helps only without them."
        )
    return "The playlist did not come out as asked. Retrying is unlikely to help."


def _order(rows: list[PlaylistRow], among: list[PlaylistRow]) -> list[str]:
    """Return the order in which the tracks of another list first come in this one."""
    shared = {row.identity for row in among}
    return [uri for uri in dict.fromkeys(row.identity for row in rows) if uri in shared]
