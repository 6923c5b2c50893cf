"""Adding a provider. No provider of the fake host has a setup form, so a flow ends at once."""

from typing import Any, ClassVar
from uuid import uuid4

from music_assistant_models.enums import FlowStepType
from music_assistant_models.errors import InsufficientPermissions
from music_assistant_models.setup_flow import SetupFlowStep

from ...constants import CONF_PROVIDERS
from ...helpers.api import api_command
from .providers import MANAGE_PROVIDERS, ProviderConfigs


class SetupFlows(ProviderConfigs):
    """Serves `config/providers/setup`."""

    _setup_flows: ClassVar[dict[str, Any]] = {}

    @api_command("config/providers/setup", required_scope=MANAGE_PROVIDERS)
    async def setup_provider(self, provider_domain: str) -> SetupFlowStep:
        """Add a provider."""
        if self._limited_caller():
            raise InsufficientPermissions(f"Only an administrator can add {provider_domain}")
        path = f"{CONF_PROVIDERS}/{provider_domain}"
        if self.get(path):
            return _build_step(FlowStepType.ABORT, reason="already_configured")
        self.store_provider(provider_domain, provider_domain, {})
        try:
            await self.mass.load_provider_config(await self.get_provider_config(provider_domain))
        except BaseException:
            self.remove(path)
            raise
        return _build_step(FlowStepType.FINISH, result={"instance_id": provider_domain})


def _build_step(kind: FlowStepType, **details: Any) -> SetupFlowStep:
    return SetupFlowStep(flow_id=uuid4().hex, step_id=kind.value, type=kind, **details)
