"""JSON as Music Assistant's API writes it."""

from typing import Any

import orjson
from music_assistant_models.helpers import get_serializable_value

__all__ = ["get_serializable_value", "json_dumps", "json_loads"]

json_loads = orjson.loads


def json_dumps(data: Any) -> str:
    """Serialise data, leaving models to their own `to_dict`."""
    options = orjson.OPT_PASSTHROUGH_DATACLASS | orjson.OPT_OMIT_MICROSECONDS
    return orjson.dumps(data, get_serializable_value, options).decode()
