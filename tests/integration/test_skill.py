"""The agent skill names only what the gateway has, and its Claude Code plugin hangs together."""

import json
import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
(LISTED,) = json.loads((ROOT / ".claude-plugin" / "marketplace.json").read_bytes())["plugins"]
PLUGIN = ROOT / LISTED["source"]
(SKILL,) = PLUGIN.glob("skills/*/SKILL.md")
TEXT = SKILL.read_text(encoding="utf-8")
SPANS = re.findall(r"(?<!`)`([^`\n]+)`", TEXT)


def test_the_marketplace_lists_the_plugin_of_this_version():
    manifest = json.loads((PLUGIN / ".claude-plugin" / "plugin.json").read_bytes())
    assert manifest["name"] == LISTED["name"]
    assert manifest["version"] == (ROOT / "VERSION").read_text().strip()


def test_the_front_matter_names_the_folder_and_says_when_to_use_it():
    nothing, head, _ = TEXT.split("---\n", 2)
    # A second ": " on a line would fail here as it would in YAML.
    fields = dict(line.split(": ") for line in head.splitlines())
    assert (nothing, fields["name"]) == ("", SKILL.parent.name)
    assert "Use when" in fields["description"]
    assert len(fields["description"]) <= 1024


async def test_every_tool_command_argument_and_value_exists(client):
    calls = [span for span in SPANS if span not in await client.tools()]
    assert len(calls) > 20
    for call in calls:
        command, arguments = re.fullmatch(r"([\w/]+)\((.*)\)", call).groups()
        described = await client.schema(command)
        assert described["command"] == command
        known = described["inputSchema"].get("properties", {})
        for name, value in re.findall(r"(\w+)(?:=(\w+))?", arguments):
            assert name in known, call
            assert not value or value in known[name]["enum"], call


async def test_the_example_is_a_valid_call(client):
    example = json.loads(re.search(r"```json\n(.*)\n```", TEXT)[1])
    known = (await client.schema(example["name"]))["inputSchema"]["properties"]
    assert example.keys() <= (await client.tools())["call_tool"]["inputSchema"]["properties"].keys()
    assert example["arguments"].keys() <= known.keys()


async def test_it_teaches_every_assistant_command(client):
    listed = await client.search(limit=50)
    names = {item["name"].removeprefix("ma_api:") for item in listed["items"]}
    own = {name for name in names if name.startswith("assistant/")}
    assert own == {span.partition("(")[0] for span in SPANS if span.startswith("assistant/")}
