"""The players and music sources that a user may touch."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from ..host.interface import Provider, User

# The merged library, and MA's own playlists and web streams, belong to no one source.
SHARED_SOURCES = frozenset({"library", "builtin"})


@dataclass(frozen=True, slots=True)
class Reach:
    """One user's limits. None means unlimited."""

    players: frozenset[str] | None = None
    sources: frozenset[str] | None = None  # instance ids, and the domains that are safe to name

    @classmethod
    def of(cls, user: User, providers: Mapping[str, Provider]) -> Self:
        """Work out a user's limits. Providers other than music sources are never hidden."""
        if user.sources is None:
            return cls(user.players)
        hidden = [
            provider
            for provider in providers.values()
            if provider.type == "music"
            and provider.id not in user.sources
            and provider.domain not in SHARED_SOURCES
        ]
        # MA resolves a domain to any instance, so it is in reach only if all of them are.
        names = {name for each in providers.values() for name in (each.id, each.domain)}
        names -= {name for each in hidden for name in (each.id, each.domain)}
        return cls(user.players, frozenset(names) | SHARED_SOURCES)

    @property
    def is_limited(self) -> bool:
        """Whether anything may be out of reach."""
        return self.players is not None or self.sources is not None

    def has_player(self, player_id: str) -> bool:
        """Say whether a player, or its queue, is within reach."""
        return self.players is None or player_id in self.players

    def has_source(self, id_or_domain: str) -> bool:
        """Say whether a provider is within reach."""
        return self.sources is None or id_or_domain in self.sources

    def __and__(self, other: Reach) -> Reach:
        return Reach(_common(self.players, other.players), _common(self.sources, other.sources))


def _common(one: frozenset[str] | None, other: frozenset[str] | None) -> frozenset[str] | None:
    if one is None or other is None:
        return other if one is None else one
    return one & other
