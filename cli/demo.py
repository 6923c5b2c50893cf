"""Run the plugin on loopback, in a stand-in Music Assistant with invented music or your own."""

import argparse
import asyncio
import json
import shlex
import sys
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from .common import CommandFailed, provider_folder, standin_folder

PROFILES = ("Read-only", "Home control", "Interactive admin", "Trusted", "Custom")
MAX_TRACKS = 1_000_000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the flags."""
    parser.add_argument("--port", type=_port, default=8095, help="0 picks one (default: 8095)")
    parser.add_argument(
        "--profile",
        type=_profile,
        metavar="NAME",
        help=f"{', '.join(PROFILES)} (default: Home control, or what --data-dir holds)",
    )
    music = parser.add_mutually_exclusive_group()
    music.add_argument(
        "--tracks", type=_tracks, default=2000, metavar="N", help="library size (default: 2000)"
    )
    music.add_argument(
        "--library",
        type=Path,
        metavar="FILE",
        help="load the tracks of a tab-separated file with the columns title, artist and album",
    )
    parser.add_argument(
        "--data-dir", type=Path, help="keep users, tokens and settings here between runs"
    )
    parser.add_argument("--json", action="store_true", help="once ready, print one line of JSON")


def run(arguments: argparse.Namespace, plugin: Path | None = None) -> int:
    """Serve this project's plugin, or the one in another folder, until told to stop."""
    # Only this process ever sees the stand-in, so it shadows no real Music Assistant.
    sys.path.insert(0, str(standin_folder()))
    from .demo_server import serve

    if arguments.library:
        from .library_file import read_library

        arguments.library = read_library(arguments.library.expanduser())

    def announce(access: dict[str, str], profile: str, data_dir: Path) -> None:
        text = json.dumps(access) if arguments.json else _instructions(access, profile, data_dir)
        print(text, flush=True)

    with ExitStack() as stack:
        data_dir = arguments.data_dir or stack.enter_context(TemporaryDirectory(prefix="ma-mcp-"))
        arguments.data_dir = Path(data_dir).expanduser().resolve()
        try:
            arguments.data_dir.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise CommandFailed(f"cannot use {data_dir} for data: {error.strerror}") from error
        asyncio.run(serve(arguments, plugin or provider_folder(), announce))
    return 0


def _instructions(access: dict[str, str], profile: str, data_dir: Path) -> str:
    url = shlex.quote(access["url"])
    bearer = shlex.quote(f"Authorization: Bearer {access['token']}")
    client = {"name": "curl", "version": "1"}
    params = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
    hello = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": params}
    return f"""\
MCP Gateway is running in a stand-in Music Assistant. Stop it with Ctrl+C.

  URL      {access["url"]}
  Token    {access["token"]}
  Profile  {profile}
  Wizard   {access["url"]}/connect (user {access["username"]}, password {access["password"]})
  Log      {data_dir / "musicassistant.log"}

Probe it:

  curl -sS {url} -H {bearer} -H 'Content-Type: application/json' \
-H 'Accept: application/json, text/event-stream' -d '{json.dumps(hello, separators=(",", ":"))}'

Add it to Claude Code:

  claude mcp add --transport http music-assistant-demo {url} --header {bearer}
"""


def _profile(text: str) -> str:
    def letters(name: str) -> str:
        return "".join(filter(str.isalpha, name.casefold()))

    known = {letters(name): name for name in PROFILES} | {"safequeries": "Read-only"}
    if letters(text) not in known:
        raise argparse.ArgumentTypeError(f"{text!r} is not one of: {', '.join(PROFILES)}")
    return known[letters(text)]


def _port(text: str) -> int:
    return _number(text, 65535)


def _tracks(text: str) -> int:
    return _number(text.replace(",", "").replace("_", ""), MAX_TRACKS)


def _number(text: str, highest: int) -> int:
    if not text.strip().isdecimal() or int(text) > highest:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 0 to {highest}")
    return int(text)
