"""Run the household tasks: python -m benchmarks.household [TASK...] [--seed N]

It starts the fake host, or the Music Assistant installation whose interpreter MA_PYTHON names.
"""

import argparse
import asyncio
import sys
from pathlib import Path

from tests.support.sandbox import Access

from . import SCENES
from .music import Lacks
from .run import Outcome, run, server


async def report(access: Access, names: list[str], seed: int) -> bool:
    """Print a line for each task and the totals, and say whether all that ran passed."""
    outcomes: list[Outcome] = []
    print(f"{'task':29}{'calls':>5}  result")
    for name in names:
        try:
            outcome = await run(access, SCENES[name], seed)
        except Lacks as lack:
            print(f"{name:29}{'':5}  skipped: the server lacks {lack}")
            continue
        outcomes.append(outcome)
        result = "FAILED" if outcome.faults else "passed"
        print(f"{name:29}{outcome.calls:5}  {result}  {outcome.request.splitlines()[0]}")
        print("".join(f"    {fault}\n" for fault in outcome.faults), end="", flush=True)
    passed = [each for each in outcomes if not each.faults]
    print(
        f"\n{len(passed)} of {len(outcomes)} passed, {sum(each.calls == 1 for each in passed)} in "
        f"one call; {sum(each.calls for each in outcomes)} calls in all; "
        f"{len(names) - len(outcomes)} skipped"
    )
    return len(passed) == len(outcomes) > 0


def main() -> int:
    """Return 1 if a task failed."""
    parser = argparse.ArgumentParser(prog="python -m benchmarks.household", description=__doc__)
    parser.add_argument("tasks", nargs="*", choices=list(SCENES), metavar="TASK")
    parser.add_argument("--seed", type=int, default=0, help="draws other music and rooms")
    parser.add_argument("--library", type=Path, help="a track list, as for `ma-mcp demo`")
    options = parser.parse_args()
    with server(options.library) as access:
        return 0 if asyncio.run(report(access, options.tasks or list(SCENES), options.seed)) else 1


if __name__ == "__main__":
    sys.exit(main())
