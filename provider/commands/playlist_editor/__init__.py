"""Give a playlist other tracks or another order, losing none wherever the work stops.

MA appends, removes by position, and skips a track that the playlist already has. It moves rows on
most sources. On the others, such as Apple Music, a row changes position by being removed and added
again, and is kept in a spare playlist meanwhile.
"""

from .addable import find_unaddable, is_unmatched
from .edits import Edit, extension, in_any_order, removal
from .steps import build_access_step, creation, deletion, replacement, spare_left, steps_for

__all__ = [
    "Edit",
    "build_access_step",
    "creation",
    "deletion",
    "extension",
    "find_unaddable",
    "in_any_order",
    "is_unmatched",
    "removal",
    "replacement",
    "spare_left",
    "steps_for",
]
