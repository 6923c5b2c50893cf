"""MA's commands: listing them, running them, and adding our own."""

import inspect
from collections.abc import Awaitable, Callable, Coroutine, Iterator, Mapping
from typing import Any

from music_assistant.controllers.webserver.helpers.auth_middleware import set_impersonated_user
from music_assistant.helpers.api import APICommandHandler, run_api_command
from music_assistant.mass import MusicAssistant
from music_assistant_models.auth import Scope

from ..errors import GatewayError
from . import signatures
from .arguments import parse
from .callers import Callers
from .context import run_as
from .failures import host_error, native_error
from .interface import Command, HostError, Json, Login, NameTaken, Remove, Reply, TaskState, User
from .metadata_refresh import withdraw_implicit_refresh
from .queue_ids import replace_internal_queue_ids
from .replies import reply_of
from .tasks import get_task_state


class _Commands(Mapping[str, Command]):
    """One state of the registry. Describing all at once would hold up the event loop."""

    def __init__(
        self,
        handlers: dict[str, APICommandHandler],
        described: dict[str, Command],
        describe: Callable[[str, APICommandHandler], Command],
    ) -> None:
        self.handlers = handlers
        self._described = described
        self._describe = describe

    def changed_to(self, handlers: dict[str, APICommandHandler]) -> _Commands:
        described = self._described.copy()  # the search index's thread may be adding to it
        kept = {
            name: described[name] for name in described if handlers.get(name) is self.handlers[name]
        }
        return _Commands(dict(handlers), kept, self._describe)

    def __getitem__(self, name: str) -> Command:
        if name not in self._described:
            self._described[name] = self._describe(name, self.handlers[name])
        return self._described[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.handlers)

    def __len__(self) -> int:
        return len(self.handlers)


class HostRegistry:
    """See `CommandRegistry`."""

    def __init__(self, mass: MusicAssistant, callers: Callers) -> None:
        self._mass = mass
        self._callers = callers
        self._commands = _Commands({}, {}, self._describe)
        self._own: dict[str, tuple[APICommandHandler, Command]] = {}

    def commands(self) -> Mapping[str, Command]:
        """Return the live registry. MA signals no change, but comparing is quick: by identity."""
        if self._mass.command_handlers != self._commands.handlers:
            self._commands = self._commands.changed_to(self._mass.command_handlers)
        return self._commands

    def permits(self, user: User, command: Command) -> bool:
        """Say whether the user holds any one of the command's scopes."""
        return not command.scopes or not user.grants.isdisjoint(command.scopes)

    def may_impersonate(self, user: User) -> bool:
        """Say whether MA lets this user act as another."""
        return "users.impersonate" in user.grants

    async def run(
        self,
        name: str,
        arguments: Mapping[str, Json],
        user: User | None,
        *,
        acting_as: User | None = None,
        skip: int = 0,
        count: int = 500,
    ) -> Reply:
        """Run a command as the user, keeping `count` rows of a list after the first `skip`."""
        try:
            return await run_as(user, self._run(name, arguments, acting_as, skip, count))
        except Exception as error:  # noqa: BLE001 - a provider may raise anything
            failure = host_error(error)
            message = replace_internal_queue_ids(self._mass, str(failure))
            raise HostError(failure.kind, message) from None

    def task_state(self, data: Json) -> TaskState | None:
        """Return the live state of the background task that a result stands for, if it is one."""
        return get_task_state(self._mass, data)

    def register(
        self,
        command: Command,
        handler: Callable[[Login | None, dict[str, Json]], Awaitable[Json]],
    ) -> Remove:
        """Add a command to MA's own API."""
        name = command.name
        if name in self._mass.command_handlers:
            raise NameTaken(f"Another provider has registered the command {name}.")
        scopes = tuple(map(Scope, command.scopes))
        unregister = self._mass.register_api_command(
            name,
            self._target(command, handler),
            required_scope=scopes[0] if len(scopes) == 1 else scopes or None,
        )
        registered = self._mass.command_handlers[name]
        self._own[name] = (registered, command)

        def remove() -> None:
            # MA removes by name, which may be someone else's by now.
            if self._mass.command_handlers.get(name) is registered:
                unregister()
                del self._own[name]

        return remove

    def _describe(self, name: str, handler: APICommandHandler) -> Command:
        if (own := self._own.get(name)) and own[0] is handler:
            return own[1]
        return signatures.describe(name, handler)

    async def _run(
        self,
        name: str,
        arguments: Mapping[str, Json],
        acting_as: User | None,
        skip: int,
        count: int,
    ) -> Reply:
        if (command := self.commands().get(name)) is None:
            raise HostError("not_found", f"Music Assistant no longer has the command {name}.")
        if acting_as is not None:
            set_impersonated_user(acting_as.native)
        handler, parsed = self._commands.handlers[name], parse(command, arguments)
        async with withdraw_implicit_refresh(self._mass, name, parsed):
            result = run_api_command(self._mass, handler, parsed)
            if inspect.iscoroutine(result):
                result = await result
        return await reply_of(self._mass, result, skip, count)

    def _target(
        self,
        command: Command,
        handler: Callable[[Login | None, dict[str, Json]], Awaitable[Json]],
    ) -> Callable[..., Coroutine[Any, Any, Json]]:
        defaults = {each.name: each.default for each in command.parameters if not each.required}

        async def target(**arguments: Json) -> Json:
            # MA fills in the defaults, and the handler wants only what was given.
            given = {
                name: value
                for name, value in arguments.items()
                if name not in defaults or value != defaults[name]
            }
            try:
                return await handler(await self._callers.login(), given)
            except GatewayError as error:
                raise native_error(error, error.render()) from None

        signature = signatures.signature_of(command)
        hints = {name: each.annotation for name, each in signature.parameters.items()}
        described: Any = target
        described.__signature__ = signature
        described.__annotations__ = {**hints, "return": signature.return_annotation}
        described.__doc__ = command.doc
        return target
