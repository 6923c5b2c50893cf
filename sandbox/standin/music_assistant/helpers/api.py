"""The command registry's entries."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, get_args, get_origin, get_type_hints

from music_assistant_models.auth import Scope

from .arguments import ALIASES, parse_arguments, parse_value

if TYPE_CHECKING:
    from ..mass import MusicAssistant

__all__ = ["APICommandHandler", "api_command", "parse_arguments", "parse_value", "run_api_command"]

QUEUE_ID_ARGUMENTS = frozenset({"queue_id", "source_queue_id", "target_queue_id"})
PLAYER_ID_ARGUMENTS = QUEUE_ID_ARGUMENTS.union(
    ("player_id", "target_player", "venue_player_id", "web_player_id"),
    ("members", "player_filter", "player_ids", "child_player_ids"),
    ("player_ids_to_add", "player_ids_to_remove"),
)

type RequiredScope = Scope | tuple[Scope, ...] | None


@dataclass
class APICommandHandler:
    """One command. A tuple of scopes means that any one of them suffices."""

    command: str
    signature: inspect.Signature
    type_hints: dict[str, Any]
    target: Callable[..., Any]
    authenticated: bool = True
    required_scope: RequiredScope = None
    allow_impersonation: bool = False
    alias: bool = False

    @property
    def required_scope_label(self) -> str:
        """The scopes, as a message names them."""
        scope = self.required_scope
        return " or ".join(scope) if isinstance(scope, tuple) else str(scope)


def api_command[F: Callable[..., Any]](
    command: str,
    authenticated: bool = True,
    required_scope: RequiredScope = None,
    allow_impersonation: bool = False,
    alias: bool = False,
) -> Callable[[F], F]:
    """Mark a core controller's method as a command. On a provider this has no effect."""

    def mark(method: F) -> F:
        vars(method)["api_cmd"] = command
        vars(method)["api_options"] = (authenticated, required_scope, allow_impersonation, alias)
        return method

    return mark


def run_api_command(
    mass: MusicAssistant, handler: APICommandHandler, args: Mapping[str, Any]
) -> Any:
    """Call `handler` with resolved ids. A coroutine or async generator is returned unconsumed."""
    return handler.target(**resolve_queue_ids(mass, resolve_player_ids(mass, args)))


def resolve_player_ids(mass: MusicAssistant, args: Mapping[str, Any]) -> dict[str, Any]:
    """Replace each id of a merged player in `args` with the id of the player that absorbed it."""
    return _map_arguments(args, PLAYER_ID_ARGUMENTS, mass.players.resolve_player_id)


def resolve_queue_ids(mass: MusicAssistant, args: Mapping[str, Any]) -> dict[str, Any]:
    """Replace each player id in a queue argument with the internal id of that player's queue."""
    return _map_arguments(args, QUEUE_ID_ARGUMENTS, mass.player_queues.queue_id_for)


def _map_arguments(
    args: Mapping[str, Any], names: frozenset[str], map_id: Callable[[str], str]
) -> dict[str, Any]:
    def map_value(value: Any) -> Any:
        if isinstance(value, list):
            return [map_value(element) for element in value]
        return map_id(value) if isinstance(value, str) else value

    return {name: map_value(value) if name in names else value for name, value in args.items()}


def resolve_hints(func: Callable[..., Any]) -> dict[str, Any]:
    """Resolve annotations. Inside a container, two large unions turn into their names."""
    hints = get_type_hints(func)
    for parameter, hint in hints.items():
        if (container := get_origin(hint)) in (list, tuple, set, dict):
            hints[parameter] = container[tuple(_name_or_type(each) for each in get_args(hint))]
    return hints


def _name_or_type(hint: Any) -> Any:
    return next((name for name, union in ALIASES.items() if union == hint), hint)
