"""What only the fake host's own process shows: its registry, its queue ids and its seed."""

import importlib
import inspect
from pathlib import Path

import pytest

from tests.support.inventory import ROWS

STANDIN = Path(__file__).parents[2] / "sandbox" / "standin"
KITCHEN = "demo_kitchen"


@pytest.fixture
def import_fake(monkeypatch):
    monkeypatch.syspath_prepend(STANDIN)
    return lambda module: importlib.import_module(f"music_assistant.{module}")


@pytest.fixture
async def mass(import_fake, tmp_path):
    server = import_fake("mass").MusicAssistant(str(tmp_path))
    await server.start(port=0, tracks=60, password="a password for tests")
    yield server
    await server.stop()


async def test_each_command_has_the_scopes_flags_and_parameters_of_ma_2_11(mass):
    expected_rows = {row["command"]: row for row in ROWS if "2.11" in row["versions"].split()}
    for name, handler in mass.command_handlers.items():
        if name.startswith("sandbox/"):
            continue
        row, scope = expected_rows[name], handler.required_scope or ()
        scopes = set(scope) if isinstance(scope, tuple) else {scope}
        parameters = {
            parameter.name
            for parameter in handler.signature.parameters.values()
            if parameter.kind is not inspect.Parameter.VAR_KEYWORD
        }
        flags = row["flags"].split()
        assert scopes == set(row["scopes"].split()), name
        assert parameters - {"return_type"} == set(row["parameters"].split()) - {"return_type"}, (
            name
        )
        assert handler.alias == ("alias" in flags), name
        assert handler.authenticated == ("unauthenticated" not in flags), name


async def test_a_queue_has_an_internal_id_that_only_the_api_helpers_map(mass, import_fake):
    handler = mass.command_handlers["player_queues/get"]
    assert handler.target(queue_id=KITCHEN) is None

    queue = import_fake("helpers.api").run_api_command(mass, handler, {"queue_id": KITCHEN})
    player = mass.players.get_player(KITCHEN)
    assert queue.to_dict()["queue_id"].startswith("mq_")
    assert player.to_dict()["active_source"] == queue.queue_id

    with import_fake("controllers.webserver.helpers.api_output").api_output_context(mass, None):
        assert queue.to_dict()["queue_id"] == player.to_dict()["active_source"] == KITCHEN


def test_the_seed_is_repeatable_and_has_the_requested_size(import_fake):
    seeder = import_fake("sim.seed").Seeder
    rows = list(seeder(2000).rows())
    tracks = [row for row in rows if row.type == "track"]
    local_paths = [row.path for row in tracks if row.sources & import_fake("sim.store").LOCAL]
    assert [row[:20] for row in rows] == [row[:20] for row in seeder(2000).rows()]
    assert sum(row.in_library for row in tracks) == 2000
    assert len(set(local_paths)) == len(local_paths)
