"""What a command of the plugin's own looks like to the gate.

A report only reads. A planner reads and then proposes steps, which the gate binds, decides,
confirms once and runs: it can do nothing that its steps could not.

Both are async functions, declared with `own_report` or `own_planner` anywhere under `commands/`.
The first parameter is the `Reader`; the others, annotated and described in the docstring, are the
command's own, and arrive validated, with players resolved to ids.
"""

from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Protocol

from ..errors import GatewayError
from ..host.interface import Json, MediaRef, Player, PlaylistRow, Provider, QueueRow, Records
from ..identity.caller import Caller
from ..names.suggestions import Suggestions
from ..policy.capabilities import Capability
from ..policy.own_commands import DECLARED, Everyday, OwnCommand
from ..policy.reach import Reach
from ..results.view import View


class Reader(Protocol):
    """Read access through the gate, as one caller."""

    @property
    def caller(self) -> Caller:
        """Who is reading."""

    @property
    def reach(self) -> Reach:
        """The players and sources that they may see."""

    @property
    def view(self) -> View | None:
        """How the reply will be paged, for a report that cuts its own; None if it will not be."""

    @property
    def records(self) -> Records:
        """Typed reads of media, queues and players, made with `read`."""

    async def read(self, command: str, /, **arguments: Json) -> Json:
        """Run a command that changes nothing, and return MA's shape, filtered but not redacted.

        A list comes whole, or is refused past 10,000 rows: page with `limit` and `offset`.
        """

    async def queue_rows(self, queue_id: str, limit: int) -> list[QueueRow]:
        """Read a queue's rows cheaply. A hidden row has only its id."""

    async def playlist_rows(self, playlist_id: str) -> list[PlaylistRow]:
        """Read all of a library playlist cheaply, as it is now. Hidden rows are left out."""

    async def has_hidden_playlist_rows(self, playlist_id: str) -> bool:
        """Say whether a library playlist has rows that `playlist_rows` leaves out."""

    def has_playlist_tasks(self, playlist_id: str) -> bool:
        """Say whether a background task that edits this library playlist has not ended."""

    async def is_favorite_of_other_users(self, ref: MediaRef) -> bool:
        """Say whether a user other than the caller has marked a library item as a favourite."""

    async def has_user(self, user_id: str) -> bool:
        """Say whether an enabled user has this id."""

    async def playlist_ids(self, name: str) -> list[str]:
        """Return the library ids of the playlists with this name."""

    async def library_tracks(self, uris: Iterable[str]) -> set[str]:
        """Return at little cost the URIs that are certainly visible library tracks."""

    async def resolve_identities(self, uris: Iterable[str]) -> dict[str, str]:
        """Map each URI to a value that is equal for all URIs of one item."""

    def for_deciding(self) -> Reader:
        """Return a reader that may run any query that MA lets the user run.

        It is for a command's own checks. What it reads must not reach the client.
        """

    async def suggestions(self) -> Suggestions:
        """Begin a search of the name index, decided as a listing of the library is."""

    def accepts(self, command: str, parameter: str | None = None) -> bool:
        """Say whether this server has the command, and the parameter, for this user."""

    def allows(self, capability: Capability) -> bool:
        """Say whether a read that needs this capability would go through."""

    def players(self) -> Mapping[str, Player]:
        """Return the players within reach, by id."""

    def providers(self) -> Mapping[str, Provider]:
        """Return the providers within reach, by instance id."""

    def find_player(self, name_or_id: str | None) -> Player:
        """Resolve a name or id; None means the default player, else the one playing or paused."""

    def random(self, purpose: str = "") -> Random:
        """Return a new generator, seeded by the call and the purpose.

        Every call has a fresh seed, which it keeps when it is planned again after a confirmation
        or a wait. So the plan that runs is the plan that was shown.
        """

    def link(self, ref: MediaRef) -> str | None:
        """Return the address of an item's page in MA's own interface, if it has one."""

    def screen(self, data: Json) -> Json:
        """Filter data that did not come from `read`; None if all of it is hidden."""

    async def redact(self, data: Json) -> Json:
        """Remove secrets from data on its way out. The gate does this for a command's reply."""

    def scrub(self, text: str) -> str:
        """Remove secrets from text. Safe to call from a worker thread."""


@dataclass(frozen=True, slots=True)
class Created:
    """An argument that stands for the value of `key` in what an earlier step returns."""

    step: int
    key: str = "item_id"


@dataclass(frozen=True, slots=True)
class RowSelection:
    """The playlist rows that a step removes or moves, located just before it runs.

    :param uris: The URI at each position. MA refuses the step if one differs.
    """

    positions: list[int]
    uris: list[str]
    to_position: int | None = None

    def to_arguments(self, positions_parameter: str) -> dict[str, Json]:
        """Return the arguments that replace the planned ones."""
        target = {} if self.to_position is None else {"to_position": self.to_position}
        return {positions_parameter: self.positions, "uris": self.uris} | target


