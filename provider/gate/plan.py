"""A call after binding: exactly what would run, and what that needs."""

import hashlib
from dataclasses import dataclass, field, replace
from functools import reduce

import orjson

from ..catalog.entry import Entry
from ..host.interface import Json, MediaRef, User
from ..policy.capabilities import Capability
from ..policy.decision import Needs
from ..policy.reach import Reach
from ..specs.spec import Spec
from .own import Proposal


@dataclass(frozen=True, slots=True)
class Loss:
    """Something that a step would destroy, and the capability that deleting it needs."""

    capability: Capability
    text: str
    may_be_undone: bool = False  # it is no loss if the journal covers the step


@dataclass(slots=True)
class BoundStep:
    """One command with its arguments resolved. Binding fills it in; later steps only read it."""

    entry: Entry
    arguments: dict[str, Json]
    needs: Needs
    asked: tuple[str, dict[str, Json]]  # the command and arguments before binding
    acting_as: User | None = None
    media: list[MediaRef] = field(default_factory=list)  # the items that it names
    room_names: list[str] = field(default_factory=list)  # in a planner's `player`, as given
    target_player_id: str | None = None  # the result of the spec's `target_query`
    volume_step: int = 0  # MA's `volume_step` setting, read only under a ceiling
    web_hosts: set[str] = field(default_factory=set)  # resolved only once it is allowed to run
    secret_keys: frozenset[str] = frozenset()  # of the settings that it reads or writes
    loses: list[str] = field(default_factory=list)  # what it destroys that undo cannot bring back

    @property
    def command(self) -> str:
        """The command's bare name."""
        return self.entry.name

    @property
    def spec(self) -> Spec:
        """What the command is."""
        return self.entry.spec

    @property
    def digest(self) -> str:
        """What answers, cursors and idempotency keys are bound to."""
        return digest(*self.asked)

    def need(self, capability: Capability) -> None:
        """Add a capability."""
        self.needs = replace(self.needs, capabilities=self.needs.capabilities | {capability})


@dataclass(frozen=True, slots=True)
class Plan:
    """The bound call and, if its command is a planner, the steps that it proposed."""

    call: BoundStep
    reach: Reach
    proposal: Proposal | None = None
    proposed: tuple[BoundStep, ...] = ()
    # For an own report: the other capabilities under which it may have read.
    could_read: frozenset[Capability] | None = None

    @property
    def command(self) -> str:
        """The command that was called."""
        return self.call.asked[0]

    @property
    def steps(self) -> tuple[BoundStep, ...]:
        """What would run."""
        return (self.call,) if self.proposal is None else self.proposed

    @property
    def needs(self) -> Needs:
        """What all of it needs together."""
        return reduce(lambda needs, step: needs | step.needs, self.proposed, self.call.needs)

    @property
    def shows_the_log(self) -> bool:
        """Whether its result may hold lines of MA's log."""
        return self.call.spec.shows_log or Capability.DEBUG_LOGS in self.call.needs.capabilities

    @property
    def only_reads(self) -> bool:
        """Whether running it twice is as good as once."""
        call = self.call
        added = call.needs.capabilities - call.entry.effect.capabilities
        return call.entry.effect.only_reads and all(each.only_reads for each in added)


def digest(*parts: Json) -> str:
    """Fingerprint JSON data, whatever the order of its keys."""
    return hashlib.sha256(orjson.dumps(parts, option=orjson.OPT_SORT_KEYS)).hexdigest()
