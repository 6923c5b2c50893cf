"""The Home Assistant add-on, and `ma-mcp move-data`, which brings a library to it and back."""

import io
import json
import re
import subprocess
import tarfile
from pathlib import Path

import pytest
import yaml

from tests.support.programs import MA_MCP

ROOT = Path(__file__).parents[2]
CONFIG = yaml.safe_load((ROOT / "config.yaml").read_text())
OFFICIAL, GATEWAY = "d5369777_music_assistant", f"0a1b2c3d_{CONFIG['slug']}"
LIBRARY = {"data/settings.json": b"mine", "data/library.db": b"\0" * 70_000, "data/é/a": b""}
ADDONS = {
    OFFICIAL: {"./addon.json": b"official", **LIBRARY},
    GATEWAY: {"./addon.json": b"gateway", "./image.tar": b"image", "data/empty.db": b"new"},
    "core_ssh": {"./addon.json": b"ssh", "data/key": b"private"},
}


def test_the_store_finds_one_addon_and_builds_it_from_the_dockerfile():
    """The Supervisor takes every config file in a repository for an add-on."""
    files = subprocess.check_output(["git", "ls-files", "-co", "--exclude-standard"], cwd=ROOT)
    assert re.findall(rb"^(?:.*/)?config\.(?:json|ya?ml)$", files, re.M) == [b"config.yaml"]
    assert {"name", "version", "slug", "description", "arch"} <= CONFIG.keys()
    assert "image" not in CONFIG
    assert CONFIG["options"].keys() == CONFIG["schema"].keys()
    assert yaml.safe_load((ROOT / "repository.yaml").read_text())["name"]
    assert len(re.findall(r"^profile ", (ROOT / "apparmor.txt").read_text(), re.M)) == 1


def test_the_supervisor_mounts_shares_and_announces_the_mcp_server():
    assert (CONFIG["hassio_api"], CONFIG["hassio_role"]) == (True, "manager")
    assert CONFIG["discovery"] == ["music_assistant", "mcp"]
    assert "privileged" not in CONFIG
    rules = re.sub("#.*", "", (ROOT / "apparmor.txt").read_text())
    assert "abi <abi/3.0>," in rules
    assert "mount" not in rules


def packed(files, mode="w"):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode=mode) as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


def unpacked(content):
    with tarfile.open(fileobj=io.BytesIO(content)) as archive:
        return {each.name: archive.extractfile(each).read() for each in archive}


def backup(addons=ADDONS, *, compressed=True, **index):
    suffix, mode = (".tar.gz", "w:gz") if compressed else (".tar", "w")
    listed = [{"slug": slug, "name": slug, "version": "1"} for slug in addons]
    index |= {"slug": "aaaaaaaa", "type": "full", "compressed": compressed, "addons": listed}
    index |= {"folders": ["media"], "homeassistant": {"version": "2026.12.3"}}
    inner = {f"{slug}{suffix}": packed(files, mode) for slug, files in addons.items()}
    return packed(inner | {"./backup.json": json.dumps(index).encode()})


def move(folder, content, side):
    (folder / "both.tar").write_bytes(content)
    command = [MA_MCP, "move-data", folder / "both.tar", "--to", side]
    ended = subprocess.run(command, capture_output=True, text=True)
    assert (folder / "both.tar").read_bytes() == content
    return ended, folder / f"both-to-{side}.tar"


@pytest.mark.parametrize("suffix", [".tar.gz", ".tar"])
def test_the_data_goes_over_and_comes_back_with_what_was_added(tmp_path, suffix):
    compressed = suffix == ".tar.gz"
    _, made = move(tmp_path, backup(compressed=compressed), "gateway")
    assert made.stat().st_mode & 0o777 == 0o600
    parts = unpacked(made.read_bytes())
    index = json.loads(parts.pop("./backup.json"))
    assert [each["slug"] for each in index["addons"]] == [GATEWAY]
    assert (index["type"], index["homeassistant"], index["folders"]) == ("partial", None, [])
    assert index["slug"] != "aaaaaaaa"
    gateway = unpacked(parts.pop(f"./{GATEWAY}{suffix}"))
    assert gateway == {"./addon.json": b"gateway", "./image.tar": b"image", **LIBRARY}
    assert not parts

    since = {"data/playlists/new.m3u": b"made since"}
    later = backup(ADDONS | {GATEWAY: gateway | since}, compressed=compressed)
    _, made = move(tmp_path, later, "official")
    assert (
        unpacked(unpacked(made.read_bytes())[f"./{OFFICIAL}{suffix}"]) == ADDONS[OFFICIAL] | since
    )


@pytest.mark.parametrize(
    ("content", "side", "cause"),
    [
        (backup(protected=True), "gateway", "is encrypted"),
        (backup({OFFICIAL: ADDONS[OFFICIAL]}), "gateway", "lacks Music Assistant with MCP Gateway"),
        (backup(ADDONS | {f"{OFFICIAL}_beta": {}}), "gateway", "only one of them"),
        (backup(), "official", "has no data to move"),
        (backup()[:1500], "gateway", "not a whole backup"),
        (b"not a tar file", "gateway", "not a whole backup"),
    ],
    ids=["encrypted", "one add-on", "two candidates", "wrong way", "cut short", "no archive"],
)
def test_a_backup_that_will_not_do_is_refused_and_nothing_is_written(
    tmp_path, content, side, cause
):
    ended, made = move(tmp_path, content, side)
    assert (ended.returncode, made.exists()) == (1, False)
    assert cause in ended.stderr


def test_an_earlier_result_is_not_overwritten(tmp_path):
    _, made = move(tmp_path, backup(), "gateway")
    first = made.read_bytes()
    ended, _ = move(tmp_path, backup(), "gateway")
    assert (ended.returncode, made.read_bytes()) == (1, first)
    assert "File exists" in ended.stderr
