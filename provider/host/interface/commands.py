"""MA's commands, and their results."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Any, Protocol

from .accounts import Login, User
from .basics import Json, Remove


@dataclass(frozen=True, slots=True)
class Parameter:
    """A named parameter. `annotation` is a resolved type, never a string; `default` is JSON."""

    name: str
    annotation: Any
    required: bool
    default: Json = None


@dataclass(frozen=True, slots=True, eq=False)
class Command:
    """A registry entry, without its `**kwargs` and `type[X]` parameters."""

    name: str
    doc: str = ""
    parameters: tuple[Parameter, ...] = ()
    returns: Any = Any  # an async generator of X is given as list[X]
    scopes: tuple[str, ...] = ()  # any one suffices
    authenticated: bool = True
    alias: bool = False
    variadic: bool = False
    allows_impersonation: bool = False


@dataclass(frozen=True, slots=True)
class Reply:
    """A command's result. A list holds only the rows asked for."""

    data: Json
    more: bool = False  # rows follow the ones in `data`
    total: int | None = None  # the whole list's length, where known


@dataclass(frozen=True, slots=True)
class TaskState:
    """The state of work that MA finishes in the background."""

    done: bool
    error: str | None = None


class CommandRegistry(Protocol):
    """MA's commands."""

    def commands(self) -> Mapping[str, Command]:
        """Return the live registry: the same object until something changes."""

    def permits(self, user: User, command: Command) -> bool:
        """Say whether the user holds any one of the command's scopes."""

    def may_impersonate(self, user: User) -> bool:
        """Say whether MA lets this user act as another."""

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
        """Run a command as the user, keeping `count` rows of a list after the first `skip`.

        :param user: None for the server itself, from which MA hides nothing.
        :raises HostError: for every failure of the command.
        """

    def task_state(self, data: Json) -> TaskState | None:
        """Return the live state of the background task that a result stands for, if it is one."""

    def register(
        self,
        command: Command,
        handler: Callable[[Login | None, dict[str, Json]], Awaitable[Json]],
    ) -> Remove:
        """Add a command to MA's own API. The handler gets the caller and the given arguments.

        A GatewayError from the handler reaches the client as an MA error with its rendered text.

        :raises NameTaken: if another provider holds the name.
        """
