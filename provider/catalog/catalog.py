"""The live registry as each caller sees it: look-ups, search, browsing and schemas."""

import asyncio
from collections.abc import Collection, Iterable

from rapidfuzz import fuzz, process

from ..errors import CatalogChanged, NotFoundOrForbidden
from ..host.interface import CommandRegistry, Json, User
from ..pace import pace
from ..policy.capabilities import Mode
from ..policy.decision import denial
from ..policy.profiles import Policy
from ..text.quoting import quoted
from . import schemas
from .entry import PREFIX, Entry, bare_name
from .paging import MAX_QUERY, Page
from .search import SearchIndex
from .snapshot import RegistrySnapshot

_MAX_SUGGESTIONS = 3
_NOTHING_MATCHED = (
    "No command matched. This searches commands, not music: describe the action in a few English "
    "words, or send no query to list every command. The same query will find nothing again."
)


class Catalog:
    """MA's commands. A change in the registry shows on the next call."""

    def __init__(self, registry: CommandRegistry) -> None:
        self._registry = registry
        self._snapshot: RegistrySnapshot | None = None
        self._snapshots = 0

    def find(self, name: str, user: User) -> Entry | None:
        """Return a command that is within the user's upper bounds. Policy is not applied."""
        return self._current().find(bare_name(name), user)

    async def names(self, user: User, policy: Policy) -> list[str]:
        """Return the bare name of each command that the caller may call, alphabetically."""
        return list((await self._current().view(user, policy)).modes)

    async def unknown(self, name: str, user: User, policy: Policy) -> NotFoundOrForbidden:
        """Return the error for a name that `find` refused. It never tells why."""
        snapshot = self._current()
        view = await snapshot.view(user, policy)
        wanted = bare_name(name)[:MAX_QUERY]
        close = await asyncio.to_thread(_suggestions, wanted, view.modes, await snapshot.index())
        nearest = f" Nearest: {', '.join(close)}." if close else ""
        shown = quoted(bare_name(name))
        return NotFoundOrForbidden(
            f"No command {shown} is available.{nearest} Find one with search_tools."
        )

    async def search(
        self,
        user: User,
        policy: Policy,
        *,
        query: Json = None,
        cursor: Json = None,
        limit: Json = None,
        include_top_schema: Json = False,
    ) -> Json:
        """Return the result of search_tools, from the values as the client sent them."""
        page = Page.parse(query, cursor, limit, include_top_schema)
        snapshot = self._current()
        view = await snapshot.view(user, policy)
        if page.revision not in (None, view.revision):
            raise CatalogChanged(
                "The commands or this client's permissions have changed since that cursor was "
                "made. Start again without it."
            )
        ranked: Iterable[str] = view.modes
        if page.query:
            ranked = (await snapshot.index()).rank(page.query)
        names = [name for name in ranked if name in view.modes]
        entries = list(filter(None, map(snapshot.entry, names[page.offset :][: page.limit])))
        items = []
        for each in entries:
            await pace()
            items.append(_item(each, view.modes[each.name], bool(page.query)))
        if page.with_schema and items:
            items[0]["schema"] = await self._described(entries[0], user, policy)
        result = {
            "mode": "search" if page.query else "catalog",
            "items": items,
            "total": len(names),
            "next_cursor": page.next_cursor(len(names), view.revision),
            "catalog_revision": view.revision,
        }
        best = next((name for name in ranked if name in view.modes or name in view.denied), "")
        if not page.offset and best in view.denied and (entry := snapshot.entry(best)):
            result["hint"] = denial(
                "The best match is not listed. It", policy, entry.effect.capabilities
            )
        elif not names:
            result["hint"] = _NOTHING_MATCHED if page.query else "This client may call nothing."
        return result

    async def describe(self, name: str, user: User, policy: Policy) -> Json:
        """Return the result of get_tool_schema."""
        entry = self.find(name, user)
        if entry is None:
            raise await self.unknown(name, user, policy)
        if policy.mode_of_all(entry.effect.capabilities) is Mode.DENY:
            raise NotFoundOrForbidden(denial(entry.name, policy, entry.effect.capabilities))
        return await self._described(entry, user, policy)

    def input_schema(self, entry: Entry, user: User) -> Json:
        """Return the schema of a command's arguments, as this user may send them."""
        return schemas.input_schema(entry, may_impersonate=self._registry.may_impersonate(user))

    def stats(self) -> Json:
        """Return figures for a health report."""
        snapshot = self._current()
        return {
            "registered_commands": len(snapshot.commands),
            "registry_changes": self._snapshots - 1,
            "search_index_built": snapshot.is_indexed,
        }

    def _current(self) -> RegistrySnapshot:
        commands = self._registry.commands()
        if self._snapshot is None or self._snapshot.commands is not commands:
            self._snapshot = RegistrySnapshot(self._registry, commands)
            self._snapshots += 1
        return self._snapshot

    async def _described(self, entry: Entry, user: User, policy: Policy) -> Json:
        effect = entry.effect
        described = {
            "name": PREFIX + entry.name,
            "kind": "ma_api",
            "command": entry.name,
            "description": entry.description,
            "inputSchema": self.input_schema(entry, user),
            "requiredScope": " or ".join(entry.command.scopes) or None,
            "allowImpersonation": entry.command.allows_impersonation,
            "annotations": {
                "readOnlyHint": effect.only_reads,
                "destructiveHint": effect.destructive,
                "idempotentHint": effect.only_reads,
            },
            "policy_mode": policy.mode_of_all(effect.capabilities).value,
            "outputSchema": schemas.envelope_schema(),
        }
        # Resolving the types of a dozen models takes longer than the event loop can spare.
        if returns := await asyncio.to_thread(schemas.data_schema, entry):
            described["dataSchema"] = returns
        return described


def _item(entry: Entry, mode: Mode, is_ranked: bool) -> dict[str, Json]:
    item = {"name": PREFIX + entry.name, "policy_mode": mode.value}
    if is_ranked:
        item |= {"description": entry.summary, "signature": entry.signature}
    return item


def _suggestions(name: str, offered: Collection[str], index: SearchIndex) -> list[str]:
    """Return names that are spelled almost alike, then those that share its words."""
    alike = process.extract(name.lower(), list(offered), scorer=fuzz.ratio, score_cutoff=85)
    related = (each for each in index.rank(name) if each in offered)
    return list(dict.fromkeys([*(each for each, _, _ in alike), *related]))[:_MAX_SUGGESTIONS]
