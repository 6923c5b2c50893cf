"""What Music Assistant's community catalog asks of a plugin, and what a release asks of itself."""

import ast
import json
import re
import sys
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from packaging.requirements import InvalidRequirement, Requirement

_RESERVED_DOMAINS = ("fastmcp_server", "mcp_server")
_MANIFEST_KEYS = ("type", "domain", "name", "description", "codeowners")
_MOST_BYTES = {"manifest.json": 16 * 1024, "icon.svg": 5 * 1024}
_MOST_BYTES_IN_ALL = 100 * 2**20
_MOST_OWNERS, _MOST_REQUIREMENTS, _LONGEST_REQUIREMENT = 10, 50, 100
_GITHUB_HANDLE = re.compile(r"@[A-Za-z0-9][A-Za-z0-9-]{0,38}")
# What Music Assistant itself always brings. Any other import must be in the manifest.
_ALREADY_THERE = frozenset(
    [
        "music_assistant",
        "music_assistant_models",
        "aiohttp",
        "cryptography",
        "jwt",
        "orjson",
        "yarl",
    ]
)


def problems(project: Path) -> Iterator[str]:
    """Name each rule that a checkout breaks."""
    folder = project / "provider"
    manifest = json.loads((folder / "manifest.json").read_bytes())
    yield from _manifest(manifest)
    yield from _requirements(manifest.get("requirements", []), project)
    yield from _files(folder)
    yield from _imports(folder, manifest.get("requirements", []))
    yield from _version(project, manifest)
    if not (project / "LICENSE").is_file():
        yield "LICENSE is missing"


def remaining_steps(project: Path) -> Iterator[str]:
    """Name what the catalog also wants, and only whoever publishes the repository can supply."""
    manifest = json.loads((project / "provider/manifest.json").read_bytes())
    owners = manifest.get("codeowners", ())
    if not owners or not all(map(_GITHUB_HANDLE.fullmatch, owners)):
        yield "in provider/manifest.json, set codeowners to GitHub handles, each written @handle"
    if not manifest.get("documentation", "").startswith("https://"):
        yield "in provider/manifest.json, set documentation to the public repository's address"


def _manifest(manifest: dict[str, Any]) -> Iterator[str]:
    yield from (f"manifest.json lacks {key}" for key in _MANIFEST_KEYS if not manifest.get(key))
    domain = manifest.get("domain", "")
    if domain in _RESERVED_DOMAINS or not re.fullmatch(r"[a-z][a-z0-9_]*", domain):
        yield f"the domain {domain!r} is reserved, or is not lowercase letters, digits and _"
    minimum = manifest.get("min_server_version")
    if not isinstance(minimum, str) or not re.fullmatch(r"\d+\.\d+", minimum):
        yield 'manifest.json needs min_server_version as text in the form "2.11"'
    if len(manifest.get("codeowners", ())) > _MOST_OWNERS:
        yield f"manifest.json has more than {_MOST_OWNERS} codeowners"


def _requirements(lines: list[str], project: Path) -> Iterator[str]:
    declared = tomllib.loads((project / "pyproject.toml").read_text("utf-8"))["project"]
    if len(lines) > _MOST_REQUIREMENTS:
        yield f"manifest.json has more than {_MOST_REQUIREMENTS} requirements"
    for line in lines:
        try:
            requirement = Requirement(line)
        except InvalidRequirement:
            requirement = None
        if requirement is None or requirement.url or requirement.marker:
            yield f"the requirement {line!r} is more than a name, extras and versions"
        elif len(line) > _LONGEST_REQUIREMENT:
            yield f"the requirement {line!r} is longer than {_LONGEST_REQUIREMENT} characters"
        elif "==" in line:
            yield f"the requirement {line!r} is pinned, and would clash with the server's own"
        elif line not in declared["dependencies"]:
            yield f"the requirement {line!r} is not in pyproject.toml, so no test has used it"


def _files(folder: Path) -> Iterator[str]:
    paths = [path for path in folder.rglob("*") if "__pycache__" not in path.parts]
    yield from (f"{_shown(path, folder)} is a link" for path in paths if path.is_symlink())
    if sum(path.lstat().st_size for path in paths) > _MOST_BYTES_IN_ALL:
        yield f"provider/ holds more than {_MOST_BYTES_IN_ALL:,} bytes"
    for name, most in _MOST_BYTES.items():
        if not (folder / name).is_file() or (folder / name).stat().st_size > most:
            yield f"provider/{name} is missing, or has more than {most:,} bytes"


def _imports(folder: Path, requirements: list[str]) -> Iterator[str]:
    required = {re.split(r"\W", line)[0] for line in requirements}
    known = sys.stdlib_module_names | _ALREADY_THERE | required
    for path in sorted(folder.rglob("*.py")):
        depth = len(path.relative_to(folder).parts)
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                names = [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom) and not 0 < node.level <= depth:
                names = ["." * node.level + (node.module or "")]
            else:
                continue
            for name in names:
                if name.partition(".")[0] not in known:
                    yield f"{_shown(path, folder)} imports {name}, which is not installed with it"


def _version(project: Path, manifest: dict[str, Any]) -> Iterator[str]:
    version = (project / "VERSION").read_text("utf-8").strip()
    if not re.fullmatch(r"\d+\.\d+\.\d+", version):
        yield f"VERSION is {version!r}, and the catalog takes only X.Y.Z"
    settings = tomllib.loads((project / "pyproject.toml").read_text("utf-8"))
    if "version" in settings["project"] or "version" in manifest:
        yield "pyproject.toml or manifest.json has a version of its own; only VERSION may"
    for name, line in (
        ("provider/server/version.py", f'VERSION = "{version}"'),
        ("config.yaml", f'version: "{version}"'),
        ("claude-plugin/.claude-plugin/plugin.json", f'  "version": "{version}",'),
        ("CHANGELOG.md", f"## {version}"),
    ):
        if line not in (project / name).read_text("utf-8").splitlines():
            yield f"{name} lacks the line: {line}"


def _shown(path: Path, folder: Path) -> str:
    return path.relative_to(folder.parent).as_posix()
