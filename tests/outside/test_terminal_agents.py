"""Each command-line client connects with its snippet, and again after its token is replaced."""

import re
from dataclasses import dataclass
from pathlib import Path

import pytest

from provider.connect.clients import load_clients
from tests.support.pages import member
from tests.support.programs import run
from tests.support.real_clients import TOOLS, bare_environment, isolated

MODULES = Path(__file__).with_name("agents") / "node_modules"
# Two of them link their binary in an install script, which .npmrc turns off.
FOLDERS = [
    *MODULES.glob("@anthropic-ai/claude-code-*"),
    *sorted(MODULES.glob("opencode-*-*/bin"), key=lambda path: len(str(path))),
    MODULES / ".bin",
    TOOLS / "hermes/bin",
]

pytestmark = [
    isolated,
    pytest.mark.timeout(600),
    pytest.mark.skipif(not MODULES.exists(), reason="needs `.ci/run --clients`"),
]

# `codex mcp list` does not connect, and a session needs an account. Its app server needs none.
CODEX = """
coproc codex app-server
printf '%s\\n' >&"${COPROC[1]}" '{"id":1,"method":"initialize","params":{"clientInfo":{"name":"test","version":"1"}}}' \\
  '{"method":"initialized"}' '{"id":2,"method":"mcpServerStatus/list","params":{}}'
grep --max-count=1 '"id":2' <&"${COPROC[0]}"
"""  # noqa: E501


@dataclass(frozen=True)
class Agent:
    connect: str  # a command that contacts the server, without a model
    says: str


AGENTS = {
    "claude-code": Agent("claude mcp list", "Connected"),
    "codex-cli": Agent(CODEX, "search_tools"),
    "gemini-cli": Agent("GEMINI_CLI_TRUST_WORKSPACE=true gemini mcp list", "Connected"),
    "opencode": Agent("opencode mcp list", "connected"),
    "qwen-code": Agent("qwen mcp list", "Connected"),
    "openclaw": Agent("openclaw mcp probe", "tools"),
    "hermes": Agent("hermes mcp test music-assistant", "search_tools"),
}


def test_every_terminal_agent_and_every_command_is_tried():
    expected = {
        client.id
        for client in load_clients().values()
        if client.group == "Terminal agents" or client.snippets[0].language == "shell"
    }
    assert expected <= AGENTS.keys()


@pytest.mark.parametrize("name", AGENTS)
async def test_the_snippet_works_twice_on_one_machine(ma, tmp_path, name):
    async def shell(command):
        environment = bare_environment(tmp_path, *FOLDERS)
        return await run("bash", "-c", command, env=environment, cwd=tmp_path, input="")

    user, visitor = await member(ma)
    replaced = None
    for _ in range(2):
        given = await visitor.ok("token", client_id=name, replace=replaced)
        replaced, snippet = given["token_id"], given["setups"][0]["snippets"][0]
        if snippet["language"] == "shell":
            ended = await shell(snippet["text"])
            assert ended.returncode == 0, ended.stdout + ended.stderr
        else:
            file = tmp_path / re.search(r"`~/(.+?)`", snippet["where"])[1]
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(snippet["text"])

        ended = await shell(AGENTS[name].connect)

        printed = ended.stdout + ended.stderr
        assert AGENTS[name].says in printed
        [row] = await ma.api("auth/tokens", user_id=user["user_id"])
        assert (row["token_id"], bool(row["last_used_at"])) == (replaced, True), printed
