"""How well and how quickly names are found, for any catalogue and requests.

    python -m benchmarks.names score CATALOGUE REQUESTS [--field said]
    python -m benchmarks.names speed CATALOGUE

It starts the fake host, or the MA in MA_PYTHON, with the catalogue. docs/names.md has the formats.
"""

import argparse
import asyncio
import csv
import json
import random
import re
import statistics
import time
import tracemalloc
from collections import Counter
from collections.abc import Awaitable, Callable, Iterable
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from provider.host.interface.names import NAMED_KINDS, LibraryName
from provider.names.index import NameIndex
from tests.support.client import ToolFailed
from tests.support.ma import DOMAIN, Ma
from tests.support.sandbox import MA_PYTHON

from .harness.report import megabytes, milliseconds
from .harness.servers import start_selected_host

type Track = dict[str, str]

SAMPLES = 200
_COLUMNS = {"artist": "artist", "album": "album", "track": "title"}


async def score(ma: Ma, tracks: list[Track], requests: list[Any], field: str) -> None:
    """Play each request, and judge it by the queue afterwards."""
    client, room = await ma.connect(), (await ma.players())[0]["player_id"]
    counts: Counter[str] = Counter()
    for request in requests:
        await ma.api("player_queues/clear", queue_id=room)
        # A model passes on what follows the verb.
        query, refusal = request[field].partition(" ")[2] or request[field], ""
        try:
            await client.data("assistant/play", query=query, player=room)
        except ToolFailed as error:
            refusal = str(error)
        current = (await ma.api("player_queues/get", queue_id=room))["current_item"]
        meant = _meant(request, tracks)
        if current:
            is_right = meant and _is_meant(request["kind"], meant, current["media_item"])
            outcome = "right" if is_right else "wrong"
        elif meant:
            offered = _plain(refusal.partition("URI:")[2])
            outcome = (
                "offered" if _plain(meant[_COLUMNS[request["kind"]]]) in offered else "refused"
            )
        else:
            outcome = "absent"
        counts[outcome] += 1
        if outcome not in ("right", "absent"):
            print(f"{outcome}: {query!r} for {request['said']!r}")
    present = sum(each["kind"] != "absent" for each in requests)
    print(f"\nRight music: {counts['right']} of {present}, {counts['right'] / (present or 1):.1%}")
    print(
        f"Wrong music: {counts['wrong']} of {len(requests)}, {counts['wrong'] / len(requests):.1%}"
    )
    print(f"Nothing played: {counts['offered']} offered the right name, {counts['refused']} not")


async def speed(ma: Ma, tracks: list[Track]) -> None:
    """Time the index against MA's own listing and search, over the same API in one run."""
    chance = random.Random(1)
    listing, listing_gap = await _watched(ma, _list_everything(ma))
    await ma.api("config/providers/reload", instance_id=await _instance(ma))
    if not MA_PYTHON:
        await ma.api("probe/turns")
    build, build_gap = await _watched(ma, _until_built(ma))
    print(f"Build: {build:.1f} s, {build / listing:.2f} of MA's listing ({listing:.1f} s)")
    print(f"Slowest other request: {milliseconds(build_gap)} during the build, ", end="")
    print(f"{build_gap / listing_gap:.2f} of that during the listing ({milliseconds(listing_gap)})")
    if not MA_PYTHON:
        print(f"Longest turn of the loop: {milliseconds((await ma.api('probe/turns'))['plugin'])}")
    forms: dict[str, Callable[[Track], str]] = {
        "title and artist": lambda track: f"{track['artist']} - {track['title']}",
        "both with a typo": lambda track: " - ".join(
            _mistyped(track[each], chance) for each in ("artist", "title")
        ),
        "title with a typo": lambda track: _mistyped(track["title"], chance),
    }
    print("\n| Name | Median | p95 | `music/search`, p95 | Ratio |\n|---|---|---|---|---|")
    for label, form in forms.items():
        ours, theirs = [], []
        for name in map(form, chance.sample(tracks, min(SAMPLES, len(tracks)))):
            ours.append(await _timed(ma.api("assistant/find_tracks", tracks=[name])))
            theirs.append(
                await _timed(ma.api("music/search", search_query=name, library_only=True))
            )
        times = (statistics.median(ours), _p95(ours), _p95(theirs))
        print(f"| {label} | {' | '.join(map(milliseconds, times))} | {times[1] / times[2]:.2f} |")


async def memory(tracks: list[Track]) -> None:
    """Weigh an index of the catalogue in this process."""
    library = _Catalogue(tracks)
    tracemalloc.start()
    index = NameIndex(SimpleNamespace(names=library))  # type: ignore[arg-type]
    index.start()
    await index.catch_up(600)
    held, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    await index.close()
    print(f"\nMemory: {megabytes(held)} for {len(tracks):,} tracks; {megabytes(peak)} at most")


