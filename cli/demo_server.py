"""The demo's host: started, given the plugin and two tokens, and stopped."""

import argparse
import asyncio
import errno
import secrets
import signal
import traceback
from collections.abc import Callable
from pathlib import Path

from music_assistant import MusicAssistant
from music_assistant.helpers.files import read_json, write_json
from music_assistant.helpers.log import log_to_file
from music_assistant.seed import ADMIN
from music_assistant.sim.listed_library import rows_of

from .common import CommandFailed

_TOKEN_NAMES = {"token": "MCP — Demo", "admin_token": "Demo admin"}


async def serve(
    options: argparse.Namespace,
    plugin: Path,
    announce: Callable[[dict[str, str], str, Path], None],
) -> None:
    """Run until SIGINT or SIGTERM. Once ready, announce the access, profile and data folder."""
    stop = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    log_to_file(options.data_dir)
    kept_path = options.data_dir / "demo.json"
    kept = {"password": secrets.token_hex(6), **read_json(kept_path)}
    write_json(kept_path, kept)
    mass = MusicAssistant(str(options.data_dir))
    try:
        await _start(mass, options, kept["password"])
        domain = mass.add_provider_folder(plugin)
        await _load_plugin(mass, domain, options.profile)
        for key, name in _TOKEN_NAMES.items():
            kept[key] = await _working_token(mass, kept.get(key), name)
        write_json(kept_path, kept)
        mass.snapshot.save()
        setting = mass.config.get_raw_provider_config_value
        mount = str(setting(domain, "mount_path") or "/mcp/v1").strip().strip("/")
        server = mass.webserver._server
        access = {
            "url": f"http://127.0.0.1:{server.port}/{mount}",
            "token": kept["token"],
            "admin_token": kept["admin_token"],
            "username": ADMIN,
            "password": kept["password"],
            "ingress_url": f"http://127.0.0.1:{server.ingress_port}/{mount}",
        }
        announce(access, str(setting(domain, "policy_default", "Read-only")), options.data_dir)
        await stop.wait()
    finally:
        await mass.stop()


async def _start(mass: MusicAssistant, options: argparse.Namespace, password: str) -> None:
    tracks = rows_of(options.library) if options.library else options.tracks
    try:
        await mass.start(options.port, tracks, password)
    except OSError as error:
        if error.errno not in (errno.EADDRINUSE, errno.EACCES) or error.filename:
            raise
        raise CommandFailed(
            f"port {options.port} is taken or not allowed; choose another, or use --port 0"
        ) from error


async def _load_plugin(mass: MusicAssistant, domain: str, profile: str | None) -> None:
    if not mass.config.get(f"providers/{domain}"):
        mass.config.store_provider(domain, domain, {"policy_default": "Home control"})
    if profile:
        mass.config.set_raw_provider_config_value(domain, "policy_default", profile)
    mass.config.set_raw_provider_config_value(domain, "enabled", True)
    try:
        await mass.load_provider_config(await mass.config.get_provider_config(domain))
    except Exception as error:
        raise CommandFailed(f"the plugin did not load:\n{traceback.format_exc()}") from error
    await mass._providers[domain].initialized.wait()


async def _working_token(mass: MusicAssistant, earlier: str | None, name: str) -> str:
    auth = mass.webserver.auth
    if earlier and await auth.authenticate_with_token(earlier):
        return earlier
    if (admin := await auth.get_user_by_username(ADMIN)) is None:
        raise CommandFailed(f"the data folder has no enabled user {ADMIN!r}; use a new folder")
    return await auth.create_token(admin, name, is_long_lived=True)
