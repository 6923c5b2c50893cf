"""The provider object that MA loads."""

import asyncio
import logging
from collections.abc import Callable

from music_assistant.mass import MusicAssistant
from music_assistant.models.plugin import PluginProvider
from music_assistant_models.config_entries import ConfigActionResult, ConfigEntry, ProviderConfig
from music_assistant_models.provider import ProviderManifest

from ..errors import GatewayError
from .accounts import HostAccounts
from .callers import Callers
from .context import run_as
from .entries import entry_of
from .failures import native_error
from .home import HostHome
from .inspection import HostInspection
from .interface import Host, HostedApplication, SettingsStore
from .registry import HostRegistry
from .store import HostStore
from .webserver import HostWeb

type ApplicationFactory = Callable[[Host, SettingsStore], HostedApplication]

_PLUGIN_LOGGER = logging.getLogger(__name__.rsplit(".", 2)[0])


class GatewayProvider(PluginProvider):
    """Starts and stops the application, and applies settings without a reload."""

    def __init__(
        self,
        mass: MusicAssistant,
        manifest: ProviderManifest,
        config: ProviderConfig,
        build: ApplicationFactory,
    ) -> None:
        super().__init__(mass, manifest, config)
        accounts, home = HostAccounts(mass), HostHome(mass)
        self._callers = Callers(mass, accounts)
        self._host = Host(
            HostRegistry(mass, self._callers),
            accounts,
            HostWeb(mass),
            home,
            HostInspection(mass, home.names),
        )
        self._application = build(self._host, HostStore(mass, config.instance_id))

    async def handle_async_init(self) -> None:
        """Start as nobody, or the plugin's tasks would inherit the admin who enabled it."""
        self._apply_log_level()
        await asyncio.to_thread(self._host.registry.commands)
        await run_as(None, self._application.start())

    async def unload(self, is_removed: bool = False) -> None:
        """Release routes, commands and subscriptions: MA removes none."""
        await self._application.stop()

    async def update_config(self, config: ProviderConfig, changed_keys: set[str]) -> None:
        """Apply a save, keeping from MA the changes that would make it reload the plugin."""
        await run_as(None, self._apply_saved_settings())
        await super().update_config(config, changed_keys & {"name", "values/log_level"})
        self._apply_log_level()

    async def get_config_entries(self) -> tuple[ConfigEntry, ...]:
        """Describe the settings page as the calling user may see it."""
        rows = await self._application.rows(self._callers.user())
        return tuple(map(entry_of, rows))

    async def handle_config_action(self, action: str) -> ConfigActionResult:
        """Press a button as the calling user."""
        viewer, browser_url = self._callers.user(), self._callers.browser_url()
        try:
            outcome = await run_as(None, self._application.press(action, viewer, browser_url))
        except GatewayError as error:
            raise native_error(error, str(error)) from None
        advice = " Open this page again to see the new values." if outcome.changed_settings else ""
        return ConfigActionResult(message=outcome.message + advice, open_url=outcome.open_url)

    async def _apply_saved_settings(self) -> None:
        self._application.saved()

    def _apply_log_level(self) -> None:
        """MA sets the level of one logger only, which is not a parent of the plugin's own."""
        is_own = self.config.get_value("log_level") not in (None, "GLOBAL")
        _PLUGIN_LOGGER.setLevel(self.logger.level if is_own else logging.NOTSET)
