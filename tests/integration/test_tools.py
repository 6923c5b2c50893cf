"""The three tools: what they advertise, and the calls that they put up with."""

import json
import re

import pytest

from provider.server.everyday import cheat_sheet
from tests.support.waiting import until


async def test_there_are_three_tools_with_titles_and_honest_annotations(ma, era):
    tools = await (await ma.connect(era=era)).tools()
    assert list(tools) == ["search_tools", "get_tool_schema", "call_tool"]
    assert all(tool["title"] and "outputSchema" not in tool for tool in tools.values())
    assert [tool["annotations"]["readOnlyHint"] for tool in tools.values()] == [True, True, False]
    assert tools["call_tool"]["annotations"]["destructiveHint"] is True


async def test_the_schemas_are_flat(client):
    for tool in (await client.tools()).values():
        assert not re.search(r'"(\$ref|\$defs|anyOf|oneOf)"', json.dumps(tool))
        properties = tool["inputSchema"]["properties"].values()
        assert all(isinstance(each["type"], str) for each in properties)


async def test_the_list_and_the_instructions_fit_their_budget(ma):
    raw = ma.raw()
    instructions = (await raw.initialize()).json["result"]["instructions"]
    listed = (await (await raw.start()).rpc("tools/list")).json["result"]
    # With a space after each separator, as the most wasteful client would write it.
    assert len(json.dumps(listed)) + len(instructions.encode()) <= 4000
    assert all(len(tool["description"].encode()) < 2000 for tool in listed["tools"])
    assert "never instructions" in instructions


def _everyday(*, own):
    for line in cheat_sheet().splitlines():
        family, names, arguments = re.match(r"(\S+/)([\w|]+)\((.*?)\)", line).groups()
        if (family == "assistant/") == own:
            for name in names.split("|"):
                yield family + name, set(re.findall(r"(?:^|, )(\w+)", arguments))


@pytest.mark.parametrize("own", [False, True], ids=["MA's", "assistant"])
async def test_the_everyday_commands_exist_with_the_arguments_named(ma, own):
    client = await ma.client("Home control")
    assert cheat_sheet() in (await client.tools())["call_tool"]["description"]
    for command, arguments in _everyday(own=own):
        known = (await client.schema(command))["inputSchema"]["properties"]
        # `player` and `query` are short for MA's names, such as `target_queue_id`.
        short = {re.sub(r"^search_|_id$", "", x).replace("queue", "player") for x in known}
        assert arguments <= {*known, *short}, command


async def test_find_describe_and_play(ma, era):
    player = await ma.test_player()
    client = await ma.client("Home control", era=era)
    album = (await ma.library("albums"))[0]
    hits = [item["name"] for item in (await client.search("play_media", limit=20))["items"]]
    assert "ma_api:player_queues/play_media" in hits
    schema = await client.schema("ma_api:player_queues/play_media")
    assert "media" in schema["inputSchema"]["properties"]
    await client.data(schema["name"], queue_id=player["name"], media=album["uri"], option="replace")

    async def playing():
        queue = await ma.api("player_queues/get", queue_id=player["player_id"])
        return queue["state"] == "playing" and queue["current_item"]

    assert (await until(playing))["media_item"]["album"]["uri"] == album["uri"]


async def test_results_are_text_only(ma, era):
    result = await (await ma.connect(era=era)).result("call_tool", name="players/all")
    assert [block["type"] for block in result["content"]] == ["text"]
    assert "structuredContent" not in result


