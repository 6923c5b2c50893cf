"""The base of every provider."""

import asyncio
import logging
from typing import TYPE_CHECKING, Any

from music_assistant_models.config_entries import (
    UI_ONLY,
    ConfigActionResult,
    ConfigEntry,
    ConfigValueType,
    ProviderConfig,
)
from music_assistant_models.enums import ConfigEntryType, ProviderFeature, ProviderType
from music_assistant_models.errors import ActionUnavailable
from music_assistant_models.provider import ProviderManifest

from ..constants import CONF_LOG_LEVEL, MASS_LOGGER_NAME

if TYPE_CHECKING:
    from ..mass import MusicAssistant


class Provider:
    """One loaded instance of a provider."""

    def __init__(
        self,
        mass: MusicAssistant,
        manifest: ProviderManifest,
        config: ProviderConfig,
        supported_features: set[ProviderFeature] | None = None,
    ) -> None:
        self.mass = mass
        self.manifest = manifest
        self.config = config
        self.available = False
        self.initialized = asyncio.Event()
        self._supported_features = supported_features or set()
        self._set_log_level_from_config(config)

    @property
    def supported_features(self) -> set[ProviderFeature]:
        """What the provider can do."""
        return self._supported_features

    @property
    def type(self) -> ProviderType:
        """The kind of provider."""
        return self.manifest.type

    @property
    def domain(self) -> str:
        """The name that all its instances share."""
        return self.manifest.domain

    @property
    def instance_id(self) -> str:
        """The id of this instance."""
        return self.config.instance_id

    @property
    def name(self) -> str:
        """The name that people see."""
        return self.config.name or self.default_name

    @property
    def default_name(self) -> str:
        """The name until somebody chooses one."""
        return self.manifest.name

    async def get_config_entries(self) -> tuple[ConfigEntry, ...]:
        """Declare the settings. Runs before `handle_async_init`, possibly with no user."""
        return ()

    async def handle_config_action(
        self, action: str
    ) -> tuple[ConfigEntry, ...] | ConfigActionResult | None:
        """Answer a button on the settings page."""
        raise ActionUnavailable(f"Unknown action: {action}")

    async def handle_async_init(self) -> None:
        """Start. If this raises, `unload` is not called."""

    async def loaded_in_mass(self) -> None:
        """Run in the background once loaded. Errors are only logged."""

    async def unload(self, is_removed: bool = False) -> None:
        """Release routes, commands and subscriptions: the host releases none."""

    async def update_config(self, config: ProviderConfig, changed_keys: set[str]) -> None:
        """Take saved settings. Any changed value but the log level reloads a second later."""
        self.config = config
        self._set_log_level_from_config(config)
        if any(key.startswith("values/") for key in changed_keys - {f"values/{CONF_LOG_LEVEL}"}):
            self.logger.info("Config updated, reloading provider %s", self.instance_id)
            self.mass.call_later(
                1,
                self.mass.load_provider_config,
                config,
                task_id=f"load_provider_{self.instance_id}",
            )

    def get_config_value(self, key: str, default: ConfigValueType = None) -> ConfigValueType:
        """Return a declared setting's stored value, decrypted, or else its default."""
        entry = self.config.values.get(key)
        if entry is None or entry.type in UI_ONLY:
            return default
        stored = self.mass.config.get_raw_provider_config_value(self.instance_id, key)
        if stored is None:
            return self.config.get_value(key, default)
        is_secret = entry.type is ConfigEntryType.SECURE_STRING
        return self.mass.config.decrypt_string(str(stored)) if is_secret else stored

    def to_dict(self) -> dict[str, Any]:
        """Return the instance as the API serves it."""
        return {
            "type": self.type.value,
            "domain": self.domain,
            "name": self.name,
            "instance_id": self.instance_id,
            "lookup_key": self.instance_id,
            "supported_features": sorted(self.supported_features),
            "available": self.available,
            "is_streaming_provider": None,
        }

    def _set_log_level_from_config(self, config: ProviderConfig) -> None:
        # The logger changes its name once the provider has loaded.
        parent = logging.getLogger(MASS_LOGGER_NAME)
        self.logger = parent.getChild(self.name if self.available else self.domain)
        level = str(config.get_value(CONF_LOG_LEVEL, "GLOBAL"))
        self.logger.setLevel(parent.level if level == "GLOBAL" else level)
