"""The context of one call: its caller, and access to MA, the policy and the audit trail."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property, partial

from ..catalog.entry import Entry, bare_name
from ..errors import GatewayError, NotFoundOrForbidden
from ..host.interface import Command, HostError, Json, MediaRecord, Player, Provider, Records, User
from ..identity.caller import Caller
from ..pace import pace
from ..policy.capabilities import Capability, Mode
from ..policy.decision import Decision, Needs, decide
from ..policy.reach import Reach
from ..results.result_filter import Audience
from ..results.scrub import LogScrubber
from ..results.visibility import is_hidden
from .failures import explain
from .services import GateServices


class CallContext:
    """Who calls, what they can reach, and the seed of their call's random choices.

    It keeps its first look at the players and providers, so that one stage of a call sees one
    state. `renewed` gives the context for the next stage.
    """

    def __init__(
        self, services: GateServices, caller: Caller, seed: int = 0, reach: Reach | None = None
    ) -> None:
        self.services = services
        self.host = services.host
        self.limits = services.limits
        self.caller = caller
        self.seed = seed
        self._narrowed = reach

    def renewed(self, reach: Reach | None = None) -> CallContext:
        """Return the same call with a fresh look, within this reach or else the caller's own."""
        return CallContext(self.services, self.caller, self.seed, reach)

    @cached_property
    def reach(self) -> Reach:
        """The players and sources that the call may touch."""
        user = self.caller.user
        # Most users have no limit, and listing the providers is not free.
        return self._narrowed or Reach.of(user, {} if user.sources is None else self.all_providers)

    @cached_property
    def all_players(self) -> Mapping[str, Player]:
        """Every player, within reach or not."""
        return self.host.home.players()

    @cached_property
    def all_providers(self) -> Mapping[str, Provider]:
        """Every provider, within reach or not."""
        return self.host.home.providers()

    @cached_property
    def players(self) -> dict[str, Player]:
        """The players within reach."""
        return {key: each for key, each in self.all_players.items() if self.reach.has_player(key)}

    @cached_property
    def providers(self) -> dict[str, Provider]:
        """The providers within reach."""
        return {key: each for key, each in self.all_providers.items() if self.reach.has_source(key)}

    @property
    def records(self) -> Records:
        """Unfiltered reads from MA, as the user. What it does not have is None or empty."""
        return Records(partial(self._look_up, self.caller.user))

    @property
    def server_records(self) -> Records:
        """The same with what MA would keep from the user: for deciding, never for showing."""
        return Records(partial(self._look_up, None))

    def may_read(self, capability: Capability) -> bool:
        """Say whether names of this kind may appear in messages and previews."""
        return self.caller.policy.may_use(capability)

    def hides(self, item: MediaRecord) -> bool:
        """Say whether an item is only on sources that are out of reach."""
        return is_hidden(item.raw, self.reach)

    async def find(self, name: str) -> Entry:
        """Find a command. Hard-denied and out-of-scope ones look like unknown ones."""
        await pace()  # A planner may propose thousands of steps, each of which is bound from here.
        catalog, caller = self.services.catalog, self.caller
        entry = catalog.find(name, caller.user)
        if entry is None:
            bare = bare_name(name)
            self.audit_denial(bare if bare in self.host.registry.commands() else "unknown")
            raise await catalog.unknown(name, caller.user, caller.policy)
        return entry

    def decide(
        self, command: str, reach: Reach, needs: Needs, granted: frozenset[Capability] = frozenset()
    ) -> Decision:
        """Decide on the current policy. A denial is audited and raised.

        :param granted: Reading capabilities that count as allowed, as a `GateReader` has them.
        """
        policy = self.services.identifier.policy_now(self.caller)
        if granted:
            policy = replace(policy, allowed=policy.allowed | granted)
        decision = decide(policy, reach, needs)
        if decision.mode is Mode.DENY:
            self.audit_denial(command, decision.capabilities)
            raise NotFoundOrForbidden(decision.reason)
        return decision

    def audit_denial(self, command: str, capabilities: Iterable[Capability] = ()) -> None:
        """Record that the call was refused."""
        self.services.audit.denial(self.caller, command, capabilities)

    def audience(self, reach: Reach, *, of_the_log: bool = False) -> Audience:
        """Return what results are filtered and redacted by."""
        home = self.host.home
        scrubber = LogScrubber(home.secrets()) if of_the_log else self.services.scrubber
        return Audience(reach, scrubber, home.players, home.providers)

    def explain(self, error: Exception, *, changing: bool = False) -> GatewayError:
        """Turn any failure into an error that the client may read."""
        return explain(error, self.services.scrubber, changing=changing)

    async def _look_up(self, user: User | None, command: str, /, **arguments: Json) -> Json:
        registry, most = self.host.registry, self.limits.most_rows
        if known := registry.commands().get(command):
            arguments = whole_list(known, arguments, most)
        try:
            reply = await registry.run(command, arguments, user, count=most)
        except HostError as error:
            if error.kind in ("unavailable", "failed"):
                raise
            return None
        return reply.data


def whole_list(command: Command, arguments: Mapping[str, Json], most: int) -> dict[str, Json]:
    """Ask for all of a paged list, unless a limit is given: MA would stop at 500 rows, unsaid."""
    is_paged = {"limit", "offset"} <= {parameter.name for parameter in command.parameters}
    return {"limit": most + 1, **arguments} if is_paged else dict(arguments)
