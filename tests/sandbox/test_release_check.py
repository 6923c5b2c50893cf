"""`ma-mcp release-check`: each rule can fail, and this checkout passes."""

import json
import re
import shutil
import subprocess
import textwrap
from pathlib import Path

import pytest
from ma_mcp.command_scanner import find_registrations

from tests.support.programs import MA_MCP

ROOT = Path(__file__).parents[2]


def check(project, *arguments):
    command = [MA_MCP, "release-check", *arguments]
    return subprocess.run(command, cwd=project, capture_output=True, text=True)


def copy(source, target):
    return shutil.copytree(source, target, ignore=shutil.ignore_patterns("__pycache__"))


def test_this_checkout_passes():
    result = check(ROOT)
    assert result.returncode == 0, result.stdout


@pytest.mark.parametrize(
    ("known", "steps"),
    [
        ({"codeowners": ["A team"], "documentation": ""}, ["codeowners", "documentation"]),
        ({"codeowners": ["@example"], "documentation": ""}, ["documentation"]),
        ({"codeowners": ["@example"], "documentation": "https://example.org/plugin"}, []),
    ],
)
def test_what_only_the_publisher_knows_is_named_and_fails_nothing(tmp_path, known, steps):
    manifest = copy(ROOT / "provider", tmp_path / "provider") / "manifest.json"
    for name in ("pyproject.toml", "CHANGELOG.md", "config.yaml", "VERSION", "LICENSE"):
        shutil.copy(ROOT / name, tmp_path)
    copy(ROOT / "claude-plugin", tmp_path / "claude-plugin")
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | known))
    result = check(tmp_path)
    assert result.returncode == 0
    assert re.findall(r"manifest.json, set (\w+)", result.stdout) == steps
    assert ("todo" in result.stdout) == bool(steps)


def test_another_folder_is_refused(tmp_path):
    assert "top folder" in check(tmp_path).stderr


def test_each_broken_rule_is_named(tmp_path):
    folder = copy(ROOT / "provider", tmp_path / "provider")
    for name in ("pyproject.toml", "CHANGELOG.md", "config.yaml"):
        shutil.copy(ROOT / name, tmp_path)
    copy(ROOT / "claude-plugin", tmp_path / "claude-plugin")
    (tmp_path / "VERSION").write_text("9.9\n")
    (folder / "icon.svg").write_text("x" * 5121)
    (folder / "link.txt").symlink_to("icon.svg")
    (folder / "stray.py").write_text("import numpy\nfrom provider import host\nfrom .. import up\n")
    requirements = ["fastmcp==4.0.0", "a @ https://example.org/a.whl", "b" * 101, "untested>=1"]
    manifest = {"domain": "mcp_server", "codeowners": list("abcdefghijk"), "version": "1"}
    (folder / "manifest.json").write_text(json.dumps(manifest | {"requirements": requirements}))

    result = check(tmp_path)
    assert result.returncode == 1
    for problem in (
        "lacks name",
        "'mcp_server' is reserved",
        "more than 10 codeowners",
        "'fastmcp==4.0.0' is pinned",
        "a.whl' is more than a name",
        "longer than 100",
        "'untested>=1' is not in pyproject.toml",
        "provider/link.txt is a link",
        "provider/icon.svg is missing, or has more than 5,120",
        "stray.py imports numpy",
        "stray.py imports provider",
        "stray.py imports ..",
        "takes only X.Y.Z",
        "a version of its own",
        'version.py lacks the line: VERSION = "9.9"',
        "CHANGELOG.md lacks",
        "config.yaml lacks",
        "plugin.json lacks",
        "needs min_server_version",
        "LICENSE is missing",
    ):
        assert problem in result.stdout


@pytest.mark.parametrize(
    ("statements", "expected"),
    [
        ("add(COMMAND, f)", {"x/constant"}),
        ("add(command=f'x/{self.kind}/get', handler=f)", {"x/*/get"}),
        ("for name in ('x/a', 'x/b'): add(name, f)", {"x/a", "x/b"}),
        ("for verb in ['a', 'b']: add(f'x/{verb}', f)", {"x/a", "x/b"}),
        (
            "rows: list = [(f, 'x/a')]\n"
            "rows.append((f, 'x/b'))\n"
            "rows += [(f, 'x/c')]\n"
            "for handler, name in rows: add(name, handler)",
            {"x/a", "x/b", "x/c"},
        ),
        ("for name, handler in [('x/a', f), *self.more]: add(name, handler)", set()),
        ("for name in self.names(): add(name, f)", set()),
        ("name = 'x/a'\nname = f'{name}/b'\nadd(name, f)", {"x/a", "*/b"}),
    ],
)
def test_command_names_are_resolved_or_reported_as_unknown(tmp_path, statements, expected):
    body = textwrap.indent(statements.replace("add(", "mass.register_api_command("), "    ")
    constants = "DOMAIN = 'x'\nCOMMAND = f'{DOMAIN}/constant'\n"
    (tmp_path / "plugin.py").write_text(f"{constants}def load(self, mass, f):\n{body}\n")
    (registration,) = find_registrations(tmp_path)
    assert registration.names == expected


@pytest.mark.timeout(400)
def test_a_server_that_has_moved_on(tmp_path):
    server = copy(ROOT / "sandbox/standin/music_assistant", tmp_path / "music_assistant")
    uri = server / "helpers/uri.py"
    uri.write_text(uri.read_text().replace("def parse_uri", "def split_uri"))
    (server / "providers/new.py").write_text(
        '@api_command("karaoke/sing")\n'
        "def sing(mass, base):\n"
        '    mass.register_api_command(f"music/{base}/shred", sing)\n'
        '    mass.register_api_command(f"music/{base}/similar_tracks", sing)\n'
        '    mass.register_api_command("auth/new", sing)\n'
        '    for command, handler in (("karaoke/duet", sing),):\n'
        "        mass.register_api_command(command, handler)\n"
        "    mass.register_api_command(base, sing)\n"
    )
    result = check(ROOT, tmp_path)
    assert result.returncode == 1
    faults = result.stdout.partition("\ntodo ")[0]
    named = [line.strip() for line in faults.splitlines() if line.startswith(" ")]
    assert [line for line in named if " " not in line] == [
        "karaoke/duet",
        "karaoke/sing",
        "music/*/shred",
    ]
    assert "providers/new.py:8 registers a name that cannot be read from the source" in named
    (error,) = [line for line in named if ": error:" in line]
    assert error.startswith("provider/host/")
    assert "parse_uri" in error
