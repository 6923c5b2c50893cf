"""One versioned JSON file that is replaced atomically, and never overwritten unless understood."""

import asyncio
import logging
import os
import threading
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import orjson
from pydantic import TypeAdapter

from ..errors import ExecutionFailed

LOGGER = logging.getLogger(__name__)

FOLDER = "mcp_gateway"

type Migration = Callable[[Any], Any]


class StateUnavailable(ExecutionFailed):
    """The state could not be stored. What was on disk is unchanged."""


class StateFile[T]:
    """Holds one value of a given shape: dataclasses, or anything else that maps to JSON.

    A file that cannot be read is closed: `problem` says why, and every save is refused.

    :param migrations: For each older version, what turns its data into the next version's. An
        older file is converted as it is read, and stays as it is on disk until the next save.
    """

    def __init__(
        self,
        data_dir: Path,
        name: str,
        shape: type[T],
        *,
        version: int,
        migrations: Mapping[int, Migration] | None = None,
    ) -> None:
        self.problem: str | None = None
        self._path = data_dir / FOLDER / name
        self._label = f"{FOLDER}/{name}"
        self._shape = shape
        self._version = version
        self._migrations = migrations or {}
        # A thread lock, because a write carries on after its caller has been cancelled.
        self._writing = threading.Lock()
        self._requested = 0
        self._written = 0

    async def load(self, unseal: Callable[[bytes], bytes] = bytes) -> T | None:
        """Return the stored value; None if there is none yet, or if the file is closed.

        :param unseal: Turns the file's content into plain JSON, in a worker thread.
        """
        try:
            return await asyncio.to_thread(self._read, unseal)
        except FileNotFoundError:
            return None
        except _OtherVersion:
            self._close("was written by a newer version of MCP Gateway", "Update the plugin")
        except OSError:
            self._close("cannot be read", "Check its owner and permissions")
        except ValueError, KeyError, TypeError:
            self._close("is damaged", "Restore it from a backup")
        return None

    async def save(self, value: T | orjson.Fragment) -> None:
        """Store the value as it is now, or its ready JSON, and return once it is on disk.

        :raises StateUnavailable: if the file is closed or cannot be written.
        """
        if self.problem:
            raise StateUnavailable(self.problem)
        content = orjson.dumps({"version": self._version, "data": value})
        self._requested += 1
        try:
            await asyncio.to_thread(self._write, content, self._requested)
        except OSError as error:
            message = f"{self._label} could not be written: {error.strerror}."
            LOGGER.error("%s", message)
            raise StateUnavailable(message) from error

    def _read(self, unseal: Callable[[bytes], bytes]) -> T:
        stored = orjson.loads(unseal(self._path.read_bytes()))
        if stored["version"] > self._version:
            raise _OtherVersion
        data = stored["data"]
        for version in range(stored["version"], self._version):
            data = self._migrations[version](data)
        return TypeAdapter(self._shape).validate_python(data)

    def _write(self, content: bytes, number: int) -> None:
        with self._writing:
            if number < self._written:
                return
            folder = self._path.parent
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            draft = self._path.with_suffix(".tmp")
            with open(draft, "wb", opener=_for_owner_only) as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(self._path)
            self._written = number
            _sync_folder(folder)

    def _close(self, fault: str, remedy: str) -> None:
        self.problem = (
            f"The file {self._label} in Music Assistant's data folder {fault}, so it is not used "
            f"and has been left as it is. {remedy}, or delete the file to start afresh; "
            "then reload MCP Gateway."
        )
        LOGGER.error("%s", self.problem)


class _OtherVersion(Exception):
    """The file's format is newer than this code."""


def _for_owner_only(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def _sync_folder(folder: Path) -> None:
    """Make the rename itself survive a power cut."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
