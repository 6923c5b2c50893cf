"""The base of plugins."""

from .provider import Provider


class PluginProvider(Provider):
    """A provider that is neither a source of music nor of players."""
