"""Converts values that MA's page submits into the form in which they are stored."""

from collections.abc import Mapping

from ..host.interface import Json
from ..policy.capabilities import Capability
from ..policy.profiles import Policy, Profile
from . import parsers
from .client_table import CLIENT_SETTINGS
from .keys import PolicyKeys
from .values import Settings


def normalize_saved_values(before: Settings, saved: Mapping[str, Json]) -> dict[str, Json]:
    """Return the values that complete each switch to Custom, and remove each `Inherit`."""
    clients = PolicyKeys.found_in(saved)
    # MA keeps a stored key when it returns to its default, which would still count as an override.
    client_keys = (keys.of(setting) for keys in clients for setting in CLIENT_SETTINGS)
    values: dict[str, Json] = {
        key: None for key in client_keys if key in saved and parsers.inherits(saved[key])
    }
    for keys in (PolicyKeys(), *clients):
        if saved.get(keys.profile) == parsers.START_CUSTOM:
            policy = before.overrides.get(keys, before.default_policy)
            values |= {keys.profile: Profile.CUSTOM.value} | get_equivalent_matrix(keys, policy)
    return values


def get_equivalent_matrix(keys: PolicyKeys, policy: Policy) -> dict[str, Json]:
    """Return the cells with which Custom permits exactly what `policy` does."""
    granted = policy.allowed | policy.confirmed
    return {
        keys.mode(capability): policy.mode(capability).value if capability in granted else None
        for capability in Capability
    }
