"""JSON arguments to Python values, as leniently as Music Assistant converts them."""

import inspect
import logging
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import MISSING
from enum import Enum
from itertools import product
from types import NoneType, UnionType
from typing import Any, Union, get_args, get_origin

from music_assistant_models.config_entries import ConfigValueType
from music_assistant_models.media_items import MediaItem, MediaItemType

ALIASES: dict[str, Any] = {"ConfigValueType": ConfigValueType, "MediaItemType": MediaItemType}
_LOGGER = logging.getLogger("music_assistant.helpers.api")
_TRUE = ("true", "True", "1", "on", "ON", 1)


def parse_arguments(
    func_sig: inspect.Signature,
    func_types: dict[str, Any],
    args: dict[str, Any] | None,
    strict: bool = False,
) -> dict[str, Any]:
    """Convert a command's arguments. Unknown ones vanish unless `strict` is set."""
    given = args or {}
    if strict and (unknown := given.keys() - func_sig.parameters.keys()):
        raise KeyError(f"Invalid parameter: '{min(unknown)}'")
    parsed = {}
    for name, parameter in func_sig.parameters.items():
        hint = func_types[name]
        if any(get_origin(each) is type for each in (hint, *get_args(hint))):
            continue
        default = MISSING if parameter.default is parameter.empty else parameter.default
        try:
            parsed[name] = parse_value(name, given.get(name), hint, default)
        except TypeError:
            parsed[name] = parse_value(name, given.get(name), hint, default, True)
    return parsed


def parse_value(
    name: str,
    value: Any,
    value_type: Any,
    default: Any = MISSING,
    allow_value_convert: bool = False,
) -> Any:
    """Convert one value. Null selects the default."""
    hint = ALIASES.get(value_type, Any) if isinstance(value_type, str) else value_type
    if value is None and default is not MISSING:
        return default
    if isinstance(value, dict) and hasattr(hint, "from_dict"):
        return _parse_model(value, hint)

    def part(raw: Any, part_hint: Any) -> Any:
        return parse_value(name, raw, part_hint, MISSING, allow_value_convert)

    origin, members = get_origin(hint), get_args(hint)
    if origin in (list, tuple, Sequence, Iterable):
        # A string given for a list is taken apart into its characters, as in Music Assistant.
        items = [part(each, members[0]) for each in value if each is not None]
        return tuple(items) if origin is tuple else items
    if origin is dict:
        return {part(key, members[0]): part(each, members[1]) for key, each in value.items()}
    if origin not in (Union, UnionType):
        return _parse_scalar(name, value, hint, allow_value_convert)
    for convert, member in product((allow_value_convert, True), members):
        with suppress(LookupError, TypeError, ValueError):
            return parse_value(name, value, member, MISSING, convert)
    if NoneType not in members:
        raise _mismatch(name, value, hint)
    _LOGGER.warning("%s", _mismatch(name, value, hint))
    return None


def _parse_model(value: dict[str, Any], model: Any) -> Any:
    if issubclass(model, MediaItem) and value.get("media_type") not in (None, model.media_type):
        raise ValueError("Invalid MediaType")
    return model.from_dict(value)


def _parse_scalar(name: str, value: Any, hint: Any, convert: bool) -> Any:
    if hint is Any or (hint is NoneType and value is None):
        return value
    if value is None:
        raise KeyError(f"`{name}` of type `{hint}` is required.")
    if isinstance(hint, type) and issubclass(hint, Enum):
        return hint(value)
    if convert and hint is bool and isinstance(value, str | int):
        return value in _TRUE
    is_number = isinstance(value, int | float) or (isinstance(value, str) and value.isnumeric())
    if convert and hint in (int, float) and is_number:
        return hint(value)
    if not isinstance(value, hint):
        raise _mismatch(name, value, hint)
    return value


def _mismatch(name: str, value: Any, hint: Any) -> TypeError:
    return TypeError(f"Value of type {type(value)} is invalid for {name}, expected {hint}")
