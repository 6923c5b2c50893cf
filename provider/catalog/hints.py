"""What MA's docstrings and annotations leave out, looked up in hints.toml."""

import re
import tomllib
from dataclasses import dataclass
from pathlib import Path

from ..host.interface import Command, Json
from ..specs.patterns import matcher

_EVERY_COMMAND = "**"


@dataclass(frozen=True, slots=True)
class _Rule:
    commands: re.Pattern[str]
    hint: dict[str, Json]


def hint_for(command: Command, parameter: str) -> dict[str, Json]:
    """Return all that the table says of a parameter, later rules overriding earlier ones."""
    merged: dict[str, Json] = {}
    for rule in _RULES.get(parameter, ()):
        if rule.commands.fullmatch(command.name):
            merged |= rule.hint
    if "also" in merged:
        merged["enum"] = [*merged["enum"], *merged.pop("also")]
    return merged


def summary_for(command: str) -> str | None:
    """Return our own description of a command whose docstring would mislead or say nothing."""
    summary: str | None = _TABLE["summaries"].get(command)
    return summary


def _rules_by_parameter(sections: dict[str, Json]) -> dict[str, list[_Rule]]:
    rules: dict[str, list[_Rule]] = {}
    for heading, hints in sections.items():
        commands = matcher(heading)
        for parameter, value in hints.items():
            hint = {"text": value} if isinstance(value, str) else dict(value)
            if heading == _EVERY_COMMAND and "text" in hint:
                hint["fallback"] = hint.pop("text")
            rules.setdefault(parameter, []).append(_Rule(commands, hint))
    return rules


_TABLE = tomllib.loads(Path(__file__).with_name("hints.toml").read_text("utf-8"))
_RULES = _rules_by_parameter(_TABLE["parameters"])
