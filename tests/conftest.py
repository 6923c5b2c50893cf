"""Fixtures for tests that use a running server: the fake host, or the MA in MA_PYTHON."""

import asyncio
import os
from contextlib import AsyncExitStack

import aiohttp
import pytest

from tests.support.client import HANDSHAKE, STATELESS
from tests.support.ma import ApiError, Ma
from tests.support.sandbox import MA_PYTHON, ForkedSandbox, Sandbox, run_server


def pytest_configure(config):
    # Otherwise each worker, and each program that a test starts, compiles all that it imports.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    config.addinivalue_line("markers", "fake_only(fault): injects a fault that real MA cannot")


def pytest_xdist_auto_num_workers(config):
    """Use two workers per core, since tests wait half of the time. Each has its own server."""
    names_only_files = all(".py" in argument for argument in config.args)
    return 0 if names_only_files else min(2 * os.process_cpu_count(), 8)


def pytest_runtest_setup(item):
    if MA_PYTHON and (marker := item.get_closest_marker("fake_only")):
        pytest.skip(f"needs fault injection: {marker.args[0]}")


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """The server that a worker's tests share. Its default profile is Trusted."""
    yield from run_server(tmp_path_factory.mktemp("server"))


@pytest.fixture
async def ma(server):
    """The shared server, reset to its initial state."""
    if server.was_stopped or not await _reset_server(server):
        await asyncio.to_thread(server.recreate)
    server.clear_stderr()
    async with Ma(server.access, server) as shared:
        yield shared


async def _reset_server(server):
    """Return False if the previous test revoked the admin's token or ended the process."""
    try:
        async with Ma(server.access, server) as admin:
            await admin.api("sandbox/reset")
    except aiohttp.ClientConnectionError:
        return False
    except ApiError as error:
        if error.status not in (401, 403):
            server.was_stopped = True
            raise AssertionError(f"sandbox/reset failed:\n{server.stderr()[-3000:]}") from error
        return False
    return True


@pytest.fixture
async def client(ma):
    """A client with the main token, in the newest era, that cannot ask for confirmation."""
    return await ma.connect()


@pytest.fixture(params=[HANDSHAKE, STATELESS])
def era(request):
    return request.param


@pytest.fixture
async def private_ma(tmp_path_factory):
    """Start a server for this test alone: `await private_ma(profile=..., tracks=...)`.

    With `cold=True` it has a new interpreter, which imports everything itself.
    """
    async with AsyncExitStack() as stack:

        async def start_server(*, cold=False, **options):
            server_type = Sandbox if cold else ForkedSandbox
            sandbox = server_type(tmp_path_factory.mktemp("private"), **options)
            stack.callback(sandbox.stop)
            access = await asyncio.to_thread(sandbox.start)
            return await stack.enter_async_context(Ma(access, sandbox))

        yield start_server
