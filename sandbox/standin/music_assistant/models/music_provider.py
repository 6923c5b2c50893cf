"""The base of music sources."""

from typing import Any

from .provider import Provider


class MusicProvider(Provider):
    """A source of music."""

    @property
    def is_streaming_provider(self) -> bool:
        """Whether its catalog is larger than the user's library."""
        return False

    def to_dict(self) -> dict[str, Any]:
        """Return the instance as the API serves it."""
        return {**super().to_dict(), "is_streaming_provider": self.is_streaming_provider}
