"""Declares and registers the simulator's commands."""

import functools
import inspect
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from music_assistant_models.auth import Scope

if TYPE_CHECKING:
    from music_assistant.mass import MusicAssistant

type Handler = Callable[..., Any]

# The descriptions of common parameters, for each command whose docstring has none.
_DESCRIPTIONS = {
    "allow_update_metadata": "Schedule a refresh of the item's metadata, if one is due.",
    "db_playlist_id": "The playlist's library id.",
    "item": "The item or its URI.",
    "item_id": "The item's id on that provider.",
    "library_item_id": "The item's library id.",
    "limit": "The most items to return.",
    "offset": "How many items to skip.",
    "player_id": "The player's id.",
    "provider_filter": "Keep only the items of this provider instance.",
    "provider_instance_id_or_domain": "`library`, or a provider's instance id or domain.",
    "providers": "Keep only items on these provider instances.",
    "queue_id": "The queue's id, which is its player's id.",
    "queue_item_id": "The item's id in the queue.",
    "target_player": "The id of the player that leads.",
    "volume_level": "The level, from 0 to 100.",
}


@dataclass(frozen=True)
class Command:
    """A command's declaration; also a decorator that marks a method for `register_all`.

    :param user: The caller may impersonate another user.
    :param ignores: Types of MA's parameters that the fake accepts and discards, by name.
    """

    name: str
    scope: Scope
    user: bool = False
    alias: bool = False
    ignores: Mapping[str, Any] = field(default_factory=dict)

    def __call__[F: Handler](self, method: F) -> F:
        """Mark a method as this command's handler."""
        vars(method)["command"] = self
        doc = inspect.cleandoc(method.__doc__ or "")
        doc += "" if "\n" in doc else "\n"
        for name in inspect.signature(method).parameters:
            if name in _DESCRIPTIONS and f":param {name}:" not in doc:
                doc += f"\n:param {name}: {_DESCRIPTIONS[name]}"
        method.__doc__ = doc
        return method

    def register(
        self, mass: MusicAssistant, handler: Handler, hide: Iterable[str] = (), returns: Any = ...
    ) -> None:
        """Register a handler, without the parameters in `hide` and with another return type."""
        if hide or self.ignores or returns is not ...:
            handler = self._wrap_handler(handler, set(hide), returns)
        mass.register_api_command(self.name, handler, True, self.scope, self.user, self.alias)

    def _wrap_handler(self, handler: Handler, hidden: set[str], returns: Any) -> Handler:
        @functools.wraps(handler, updated=())
        async def call_handler(**arguments: Any) -> Any:
            result = handler(**{k: v for k, v in arguments.items() if k not in self.ignores})
            return await result if inspect.iscoroutine(result) else result

        kind = inspect.Parameter.KEYWORD_ONLY
        ignored = [
            inspect.Parameter(name, kind, default=False, annotation=bool)
            if hint is bool
            else inspect.Parameter(name, kind, default=None, annotation=hint | None)
            for name, hint in self.ignores.items()
        ]
        edit_signature(call_handler, ignored, hidden, returns)
        return call_handler


def register_all(mass: MusicAssistant, owner: object) -> None:
    """Register every method of the owner that is marked as a command."""
    for name, function in inspect.getmembers(type(owner), inspect.isfunction):
        if command := vars(function).get("command"):
            command.register(mass, getattr(owner, name))


def edit_signature(
    wrapper: Any, added: Iterable[inspect.Parameter], hidden: set[str], returns: Any = ...
) -> None:
    """Change the signature, annotations and docstring that `wrapper` took from its target."""
    signature = inspect.signature(wrapper)
    parameters = sorted(
        (each for each in (*signature.parameters.values(), *added) if each.name not in hidden),
        key=lambda parameter: parameter.kind,
    )
    returns = signature.return_annotation if returns is ... else returns
    wrapper.__signature__ = inspect.Signature(parameters, return_annotation=returns)
    hints = {each.name: each.annotation for each in parameters if each.name != "self"}
    wrapper.__annotations__ = hints | {"return": returns}
    hidden_lines = tuple(f":param {name}:" for name in hidden)
    lines = inspect.cleandoc(wrapper.__doc__ or "").splitlines()
    wrapper.__doc__ = "\n".join(line for line in lines if not line.startswith(hidden_lines))
