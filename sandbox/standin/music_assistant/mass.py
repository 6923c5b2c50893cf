"""The server object that every provider is handed."""

import asyncio
import inspect
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from music_assistant_models.api import ServerInfoMessage
from music_assistant_models.auth import Scope

from . import sim
from .constants import CONF_PROVIDERS
from .controllers.config import ConfigController
from .controllers.dashboard import DashboardController
from .controllers.metadata import MetaDataController
from .controllers.tasks import TasksController
from .controllers.translations import TranslationController
from .controllers.webserver import WebserverController
from .controllers.webserver.auth import AuthenticationManager
from .helpers.api import APICommandHandler, RequiredScope, api_command, resolve_hints
from .helpers.log import LOG_FILE
from .levers import Levers
from .lifecycle import Lifecycle
from .providers.packages import DemoPackage, FolderPackage
from .seed import seed_providers, seed_users
from .sim.store import Row, Store
from .snapshot import Snapshot

_SCHEMA_VERSION = 133


class MusicAssistant(Lifecycle):
    """The fake server. Run one per process."""

    music: sim.MusicController
    players: sim.PlayerController
    player_queues: sim.PlayerQueuesController

    def __init__(self, storage_path: str) -> None:
        super().__init__()
        self.version = "2.11.3"
        self.storage_path = storage_path
        self.command_handlers: dict[str, APICommandHandler] = {}
        self.webserver = WebserverController(self)
        self.metadata = MetaDataController(self)
        self.translations = TranslationController(self)
        self.snapshot = Snapshot(self)

    @property
    def server_id(self) -> str:
        """The id that this data folder was given."""
        return str(self.config.get("server_id"))

    async def start(self, port: int, tracks: int | Iterable[Row], password: str) -> None:
        """Serve the demo home on loopback. A new data folder gets users with this password."""
        self.load_storage()
        await self.webserver.setup(port)
        await seed_users(self, password)
        await seed_providers(self)
        await self.start_controllers(await sim.create_store(tracks))
        self.logger.info("Started the Music Assistant stand-in (%s)", self.version)

    def load_storage(self) -> None:
        """Read the settings and the accounts from the data directory."""
        self.config = ConfigController(self)
        self.webserver.auth = AuthenticationManager(self)

    async def start_controllers(self, store: Store) -> None:
        """Create the controllers, register their commands, and load the demo providers."""
        self.tasks = TasksController(self)
        for controller in (self, self.config, self.webserver.auth, self.tasks, Levers(self)):
            self._collect_commands(controller)
        self._collect_commands(DashboardController())
        for instance_id, raw in tuple(self.config.get(CONF_PROVIDERS).items()):
            if isinstance(self._packages.get(raw["domain"]), DemoPackage):
                await self.load_provider(instance_id)
        await sim.install(self, store)
        await self.config.apply_player_configs()

    async def stop(self) -> None:
        """Unload the providers, then close the webserver."""
        self.closing = True
        self.cancel_pending_work()
        for provider in reversed(self.providers):
            await self.unload_provider(provider.instance_id)
        await self.webserver.close()
        self.logger.info("Stopped")

    def add_provider_folder(self, folder: Path) -> str:
        """Make a plugin known, and return its domain."""
        package = FolderPackage(folder)
        self._packages[package.manifest.domain] = package
        return package.manifest.domain

    def register_api_command(
        self,
        command: str,
        handler: Callable[..., Any],
        authenticated: bool = True,
        required_scope: RequiredScope = None,
        allow_impersonation: bool = False,
        alias: bool = False,
    ) -> Callable[[], None]:
        """Add a command, and return its remover. No event tells of it."""
        if command in self.command_handlers:
            raise RuntimeError(f"Command {command} is already registered")
        options = authenticated, required_scope, allow_impersonation, alias
        self.command_handlers[command] = APICommandHandler(
            command, inspect.signature(handler), resolve_hints(handler), handler, *options
        )

        def unregister() -> None:
            self.command_handlers.pop(command, None)

        return unregister

    @api_command("info")
    def get_server_info(self) -> ServerInfoMessage:
        """Get this server's version and address."""
        return ServerInfoMessage(
            server_id=self.server_id,
            server_version=self.version,
            schema_version=_SCHEMA_VERSION,
            min_supported_schema_version=28,
            base_url=self.webserver.base_url,
            onboard_done=True,
            name="Sandbox",
        )

    @api_command("logging/get", required_scope=Scope.SYSTEM_MANAGE)
    async def get_application_log(self) -> str:
        """Get the whole log file."""
        return await asyncio.to_thread(Path(self.storage_path, LOG_FILE).read_text, "utf-8")

    def _collect_commands(self, controller: object) -> None:
        for name in dir(type(controller)):
            marks = getattr(getattr(type(controller), name), "__dict__", {})
            if "api_cmd" in marks:
                method = getattr(controller, name)
                self.register_api_command(marks["api_cmd"], method, *marks["api_options"])
