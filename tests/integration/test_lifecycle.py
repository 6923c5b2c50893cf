"""Starting, stopping and remounting the endpoint."""

import asyncio
import sys
import time
from contextlib import AsyncExitStack
from types import SimpleNamespace

from provider.server.mcp.low_level import add_handlers
from tests.support.client import HANDSHAKE, STATELESS
from tests.support.programs import run
from tests.support.raw import next_message
from tests.support.waiting import until

FORM = {"elicitation": {"form": {}}}


async def _held(ma):
    stats = await ma.api("sandbox/stats")
    return {key: stats[key] for key in ("tasks", "routes", "subscriptions", "commands")}


async def _open_everything(ma, stack, token, command):
    """Open a standing stream, a pending confirmation and a listen stream."""
    raw = await ma.raw(token, capabilities=FORM).start()
    standing = await stack.enter_async_context(raw.open(method="GET"))
    asking = await stack.enter_async_context(raw.open(raw.call_message(command)))
    assert (await next_message(asking))["method"] == "elicitation/create"
    raw = ma.raw(token, era=STATELESS)
    listen = raw.message("subscriptions/listen", {"notifications": {"toolsListChanged": True}})
    return [standing, asking, await stack.enter_async_context(raw.open(listen))]


async def _ended(stream):
    async with asyncio.timeout(15):
        while await next_message(stream):
            pass


async def test_reloads_and_an_unload_leave_nothing_behind(private_ma):
    ma = await private_ma(profile="Interactive admin")
    command = await ma.register()
    loaded = await _held(ma)
    for _ in range(3):
        async with AsyncExitStack() as stack:
            streams = await _open_everything(ma, stack, None, command)
            await ma.reload()
            await asyncio.gather(*map(_ended, streams))

    async def is_as_before():
        return await _held(ma) == loaded

    await until(is_as_before)
    async with AsyncExitStack() as stack:
        streams = await _open_everything(ma, stack, None, command)
        started = time.monotonic()
        await ma.api("config/providers/remove", instance_id=await ma.instance_id())
        await asyncio.gather(*map(_ended, streams))
        assert time.monotonic() - started < 2
    left = await _held(ma)
    # MA's built-in MCP server has routes too, at /mcp and below /.well-known.
    assert not [route for route in left["routes"] if ma.access.mount in route]
    assert not [route for route in left["routes"] if route.startswith("*./.well-known")]
    assert left["subscriptions"] < loaded["subscriptions"]
    assert not [name for name in left["tasks"] if "Endpoint" in name or "watcher" in name]
    assert set(left["tasks"]) < set(loaded["tasks"])
    assert (await ma.api("sandbox/runs", name=command))["started"] == 0
    assert "Traceback" not in await ma.log() + ma.sandbox.stderr()
    assert "did not end" not in await ma.log()


async def test_a_call_that_hangs_does_not_hold_up_a_reload(ma, era):
    command = await ma.register(delay=3600)
    raw = await ma.raw(era=era).start()
    call = asyncio.create_task(raw.call(command))

    async def has_started():
        return (await ma.api("sandbox/runs", name=command))["started"]

    await until(has_started)
    since = await ma.watch_log()
    await ma.reload()
    await asyncio.wait_for(call, 5)
    assert "did not end" not in await since()


async def test_the_endpoint_follows_its_setting_and_survives_a_taken_path(ma):
    await ma.configure(mount_path="agents/")
    assert await (await ma.connect(url=f"{ma.access.base_url}/agents")).data("players/all")
    assert f"*.{ma.access.mount}" not in (await _held(ma))["routes"]
    # The third of the endpoint's routes, so that the first two have to be rolled back.
    held_path = "/.well-known/oauth-protected-resource/taken"
    await ma.api("sandbox/hold_route", path=held_path)
    await ma.configure(mount_path="/taken", wait=False)

    async def has_given_up():
        return "/taken is in use" in await ma.log()

    await until(has_given_up)
    held = await _held(ma)
    routes = [route for route in held["routes"] if "taken" in route or "agents" in route]
    assert routes == [f"*.{held_path}"]
    assert not [name for name in held["tasks"] if "Endpoint" in name]


async def test_streams_end_when_their_token_is_revoked(ma):
    revoked, kept = await ma.token(), await ma.token()
    listen = {"notifications": {"toolsListChanged": True}}
    async with AsyncExitStack() as stack:
        raws = [await ma.raw(token).start() for token in (kept, revoked)]
        survivor, *doomed = [await stack.enter_async_context(r.open(method="GET")) for r in raws]
        raw = ma.raw(revoked, era=STATELESS)
        opening = raw.open(raw.message("subscriptions/listen", listen))
        doomed.append(await stack.enter_async_context(opening))
        assert {stream.status for stream in (survivor, *doomed)} == {200}
        await ma.api("auth/token/revoke", token_id=revoked.id)
        await asyncio.gather(*map(_ended, doomed))
        assert not survivor.content.is_eof()


async def test_the_first_requests_import_no_fastmcp_module_on_the_loop(private_ma, monkeypatch):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    ma = await private_ma(cold=True)
    at_start = ma.sandbox.stderr()
    assert "fastmcp.server" in at_start
    for era in (HANDSHAKE, STATELESS):
        raw = await ma.raw(era=era).start()
        assert "result" in (await raw.rpc("tools/list")).json
        assert "Kitchen" in (await raw.call("players/all")).tool_text
    assert "fastmcp" not in ma.sandbox.stderr().removeprefix(at_start)


_PRINT_IMPORTS_OF_A_START = """
import asyncio, sys
from provider.server.mcp.asgi_app import build_app
from provider.server.mcp.components import ComponentProvider

async def main(app):
    before = set(sys.modules)
    async with app.router.lifespan_context(app):
        print(*set(sys.modules) - before)

asyncio.run(main(build_app(ComponentProvider(None, [], None, []), None, {})))
"""


async def test_starting_the_built_app_imports_nothing_on_the_loop(pytestconfig):
    ended = await run(sys.executable, "-c", _PRINT_IMPORTS_OF_A_START, cwd=pytestconfig.rootpath)
    assert (ended.returncode, ended.stdout.split()) == (0, []), ended.stderr


def test_a_fastmcp_that_hides_its_sdk_server_costs_only_a_warning(caplog):
    add_handlers(SimpleNamespace(), {"resources/subscribe": None})
    assert "no resource subscriptions" in caplog.text
