"""MA's events, with their payloads restricted by an allow-list of event types.

MA's bus carries every user's events. Only its websocket handler filters them, and only for
the types that it knows, so a type that is not listed here keeps neither its id nor its payload.
"""

from collections.abc import Callable
from copy import deepcopy
from typing import Any

from music_assistant.helpers.provider_access import access_allows
from music_assistant.mass import MusicAssistant
from music_assistant_models.event import MassEvent

from .interface import HostEvent, Json, User
from .queue_ids import get_client_queue_id
from .serialization import serialize

_OMITTED_PAYLOAD = "<left out: may be personal>"

# Household state. Consumers still filter it by the reader's players and sources.
_SHARED_TYPES = frozenset(
    {
        "core_state_updated",
        "dsp_irs_updated",
        "dsp_presets_updated",
        "media_item_added",
        "media_item_deleted",
        "media_item_updated",
        "music_sync_completed",
        "player_added",
        "player_config_updated",
        "player_dsp_applied",
        "player_dsp_config_updated",
        "player_options_updated",
        "player_removed",
        "player_sleep_timer_updated",
        "player_updated",
        "providers_updated",
        "queue_added",
        "queue_items_updated",
        "queue_time_updated",
        "queue_updated",
    }
)
# The id of the user that an event belongs to. None means that it applies to every user.
_OWNER_GETTERS: dict[str, Callable[[Any], str | None]] = {
    "bookmarks_updated": lambda event: str(event.data),
    "favorite_updated": lambda event: str(event.data.user_id),
    "media_item_played": lambda event: event.data.userid,
    "playlog_updated": lambda event: event.data.userid,
    "user_updated": lambda event: str(event.object_id),
}
# A media item carries these values for the user whose call changed it.
_PER_USER_FIELDS = frozenset({"favorite", "fully_played", "resume_position_ms"})


def convert_event(mass: MusicAssistant, event: MassEvent) -> HostEvent:
    """Return `event` with its visibility predicate, or without content if its type is unlisted."""
    event_type = event.event.value
    object_id = event.object_id and get_client_queue_id(mass, event.object_id)
    if event_type in _SHARED_TYPES:
        access = deepcopy(getattr(event.data, "access", None))
        return HostEvent(
            event_type,
            object_id,
            lambda: _remove_personal_data(serialize(mass, event.data)),
            None if access is None else lambda user: access_allows(access, user.native),
        )
    try:
        owner_id = _OWNER_GETTERS[event_type](event)
    except KeyError, AttributeError:
        return HostEvent(event_type, None, lambda: _OMITTED_PAYLOAD)

    def is_owner(user: User) -> bool:
        return owner_id in (None, user.id)

    return HostEvent(event_type, object_id, lambda: serialize(mass, event.data), is_owner)


def _remove_personal_data(data: Json) -> Json:
    """Return `data` without per-user fields, and without nested playlists, which may be private."""
    if isinstance(data, list):
        return [_remove_personal_data(item) for item in data if not _is_playlist(item)]
    if not isinstance(data, dict):
        return data
    omitted = _PER_USER_FIELDS if "media_type" in data else frozenset()
    return {
        name: _remove_personal_data(value)
        for name, value in data.items()
        if name not in omitted and not _is_playlist(value)
    }


def _is_playlist(value: Json) -> bool:
    return isinstance(value, dict) and value.get("media_type") == "playlist" and "item_id" in value
