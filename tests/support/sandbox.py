"""The server under test: the fake host, or the real Music Assistant that MA_PYTHON names."""

import json
import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from .forked import ForkedProgram
from .programs import MA_MCP

MA_PYTHON = os.environ.get("MA_PYTHON")
_TESTS_DIRECTORY = Path(__file__).parents[1]
_STOP_TIMEOUT = 30


@dataclass(frozen=True)
class Access:
    """The address and credentials of a server."""

    url: str
    token: str
    admin_token: str
    username: str | None = None
    password: str | None = None
    ingress_url: str | None = None
    data_dir: Path | None = None

    @property
    def mount(self):
        return urlsplit(self.url).path

    @property
    def base_url(self):
        return self.url.removesuffix(self.mount)


class Sandbox:
    """One server process. Its users, tokens, settings and port survive a restart."""

    program = (MA_PYTHON, "-m", "real_server") if MA_PYTHON else (MA_MCP, "demo")

    def __init__(self, data_dir, *, profile="Trusted", tracks=600, library=None):
        self.data_dir = data_dir
        self.access = None
        self.was_stopped = False
        self._flags = ["--library", str(library)] if library else ["--tracks", str(tracks)]
        self._first_flags = ["--port", "0", *(["--profile", profile] if profile else [])]
        self._process = None
        self._stderr_offset = 0

    def start(self):
        restart_flags = self.access and ["--port", str(urlsplit(self.access.url).port)]
        flags = ["--json", *self._flags, "--data-dir", self.data_dir]
        self._stderr_offset = 0
        self._process = self._launch([*flags, *(restart_flags or self._first_flags)])
        line = self._process.stdout.readline()
        if not line:
            self.stop()
            raise RuntimeError(f"The server did not start:\n{self.stderr()}")
        self.access = Access(**json.loads(line), data_dir=self.data_dir)
        return self.access

    def stop(self, *, kill=False):
        """End the process with SIGTERM or SIGKILL, and return its exit code."""
        process, self._process = self._process, None
        if process is None:
            return None
        self.was_stopped = True
        with process:
            (process.kill if kill else process.terminate)()
            try:
                return process.wait(_STOP_TIMEOUT)
            finally:
                process.kill()

    def recreate(self):
        """Start again from an empty data directory."""
        self.stop()
        library = self.data_dir / "music.tsv"
        for path in set(self.data_dir.iterdir()) - {library}:
            shutil.rmtree(path) if path.is_dir() else path.unlink()
        self.access, self.was_stopped = None, False
        return self.start()

    def stderr(self):
        return self._stderr_path.read_bytes()[self._stderr_offset :].decode()

    def clear_stderr(self):
        self._stderr_offset = self._stderr_path.stat().st_size

    def _launch(self, flags):
        environment = os.environ | ({"PYTHONPATH": str(_TESTS_DIRECTORY)} if MA_PYTHON else {})
        with self._stderr_path.open("w") as stderr:
            return subprocess.Popen(
                [*self.program, *flags], stdout=subprocess.PIPE, stderr=stderr, env=environment
            )

    @property
    def _stderr_path(self):
        return self.data_dir / "stderr.txt"


class ForkedSandbox(Sandbox):
    """A fake host that starts five times faster. Not for measuring start-up or memory.

    :param edits: Patterns and replacements that modify the source of the fake host.
    """

    def __init__(self, data_dir, *, edits=(), **options):
        super().__init__(data_dir, **options)
        self._standin = _copy_fake_host(data_dir / "standin", edits) if edits else None

    def _launch(self, flags):
        if MA_PYTHON:
            return super()._launch(flags)
        return ForkedProgram(["demo", *flags], self._stderr_path, self._standin)


def run_server(data_dir, **options):
    """Yield a started server, as the body of a `server` fixture."""
    sandbox = ForkedSandbox(data_dir, **options)
    try:
        sandbox.start()
        yield sandbox
    finally:
        sandbox.stop()


def _copy_fake_host(directory, edits):
    source = _TESTS_DIRECTORY.parent / "sandbox/standin"
    shutil.copytree(source, directory, ignore=shutil.ignore_patterns("__pycache__"))
    for pattern, replacement in edits:
        match_count = 0
        for path in directory.rglob("*.py"):
            text, count = re.subn(pattern, replacement, path.read_text("utf-8"))
            path.write_text(text, "utf-8")
            match_count += count
        assert match_count, f"the fake host has no {pattern}"
    return directory
