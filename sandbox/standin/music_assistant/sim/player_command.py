"""The wrapper that MA puts around most `players/cmd/*` commands."""

import functools
from collections.abc import Callable, Coroutine
from typing import Any, cast

from music_assistant_models.auth import Scope

from .api import Command
from .players import PlayerController

type Action = Callable[..., Coroutine[Any, Any, None]]


class PlayerCommands:
    """A family of commands on the speakers."""

    def __init__(self, players: PlayerController) -> None:
        self.players = players
        self.mass = players.mass


def player_command[F: Action](name: str, *, to_leader: bool = False) -> Callable[[F], F]:
    """Declare `players/cmd/<name>`, whose first parameter is the `player_id` of an online player.

    :param to_leader: The command acts on the player's leader, so the user needs access to both.
    """

    def decorate(action: F) -> F:
        @functools.wraps(action)
        async def guarded(self: PlayerCommands, player_id: str, *args: Any, **kwargs: Any) -> None:
            speaker = self.players.require(player_id)
            self.players.check_access(player_id)
            if to_leader:
                self.players.check_access(self.players.leader(speaker).player_id)
            try:
                await action(self, player_id, *args, **kwargs)
            finally:
                self.players.changed()

        command = Command(f"players/cmd/{name}", Scope.PLAYERS_CONTROL)
        return cast("F", command(guarded))

    return decorate
