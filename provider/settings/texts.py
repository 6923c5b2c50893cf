"""The page's fixed texts. They also go into error messages and the Clients page."""

import json
from pathlib import Path

_STRINGS = json.loads((Path(__file__).parent.parent / "strings.json").read_bytes())


def label_of(key: str) -> str:
    """Return a setting's label."""
    return str(_STRINGS["config_entries"][key]["label"])


def description_of(key: str) -> str | None:
    """Return a setting's help text, if it has one."""
    description: str | None = _STRINGS["config_entries"][key].get("description")
    return description


def section_title(slug: str) -> str:
    """Return a section's title."""
    return str(_STRINGS["config_categories"][slug])
