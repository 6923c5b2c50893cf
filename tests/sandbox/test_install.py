"""`ma-mcp install` with a real installer, and the Dockerfile's steps without an engine."""

import json
import os
import shutil
import subprocess
import sys
import venv
import zipfile
from importlib import metadata
from pathlib import Path

import pytest
from ma_mcp import requirements
from packaging.requirements import Requirement

from tests.support.programs import MA_MCP, needed

ROOT = Path(__file__).parents[2]
WANTED = [
    Requirement(line).name
    for line in json.loads((ROOT / "provider/manifest.json").read_text())["requirements"]
]


def wheel(folder, name, version, *needs):
    info = f"{name}-{version}.dist-info"
    head = [f"Name: {name}", f"Version: {version}", *(f"Requires-Dist: {each}" for each in needs)]
    with zipfile.ZipFile(folder / f"{name}-{version}-py3-none-any.whl", "w") as file:
        file.writestr(f"{info}/METADATA", "\n".join(["Metadata-Version: 2.1", *head, ""]))
        file.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        file.writestr(f"{info}/RECORD", "")


class Server:
    """An environment with MA's outline in it, and an index of empty packages beside it."""

    def __init__(self, folder):
        self.folder, index = folder / "venv", folder / "index"
        venv.create(self.folder, symlinks=True)
        (self.packages,) = self.folder.glob("lib/python3*/site-packages")
        self.providers = self.packages / "music_assistant/providers"
        self.providers.mkdir(parents=True)
        for name in ("__init__.py", "mass.py"):
            self.providers.with_name(name).touch()
        self.pin("certifi==1")
        index.mkdir()
        for name in set(WANTED) - {"fastmcp"}:
            wheel(index, name, "9999")
        wheel(index, "certifi", "1")
        wheel(index, "certifi", "2")
        wheel(index, "fastmcp", "4.2", "certifi")
        wheel(index, "fastmcp", "4.3", "certifi")
        wheel(index, "fastmcp", "4.4", "certifi>=2")
        (folder / "uv.toml").write_text(f"no-index = true\nfind-links = [{str(index)!r}]\n")
        self.environment = {
            "PATH": f"{self.folder / 'bin'}:{Path(needed('uv')).parent}:{os.defpath}",
            "UV_CONFIG_FILE": str(folder / "uv.toml"),
            "UV_NO_CACHE": "1",
        }

    def pin(self, line):
        info = self.packages / "music_assistant-2.11.3.dist-info"
        info.mkdir(exist_ok=True)
        head = "Metadata-Version: 2.1\nName: music-assistant\nVersion: 2.11.3\n"
        (info / "METADATA").write_text(f"{head}Requires-Dist: {line}\n")

    def add_provider(self, domain, *lines):
        (self.providers / domain).mkdir()
        (self.providers / domain / "manifest.json").write_text(json.dumps({"requirements": lines}))

    def run(self, *command):
        return subprocess.run(command, env=self.environment, capture_output=True, text=True)

    def versions(self):
        found = metadata.distributions(path=[str(self.packages)])
        return {each.name: each.version for each in found if each.name != "music-assistant"}


@pytest.fixture
def server(tmp_path):
    return Server(tmp_path)


def test_the_newest_fastmcp_that_leaves_the_servers_pins_alone_is_installed(server):
    ended = server.run(MA_MCP, "install", server.folder)
    assert ended.returncode == 0, ended.stderr
    assert server.versions() == dict.fromkeys(WANTED, "9999") | {"fastmcp": "4.3", "certifi": "1"}
    assert (server.providers / "mcp_gateway/manifest.json").exists()


def test_an_installed_dependency_stays_even_if_the_index_lacks_the_servers_pin(server):
    assert (
        server.run("uv", "pip", "install", "--python", server.folder, "certifi==1").returncode == 0
    )
    server.pin("Certifi==0.9")
    ended = server.run(MA_MCP, "install", server.folder)
    assert ended.returncode == 0, ended.stderr
    assert (server.versions()["certifi"], server.versions()["fastmcp"]) == ("1", "4.3")


def test_a_providers_pin_is_held_too(server):
    server.add_provider("other", "fastmcp[apps]==4.2", "fork @ git+https://example.org/fork")
    assert server.run(MA_MCP, "install", server.folder).returncode == 0
    assert server.versions()["fastmcp"] == "4.2"


def test_a_clash_changes_nothing(server):
    server.pin("fastmcp==2.0")
    ended = server.run(MA_MCP, "install", server.folder)
    assert ended.returncode == 1
    assert "fastmcp==2.0" in ended.stderr
    assert "was not copied" in ended.stderr
    assert (server.versions(), list(server.providers.iterdir())) == ({}, [])


def test_a_checkout_has_its_pins_in_its_project_file_and_may_need_its_python_named(
    server, tmp_path
):
    checkout = tmp_path / "checkout"
    shutil.copytree(server.providers.parent, checkout / "music_assistant")
    pins = ["certifi==1", "fastmcp < 4.3; python_version >= '3'", "unpinned"]
    (checkout / "pyproject.toml").write_text(f"[project]\ndependencies = {json.dumps(pins)}\n")
    assert requirements.pins_of(checkout / "music_assistant", {}) == [
        "certifi==1",
        "fastmcp< 4.3; python_version >= '3'",
    ]
    assert "name it with --python" in server.run(MA_MCP, "install", checkout).stderr
    assert "does not exist" in server.run(MA_MCP, "install", checkout, "--python", "nil").stderr
    ended = server.run(MA_MCP, "install", checkout, "--python", server.folder / "bin/python")
    assert ended.returncode == 0, ended.stderr
    assert server.versions()["fastmcp"] == "4.2"


def test_an_environment_without_uv_is_served_by_its_pip(server, tmp_path):
    (ours,) = Path(sys.prefix).glob("lib/python3*/site-packages/pip")
    (server.packages / "pip").symlink_to(ours)
    server.environment = {
        "PATH": "",
        "PIP_NO_INDEX": "1",
        "PIP_FIND_LINKS": str(tmp_path / "index"),
    }
    ended = server.run(MA_MCP, "install", server.folder)
    assert ended.returncode == 0, ended.stderr
    assert server.versions()["fastmcp"] == "4.3"


def test_the_dockerfiles_steps_need_nothing_but_the_servers_python(server, tmp_path):
    context = (ROOT / ".dockerignore").read_text().split()
    for line in (ROOT / "Dockerfile").read_text().replace("/opt/", f"{tmp_path}/opt/").splitlines():
        verb, _, rest = line.partition(" ")
        if verb == "COPY":
            source, target = rest.split()
            assert f"!{source}" in context
            shutil.copytree(ROOT / source, target, ignore=shutil.ignore_patterns("__pycache__"))
        elif verb == "RUN":
            ended = server.run("sh", "-c", f"cd / && {rest}")
            assert ended.returncode == 0, ended.stderr
    assert server.versions()["fastmcp"] == "4.3"
    assert (server.providers / "mcp_gateway/manifest.json").exists()
