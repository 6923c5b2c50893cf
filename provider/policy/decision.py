"""Step four of the gate. A policy and what a plan needs go in; a mode and its reason come out."""

from collections.abc import Iterable
from dataclasses import dataclass

from ..host.interface import User
from .capabilities import Capability, Mode
from .effects import Effect
from .profiles import Policy
from .reach import Reach


@dataclass(frozen=True, slots=True)
class Needs:
    """All that a decision depends on."""

    capabilities: frozenset[Capability] = frozenset()
    players: frozenset[str] = frozenset()
    sources: frozenset[str] = frozenset()
    other_users: frozenset[str] = frozenset()  # acted as, or given access
    volume: int = 0  # the loudest level that it sets
    changes_access: bool = False  # it widens or transfers access to a playlist

    def __or__(self, other: Needs) -> Needs:
        return Needs(
            self.capabilities | other.capabilities,
            self.players | other.players,
            self.sources | other.sources,
            self.other_users | other.other_users,
            max(self.volume, other.volume),
            self.changes_access or other.changes_access,
        )


@dataclass(frozen=True, slots=True)
class Decision:
    """A mode, the capabilities that brought it about, and a sentence that says so."""

    mode: Mode
    capabilities: frozenset[Capability]
    reason: str = ""


def is_visible(effect: Effect, user: User) -> bool:
    """Apply the upper bounds that depend on neither policy nor arguments."""
    return not effect.whole_server or (user.players is None and user.sources is None)


def decide(policy: Policy, reach: Reach, needs: Needs) -> Decision:
    """Decide a plan. The user's reach bounds every profile, and the strictest mode wins."""
    wanted = needs.capabilities
    if not all(map(reach.has_player, needs.players)):
        reason = "This would affect a player that your Music Assistant user may not use."
        return Decision(Mode.DENY, wanted, reason)
    if not all(map(reach.has_source, needs.sources)):
        reason = "This involves a music source that your Music Assistant user may not use."
        return Decision(Mode.DENY, wanted, reason)
    mode = policy.mode_of_all(wanted)
    deciding = frozenset(each for each in wanted if policy.mode(each) is mode)
    if mode is Mode.DENY:
        return Decision(mode, deciding, denial("This", policy, wanted))
    if needs.volume > policy.volume_ceiling:
        reason = (
            f"This would take a speaker to volume {needs.volume}, above this client's ceiling of "
            f"{policy.volume_ceiling}. Nothing changed."
        )
        return Decision(Mode.DENY, wanted, reason)
    if mode is Mode.CONFIRM:
        return Decision(mode, deciding, f"{listed(deciding)} needs a person's confirmation.")
    if needs.other_users:
        reason = f"Acting for another user ({listed(wanted)}) always needs a person's confirmation."
        return Decision(Mode.CONFIRM, wanted, reason)
    if needs.changes_access:
        reason = "Widening or transferring access always needs a person's confirmation."
        return Decision(Mode.CONFIRM, wanted, reason)
    return Decision(Mode.ALLOW, wanted)


def denial(subject: str, policy: Policy, wanted: Iterable[Capability]) -> str:
    """Say which of these capabilities a policy denies, and what can be done about it."""
    denied = listed(each for each in wanted if policy.mode(each) is Mode.DENY)
    return (
        f"{subject} needs {denied}, which this client's policy ({policy.profile}) denies. "
        "An admin can allow it in the MCP Gateway settings; retrying will not help."
    )


def listed(capabilities: Iterable[Capability]) -> str:
    """Name capabilities in a sentence."""
    return " and ".join(sorted(capabilities))
