"""`assistant/history` and `assistant/undo`."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from ...errors import ExecutionFailed, NotFoundOrForbidden
from ...gate.own import Proposal, Reader, Step, StepResult, own_planner, own_report
from ...host.interface import Json
from ...policy.capabilities import Capability
from ...policy.own_commands import Everyday
from ...text.quoting import quoted
from ..playlist_editor import spare_left
from .entries import DAYS_KEPT, Entries, JournalEntry, Part
from .playlists import Playlist
from .queues import Queue
from .snapshot import Restoration

_BY_ID = "assistant/history lists the changes that can be undone by id."
_OUTCOMES = {
    "running": "still running",
    "unfinished": "interrupted",
    "unchanged": "changed nothing",
    "failed": "failed",
}


class Commands:
    """The two commands. Their docstrings are what clients read."""

    def __init__(self, entries: Entries) -> None:
        self._entries = entries

    @own_report(
        "assistant/history",
        Capability.QUERY_PLAYERS,
        scope="players.read",
        everyday=Everyday("()", rank=3),
    )
    async def history(self, reader: Reader) -> list[dict[str, Any]]:
        """List your recent changes, the latest first, and say which cannot be undone.

        For music that was played, use music/recently_played_items.
        """
        return [self._row(reader, entry) for entry in self._entries.of(reader)]

    @own_planner(
        "assistant/undo",
        Capability.QUERY_PLAYERS,
        scope="players.control",
        everyday=Everyday("(id): the latest change if no id", rank=2),
    )
    async def undo(self, reader: Reader, id: str | None = None) -> Proposal:  # noqa: A002
        """Take back a change to a queue, playlist, favourite, volume or group.

        It brings back a replaced or cleared queue with its position, and a deleted built-in
        playlist. It refuses if the thing has changed since.

        :param id: The undo_id of a reply, or an id from assistant/history. Leave it out for this
            client's last action; each further call then goes one further back.
        """
        entry = self._find(reader, (id or "").strip().lower())
        if entry.outcome == "unfinished":
            parts = await _half_done(reader, entry)
            now = [part.after for part in parts]
            _require_no_tasks(reader, entry, [*(part.before for part in entry.parts), *now])
        else:
            parts = entry.parts
            now = [await part.after.again(reader) for part in parts]
        differences = [part.pair[1].difference(each) for part, each in zip(parts, now, strict=True)]
        if any(differences):
            raise ExecutionFailed(
                f"Nothing was undone, because this has changed since {_named(entry)}: "
                f"{'; '.join(filter(None, differences))}. Retrying will not help. {_BY_ID}"
            )
        ways = await _ways_back(reader, parts, now)
        caveats = [each for way in ways for each in way.caveats]
        if caveats and not any(way.steps for way in ways):
            raise ExecutionFailed(
                f"Nothing of {_named(entry)} can be put back: {'; '.join(caveats)}."
            )
        return _Undo(self._entries, entry, parts, ways).proposal()

    def _row(self, reader: Reader, entry: JournalEntry) -> dict[str, Any]:
        outcome = "running" if entry.id in self._entries.running else entry.outcome
        remarks = {
            "outcome": _OUTCOMES.get(outcome),
            "can_undo": None if entry.parts else False,
            "undone": entry.undone or None,
            "other_client": entry.client not in (None, reader.caller.key) or None,
        }
        return {
            "id": entry.id,
            "time": datetime.fromtimestamp(entry.time, UTC).isoformat(timespec="seconds"),
            "change": entry.summary,
            **{key: value for key, value in remarks.items() if value is not None},
        }

    def _find(self, reader: Reader, entry_id: str) -> JournalEntry:
        entry = self._by_id(reader, entry_id) if entry_id else self._last_action(reader)
        if entry.undone:
            raise ExecutionFailed(f"The change {entry.id} has already been undone.")
        if entry.id in self._entries.running:
            raise ExecutionFailed(
                f"Nothing was undone, as {_named(entry)} is still running. Retry once it has ended."
            )
        if not entry.parts:
            which = f"The change {entry.id}" if entry_id else "This client's last action"
            cause = "changed nothing" if entry.outcome == "unchanged" else "cannot be undone"
            raise ExecutionFailed(
                f"{which} ({entry.summary}) {cause}, so nothing was done. Retrying will not help. "
                f"{_BY_ID}"
            )
        return entry

    def _last_action(self, reader: Reader) -> JournalEntry:
        entry = self._entries.last_action(reader.caller)
        if entry is None or reader.caller.kind == "anonymous":
            raise NotFoundOrForbidden(f"This client has no recent change left to undo. {_BY_ID}")
        if not entry.is_visible(reader):
            raise NotFoundOrForbidden(
                "This client's last action concerns something that it may not read, so nothing "
                f"was undone. {_BY_ID}"
            )
        return entry

    def _by_id(self, reader: Reader, entry_id: str) -> JournalEntry:
        for entry in self._entries.of(reader):
            if entry.id == entry_id:
                return entry
        raise NotFoundOrForbidden(
            f"You have no change {quoted(entry_id)}. assistant/history lists yours, for at most "
            f"{DAYS_KEPT} days."
        )


@dataclass(frozen=True, slots=True)
class _Undo:
    """One planned undo. `ways` has the way back for each of `parts`."""

    entries: Entries
    entry: JournalEntry
    parts: list[Part]
    ways: list[Restoration[Any]]

    def proposal(self) -> Proposal:
        return Proposal(
            f"Undo: {self._text}",
            self._report,
            [step for way in self.ways for step in way.steps],
            locks=[f"change {self.entry.id}"],
            # Undoing an undo is a redo, which counts as an ordinary change.
            is_undo=not self.entry.is_undo,
        )

    @property
    def _text(self) -> str:
        clauses = [way.text for way in self.ways if way.steps]
        clauses += [each for way in self.ways for each in way.caveats]
        return "; ".join(clauses) or "nothing is left to put back"

    async def _report(self, reader: Reader, results: Sequence[StepResult]) -> Json:
        entry, steps = self.entry, [step for way in self.ways for step in way.steps]
        pairs = list(zip(steps, results, strict=False))
        failure = next(
            (each.error for step, each in pairs if each.error and not step.optional), None
        )
        entry.undone = failure is None
        self.entries.changed(entry)
        now = [await part.after.again(reader) for part in self.parts]
        if failure:
            if entry.outcome != "unfinished":
                # Whatever the undo itself has changed must not stop a second try.
                entry.parts = [
                    Part(await part.pair[0].prepare_retry(reader, part.after, each), each)
                    for part, each in zip(self.parts, now, strict=True)
                ]
                self.entries.changed(entry)
            raise type(failure)(
                f"The undo stopped after {len(results) - 1} of {len(steps)} steps. {failure} "
                f"{_where_tracks_are(pairs)}Call assistant/undo with id {entry.id} to finish it."
            )
        self._carry_back(reader, now)
        missed = [way.shortfall(each) for way, each in zip(self.ways, now, strict=True)]
        missed += [str(each.error) for each in results if each.error]
        reply = {"undone": entry.id, "change": entry.summary, "done": self._text}
        return reply | ({"incomplete": "; ".join(filter(None, missed))} if any(missed) else {})

    def _carry_back(self, reader: Reader, now: list[Any]) -> None:
        """Let the change before this one be undone in turn, although rows have new ids now."""
        for part, restored in zip(self.parts, now, strict=True):
            for other in self.entries.of(reader):
                for earlier in () if other.undone or other.outcome == "unfinished" else other.parts:
                    before, after = part.pair[0], earlier.pair[1]
                    if after.key == before.key and not after.difference(before):
                        earlier.after = restored
                        self.entries.changed(other)


async def plan_rollback(reader: Reader, entry: JournalEntry) -> list[Step]:
    """Return the steps that restore the state before a change that has not finished.

    A playlist that the change created may hold the only copy of a row, so its deletion is returned
    only once all else is restored.
    """
    parts = await _half_done(reader, entry)
    parts = [p for p in parts if not isinstance(p.before, Playlist) or p.before.id] or parts
    restorations = await _ways_back(reader, parts, [part.after for part in parts])
    return [step for restoration in restorations for step in restoration.steps]


async def _half_done(reader: Reader, entry: JournalEntry) -> list[Part]:
    """Return the parts of an interrupted change, with whatever state it left them in."""
    parts = []
    for before, _ in (part.pair for part in entry.parts):
        now = await before.again(reader)
        if isinstance(now, Playlist) and not before.id and now.is_foreign(reader):
            continue  # Another user has created a playlist with the same name.
        goal = await before.exclude_foreign_changes(reader, now, entry.intent)
        if goal := goal.changed_into(now):
            parts.append(Part(goal, now))
    return parts


async def _ways_back(reader: Reader, parts: list[Part], now: list[Any]) -> list[Restoration[Any]]:
    ways: list[Restoration[Any]] = []
    match [part.before for part in parts[:2]], now[:2]:
        case [Queue() as source, Queue() as target], [Queue(size=0), Queue() as moved] if (
            source.was_moved_to(moved)
        ):
            ways = [source.move_back(moved), await target.restore(reader, moved.emptied(), 1)]
    for part, each in [*zip(parts, now, strict=True)][len(ways) :]:
        first_step = sum(len(way.steps) for way in ways)
        ways.append(await part.pair[0].restore(reader, each, first_step))
    return ways


def _require_no_tasks(reader: Reader, entry: JournalEntry, snapshots: list[Any]) -> None:
    """MA keeps a queued edit through a reload of the plugin, and would run it after the undo."""
    ids = [each.id for each in snapshots if isinstance(each, Playlist) and each.id]
    if any(map(reader.has_playlist_tasks, ids)):
        raise ExecutionFailed(
            f"Nothing was undone, as Music Assistant is still working on {_named(entry)}. Retry "
            "in a minute."
        )


def _named(entry: JournalEntry) -> str:
    return f"change {entry.id} ({entry.summary})"


def _where_tracks_are(pairs: list[tuple[Step, StepResult]]) -> str:
    made = spare_left([step for step, _ in pairs], [result for _, result in pairs])
    return f"It made the playlist {quoted(made.name)}, which is still there. " if made else ""
