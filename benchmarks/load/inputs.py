"""Input that is too large, and input that makes no sense."""

import io
import json
import time
from collections.abc import AsyncIterator
from typing import Any

from tests.support.fuzz import KINDS, Fuzzer
from tests.support.raw import Raw

from ..harness.report import Figure, milliseconds
from ..harness.servers import ERAS, envelope, failure_of, sandbox, tracebacks

QUICK_SECONDS = 0.025
FUZZ_SEED = 1
FUZZ_CASES = 1500  # of each kind


async def oversized() -> AsyncIterator[Figure]:
    """Time each refusal in the server's CPU, and check that it names the limit."""
    async with sandbox() as ma:
        raw = await ma.raw().start()
        envelope(await raw.call("players/all"))
        cases, unclear, costs = _past_the_limits(raw), [], {}
        for label, (body, limit) in cases.items():
            samples = []
            for _ in range(3):
                before = (await ma.api("sandbox/stats"))["cpu_seconds"]
                reply = await raw.send(io.BytesIO(body.encode()))
                samples.append((await ma.api("sandbox/stats"))["cpu_seconds"] - before)
            costs[label] = sorted(samples)[1]
            if limit not in (failure_of(reply) or ""):
                unclear.append(f"{label}: {reply.text[:200]}")
        slowest = max(costs, key=costs.__getitem__)
        yield Figure(
            f"{len(cases)} bodies, nestings, lists and queries past their limits",
            f"{len(cases) - len(unclear)} refused by name; the slowest, {slowest}, takes "
            f"{milliseconds(costs[slowest])} of CPU" + "".join(f"; {each}" for each in unclear),
            f"all, in {milliseconds(QUICK_SECONDS)}",
            not unclear and costs[slowest] <= QUICK_SECONDS,
        )


async def fuzzed() -> AsyncIterator[Figure]:
    """Run a longer round of the test suite's fuzzer, with another seed."""
    async with sandbox() as ma:
        fuzzer = await Fuzzer.prepare(ma, ERAS)
        started = time.monotonic()
        for kind in KINDS:
            outcome = await fuzzer.run(kind, FUZZ_SEED, FUZZ_CASES)
            faults = "".join(f"; {fault}" for fault in outcome.faults[:3])
            yield Figure(
                f"{FUZZ_CASES:,} fuzzed {kind}",
                f"{outcome.served} served, {outcome.refused:,} refused, "
                f"{len(outcome.faults)} faults{faults}",
                "no 5xx, internal error, traceback or hang",
                not outcome.faults,
            )
        logged = await tracebacks(ma)
        seconds = time.monotonic() - started
        yield Figure(f"Tracebacks logged in those {seconds:.0f} s", str(logged), "none", not logged)


def _past_the_limits(raw: Raw) -> dict[str, tuple[str, str]]:
    """Return request bodies, each with the limit that its refusal must name."""

    def tool(tool_name: str, /, **arguments: Any) -> str:
        return json.dumps(raw.message("tools/call", {"name": tool_name, "arguments": arguments}))

    def play(media: Any) -> str:
        arguments = {"queue_id": "Kitchen", "media": media}
        return tool("call_tool", name="player_queues/play_media", arguments=arguments)

    def as_text(arguments: str) -> str:
        return tool("call_tool", name="player_queues/play_media", arguments=arguments)

    def nested(levels: int) -> str:
        return "[" * levels + "]" * levels

    search = {"search_query": "x" * 900_000}
    resource = raw.message("resources/read", {"uri": "player://" + "x" * 900_000})
    return {
        "a 10 MB body": (play("x" * 10_000_000), "1 MiB"),
        "30,000 levels": (play("?").replace('"?"', nested(30_000)), "depth"),
        "40 levels": (play(json.loads(nested(40))), "32 levels"),
        "20 levels of arguments": (play(json.loads(nested(20))), "12 levels"),
        "500 levels in JSON text": (as_text(f'{{"media": {nested(500)}}}'), "12 levels"),
        "250,000 lists": (play([[]] * 250_000), "40,000"),
        "39,000 lists": (play([[]] * 39_000), "20,000 values"),
        "250,000 values": (play([1] * 250_000), "20,000 values"),
        "250,000 values in JSON text": (as_text(json.dumps({"media": [1] * 250_000})), "5,000"),
        "6,000 values of arguments": (play([[1] * 1000] * 6), "5,000 values"),
        "a list of 1,001": (play(["library://track/1"] * 1001), "1,000 items"),
        "a 900 KB search for music": (
            tool("call_tool", name="music/search", arguments=search),
            "10,000",
        ),
        "a 900 KB search for commands": (tool("search_tools", query="a " * 450_000), "200"),
        "a 900 KB cursor": (tool("call_tool", name="info", cursor="c" * 900_000), "2,048"),
        "10,000 fields": (
            tool("call_tool", name="info", fields=[f"f{n}" for n in range(10_000)]),
            "40",
        ),
        "a 900 KB resource URI": (json.dumps(resource), "4,096"),
    }
