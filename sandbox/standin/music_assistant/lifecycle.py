"""Loading and unloading providers."""

from typing import TYPE_CHECKING, cast

from music_assistant_models.auth import Scope
from music_assistant_models.config_entries import ProviderConfig
from music_assistant_models.enums import EventType, ProviderType
from music_assistant_models.errors import SetupFailedError
from music_assistant_models.provider import ProviderManifest

from .controllers.webserver.helpers.auth_middleware import get_current_user
from .helpers.api import api_command
from .helpers.provider_access import visible_music_sources
from .models.provider import Provider
from .providers.packages import Package, create_demo_packages
from .runtime import Runtime

if TYPE_CHECKING:
    from .mass import MusicAssistant


class Lifecycle(Runtime):
    """The part of `MusicAssistant` that holds the providers."""

    def __init__(self) -> None:
        super().__init__()
        self._mass = cast("MusicAssistant", self)
        self._providers: dict[str, Provider] = {}
        self._packages = create_demo_packages()

    @property
    def providers(self) -> list[Provider]:
        """Every loaded provider, whoever asks."""
        return list(self._providers.values())

    def get_provider(
        self, provider_instance_or_domain: str, return_unavailable: bool = False
    ) -> Provider | None:
        """Return a loaded provider, whoever asks."""
        found = self._providers.get(provider_instance_or_domain) or next(
            (each for each in self.providers if each.domain == provider_instance_or_domain), None
        )
        return found if found and (found.available or return_unavailable) else None

    @api_command("providers", required_scope=Scope.PROVIDERS_READ)
    def get_providers(self, provider_type: ProviderType | None = None) -> list[Provider]:
        """List the providers that are running."""
        user = get_current_user()
        visible = visible_music_sources(self._mass, user) if user else None
        return [
            each
            for each in self.providers
            if provider_type in (None, each.type)
            and (visible is None or each.type != ProviderType.MUSIC or each.instance_id in visible)
        ]

    @api_command("providers/manifests", required_scope=Scope.PROVIDERS_READ)
    def get_provider_manifests(self) -> list[ProviderManifest]:
        """List the manifest of every provider that could be set up."""
        return [package.manifest for package in self._packages.values()]

    @api_command("providers/manifests/get", required_scope=Scope.PROVIDERS_READ)
    def get_provider_manifest(self, instance_id_or_domain: str) -> ProviderManifest:
        """Get one provider's manifest."""
        if provider := self._providers.get(instance_id_or_domain):
            return provider.manifest
        return self._package(instance_id_or_domain).manifest

    async def load_provider(self, instance_id: str) -> None:
        """Load an enabled provider from its stored settings. A failure is only logged."""
        try:
            config = await self._mass.config.get_provider_config(instance_id)
            if config.enabled:
                await self.load_provider_config(config)
        except Exception as error:
            self.logger.warning(
                "Error loading provider(instance) %s: %s", instance_id, error, exc_info=True
            )

    async def load_provider_config(self, prov_conf: ProviderConfig) -> None:
        """Load or reload a provider, and record how that went."""
        self.cancel_timer(f"load_provider_{prov_conf.instance_id}")
        await self.unload_provider(prov_conf.instance_id)
        try:
            provider = await self._start_provider(prov_conf)
        except Exception as error:
            self._mass.config.record_provider_error(prov_conf.instance_id, error)
            raise
        self._providers[provider.instance_id] = provider
        provider.available = True
        provider._set_log_level_from_config(provider.config)
        self._mass.config.record_provider_error(provider.instance_id, None)
        self.logger.info("Loaded %s provider %s", provider.type.value, provider.name)
        self.create_task(_finish_loading(provider), task_id=f"loaded_{provider.instance_id}")
        self.signal_event(EventType.PROVIDERS_UPDATED, data=self.providers)

    async def unload_provider(self, instance_id: str, is_removed: bool = False) -> None:
        """Unload a provider, if it is loaded."""
        if (provider := self._providers.get(instance_id)) is None:
            return
        self.cancel_task(f"loaded_{instance_id}")
        try:
            await provider.unload(is_removed)
        except Exception as error:
            self.logger.warning(
                "Error while unloading provider %s: %s", provider.name, error, exc_info=True
            )
        self._providers.pop(instance_id, None)
        self.signal_event(EventType.PROVIDERS_UPDATED, data=self.providers)

    def _package(self, domain: str) -> Package:
        if domain not in self._packages:
            raise KeyError(f"Unknown provider domain: {domain}")
        return self._packages[domain]

    async def _start_provider(self, config: ProviderConfig) -> Provider:
        if not config.enabled:
            raise SetupFailedError("Provider is disabled")
        provider = await self._mass.config.construct_provider(config)
        try:
            provider.config.validate()
        except (KeyError, TypeError, ValueError) as error:
            raise SetupFailedError("Configuration is invalid") from error
        await provider.handle_async_init()
        return provider


async def _finish_loading(provider: Provider) -> None:
    try:
        await provider.loaded_in_mass()
    finally:
        provider.initialized.set()
