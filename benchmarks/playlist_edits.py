"""Replace 1,000 rows and undo that, beside MA's own calls. Run: python -m benchmarks.playlist_edits

It starts the fake host, or the MA in MA_PYTHON.
"""

import asyncio
import statistics
import sys
import time
from collections.abc import AsyncIterator, Awaitable
from typing import Any

from tests.support import scene
from tests.support.ma import Ma
from tests.support.playlists import uris_of

from .harness.report import Figure, main, milliseconds
from .harness.servers import start_selected_host

MOST_RATIO = 5
ROWS, KEPT, ROUNDS = 1000, 200, 3
_POLL_SECONDS = 0.01


async def other_tracks() -> AsyncIterator[Figure]:
    """Replace the rows with 200 tracks that are not among them."""
    async for figure in _compare(slice(ROWS, None)):
        yield figure


async def reordered() -> AsyncIterator[Figure]:
    """Replace the rows with every fifth of them, in reverse."""
    async for figure in _compare(slice(ROWS - 1, None, -ROWS // KEPT)):
        yield figure


async def _compare(replacement: slice) -> AsyncIterator[Figure]:
    async with start_selected_host(tracks=2000) as ma:
        tracks = [each["uri"] for each in await ma.library("tracks", limit=ROWS + KEPT)]
        old, new = tracks[:ROWS], tracks[replacement]
        client, playlist = await ma.connect(), await scene.playlist(ma)
        await by_hand(ma, playlist, old)
        call = {"name": playlist["uri"], "tracks": new, "mode": "replace"}

        async def timed(work: Awaitable[object], outcome: list[str]) -> float:
            started = time.perf_counter()
            await work
            seconds = time.perf_counter() - started
            assert await uris_of(ma, playlist) == outcome
            return seconds

        rounds = [
            (
                await timed(client.call("assistant/build_playlist", call), new),
                await timed(client.call("assistant/undo"), old),
                await timed(by_hand(ma, playlist, new), new),
                await timed(by_hand(ma, playlist, old), old),
            )
            for _ in range(ROUNDS)
        ]
    for at, measure in enumerate(("Replace", "Undo")):
        pairs = [(each[at], each[at + 2]) for each in rounds]
        ours, theirs = (milliseconds(statistics.median(each)) for each in zip(*pairs, strict=True))
        ratio = statistics.median(one / other for one, other in pairs)
        value = f"{ours}; MA's own calls: {theirs}; {ratio:.1f} times"
        yield Figure(measure, value, f"{MOST_RATIO} times", ratio <= MOST_RATIO)


async def by_hand(ma: Ma, playlist: dict[str, Any], uris: list[str]) -> None:
    """Do the least that MA's own API needs: read the rows, remove them all, add the others."""
    if positions := list(range(1, len(await uris_of(ma, playlist)) + 1)):
        await _edit(ma, "remove_playlist_tracks", playlist, positions_to_remove=positions)
    await _edit(ma, "add_playlist_tracks", playlist, uris=uris)


async def _edit(ma: Ma, command: str, playlist: dict[str, Any], **arguments: Any) -> None:
    task = await ma.api(
        f"music/playlists/{command}", db_playlist_id=playlist["item_id"], **arguments
    )
    while task and task["status"] in ("pending", "running"):
        await asyncio.sleep(_POLL_SECONDS)
        task = await ma.api("tasks/get", task_id=task["id"])


if __name__ == "__main__":
    sys.exit(main(__doc__, {"other_tracks": other_tracks, "reordered": reordered}))
