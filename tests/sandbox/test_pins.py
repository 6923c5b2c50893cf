"""A new release of any package, however indirect, cannot change what the tests run on."""

import json
import tomllib
from importlib.metadata import distributions

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.support.programs import node
from tools import pins

RENEW = "renew the pins with `uv run python -m tools.pins`"


def test_every_installed_python_package_is_pinned():
    project = tomllib.loads(pins.PROJECT.read_text())
    lines = project["tool"]["uv"][pins.SHARED]
    pinned = {f"{each.name}{each.specifier}" for each in map(Requirement, lines)}
    installed = {
        f"{canonicalize_name(each.name)}=={each.version}"
        for each in distributions()
        if canonicalize_name(each.name) != project["project"]["name"]
    }
    assert installed - pinned == set(), RENEW


def test_every_installed_node_package_is_pinned():
    node()

    def versions(lock):
        packages = json.loads((pins.NODE / lock).read_text())["packages"]
        return {(place, package.get("version")) for place, package in packages.items()}

    assert versions("node_modules/.package-lock.json") - versions("package-lock.json") == set()


@pytest.mark.parametrize("folder", [pins.NODE, pins.AGENTS])
def test_the_node_locks_record_no_download_address(folder):
    assert '"resolved"' not in (folder / "package-lock.json").read_text()


@pytest.mark.parametrize(
    "file", [pins.HOME_ASSISTANT / "requirements.txt", pins.AGENTS / "hermes.txt"]
)
def test_real_clients_are_pinned_by_version_alone(file):
    pinned = [Requirement(line) for line in file.read_text().splitlines()[1:]]
    assert {(each.url, str(each.specifier)[:2]) for each in pinned} == {(None, "==")}


def test_constraints_are_sorted_and_replace_the_array():
    resolved = ["yarl==1.2", "tzdata==1 ; sys_platform == 'win32'", "mcp==2.0"]
    before = 'constraint-dependencies = [\n  "gone==1",\n]\nx = [1]\n'
    after = pins.with_lists(before, {pins.SHARED: pins.get_constraints(resolved)})
    assert tomllib.loads(after) == {pins.SHARED: ["mcp==2.0", "tzdata==1", "yarl==1.2"], "x": [1]}
    with pytest.raises(ValueError, match="one array named other"):
        pins.with_lists(before, {"other": []})
