"""Reads made on a caller's behalf: by resources, the App, the plugin's commands and the journal.

They are filtered for the caller, and true: secrets are removed only from what leaves the server.
"""

import asyncio
from collections.abc import AsyncIterator, Iterable, Mapping
from contextlib import asynccontextmanager
from dataclasses import replace
from functools import cache, partial
from random import Random

from ..errors import ConfirmationRequired, InvalidArguments, ResponseTooLarge
from ..host.interface import (
    HostError,
    Json,
    MediaRef,
    Player,
    PlaylistRow,
    Provider,
    QueueRow,
    Records,
    User,
)
from ..names.suggestions import Suggestions
from ..pace import pace
from ..policy.capabilities import QUERIES, Capability, Mode
from ..policy.reach import Reach
from ..results.result_filter import ResultFilter
from ..results.screen import screen, screen_gently
from ..results.view import View
from ..specs.families.library import LIST_TRACKS
from ..specs.families.playlists import LIST_PLAYLISTS, PLAYLIST_ROWS
from ..specs.families.queues import QUEUE_ROWS
from .bind.players import find_player
from .context import CallContext, whole_list
from .dispatch import bind_command, dispatch
from .plan import BoundStep, Plan
from .playlist_rows import visible_rows


class GateReader:
    """A `Reader`. A read needs Allow, unless its capability has just been confirmed."""

    def __init__(
        self,
        context: CallContext,
        granted: frozenset[Capability] = frozenset(),
        view: View | None = None,
        *,
        of_the_log: bool = False,
    ) -> None:
        self._context = context = context.renewed()
        self._granted = granted
        self.view = view
        self.caller = context.caller
        self.reach = context.reach
        audience = context.audience(self.reach, of_the_log=of_the_log)
        self._filter = replace(audience, scrubber=None)
        self._redaction = replace(audience, reach=Reach())

    @property
    def records(self) -> Records:
        """Typed reads of media, queues and players, made with `read`."""
        return Records(self.read)

    async def read(self, command: str, /, **arguments: Json) -> Json:
        """Run a command that changes nothing, and return its result filtered."""
        most = self._context.limits.most_rows
        async with self._reading(command, arguments) as (step, context):
            given = whole_list(step.entry.command, step.arguments, most)
            reply = await dispatch(context, step, given, 0, most)
        if reply.more:
            raise ResponseTooLarge(f"{command} gives more than {most:,} rows.")
        return await screen_gently(reply.data, self._filter)

    async def queue_rows(self, queue_id: str, limit: int) -> list[QueueRow]:
        """Read a queue's rows, decided as a listing of them is, without their full records."""
        result_filter = ResultFilter(self._filter)
        visible = cache(lambda sources: frozenset(filter(self.reach.has_source, sources)))

        def screened(row: QueueRow) -> QueueRow:
            sources = visible(row.sources)
            is_shown = sources and result_filter.text("uri", row.uri) == result_filter.admit(
                "uri", row.uri
            )
            if is_shown:
                return replace(row, sources=sources)
            return QueueRow(row.id, user_id=row.user_id, is_refill=row.is_refill)

        async with self._reading(QUEUE_ROWS, {"queue_id": queue_id}) as (_, context):
            # Binding leads a group's member to its leader's queue, and undo needs the member's own.
            rows = context.host.home.queue_rows(self.find_player(queue_id).id, limit)
        for index, row in enumerate(rows):
            await pace()
            rows[index] = screened(row)
        return rows

    async def playlist_rows(self, playlist_id: str) -> list[PlaylistRow]:
        """Read a playlist's rows, decided as a listing of them is."""
        arguments = {"item_id": playlist_id, "provider_instance_id_or_domain": "library"}
        async with self._reading(PLAYLIST_ROWS, arguments) as (_, context):
            return await visible_rows(context, playlist_id)

    async def has_hidden_playlist_rows(self, playlist_id: str) -> bool:
        """Say whether a library playlist has rows that `playlist_rows` leaves out."""
        if self.reach.sources is None:
            return False
        arguments = {"item_id": playlist_id, "provider_instance_id_or_domain": "library"}
        async with self._reading(PLAYLIST_ROWS, arguments) as (_, context):
            rows = await context.host.home.playlist_rows(playlist_id, self.caller.user, fresh=False)
        return not all(any(map(self.reach.has_source, row.sources)) for row in rows)

    def has_playlist_tasks(self, playlist_id: str) -> bool:
        """Say whether a background task that edits this library playlist has not ended."""
        return self._context.host.home.has_playlist_tasks(playlist_id)

    async def is_favorite_of_other_users(self, ref: MediaRef) -> bool:
        """Say whether a user other than the caller has marked a library item as a favourite."""
        host = self._context.host

        async def read_as(user: User, command: str, /, **arguments: Json) -> Json:
            try:
                return (await host.registry.run(command, arguments, user)).data
            except HostError:
                return None

        for user in await host.accounts.users():
            if user.id != self.caller.user.id:
                record = await Records(partial(read_as, user)).library_item(ref)
                if record and record.favorite:
                    return True
        return False

    async def has_user(self, user_id: str) -> bool:
        """Say whether an enabled user has this id."""
        return await self._context.host.accounts.get_user(user_id) is not None

    async def playlist_ids(self, name: str) -> list[str]:
        """Return the library ids of the playlists with this name."""
        found = await self.read(LIST_PLAYLISTS, search=name)
        named = (each for each in found if each["name"].strip() == name.strip())
        return list(dict.fromkeys(str(each["item_id"]) for each in named))

    async def library_tracks(self, uris: Iterable[str]) -> set[str]:
        """Return at little cost the URIs that are certainly visible library tracks."""
        sees_all = self.reach.sources is None and self.allows(Capability.QUERY_LIBRARY)
        return await self._context.host.home.library_tracks(uris) if sees_all else set()

    async def resolve_identities(self, uris: Iterable[str]) -> dict[str, str]:
        """Map each URI to a value that is equal for all URIs of one item."""
        try:
            return await self._context.host.home.resolve_identities(uris)
        except HostError as error:
            raise self._context.explain(error) from None

    def for_deciding(self) -> GateReader:
        """Return a reader that may run any query that MA lets the user run."""
        return GateReader(self._context, QUERIES)

    async def suggestions(self) -> Suggestions:
        """Begin a search of the name index, decided as a listing of the library is."""
        async with self._reading(LIST_TRACKS, {}) as (_, context):
            context.services.names.start()
            return Suggestions(context.services.names, self.reach.has_source)

    def accepts(self, command: str, parameter: str | None = None) -> bool:
        """Say whether this server has the command, and the parameter, for this user."""
        entry = self._context.services.catalog.find(command, self.caller.user)
        return entry is not None and (
            parameter is None or any(each.name == parameter for each in entry.command.parameters)
        )

    def allows(self, capability: Capability) -> bool:
        """Say whether a read that needs this capability would go through."""
        policy = self._context.services.identifier.policy_now(self.caller)
        return capability in self._granted or policy.mode(capability) is Mode.ALLOW

    def players(self) -> Mapping[str, Player]:
        """Return the players within reach, naming no leader, member or queue that is not."""
        if self.reach.players is None:
            return self._now().all_players
        return {key: self._without_hidden(each) for key, each in self._now().players.items()}

    def providers(self) -> Mapping[str, Provider]:
        """Return the providers within reach, by instance id."""
        return self._now().providers

    def find_player(self, name_or_id: str | None) -> Player:
        """Resolve a name or id; None means the default player, else the one playing or paused."""
        return self._without_hidden(find_player(self._now(), name_or_id))

    def random(self, purpose: str = "") -> Random:
        """Return a new generator, seeded by the call and the purpose."""
        return Random(f"{self._context.seed}/{purpose}")  # noqa: S311 - it picks music, not secrets

    def link(self, ref: MediaRef) -> str | None:
        """Return the address of an item's page in MA's own interface, if it has one."""
        host = self._context.host
        path = host.home.interface_path(ref)
        base = host.web.external_url or host.web.base_url
        return f"{base.rstrip('/')}/{path.lstrip('/')}" if path else None

    def screen(self, data: Json) -> Json:
        """Filter data that did not come from `read`."""
        return screen(data, self._filter)

    async def redact(self, data: Json) -> Json:
        """Remove secrets from data on its way out."""
        return await screen_gently(data, self._redaction)

    def scrub(self, text: str) -> str:
        """Remove secrets from text."""
        return ResultFilter(self._redaction).text("", text)

    def _now(self) -> CallContext:
        return self._context.renewed(self.reach)

    @asynccontextmanager
    async def _reading(
        self, command: str, arguments: Json
    ) -> AsyncIterator[tuple[BoundStep, CallContext]]:
        """Bind and decide a read, and bound the block that makes it."""
        try:
            async with asyncio.timeout(self._context.limits.command_timeout):
                step, context = await bind_command(self._now(), command, arguments, self._granted)
                self._require_allowed(Plan(step, context.reach))
                yield step, context
        except (HostError, TimeoutError) as error:
            raise self._context.explain(error) from None

    def _require_allowed(self, plan: Plan) -> None:
        command = plan.call.command
        if not plan.only_reads:
            raise InvalidArguments(f"{command} is not a plain read with these arguments.")
        decision = self._context.decide(command, plan.reach, plan.needs, self._granted)
        if decision.mode is Mode.CONFIRM:
            self._context.services.audit.record(
                self.caller,
                command,
                decision.capabilities,
                Mode.CONFIRM,
                "confirmation.unsupported",
            )
            raise ConfirmationRequired(
                f"{decision.reason} This read cannot ask for one: call {command} with call_tool, "
                "or have an admin set it to Allow in the MCP Gateway settings."
            )

    def _without_hidden(self, player: Player) -> Player:
        def shown(linked: str | None) -> str | None:
            return linked if linked and self.reach.has_player(linked) else None

        return replace(
            player,
            leader=shown(player.leader),
            queue_id=shown(player.queue_id),
            members=tuple(filter(shown, player.members)),
        )
