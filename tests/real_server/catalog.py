"""The household's music, indexed by the id that each source gives an item."""

import hashlib

from music_assistant.sim.models import item_id
from music_assistant.sim.store import BUILTIN, LOCAL, STREAM

ROWS = []
ROWS_BY_SOURCE = {LOCAL: {}, STREAM: {}, BUILTIN: {}}


def load_rows(rows):
    ROWS.extend(rows)
    for row in ROWS:
        for source, index in ROWS_BY_SOURCE.items():
            if row.sources & source:
                index[row.type, get_source_id(row, source)] = row


def get_source_id(row, source):
    return item_id(row.type, row.id, row.path, source)


def compute_digest():
    """Hash the rows without their timestamps, which depend on the current time."""
    rows = [row._replace(added=0, modified=0, last_played=0) for row in ROWS]
    return hashlib.sha256(repr(rows).encode()).hexdigest()
