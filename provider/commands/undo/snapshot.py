"""What every kind of snapshot can do. An undo is the way from one of them to another."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Self

from ...gate.own import Reader, Step


@dataclass(frozen=True, slots=True)
class Restoration[T]:
    """The way back for one thing. It depends on nothing that the passing of time changes.

    :param text: What comes back, as a clause.
    :param shortfall: Given the state afterwards, says what the steps failed to bring about.
    :param caveats: What does not come back, as clauses.
    """

    text: str
    steps: list[Step]
    shortfall: Callable[[T], str | None]
    caveats: list[str] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Intent:
    """What a call's steps do to the rows of playlists.

    :param adding: The URIs that it adds, which may be those of albums and playlists.
    :param removing: The identities of the rows that it removes; None if they are not known.
    """

    adding: list[str]
    removing: list[str] | None
    moves_rows: bool


class Snapshot(ABC):
    """One thing at one moment, as one user saw it. Subclasses are stored as JSON."""

    @property
    @abstractmethod
    def key(self) -> str:
        """Which thing this is."""

    @abstractmethod
    def is_visible(self, reader: Reader) -> bool:
        """Say whether the reader may know of all of it now."""

    @abstractmethod
    async def again(self, reader: Reader) -> Self:
        """Look at the same thing now."""

    @abstractmethod
    def difference(self, now: Self) -> str | None:
        """Say in a clause how the thing has changed since this snapshot, if it has."""

    @abstractmethod
    async def restore(self, reader: Reader, now: Self, first_step: int) -> Restoration[Self]:
        """Plan the way back to this snapshot, as steps numbered from `first_step`."""

    async def exclude_foreign_changes(self, reader: Reader, after: Self, intent: Intent) -> Self:
        """Return this snapshot with the changes in `after` that the call did not make."""
        return self

    async def prepare_retry(self, reader: Reader, expected: Self, now: Self) -> Self:
        """Return the snapshot to restore after an undo has stopped between `expected` and `now`."""
        return self

    def changed_into(self, after: Self) -> Self | None:
        """Return what to keep of this snapshot once a change has run; None if nothing changed."""
        return self if self.difference(after) else None
