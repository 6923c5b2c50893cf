"""The plugin's values in MA's settings file."""

from collections.abc import Mapping
from copy import deepcopy

from music_assistant.mass import MusicAssistant

from .interface import Json


class HostStore:
    """See `SettingsStore`."""

    def __init__(self, mass: MusicAssistant, instance_id: str) -> None:
        self._config = mass.config
        self._path = f"providers/{instance_id}"

    def read(self) -> Mapping[str, Json]:
        """Return a copy of every stored value."""
        return deepcopy(dict(self._config.get(f"{self._path}/values", {})))

    def write(self, values: Mapping[str, Json]) -> None:
        """Store these values beside the others, without a reload. None removes a key."""
        if not self._config.get(self._path):
            raise LookupError("The plugin has been removed from Music Assistant")
        for key, value in values.items():
            if value is None:
                self._config.remove(f"{self._path}/values/{key}")
            else:
                self._config.set(f"{self._path}/values/{key}", value)
        # MA would wait five seconds, and a token must not outlive a crash without its override.
        self._config.save(immediate=True)

    def read_other(self, domain: str) -> Mapping[str, Json] | None:
        """Return the stored values of another provider; None if it is not set up."""
        for raw in self._config.get("providers", {}).values():
            if raw.get("domain") == domain:
                return deepcopy(dict(raw.get("values") or {}))
        return None
