"""A playlist with its tracks, or the fact that it does not exist."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self

from ...errors import ExecutionFailed, GatewayError
from ...gate.own import Created, Reader, Step
from ...gate.playlist_rows import MOST_NAMED, absent, match_rows
from ...host.interface import HOUSEHOLD_ACCESS, Json, MediaRecord, PlaylistAccess, PlaylistRow
from ...policy.capabilities import Capability
from ...policy.urls import web_host
from ...text.quoting import counted, quoted, series
from .. import playlist_editor as editor
from ..playlist_editor import Edit
from . import media
from .playlist_access import get_restorable_access
from .playlist_intent import find_foreign_additions, revert_own_changes
from .snapshot import Intent, Restoration, Snapshot

# Every track that changes position is removed and added again, which a service may throttle.
_MOST_MOVED_ON_A_SERVICE = 100


@dataclass(frozen=True, kw_only=True)
class Playlist(Snapshot):
    """One playlist. With no id, it is one of that name that is yet to be made, or deleted.

    A journal of 1.1.0 or earlier has no `access`, `identities` or `details`.
    """

    kind: Literal["playlist"] = "playlist"
    name: str
    id: str | None = None
    namesakes: list[str] = field(default_factory=list)  # other playlists of that name
    builtin_id: str | None = None
    editable: bool = True
    favourite: bool = False
    shared: bool = False  # others can see it
    access: PlaylistAccess | None = None
    details: dict[str, Any] = field(default_factory=dict)  # artwork and description, as an update
    uris: list[str] = field(default_factory=list)
    identities: list[str] = field(default_factory=list)  # by row; empty where it equals the URI
    positions: list[int] = field(default_factory=list)
    unavailable: list[str] = field(default_factory=list)
    origins: media.Origins = field(default_factory=list)
    is_half_created: bool = False  # an undo created it again and stopped, perhaps before `access`

    @classmethod
    async def take(cls, reader: Reader, playlist_id: str) -> Self | None:
        """Look at a playlist in the library."""
        record = await media.library_item(reader, f"library://playlist/{playlist_id}")
        if record is None:
            return None
        own = [each.item_id for each in record.copies if each.domain == "builtin"]
        editable = record.is_editable and not record.is_dynamic
        rows = await reader.playlist_rows(playlist_id) if editable else []
        return cls(
            name=record.name,
            id=record.item_id,
            builtin_id=own[0] if own else None,
            editable=editable,
            favourite=bool(record.favorite),
            shared=record.access is None or record.access.is_shared,
            access=record.access,
            details=_get_details(record) if own else {},
            unavailable=[row.uri for row in rows if not row.available],
            origins=media.origins_of(record) + sorted(map(list, {row.sources for row in rows})),
        )._with_rows(rows)

    @classmethod
    async def absent(cls, reader: Reader, name: str) -> Self:
        """Note that a playlist does not exist, and which others it must not be mistaken for."""
        return cls(name=name, namesakes=await reader.playlist_ids(name))

    @property
    def key(self) -> str:
        """Which playlist this is."""
        return f"playlist {self.id}" if self.id else f"playlist called {self.name}"

    def is_visible(self, reader: Reader) -> bool:
        """Say whether the reader may know of the playlist and of every track."""
        return reader.allows(Capability.QUERY_LIBRARY) and media.within_reach(reader, self.origins)

    async def again(self, reader: Reader) -> Self:
        """Look at the playlist now. One that did not exist is looked for by its name."""
        if self.id:
            return await self.take(reader, self.id) or await self.absent(reader, self.name)
        ids = [each for each in await reader.playlist_ids(self.name) if each not in self.namesakes]
        found = [playlist for each in ids if (playlist := await self.take(reader, each))]
        return min(found, key=lambda playlist: playlist.is_foreign(reader), default=self)

    def is_foreign(self, reader: Reader) -> bool:
        """Say whether a user other than the caller owns it."""
        return self.access is not None and self.access.owner not in (None, reader.caller.user.id)

    def difference(self, now: Self) -> str | None:
        """Compare existence, name, owner and tracks."""
        if (self.id is None) != (now.id is None):
            return f"{self._label} {'exists' if now.id else 'is gone'}"
        if self.name != now.name:
            return f"{self._label} is now called {quoted(now.name)}"
        if (
            self.id == now.id
            and self.access
            and now.access
            and self.access.owner != now.access.owner
        ):
            return f"{self._label} has another owner"
        rows, current = self._get_rows(), now._get_rows()
        if len(rows) == len(current) and not any(
            set(row.uris).isdisjoint(other.uris) for row, other in zip(rows, current, strict=True)
        ):
            return None
        then, later = ([row.identity for row in each] for each in (rows, current))
        return f"{self._label} {media.list_difference(then, later)}"

    async def exclude_foreign_changes(self, reader: Reader, after: Self, intent: Intent) -> Self:
        """Keep the rows that others added, removed or moved while the call ran."""
        if after.id is None and (intent.adding or intent.removing):
            return after  # Another user has deleted the edited playlist, or made it private.
        # The rows of a playlist that MA fills by its own rules are not known beforehand.
        if after.id is None or (self.id is None and not intent.adding):
            return self
        rows, after_rows = self._get_rows(), after._get_rows()
        matches = match_rows(after_rows, rows)
        added = [row for row, match in zip(after_rows, matches, strict=True) if match is None]
        foreign = added and await find_foreign_additions(
            reader, after.id, added, intent, is_builtin=after.builtin_id is not None
        )
        if (goal := revert_own_changes(rows, after_rows, foreign, intent)) == rows:
            return self
        base = self if self.id else after
        origins = self.origins + [each for each in after.origins if each not in self.origins]
        return replace(base, origins=origins)._with_rows(_renumber_rows(goal))

    async def prepare_retry(self, reader: Reader, expected: Self, now: Self) -> Self:
        """Keep the rows that others added while the failed undo ran."""
        intent = Intent([row.identity for row in expected._get_rows()], None, moves_rows=True)
        goal = await self.exclude_foreign_changes(reader, now, intent)
        return replace(goal, is_half_created=True) if now.id and not expected.id else goal

    async def restore(self, reader: Reader, now: Self, first_step: int) -> Restoration[Self]:
        """Delete, recreate or edit the playlist, whatever it holds now."""
        if self.id is None:
            text = f"delete {self._label} ({counted(len(now.uris), 'track')})"
            return Restoration(text, [editor.deletion(now.id)] if now.id else [], self.difference)
        playlist = now.id and await media.library_item(reader, f"library://playlist/{now.id}")
        if not playlist:
            return await self._recreate(reader, first_step)
        old = await reader.playlist_rows(playlist.item_id)
        expected, caveats = await self._get_restorable_rows(reader, old)
        steps = []
        if self.is_half_created:
            access, access_caveats = await self._get_access(reader)
            caveats += access_caveats
            if access and access != now.access:
                steps.append(editor.build_access_step(playlist.item_id, access))
        edit = editor.replacement(reader, playlist, old, expected)
        if edit.set_aside and not _may_set_aside(reader, playlist, edit):
            edit = editor.in_any_order(edit.old, expected)
            caveats.append("the earlier order does not come back")
        caveats += _describe_repeats(len(expected) - len(edit.result))
        counts = {"put back": len(edit.new), "removed": len(edit.old + edit.new) - len(edit.result)}
        summary = ", ".join(f"{number} {verb}" for verb, number in counts.items() if number)
        steps += await editor.steps_for(
            reader, playlist, edit, first_step + len(steps), skips_missing=True
        )
        return Restoration(
            f"restore {self._label} to {counted(len(edit.result), 'track')} "
            f"({summary or 'in the earlier order'})",
            steps,
            replace(self, access=None)._with_rows(edit.result).difference,
            caveats,
        )

    @property
    def _label(self) -> str:
        return f"the playlist {quoted(self.name)}"

    def _get_rows(self) -> list[PlaylistRow]:
        identities = self.identities or [""] * len(self.uris)
        positions = self.positions or range(1, len(self.uris) + 1)
        return [
            PlaylistRow(position, uri, canonical_uri=identity)
            for position, uri, identity in zip(positions, self.uris, identities, strict=True)
        ]

    def _with_rows(self, rows: list[PlaylistRow]) -> Self:
        return replace(
            self,
            uris=[row.uri for row in rows],
            identities=[row.canonical_uri for row in rows],
            positions=[row.position for row in rows],
        )

    async def _get_restorable_rows(
        self, reader: Reader, current: list[PlaylistRow]
    ) -> tuple[list[PlaylistRow], list[str]]:
        """Return the rows that are in `current` or can be added, and a caveat for the others."""
        identities = await reader.resolve_identities(self.uris)
        # The stored identity still finds a file that has moved, if the library followed it.
        rows = [
            replace(row, position=0, canonical_uri=identity)
            if (identity := identities[row.uri]) != row.uri
            else replace(row, position=0)
            for row in self._get_rows()
        ]
        missing = absent(rows, current)
        lost = await editor.find_unaddable(reader, missing)
        providers, unavailable = reader.providers(), set(self.unavailable)
        for row in missing:
            provider = providers.get(row.identity.partition("://")[0])
            if provider and not provider.available:
                if provider.enabled and row.uri not in unavailable:
                    raise ExecutionFailed(
                        f"Nothing was undone, as the source {quoted(provider.name)} is "
                        "unavailable. Retry once it is back."
                    )
                lost.append(row)
        if not lost:
            return rows, []
        names = (quoted(row.uri.partition("://")[2].partition("/")[2]) for row in lost)
        caveat = (
            f"Music Assistant cannot find {len(lost)} of the items ({series(names, MOST_NAMED)})"
        )
        return absent(rows, lost), [caveat]

    async def _get_access(self, reader: Reader) -> tuple[PlaylistAccess | None, list[str]]:
        access, caveats = await get_restorable_access(reader, self.access)
        if access and self.access is None and self.shared:
            caveats.append("only you can see it until it is shared again")
        return access, caveats

    async def _recreate(self, reader: Reader, first_step: int) -> Restoration[Self]:
        created = Created(first_step)
        access, caveats = await self._get_access(reader)
        if await self._is_still_stored(reader):
            rows = self._get_rows()
            steps = [
                Step("music/library/add_item", {"item": f"builtin://playlist/{self.builtin_id}"})
            ]
            if self.access == HOUSEHOLD_ACCESS:
                caveats = []  # MA lists the file again without an access record.
            elif access:
                steps.append(editor.build_access_step(created, access))
        else:
            expected, row_caveats = await self._get_restorable_rows(reader, [])
            rows = editor.in_any_order([], expected).result
            caveats += row_caveats + _describe_repeats(len(expected) - len(rows))
            steps = editor.creation(self.name, rows, first_step, access, skips_missing=True)
        if self.details:
            update = self.details | {"item_id": "0", "provider": "library", "name": self.name}
            arguments = {"item_id": created, "update": update}
            steps.append(Step("music/playlists/update", arguments, optional=True))
        if self.favourite and reader.caller.policy.may_use(Capability.EDIT_FAVORITES):
            arguments = {"item": Created(first_step, "uri")}
            steps.append(Step("music/favorites/add_item", arguments, optional=True))
        elif self.favourite:
            caveats.append("it is no longer a favourite")
        text = f"bring back {self._label} ({counted(len(rows), 'track')}) under a new id"
        return Restoration(
            text, steps, replace(self, access=None)._with_rows(rows).difference, caveats
        )

    async def _is_still_stored(self, reader: Reader) -> bool:
        """Say whether only the library row was deleted. MA's next sync would list the file."""
        try:
            found = await reader.records.item(f"builtin://playlist/{self.builtin_id}")
        except GatewayError:
            return False
        return found is not None and not found.in_library and found.name == self.name


