"""An aiohttp server with routes that come and go."""

import logging
import socket
from collections.abc import Callable
from functools import partial
from typing import Any

from aiohttp import web
from aiohttp.typedefs import Handler

LOOPBACK = "127.0.0.1"
MAX_CLIENT_SIZE = 16 * 1024**2
MAX_LINE_SIZE = 24570


class Webserver:
    """Static routes win, then exact dynamic routes, then prefixes in the order of registration."""

    def __init__(self, logger: logging.Logger) -> None:
        self.logger = logger
        self._static_routes: list[tuple[str, str, Handler]] | None = None
        self._dynamic_routes: dict[str, Handler] = {}
        self._webapp = web.Application(
            logger=logger,
            client_max_size=MAX_CLIENT_SIZE,
            handler_args={"max_line_size": MAX_LINE_SIZE, "max_field_size": MAX_LINE_SIZE},
        )
        self._apprunner = web.AppRunner(self._webapp, access_log=None, shutdown_timeout=10)
        self.port = 0
        self.ingress_port = 0

    async def setup(
        self, port: int, static_routes: list[tuple[str, str, Handler]], app_state: dict[str, Any]
    ) -> None:
        """Listen on loopback: on the port, and on a free one that stands for ingress."""
        sockets = [socket.create_server((LOOPBACK, each), backlog=1024) for each in (port, 0)]
        self.port, self.ingress_port = (each.getsockname()[1] for each in sockets)
        self._static_routes = static_routes
        # Music Assistant's keys are plain strings, which aiohttp's setter warns about.
        self._webapp._state.update({**app_state, "ingress_site": (LOOPBACK, self.ingress_port)})
        for method, path, handler in [*static_routes, ("*", "/{tail:.*}", self._route)]:
            self._webapp.router.add_route(method, path, handler)
        await self._apprunner.setup()
        for each in sockets:
            await web.SockSite(self._apprunner, each, backlog=1024).start()

    async def close(self) -> None:
        """Stop listening, and give open requests ten seconds."""
        if self._apprunner.server is not None:
            await self._apprunner.cleanup()

    def register_dynamic_route(
        self, path: str, handler: Handler, method: str = "*"
    ) -> Callable[[], None]:
        """Add a route, and return its remover. `/x/*` catches all that starts with `/x`."""
        if f"{method}.{path}" in self._dynamic_routes:
            raise RuntimeError(f"Route {path} already registered.")
        self._dynamic_routes[f"{method}.{path}"] = handler
        return partial(self.unregister_dynamic_route, path, method)

    def unregister_dynamic_route(self, path: str, method: str = "*") -> None:
        """Remove a route, whoever holds it."""
        self._dynamic_routes.pop(f"{method}.{path}", None)

    async def _route(self, request: web.Request) -> web.StreamResponse:
        methods = (request.method, "*")
        for method in methods:
            if exact := self._dynamic_routes.get(f"{method}.{request.path}"):
                return await exact(request)
        for key, handler in self._dynamic_routes.items():
            method, _, path = key.partition(".")
            if method in methods and path.endswith("/*") and request.path.startswith(path[:-2]):
                return await handler(request)
        # The headers include any bearer, as they do in Music Assistant's log.
        self.logger.warning(
            "Received unhandled %s request to %s from %s\nheaders: %s\n",
            request.method,
            request.path,
            request.remote,
            request.headers,
        )
        return web.Response(status=404)
