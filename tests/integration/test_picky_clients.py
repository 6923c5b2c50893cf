"""Clients whose converters, strict modes and timeouts change what reaches the server."""

import asyncio
import json

from tests.support.scene import rooms, until_player

_EMPTY = {"string": "", "integer": 0, "boolean": False, "array": [], "object": {}}


def _strict(tool, **meant):
    """Fill in every property, as OpenAI's strict mode must: an enum's first value, or empty."""
    properties = tool["inputSchema"]["properties"]
    filled = {
        name: each.get("enum", [_EMPTY[each["type"]]])[0] for name, each in properties.items()
    }
    assert all(
        filled[name] >= each["minimum"] for name, each in properties.items() if "minimum" in each
    )
    return filled | meant


async def test_every_integer_has_a_minimum_for_home_assistants_converter(ma):
    await ma.configure(enable_mcp_app=True)
    tools = await (await ma.client("Trusted", direct_tools=True)).tools()
    tools |= await (await ma.client("Trusted")).tools()
    integers = {
        (tool, name): each
        for tool, definition in tools.items()
        for name, each in definition["inputSchema"]["properties"].items()
        if each["type"] == "integer"
    }
    assert ("call_tool", "max_items") in integers
    assert [key for key, each in integers.items() if "minimum" not in each] == []


async def test_geminis_json_field_is_taken_for_the_arguments(ma, client):
    (room,) = await rooms(ma)
    wanted = json.dumps({"player_id": room["player_id"], "volume_level": 23})
    command = "players/cmd/volume_set"
    await client.tool("call_tool", name=command, arguments={"json": wanted})
    await until_player(ma, room, volume_level=23)
    both = {"arguments": {"json": ""}, "arguments_json": wanted.replace(": 23", ": 24")}
    await client.tool("call_tool", name=command, **both)
    await until_player(ma, room, volume_level=24)
    assert (await client.tool("call_tool", name="players/all", arguments={"json": "{}"}))["data"]


async def test_neutral_values_give_the_plain_calls_result(ma):
    client = await ma.client("Trusted", direct_tools=True)
    tools = await client.tools() | await (await ma.client("Trusted")).tools()
    for name, meant in {
        "search_tools": {"query": "volume"},
        "call_tool": {"name": "music/albums/library_items", "arguments_json": '{"limit": 3}'},
        "now_playing": {},
    }.items():
        plain = await client.tool(name, **meant)
        strict = await client.tool(name, **_strict(tools[name], **meant))
        for reply in (plain, strict):
            reply.pop("next_cursor", None)
        assert strict == plain, name


async def test_a_strict_play_leaves_shuffle_alone_and_a_meant_one_changes_it(ma):
    (room,) = await rooms(ma)
    queue = {"queue_id": room["player_id"]}
    client = await ma.client("Trusted", direct_tools=True)
    tool, album = (await client.tools())["play_music"], (await ma.library("albums"))[0]
    meant = {"query": album["name"], "player": room["name"]}

    async def is_shuffled_after(arguments):
        await ma.api("player_queues/shuffle", **queue, shuffle_enabled=True)
        await client.tool("play_music", **arguments)
        return (await ma.api("player_queues/get", **queue))["shuffle_enabled"]

    meant["mode"] = "add"
    assert await is_shuffled_after(_strict(tool, **meant)) is await is_shuffled_after(meant) is True
    for off in ("false", False):
        assert not await is_shuffled_after(
            _strict(tool, **meant | {"mode": "play", "shuffle": off})
        )


async def test_a_replay_says_that_it_is_one(ma, client):
    command = await ma.register()
    first, second = [await client.call(command, idempotency_key=command) for _ in range(2)]
    assert "replayed" not in first
    assert "Nothing was run" in second["replayed"]
    assert (await ma.api("sandbox/runs", name=command))["started"] == 1


async def test_a_slow_change_is_answered_early_and_its_retry_does_not_run_it_again(ma, era):
    """The change takes 9 s, so an answer that comes while it runs came before a 10 s timeout."""
    command, patient = await ma.register(delay=9), await ma.register(delay=9)
    raw = await ma.raw(era=era).start()
    with_progress = asyncio.create_task(raw.call(patient, _meta={"progressToken": 1}))
    assert (await raw.call(command, {"value": "a"})).tool_text.startswith("[still_running]")
    data, notice = (await raw.call(command, {"value": "a"})).json["result"]["content"]
    assert json.loads(data["text"])["data"]["value"] == "a"
    assert "not run a second time" in notice["text"]
    assert await ma.api("sandbox/runs", name=command) == {"started": 1, "finished": 1}
    assert "data" in json.loads((await with_progress).tool_text)
