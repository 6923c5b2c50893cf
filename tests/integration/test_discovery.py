"""Finding commands, reading their schemas and calling them as clients really do."""

import json

import pytest
from jsonschema import Draft202012Validator

from tests.support.waiting import until

VOLUME = "players/cmd/volume_set"


async def browse(client):
    page = await client.search("", limit=50)
    names = [item["name"] for item in page["items"]]
    while page["next_cursor"]:
        page = await client.tool("search_tools", cursor=page["next_cursor"])
        names += [item["name"] for item in page["items"]]
    assert len(names) == page["total"]
    return names


async def test_every_command_has_a_valid_small_and_described_schema(client):
    names = await browse(client)
    assert names == sorted(set(names))
    assert len(names) > 100
    for name in names:
        described = await client.schema(name)
        text = json.dumps(described, separators=(",", ":"))
        assert len(text) < 10_000, name
        assert "$ref" not in text, name
        for key in ("inputSchema", "outputSchema", "dataSchema"):
            Draft202012Validator.check_schema(described.get(key, {}))
        for argument, schema in described["inputSchema"]["properties"].items():
            assert schema["description"], (name, argument)
            assert '"unknown"' not in json.dumps(schema), (name, argument)
            shown = [
                *schema.get("examples", ()),
                *([schema["default"]] if "default" in schema else []),
            ]
            for value in shown:
                assert Draft202012Validator(schema).is_valid(value), (name, argument)


async def test_a_default_search_page_is_small_and_enough_to_call(client):
    for query in ("set the volume", "list albums in the library", "play an album", "settings"):
        assert len(await client.text("search_tools", query=query)) < 2_500
    top = (await client.search(VOLUME))["items"][0]
    assert top["signature"] == f"{VOLUME}(player_id?: player name, volume_level: 0..100)"


async def test_policy_hides_a_command_but_names_its_capability(ma):
    client = await ma.client("Read-only")
    assert f"ma_api:{VOLUME}" not in await browse(client)
    page = await client.search("set the volume to 30")
    assert "volume_set" not in json.dumps(page)
    assert "control:volume" in page["hint"]
    refusal = await client.tool_refusal("get_tool_schema", tool_name=VOLUME)
    assert refusal.code == "not_found_or_forbidden"
    assert "control:volume" in refusal.message


async def test_a_cursor_says_when_the_policy_has_changed(ma):
    token = await ma.token("Trusted")
    client = await ma.connect(token)
    cursor = (await client.search(""))["next_cursor"]
    await ma.override(token, "Read-only")
    assert (await client.tool_refusal("search_tools", cursor=cursor)).code == "catalog_changed"


async def test_a_cursor_says_when_the_registry_has_changed(ma, client):
    cursor = (await client.search(""))["next_cursor"]
    name = await ma.register()
    assert (await client.tool_refusal("search_tools", cursor=cursor)).code == "catalog_changed"
    assert f"ma_api:{name}" in await browse(client)


async def test_loose_arguments_act_and_bad_ones_do_not(ma, client):
    player = (await ma.players())[0]

    async def volume_is(level):
        state = await ma.api("players/get", player_id=player["player_id"])
        return state["volume_level"] == level

    await client.call(VOLUME, json.dumps({"player": player["name"].upper(), "volume_level": "17"}))
    await until(lambda: volume_is(17))
    for wrong in ({"volume_level": 500}, {"volume_lvl": 5}):
        refusal = await client.refusal(VOLUME, {"queue_id": player["player_id"], **wrong})
        assert refusal.code == "invalid_arguments"
        assert "volume_level" in refusal.message
    assert await volume_is(17)


@pytest.mark.parametrize(
    "kind", ["tracks", "albums", "artists", "playlists", "audiobooks", "genres"]
)
async def test_every_sort_order_on_offer_runs(ma, client, kind):
    command = f"music/{kind}/library_items"
    orders = (await client.schema(command))["inputSchema"]["properties"]["order_by"]["enum"]
    expected = len(await ma.library(kind, limit=1))  # a real library may have none of a kind
    for order in orders:
        assert len(await client.data(command, order_by=order, limit=1)) == expected, order


async def test_a_row_is_accepted_back(client):
    album = (await client.data("music/albums/library_items", limit=1))[0]
    by_uri = await client.data("music/albums/album_tracks", uri=album["uri"])
    assert by_uri
    assert await client.data("music/albums/album_tracks", uri=album) == by_uri
