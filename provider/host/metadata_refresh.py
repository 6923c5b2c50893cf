"""Keeps the plugin's reads from starting MA's metadata refresh.

Reading a library item schedules a refresh, which holds one of MA's two background task slots
through a 30 s throttle. Playlist edits need those slots.
"""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress

from music_assistant.mass import MusicAssistant
from music_assistant_models.enums import MediaType, TaskStatus
from music_assistant_models.errors import MusicAssistantError

from .context import run_as, unfiltered
from .interface import Json

# Every command that has this parameter gets False unless the caller passes True.
REFRESH_PARAMETER = "allow_update_metadata"

# These read the item in `item_id` with the refresh enabled, and have no parameter to disable it.
_MEDIA_TYPE_BY_COMMAND = {
    "music/genres/overview": MediaType.GENRE,
    "music/radios/radio_versions": MediaType.RADIO,
    "music/tracks/similar_tracks": MediaType.TRACK,
    "music/tracks/track_albums": MediaType.TRACK,
    "music/tracks/track_versions": MediaType.TRACK,
}


@asynccontextmanager
async def withdraw_implicit_refresh(
    mass: MusicAssistant, command: str, arguments: Mapping[str, Json]
) -> AsyncIterator[None]:
    """Cancel the refresh of `item_id` that `command` schedules. An earlier one is left running."""
    if (media_type := _MEDIA_TYPE_BY_COMMAND.get(command)) is None or "item_id" not in arguments:
        yield
        return
    source = arguments.get("provider_instance_id_or_domain") or "library"
    uri = await run_as(None, _get_library_uri(mass, media_type, arguments["item_id"], source))
    earlier_ids = _get_active_refresh_ids(mass, uri)
    try:
        yield
    finally:
        for task_id in _get_active_refresh_ids(mass, uri) - earlier_ids:
            _cancel_task(mass, task_id)


async def _get_library_uri(
    mass: MusicAssistant, media_type: MediaType, item_id: str, source: str
) -> str | None:
    if source == "library":
        return f"library://{media_type.value}/{item_id}"
    item = await mass.music.get_library_item_by_prov_id(media_type, item_id, source)
    return item.uri if item else None


def _get_active_refresh_ids(mass: MusicAssistant, uri: str | None) -> set[str]:
    tasks = mass.tasks.get_tasks_by_metadata(task_domain="metadata_lookup", item_uri=uri)
    return {task.id for task in tasks if task.status in (TaskStatus.PENDING, TaskStatus.RUNNING)}


def _cancel_task(mass: MusicAssistant, task_id: str) -> None:
    with suppress(MusicAssistantError):
        unfiltered(lambda: mass.tasks.cancel_task(task_id))
