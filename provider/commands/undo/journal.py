"""Records changes for the gate, and offers the commands that list and undo them."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self, cast
from weakref import WeakKeyDictionary

from ...gate.own import Action, Change, Reader, Recording, Step, StepResult
from ...gate.run.shortfall import NotObserved
from ...host.interface import Host
from ...policy.capabilities import Capability
from ...text.quoting import counted
from .activity import PastChange, past_changes
from .commands import Commands, plan_rollback
from .coverage import Taken, snapshots_for
from .entries import Entries, JournalEntry, Part, StoredSnapshot
from .playlist_intent import read_intent
from .playlist_limits import list_unrestorable
from .playlists import Playlist
from .snapshot import Snapshot
from .speakers import Groups, Volumes

_GROUP_WAIT, _GROUP_PAUSE = 0.5, 0.02


class Journal:
    """The gate's `Recorder`."""

    def __init__(self, entries: Entries) -> None:
        self._entries = entries
        self.commands = Commands(entries)
        # The gate asks `covers` and then `begin` with one reader, which lasts for that one call.
        self._taken: WeakKeyDictionary[Reader, Taken] = WeakKeyDictionary()
        self._offered: set[tuple[str, str]] = set()  # entry id and client

    @classmethod
    async def load(cls, host: Host) -> Self:
        """Read the stored journal."""
        return cls(await Entries.load(host.home))

    def notices(self) -> list[str]:
        """Return what an admin should know."""
        problem = self._entries.problem
        found = [f"Changes cannot be undone after a restart. {problem}"] if problem else []
        # Any user can read the settings, so this names nothing.
        if interrupted := self._entries.interrupted():
            found.append(
                f"Cut short and perhaps half done: {counted(len(interrupted), 'change')}. Whoever "
                "asked for it is offered an undo on their next call, and in assistant/history."
            )
        return found

    async def past_changes(self, viewer: Reader) -> list[PastChange]:
        """List what a signed-in person may see on the Activity page."""
        return await past_changes(self._entries, viewer)

    async def close(self) -> None:
        """Save what is not yet on disk."""
        await self._entries.close()

    async def covers(self, reader: Reader, change: Change) -> bool:
        """Say whether this change could be taken back."""
        return await self._snapshots(reader, change) is not None

    async def list_unrestorable(self, reader: Reader, changes: Sequence[Change]) -> list[str]:
        """Name what these covered changes remove and their undo could not restore."""
        return await list_unrestorable(reader, changes)

    async def begin(self, reader: Reader, action: Action) -> Recording:
        """Open an entry with the state before. It is on disk before anything is removed."""
        found: dict[str, Snapshot] = {}
        for change in action.changes:
            for snapshot in await self._snapshots(reader, change) or ():
                found.setdefault(snapshot.key, snapshot)
        # A spare playlist is deleted last, once the tracks that it holds are back.
        before = sorted(found.values(), key=lambda each: isinstance(each, Playlist) and not each.id)
        # A speaker gets its own queue back before it follows a leader again.
        before.sort(key=lambda each: isinstance(each, Groups))
        noted = {key for each in before if isinstance(each, Volumes) for key in each.levels}
        if before and (loud := action.too_loud - noted):
            before.append(Volumes.take(reader, loud))
        intent = await read_intent(reader, action.changes if before else ())
        entry = JournalEntry(
            user_id=reader.caller.user.id,
            client=reader.caller.key,
            made_by=reader.caller.client_id,
            command=action.command,
            summary=action.summary,
            capabilities=sorted(action.capabilities),
            parts=[
                Part(cast("StoredSnapshot", each), cast("StoredSnapshot", each)) for each in before
            ],
            players=sorted(action.players),
            # Until the change is done, no snapshot holds the music that its summary names.
            sources=None if action.sources is None else sorted(action.sources),
            outcome="unfinished",
            adding=intent.adding,
            removing=intent.removing,
            moves_rows=intent.moves_rows,
            is_undo=action.is_undo,
        )
        if not before:
            _guard_summary(entry, action)
        recording = _Recording(
            self._entries, entry, action, self._entries.last_action(reader.caller)
        )
        self._entries.add(entry)
        self._entries.running.add(entry.id)
        removes = any(each.group == "delete" for each in action.capabilities)
        if before and (removes or len(action.changes) > 1):
            await self._entries.save()
        return recording

    def interruptions(self, reader: Reader) -> str | None:
        """Offer to undo the changes that were cut short, once to each client."""
        offers = []
        for entry in self._entries.interrupted():
            if (entry.id, reader.caller.key) not in self._offered and entry.is_visible(reader):
                self._offered.add((entry.id, reader.caller.key))
                offers.append(
                    f"Tell the user that this was cut short and may be half done: {entry.summary}. "
                    f"assistant/undo with id {entry.id} puts back what was there before."
                )
        return " ".join(offers) or None

    async def _snapshots(self, reader: Reader, change: Change) -> list[Snapshot] | None:
        if change.is_final:
            return None
        return await snapshots_for(reader, change, self._taken.setdefault(reader, {}))


