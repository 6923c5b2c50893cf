"""The Inspector's strict listing, which rejects schemas that some model APIs cannot take."""

import json
import os

from provider.server.everyday import DIRECT_TOOLS
from tests.support.client import HANDSHAKE
from tests.support.programs import node_tool, run

CORE = {"search_tools", "get_tool_schema", "call_tool"}


async def listed(url, bearer, era, home):
    result = await run(
        *(node_tool("mcp-inspector"), "--cli", url, "--transport", "http"),
        *("--protocol-era", "legacy" if era == HANDSHAKE else "modern"),
        *("--header", f"Authorization: Bearer {bearer}", "--method", "tools/list", "--strict"),
        env=os.environ | {"HOME": str(home)},
    )
    assert (result.returncode, result.stderr) == (0, "")
    return {tool["name"] for tool in json.loads(result.stdout)["tools"]}


async def test_the_three_tools(ma, era, tmp_path):
    assert await listed(ma.access.url, ma.access.token, era, tmp_path) == CORE


async def test_every_optional_tool(ma, era, tmp_path):
    await ma.configure(enable_mcp_app=True)
    token = await ma.token("Trusted", direct_tools=True)
    names = await listed(ma.access.url, token.bearer, era, tmp_path)
    direct = [tool.name for tool in DIRECT_TOOLS]
    assert names >= {*CORE, *direct, "call_tool_read_only", "app_music_assistant"}
