"""Starts a sandbox on loopback for one row, and reads its replies and instruments."""

import asyncio
import json
import sys
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from tests.support.client import HANDSHAKE, STATELESS
from tests.support.ma import Ma
from tests.support.raw import Reply
from tests.support.sandbox import MA_PYTHON, Sandbox

ERAS = (HANDSHAKE, STATELESS)
READ = ["library.read"]  # the scope that makes a registered `music/` command a read


class _Gateway(Sandbox):
    program = (sys.executable, "-m", "benchmarks.harness.launch")


class _Bare(Sandbox):
    program = (*_Gateway.program, "--bare")


def sandbox(*, bare: bool = False, **options: Any) -> AbstractAsyncContextManager[Ma]:
    """Run the fake host with probes, and with the gateway or a bare FastMCP server."""
    return _run_server(_Bare if bare else _Gateway, options)


def start_selected_host(**options: Any) -> AbstractAsyncContextManager[Ma]:
    """Run the MA in MA_PYTHON, or else the fake host with probes."""
    return _run_server(Sandbox if MA_PYTHON else _Gateway, options)


@asynccontextmanager
async def _run_server(server_type: type[Sandbox], options: dict[str, Any]) -> AsyncIterator[Ma]:
    with TemporaryDirectory(prefix="ma-mcp-benchmark-") as folder:
        process = server_type(Path(folder), **options)
        try:
            async with Ma(await asyncio.to_thread(process.start), process) as ma:
                yield ma
        finally:
            process.stop()


async def mint(ma: Ma, username: str = "admin") -> str:
    """Return a new token, which has the default policy."""
    return (await ma.api("sandbox/mint_token", username=username, name="MCP — Load"))["token"]


async def resident(ma: Ma) -> int:
    """Return the bytes of memory that the server's process holds."""
    return (await ma.api("sandbox/stats"))["rss_bytes"]


def envelope(reply: Reply) -> Any:
    """Return the result of a tool call that must have succeeded."""
    if failure := failure_of(reply):
        raise AssertionError(failure)
    return json.loads(reply.tool_text)


def failure_of(reply: Reply) -> str | None:
    """Return the message of a tool call that failed, at whichever level."""
    message = reply.json
    if "error" in message:
        return message["error"]["message"]
    return reply.tool_text if message["result"].get("isError") else None


async def tracebacks(ma: Ma) -> int:
    """Count the tracebacks in the server's log and on its standard error."""
    return (await ma.log() + ma.sandbox.stderr()).count("Traceback (most recent call last)")