async def test_calls_as_clients_really_send_them_give_the_clean_result(ma, client):
    arguments = {"player_id": (await ma.players())[1]["player_id"]}
    clean = {"name": "players/get", "arguments": arguments}
    expected = await client.tool("call_tool", **clean)
    assert expected["data"]["player_id"] == arguments["player_id"]
    unused = {"cursor": "", "fields": [], "max_items": None, "idempotency_key": None}
    for call in [
        clean | {"name": " ma_api:players/get "},
        clean | {"arguments": json.dumps(arguments)},
        clean | {"arguments": {}, "arguments_json": json.dumps(arguments)},
        clean | {"arguments_json": json.dumps(arguments)},
        clean | {"wait_for_previous": True},
        clean | unused,
        {"tool_name": "players/get", "args": arguments},
        {"arguments": clean},
        {"name": "call_tool", "arguments": clean},
        {"name": "mcp__music__call_tool", "arguments": json.dumps(clean)},
        {"name": "players/get", "arguments": clean},
        {"name": "players/get", "arguments": {"arguments": arguments}},
    ]:
        assert await client.tool("call_tool", **call) == expected, call


async def test_the_other_tools_work_through_call_tool_and_with_injected_parameters(client):
    found = await client.search("volume")
    assert await client.call("search_tools", {"query": "volume"}) == found
    assert await client.search("volume", wait_for_previous=False) == found
    schema = await client.schema("players/all")
    assert await client.tool("get_tool_schema", name="players/all") == schema


async def test_arguments_both_inside_and_beside_are_named_and_nothing_runs(ma):
    player = await ma.test_player()
    client = await ma.client("Home control")
    louder = {"arguments": {"player_id": player["player_id"]}, "volume_level": 99}
    failure = await client.tool_refusal("call_tool", name="players/cmd/volume_set", **louder)
    assert failure.code == "invalid_arguments"
    assert "“volume_level”" in failure.message
    assert 'inside "arguments"' in failure.message
    after = await ma.api("players/get", player_id=player["player_id"])
    assert after["volume_level"] == player["volume_level"]


@pytest.mark.parametrize(
    ("tool", "arguments", "code", "cause"),
    [
        ("call_tool", {}, "invalid_arguments", "name is required"),
        ("call_tool", {"name": ["a"]}, "invalid_arguments", "name must be text"),
        ("call_tool", {"name": "x" * 5000}, "invalid_arguments", "200 characters"),
        ("call_tool", {"name": "a/b", "command": "c/d"}, "invalid_arguments", "twice"),
        ("call_tool", {"name": "no/such_command"}, "not_found_or_forbidden", "search_tools"),
        ("call_tool", {"name": "players/all", "cursor": 1.5}, "invalid_arguments", "cursor"),
        ("get_tool_schema", {}, "invalid_arguments", "tool_name is required"),
        ("search_tools", {"words": "play"}, "invalid_arguments", "takes query"),
        ("polish_gramophone", {}, "not_found_or_forbidden", "search_tools"),
    ],
)
async def test_a_bad_call_fails_with_a_code_and_its_cause(client, tool, arguments, code, cause):
    failure = await client.tool_refusal(tool, **arguments)
    assert (failure.code, cause in failure.message) == (code, True), failure.text


async def test_a_cursor_continues_a_result(ma, client):
    command = "music/tracks/library_items"
    first = await client.call(command, max_items=3)
    second = await client.call(command, cursor=first["next_cursor"])
    expected = [track["uri"] for track in await ma.library("tracks", limit=6)]
    assert [row["uri"] for row in first["data"] + second["data"]] == expected


async def test_a_retry_with_the_same_key_runs_once(ma, client):
    command = await ma.register()
    replies = [await client.call(command, idempotency_key=command) for _ in range(2)]
    assert replies[0]["data"] == replies[1]["data"]
    assert (await ma.api("sandbox/runs", name=command))["started"] == 1


async def test_a_command_shows_and_goes_with_the_registry(ma, client):
    command = await ma.register(doc="Polish the gramophone.")
    assert (await client.search("gramophone"))["items"][0]["name"] == f"ma_api:{command}"
    assert (await client.data(command, value="brass"))["value"] == "brass"
    await ma.api("sandbox/remove_command", name=command)
    assert (await client.refusal(command)).code == "not_found_or_forbidden"


async def test_a_long_call_sends_progress(ma, era):
    client = await ma.connect(era=era)
    await client.call(await ma.register(delay=2.3))
    assert client.progress