def is_restorable_image(image: Json) -> bool:
    """Say whether a playlist's image is a web URL, which outlasts the playlist."""
    return web_host(image["path"]) is not None


def _get_details(record: MediaRecord) -> dict[str, Json]:
    """Return the update that gives a new playlist this one's artwork and description."""
    images = [
        {key: image[key] for key in ("type", "path", "provider", "remotely_accessible")}
        for image in filter(is_restorable_image, record.metadata.get("images") or ())
    ]
    description = record.metadata.get("description")
    if not (images or description):
        return {}
    # MA takes these from an update whether or not they have changed.
    required = {key: record.raw[key] for key in ("is_editable", "supported_mediatypes")}
    metadata = {"images": images or None, "description": description}
    return required | {"provider_mappings": [], "metadata": metadata}


def _renumber_rows(rows: list[PlaylistRow]) -> list[PlaylistRow]:
    return [replace(row, position=position) for position, row in enumerate(rows, 1)]


def _describe_repeats(count: int) -> list[str]:
    return [f"Music Assistant does not add {counted(count, 'repeat')} again"] if count else []


def _may_set_aside(reader: Reader, playlist: MediaRecord, edit: Edit) -> bool:
    """Say whether tracks can be taken out and added again at no risk."""
    return (
        not edit.cannot_return
        and (playlist.is_builtin or len(edit.set_aside) <= _MOST_MOVED_ON_A_SERVICE)
        and reader.caller.policy.may_use(Capability.DELETE_PLAYLISTS)
        and reader.caller.policy.may_use(Capability.DELETE_LIBRARY)
    )
