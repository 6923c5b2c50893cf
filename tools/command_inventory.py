"""Generate `tests/data/commands.tsv`: every command of each supported Music Assistant (MA).

    python -m tools.command_inventory STABLE_PYTHON BETA_PYTHON

Each argument is the interpreter of an existing MA installation. It runs `command_dump.py`, which
starts that server and prints its commands. A command has one row, or one row per version if the
versions differ. Run this under `.ci/isolated`, since a starting server tries to use the network.
"""

import csv
import json
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

OUTPUT_PATH = Path(__file__).parents[1] / "tests" / "data" / "commands.tsv"
COLUMNS = ("command", "versions", "origin", "flags", "scopes", "parameters")


def dump_commands(python: str) -> tuple[str, list[dict[str, str]]]:
    """Return the `major.minor` version and the command rows of the MA installed in `python`."""
    script = Path(__file__).with_name("command_dump.py")
    # -P keeps tools/ out of sys.path.
    dump = json.loads(subprocess.check_output([python, "-P", script]))  # noqa: S603
    return dump["version"], dump["commands"]


def write_inventory(pythons: list[str]) -> None:
    """Merge the rows that are equal across versions, and write `OUTPUT_PATH`."""
    versions: dict[tuple[tuple[str, str], ...], list[str]] = defaultdict(list)
    for version, commands in map(dump_commands, pythons):
        for command in commands:
            versions[tuple(command.items())].append(version)
    rows = [dict(row) | {"versions": " ".join(sorted(found))} for row, found in versions.items()]
    with OUTPUT_PATH.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, COLUMNS, delimiter="\t", lineterminator="\n")
        writer.writeheader()
        writer.writerows(sorted(rows, key=lambda row: (row["command"], row["versions"])))


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    write_inventory(sys.argv[1:])
