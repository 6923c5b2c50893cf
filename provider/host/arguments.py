"""JSON arguments as the objects that a command takes.

MA's parser silently coerces, drops and substitutes. The gate judged the JSON, so a value that
the parser changed is refused.
"""

import inspect
from collections.abc import Mapping
from enum import Enum
from typing import Any

from music_assistant.helpers.api import parse_arguments

from .interface import Command, HostError, Json, Parameter
from .metadata_refresh import REFRESH_PARAMETER
from .signatures import without_none


def parse(command: Command, arguments: Mapping[str, Json]) -> dict[str, Any]:
    """Return keyword arguments. Null leaves an optional parameter at its default."""
    if unknown := arguments.keys() - {parameter.name for parameter in command.parameters}:
        raise HostError("invalid", f"Unknown argument: {', '.join(sorted(unknown))}.")
    parsed = {}
    for parameter in command.parameters:
        if (value := arguments.get(parameter.name)) is not None:
            parsed[parameter.name] = _parse_one(parameter, value)
        elif parameter.name == REFRESH_PARAMETER:
            parsed[parameter.name] = False
        elif parameter.required:
            if without_none(parameter.annotation) == parameter.annotation:
                raise HostError("invalid", f"Missing argument: {parameter.name}.")
            parsed[parameter.name] = None
    return parsed


def _parse_one(parameter: Parameter, value: Json) -> Any:
    name = parameter.name
    signature = inspect.Signature([inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY)])
    # With None among the types, MA would log a bad value and carry on without it.
    hints = {name: without_none(parameter.annotation)}
    refusal = f"Music Assistant does not accept this value for {name}."
    try:
        parsed = parse_arguments(signature, hints, {name: value}, strict=True)[name]
    except Exception:  # noqa: BLE001 - the models raise many kinds, and quote the value
        raise HostError("invalid", refusal) from None
    if not _is_faithful(value, parsed):
        raise HostError("invalid", refusal)
    return parsed


def _is_faithful(given: Json, parsed: Any) -> bool:
    if isinstance(parsed, Enum):
        parsed = parsed.value
    if isinstance(parsed, list | tuple):
        is_same_length = isinstance(given, list | tuple) and len(given) == len(parsed)
        return is_same_length and all(map(_is_faithful, given, parsed, strict=False))
    if isinstance(parsed, dict):
        is_same_length = isinstance(given, dict) and len(given) == len(parsed)
        return is_same_length and all(
            map(_is_faithful, given.values(), parsed.values(), strict=False)
        )
    if parsed is None or isinstance(parsed, str | int | float):
        return bool(parsed == given) and isinstance(parsed, bool) == isinstance(given, bool)
    return True  # A model, a set or a time, built from what was given.
