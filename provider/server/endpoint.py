"""Mounts the MCP endpoint in MA's webserver, and unmounts it, leaving no route or task behind."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack, suppress
from functools import partial

from aiohttp import web
from starlette.applications import Starlette

from ..addresses import Addresses
from ..gate.gate import Gate
from ..host.interface import Host, NameTaken
from ..settings import LiveSettings
from .app.page import build_page
from .app.tools import app_tools
from .http.limits import Limits
from .http.probes import METADATA_PATH, Probes
from .http.session_keeper import SessionKeeper
from .http.sessions import McpSessions
from .http.transport import HttpTransport
from .mcp.asgi_app import build_app
from .mcp.components import ComponentProvider
from .mcp.low_level import MethodHandler
from .mcp.notifier import Notifier
from .mcp.prompts import PROMPTS
from .mcp.resources import Resources
from .mcp.sdk_isolation import SdkIsolation
from .mcp.slow_calls import SlowCalls
from .mcp.subscriptions import Subscriptions
from .mcp.tools import CORE_TOOLS

LOGGER = logging.getLogger(__name__)

_GRACE_SECONDS = 0.6  # for each step of a stop that waits on running calls


class Endpoint:
    """One mounting of the endpoint. Its path and its switches are read at the start."""

    def __init__(
        self, host: Host, settings: LiveSettings, gate: Gate, limits: Limits | None = None
    ) -> None:
        self._host = host
        self._settings = settings
        self._gate = gate
        self._limits = limits or Limits()
        self._isolation = SdkIsolation()
        self._undo = AsyncExitStack()

    async def start(self) -> None:
        """Start serving. A failure leaves nothing behind.

        :raises NameTaken: if another provider holds the mount path.
        """
        try:
            await self._start()
        except BaseException:
            await self.stop()
            raise

    async def stop(self) -> None:
        """Remove the routes, end open requests and sessions, and wait for their tasks."""
        await self._undo.aclose()

    async def _start(self) -> None:
        host, gate, limits, undo = self._host, self._gate, self._limits, self._undo
        mount, components = self._settings.current.mount_path, await self._components()
        sessions = McpSessions(limits)
        notifier = Notifier(gate, sessions, components.names)
        subscriptions = Subscriptions(components, notifier, limits.subscriptions)
        handlers: dict[str, MethodHandler] = {
            "resources/subscribe": subscriptions.subscribe,
            "resources/unsubscribe": subscriptions.unsubscribe,
            "subscriptions/listen": subscriptions.listen,
        }
        slow_calls = SlowCalls(limits)
        app = await asyncio.to_thread(build_app, components, slow_calls, handlers)
        self._isolation.install()
        undo.callback(self._isolation.remove)

        ready = asyncio.get_running_loop().create_future()
        lifespan = self._spawn(partial(_hold_lifespan, app, ready))
        await asyncio.wait([ready, lifespan], return_when=asyncio.FIRST_COMPLETED)
        if lifespan.done():
            lifespan.result()

        addresses = Addresses(host.web, self._settings)
        keeper = SessionKeeper(app, gate.identifier, sessions, notifier.check_lists)
        transport = HttpTransport(app, mount, host.web, addresses, gate, keeper, limits)
        undo.push_async_callback(_briefly, slow_calls.close)
        undo.push_async_callback(_briefly, transport.close)
        self._spawn(transport.end_revoked_streams)
        self._spawn(notifier.run)
        undo.callback(host.home.subscribe(notifier.on_event))
        undo.callback(self._settings.on_change(notifier.check_lists))

        async def handle(request: web.Request) -> web.StreamResponse:
            self._isolation.mark_task()
            return await transport.handle(request)

        probes = Probes(mount, addresses, self._settings, host.home)
        undo.callback(host.web.add_route(mount, handle))
        undo.callback(host.web.add_route(f"{mount}/", handle))
        undo.callback(host.web.add_route(METADATA_PATH + mount, probes.metadata))
        for path, handler in probes.optional_routes().items():
            with suppress(NameTaken):
                undo.callback(host.web.add_route(path, handler))

    async def _components(self) -> ComponentProvider:
        settings = self._settings.current
        has_app = settings.enable_mcp_app
        pages = [await asyncio.to_thread(build_page)] if has_app else []
        return ComponentProvider(
            self._gate.catalog,
            [*CORE_TOOLS, *(app_tools(self._host) if has_app else ())],
            Resources(self._gate, settings, pages),
            PROMPTS if settings.res_prompts else (),
        )

    def _spawn(self, work: Callable[[], Awaitable[None]]) -> asyncio.Task[None]:
        """Run work until the endpoint stops."""

        async def run() -> None:
            self._isolation.mark_task()
            await work()

        async def end() -> None:
            task.cancel()
            await asyncio.wait([task])

        task = asyncio.create_task(run())
        self._undo.push_async_callback(_briefly, end)
        return task


async def _hold_lifespan(app: Starlette, ready: asyncio.Future[None]) -> None:
    async with app.router.lifespan_context(app):
        ready.set_result(None)
        with suppress(asyncio.CancelledError):  # so that it shuts down in good order
            await asyncio.Event().wait()


async def _briefly(step: Callable[[], Awaitable[None]]) -> None:
    """Wait for one step of a stop, but never let a call that ignores cancellation hold MA up."""
    try:
        await asyncio.wait_for(step(), _GRACE_SECONDS)
    except TimeoutError:
        LOGGER.warning("A running call did not end when the endpoint stopped")
