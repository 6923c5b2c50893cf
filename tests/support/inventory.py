"""The commands of the supported MA versions, from `python -m tools.command_inventory`."""

import csv
from pathlib import Path

with (Path(__file__).parents[1] / "data" / "commands.tsv").open() as file:
    ROWS = list(csv.DictReader(file, delimiter="\t"))

# The parameters that a command has in any version.
INVENTORY: dict[str, list[str]] = {}
for _row in ROWS:
    _names = [*INVENTORY.get(_row["command"], ()), *_row["parameters"].split()]
    INVENTORY[_row["command"]] = list(dict.fromkeys(_names))

# The gateway hides aliases and unauthenticated commands, so these need no spec.
HIDDEN = {row["command"] for row in ROWS if {"alias", "unauthenticated"} & {*row["flags"].split()}}


def get_version_rows(version: str) -> dict[str, dict[str, str]]:
    """Return the rows of one MA version, such as "2.11.3", by command name."""
    minor_version = ".".join(version.split(".")[:2])
    return {row["command"]: row for row in ROWS if minor_version in row["versions"].split()}
