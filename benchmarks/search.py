"""Measure search quality and speed beside plain BM25. Run: python -m benchmarks.search"""

import argparse
import json
import math
import re
import statistics
import time
import tomllib
import tracemalloc
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Protocol

from provider.catalog.search import CommandText, SearchIndex
from provider.catalog.search.vocabulary import load_vocabulary
from provider.commands.registration import declared, describe
from provider.specs.lookup import spec_of
from tests.support.inventory import HIDDEN, get_version_rows

DATA = Path(__file__).parent / "data"
SIZES = (400, 1000, 4000)

type Labelled = tuple[str, frozenset[str]]


class Engine(Protocol):
    """Anything that ranks commands."""

    def rank(self, query: str) -> list[str]:
        """Return command names, best first."""


class Bm25:
    """Okapi BM25 over each command's name, description and parameters."""

    def __init__(self, documents: Sequence[CommandText], k1: float = 1.2, b: float = 0.75) -> None:
        counts = {
            document.name: Counter(
                _tokens(" ".join((document.name, document.description, *document.parameters)))
            )
            for document in documents
        }
        mean_length = statistics.mean(count.total() for count in counts.values())
        holders = Counter(token for count in counts.values() for token in count)
        self._postings: dict[str, dict[str, float]] = {}
        for name, count in counts.items():
            damping = k1 * (1 - b + b * count.total() / mean_length)
            for token, times in count.items():
                idf = math.log(1 + (len(counts) - holders[token] + 0.5) / (holders[token] + 0.5))
                weight = idf * times * (k1 + 1) / (times + damping)
                self._postings.setdefault(token, {})[name] = weight

    def rank(self, query: str) -> list[str]:
        """Return command names, best first."""
        scores: dict[str, float] = defaultdict(float)
        for token in _tokens(query):
            for name, weight in self._postings.get(token, {}).items():
                scores[name] += weight
        return sorted(scores, key=lambda name: (-scores[name], name))


ENGINES: dict[str, Callable[[Sequence[CommandText]], Engine]] = {
    "gateway": SearchIndex,
    "BM25": Bm25,
}


def load_commands(version: str, descriptions: Path | None = None) -> list[CommandText]:
    """Return what the gateway indexes on MA `version` ("2.11") with every provider loaded.

    :param descriptions: A server's /api-docs/commands.json. Without it, MA's commands have none.
    """
    rows = json.loads(descriptions.read_text("utf-8")) if descriptions else []
    described = {row["command"]: row["description"] for row in rows}
    commands = [
        CommandText(name, described.get(name, ""), tuple(row["parameters"].split()))
        for name, row in get_version_rows(version).items()
        if name not in HIDDEN and not spec_of(name).closed
    ]
    return commands + [
        CommandText(command.name, command.doc, tuple(each.name for each in command.parameters))
        for command in map(describe, declared())
    ]


def load_queries(path: Path | None = None) -> list[Labelled]:
    """Return the bundled queries, or those of a JSON Lines file of {"query", "accept"}."""
    if path:
        rows = map(json.loads, path.read_text("utf-8").splitlines())
        return [(row["query"], frozenset(row["accept"])) for row in rows]
    groups = tomllib.loads((DATA / "search_queries.toml").read_text("utf-8"))["group"]
    return [(query, frozenset(group["accept"])) for group in groups for query in group["queries"]]


def accuracy(engine: Engine, queries: Sequence[Labelled]) -> tuple[float, float]:
    """Return the share of queries with an accepted command first, and among the first five."""
    pages = [(engine.rank(query)[:5], accept) for query, accept in queries]
    return (
        statistics.fmean(not accept.isdisjoint(page[:1]) for page, accept in pages),
        statistics.fmean(not accept.isdisjoint(page) for page, accept in pages),
    )


def main() -> None:
    """Print a table of quality and one of cost."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--descriptions", type=Path, help="a server's /api-docs/commands.json")
    parser.add_argument("--queries", type=Path, help='JSON Lines of {"query", "accept"}')
    options = parser.parse_args()
    queries = load_queries(options.queries)
    print(f"Loading the vocabulary, once per process: {_milliseconds(load_vocabulary):.0f} ms")
    stable, beta = (load_commands(version, options.descriptions) for version in ("2.11", "2.12"))

    print(f"\n{len(queries)} queries\ncommands  engine    top-1   top-5")
    for commands in (stable, beta):
        for label, build in ENGINES.items():
            first, five = accuracy(build(commands), queries)
            print(f"{len(commands):8}  {label:7} {first:7.1%} {five:7.1%}")

    print("\ncommands  engine   build ms  median ms  p99 ms  memory KB")
    for size in SIZES:
        for label, build in ENGINES.items():
            print(f"{size:8}  {label:7} {_cost(build, _grown(beta, size), queries)}")


def _cost(
    build: Callable[[Sequence[CommandText]], Engine],
    commands: Sequence[CommandText],
    queries: Sequence[Labelled],
) -> str:
    building = min(_milliseconds(build, commands) for _ in range(3))
    tracemalloc.start()
    engine = build(commands)
    memory = tracemalloc.get_traced_memory()[0] / 1000
    tracemalloc.stop()
    searches = sorted(_milliseconds(engine.rank, query) for query, _ in queries)
    median, slow = statistics.median(searches), searches[len(searches) * 99 // 100]
    return f"{building:9.1f} {median:10.2f} {slow:7.2f} {memory:10.0f}"


def _grown(commands: Sequence[CommandText], size: int) -> list[CommandText]:
    """Repeat the commands under plugin prefixes: the worst case, as every common word recurs."""
    grown = []
    for position in range(size):
        copy, index = divmod(position, len(commands))
        command = commands[index]
        name = f"plugin{copy}/{command.name}" if copy else command.name
        grown.append(CommandText(name, command.description, command.parameters))
    return grown


def _milliseconds(function: Callable[..., object], *arguments: object) -> float:
    start = time.process_time()
    function(*arguments)
    return (time.process_time() - start) * 1000


def _tokens(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.casefold())


if __name__ == "__main__":
    main()
