"""Populates a new MA with the users, providers, players and library of the fake host."""

import asyncio
import json
import secrets
from importlib import import_module
from pathlib import Path
from unittest.mock import patch

from music_assistant.controllers.webserver.helpers.auth_middleware import set_current_user
from music_assistant.sim import fixtures
from music_assistant.sim.models import build, first_source
from music_assistant.sim.store import BUILTIN, INSTANCES
from music_assistant_models.enums import MediaType, TaskStatus

from . import catalog
from .startup import PLUGIN_DOMAIN

GROUP_ID = "demo_downstairs"
_ROLES = {"admin": "admin", "member": "user", "guest": "guest", "service": "service"}
_PROVIDERS = ("filesystem_local--demo", "streamco--demo", "demo_players", "demo_speech", "party")
_CREDENTIALS_FILE = "credentials.json"
_PLAYER_COUNT = 8


async def populate(mass):
    admin = await _create_users(mass)
    for instance_id in _PROVIDERS:
        await add_provider(mass, instance_id)
    with patch.object(mass.players, "_new_player_id", lambda: GROUP_ID):
        await mass.get_provider("sync_group").create_group_player(
            "Downstairs", ["demo_kitchen", "demo_living_room"], dynamic=False
        )
    await _import_library(mass)
    # MA's own playlists, such as "All favorited tracks".
    await mass.music.start_sync([MediaType.PLAYLIST], ["builtin"])
    await wait_for_tasks(mass)
    set_current_user(admin)
    await _import_history(mass)
    set_current_user(None)
    await mass.config.set_onboard_complete()


async def add_provider(mass, instance_id, values=None):
    """Store the initial settings of a provider, and load it."""
    domain = instance_id.partition("--")[0]
    manifest = mass.get_provider_manifest(domain)
    config = {"type": manifest.type.value, "domain": domain, "instance_id": instance_id}
    config |= {"enabled": True, "default_name": manifest.name, "values": values or {}}
    if domain == "streamco":
        streamco, encrypt = (
            import_module("music_assistant.providers.streamco"),
            mass.config.encrypt_string,
        )
        config["values"] = {"username": "listener", "password": encrypt(streamco.PASSWORD)}
        config["setup_data"] = {"refresh_token": encrypt(streamco.REFRESH_TOKEN)}
    mass.config.set(f"providers/{instance_id}", config)
    await load_provider(mass, instance_id)


async def load_provider(mass, instance_id):
    """Load a provider and wait for its post-load task. Unlike in MA, a failure raises."""
    await mass.load_provider_config(await mass.config.get_provider_config(instance_id))
    if post_load_task := mass.get_task(f"post_load_provider_{instance_id}"):
        await post_load_task


async def enable_plugin(mass, profile):
    if not mass.config.get(f"providers/{PLUGIN_DOMAIN}"):
        await add_provider(mass, PLUGIN_DOMAIN, {"policy_default": profile or "Home control"})


async def wait_for_players(mass):
    async with asyncio.timeout(30):
        while len(mass.player_queues.all()) < _PLAYER_COUNT:
            await asyncio.sleep(0.01)


async def wait_for_tasks(mass):
    active = (TaskStatus.PENDING, TaskStatus.RUNNING)
    while any(task.status in active for task in mass.tasks.list_tasks()):
        await asyncio.sleep(0.05)


def read_credentials(mass):
    return json.loads(Path(mass.storage_path, _CREDENTIALS_FILE).read_text())


async def _create_users(mass):
    auth, password = mass.webserver.auth, secrets.token_hex(6)
    for username, role in _ROLES.items():
        await auth.create_user_with_api(username, password, role, username.title())
    await auth.get_homeassistant_system_user()
    admin = await auth.get_user_by_username("admin")
    credentials = {
        "username": "admin",
        "password": password,
        "token": await auth.create_token(admin, "MCP — Demo", is_long_lived=True),
        "admin_token": await auth.create_token(admin, "Demo admin", is_long_lived=True),
    }
    Path(mass.storage_path, _CREDENTIALS_FILE).write_text(json.dumps(credentials))
    return admin


async def _import_library(mass):
    playlists = []
    for row in catalog.ROWS:
        if row.type == "genre" or not row.in_library:
            continue
        if row.type == "playlist" and row.sources == BUILTIN:
            await _set_next_id(mass, "playlists", row.id)
            playlists.append(await mass.music.playlists.create_playlist(row.name))
            continue
        source = first_source(row)
        item = build(row, source)
        item.provider_mappings = build(row).provider_mappings
        if source == BUILTIN:
            stored = mass.config.get("stored_radios", [])
            mass.config.set("stored_radios", [*stored, {"item_id": row.path, "name": row.name}])
        controller = mass.music.get_controller(item.media_type)
        await _set_next_id(mass, controller.db_table, row.id)
        async with mass.music.database.deferred_commit():
            library_item = await controller.add_item_to_library(item)
            if row.genre:
                await mass.music.genres.sync_media_item_genres(
                    item.media_type, int(library_item.item_id), {row.genre}
                )
    for playlist in playlists:
        await _fill_playlist(mass, playlist)


async def _set_next_id(mass, table, row_id):
    """Make the next insert use `row_id`, so that library URIs are equal on both hosts."""
    await mass.music.database.delete("sqlite_sequence", {"name": table})
    await mass.music.database.insert("sqlite_sequence", {"name": table, "seq": row_id - 1})


async def _fill_playlist(mass, playlist):
    (track_ids,) = (entry[-1] for entry in fixtures.PLAYLISTS if entry[0] == playlist.name)
    tracks = {row.id: row for row in catalog.ROWS if row.type == "track"}
    uris = [build(tracks[track_id]).uri for track_id in track_ids]
    await mass.music.playlists.add_playlist_tracks(playlist.item_id, uris)
    await wait_for_tasks(mass)


async def _import_history(mass):
    users = await mass.webserver.auth.list_users()
    for row in catalog.ROWS:
        if not (row.in_library and (row.favorite or row.play_count or row.resume_seconds)):
            continue
        media_type = MediaType(row.type)
        controller = mass.music.get_controller(media_type)
        source = first_source(row)
        item = await controller.get_library_item_by_prov_id(
            catalog.get_source_id(row, source), INSTANCES[source]
        )
        if row.favorite:
            user_ids = [user.user_id for user in users]
            await mass.music.favorites.set(media_type, int(item.item_id), True, user_ids)
        if row.resume_seconds:
            await mass.music.mark_item_played(item, False, row.resume_seconds)
        elif row.play_count:
            await mass.music.mark_item_played(item, progress_timestamp=row.last_played)
            counts = {"play_count": row.play_count, "last_played": row.last_played}
            await mass.music.database.update(controller.db_table, {"item_id": item.item_id}, counts)
