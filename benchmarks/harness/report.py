"""Runs a benchmark's rows by name, and prints their figures as a Markdown table."""

import argparse
import asyncio
import os
import platform
import sys
import time
import traceback
from collections.abc import AsyncIterator, Callable, Mapping
from dataclasses import dataclass
from importlib.metadata import version

ROW_SECONDS = 240
_VERDICTS = {True: "held", False: "MISSED", None: ""}


@dataclass(frozen=True)
class Figure:
    """One line of the table. Without a target, it only gives context."""

    measure: str
    value: str
    target: str = ""
    held: bool | None = None


type Row = Callable[[], AsyncIterator[Figure]]


def main(about: str | None, rows: Mapping[str, Row]) -> int:
    """Run the rows named on the command line, or all. The status is 1 if any does not hold."""
    parser = argparse.ArgumentParser(description=about)
    parser.add_argument("rows", nargs="*", choices=list(rows), help="default: all")
    chosen = parser.parse_args().rows or list(rows)
    print(f"Python {platform.python_version()}, FastMCP {version('fastmcp')}, ", end="")
    print(f"{os.cpu_count()} cores, load average {os.getloadavg()[0]:.1f}\n")
    print("| Row | Measure | Figure | Target | Result |\n|---|---|---|---|---|", flush=True)
    missed, times = [], []
    for name in chosen:
        started = time.monotonic()
        if not asyncio.run(_run(name, rows[name])):
            missed.append(name)
        times.append(f"{name} {time.monotonic() - started:.0f} s")
    verdict = f"Missed: {', '.join(missed)}" if missed else "Every row held"
    print(f"\n{verdict} ({', '.join(times)})")
    return int(bool(missed))


def megabytes(size: float) -> str:
    """Write a number of bytes."""
    return f"{size / 1e6:.1f} MB"


def milliseconds(seconds: float) -> str:
    """Write a duration."""
    return f"{seconds * 1000:,.{0 if seconds >= 0.01 else 1}f} ms"


async def _run(name: str, row: Row) -> bool:
    figures: list[Figure] = []

    def show(figure: Figure) -> None:
        label = "" if figures else f"`{name}`"
        cells = (label, figure.measure, figure.value, figure.target, _VERDICTS[figure.held])
        print(f"| {' | '.join(cells)} |", flush=True)
        figures.append(figure)

    try:
        async with asyncio.timeout(ROW_SECONDS):
            async for figure in row():
                show(figure)
    except Exception as error:  # noqa: BLE001 - the other rows still run
        traceback.print_exc(file=sys.stderr)
        show(Figure("The row did not finish", type(error).__name__, held=False))
    return all(figure.held is not False for figure in figures)
