"""The party plugin's commands, which make changes under read scopes, as guests use them."""

from typing import Any

from music_assistant_models.auth import Scope
from music_assistant_models.enums import PlaybackState, QueueOption
from music_assistant_models.errors import InvalidDataError

from .api import Command
from .enqueue import Enqueue
from .grouping import Grouping
from .player_command import PlayerCommands


class PartyCommands(PlayerCommands):
    """Serves `party/*`."""

    @Command("party/player", Scope.PLAYERS_READ)
    async def get_party_player(self) -> str | None:
        """Get the id of the player that the party plays on."""
        configured = self.mass.config.get_raw_provider_config_value("party", "player", "__auto__")
        if configured != "__auto__":
            return str(configured)
        states = (PlaybackState.PLAYING, PlaybackState.PAUSED, PlaybackState.IDLE)
        queues = self.mass.player_queues
        best = min((q for q in queues if q.active), key=lambda queue: states.index(queue.state))
        return queues.player_id_for(best.queue_id)

    @Command("party/listen_in", Scope.PLAYERS_READ)
    async def listen_in(self, web_player_id: str) -> dict[str, Any]:
        """Make a guest's player join the party's."""
        self.players.check_access(web_player_id)
        host_id = await self._require_party()
        await Grouping(self.players).change_members(host_id, [web_player_id], [])
        return {"success": True, "queue_id": host_id}

    @Command("party/stop_listen_in", Scope.PLAYERS_READ)
    async def stop_listen_in(self, web_player_id: str) -> dict[str, Any]:
        """Take a guest's player out of the party's group."""
        await Grouping(self.players).ungroup(web_player_id)
        return {"success": True}

    @Command("party/add_to_queue", Scope.QUEUES_READ, ignores={"boost": bool})
    async def add_to_queue(self, uri: str) -> dict[str, Any]:
        """Add a guest's request to the party's queue, and start it if it is idle."""
        queues = self.mass.player_queues
        queue = queues.require_unchecked(queues.queue_id_for(await self._require_party())).queue
        option = QueueOption.PLAY if queue.state is PlaybackState.IDLE else QueueOption.ADD
        await Enqueue(queues).play_media(queue.queue_id, uri, option)
        return {"success": True}

    async def _require_party(self) -> str:
        if not self.mass.config.get_raw_provider_config_value("party", "enable_guest_access"):
            raise InvalidDataError("The party has no guest access")
        return str(await self.get_party_player())
