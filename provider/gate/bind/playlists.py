"""Bind a change to an existing playlist: MA's permission check, its sharing, its deletion."""

from dataclasses import replace
from typing import Literal

from ...errors import InvalidArguments, NotFoundOrForbidden
from ...host.interface import HostError, MediaRecord, PlaylistAccess
from ...specs.families.playlists import REMOVE_LIBRARY_ITEM
from ...specs.spec import Risk, UndoKind
from ..context import CallContext
from ..own import Created
from ..plan import BoundStep
from ..playlist_rows import playlist_record


async def bind_playlist_change(context: CallContext, step: BoundStep) -> None:
    """Refuse a change that MA would refuse, before a confirmation is requested for it."""
    arguments, spec = step.arguments, step.spec
    action: Literal["edit", "manage"]
    if spec.undo in (UndoKind.PLAYLIST_ADDITION, UndoKind.PLAYLIST_EDIT):
        playlist_id, action = arguments["db_playlist_id"], "edit"
    elif arguments.get("media_type", spec.item_type) == "playlist" and (
        spec.undo in (UndoKind.PLAYLIST_DELETION, UndoKind.PLAYLIST_ACCESS)
        or spec.loses is Risk.RECORD_UPDATED
    ):
        playlist_id, action = arguments.get("library_item_id", arguments.get("item_id")), "manage"
    else:
        return
    if isinstance(playlist_id, Created):
        # The playlist is new and empty, so its access record exposes nothing.
        step.needs = replace(step.needs, other_users=frozenset())
        return
    playlist = await playlist_record(context, str(playlist_id))
    user = step.acting_as or context.caller.user
    try:
        await context.host.home.check_playlist_permission(playlist.item_id, user, action)
    except HostError as error:
        raise context.explain(error) from None
    if spec.undo is UndoKind.PLAYLIST_ACCESS:
        await _bind_access(context, step, playlist)
    elif spec.undo is UndoKind.PLAYLIST_DELETION and playlist.is_builtin and playlist.is_editable:
        _bind_file_deletion(context, step, playlist)


async def _bind_access(context: CallContext, step: BoundStep, playlist: MediaRecord) -> None:
    """Fill omitted arguments with their current values, which MA would reset."""
    arguments, user = step.arguments, step.acting_as or context.caller.user
    current = playlist.access or PlaylistAccess(user.id, "private")
    if not user.manages_library and (current.owner, arguments.get("owner", user.id)) != (
        user.id,
        user.id,
    ):
        raise NotFoundOrForbidden(
            "Only a playlist's owner may share it, and only an admin may change its owner. "
            "Retrying will not help."
        )
    arguments.setdefault("owner", current.owner)
    arguments.setdefault("collaborative", current.collaborative)
    if arguments["sharing"] == "selected" and arguments.get("shared_users") is None:
        arguments["shared_users"] = list(current.shared_users)
    requested = PlaylistAccess.from_json(arguments)
    if requested.owner is None and not requested.is_shared:
        raise InvalidArguments("This playlist has no owner, so it cannot be private. Give owner.")
    added_users = {step.acting_as.username} if step.acting_as else set()
    for user_id in {requested.owner, *requested.shared_users} - {user.id, current.owner}:
        other = await context.host.accounts.get_user(user_id) if user_id else None
        if other and not current.allows(other):
            added_users.add(other.username)
    step.needs = replace(
        step.needs,
        other_users=frozenset(added_users),
        # A caller who loses sight of the playlist cannot undo the change.
        changes_access=requested.owner != current.owner
        or requested.is_wider_than(current)
        or not requested.allows(context.caller.user),
    )


def _bind_file_deletion(context: CallContext, step: BoundStep, playlist: MediaRecord) -> None:
    """Delete a built-in playlist's file as well as its library row.

    The playlist controller's own removal keeps the file, which the next sync lists for every user.
    """
    if entry := context.services.catalog.find(REMOVE_LIBRARY_ITEM, context.caller.user):
        step.entry = entry
        step.arguments = {"media_type": "playlist", "library_item_id": playlist.item_id}
