"""The commands and arguments that the plugin sends exist in both supported MA versions.

MA silently drops an unknown argument, so a misspelled one would fail no other test.
"""

from pathlib import Path

import pytest

from tests.support.inventory import INVENTORY, get_version_rows
from tests.support.sent_commands import named_by_plugin, sent_by_plugin

PLUGIN = Path(__file__).parents[2] / "provider"


def find_unknown_arguments(commands, version):
    """Return the arguments that `version` lacks, by command: all if it lacks the command."""
    rows = get_version_rows(version)
    unknown = {
        name: arguments - set(rows[name]["parameters"].split()) if name in rows else arguments
        for name, arguments in commands.items()
    }
    return {name: arguments for name, arguments in unknown.items() if arguments or name not in rows}


@pytest.mark.parametrize("version", ["2.11", "2.12"])
def test_the_plugin_sends_only_known_commands_and_arguments(version):
    commands = sent_by_plugin(PLUGIN)
    assert len(commands) > 50
    assert find_unknown_arguments(commands, version) == {}


def test_every_command_that_the_plugin_names_exists():
    assert named_by_plugin(PLUGIN) - INVENTORY.keys() == set()


def test_a_wrong_name_is_found_however_it_is_sent(tmp_path):
    (tmp_path / "planner.py").write_text(
        """
_SEEK = "player_queues/seek"
async def plan(self, reader, kind):
    arguments = {"queue_id": 1} | {"seconds": 2}
    arguments["fade"] = True
    await reader.read(f"music/{kind}s/{kind}_tracks", item_id=1, **{"source": 2})
    await reader.records.library_items("radio", favourite=True)
    reader.accepts("music/search", "sources")
    return [Step(_SEEK, arguments), Step("players/cmd/louder", {}), self._step("repeat", mode=1)]
"""
    )
    assert find_unknown_arguments(sent_by_plugin(tmp_path), "2.11") == {
        "player_queues/seek": {"seconds", "fade"},
        "player_queues/repeat": {"mode"},
        "players/cmd/louder": set(),
        "music/search": {"sources"},
        "music/radios/library_items": {"favourite"},
        **{
            f"music/{kind}s/{kind}_tracks": {"source"}
            for kind in ("album", "artist", "playlist", "radio")
        },
    }
