"""Profiles, and the policy that each stands for."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Self

from .capabilities import Capability, Mode, strictest


class Profile(StrEnum):
    """A named set of modes."""

    READ_ONLY = "Read-only"
    HOME_CONTROL = "Home control"
    INTERACTIVE_ADMIN = "Interactive admin"
    TRUSTED = "Trusted"
    CUSTOM = "Custom"


# The mode of each capability group, and of every group not named.
_PROFILES: dict[Profile, tuple[dict[str, Mode], Mode]] = {
    Profile.READ_ONLY: ({"query": Mode.ALLOW}, Mode.DENY),
    Profile.HOME_CONTROL: (
        {"query": Mode.ALLOW, "control": Mode.ALLOW, "edit": Mode.ALLOW, "delete": Mode.CONFIRM},
        Mode.DENY,
    ),
    Profile.INTERACTIVE_ADMIN: ({"query": Mode.ALLOW, "control": Mode.ALLOW}, Mode.CONFIRM),
    Profile.TRUSTED: ({}, Mode.ALLOW),
    Profile.CUSTOM: ({}, Mode.DENY),
}


@dataclass(frozen=True, slots=True)
class Policy:
    """What one client may do. A capability in neither set is denied."""

    profile: Profile
    allowed: frozenset[Capability]
    confirmed: frozenset[Capability]
    default_player: str | None = None
    volume_ceiling: int = 100
    direct_tools: bool = False

    @classmethod
    def of(cls, profile: Profile, custom: Mapping[Capability, Mode] | None = None) -> Self:
        """Build a profile's policy. Only Custom reads the matrix."""
        groups, rest = _PROFILES[profile]
        matrix = custom if custom and profile is Profile.CUSTOM else {}
        modes = {each: matrix.get(each, groups.get(each.group, rest)) for each in Capability}
        return cls(profile, _having(modes, Mode.ALLOW), _having(modes, Mode.CONFIRM))

    def mode(self, capability: Capability) -> Mode:
        """Return one capability's mode."""
        if capability in self.allowed:
            return Mode.ALLOW
        return Mode.CONFIRM if capability in self.confirmed else Mode.DENY

    def may_use(self, capability: Capability) -> bool:
        """Say whether a capability is open, with a confirmation or without."""
        return self.mode(capability) is not Mode.DENY

    def mode_of_all(self, capabilities: Iterable[Capability]) -> Mode:
        """Return the mode of a call that needs all of these."""
        return strictest(map(self.mode, capabilities))

    def capped_at(self, cap: Policy) -> Self:
        """Return this policy with no mode more permissive than the cap's."""
        modes = {each: strictest((self.mode(each), cap.mode(each))) for each in Capability}
        return replace(
            self, allowed=_having(modes, Mode.ALLOW), confirmed=_having(modes, Mode.CONFIRM)
        )


def _having(modes: Mapping[Capability, Mode], wanted: Mode) -> frozenset[Capability]:
    return frozenset(capability for capability, mode in modes.items() if mode is wanted)
