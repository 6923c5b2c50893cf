"""How far an audiobook or a podcast episode has been heard."""

import asyncio
from dataclasses import dataclass, replace
from typing import Literal, Self

from ...errors import NotFoundOrForbidden
from ...gate.own import Reader, Step
from ...policy.capabilities import Capability
from ...text.quoting import quoted
from . import media
from .snapshot import Restoration, Snapshot

_SOURCE_WAIT, _SOURCE_PAUSE = 2.0, 0.25


@dataclass(frozen=True, kw_only=True)
class Progress(Snapshot):
    """One book or episode."""

    kind: Literal["progress"] = "progress"
    uri: str
    name: str
    finished: bool
    seconds: int
    origins: media.Origins
    awaits_change: bool = False  # a mark is on its way, which a source takes in its own time

    @classmethod
    async def take(cls, reader: Reader, uri: str) -> Self:
        """Look at a book or an episode."""
        record = await reader.records.item(uri)
        if record is None:
            raise NotFoundOrForbidden(f"There is no longer an item {quoted(uri)}.")
        return cls(
            uri=uri,
            name=record.name,
            finished=record.fully_played,
            seconds=0 if record.fully_played else record.resume_seconds,
            origins=media.origins_of(record),
        )

    @property
    def key(self) -> str:
        """Which item this is."""
        return f"progress {self.uri}"

    def is_visible(self, reader: Reader) -> bool:
        """Say whether the reader may know of the item."""
        return reader.allows(Capability.QUERY_LIBRARY) and media.within_reach(reader, self.origins)

    async def again(self, reader: Reader) -> Self:
        """Look at the item now."""
        for _ in range(int(_SOURCE_WAIT / _SOURCE_PAUSE) if self.awaits_change else 0):
            if self.difference(now := await self.take(reader, self.uri)):
                return now
            await asyncio.sleep(_SOURCE_PAUSE)
        return await self.take(reader, self.uri)

    def difference(self, now: Self) -> str | None:
        """Compare the mark and the position."""
        is_same = (self.finished, self.seconds) == (now.finished, now.seconds)
        return None if is_same else f"{quoted(self.name)} is {now._state}"

    def changed_into(self, after: Self) -> Self | None:
        """The mark has arrived."""
        return replace(self, awaits_change=False) if self.difference(after) else None

    def before_mark(self, *, finished: bool, seconds: int) -> Self:
        """Return this snapshot as one that a mark is about to follow."""
        marked = replace(self, finished=finished, seconds=0 if finished else seconds)
        return replace(self, awaits_change=marked != self)

    async def restore(self, reader: Reader, now: Self, first_step: int) -> Restoration[Self]:
        """Set the earlier mark and position."""
        item, steps = {"media_item": self.uri}, []
        # Unmarking also takes back the play that MA counted.
        if not self.finished and (now.finished or not self.seconds):
            steps.append(Step("music/mark_unplayed", item))
        if self.finished:
            steps.append(Step("music/mark_played", item))
        elif self.seconds:
            position = {"fully_played": False, "seconds_played": self.seconds}
            steps.append(Step("music/mark_played", item | position))
        return Restoration(f"mark {quoted(self.name)} as {self._state}", steps, self.difference)

    @property
    def _state(self) -> str:
        if self.seconds:
            return f"heard up to {self.seconds // 60}:{self.seconds % 60:02}"
        return "played" if self.finished else "not played"
