"""Start the server, print its address and credentials as JSON, and run until SIGTERM.

The flags and the output are those of `ma-mcp demo --json`.
"""

import argparse
import asyncio
import fcntl
import hashlib
import json
import shutil
import signal
import tempfile
from pathlib import Path

from music_assistant.__main__ import setup_logger
from music_assistant.constants import MASS_VERSION
from music_assistant.sim.listed_library import rows_of
from music_assistant.sim.seed import Seeder

from cli.library_file import read_library

from . import catalog, household
from .commands import RealServerCommands
from .startup import PLUGIN_DOMAIN, start_server


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--data-dir", type=Path, required=True)
    parser.add_argument("--port", type=int, default=0)
    parser.add_argument("--profile")
    parser.add_argument("--tracks", type=int, default=600)
    parser.add_argument("--library", type=Path)
    options = parser.parse_args()
    if options.library:
        catalog.load_rows(rows_of(read_library(options.library)))
    else:
        catalog.load_rows(Seeder(options.tracks).rows())
    if not (options.data_dir / "library.db").exists():
        shutil.copytree(_get_template(), options.data_dir, dirs_exist_ok=True)
    setup_logger(str(options.data_dir), "INFO")
    asyncio.run(_serve(options))


def _get_template():
    """Return a populated data directory. It is cached, since an import takes 20 ms per track."""
    inputs = [MASS_VERSION, Path(household.__file__).read_text(), catalog.compute_digest()]
    digest = hashlib.sha256(repr(inputs).encode()).hexdigest()[:16]
    directory = Path(tempfile.gettempdir(), "ma-mcp-test-servers", digest)
    directory.mkdir(parents=True, exist_ok=True)
    template, incomplete = directory / "template", directory / "incomplete"
    with (directory / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not template.exists():
            shutil.rmtree(incomplete, ignore_errors=True)
            incomplete.mkdir()
            asyncio.run(_populate(incomplete))
            incomplete.rename(template)
    return template


async def _populate(data_directory):
    async with start_server(data_directory, port=0) as mass:
        await household.populate(mass)


async def _serve(options):
    stop_requested = asyncio.Event()
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, stop_requested.set)
    async with start_server(options.data_dir, port=options.port) as mass:
        await household.enable_plugin(mass, options.profile)
        await household.wait_for_players(mass)
        await RealServerCommands(mass).install()
        mount_path = mass.config.get_raw_provider_config_value(PLUGIN_DOMAIN, "mount_path")
        mount_path = (mount_path or "/mcp/v1").strip(" /")
        access = household.read_credentials(mass) | {
            "url": f"http://127.0.0.1:{mass.webserver.publish_port}/{mount_path}",
            "ingress_url": f"http://127.0.0.1:{mass.ingress_port}/{mount_path}",
        }
        print(json.dumps(access), flush=True)
        await stop_requested.wait()


main()
