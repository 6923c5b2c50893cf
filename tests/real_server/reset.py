"""Returns a running MA to a recorded state, which is much faster than a restart."""

import asyncio
import copy
import shutil
import sqlite3
from pathlib import Path

from music_assistant import portable_commands
from music_assistant.controllers.webserver.helpers.auth_providers import LoginRateLimiter
from music_assistant.helpers.throttle_retry import Throttler

from .household import load_provider, wait_for_players
from .startup import PLUGIN_DOMAIN

# In load order. They keep state in memory, so every reset reloads them.
_STATEFUL_PROVIDERS = ("demo_players", "sync_group", "party", PLUGIN_DOMAIN)
_CANCEL_TIMEOUT = 5


class ServerSnapshot:
    """The settings, databases, playlist files, commands and tasks of a server at one moment."""

    def __init__(self, mass):
        self._mass = mass
        self._settings = copy.deepcopy(mass.config._data)
        self._commands = dict(mass.command_handlers)
        self._loaded_providers = set(mass._providers)
        self._scheduled_task_ids = {
            key for key, task in mass.tasks._tasks.items() if task.is_scheduled
        }
        self._pending_work = {*mass._tracked_tasks.values(), *mass._tracked_timers.values()}
        self._playlist_directory = Path(mass.storage_path, "playlists")
        self._playlists = {path: path.read_bytes() for path in self._playlist_directory.iterdir()}
        self._database_copies = {}

    async def copy_databases(self):
        mass = self._mass
        for database in (mass.music.database, mass.webserver.auth.database, mass.cache.database):
            self._database_copies[database] = sqlite3.connect(":memory:", check_same_thread=False)
            await database.commit()
            await database._db.backup(self._database_copies[database])

    async def restore(self):
        mass = self._mass
        current, initial = mass.config.get("providers"), self._settings["providers"]
        modified = [
            instance_id
            for instance_id in {*current, *initial} - {*_STATEFUL_PROVIDERS}
            if current.get(instance_id) != initial.get(instance_id)
            or (instance_id in mass._providers) != (instance_id in self._loaded_providers)
        ]
        for instance_id in [*reversed(_STATEFUL_PROVIDERS), *modified]:
            await mass.unload_provider(instance_id)
        for player_id, player in list(mass.players._players.items()):
            await mass.players._drop_player(player_id, player)
        await self._cancel_pending_work()
        await self._restore_storage()
        await self._reset_controllers()
        for instance_id in [*modified, *_STATEFUL_PROVIDERS]:
            if instance_id in self._loaded_providers:
                await load_provider(mass, instance_id)
        for name, handler in self._commands.items():
            mass.command_handlers.setdefault(name, handler)
        await wait_for_players(mass)
        Path(mass.storage_path, "musicassistant.log").write_bytes(b"")

    async def _cancel_pending_work(self):
        mass = self._mass
        for flow_id in list(mass.config._setup_flows):
            await mass.config.abort_setup_flow(flow_id)
        for task_id, task in list(mass.tasks._tasks.items()):
            if task_id not in self._scheduled_task_ids or task.is_active:
                await mass.tasks.unregister_scheduled_task_and_wait(task_id)
        for timer_id, timer in list(mass._tracked_timers.items()):
            if timer not in self._pending_work:
                mass.cancel_timer(timer_id)
        tasks = {*mass._tracked_tasks.values()} - self._pending_work - {asyncio.current_task()}
        for task in tasks:
            task.cancel()
        if tasks:
            await asyncio.wait(tasks, timeout=_CANCEL_TIMEOUT)

    async def _restore_storage(self):
        mass = self._mass
        mass.config._data = copy.deepcopy(self._settings)
        await mass.config.async_save()
        for database, source in self._database_copies.items():
            await database.commit()
            # On the connection's own thread, so that no query runs during the copy.
            await database._db._execute(source.backup, database._db._conn)
        shutil.rmtree(Path(mass.storage_path, PLUGIN_DOMAIN), ignore_errors=True)
        shutil.rmtree(self._playlist_directory)
        self._playlist_directory.mkdir()
        for path, content in self._playlists.items():
            path.write_bytes(content)

    async def _reset_controllers(self):
        mass, auth = self._mass, self._mass.webserver.auth
        for name, handler in list(mass.command_handlers.items()):
            if _is_test_handler(handler.target) and not name.startswith("sandbox/"):
                del mass.command_handlers[name]
        routes = mass.webserver._server._dynamic_routes
        for key in [key for key, handler in routes.items() if _is_test_handler(handler)]:
            del routes[key]
        auth._custom_roles.clear()
        await auth._load_custom_roles()
        auth.login_providers["builtin"]._rate_limiter = LoginRateLimiter()
        mass.music.favorites._users = None
        mass.music.genres._sync_lookup_cache.clear()
        mass.metadata._throttler = Throttler(1, 30)
        mass.players._legacy_ids.clear()


def _is_test_handler(handler):
    return getattr(handler, "__module__", None) == portable_commands.__name__
