"""Providers' settings: declared by the loaded instance, and owned by users."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, cast

from music_assistant_models.access import ProviderAccess
from music_assistant_models.auth import Scope, User
from music_assistant_models.config_entries import (
    ConfigActionResult,
    ConfigEntry,
    ConfigValueType,
    ProviderConfig,
)
from music_assistant_models.enums import (
    ConfigEntryType,
    EventType,
    ProviderSharing,
    ProviderStatus,
    ProviderType,
    SharedPlayback,
)
from music_assistant_models.errors import (
    ActionUnavailable,
    InsufficientPermissions,
    InvalidDataError,
    LoginFailed,
    MusicAssistantError,
)

from ...constants import CONF_PROVIDERS, DEFAULT_PROVIDER_CONFIG_ENTRIES
from ...helpers.api import api_command
from ...helpers.provider_access import access_allows, source_access
from ...models.provider import Provider
from ..webserver.helpers.auth_middleware import get_current_user, has_scope
from .store import SettingsStore

MANAGE_PROVIDERS = Scope.CONFIG_PROVIDERS_OWN


class ProviderConfigs(SettingsStore):
    """The `config/providers*` commands."""

    @api_command("config/providers", required_scope=Scope.CONFIG_PROVIDERS_READ)
    async def get_provider_configs(
        self,
        provider_type: ProviderType | None = None,
        provider_domain: str | None = None,
        include_values: bool = False,
        include_unavailable: bool = False,
    ) -> list[ProviderConfig]:
        """List the configured providers, with their status and last error."""
        return [
            await self.get_provider_config(instance_id) if include_values else self._parse([], raw)
            for instance_id, raw in tuple(self.get(CONF_PROVIDERS, {}).items())
            if provider_type in (None, raw["type"])
            and provider_domain in (None, raw["domain"])
            and raw["domain"] in self.mass._packages
            and self._may_read(raw)
        ]

    @api_command("config/providers/get", required_scope=Scope.CONFIG_PROVIDERS_READ)
    async def get_provider_config(
        self, instance_id: str, include_unavailable: bool = False
    ) -> ProviderConfig:
        """Get one provider's settings."""
        raw = self._raw_provider(instance_id)
        return self._parse(await self._entries_of(raw), raw)

    @api_command("config/providers/get_value", required_scope=Scope.CONFIG_PROVIDERS_READ)
    async def get_provider_config_value(
        self,
        instance_id: str,
        key: str,
        *,
        default: ConfigValueType = None,
        return_type: type[ConfigValueType] | None = None,
    ) -> ConfigValueType:
        """Get one setting of a provider."""
        config = await self.get_provider_config(instance_id)
        return self._value(f"{CONF_PROVIDERS}/{instance_id}", config, key, default)

    @api_command("config/providers/remove", required_scope=MANAGE_PROVIDERS)
    async def remove_provider_config(self, instance_id: str) -> None:
        """Remove a provider and its settings."""
        manifest = self.mass.get_provider_manifest(self._raw_provider(instance_id)["domain"])
        self._check_manager(instance_id)
        if manifest.builtin:
            raise RuntimeError(f"Builtin provider {manifest.name} can not be removed.")
        self.remove(f"{CONF_PROVIDERS}/{instance_id}")
        self.mass.cancel_timer(f"load_provider_{instance_id}")
        await self.mass.unload_provider(instance_id, is_removed=True)

    @api_command("config/providers/reload", required_scope=MANAGE_PROVIDERS)
    async def _reload_provider(self, instance_id: str) -> None:
        """Reload a provider."""
        if self.get(f"{CONF_PROVIDERS}/{instance_id}"):
            self._check_manager(instance_id)
            await self.mass.load_provider_config(await self.get_provider_config(instance_id))

    def get_raw_provider_config_value(
        self, provider_instance: str, key: str, default: ConfigValueType = None
    ) -> ConfigValueType:
        """Return a stored value, declared or not."""
        return self._raw_value(f"{CONF_PROVIDERS}/{provider_instance}", key, default)

    def set_raw_provider_config_value(
        self, provider_instance: str, key: str, value: ConfigValueType, encrypted: bool = False
    ) -> None:
        """Store a value unchecked, without telling the provider."""
        self._raw_provider(provider_instance)
        stored = self.encrypt_string(str(value)) if encrypted else value
        level = "" if key in ("enabled", "name") else "values/"
        self.set(f"{CONF_PROVIDERS}/{provider_instance}/{level}{key}", stored)
        provider = self.mass.get_provider(provider_instance, return_unavailable=True)
        if provider and key in provider.config.values:
            provider.config.values[key].value = stored

    def store_provider(
        self,
        domain: str,
        instance_id: str,
        values: dict[str, Any],
        setup_data: dict[str, Any] | None = None,
    ) -> None:
        """Store an instance's settings as they are given, without loading it."""
        manifest = self.mass.get_provider_manifest(domain)
        config = ProviderConfig({}, manifest.type, domain, instance_id, default_name=manifest.name)
        config.setup_data = setup_data or {}
        self.set(f"{CONF_PROVIDERS}/{instance_id}", {**config.to_raw(), "values": values})

    def record_provider_error(self, instance_id: str, error: Exception | None) -> None:
        """Store or clear the reason why a provider is not loaded."""
        record = None
        if error:
            code = error.error_code if isinstance(error, MusicAssistantError) else 999
            record = {"error_code": code, "message": str(error)}
        if self.get(f"{CONF_PROVIDERS}/{instance_id}"):
            self.set(f"{CONF_PROVIDERS}/{instance_id}/last_error", record)

    def _raw_provider(self, instance_id: str) -> dict[str, Any]:
        if not (raw := self.get(f"{CONF_PROVIDERS}/{instance_id}")):
            raise KeyError(f"No config found for provider id {instance_id}")
        return dict(raw)

    async def _update_provider(self, instance_id: str, values: dict[str, ConfigValueType]) -> None:
        config = await self.get_provider_config(instance_id)
        path = f"{CONF_PROVIDERS}/{instance_id}"
        changed_keys, raw = self._apply_values(path, config, values)
        provider = self.mass.get_provider(instance_id)
        if not changed_keys and config.enabled == (provider is not None):
            self.set(path, raw)
            return
        config.validate()
        if not config.enabled and not self.mass.get_provider_manifest(config.domain).allow_disable:
            raise InvalidDataError(f"{config.domain} cannot be disabled")
        self.set(path, raw)
        if not config.enabled:
            self.mass.cancel_timer(f"load_provider_{instance_id}")
            await self.mass.unload_provider(instance_id)
        elif provider:
            await provider.update_config(config, changed_keys)
        else:
            await self.mass.load_provider_config(config)

    @api_command("config/providers/get_entries", required_scope=Scope.CONFIG_PROVIDERS_READ)
    async def get_provider_config_entries(self, instance_id: str) -> list[ConfigEntry]:
        """Get the settings that a provider declares. One that is not loaded declares none."""
        return await self._entries_of(self._raw_provider(instance_id))

    @api_command("config/providers/save", required_scope=MANAGE_PROVIDERS)
    async def save_provider_config(
        self,
        provider_domain: str,
        values: dict[str, ConfigValueType],
        instance_id: str | None = None,
    ) -> ProviderConfig:
        """Change a provider's settings."""
        if instance_id is None:
            raise ValueError("Adding a provider is only possible through the setup flow")
        self._check_manager(instance_id)
        await self._update_provider(instance_id, values)
        return await self.get_provider_config(instance_id)

    @api_command("config/providers/invoke_action", required_scope=MANAGE_PROVIDERS)
    async def invoke_provider_config_action(
        self, instance_id: str, action: str
    ) -> list[ConfigEntry] | ConfigActionResult:
        """Press a button on a provider's settings page."""
        self._check_manager(instance_id)
        if (provider := self.mass.get_provider(instance_id, return_unavailable=True)) is None:
            raise ActionUnavailable(f"Provider {instance_id} is not loaded")
        result = await provider.handle_config_action(action)
        if isinstance(result, ConfigActionResult):
            return replace(result, translation_owner=f"provider.{provider.domain}")
        return [] if result is None else _with_defaults(provider.domain, result)

    @api_command("config/providers/set_access", required_scope=MANAGE_PROVIDERS)
    async def set_provider_access(
        self,
        instance_id: str,
        sharing: ProviderSharing,
        owner: str | None = None,
        shared_users: list[str] | None = None,
        shared_playback: SharedPlayback | None = None,
    ) -> ProviderConfig:
        """Choose who owns a music source, and who else may use it."""
        manifest = self.mass.get_provider_manifest(self._raw_provider(instance_id)["domain"])
        if manifest.type != ProviderType.MUSIC or manifest.builtin:
            raise InvalidDataError(f"{manifest.name} is always available to everyone")
        self._check_manager(instance_id)
        if (caller := self._limited_caller()) and owner != caller.user_id:
            raise InsufficientPermissions("Only an administrator can change a source's owner")
        shared = (shared_users or []) if sharing is ProviderSharing.SELECTED else []
        for user_id in filter(None, (owner, *shared)):
            if await self.mass.webserver.auth.get_user(user_id) is None:
                raise InvalidDataError(f"Unknown or disabled user: {user_id}")
        if not (owner or shared or sharing in (ProviderSharing.MEMBERS, ProviderSharing.EVERYONE)):
            raise InvalidDataError("A music source without an owner must be shared with someone")
        access = ProviderAccess(
            owner, sharing, shared, shared_playback or SharedPlayback.WITHOUT_OWN
        )
        self.set(f"{CONF_PROVIDERS}/{instance_id}/access", access.to_dict())
        self.mass.signal_event(EventType.PROVIDERS_UPDATED, data=self.mass.providers)
        return await self.get_provider_config(instance_id)

    async def construct_provider(self, config: ProviderConfig) -> Provider:
        """Call `setup` with untyped stored values, then ask the instance what they mean."""
        raw = self._raw_provider(config.instance_id)
        untyped = self._parse(list(DEFAULT_PROVIDER_CONFIG_ENTRIES), raw)
        for key, value in raw["values"].items():
            entry = ConfigEntry(key=key, type=ConfigEntryType.STRING, value=value)
            untyped.values.setdefault(key, entry)
        provider = await self.mass._package(config.domain).setup(self.mass, untyped)
        entries = _with_defaults(config.domain, await provider.get_config_entries())
        provider.config = self._parse(entries, self._raw_provider(config.instance_id))
        return provider

    async def _entries_of(self, raw: dict[str, Any]) -> list[ConfigEntry]:
        if not self._may_read(raw):
            raise InsufficientPermissions(f"{raw['instance_id']} is not a source of this user")
        provider = self.mass._providers.get(raw["instance_id"])
        declared = await provider.get_config_entries() if provider else ()
        return _with_defaults(raw["domain"], declared)

    def _parse(self, entries: list[ConfigEntry], raw: dict[str, Any]) -> ProviderConfig:
        config = cast("ProviderConfig", ProviderConfig.parse(entries, raw))
        if not config.enabled:
            config.status = ProviderStatus.DISABLED
        elif config.last_error:
            refused = config.last_error.error_code == LoginFailed.error_code
            config.status = ProviderStatus.AUTH_REQUIRED if refused else ProviderStatus.ERROR
        else:
            is_loaded = config.instance_id in self.mass._providers
            config.status = ProviderStatus.LOADED if is_loaded else ProviderStatus.LOADING
        return config

    def _may_read(self, raw: dict[str, Any]) -> bool:
        caller = self._limited_caller()
        return not caller or access_allows(source_access(self.mass, raw["instance_id"]), caller)

    def _check_manager(self, instance_id: str) -> None:
        access = source_access(self.mass, instance_id)
        if (caller := self._limited_caller()) and not (access and access.owner == caller.user_id):
            raise InsufficientPermissions("You can only manage a provider that you own")

    def _limited_caller(self) -> User | None:
        """Return the caller, unless it manages every source or is the server itself."""
        user = get_current_user()
        return None if user and has_scope(user, Scope.CONFIG_PROVIDERS_WRITE) else user


def _with_defaults(domain: str, entries: Iterable[ConfigEntry]) -> list[ConfigEntry]:
    return [
        replace(entry, translation_owner=f"provider.{domain}")
        for entry in (*DEFAULT_PROVIDER_CONFIG_ENTRIES, *entries)
    ]
