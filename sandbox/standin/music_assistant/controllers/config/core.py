"""The core controllers' settings."""

from typing import cast

from music_assistant_models.auth import Scope
from music_assistant_models.config_entries import ConfigValueType, CoreConfig

from ...constants import CONF_CORE
from ...helpers.api import api_command
from .entries import CORE_ENTRIES
from .store import SettingsStore


class CoreConfigs(SettingsStore):
    """The `config/core*` commands."""

    @api_command("config/core", required_scope=Scope.CONFIG_CORE_READ)
    async def get_core_configs(self, include_values: bool = False) -> list[CoreConfig]:
        """List the server's core controllers."""
        return [
            await self.get_core_config(domain) if include_values else CoreConfig({}, domain)
            for domain in CORE_ENTRIES
        ]

    @api_command("config/core/get", required_scope=Scope.CONFIG_CORE_READ)
    async def get_core_config(self, domain: str) -> CoreConfig:
        """Get a core controller's settings."""
        raw = {**self.get(f"{CONF_CORE}/{domain}", {}), "domain": domain}
        return cast("CoreConfig", CoreConfig.parse(CORE_ENTRIES[domain], raw))

    @api_command("config/core/get_value", required_scope=Scope.CONFIG_CORE_READ)
    async def get_core_config_value(
        self,
        domain: str,
        key: str,
        *,
        default: ConfigValueType = None,
        return_type: type[ConfigValueType] | None = None,
    ) -> ConfigValueType:
        """Get one setting of a core controller."""
        config = await self.get_core_config(domain)
        return self._value(f"{CONF_CORE}/{domain}", config, key, default)

    @api_command("config/core/save", required_scope=Scope.CONFIG_CORE_WRITE)
    async def save_core_config(self, domain: str, values: dict[str, ConfigValueType]) -> CoreConfig:
        """Change a core controller's settings."""
        config = await self.get_core_config(domain)
        _, raw = self._apply_values(f"{CONF_CORE}/{domain}", config, values)
        config.validate()
        self.set(f"{CONF_CORE}/{domain}", raw)
        return await self.get_core_config(domain)

    def get_raw_core_config_value(
        self, core_module: str, key: str, default: ConfigValueType = None
    ) -> ConfigValueType:
        """Return a stored value, declared or not."""
        return self._raw_value(f"{CONF_CORE}/{core_module}", key, default)
