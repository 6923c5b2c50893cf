"""The manual's links lead somewhere, and its commands and examples work as printed."""

import importlib.util
import json
import os
import re
import shlex
from pathlib import Path

import pytest
from ma_mcp.main import make_parser

from tests.support import scene
from tests.support.programs import needed, run

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w\- ]", "", each.lower()).replace(" ", "-") for each in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_paths_lead_somewhere(page):
    text = page.read_text()
    for target in re.findall(r'(?:\]\(|src=")(?!\w+:)([^)"]+)', text):
        name, _, anchor = target.partition("#")
        linked = page.parent / name if name else page
        assert linked.exists(), target
        assert not anchor or anchor in anchors(linked), target
    for path in re.findall(
        r"`((?:provider|sandbox/standin|tests|tools|benchmarks)/[\w./*]+)`", text
    ):
        assert path in ("tools/list", "tools/call") or any(ROOT.glob(path)), path


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [each.name for each in ROOT.glob("docs/*.md") if f"docs/{each.name}" not in readme] == []


def test_every_command_line_exists():
    lines = [line for page in PAGES for each in blocks(page, "sh") for line in each.splitlines()]
    ours = [shlex.split(line, comments=True) for line in lines if "ma-mcp " in line]
    used = {make_parser().parse_args(words[words.index("ma-mcp") + 1 :]).command for words in ours}
    assert used == {"demo", "install", "move-data", "doctor", "release-check"}
    modules = {
        name for page in PAGES for name in re.findall(r"python -m ([\w.]+)", page.read_text())
    }
    assert modules
    assert [name for name in modules if not importlib.util.find_spec(name)] == []


async def test_the_example_calls(ma, client):
    (kitchen,) = [each for each in await ma.players() if each["name"] == "Kitchen"]
    await scene.set_volume(ma, kitchen, 12)
    for page in ("README.md", "docs/endpoint.md"):
        await client.tool("call_tool", **json.loads(blocks(page, "json")[0]))
    await scene.until_player(ma, kitchen, playback_state="playing", volume_level=30)


async def test_the_everyday_examples_work(private_ma):
    ma = await private_ma()
    client = await ma.client("Home control", confirm=True)
    play = json.loads(blocks("docs/everyday.md", "json")[1])
    build, listing, edit = map(json.loads, blocks("docs/curation.md", "json"))
    await client.call("assistant/play", play)
    queue = await ma.api("player_queues/get", queue_id="demo_kitchen")
    assert queue["current_item"]["media_item"]["name"] == "So Far Out"
    await client.call("assistant/build_playlist", build)
    (made,) = await ma.library("playlists", search=build["name"])
    assert [row["name"] for row in await scene.playlist_rows(ma, made)] == ["Low Tide", "Gull Song"]
    await client.call("assistant/edit_playlist", edit)
    listed = await client.data("assistant/list_tracks", **listing)
    assert listed["tracks"] == ["Mara Quill - Low Tide"]


async def test_the_curl_examples(private_ma):
    needed("curl")
    ma = await private_ma()
    variables = {
        "MA_URL": ma.access.base_url,
        "ADMIN_TOKEN": ma.access.admin_token,
        "no_proxy": "*",
    }
    for page in ("docs/settings.md", "docs/sandbox.md"):
        (script,) = [each for each in blocks(page, "sh") if each.startswith("curl")]
        script = script.replace("http://127.0.0.1:8095", ma.access.base_url)
        await run("sh", "-c", script, env=os.environ | variables, check=True)
    assert (await ma.settings())["volume_ceiling"] == 60
    assert "robin" in [user["username"] for user in await ma.api("auth/users")]
