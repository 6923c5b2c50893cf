"""What the plugin needs in order to check the MA that it runs on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol


@dataclass(frozen=True, slots=True)
class MissingName:
    """A private name of MA that the plugin uses, and that this MA lacks."""

    name: str
    loss: str  # what happens without it, as the end of a sentence
    is_essential: bool  # safety depends on it

    def __str__(self) -> str:
        return f"{self.name} is missing or has changed, so {self.loss}"


class Inspection(Protocol):
    """Looks at MA, and changes nothing."""

    @property
    def version(self) -> str:
        """MA's version."""

    async def missing_names(self) -> Sequence[MissingName]:
        """Probe every private name that the plugin uses."""

    def get_internal_queue_ids(self) -> set[str]:
        """Return the queue ids that are not also the id of a player."""

    def get_queue_owner(self, player_id: str) -> str | None:
        """Map `player_id` to an internal queue id and back; None if MA has no such queue."""
