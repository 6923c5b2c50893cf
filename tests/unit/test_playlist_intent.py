"""The state that undo restores, when others edited a playlist while a call ran."""

import pytest

from provider.commands.undo.playlist_intent import revert_own_changes
from provider.commands.undo.snapshot import Intent
from provider.host.interface import PlaylistRow


def build_rows(letters):
    return [PlaylistRow(position, letter) for position, letter in enumerate(letters, 1)]


@pytest.mark.parametrize(
    ("before", "after", "removing", "moves_rows", "expected"),
    [
        pytest.param("abc", "abcnX", "", False, "abcX", id="foreign addition"),
        pytest.param("abc", "cabn", "", False, "cab", id="foreign move"),
        pytest.param("abcd", "ad", "b", False, "abd", id="foreign removal"),
        pytest.param("abc", "cXa", "b", True, "abcX", id="own move"),
        pytest.param("aba", "ba", "a", False, "aba", id="own removal of a repeat"),
        pytest.param("abc", "", "b", False, "abc", id="file emptied by a crash"),
        pytest.param("abc", "an", None, True, "abc", id="entry of 1.1.0"),
    ],
)
def test_only_the_calls_own_changes_are_reverted(before, after, removing, moves_rows, expected):
    after_rows = build_rows(after)
    foreign = [row for row in after_rows if row.uri.isupper()]
    intent = Intent(["n"], None if removing is None else list(removing), moves_rows)

    rows = revert_own_changes(build_rows(before), after_rows, foreign, intent)

    assert "".join(row.uri for row in rows) == expected
