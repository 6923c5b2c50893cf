"""The journal's entries: bounded in number, bytes and age, and kept on disk."""

import asyncio
import secrets
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, Self

import orjson
from pydantic import Field

from ...errors import ExecutionFailed
from ...gate.own import Reader
from ...host.interface import Home
from ...identity.caller import Caller
from ...policy.capabilities import Capability
from ...state.file import StateFile, StateUnavailable
from .favourites import Favourite
from .names import Name
from .playlist_access import Sharing
from .playlists import Playlist
from .progress import Progress
from .queues import Queue
from .sealed_texts import SealedTexts
from .snapshot import Intent
from .speakers import Groups, Volumes
from .timers import SleepTimer

MOST_PER_USER = 100  # that can be undone, and as many that cannot
MOST_BYTES = 8_000_000
DAYS_KEPT = 7
SAVE_DELAY = 0.5

type StoredSnapshot = Annotated[
    Queue | Playlist | Sharing | Favourite | Volumes | Groups | Name | Progress | SleepTimer,
    Field(discriminator="kind"),
]


@dataclass
class Part:
    """One thing that a change altered: what to go back to, and what it must still be."""

    before: StoredSnapshot
    after: StoredSnapshot

    @property
    def pair(self) -> tuple[Any, Any]:
        """Both snapshots, which are always of one kind."""
        return self.before, self.after


@dataclass(kw_only=True)
class JournalEntry:
    """One call that changed something. Without parts, it cannot be undone."""

    id: str = field(default_factory=lambda: secrets.token_hex(4))
    user_id: str
    client: str | None  # None if it is no client's last action, and only its id reaches it
    made_by: str | None = None  # the same client, but never cleared; 1.0.0 did not record it
    time: float = 0
    command: str
    summary: str
    capabilities: list[Capability] = field(default_factory=list)
    parts: list[Part]
    # The summary may name these, so only a reader who may see them is shown the entry.
    players: list[str] = field(default_factory=list)
    sources: list[str] | None = field(default_factory=list)  # None for all
    reads: list[Capability] = field(default_factory=list)
    # An unfinished entry has no snapshots of the state afterwards.
    outcome: Literal["unfinished", "done", "unchanged", "failed"] = "done"
    # The `Intent` of an unfinished entry. 1.1.0 stored only `adding`.
    adding: list[str] = field(default_factory=list)
    removing: list[str] | None = None
    moves_rows: bool = True
    is_undo: bool = False
    undone: bool = False

    @property
    def intent(self) -> Intent:
        """What the call does to the rows of playlists, while it is unfinished."""
        return Intent(self.adding, self.removing, self.moves_rows)

    def is_visible(self, reader: Reader) -> bool:
        """Say whether the entry is the reader's own, and they may know of all that it holds."""
        is_own = self.user_id == reader.caller.user.id and reader.caller.kind != "anonymous"
        return is_own and self.is_within_reach(reader)

    def is_within_reach(self, reader: Reader) -> bool:
        """Say whether the reader may know of all that the entry holds, whoever made it."""
        reach = reader.reach
        return (
            all(map(reach.has_player, self.players))
            and (
                reach.sources is None
                if self.sources is None
                else all(map(reach.has_source, self.sources))
            )
            and (self.client == reader.caller.key or all(map(reader.allows, self.reads)))
            and all(each.is_visible(reader) for part in self.parts for each in part.pair)
            and (self.user_id == reader.caller.user.id or self._is_shared_with(reader))
        )

    def _is_shared_with(self, reader: Reader) -> bool:
        """Return whether every playlist in the entry is shared with the reader's user."""
        return all(
            snapshot.access is None or snapshot.access.allows(reader.caller.user)
            for part in self.parts
            for snapshot in part.pair
            if isinstance(snapshot, Playlist | Sharing)
        )


