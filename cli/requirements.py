"""Install the plugin's requirements beside Music Assistant, without moving what it has pinned."""

import json
import os
import re
import shutil
import subprocess
import tomllib
from collections.abc import Iterator, Mapping
from importlib import metadata
from pathlib import Path
from tempfile import TemporaryDirectory

from .common import DOMAIN, CommandFailed

# A constraint takes neither extras nor a URL, so it is the name and what follows the extras.
_VERSIONED = re.compile(r"\s*([\w.-]+)\s*(?:\[[^\]]*\])?\s*([<>=!~].*)")
_LIST_VERSIONS = (
    "import importlib.metadata, json;"
    "print(json.dumps({d.name: d.version for d in importlib.metadata.distributions()}))"
)


def install(wanted: list[str], server: Path, python: Path) -> None:
    """Install into the environment of `python`. On a clash with MA's pins, nothing changes."""
    if not python.is_file():
        raise CommandFailed(f"{python} does not exist; --python takes the path of a Python")
    with TemporaryDirectory() as work:
        constraints = Path(work, "music-assistant-pins.txt")
        constraints.write_text("\n".join(pins_of(server, _list_versions(python))), "utf-8")
        command = [*_installer(python.absolute()), "--constraint", constraints, *wanted]
        print(f"Installing the requirements for {python}", flush=True)
        # Not from a project's folder, whose own constraints uv would add.
        ended = subprocess.run(command, cwd=work, check=False)  # noqa: S603
    if ended.returncode:
        raise CommandFailed(
            "the requirements were not installed, for the reason above, so the plugin was not "
            "copied. If they clash with Music Assistant's pins, update Music Assistant"
        )


def pins_of(server: Path, installed: Mapping[str, str]) -> list[str]:
    """Return the versions that MA runs with, and those that it would put back for a provider.

    :param installed: Versions by normalized name. An installed dependency of MA stays as it is,
        even if it differs from MA's pin, which the index may no longer have.
    """
    pins = {name + version for name, version in _parse_pins(_read_provider_requirements(server))}
    for name, version in _parse_pins(_read_server_requirements(server)):
        current = installed.get(_normalize_name(name))
        is_held = current and version.startswith("==")
        pins.add(f"{name}=={current}" if is_held else name + version)
    return sorted(pins)


def _parse_pins(lines: Iterator[str]) -> list[tuple[str, str]]:
    matches = filter(None, map(_VERSIONED.fullmatch, lines))
    return [(match[1], match[2]) for match in matches if "extra" not in match[2]]


def _list_versions(python: Path) -> dict[str, str]:
    try:
        output = subprocess.check_output([python, "-I", "-c", _LIST_VERSIONS])  # noqa: S603
        return {_normalize_name(name): version for name, version in json.loads(output).items()}
    except (OSError, ValueError, subprocess.CalledProcessError) as error:
        raise CommandFailed(f"{python} does not run as a Python: {error}") from error


def _normalize_name(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def _read_server_requirements(server: Path) -> Iterator[str]:
    for installed in metadata.distributions(name="music-assistant", path=[str(server.parent)]):
        yield from installed.requires or ()
    if (project := server.with_name("pyproject.toml")).is_file():
        settings = tomllib.loads(project.read_text("utf-8"))
        yield from settings.get("project", {}).get("dependencies", ())


def _read_provider_requirements(server: Path) -> Iterator[str]:
    for manifest in server.glob("providers/*/manifest.json"):
        # MA skips the folders of its templates, and of its own tests.
        if manifest.parent.name != DOMAIN and not manifest.parent.name.startswith(("_", ".")):
            try:
                yield from json.loads(manifest.read_bytes()).get("requirements", ())
            except ValueError:
                continue  # MA does not load that provider either.


def _installer(python: Path) -> list[str | Path]:
    """MA depends on uv, and its image has no pip."""
    folders = os.pathsep.join([str(python.parent), os.environ.get("PATH", "")])
    if uv := shutil.which("uv", path=folders):
        return [uv, "pip", "install", "--python", python]
    return [python, "-m", "pip", "install"]
