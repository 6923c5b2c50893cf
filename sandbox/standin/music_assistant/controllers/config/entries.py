"""The settings that the core controllers, players and queues declare."""

from typing import Any

from music_assistant_models.config_entries import ConfigEntry, ConfigValueOption
from music_assistant_models.enums import ConfigEntryType

from ...constants import CONF_ENTRY_LOG_LEVEL

_STRATEGIES = ("percentual", "absolute", "relative", "none")
_TYPES = {bool: ConfigEntryType.BOOLEAN, int: ConfigEntryType.INTEGER, str: ConfigEntryType.STRING}


def _entry(key: str, label: str, default: bool | int | str, **more: Any) -> ConfigEntry:
    return ConfigEntry(
        key=key, type=_TYPES[type(default)], label=label, default_value=default, **more
    )


def _secret(key: str, label: str) -> ConfigEntry:
    return ConfigEntry(key=key, type=ConfigEntryType.SECURE_STRING, label=label, required=False)


def _choice(key: str, label: str, *options: str) -> ConfigEntry:
    return _entry(key, label, options[0], options=[ConfigValueOption(o, o) for o in options])


CORE_ENTRIES = {
    domain: (CONF_ENTRY_LOG_LEVEL, *entries)
    for domain, entries in {
        "cache": (),
        "metadata": (_entry("language", "Preferred language", "en_US"),),
        "music": (),
        "player_queues": (
            _choice("default_enqueue_option_album", "When an album is played", "replace", "play"),
            _choice(
                "default_enqueue_option_track", "When a track is played", "auto", "play", "replace"
            ),
        ),
        "players": (_entry("volume_step", "Volume step", 0, range=(0, 10)),),
        "streams": (_entry("bind_port", "TCP port", 8097),),
        "webserver": (
            _entry("base_url", "Base URL", "", required=False),
            _entry("external_url", "External URL", "", required=False),
            _entry("auth_allow_self_registration", "Allow self-registration", True),
            _secret("ssl_private_key", "TLS private key"),
        ),
    }.items()
}
PLAYER_ENTRIES = (
    _entry("icon", "Icon", "mdi-speaker"),
    _entry("volume_normalization", "Volume normalisation", True),
    _entry("announce_volume", "Announcement volume", 85, range=(0, 100)),
    _entry("announce_volume_min", "Lowest announcement volume", 15, range=(0, 100)),
    _entry("announce_volume_max", "Highest announcement volume", 75, range=(0, 100)),
    _choice("announce_volume_strategy", "Announcement volume rule", *_STRATEGIES),
    _entry("min_volume", "Minimum volume", 0, range=(0, 100)),
    _entry("max_volume", "Maximum volume", 100, range=(0, 100)),
    _entry("play_media_overrides_group", "Leave the group to play other media", True),
    _choice("output_codec", "Output codec", "flac", "mp3", "aac", "wav"),
    _secret("password", "Device password"),
)
QUEUE_ENTRIES = (_entry("crossfade_duration", "Crossfade duration", 8, range=(1, 15)),)
