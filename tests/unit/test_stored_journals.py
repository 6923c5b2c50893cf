"""The undo journals of released versions load without losing an entry or a value."""

import json
import shutil
from pathlib import Path
from types import SimpleNamespace

import orjson
import pytest

from provider.commands.undo.entries import Entries

DATA = Path(__file__).parents[1] / "data"
JOURNALS = {"1.0.0": DATA / "undo-1.0.0.json", "1.1.0": DATA / "1.1.0/mcp_gateway/undo.json"}


def decrypt_string(ciphertext):
    return f"plaintext of {ciphertext}"


def read_entries(path):
    def normalize_object(value):
        if value.get("kind") == "queue":  # 1.0.0 stored whole ids; snapshots compare their prefix
            return value | {"ids": [item_id[:12] for item_id in value["ids"]]}
        return decrypt_string(value["$sealed"]) if "$sealed" in value else value

    return json.loads(path.read_text(), object_hook=normalize_object)["data"]


def select_stored_keys(loaded, stored):
    """Return `loaded` without the keys that were added after `stored` was written."""
    if isinstance(loaded, dict) and isinstance(stored, dict):
        return {key: select_stored_keys(loaded[key], stored[key]) for key in stored.keys() & loaded}
    if isinstance(loaded, list) and isinstance(stored, list) and len(loaded) == len(stored):
        return list(map(select_stored_keys, loaded, stored, strict=True))
    return loaded


@pytest.mark.parametrize("version", JOURNALS)
async def test_every_stored_value_is_loaded(tmp_path, version):
    stored = read_entries(JOURNALS[version])
    (tmp_path / "mcp_gateway").mkdir()
    shutil.copy(JOURNALS[version], tmp_path / "mcp_gateway/undo.json")
    home = SimpleNamespace(
        data_dir=tmp_path, secrets=frozenset, decrypt=lambda text: json.dumps(decrypt_string(text))
    )

    entries = await Entries.load(home, clock=lambda: stored[-1]["time"])

    assert entries.problem is None
    loaded = orjson.loads(orjson.dumps(entries.latest_first()[::-1]))
    assert select_stored_keys(loaded, stored) == stored
    await entries.close()


def test_the_journal_of_1_1_0_holds_every_kind_of_snapshot():
    parts = [part for entry in read_entries(JOURNALS["1.1.0"]) for part in entry["parts"]]
    assert {part["before"]["kind"] for part in parts} == {
        *("favourite", "groups", "name", "playlist"),
        *("progress", "queue", "sleep_timer", "volumes"),
    }
