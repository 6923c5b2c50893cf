"""MA's webserver."""

from collections.abc import Callable, Coroutine, Sequence
from typing import Any, Protocol

from aiohttp import web

from .accounts import User
from .basics import Remove

type RouteHandler = Callable[[web.Request], Coroutine[Any, Any, web.StreamResponse]]


class Web(Protocol):
    """MA's webserver."""

    @property
    def base_url(self) -> str:
        """The address that MA advertises now, without a trailing slash."""

    @property
    def external_url(self) -> str | None:
        """The address of MA from outside the home, where it has one."""

    @property
    def publish_ip(self) -> str:
        """The IP address that MA advertises."""

    @property
    def port(self) -> int:
        """The port that MA listens on."""

    def add_route(self, path: str, handler: RouteHandler) -> Remove:
        """Answer every method on exactly this path.

        :raises NameTaken: if MA or another provider answers there.
        """

    def is_path_taken(self, path: str) -> bool:
        """Say whether MA or another provider answers at `path` or at any path below it."""

    def routes(self) -> Sequence[tuple[str, str, str]]:
        """Return the method, path and owning module of each route."""

    def is_ingress(self, request: web.Request) -> bool:
        """Say whether the request came through Home Assistant's ingress socket."""

    async def ingress_user(self, request: web.Request) -> User | None:
        """Return the user whom Home Assistant vouches for; None outside ingress."""
