"""The `sandbox/*` test commands that run on both the fake host and a real Music Assistant.

This module may use only names that both hosts have. The commands are registered as aliases, which
excludes them from API listings.
"""

import asyncio
import inspect
import logging
import resource
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from aiohttp import web
from music_assistant_models.auth import Scope
from music_assistant_models.enums import EventType
from music_assistant_models.errors import ERROR_MAP, SetupFailedError

from .controllers.webserver.helpers.auth_middleware import get_current_user
from .helpers.api import api_command

if TYPE_CHECKING:
    from .mass import MusicAssistant

_POLL_INTERVAL = 0.002


def sandbox_command[F: Callable[..., Any]](name: str) -> Callable[[F], F]:
    """Declare a method as the admin command `sandbox/<name>`."""
    return api_command(f"sandbox/{name}", required_scope=Scope.SYSTEM_MANAGE, alias=True)


class PortableCommands:
    """Commands with which tests modify and measure the host."""

    def __init__(self, mass: MusicAssistant) -> None:
        self.mass = mass
        self.authentication_count = 0
        self._started: Counter[str] = Counter()
        self._finished: Counter[str] = Counter()
        self._longest_stall = 0.0
        self._tasks_unblocked = asyncio.Event()
        authenticate = mass.webserver.auth.authenticate_with_token

        async def count_authentication(*arguments: Any, **options: Any) -> Any:
            self.authentication_count += 1
            return await authenticate(*arguments, **options)

        vars(mass.webserver.auth)["authenticate_with_token"] = count_authentication

    @sandbox_command("fail_provider")
    async def fail_provider(self, instance_id: str, message: str = "Connection refused") -> None:
        """Unload a provider, store `message` as its last error, and log a traceback."""
        provider = self.mass._providers[instance_id]
        await self.mass.unload_provider(instance_id)
        try:
            raise SetupFailedError(message)
        except SetupFailedError:
            provider.logger.exception("Provider %s failed", instance_id)
        error = {"error_code": SetupFailedError.error_code, "message": message}
        self.mass.config.set(f"providers/{instance_id}/last_error", error)

    @sandbox_command("block_tasks")
    def block_tasks(self) -> None:
        """Hold both background task slots until `unblock_tasks`."""
        self._tasks_unblocked = asyncio.Event()
        for _ in range(2):
            self.mass.tasks.run_background_task(name="Blocker", handler=self._tasks_unblocked.wait)

    @sandbox_command("unblock_tasks")
    def unblock_tasks(self) -> None:
        """Release the slots that `block_tasks` holds."""
        self._tasks_unblocked.set()

    @sandbox_command("provider_ready")
    async def is_provider_ready(self, instance_id: str) -> bool:
        """Return whether a provider is fully loaded, with no reload pending."""
        provider = self.mass.get_provider(instance_id)
        has_pending_reload = any(
            name.endswith(f"load_provider_{instance_id}") for name in self.mass._tracked_timers
        )
        return provider is not None and provider.initialized.is_set() and not has_pending_reload

    @sandbox_command("register_command")
    def register_command(
        self,
        name: str,
        doc: str = "A command that a test registered.",
        scopes: list[str] | None = None,
        delay: float = 0,
        error: str | None = None,
        error_code: int | None = None,
        result: Any = None,
        rows: int | None = None,
        size: int | None = None,
        parameters: list[str] | None = None,
    ) -> None:
        """Add a command, as another provider would. It waits, then raises or returns.

        :param scopes: Any one suffices.
        :param error_code: Raise Music Assistant's error of this code, not a RuntimeError.
        :param rows: Return this many rows, each with `size` bytes of text.
        :param size: Without rows, return one string of this many bytes.
        :param parameters: The arguments that it takes and ignores, in place of `value`.
        """

        async def handler(value: str | None = None, **_: Any) -> Any:
            self._started[name] += 1
            await asyncio.sleep(delay)
            if error is not None:
                raise (RuntimeError if error_code is None else ERROR_MAP[error_code])(error)
            self._finished[name] += 1
            if rows is not None:
                return [{"index": index, "text": "x" * (size or 8)} for index in range(rows)]
            if size is not None:
                return "x" * size
            user = get_current_user()
            return {"value": value, "user": user and user.username} if result is None else result

        hints: dict[str, Any] = dict.fromkeys(parameters or (), Any) or {"value": str | None}
        kind = inspect.Parameter.KEYWORD_ONLY
        vars(handler)["__signature__"] = inspect.Signature(
            [inspect.Parameter(key, kind, default=None, annotation=hints[key]) for key in hints]
        )
        handler.__doc__, handler.__annotations__ = doc, hints | {"return": Any}
        self._started[name] = self._finished[name] = 0
        required = tuple(map(Scope, scopes or ()))
        scope = required[0] if len(required) == 1 else required or None
        self.mass.register_api_command(name, handler, required_scope=scope)

    @sandbox_command("remove_command")
    def remove_command(self, name: str) -> None:
        """Take any command out of the registry."""
        del self.mass.command_handlers[name]

    @sandbox_command("runs")
    def runs(self, name: str) -> dict[str, int]:
        """Say how often a registered command has started, and how often it has finished."""
        return {"started": self._started[name], "finished": self._finished[name]}

    @sandbox_command("hold_route")
    def hold_route(self, path: str, method: str = "*") -> None:
        """Answer on a path as another provider, with status 418."""

        async def handler(request: web.Request) -> web.Response:
            return web.Response(status=418, text="Held by another provider")

        self.mass.webserver.register_dynamic_route(path, handler, method)

    @sandbox_command("release_route")
    def release_route(self, path: str, method: str = "*") -> None:
        """Free a path."""
        self.mass.webserver.unregister_dynamic_route(path, method)

    @sandbox_command("get_setting")
    def get_setting(self, path: str = "providers") -> Any:
        """Read from the settings file, by a path such as `providers/builtin/values`."""
        return self.mass.config.get(path)

    @sandbox_command("set_setting")
    def set_setting(self, path: str, value: Any = None, encrypt: bool = False) -> None:
        """Write to the settings file, unchecked and telling nobody."""
        self.mass.config.set(path, self.mass.config.encrypt_string(value) if encrypt else value)

    @sandbox_command("log")
    async def log(
        self,
        message: str,
        level: str = "INFO",
        logger: str = "music_assistant.sandbox",
        count: int = 1,
        traceback: str | None = None,
    ) -> None:
        """Write a record many times, with `{n}` standing for its number.

        :param traceback: Attach the traceback of an exception with this text.
        """
        number = logging.getLevelNamesMapping()[level.upper()]

        def write(error: Exception | None) -> None:
            for index in range(count):
                text = message.replace("{n}", str(index))
                logging.getLogger(logger).log(number, text, exc_info=error)

        try:
            raise RuntimeError(traceback)
        except RuntimeError as error:
            await asyncio.to_thread(write, error if traceback else None)

    @sandbox_command("signal_event")
    def signal_event(
        self, event: EventType, object_id: str | None = None, data: Any = None, count: int = 1
    ) -> None:
        """Put an event on the bus."""
        for _ in range(count):
            self.mass.signal_event(event, object_id, data)

    @sandbox_command("stats")
    def stats(self) -> dict[str, Any]:
        """Count what a plugin could leak, and what the process has used."""
        statm = Path("/proc/self/statm")
        pages = int(statm.read_text().split()[1]) if statm.exists() else None
        tasks = [cast("Any", task.get_coro()).__qualname__ for task in asyncio.all_tasks()]
        return {
            # Leave out connections, which come and go with the clients.
            "tasks": sorted(name for name in tasks if not name.startswith("RequestHandler.")),
            "routes": sorted(self.mass.webserver._server._dynamic_routes),
            "subscriptions": len(self.mass._subscribers),
            "commands": len(self.mass.command_handlers),
            "authentications": self.authentication_count,
            "cpu_seconds": time.process_time(),
            "rss_bytes": pages and pages * resource.getpagesize(),
        }

    @sandbox_command("stall")
    def stall(self) -> float:
        """Return the event loop's longest stall in seconds since this was last called.

        The first call starts the watch, which costs some CPU from then on.
        """
        self.mass.create_task(self._watch_loop, task_id="watch_loop")
        longest, self._longest_stall = self._longest_stall, 0.0
        return longest

    async def _watch_loop(self) -> None:
        while True:
            due = time.perf_counter() + _POLL_INTERVAL
            await asyncio.sleep(_POLL_INTERVAL)
            self._longest_stall = max(self._longest_stall, time.perf_counter() - due)
