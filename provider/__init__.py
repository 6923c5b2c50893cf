"""MCP Gateway for Music Assistant: the entry points that Music Assistant (MA) calls.

Imports wait until they are needed, so that the package's pure parts load without MA. They run in
a worker thread, because FastMCP alone would hold up MA's event loop for seconds.
"""

# An unsupported MA may run an older Python, and must still reach the version check.
from __future__ import annotations

import asyncio
import re
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .host.interface import Host, HostedApplication, SettingsStore
    from .settings.application import PluginFactory

_MIN_MA_VERSION = (2, 11)
_SOURCE_CHECKOUT_VERSION = (0, 0)


async def setup(mass: Any, manifest: Any, config: Any) -> Any:
    """Create the provider, or raise RuntimeError if this MA is unsupported."""
    version = tuple(map(int, re.findall(r"\d+", mass.version)[:2]))
    if _SOURCE_CHECKOUT_VERSION < version < _MIN_MA_VERSION:
        raise _build_version_error(mass)
    try:
        host_side = await asyncio.to_thread(_import_host_side)
    except ImportError as error:
        if version == _SOURCE_CHECKOUT_VERSION and (error.name or "").startswith("music_assistant"):
            raise _build_version_error(mass) from error
        raise
    return host_side.GatewayProvider(mass, manifest, config, _build)


async def get_config_entries(mass: Any, *_args: Any, **_kwargs: Any) -> Any:
    """Raise RuntimeError: only an unsupported MA calls this function, before `setup`."""
    raise _build_version_error(mass)


def _build_version_error(mass: Any) -> RuntimeError:
    return RuntimeError(
        f"MCP Gateway does not support Music Assistant {mass.version}: update to 2.11 or later."
    )


def _build(host: Host, store: SettingsStore) -> HostedApplication:
    from .settings.application import ConfiguredPlugin

    return ConfiguredPlugin(host, store, _import_plugin)


def _import_host_side() -> Any:
    from .host import provider
    from .settings import application  # noqa: F401 - so that `_build` finds it loaded

    return provider


def _import_plugin() -> PluginFactory:
    from .plugin import Plugin

    return Plugin
