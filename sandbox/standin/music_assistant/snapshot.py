"""Returns the running server to its state just after start-up."""

import logging
import os
import shutil
from pathlib import Path
from typing import TYPE_CHECKING

from .constants import CONF_PROVIDERS, PLAYLISTS_DIRECTORY
from .controllers.webserver.helpers.auth_middleware import set_current_user
from .helpers.log import LOG_FILE
from .providers.packages import FolderPackage, create_demo_packages

if TYPE_CHECKING:
    from .mass import MusicAssistant

_FILES = ("settings.json", "auth.json")


class Snapshot:
    """A copy of the settings file and the accounts file."""

    def __init__(self, mass: MusicAssistant) -> None:
        self._mass = mass
        self._data_directory = Path(mass.storage_path)
        self._contents: dict[str, bytes] = {}

    def save(self) -> None:
        """Record the files as they are now."""
        self._contents = {name: (self._data_directory / name).read_bytes() for name in _FILES}

    async def restore(self) -> None:
        """Unload every provider, rebuild the controllers, and load the plugins with no state."""
        mass = self._mass
        set_current_user(None)
        plugins = {
            domain: package
            for domain, package in mass._packages.items()
            if isinstance(package, FolderPackage)
        }
        for instance_id in {*plugins, *mass._providers}:
            mass.cancel_timer(f"load_provider_{instance_id}")
        for instance_id in [*plugins, *mass._providers]:
            await mass.unload_provider(instance_id)
        for client in mass.webserver.clients:
            client.disconnect()
        mass.cancel_pending_work()
        mass.command_handlers.clear()
        mass.webserver._server._dynamic_routes.clear()
        mass._packages = {**create_demo_packages(), **plugins}

        for name, content in self._contents.items():
            (self._data_directory / name).write_bytes(content)
        for name in (*plugins, PLAYLISTS_DIRECTORY):
            shutil.rmtree(self._data_directory / name, ignore_errors=True)
        os.truncate(self._data_directory / LOG_FILE, 0)
        mass.logger.setLevel(logging.INFO)
        mass.load_storage()
        mass.metadata.reset()
        mass.music.database.reset()
        await mass.start_controllers(mass.music.database)
        for domain in plugins.keys() & mass.config.get(CONF_PROVIDERS).keys():
            await mass.load_provider_config(await mass.config.get_provider_config(domain))
            await mass._providers[domain].initialized.wait()
