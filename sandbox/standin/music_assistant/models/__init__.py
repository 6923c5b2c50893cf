"""Base classes of providers."""

from .provider import Provider

type ProviderInstanceType = Provider
