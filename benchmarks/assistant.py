"""Time and memory of the everyday commands on a large library.

    python -m benchmarks.assistant [--tracks 100000]

The sandbox runs in this process, so that a call's time in the gate can be split into what Music
Assistant spent (its commands, and the wait for the speaker) and what the gateway added.
"""

import argparse
import asyncio
import importlib
import statistics
import sys
import time
import tracemalloc
from collections.abc import Awaitable, Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import aiohttp

ROOT = Path(__file__).parent.parent
PLUGIN = "music_assistant.providers.mcp_gateway"
TARGET_MS = 20
ROUNDS = 9

# The target holds for these; a mix reads tracks to choose from, and is listed for comparison.
BY_NAME = [
    "Harbour Lights by Mara Quill",
    "Static Bloom",
    "Blue Lantern",
    "Northfield Radio",
    "Road trip",
    "Harbor Lights by The Paper Foxs",
]
MIXES = ["some jazz", "80s"]

type Api = Callable[..., Awaitable[Any]]


class Stopwatch:
    """Adds up the time spent inside some coroutine functions, counting nested calls once."""

    def __init__(self) -> None:
        self.seconds = 0.0
        self._depth = 0

    def watch(self, owner: Any, name: str) -> None:
        """Replace a function with one that is timed."""
        original = getattr(owner, name)

        async def timed(*arguments: Any, **keywords: Any) -> Any:
            self._depth += 1
            started = time.perf_counter()
            try:
                return await original(*arguments, **keywords)
            finally:
                self._depth -= 1
                self.seconds += 0 if self._depth else time.perf_counter() - started

        setattr(owner, name, timed)


async def time_play(api: Api) -> bool:
    """Print the medians for each request, and say whether those by name meet the target."""
    whole, host = Stopwatch(), Stopwatch()
    whole.watch(importlib.import_module(f"{PLUGIN}.gate.gate").Gate, "run")
    host.watch(importlib.import_module(f"{PLUGIN}.host.registry").HostRegistry, "run")
    host.watch(importlib.import_module(f"{PLUGIN}.gate.run.observe"), "wait_for_state")
    print(f"{'assistant/play':34}{'MA ms':>8}{'added ms':>10}{'ratio':>7}")
    added = {}
    for query in BY_NAME + MIXES:
        samples = []
        for _ in range(ROUNDS):
            await api("player_queues/play_media", queue_id="demo_office", media="library://album/6")
            await asyncio.sleep(0.06)
            whole.seconds = host.seconds = 0
            await api("assistant/play", query=query, player="Office")
            samples.append((host.seconds * 1000, (whole.seconds - host.seconds) * 1000))
        own, added[query] = map(statistics.median, zip(*samples, strict=True))
        print(f"{query:34}{own:8.1f}{added[query]:10.1f}{added[query] / own:7.2f}")
    return all(added[query] <= TARGET_MS for query in BY_NAME)


async def weigh(api: Api, tracks: int) -> bool:
    """Print each command's peak memory beside that of the whole library, scaled from a page."""
    rows = await api("music/tracks/library_items", limit=30, offset=tracks // 2)
    names = [f"{row['artists'][0]['name']} - {row['name']}" for row in rows]
    whole = await _peak(api("music/tracks/library_items", limit=1000)) * tracks / 1000
    calls = {
        "play": {"query": "80s", "player": "Office"},
        "find_tracks": {"tracks": names},
        "pick_tracks": {"strategy": "random", "min_duration": 9999},
        "library_profile": {},
        "build_playlist": {"name": "Benchmark", "tracks": names},
    }
    print(f"\n{'peak memory':34}{'MB':>8}{'of the library':>17}")
    shares = []
    for name, arguments in calls.items():
        peak = await _peak(api(f"assistant/{name}", **arguments))
        shares.append(peak / whole)
        print(f"{name:34}{peak / 1e6:8.1f}{shares[-1]:17.1%}")
    return max(shares) < 0.1


async def main(options: argparse.Namespace) -> int:
    """Start a sandbox and measure it. The status is 1 if a target is missed."""
    sys.path.insert(0, str(ROOT / "sandbox" / "standin"))
    serve = importlib.import_module("cli.demo_server").serve
    ready: asyncio.Future[dict[str, str]] = asyncio.Future()
    server = asyncio.create_task(
        serve(options, ROOT / "provider", lambda access, *_: ready.set_result(access))
    )
    await asyncio.wait((ready, server), return_when=asyncio.FIRST_COMPLETED)
    access = ready.result() if ready.done() else server.result()
    headers = {"Authorization": f"Bearer {access['token']}"}
    async with aiohttp.ClientSession(headers=headers, raise_for_status=True) as http:

        async def api(command: str, /, **args: Any) -> Any:
            url = access["url"].removesuffix("/mcp/v1") + "/api"
            async with http.post(url, json={"command": command, "args": args}) as response:
                return await response.json()

        met = [await time_play(api), await weigh(api, options.tracks)]
    server.cancel()
    await asyncio.wait((server,))
    return 0 if all(met) else 1


async def _peak(call: Awaitable[Any]) -> int:
    tracemalloc.start()
    try:
        await call
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Measure the everyday commands.")
    parser.add_argument("--tracks", type=int, default=100_000)
    with TemporaryDirectory() as folder:
        parser.set_defaults(library=None, port=0, profile="Trusted", data_dir=Path(folder))
        sys.exit(asyncio.run(main(parser.parse_args())))
