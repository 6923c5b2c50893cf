"""Completes a save that version 1.1.0 had not merged when it was upgraded.

1.1.0 copied its values to `mcp_gateway/settings.json` when it stopped, and merged a form that was
saved in the meantime at its next start. The file is only read, and only in that case.
"""

from dataclasses import dataclass
from pathlib import Path

from ..host.interface import Json, SettingsStore
from ..state.file import StateFile
from .revisions import KEY, hash_value, parse_hashes


@dataclass(frozen=True, slots=True)
class _ValuesAtStop:
    values: dict[str, Json] | None = None  # None if the plugin was running


async def merge_pending_save(store: SettingsStore, data_dir: Path) -> None:
    """Revert the unedited fields of a form that is still stored with its revision."""
    if KEY not in store.read():
        return
    at_stop = await StateFile(data_dir, "settings.json", _ValuesAtStop, version=1).load()
    after = store.read()
    before = after if at_stop is None or at_stop.values is None else at_stop.values
    # That version's revision omits the keys that were not stored.
    rendered, unset = parse_hashes(after.get(KEY)), hash_value(None)
    unedited = {
        key: before.get(key)
        for key in before.keys() | after.keys()
        if rendered.get(hash_value(key), unset) == hash_value(after.get(key))
    }
    store.write(unedited | {KEY: None})
