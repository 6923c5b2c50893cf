"""The state file: what survives, what is refused, and what is never overwritten."""

import asyncio
import os
import subprocess
import sys
import threading
from dataclasses import dataclass
from pathlib import Path

import pytest

from provider.state.file import StateFile, StateUnavailable


@dataclass
class Shelf:
    titles: list[str]


def shelf_file(folder, version=1):
    return StateFile(folder, "shelf.json", Shelf, version=version)


async def test_a_saved_value_comes_back_and_only_its_owner_can_read_it(tmp_path):
    file = shelf_file(tmp_path)
    assert await file.load() is None
    assert file.problem is None
    await file.save(Shelf(["Белые ночи"]))
    assert await shelf_file(tmp_path).load() == Shelf(["Белые ночи"])
    [path] = (tmp_path / "mcp_gateway").iterdir()
    assert path.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is damaged"),
        (b'{"version": 1, "data": {"tit', "is damaged"),
        (b"\xff\x00", "is damaged"),
        (b"[]", "is damaged"),
        (b'{"data": {"titles": []}}', "is damaged"),
        (b'{"version": "1", "data": {"titles": []}}', "is damaged"),
        (b'{"version": 0, "data": {"titles": []}}', "is damaged"),
        (b'{"version": 1, "data": {"titles": 5}}', "is damaged"),
        (b'{"version": 2, "data": {"titles": []}}', "newer version"),
    ],
)
async def test_a_file_that_is_not_understood_is_closed_and_kept(tmp_path, content, cause):
    path = tmp_path / "mcp_gateway" / "shelf.json"
    path.parent.mkdir()
    path.write_bytes(content)
    file = shelf_file(tmp_path)
    assert await file.load() is None
    assert cause in file.problem
    assert str(tmp_path) not in file.problem
    with pytest.raises(StateUnavailable, match=cause):
        await file.save(Shelf([]))
    assert path.read_bytes() == content


async def test_a_file_that_cannot_be_read_is_closed(tmp_path):
    (tmp_path / "mcp_gateway" / "shelf.json").mkdir(parents=True)
    file = shelf_file(tmp_path)
    assert await file.load() is None
    assert "cannot be read" in file.problem


async def test_a_failed_write_keeps_the_old_value_and_a_later_one_works(tmp_path):
    file = shelf_file(tmp_path)
    await file.save(Shelf(["old"]))
    obstacle = tmp_path / "mcp_gateway" / "shelf.tmp"
    obstacle.mkdir()
    with pytest.raises(StateUnavailable, match="could not be written"):
        await file.save(Shelf(["new"]))
    assert await shelf_file(tmp_path).load() == Shelf(["old"])
    obstacle.rmdir()
    await file.save(Shelf(["new"]))
    assert await shelf_file(tmp_path).load() == Shelf(["new"])


async def test_the_last_of_many_saves_wins_and_all_sync_off_the_loop(tmp_path, monkeypatch):
    threads, fsync = set(), os.fsync
    monkeypatch.setattr(os, "fsync", lambda fd: (threads.add(threading.get_ident()), fsync(fd)))
    file = shelf_file(tmp_path)
    await asyncio.gather(*(file.save(Shelf([str(number)])) for number in range(30)))
    assert await shelf_file(tmp_path).load() == Shelf(["29"])
    assert threads
    assert threading.get_ident() not in threads


DIE_WHILE_WRITING = """
import asyncio, pathlib, resource, signal, sys
from provider.state.file import StateFile
file = StateFile(pathlib.Path(sys.argv[1]), "shelf.json", dict, version=1)
signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))
asyncio.run(file.save({"titles": ["new"] * 10_000}))
"""


async def test_a_process_killed_halfway_through_a_write_loses_nothing(tmp_path):
    await shelf_file(tmp_path).save(Shelf(["old"]))
    command = [sys.executable, "-B", "-c", DIE_WHILE_WRITING, tmp_path]
    assert subprocess.run(command, cwd=Path(__file__).parents[2], check=False).returncode < 0
    assert (tmp_path / "mcp_gateway" / "shelf.tmp").stat().st_size == 4096
    file = shelf_file(tmp_path)
    assert await file.load() == Shelf(["old"])
    await file.save(Shelf(["next"]))
    assert await shelf_file(tmp_path).load() == Shelf(["next"])