class Entries:
    """Every user's entries, oldest first."""

    def __init__(
        self,
        file: StateFile[list[JournalEntry]],
        texts: SealedTexts,
        entries: list[JournalEntry],
        clock: Callable[[], float],
    ) -> None:
        self.running: set[str] = set()  # the ids of entries whose call has not ended
        self._file = file
        self._texts = texts
        self._entries = entries
        self._clock = clock
        # Kept as JSON, so that a save does not convert every long queue again.
        self._stored = {entry.id: orjson.dumps(entry) for entry in entries}
        self._sealed: dict[bytes, bytes] = {}
        self._saving = asyncio.Lock()
        self._is_saved = True
        self._saver: asyncio.Task[None] | None = None
        self._save_problem: str | None = None

    @classmethod
    async def load(cls, home: Home, clock: Callable[[], float] = time.time) -> Self:
        """Read the stored entries. If the file cannot be used, new ones are kept in memory."""
        file = StateFile(
            home.data_dir, "undo.json", list[JournalEntry], version=2, migrations={1: _from_1}
        )
        texts = SealedTexts(home)
        entries = cls(file, texts, await file.load(texts.unseal) or [], clock)
        entries._trim()
        return entries

    @property
    def problem(self) -> str | None:
        """Why entries would not survive a restart."""
        return self._file.problem or self._save_problem

    def of(self, reader: Reader) -> list[JournalEntry]:
        """Return the user's own entries that they may see now, the latest first."""
        return [entry for entry in self.latest_first() if entry.is_visible(reader)]

    def latest_first(self) -> list[JournalEntry]:
        """Return every user's entries."""
        self._trim()
        return self._entries[::-1]

    def last_action(self, caller: Caller) -> JournalEntry | None:
        """Return the client's latest entry that is neither an undo nor undone, visible or not."""
        self._trim()
        own = (each for each in reversed(self._entries) if each.client == caller.key)
        return next((each for each in own if not (each.undone or each.is_undo)), None)

    def interrupted(self) -> list[JournalEntry]:
        """Return the entries that were cut short, and can still be undone."""
        return [
            each
            for each in self._entries
            if each.outcome == "unfinished" and each.parts and not each.undone
            if each.id not in self.running
        ]

    def add(self, entry: JournalEntry) -> None:
        """Add an entry as of now.

        :raises ExecutionFailed: if it is too large to keep.
        """
        while entry.id in self._stored:
            entry.id = secrets.token_hex(4)
        entry.time = self._clock()
        if len(orjson.dumps(entry)) > MOST_BYTES // 2:
            raise ExecutionFailed("It is too large for the journal.")
        self._entries.append(entry)
        self.changed(entry)

    def remove(self, entry: JournalEntry) -> None:
        """Forget an entry whose call did nothing."""
        self._keep([each for each in self._entries if each is not entry])

    def changed(self, entry: JournalEntry) -> None:
        """Note that an entry is new or altered. It is saved shortly, with nobody waiting."""
        if any(each is entry for each in self._entries):
            self._stored[entry.id] = orjson.dumps(entry)
            self._trim()
            self._save_soon()

    async def save(self) -> bool:
        """Store the entries now, and say whether that worked."""
        try:
            async with self._saving:
                self._is_saved = True
                plain = [self._stored[each.id] for each in self._entries]
                self._sealed = {
                    each: self._sealed.get(each) or await self._texts.seal(each) for each in plain
                }
                content = b"[%b]" % b",".join(self._sealed.values())
                await self._file.save(orjson.Fragment(content))
        except StateUnavailable as error:
            self._is_saved, self._save_problem = False, str(error)
        except asyncio.CancelledError:
            self._is_saved = False
            raise
        else:
            self._save_problem = None
        return self._save_problem is None

    async def close(self) -> None:
        """Save what is not yet on disk."""
        if self._saver:
            self._saver.cancel()
            await asyncio.wait([self._saver])
        if not self._is_saved:
            await self.save()

    def _trim(self) -> None:
        oldest = self._clock() - DAYS_KEPT * 86400
        counts: Counter[tuple[str, bool]] = Counter()
        weights: Counter[str] = Counter()
        kept = []
        for entry in reversed(self._entries):
            # Entries without snapshots, such as skips, have a quota of their own.
            kind = entry.user_id, bool(entry.parts)
            if entry.time > oldest and counts[kind] < MOST_PER_USER:
                counts[kind] += 1
                weights[entry.user_id] += len(self._stored[entry.id])
                kept.append(entry)
        kept.reverse()
        # Evict from the user with the most bytes, so that one user cannot push out the others.
        while weights.total() > MOST_BYTES:
            ((user_id, _),) = weights.most_common(1)
            first = next(at for at, each in enumerate(kept) if each.user_id == user_id)
            weights[user_id] -= len(self._stored[kept.pop(first).id])
        if len(kept) < len(self._entries):
            self._disown_before_gaps({each.id for each in kept})
            self._keep(kept)

    def _disown_before_gaps(self, kept: set[str]) -> None:
        """Once an action is forgotten, the one before it must not pass for the client's last."""
        with_gaps = set()
        for entry in reversed(self._entries):
            if entry.id not in kept:
                with_gaps.add(entry.client)
            elif entry.client is not None and entry.client in with_gaps:
                entry.client = None
                self._stored[entry.id] = orjson.dumps(entry)

    def _keep(self, entries: list[JournalEntry]) -> None:
        self._entries = entries
        self._stored = {entry.id: self._stored[entry.id] for entry in entries}
        self._save_soon()

    def _save_soon(self) -> None:
        self._is_saved = False
        if self._saver is None or self._saver.done():
            self._saver = asyncio.create_task(self._keep_saving())

    async def _keep_saving(self) -> None:
        while not self._is_saved:
            await asyncio.sleep(SAVE_DELAY)
            if not (self._is_saved or await self.save()):
                return


def _from_1(entries: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Version 1 did not say which client made a change."""
    return [{**entry, "client": None} for entry in entries]
