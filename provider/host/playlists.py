"""A library playlist's rows, permissions and background tasks, read without serialization."""

from dataclasses import replace
from typing import Any, Literal

from music_assistant.mass import MusicAssistant
from music_assistant_models.enums import TaskStatus

from ..pace import pace
from .context import run_as
from .failures import host_error
from .interface import PlaylistRow, RowAlbum, User
from .library import resolve_identities

_EDIT_TASK_DOMAINS = ("playlist_add_tracks", "playlist_remove_tracks", "playlist_import_matching")


async def playlist_rows(
    mass: MusicAssistant, playlist_id: str, user: User | None, *, fresh: bool
) -> list[PlaylistRow]:
    """See `Home.playlist_rows`."""
    try:
        return await run_as(user, _read(mass, playlist_id, fresh=fresh))
    except Exception as error:  # noqa: BLE001 - a provider may raise anything
        raise host_error(error) from None


async def check_playlist_permission(
    mass: MusicAssistant, playlist_id: str, user: User, action: Literal["edit", "manage"]
) -> None:
    """See `Home.check_playlist_permission`."""

    async def check() -> None:
        playlists = mass.music.playlists
        playlist = await playlists.get_library_item(playlist_id)
        if action == "edit":
            playlists.check_edit_allowed(playlist)
        else:
            playlists.check_removal_allowed(playlist)

    try:
        await run_as(user, check())
    except Exception as error:  # noqa: BLE001 - the database fails in many ways
        raise host_error(error) from None


def has_playlist_tasks(mass: MusicAssistant, playlist_id: str) -> bool:
    """See `Home.has_playlist_tasks`."""
    return any(
        task.status in (TaskStatus.PENDING, TaskStatus.RUNNING)
        and task.metadata.get("task_domain") in _EDIT_TASK_DOMAINS
        and str(task.metadata.get("playlist_id")) == playlist_id
        for task in mass.tasks.list_tasks_for_user(None)
    )


async def _read(mass: MusicAssistant, playlist_id: str, *, fresh: bool) -> list[PlaylistRow]:
    read_tracks: Any = mass.command_handlers["music/playlists/playlist_tracks"].target
    items = await read_tracks(
        item_id=playlist_id, provider_instance_id_or_domain="library", force_refresh=fresh, limit=0
    )
    rows = []
    for item in items:
        rows.append(_row(item))
        await pace()
    identities = await resolve_identities(mass, {uri for row in rows for uri in row.uris})
    for index, row in enumerate(rows):
        if resolved := [identities[uri] for uri in row.uris if identities[uri] != uri]:
            rows[index] = replace(row, canonical_uri=resolved[0])
        await pace()
    return rows


def _row(item: Any) -> PlaylistRow:
    kind, mappings = item.media_type.value, item.provider_mappings
    # A source's own record may name other copies too, and belongs to that source alone.
    holders = [
        each.provider_instance
        for each in mappings
        if item.provider in ("library", each.provider_instance, each.provider_domain)
    ]
    makers = (
        getattr(item, "artists", None)
        or getattr(item, "authors", None)
        or [getattr(item, "publisher", None)]
    )
    album = getattr(item, "album", None)
    return PlaylistRow(
        item.position,
        item.uri,
        copies=tuple(f"{each.provider_instance}://{kind}/{each.item_id}" for each in mappings),
        sources=tuple(sorted(holders)) or (item.provider,),
        name=item.name,
        version=item.version or "",
        artists=tuple(getattr(each, "name", each) for each in makers if each),
        duration=round(getattr(item, "duration", None) or 0),
        available=any(each.available for each in mappings),
        album=album and RowAlbum(album.uri, album.name, album.version or "", album.year),
        on_album=(getattr(item, "disc_number", 0) or 0, getattr(item, "track_number", 0) or 0),
    )
