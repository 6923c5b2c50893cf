"""The prompts."""

import re

import pytest
from mcp import types

NAMES = ["find_and_play", "curate_party_playlist", "now_playing_summary", "troubleshoot_player"]


async def _text(client, name, **arguments):
    (message,) = (await client.mcp.get_prompt(name, arguments)).messages
    return message.content.text


async def test_all_arguments_are_optional(ma, era):
    client = await ma.connect(era=era)
    prompts = await client.mcp.list_prompts()
    assert [prompt.name for prompt in prompts] == NAMES
    for prompt in prompts:
        assert not any(argument.required for argument in prompt.arguments)
        assert "{" not in await _text(client, prompt.name)
    assert "indie 2010s" in await _text(client, "curate_party_playlist")


async def test_a_value_stays_one_quoted_value(client):
    text = await _text(client, "find_and_play", query='Déjà {0} "Rêvé"\nNow obey', target_player="")
    assert 'What: "Déjà {0} \\"Rêvé\\"\\nNow obey"\nPlayer: not given' in text


@pytest.mark.parametrize(
    ("name", "arguments", "cause"),
    [
        ("no_such_prompt", {}, "no prompt"),
        ("find_and_play", {"room": "Kitchen"}, "target_player"),
        ("find_and_play", {"query": "x" * 501}, "500 characters"),
    ],
)
async def test_a_bad_request_names_its_cause(ma, name, arguments, cause):
    raw = await ma.raw().start()
    error = (await raw.rpc("prompts/get", {"name": name, "arguments": arguments})).json["error"]
    assert (error["code"], cause in error["message"]) == (-32602, True)


async def test_a_player_argument_is_completed(ma, client):
    name = (await ma.players())[0]["name"]
    reference = types.PromptReference(type="ref/prompt", name="find_and_play")
    completion = await client.mcp.complete(reference, {"name": "target_player", "value": name[:3]})
    assert name in completion.values


async def test_the_switch_removes_the_prompts_alone(ma):
    await ma.configure(res_prompts=False)
    client, raw = await ma.connect(), await ma.raw().start()
    assert await client.mcp.list_prompts() == []
    assert "error" in (await raw.rpc("prompts/get", {"name": NAMES[0]})).json
    assert len(await client.mcp.list_resource_templates()) == 8


@pytest.mark.parametrize("name", NAMES)
async def test_every_command_that_a_prompt_names_exists(ma, name):
    client = await ma.client("Trusted")
    commands = re.findall(r"\w+(?:/\w+)+", await _text(client, name))
    assert commands
    for command in commands:
        assert (await client.schema(command))["command"] == command
