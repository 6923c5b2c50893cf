"""How a client wants a result laid out."""

from dataclasses import dataclass
from typing import Literal, Self

import orjson

from ..errors import InvalidArguments
from ..host.interface import Json

type ResponseMode = Literal["compact", "full"]

_BUDGETS: dict[ResponseMode, int] = {"compact": 10_000, "full": 64 * 1024}
_MAX_FIELDS = 40
_MAX_FIELD_LENGTH = 64
_MAX_ITEMS = 1_000_000


@dataclass(frozen=True, slots=True)
class View:
    """The `response_mode`, `fields` and `max_items` of one call."""

    mode: ResponseMode = "compact"
    fields: tuple[str, ...] | None = None
    max_items: int | None = None

    @classmethod
    def parse(cls, response_mode: Json = None, fields: Json = None, max_items: Json = None) -> Self:
        """Read the values as clients send them. Null and empty ones mean the default."""
        return cls(_mode(response_mode), _fields(fields), _max_items(max_items))

    @property
    def wants_every_field(self) -> bool:
        """Whether MA's slim records would lack what may be asked for."""
        return self.mode == "full" or self.fields is not None

    @property
    def budget(self) -> int:
        """The most bytes that one reply may have."""
        return _BUDGETS[self.mode]


def _is_unset(value: Json) -> bool:
    return value is None or (
        isinstance(value, str) and value.strip().lower() in ("", "null", "none")
    )


def _mode(value: Json) -> ResponseMode:
    if _is_unset(value):
        return "compact"
    for mode in _BUDGETS:
        if isinstance(value, str) and value.strip().lower() == mode:
            return mode
    raise InvalidArguments("response_mode must be 'compact' or 'full'.")


def _fields(value: Json) -> tuple[str, ...] | None:
    if _is_unset(value):
        return None
    if isinstance(value, str):
        try:
            value = orjson.loads(value) if value.lstrip().startswith("[") else [value]
        except orjson.JSONDecodeError:
            value = None
    if not isinstance(value, list | tuple) or not all(isinstance(each, str) for each in value):
        raise InvalidArguments('fields must be a list of field names, such as ["name", "uri"].')
    names = dict.fromkeys(name.strip() for each in value for name in each.split(","))
    names.pop("", None)
    if len(names) > _MAX_FIELDS or not all(map(_is_name, names)):
        raise InvalidArguments(
            f"fields takes at most {_MAX_FIELDS} plain names of up to {_MAX_FIELD_LENGTH} bytes."
        )
    return tuple(names) or None


def _is_name(name: str) -> bool:
    return name.isprintable() and len(name.encode()) <= _MAX_FIELD_LENGTH


def _max_items(value: Json) -> int | None:
    if _is_unset(value):
        return None
    try:
        number = -1.0 if isinstance(value, bool) else float(value)
    except TypeError, ValueError, OverflowError:
        number = -1.0
    if number < 0 or not number.is_integer():
        raise InvalidArguments("max_items must be a whole number, or 0 for no limit.")
    return min(int(number), _MAX_ITEMS) or None