@dataclass(frozen=True, slots=True)
class _Recording:
    entries: Entries
    entry: JournalEntry
    action: Action
    previous: JournalEntry | None  # the client's last action before this one

    @property
    def undo_id(self) -> str | None:
        return self.entry.id if self.entry.parts else None

    async def plan_rollback(self, reader: Reader) -> list[Step]:
        return await plan_rollback(reader, self.entry)

    async def finish(
        self, reader: Reader, results: Sequence[StepResult], *, is_deferred: bool
    ) -> None:
        """Keep what has changed, also after a failure: MA may empty a queue and then fail."""
        entry, errors = self.entry, [each.error for each in results if each.error]
        parts = []
        for before, _ in (part.pair for part in entry.parts):
            if isinstance(before, Volumes) and not errors:
                await _let_members_report(reader, before)
            after = await before.again(reader)
            goal = await before.exclude_foreign_changes(reader, after, entry.intent)
            if kept := goal.changed_into(after):
                parts.append(Part(cast("StoredSnapshot", kept), after))
        is_unchanged = bool(entry.parts) and not parts and len(self.action.changes) == 1
        entry.parts, entry.adding, entry.removing = parts, [], None
        entry.outcome = "failed" if errors else "unchanged" if is_unchanged else "done"
        if not parts:
            _guard_summary(entry, self.action)
        elif not errors:
            entry.sources = []
        # A repeat of the last call is the same action, and undo should reach its first run.
        is_repeat = self.previous is not None and self.previous.summary == entry.summary
        # What MA accepted may still take effect, although it was not seen to.
        was_refused = len(results) == len(errors) == 1 and not isinstance(errors[0], NotObserved)
        is_no_action = (is_unchanged and (errors or is_repeat)) or (was_refused and not parts)
        if is_no_action and not is_deferred:
            self.entries.remove(entry)
        else:
            self.entries.changed(entry)

    def close(self) -> None:
        self.entries.running.discard(self.entry.id)


def _guard_summary(entry: JournalEntry, action: Action) -> None:
    """Say who may read an entry that has no snapshots to say so."""
    entry.reads = sorted(set(map(_needed_to_read, action.capabilities)))
    if action.sources != frozenset():
        entry.reads.append(Capability.QUERY_LIBRARY)


def _needed_to_read(change: Capability) -> Capability:
    if change.group in ("config", "system"):
        return Capability.CONFIG_READ if change.group == "config" else change
    if change in (Capability.CONTROL_PLAYBACK, Capability.EDIT_QUEUE, Capability.DELETE_QUEUE):
        return Capability.QUERY_QUEUE
    return Capability.QUERY_PLAYERS if change.group == "control" else Capability.QUERY_LIBRARY


async def _let_members_report(reader: Reader, before: Volumes) -> None:
    """Wait a little for a group's speakers, each of which reports its level in its own time."""
    speakers = [key for key, level in before.levels.items() if not level.is_group]
    for _ in range(int(_GROUP_WAIT / _GROUP_PAUSE) if len(before.levels) > 1 else 0):
        now = await before.again(reader)
        if all(now.levels[each] != before.levels[each] for each in speakers):
            return
        await asyncio.sleep(_GROUP_PAUSE)
