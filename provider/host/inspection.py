"""Checks of the MA that the plugin runs on."""

from collections.abc import Sequence

from music_assistant.mass import MusicAssistant

from .interface.inspection import MissingName
from .interface.names import NAMED_KINDS, LibraryNames
from .private import LIBRARY_DATABASE, PRIVATE_NAMES, PrivateName
from .queue_ids import get_client_queue_id, get_internal_queue_id


class HostInspection:
    """See `Inspection`."""

    def __init__(self, mass: MusicAssistant, names: LibraryNames) -> None:
        self._mass = mass
        self._names = names

    @property
    def version(self) -> str:
        """MA's version."""
        return self._mass.version

    async def missing_names(self) -> Sequence[MissingName]:
        """Probe every private name that the plugin uses."""
        return [
            MissingName(each.name, each.loss, each.is_essential)
            for each in PRIVATE_NAMES
            if not await self._has(each)
        ]

    def get_internal_queue_ids(self) -> set[str]:
        """Return the queue ids that are not also the id of a player."""
        queue_ids = {queue.queue_id for queue in self._mass.player_queues}
        return {key for key in queue_ids if self._mass.players.get_player(key) is None}

    def get_queue_owner(self, player_id: str) -> str | None:
        """Map `player_id` to an internal queue id and back; None if MA has no such queue."""
        queue_id = get_internal_queue_id(self._mass, player_id)
        if all(queue.queue_id != queue_id for queue in self._mass.player_queues):
            return None
        return get_client_queue_id(self._mass, queue_id)

    async def _has(self, private: PrivateName) -> bool:
        try:
            if private is LIBRARY_DATABASE:
                await self._query_for_nothing()
            return private.probe(self._mass)
        except Exception:  # noqa: BLE001 - a changed MA may raise anything
            return False

    async def _query_for_nothing(self) -> None:
        """Tables and columns are private too. SQLite checks them even if no row matches."""
        for kind in NAMED_KINDS:
            await self._names.names(kind, [0])
            await self._names.outlines(kind, [0])