class _Catalogue:
    """As much of `LibraryNames` as a build needs."""

    def __init__(self, tracks: list[Track]) -> None:
        self._names: dict[str, list[tuple[str, list[str]]]] = {kind: [] for kind in NAMED_KINDS}
        self._names["artist"] = [(name, []) for name in {each["artist"] for each in tracks}]
        albums = {(each["artist"], each["album"]) for each in tracks}
        self._names["album"] = [(name, []) for _, name in albums]
        self._names["track"] = [
            (each["title"], list(filter(None, each.get("composer", "").split(","))))
            for each in tracks
        ]

    async def last_ids(self) -> dict[str, int]:
        return {kind: len(names) for kind, names in self._names.items()}

    async def names(self, kind: str, ids: Iterable[int]) -> list[LibraryName]:
        names = self._names[kind]
        return [LibraryName(each, *names[each]) for each in ids if each < len(names)]

    def follow(self, *_: object) -> Callable[[], None]:
        return lambda: None


def _plain(name: str) -> str:
    """Reduce a name to what is spoken: no brackets, case or punctuation."""
    return re.sub(r"[\W_]", "", re.sub(r"\[.*?\]|\(.*?\)", "", name).casefold())


def _meant(request: Any, tracks: list[Track]) -> Track | None:
    if request["kind"] == "absent":
        return None
    return next(each for each in tracks if each[f"{request['kind']}_id"] == str(request["id"]))


def _is_meant(kind: str, meant: Track, playing: Any) -> bool:
    album = _plain((playing.get("album") or {}).get("name", ""))
    is_theirs = any(_plain(each["name"]) in _plain(meant["artist"]) for each in playing["artists"])
    # "X by Y" may mean the song or the album of that name.
    names = {"album": [album], "track": [album, _plain(playing["name"])]}
    return is_theirs and (kind == "artist" or _plain(meant[_COLUMNS[kind]]) in names[kind])


def _mistyped(name: str, chance: random.Random) -> str:
    """Swap two neighbouring characters."""
    at = chance.randrange(1, max(len(name) - 1, 2))
    return name[:at] + name[at : at + 2][::-1] + name[at + 2 :]


def _p95(times: list[float]) -> float:
    return statistics.quantiles(times, n=20)[-1]


async def _timed(work: Awaitable[object]) -> float:
    started = time.perf_counter()
    await work
    return time.perf_counter() - started


async def _watched(ma: Ma, work: Awaitable[object]) -> tuple[float, float]:
    """Return how long some work takes, and the slowest of the requests made meanwhile."""
    task, slowest = asyncio.ensure_future(_timed(work)), 0.0
    while not task.done():
        started = time.perf_counter()
        async with ma.http.get(f"{ma.access.base_url}/info") as response:
            await response.read()
        slowest = max(slowest, time.perf_counter() - started)
        await asyncio.sleep(0.01)
    return task.result(), slowest


async def _list_everything(ma: Ma) -> None:
    for kind in _COLUMNS:
        for offset in range(0, await ma.api(f"music/{kind}s/count"), 2000):
            await ma.api(f"music/{kind}s/library_items", limit=2000, offset=offset, order_by="")


async def _until_built(ma: Ma) -> None:
    """A name that is not found waits for the index, and says if that was not enough."""
    while "indexed" in (await ma.api("assistant/find_tracks", tracks=["Zzyzx"]))["note"]:
        await asyncio.sleep(0)


async def _instance(ma: Ma) -> str:
    configs = await ma.api("config/providers", provider_domain=DOMAIN)
    return str(configs[0]["instance_id"])


async def main(options: argparse.Namespace, tracks: list[Track]) -> None:
    """Run one of the two measurements."""
    async with start_selected_host(library=options.catalogue) as ma:
        await _until_built(ma)
        if options.measure == "score":
            lines = options.requests.read_text("utf-8").splitlines()
            await score(ma, tracks, [json.loads(line) for line in lines if line], options.field)
        else:
            await speed(ma, tracks)
    if options.measure == "speed":
        await memory(tracks)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    measures = parser.add_subparsers(dest="measure", required=True)
    scoring, timing = measures.add_parser("score"), measures.add_parser("speed")
    for each in (scoring, timing):
        each.add_argument("catalogue", type=Path)
    scoring.add_argument("requests", type=Path)
    scoring.add_argument("--field", choices=("heard", "said"), default="heard")
    given = parser.parse_args()
    rows = given.catalogue.read_text("utf-8").splitlines()
    asyncio.run(main(given, list(csv.DictReader(rows, delimiter="\t"))))
