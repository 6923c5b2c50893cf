"""Home Assistant's own `mcp` integration: set-up, calls, a refresh, and its schema converters."""

import json
from pathlib import Path

import pytest

from tests.support import scene
from tests.support.ma import Token
from tests.support.pages import member, token_names
from tests.support.real_clients import TOOLS, driving, isolated

PYTHON = TOOLS / "home-assistant/bin/python"
DRIVER = Path(__file__).with_name("home_assistant") / "driver.py"
GEMINI = "google_generative_ai_conversation"
BEDROOM = {"player_id": "demo_bedroom"}

pytestmark = [
    isolated,
    pytest.mark.skipif(not PYTHON.exists(), reason="needs `.ci/run --clients`"),
]


@pytest.fixture
async def hass(tmp_path):
    async with driving(PYTHON, DRIVER, home=tmp_path) as driver:
        yield driver


async def add(hass, visitor, url):
    given = await visitor.ok("token", client_id="home-assistant")
    credentials = {key: given[key] for key in ("client_id", "client_secret")}
    await consent(hass, visitor, await hass.ask("add", url=url, **credentials))


async def consent(hass, visitor, authorize_url):
    assert await hass.ask("finish", **await visitor.consent(authorize_url)) == "loaded"


async def set_volume(hass, arguments):
    call = {"name": "players/cmd/volume_set", "arguments": arguments}
    return await hass.ask("call", tool="call_tool", arguments=call)


@pytest.mark.parametrize("ending", ["", "/"])
async def test_set_up_a_call_a_refresh_and_signing_in_again(ma, hass, ending):
    user, visitor = await member(ma)
    await add(hass, visitor, ma.access.url + ending)

    refresh_tokens = set()
    for level in (21, 22):
        refresh_tokens.add(await hass.ask("expire"))
        await set_volume(hass, BEDROOM | {"volume_level": level})
        await scene.until_player(ma, BEDROOM, volume_level=level)
    assert len(refresh_tokens) == 2

    [row] = await ma.api("auth/tokens", user_id=user["user_id"])
    await ma.override(Token("", row["token_id"]), "Read-only")
    await ma.api("auth/token/revoke", token_id=row["token_id"])
    assert "requires authentication" in await set_volume(hass, BEDROOM | {"volume_level": 90})
    await consent(hass, visitor, await hass.ask("reauthenticate"))
    assert "control:volume" in await set_volume(hass, BEDROOM | {"volume_level": 90})
    assert await token_names(ma, user) == ["MCP — Home Assistant"]


def types_of(schema, path=""):
    """Return the type of every parameter, however deep, by its path."""
    # Home Assistant turns every bounded integer into a number.
    found = {path: str(schema.get("type")).lower().replace("integer", "number")} if path else {}
    for name, child in schema.get("properties", {}).items():
        found |= types_of(child, f"{path}.{name}")
    return found | (types_of(schema["items"], f"{path}[]") if schema.get("items") else {})


async def test_every_agent_s_converter_keeps_every_parameter_and_its_type(ma, hass):
    await ma.configure(direct_tools=True, enable_mcp_app=True)
    await add(hass, (await member(ma))[1], ma.access.url)
    client = await ma.connect(await ma.token("Trusted"))
    listed = await client.mcp.list_tools()
    ours = {tool.name: types_of(tool.model_dump(by_alias=True)["inputSchema"]) for tool in listed}
    assert len(ours) > 4

    converted = await hass.ask("convert")

    for agent, schemas in converted.items():
        assert schemas.keys() == ours.keys()
        for name, schema in schemas.items():
            assert ours[name].items() - types_of(schema).items() == set(), (agent, name)
    # Gemini takes no free-form object, so Home Assistant offers it one text field instead.
    assert ".arguments.json" in types_of(converted[GEMINI]["call_tool"])
    await set_volume(hass, {"json": json.dumps(BEDROOM | {"volume_level": 23})})
    await scene.until_player(ma, BEDROOM, volume_level=23)
    found = await hass.ask("call", tool="search_tools", arguments={"query": "volume", "limit": 2.0})
    assert found.count('"name"') == 2, found
