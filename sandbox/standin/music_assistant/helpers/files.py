"""The stand-in's JSON files."""

from pathlib import Path
from typing import Any

import orjson


def read_json(path: Path) -> dict[str, Any]:
    """Return a file's object, or an empty one if there is no file yet."""
    return orjson.loads(path.read_bytes()) if path.exists() else {}


def write_json(path: Path, data: dict[str, Any]) -> None:
    """Replace a file in one step, readable by its owner only."""
    draft = path.with_suffix(".tmp")
    draft.touch(mode=0o600)
    draft.write_bytes(orjson.dumps(data, option=orjson.OPT_INDENT_2))
    draft.replace(path)
