"""Keeps what the MCP libraries leave behind out of MA: log records, and one stray task.

Their records quote arguments, URIs and exception text. Other providers may use the same
libraries, so only what happens on this endpoint's behalf is touched.
"""

import asyncio
import logging
from contextvars import ContextVar
from typing import Any

from mcp.server import streamable_http

from ...errors import GatewayError

LOGGER = logging.getLogger(__name__)

_LIBRARIES = ("fastmcp", "mcp", "sse_starlette")
_SERVING: ContextVar[object] = ContextVar("serving", default=None)
# Looked up with defaults: if a release renames one, an idle task is left behind but we still load.
_RESPONSE = getattr(streamable_http, "EventSourceResponse", object)
_WAIT_FOR_EXIT = "_listen_for_exit_signal"


class SdkIsolation(logging.Filter):
    """Drops the libraries' records, and reports an error among them by its place alone."""

    def __init__(self) -> None:
        super().__init__()
        self._loggers: list[logging.Logger] = []
        self._reported: set[tuple[str, int]] = set()

    def install(self) -> None:
        """Start filtering. A logger's filter does not reach its children, so each gets it."""
        names = [name for name in list(logging.root.manager.loggerDict) if _is_library(name)]
        self._loggers = list(map(logging.getLogger, names))
        for logger in self._loggers:
            logger.addFilter(self)
        _EXIT_WAIT.hold(self)

    def mark_task(self) -> None:
        """Mark the running task, and all that it starts, as working for this endpoint."""
        _SERVING.set(self)

    def remove(self) -> None:
        """Leave the libraries as they were."""
        for logger in self._loggers:
            logger.removeFilter(self)
        _EXIT_WAIT.release(self)

    def filter(self, record: logging.LogRecord) -> bool:
        """Say whether a record may be written."""
        if _SERVING.get() is not self:
            return True
        error = record.exc_info[1] if record.exc_info else None
        if isinstance(error, GatewayError) or type(error).__name__ == "ClosedResourceError":
            return False  # a refusal on its way to the client, or a stream that it has closed
        place = (record.pathname, record.lineno)
        if record.levelno >= logging.ERROR and place not in self._reported:
            self._reported.add(place)
            LOGGER.warning(
                "The MCP library reported %s at %s:%d; repeats are not logged",
                type(error).__name__ if error else "a problem",
                record.filename,
                record.lineno,
            )
        return False


class _ExitWait:
    """Keeps the endpoint's streams from waiting for uvicorn to exit, which MA does not run.

    The first stream that waits starts a polling task that never ends. Every later stream on the
    loop shares it and closes when it is cancelled, so it must not be started in the first place.
    sse-starlette has no option for this, and the SDK builds the responses itself.
    """

    def __init__(self) -> None:
        self._holders: set[SdkIsolation] = set()
        self._original: Any = None

    def hold(self, noise: SdkIsolation) -> None:
        """Spare the streams of this endpoint, and of no one else."""
        self._holders.add(noise)
        original = vars(_RESPONSE).get(_WAIT_FOR_EXIT)
        if self._original or not original:
            return

        async def wait(response: object) -> None:
            if _SERVING.get() in self._holders:
                await asyncio.Event().wait()  # cancelled when the stream ends
            else:
                await original.__get__(response)()

        self._original = original
        setattr(_RESPONSE, _WAIT_FOR_EXIT, wait)

    def release(self, noise: SdkIsolation) -> None:
        """Put the method back, once the last endpoint has stopped."""
        self._holders.discard(noise)
        if self._original and not self._holders:
            setattr(_RESPONSE, _WAIT_FOR_EXIT, self._original)
            self._original = None


_EXIT_WAIT = _ExitWait()


def _is_library(logger_name: str) -> bool:
    return logger_name.partition(".")[0] in _LIBRARIES
