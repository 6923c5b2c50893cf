"""The settings file and its secrets."""

import builtins
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast
from uuid import uuid4

from cryptography.fernet import Fernet, InvalidToken
from music_assistant_models import config_entries
from music_assistant_models.config_entries import Config, ConfigValueType
from music_assistant_models.constants import SECURE_STRING_SUBSTITUTE
from music_assistant_models.errors import InvalidDataError

from ...constants import ENCRYPT_SUFFIX
from ...helpers.files import read_json, write_json

if TYPE_CHECKING:
    from ...mass import MusicAssistant


class SettingsStore:
    """A tree of values, addressed by paths such as `providers/builtin/values`."""

    def __init__(self, mass: MusicAssistant) -> None:
        self.mass = mass
        self._path = Path(mass.storage_path, "settings.json")
        self._data = read_json(self._path)
        self._data.setdefault("server_id", uuid4().hex)
        key = self._data.setdefault("encryption_key", Fernet.generate_key().decode())
        self._fernet = Fernet(key)
        config_entries.ENCRYPT_CALLBACK = self.encrypt_string
        config_entries.DECRYPT_CALLBACK = self.decrypt_string

    def get(self, key: str, default: Any = None) -> Any:
        """Return the stored object itself, not a copy."""
        node: Any = self._data
        for step in key.split("/"):
            node = node.get(step) if isinstance(node, dict) else None
        return default if node is None else node

    def set(self, key: str, value: Any, immediate: bool = False) -> None:
        """Store a value, creating the levels above it."""
        *steps, last = key.split("/")
        node = self._data
        for step in steps:
            node = node.setdefault(step, {})
        node[last] = value
        self.save()

    def remove(self, key: str) -> None:
        """Forget a value."""
        parent, _, last = key.rpartition("/")
        (self.get(parent, {}) if parent else self._data).pop(last, None)
        self.save()

    def save(self, immediate: bool = False) -> None:
        """Write the file."""
        write_json(self._path, self._data)

    def encrypt_string(self, str_value: str) -> str:
        """Encrypt a secret. Ciphertext passes unchanged, wherever it was copied from."""
        if str_value.startswith(ENCRYPT_SUFFIX):
            return str_value
        return ENCRYPT_SUFFIX + self._fernet.encrypt(str_value.encode()).decode()

    def decrypt_string(self, encrypted_str: str) -> str:
        """Decrypt a secret. Plain text passes unchanged."""
        if not encrypted_str.startswith(ENCRYPT_SUFFIX):
            return encrypted_str
        try:
            return self._fernet.decrypt(encrypted_str.removeprefix(ENCRYPT_SUFFIX)).decode()
        except InvalidToken as error:
            raise InvalidDataError("Password decryption failed") from error

    def _apply_values(
        self, path: str, config: Config, values: dict[str, ConfigValueType]
    ) -> tuple[builtins.set[str], dict[str, Any]]:
        """Update `config`, and return the changed keys and the record to store at `path`.

        A stored key stays stored, even at its default, unless it is submitted as None.
        """
        if ENCRYPT_SUFFIX in str(values):
            raise InvalidDataError("values must not contain ciphertext")
        changed_keys = config.update(values)
        raw = config.to_raw()
        for key, stored in self.get(f"{path}/values", {}).items():
            entry = config.values.get(key)
            raw["values"].setdefault(key, entry.value if entry else stored)
        for key in config.values.keys() & values.keys():
            if values[key] is None:
                raw["values"].pop(key, None)
        return changed_keys, raw

    def _raw_value(self, path: str, key: str, default: ConfigValueType = None) -> ConfigValueType:
        # As in MA, the key is spliced into the path, so it also reaches `setup_data`.
        raw: ConfigValueType = self.get(f"{path}/values/{key}", self.get(f"{path}/{key}", default))
        return raw

    def _value(
        self, path: str, config: Config, key: str, default: ConfigValueType
    ) -> ConfigValueType:
        if (raw := self._raw_value(path, key)) is not None:
            return cast("ConfigValueType", _mask_ciphertext(raw))
        if key in config.values:
            return config.values[key].value
        if default is None:
            raise KeyError(f"Config key {key} not found for {path}")
        return default


def _mask_ciphertext(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _mask_ciphertext(each) for key, each in value.items()}
    is_secret = isinstance(value, str) and value.startswith(ENCRYPT_SUFFIX)
    return SECURE_STRING_SUBSTITUTE if is_secret else value
