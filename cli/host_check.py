"""Compare the plugin with the source of a Music Assistant, without running any of it."""

import importlib
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from .command_scanner import find_registrations
from .common import CommandFailed


def type_errors(project: Path, server: Path, python: Path) -> list[str]:
    """Type-check provider/host/ against the server, with the packages that `python` has."""
    with TemporaryDirectory() as work:
        # mypy refuses site-packages as a search path, so it gets a folder with the server alone.
        Path(work, "music_assistant").symlink_to(server)
        Path(work, "mypy.ini").write_text("[mypy]\nstrict = true\n")
        options = ["--config-file", f"{work}/mypy.ini", "--cache-dir", os.devnull]
        options += ["--follow-imports", "silent", "--python-executable", str(python)]
        ended = subprocess.run(  # noqa: S603
            [sys.executable, "-m", "mypy", *options, "--no-error-summary", "provider/host"],
            cwd=project,
            env=os.environ | {"MYPYPATH": work},
            capture_output=True,
            text=True,
            check=False,
        )
    if ended.returncode > 1 or (ended.returncode and not ended.stdout):
        raise CommandFailed(f"mypy did not run: {(ended.stderr or ended.stdout).strip()}")
    return [line for line in ended.stdout.splitlines() if ": error:" in line]


def unknown_commands(server: Path) -> list[str]:
    """Return the commands that no spec either classifies or closes, and each unresolved name."""
    families, lookup, patterns = (
        importlib.import_module(f"ma_mcp.provider.specs.{name}")
        for name in ("families", "lookup", "patterns")
    )
    known = (spec.commands for spec in families.SPECS if spec.needs or spec.closed)
    listed = patterns.expand(" ".join(known))

    def is_known(name: str) -> bool:
        spec = lookup.spec_of(name)
        if spec.needs or spec.closed:
            return True
        return "*" in name and any(map(patterns.matcher(name).fullmatch, listed))

    registrations = list(find_registrations(server))
    names = {name for registration in registrations for name in registration.names}
    return sorted(name for name in names if not is_known(name)) + [
        f"{registration.location} registers a name that cannot be read from the source"
        for registration in registrations
        if not registration.names
    ]
