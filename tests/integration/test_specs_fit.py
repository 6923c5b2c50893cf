"""The specs fit the signatures that the server really has, and their sentences reach the client."""

import re

from provider.commands.registration import declared
from provider.policy.capabilities import Capability
from provider.specs.lookup import spec_of
from provider.specs.parameters import role_of
from provider.specs.spec import SLOTS, Role
from tests.support import scene
from tests.support.inventory import get_version_rows
from tests.unit.test_specs import named_parameters


async def list_live_commands(client):
    """Return the names of MA's commands that `client` may call."""
    names, cursor = set(), None
    while True:
        page = await client.search(limit=50, cursor=cursor)
        names |= {item["name"].removeprefix("ma_api:") for item in page["items"]}
        if not (cursor := page.get("next_cursor")):
            return names - {command.name for command in declared()}


async def test_every_live_command_has_a_spec_and_an_inventory_row(ma, client):
    names = await list_live_commands(client)

    assert len(names) > 100
    assert {name for name in names if not spec_of(name).needs} == set()
    assert names - get_version_rows(ma.version).keys() == set()


async def test_every_parameter_that_a_spec_uses_is_live(ma, client):
    rows, faults = get_version_rows(ma.version), {}
    for name in await list_live_commands(client):
        spec, schema = spec_of(name), await client.schema(name)
        live = set(schema["inputSchema"]["properties"])
        recorded = set(rows[name]["parameters"].split())
        # A spec also holds the roles and rules of its family, which its command need not have.
        expected = named_parameters(spec) & recorded
        expected |= set(re.findall(r"{(\w+)}", re.sub(r"\[.*?\]", "", spec.says))) - set(SLOTS)
        missing = {each for each in expected - live if role_of(name, each) is not Role.REFUSED}
        unrecorded = live - recorded - {"uri", "user"}
        if missing or unrecorded:
            faults[name] = {"missing": missing, "unrecorded": unrecorded}
    assert faults == {}


async def test_a_move_names_its_row_in_the_question_and_in_the_history(ma):
    (room,) = await scene.rooms(ma)
    await scene.play(ma, room)
    rows = await scene.queue_rows(ma, room)
    modes = dict.fromkeys(Capability, "allow") | {"edit:queue": "confirm"}
    client = await ma.client(custom=modes, confirm=True)

    row = rows[-2]
    await client.data(
        "player_queues/move_item_end", queue_id=room["name"], queue_item_id=row["queue_item_id"]
    )
    await client.data("players/cmd/pause", player_id=room["name"])

    moved = f"Move “{row['name']}” to the end of the queue of “{room['name']}”"
    assert client.questions[0]["message"].startswith(f"{moved}?")
    assert (await scene.queue_rows(ma, room))[-1]["queue_item_id"] == row["queue_item_id"]
    history = [each["change"] for each in await client.data("assistant/history")]
    assert history[:2] == [f"Pause “{room['name']}”", moved]
