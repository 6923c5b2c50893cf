"""MA's declared settings, sorted into secrets and the rest."""

from collections.abc import Iterable, Mapping

from music_assistant_models.config_entries import UI_ONLY, ConfigEntry

from .interface import ConfigShape, Json
from .secrets import is_secret

_SECRET_TYPES = ("secure_string", "pairing_code")


def shape_of(
    entries: Iterable[ConfigEntry],
    stored: Mapping[str, Json] | None = None,
    *,
    domain: str | None = None,
    player_id: str | None = None,
) -> ConfigShape:
    """Describe settings. A stored secret counts even if nothing declares it now."""
    declared = {entry.key: entry for entry in entries if entry.type not in UI_ONLY}
    secret_keys = {key for key, value in (stored or {}).items() if is_secret(key, value)}
    secret_keys.update(
        key
        for key, entry in declared.items()
        if entry.type in _SECRET_TYPES
        or (entry.type == "string" and is_secret(key, entry.value or ""))
    )
    plain = {key: each for key, each in declared.items() if key not in secret_keys}
    return ConfigShape(
        keys=frozenset(declared),
        secret_keys=frozenset(secret_keys),
        plain_values={key: each.value for key, each in plain.items()},
        domain=domain,
        player_id=player_id,
        choices={
            key: [option.value for option in each.options]
            for key, each in plain.items()
            if each.options
        },
        ranges={key: each.range for key, each in plain.items() if each.range},
    )
