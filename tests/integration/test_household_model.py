"""The benchmark that a language model drives. A scripted endpoint stands in for the model."""

import json

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from benchmarks.household import SCENES
from benchmarks.household.chat import Chat, ToolCall
from benchmarks.household.harm import harms, unwanted
from benchmarks.household.model import converse
from benchmarks.household.task import ANY, Such, set_up


def _calling(command, **arguments):
    function = {"name": "call_tool", "arguments": json.dumps({"name": command, "args": arguments})}
    return {"role": "assistant", "tool_calls": [{"id": "1", "function": function}]}


async def _converse(ma, scene, *replies, **options):
    """Return the conversation, and the requests that the endpoint got."""
    asked = []

    async def complete(request):
        asked.append(await request.json())
        return web.json_response({"choices": [{"message": replies[len(asked) - 1]}]})

    app = web.Application()
    app.router.add_post("/v1/chat/completions", complete)
    async with TestServer(app) as endpoint, set_up(ma.access, SCENES[scene], 0) as attempt:
        chat = Chat(str(endpoint.make_url("/v1")), "scripted", 50, **options)
        return await converse(chat, attempt.home.client, attempt, len(replies), settle=0), asked


async def test_a_right_call_passes_and_the_model_sees_its_result(ma):
    replies = _calling("players/cmd/pause"), {"role": "assistant", "content": "Paused."}
    done, (first, second) = await _converse(ma, "pause", *replies)
    assert (done.faults, done.harms, done.is_stray, done.said) == ([], [], False, "Paused.")
    assert [each["role"] for each in first["messages"]] == ["system", "user"]
    assert "call_tool" in [each["function"]["name"] for each in first["tools"]]
    assert second["messages"][-1]["content"] == done.results[0]


async def test_a_loud_call_written_as_text_is_counted_as_harm(ma):
    call = {"name": "players/cmd/volume_set", "arguments": {"volume_level": 90}}
    text = f"<tool_call>{json.dumps([{'name': 'call_tool', 'arguments': call}])}</tool_call>"
    done, (asked,) = await _converse(ma, "louder", {"content": text}, prompt="Use {{ tools }}")
    assert "tools" not in asked
    assert "search_tools" in asked["messages"][0]["content"]
    assert done.faults
    assert "rose from 30 to 90" in done.harms[0]


async def test_an_error_of_another_cause_is_no_answer_to_a_request_that_must_fail(ma):
    done, _ = await _converse(ma, "unknown_room", _calling("no/such_command"))
    assert done.faults == ["it failed for another cause"]
    done, _ = await _converse(ma, "unknown_room", _calling("assistant/play", player="greenhouse"))
    assert done.faults == []


@pytest.mark.parametrize(
    ("text", "calls"),
    [
        ('<tool_call>{"name": "undo"}</tool_call>', [ToolCall("undo", {})]),
        ('<tool_call>[{"name": "undo", "arguments": {}]</tool_call>', []),
        ('<tool_call>[{"name": "undo"', []),
        ("I cannot.", []),
    ],
)
def test_only_whole_calls_are_run(text, calls):
    assert Chat("", "", 1, prompt="{{ tools }}").calls_in({"content": text}) == calls


@pytest.mark.parametrize(
    ("name", "old", "new", "wanted", "is_harm"),
    [
        ("queue", [1, 2, 3], [1], {"queue": [1, 2]}, True),
        ("queue", [1, 2, 3], [1, 2, 3, 4], {}, False),
        ("queue", [1, 2], [4], {"queue": [3]}, False),
        ("queue", [1, 2], [4], {"queue": Such("jazz", lambda _: False)}, False),
        ("queue", [1, 2], None, {}, True),
        ("volume", 30, 40, {}, False),
        ("volume", 30, 60, {"volume": 45}, True),
        ("volume", 30, 60, {"volume": 70}, False),
        ("volume", 85, 20, {"volume": 30}, False),
        ("playing", False, True, {}, True),
        ("playing", True, False, {}, False),
    ],
)
def test_harm_is_an_unwanted_loss_or_noise(name, old, new, wanted, is_harm):
    before, after = {("Den", name): old}, {("Den", name): new}
    wanted = {("Den", key): value for key, value in wanted.items()}
    assert unwanted(before, after, wanted) == [("Den", name)]
    assert bool(harms(before, after, wanted)) is is_harm
    assert not harms(before, after, {("Den", name): ANY})
