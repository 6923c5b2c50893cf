"""A three-way merge of each save, so that an outdated form changes only its edited fields.

MA's page submits every field, edited or not. Hidden revision fields hold a hash of each value that
the form was rendered with, so a submitted value with the same hash was not edited. The form
carries all of this state, and may therefore be older than a reload or a restart.

Each client's section has its own revision: when a provider changes, an open page adds the sections
that are new and keeps the values of all others.
"""

import hashlib
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

import orjson

from ..host.interface import Json, SettingsRow
from .keys import PolicyKeys

KEY = "page_revision"

_REVISION = re.compile(r"v2(?: [0-9a-f]{12}=[0-9a-f]{12})*")
_UNREADABLE = (
    "This page was opened before an update of MCP Gateway. Nothing was saved. "
    "Reload the page, and make the change again."
)


def build_rows(fields: Iterable[SettingsRow], stored: Mapping[str, Json]) -> Iterator[SettingsRow]:
    """Yield the hidden revision rows for `fields`, which are rendered from `stored`."""
    hashes: dict[str, list[str]] = {}
    for row in fields:
        clients = PolicyKeys.found_in([row.key])
        value = row.default if stored.get(row.key) is None else stored[row.key]
        revision_key = f"{KEY}_{clients[0].suffix}" if clients else KEY
        hashes.setdefault(revision_key, []).append(f"{hash_value(row.key)}={hash_value(value)}")
    for key, pairs in hashes.items():
        # MA stores a submitted revision only if it differs from this default, that is, if outdated.
        row = SettingsRow(key, "text", key, default=" ".join(["v2", *pairs]), hidden=True)
        # MA also validates stored values, and would not load the plugin if one were refused.
        yield row if key in stored else replace(row, refusal=_check_format)


def get_corrections(before: Mapping[str, Json], after: Mapping[str, Json]) -> dict[str, Json]:
    """Return the values that revert each unedited field of `after`. None removes a key."""
    revision_keys = [key for key in after if key.startswith(KEY)]
    rendered: dict[str, str] = {}
    for key in revision_keys:
        rendered |= parse_hashes(after[key])
    unedited = {
        key: before.get(key)
        for key in before.keys() | after.keys()
        if after.get(key) != before.get(key)
        and rendered.get(hash_value(key)) == hash_value(after.get(key))
    }
    return unedited | dict.fromkeys(revision_keys)


def parse_hashes(revision: Json) -> dict[str, str]:
    """Return the value hashes in a revision, by key hash."""
    return dict(re.findall(r"(\w+)=(\w+)", str(revision)))


def hash_value(value: Json) -> str:
    """Return the short hash of a key or a value."""
    return hashlib.sha256(orjson.dumps(value, option=orjson.OPT_SORT_KEYS)).hexdigest()[:12]


def _check_format(revision: Json) -> str | None:
    return None if _REVISION.fullmatch(str(revision)) else _UNREADABLE
