"""Edit a playlist and a queue of 5,000 tracks by name. Run: python -m benchmarks.list_edits

It starts the fake host, or the MA in MA_PYTHON.
"""

import sys
import time
from collections import Counter
from collections.abc import AsyncIterator
from functools import partial
from typing import Any

import orjson

from tests.support import scene
from tests.support.client import Client
from tests.support.ma import Ma
from tests.support.playlists import uris_of

from .harness.report import Figure, main, milliseconds
from .harness.servers import start_selected_host
from .playlist_edits import by_hand

ROWS, PAGE = 5000, 500
MOST_BYTES = 2000


async def playlist(action: str) -> AsyncIterator[Figure]:
    """Remove the commonest artist, dedupe or sort, and undo that."""
    async with start_selected_host(tracks=ROWS) as ma:
        client, tracks = await ma.client("Home control", confirm=True), await _tracks(ma)
        made, uris = await scene.playlist(ma), [each["uri"] for each in tracks]
        await by_hand(ma, made, uris)
        started = time.perf_counter()
        assert await uris_of(ma, made) == uris
        reading = time.perf_counter() - started
        yield Figure(f"MA's own read of {len(uris):,} rows", milliseconds(reading))
        artist, others = _commonest_artist(tracks)
        arguments = {"remove": {"match": artist, "by": "artist"}, "sort": {"by": "artist"}}
        call = arguments.get(action, {}) | {"action": action, "name": made["uri"]}
        yield await _timed(client, "assistant/edit_playlist", call, reading)
        now = await uris_of(ma, made)
        assert now == others if action == "remove" else set(now) <= set(uris)
        assert action != "sort" or len(now) == len(uris)
        if now != uris:
            yield await _timed(client, "assistant/undo", {}, reading)
            assert await uris_of(ma, made) == uris


async def queue() -> AsyncIterator[Figure]:
    """Remove the commonest artist, move them up next and dedupe, undoing each."""
    async with start_selected_host(tracks=ROWS) as ma:
        client, tracks = await ma.client("Home control", confirm=True), await _tracks(ma)
        (room,), uris = await scene.rooms(ma), [each["uri"] for each in tracks]
        await scene.play(ma, room, uris)

        async def queued() -> list[str]:
            rows = await ma.api("player_queues/items", queue_id=room["player_id"], limit=ROWS)
            return [each["media_item"]["uri"] for each in rows]

        started = time.perf_counter()
        assert await queued() == uris
        reading = time.perf_counter() - started
        yield Figure(f"MA's own read of {len(uris):,} rows", milliseconds(reading))
        artist, others = _commonest_artist(tracks[1:])
        match = {"match": artist, "by": "artist"}
        for arguments, is_right in (
            ({"action": "remove"} | match, lambda now: now[1:] == others),
            ({"action": "move_next"} | match, lambda now: now[-len(others) :] == others),
            ({"action": "dedupe"}, lambda now: set(now) <= set(uris)),
        ):
            yield await _timed(client, "assistant/edit_queue", arguments, reading)
            now = await queued()
            assert is_right(now)
            if now != uris:
                yield await _timed(client, "assistant/undo", {}, reading)
                assert await queued() == uris


async def _tracks(ma: Ma) -> list[dict[str, Any]]:
    pages = [await ma.library("tracks", limit=PAGE, offset=at) for at in range(0, ROWS, PAGE)]
    return [each for page in pages for each in page]


def _commonest_artist(tracks: list[dict[str, Any]]) -> tuple[str, list[str]]:
    """Return the artist, and the URIs of the tracks that are not theirs."""
    names = [[artist["name"] for artist in each["artists"]] for each in tracks]
    ((artist, _),) = Counter(name for each in names for name in each).most_common(1)
    return artist, [t["uri"] for t, each in zip(tracks, names, strict=True) if artist not in each]


async def _timed(client: Client, command: str, arguments: dict[str, Any], read: float) -> Figure:
    client.questions.clear()
    started = time.perf_counter()
    reply = await client.call(command, arguments)
    seconds, size = time.perf_counter() - started, len(orjson.dumps(reply))
    rows = reply["data"].get("removed", reply["data"].get("moved"))
    measure = arguments.get("action", "its undo") + (f", {rows} rows" if rows else "")
    value = f"{milliseconds(seconds)}, {seconds / read:.1f} reads; {size} bytes"
    is_held = size <= MOST_BYTES and len(client.questions) <= 1
    return Figure(measure, value, f"{MOST_BYTES:,} bytes, one question", is_held)


if __name__ == "__main__":
    rows = {each: partial(playlist, each) for each in ("remove", "dedupe", "sort")}
    sys.exit(main(__doc__, {**rows, "queue": queue}))
