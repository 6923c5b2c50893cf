"""MA's webserver."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from aiohttp import web
from music_assistant.controllers.webserver.helpers.auth_middleware import (
    get_authenticated_user,
    is_request_from_ingress_proxy,
)
from music_assistant.mass import MusicAssistant

from . import private
from .interface import NameTaken, Remove, RouteHandler, User
from .users import describe_user


class HostWeb:
    """See `Web`."""

    def __init__(self, mass: MusicAssistant) -> None:
        self._mass = mass
        self._webserver = mass.webserver
        self._own_handlers: dict[str, RouteHandler] = {}

    @property
    def base_url(self) -> str:
        """The address that MA advertises now, without a trailing slash."""
        return self._webserver.base_url.rstrip("/")

    @property
    def external_url(self) -> str | None:
        """The address of MA from outside the home, where it has one."""
        return (self._webserver.external_url or "").rstrip("/") or None

    @property
    def publish_ip(self) -> str:
        """The IP address that MA advertises."""
        return self._webserver.publish_ip

    @property
    def port(self) -> int:
        """The port that MA listens on."""
        return self._webserver.publish_port

    def add_route(self, path: str, handler: RouteHandler) -> Remove:
        """Answer every method on exactly this path. MA alone would notice few clashes."""
        for _, taken, holder in self._routes():
            if _covers(taken, path):
                raise NameTaken(f"The path {path} is taken by {_owner(holder)}.")
        try:
            removers = [self._webserver.register_dynamic_route(path, handler)]
        except RuntimeError:
            raise NameTaken(f"The path {path} is taken.") from None
        self._own_handlers[path] = handler

        def remove() -> None:
            if self._own_handlers.get(path) is handler:
                del self._own_handlers[path]
            # MA removes by path, which may be someone else's by now.
            holder = private.dynamic_routes(self._mass).get(f"*.{path}", handler)
            if removers and holder is handler:
                removers.pop()()

        return remove

    def is_path_taken(self, path: str) -> bool:
        """Say whether MA or another provider answers at `path` or at any path below it."""
        return any(
            _covers(route, path) or route.startswith(f"{path}/")
            for _, route, handler in self._routes()
            if self._own_handlers.get(route) is not handler
        )

    def routes(self) -> Sequence[tuple[str, str, str]]:
        """Return the method, path and owning module of each route."""
        return [(method, path, _owner(handler)) for method, path, handler in self._routes()]

    def is_ingress(self, request: web.Request) -> bool:
        """Say whether the request came through Home Assistant's ingress socket."""
        return is_request_from_ingress_proxy(request)

    async def ingress_user(self, request: web.Request) -> User | None:
        """Return the user whom Home Assistant vouches for; never the owner of a bearer."""
        if not self.is_ingress(request) or not request.headers.get("X-Remote-User-ID"):
            return None
        native = await get_authenticated_user(request)
        return describe_user(self._mass, native) if native and native.enabled else None

    def _routes(self) -> Iterator[tuple[str, str, Any]]:
        yield from private.static_routes(self._mass)
        for key, handler in list(private.dynamic_routes(self._mass).items()):
            method, _, path = key.partition(".")
            yield method, path, handler


def _covers(route: str, path: str) -> bool:
    """Match as MA does, but take a prefix to end at a slash: `/mcp/*` does not own `/mcp2`."""
    if route.endswith("/*"):
        return f"{path}/".startswith(route[:-1])
    if "{" in route:  # one of MA's own routes, with a variable part
        return f"{path}/".startswith(route.partition("{")[0])
    # MA serves its interface's files from a folder that is in neither list.
    return route == path or (route == "/" and f"{path}/".startswith("/assets/"))


def _owner(handler: Any) -> str:
    while isinstance(handler, partial):
        handler = handler.func
    return str(handler.__module__)
