"""A playlist's owner and sharing."""

from dataclasses import dataclass, replace
from typing import Literal, Self

from ...gate.own import Reader
from ...host.interface import PlaylistAccess
from ...policy.capabilities import Capability
from ...text.quoting import counted, quoted
from ..playlist_editor import build_access_step
from . import media
from .snapshot import Restoration, Snapshot


@dataclass(frozen=True, kw_only=True)
class Sharing(Snapshot):
    """One playlist's access record. `access` is None once the user cannot see the playlist."""

    kind: Literal["playlist_access"] = "playlist_access"
    id: str
    name: str
    access: PlaylistAccess | None

    @classmethod
    async def take(cls, reader: Reader, playlist_id: str) -> Self:
        """Read the access record of a library playlist."""
        record = await media.library_item(reader, f"library://playlist/{playlist_id}")
        if record is None:
            return cls(id=playlist_id, name="", access=None)
        return cls(id=playlist_id, name=record.name, access=record.access)

    @property
    def key(self) -> str:
        """Which playlist this is."""
        return f"playlist access {self.id}"

    def is_visible(self, reader: Reader) -> bool:
        """Say whether the reader may know of the playlist."""
        return reader.allows(Capability.QUERY_LIBRARY)

    async def again(self, reader: Reader) -> Self:
        """Read the access record now."""
        now = await self.take(reader, self.id)
        return replace(now, name=now.name or self.name)

    def difference(self, now: Self) -> str | None:
        """Compare the owner and the sharing."""
        if self.access == now.access:
            return None
        change = "has another owner or sharing" if now.access else "is gone"
        return f"the playlist {quoted(self.name)} {change}"

    async def restore(self, reader: Reader, now: Self, first_step: int) -> Restoration[Self]:
        """Set the earlier owner and sharing."""
        access, caveats = await get_restorable_access(reader, self.access)
        return Restoration(
            f"set the sharing of the playlist {quoted(self.name)} back to "
            f"{access.sharing if access else 'the default'}",
            [build_access_step(self.id, access)] if access else [],
            replace(self, access=access).difference,
            caveats,
        )


async def get_restorable_access(
    reader: Reader, access: PlaylistAccess | None
) -> tuple[PlaylistAccess | None, list[str]]:
    """Return the closest record to `access` that the caller can set, and how it differs.

    An unknown record, or one whose owner is gone, becomes private to the caller. The result is
    None for Home Assistant's system user if it would be the owner, which MA does not allow.
    """
    user = reader.caller.user
    if access is None or (access.owner and not await reader.has_user(access.owner)):
        caveats = ["its owner's account is gone, so it is private to you"] if access else []
        return (None, []) if user.is_system else (PlaylistAccess(user.id, "private"), caveats)
    user_ids = tuple([each for each in access.shared_users if await reader.has_user(each)])
    caveats = []
    if missing_count := len(access.shared_users) - len(user_ids):
        caveats.append(f"it is not shared with {counted(missing_count, 'disabled account')}")
    access = replace(access, shared_users=user_ids)
    if access.owner == user.id or (user.manages_library and (access.owner or access.is_shared)):
        return access, caveats
    if user.is_system:
        return None, caveats
    return replace(access, owner=user.id), [*caveats, "you become its owner"]
