"""Who owns a built-in playlist, and who else may see or edit it."""

import json

from music_assistant_models.access import PlaylistAccess
from music_assistant_models.auth import Scope, UserRole
from music_assistant_models.enums import ProviderSharing
from music_assistant_models.errors import (
    InsufficientPermissions,
    InvalidDataError,
    MediaNotFoundError,
)
from music_assistant_models.media_items import Playlist

from music_assistant.constants import HOMEASSISTANT_SYSTEM_USER
from music_assistant.controllers.webserver.helpers.auth_middleware import (
    get_current_user,
    has_scope,
)
from music_assistant.helpers.provider_access import access_allows

from .api import Command
from .library import get_user_id
from .media import MediaController
from .models import build, get_access
from .store import BUILTIN


class PlaylistAccessController(MediaController):
    """Serves `music/playlists/set_access`, and checks each edit."""

    @Command("music/playlists/set_access", Scope.LIBRARY_WRITE)
    async def set_access(
        self,
        item_id: str | int,
        sharing: ProviderSharing,
        owner: str | None = None,
        shared_users: list[str] | None = None,
        collaborative: bool = False,
    ) -> Playlist:
        """Choose who owns a playlist, and who else may see it."""
        find = self.library.find_unfiltered if _manages_library() else self.library.find
        row = await find("playlist", item_id, "library")
        if row.sources != BUILTIN:
            raise InvalidDataError(f"{row.name} has the sharing of its music source")
        current = get_access(row) or PlaylistAccess()
        if not _manages_library() and not get_user_id() == current.owner == owner:
            raise InsufficientPermissions(
                "Only the owner may share a playlist, and stays its owner"
            )
        selected = shared_users if sharing is ProviderSharing.SELECTED else None
        shared = [user_id for user_id in dict.fromkeys(selected or ()) if user_id != owner]
        for user_id in {owner, *shared} - {None, current.owner, *current.shared_users}:
            user = await self.library.mass.webserver.auth.get_user(str(user_id))
            if user is None:
                raise InvalidDataError(f"Unknown or disabled user: {user_id}")
            is_member = user.role != UserRole.GUEST and user.username != HOMEASSISTANT_SYSTEM_USER
            if user_id == owner and not is_member:
                raise InvalidDataError("The owner of a playlist must be a member")
        if not (owner or shared or sharing in (ProviderSharing.MEMBERS, ProviderSharing.EVERYONE)):
            raise InvalidDataError("A playlist with no owner must be shared")
        access = PlaylistAccess(owner, sharing, shared, collaborative)
        playlist: Playlist = build(await self.library.change(row, access=_format_access(access)))
        return playlist

    async def get_library_item(self, item_id: str | int) -> Playlist:
        """Return a playlist, whoever asks."""
        playlist: Playlist = build(
            await self.library.find_unfiltered("playlist", item_id, "library")
        )
        return playlist

    def check_edit_allowed(self, item: Playlist) -> None:
        """Raise unless the current user may edit the playlist's rows."""
        access = item.access
        if not (access and access.collaborative and access_allows(access, get_current_user())):
            self.check_removal_allowed(item)

    def check_removal_allowed(self, item: Playlist) -> None:
        """Raise unless the current user owns the playlist or manages the library."""
        if item.access is None or item.access.owner == get_user_id() or _manages_library():
            return
        if not access_allows(item.access, get_current_user()):
            raise MediaNotFoundError(f"playlist {item.item_id} not found in library")
        raise InsufficientPermissions(
            f"Only the owner may change {item.name}", translation_key="playlist_not_owned"
        )

    async def release_user_playlists(self, user_id: str) -> None:
        """Give a deleted user's playlists to the whole household."""
        await self.library.store.execute(
            "UPDATE items SET access = '' WHERE type = 'playlist' AND access != '' "
            "AND access ->> 'owner' = ?",
            user_id,
        )


def format_default_access() -> str:
    """Return `Row.access` for a new playlist: the current user's, and shared with members."""
    user = get_current_user()
    if user is None or user.username == HOMEASSISTANT_SYSTEM_USER:
        return ""
    return _format_access(PlaylistAccess(user.user_id, ProviderSharing.MEMBERS))


def _format_access(access: PlaylistAccess) -> str:
    return json.dumps(access.to_dict())


def _manages_library() -> bool:
    user = get_current_user()
    return user is None or has_scope(user, Scope.LIBRARY_MANAGE)
