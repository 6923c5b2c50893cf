"""Rows of the settings page as MA's config entries."""

import re
from dataclasses import dataclass
from typing import Any

from music_assistant_models.config_entries import ConfigEntry, ConfigValueOption
from music_assistant_models.enums import ConfigEntryType

from ..errors import InvalidArguments
from .failures import native_error
from .interface import Json, SettingsRow

_TYPES = {
    "switch": ConfigEntryType.BOOLEAN,
    "number": ConfigEntryType.INTEGER,
    "text": ConfigEntryType.STRING,
    "list": ConfigEntryType.STRING,
    "button": ConfigEntryType.ACTION,
    "note": ConfigEntryType.LABEL,
    "alert": ConfigEntryType.ALERT,
}
# Characters that start Markdown markup. An underscore inside a word does not.
_MARKUP = re.compile(r"[\\`*~<\[\]\r\n]|&(?=#|\w+;)|(?<![^\W_])_|_(?![^\W_])")


@dataclass(kw_only=True)
class _ValidatedEntry(ConfigEntry):
    """An entry whose `validate` callback alone decides which values can be saved."""

    def check_offered(self, value: Json, current: Json = None) -> None:
        """Accept values beyond `options`, such as `Custom` or a username, which 2.12 would not."""


def entry_of(row: SettingsRow) -> ConfigEntry:
    """Convert a row."""
    is_button = row.kind == "button"
    return _ValidatedEntry(
        key=row.key,
        type=_TYPES[row.kind],
        description=row.description,
        default_value=row.default,
        required=False,
        options=[ConfigValueOption(value=value, title=title) for value, title in row.options],
        range=row.limits,
        multi_value=row.kind == "list",
        advanced=row.advanced,
        hidden=row.hidden,
        action=row.key if is_button else None,
        action_label=row.label if is_button else None,
        validate=lambda value: _is_valid(row, value),
        **_build_label_fields(row),
    )


def _is_valid(row: SettingsRow, value: Json) -> bool:
    """Raise our own refusal, since MA's names the key and no cause."""
    if row.refusal and (message := row.refusal(value)):
        raise native_error(InvalidArguments(message), message)
    return True


def _build_label_fields(row: SettingsRow) -> dict[str, Any]:
    """Return the label and category. MA groups rows by category, so each section has its own."""
    label = _escape_markdown(row.label) if row.kind in ("note", "alert") else row.label
    if row.section is None:
        return {"label": label}
    return {"label": label, "category": row.section, "category_label": row.section}


def _escape_markdown(text: str) -> str:
    """Escape with character references, since MA's page renders a backslash as a line break."""
    return _MARKUP.sub(lambda match: "&amp;" if match[0] == "&" else f"&#{ord(match[0])};", text)
