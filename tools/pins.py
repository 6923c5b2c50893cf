"""Pin the whole development environment, Python and Node, to the newest versions that fit."""

import json
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

from packaging.requirements import Requirement

ROOT = Path(__file__).parents[1]
PROJECT = ROOT / "pyproject.toml"
NODE = ROOT / "tests/node"
AGENTS = ROOT / "tests/outside/agents"
HOME_ASSISTANT = ROOT / "tests/outside/home_assistant"
# The integrations that driver.py imports. Home Assistant installs their requirements on demand.
INTEGRATIONS = (
    *("mcp", "conversation", "anthropic", "ollama"),
    *("openai_conversation", "google_generative_ai_conversation"),
)
SHARED = "constraint-dependencies"
BUILD = "build-constraint-dependencies"


def get_constraints(requirements: list[str]) -> list[str]:
    """Return each resolved requirement as a sorted `name==version`, without its marker."""
    parsed = sorted(map(Requirement, requirements), key=lambda requirement: requirement.name)
    return [f"{requirement.name}{requirement.specifier}" for requirement in parsed]


def with_lists(text: str, lists: dict[str, list[str]]) -> str:
    """Return TOML text with these arrays replaced."""
    for key, lines in lists.items():
        rows = "".join(f'  "{line}",\n' for line in lines)
        array = rf"^{key} = \[(\]|$.*?^\])"
        text, found = re.subn(array, f"{key} = [\n{rows}]", text, flags=re.MULTILINE | re.DOTALL)
        if found != 1:
            raise ValueError(f"pyproject.toml must have one array named {key}")
    return text


def _renew_python() -> None:
    before = after = PROJECT.read_text()
    try:
        PROJECT.write_text(with_lists(before, {SHARED: [], BUILD: []}))
        _run("uv", "lock", "--upgrade")
        resolved = _requirements("export", "--frozen", "--no-hashes", "--no-emit-project")
        backend = "\n".join(tomllib.loads(before)["build-system"]["requires"])
        build = _requirements("pip", "compile", "--universal", "-", given=backend)
        after = with_lists(before, {SHARED: get_constraints(resolved), BUILD: build})
    finally:
        PROJECT.write_text(after)


def _renew_node(folder: Path, *options: str) -> None:
    # npm keeps the versions that it finds in either place.
    shutil.rmtree(folder / "node_modules", ignore_errors=True)
    (folder / "package-lock.json").unlink(missing_ok=True)
    _run("npm", "install", *options, folder=folder)


def _renew_python_clients() -> None:
    """Pin the clients that have environments of their own."""
    # Outside the project, or uv would apply its constraints.
    with tempfile.TemporaryDirectory() as folder:
        pip, python = ("pip", "--directory", folder), ("--python", sys.executable)
        _run("uv", *pip, "install", *python, "--no-deps", "--target", ".", "homeassistant")
        manifests = (
            Path(folder, "homeassistant/components", name, "manifest.json") for name in INTEGRATIONS
        )
        needs = [
            line for each in manifests for line in json.loads(each.read_text())["requirements"]
        ]
        for file, wanted, options in (
            (HOME_ASSISTANT / "requirements.txt", ["homeassistant", *needs], python),
            (AGENTS / "hermes.txt", ["hermes-agent[mcp]"], (*python, "--python-version", "3.13")),
        ):
            pinned = _requirements(*pip, "compile", *options, "-", given="\n".join(wanted))
            file.write_text("\n".join(["# Written by tools.pins.", *pinned, ""]))


def _requirements(*arguments: str, given: str | None = None) -> list[str]:
    return _run("uv", *arguments, "--no-header", "--no-annotate", given=given).splitlines()


def _run(*command: str, folder: Path = ROOT, given: str | None = None) -> str:
    return subprocess.check_output(command, cwd=folder, input=given, text=True)  # noqa: S603


if __name__ == "__main__":
    _renew_python()
    _renew_node(NODE)
    _renew_node(AGENTS, "--package-lock-only")
    _renew_python_clients()
