"""The bounds on a call's arguments, checked before any work is spent on them."""

import math

import orjson

from ..errors import InvalidArguments
from ..host.interface import Json

MAX_TEXT = 10_000  # unless hints.toml gives a parameter its own
MAX_NAME = 256
MAX_JSON_TEXT = 1024 * 1024
MAX_ITEMS = 1_000
MAX_VALUES = 5_000
MAX_DEPTH = 12
MAX_NUMBER = 2**53


class Budget:
    """The values that one call may still hold, those inside JSON strings included."""

    def __init__(self) -> None:
        self._left = MAX_VALUES

    def spend(self, value: Json, label: str, depth: int = 0) -> None:
        """Count a value and all that it holds, refusing what is too large or is not JSON."""
        self._left -= 1
        if self._left < 0:
            raise InvalidArguments(f"A call takes at most {MAX_VALUES:,} values in all.")
        if isinstance(value, str):
            _check_text(value, label)
        elif isinstance(value, list | tuple | dict):
            self._spend_members(value, label, depth)
        elif isinstance(value, int | float):
            if abs(value) > MAX_NUMBER or math.isnan(value):
                raise InvalidArguments(f"{label} holds a number that is out of range.")
        elif value is not None:
            raise InvalidArguments(f"{label} holds a value that is not JSON.")

    def decode(self, text: str, label: str) -> Json:
        """Decode JSON text and count it.

        :raises orjson.JSONDecodeError: if it is not JSON.
        """
        # Every value but the first follows one of these, so this bounds the time to decode.
        if text.count(",") + text.count("[") + text.count("{") > 10 * MAX_VALUES:
            raise InvalidArguments(f"A call takes at most {MAX_VALUES:,} values in all.")
        value = orjson.loads(text)
        self.spend(value, label)
        return value

    def _spend_members(self, value: Json, label: str, depth: int) -> None:
        if depth >= MAX_DEPTH:
            raise InvalidArguments(f"{label} is nested more than {MAX_DEPTH} levels deep.")
        if len(value) > MAX_ITEMS:
            raise InvalidArguments(
                f"A list or object takes at most {MAX_ITEMS:,} items, and {label} holds one of "
                f"{len(value):,}. Send them in several calls."
            )
        if isinstance(value, dict):
            for key in value:
                if not isinstance(key, str) or len(key) > MAX_NAME:
                    raise InvalidArguments(f"Keys in {label} take at most {MAX_NAME} characters.")
                _check_text(key, label)
            value = value.values()
        for member in value:
            self.spend(member, label, depth + 1)


def _check_text(text: str, label: str) -> None:
    if len(text) > MAX_JSON_TEXT:
        raise InvalidArguments(f"{label} is longer than {MAX_JSON_TEXT:,} characters.")
    try:
        text.encode()
    except UnicodeEncodeError:
        raise InvalidArguments(f"{label} holds text that is not valid Unicode.") from None