@dataclass(frozen=True, slots=True)
class OwnQueue:
    """A `queue_id` that means a player's own queue, since earlier steps take it out of a group."""

    player_id: str


@dataclass(frozen=True, slots=True)
class Step:
    """One MA command in a plan.

    :param check: Runs just before the step, with the results so far. It raises a GatewayError to
        stop the plan, returns False to skip this step alone, or returns the rows to act on.
    :param tolerates_error: Runs if the step fails, and returns True to count it as done.
    :param optional: If the step fails, carry on with the next.
    :param alongside: It runs at the same time as the step before it.
    """

    command: str
    arguments: Mapping[str, Json]
    check: Callable[[Reader, Sequence[StepResult]], Awaitable[bool | RowSelection]] | None = None
    optional: bool = False
    alongside: bool = False
    tolerates_error: Callable[[Reader, Sequence[StepResult]], Awaitable[bool]] | None = None


@dataclass(frozen=True, slots=True)
class StepResult:
    """How a step went. `settled` is False if the expected state never came, or work goes on."""

    data: Json = None
    error: GatewayError | None = None
    skipped: bool = False
    settled: bool = True


@dataclass(frozen=True, slots=True)
class Proposal:
    """A planner's answer. With no steps, nothing is confirmed and only the report runs.

    :param preview: What will happen, in the user's words, as a sentence without its full stop.
    :param report: Builds the reply from the results of the steps that were reached, failed ones
        included. It raises a GatewayError if the command as a whole failed.
    :param locks: More keys to hold while it runs, besides those of what its steps change.
    :param is_undo: It takes a change back, so a further undo passes over it.
    :param rolls_back: If a required step fails, the gate restores the journal's snapshots,
        provided that this needs no further confirmation.
    """

    preview: str
    report: Callable[[Reader, Sequence[StepResult]], Awaitable[Json]]
    steps: Sequence[Step] = field(default_factory=tuple)
    locks: Sequence[str] = ()
    is_undo: bool = False
    rolls_back: bool = False


def own_report[F: Callable[..., Awaitable[Json]]](
    name: str,
    *capabilities: Capability,
    scope: str,
    everyday: Everyday | None = None,
    whole_server: bool = False,
) -> Callable[[F], F]:
    """Declare a function or method as a command that only reads. `OwnCommand` has the terms."""

    def declare(function: F) -> F:
        needs = frozenset(capabilities)
        DECLARED[name] = OwnCommand(
            name, function, scope, needs, whole_server=whole_server, everyday=everyday
        )
        return function

    return declare


def own_planner[F: Callable[..., Awaitable[Proposal]]](
    name: str, *capabilities: Capability, scope: str, everyday: Everyday | None = None
) -> Callable[[F], F]:
    """Declare a function or method as a command that proposes steps."""

    def declare(function: F) -> F:
        needs = frozenset(capabilities)
        DECLARED[name] = OwnCommand(
            name, function, scope, needs, is_planner=True, everyday=everyday
        )
        return function

    return declare


@dataclass(frozen=True, slots=True)
class Change:
    """A bound step, as the undo journal sees it: MA's command name and arguments."""

    command: str
    arguments: Mapping[str, Json]
    is_final: bool = False  # it destroys something that no snapshot holds
    acting_user_id: str | None = None  # the user that the step impersonates


@dataclass(frozen=True, slots=True)
class Action:
    """One call that is about to change something.

    :param players: Those that the summary may name.
    :param sources: Those whose music the summary may name; None for any.
    :param too_loud: The speakers that the gate may turn down to the ceiling on the way.
    """

    command: str
    summary: str
    changes: Sequence[Change]
    capabilities: frozenset[Capability]
    players: frozenset[str]
    sources: frozenset[str] | None
    is_undo: bool = False
    too_loud: frozenset[str] = frozenset()


class Recording(Protocol):
    """The journal's entry for a running call. Unless it is finished, it counts as interrupted."""

    @property
    def undo_id(self) -> str | None:
        """The id that takes the change back; None if there is nothing that could be."""

    async def plan_rollback(self, reader: Reader) -> list[Step]:
        """Return the steps that restore the state before the call; none if nothing changed."""

    async def finish(
        self, reader: Reader, results: Sequence[StepResult], *, is_deferred: bool
    ) -> None:
        """Note the state afterwards.

        :param is_deferred: The reply was sent earlier, so the entry is the only report left.
        """

    def close(self) -> None:
        """Note that the call no longer runs."""


class Recorder(Protocol):
    """The undo journal. Its reader may run any query that MA lets the user run."""

    async def covers(self, reader: Reader, change: Change) -> bool:
        """Say whether this change could be taken back."""

    async def list_unrestorable(self, reader: Reader, changes: Sequence[Change]) -> list[str]:
        """Name what these covered changes remove and their undo could not restore."""

    async def begin(self, reader: Reader, action: Action) -> Recording:
        """Open an entry with the state before. It is on disk before anything is removed."""

    def interruptions(self, reader: Reader) -> str | None:
        """Offer to undo the changes that were cut short, once to each client."""
