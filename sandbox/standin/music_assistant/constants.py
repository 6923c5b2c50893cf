"""Names that Music Assistant shares with its providers."""

from typing import Final

from music_assistant_models.config_entries import ConfigEntry, ConfigValueOption
from music_assistant_models.enums import ConfigEntryType

MASS_LOGGER_NAME: Final = "music_assistant"
VERBOSE_LOG_LEVEL: Final = 5
HOMEASSISTANT_SYSTEM_USER: Final = "homeassistant_system"
ENCRYPT_SUFFIX: Final = "_encrypted_"  # A prefix, whatever its name says.

CONF_CORE: Final = "core"
CONF_LOG_LEVEL: Final = "log_level"
CONF_PLAYERS: Final = "players"
CONF_PROVIDERS: Final = "providers"
PLAYLISTS_DIRECTORY: Final = "playlists"

CONF_ENTRY_LOG_LEVEL: Final = ConfigEntry(
    key=CONF_LOG_LEVEL,
    type=ConfigEntryType.STRING,
    label="Log level",
    default_value="GLOBAL",
    options=[
        ConfigValueOption(level, level.lower())
        for level in ("GLOBAL", "INFO", "WARNING", "ERROR", "DEBUG", "VERBOSE")
    ],
    advanced=True,
)
DEFAULT_PROVIDER_CONFIG_ENTRIES: Final = (CONF_ENTRY_LOG_LEVEL,)
