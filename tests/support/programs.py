"""Programs that tests need and `uv run pytest` does not bring. CI must have them all."""

import asyncio
import functools
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

MA_MCP = Path(sys.executable).with_name("ma-mcp")
NODE_FOLDER = Path(__file__).parents[1] / "node"


def needed(program):
    """Return a program's path."""
    return shutil.which(program) or _give_up(f"needs {program}")


def node():
    """Return the path of a Node that can run all that tests/node/package.json lists."""
    if not (NODE_FOLDER / "node_modules").exists() or _node_version() < (26, 0):
        _give_up("needs Node 26 or later, and `npm ci` in tests/node")
    return needed("node")


def node_tool(name):
    """Return the path of one of those tools."""
    node()
    return NODE_FOLDER / "node_modules/.bin" / name


async def run(*command, **options):
    """Run a program to its end, while this loop keeps serving."""
    return await asyncio.to_thread(
        subprocess.run, command, capture_output=True, text=True, timeout=150, **options
    )


@functools.cache
def _node_version():
    printed = subprocess.check_output([needed("node"), "--version"], text=True)
    return tuple(map(int, printed.lstrip("v").split(".")[:2]))


def _give_up(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
