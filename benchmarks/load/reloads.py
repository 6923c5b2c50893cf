"""Reloads in the middle of streams, questions and running calls."""

import asyncio
import time
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack

from aiohttp import ClientResponse

from tests.support.client import STATELESS
from tests.support.ma import Ma
from tests.support.raw import next_message

from ..harness.report import Figure, megabytes
from ..harness.servers import READ, failure_of, resident, sandbox, tracebacks

RELOADS = 50
_FORM = {"elicitation": {"form": {}}}
_FOLLOWED = "player://demo_kitchen"


async def with_open_streams() -> AsyncIterator[Figure]:
    """Compare what the host holds after the first reload and after the last."""
    async with sandbox(profile="Interactive admin") as ma:
        risky = await ma.register()
        hanging = await ma.register(name="music/hang", scopes=READ, delay=3600)
        streams = await _interrupt(ma, risky, hanging)
        before, size = await _held(ma), await resident(ma)
        for _ in range(RELOADS):
            streams += await _interrupt(ma, risky, hanging)
        leaked = await _held(ma) - before
        yield Figure(
            f"{RELOADS} reloads, each with {streams // (RELOADS + 1)} streams and 2 open questions",
            f"leaked: {dict(leaked) or 'nothing'}; memory {megabytes(await resident(ma) - size)}",
            "no task, route, subscription, command or plugin instance",
            not leaked,
        )
        ran, logged = (await ma.api("sandbox/runs", name=risky))["started"], await tracebacks(ma)
        yield Figure(
            "Unconfirmed changes that ran; tracebacks", f"{ran}; {logged}", "none", not ran + logged
        )


async def _interrupt(ma: Ma, risky: str, hanging: str) -> int:
    """Reload, wait for the server to end every stream, and return how many there were."""
    raw = await ma.raw(capabilities=_FORM).start()
    assert "result" in (await raw.rpc("resources/subscribe", {"uri": _FOLLOWED})).json
    by_link = failure_of(await (await ma.raw().start()).call(risky))
    assert by_link and by_link.startswith("[confirmation_required]"), by_link
    requests = [raw.open(raw.call_message(command)) for command in (risky, hanging)]
    requests.append(raw.open(method="GET"))
    listener, followed = ma.raw(era=STATELESS), {"resourceSubscriptions": [_FOLLOWED]}
    listen = listener.message("subscriptions/listen", {"notifications": followed})
    requests.append(listener.open(listen))
    async with AsyncExitStack() as stack:
        streams: list[ClientResponse] = [await stack.enter_async_context(r) for r in requests]
        assert {stream.status for stream in streams} == {200}
        assert (await next_message(streams[0]))["method"] == "elicitation/create"
        await ma.reload()
        async with asyncio.timeout(10):
            await asyncio.gather(*(stream.read() for stream in streams))
    return len(streams)


async def _held(ma: Ma) -> Counter[str]:
    """Count what the host holds, at its least over a second and a half."""
    least, end = None, time.monotonic() + 1.5
    while time.monotonic() < end:
        stats = await ma.api("sandbox/stats")
        held = Counter([*stats["tasks"], *stats["routes"]])
        held.update({key: stats[key] for key in ("subscriptions", "commands")})
        least = held if least is None else least & held
        await asyncio.sleep(0.1)
    gates = await ma.api("probe/instances", class_name="Gate")
    assert least and gates, "nothing was counted"
    return least + Counter({"plugin instances": gates})
