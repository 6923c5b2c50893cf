"""The compact row of each kind of MA record.

A row is built from an admitted record, one level deep, and reads nested records only through the
result filter. The walk drops its nulls. No row looks like an MA record, so
projecting twice changes nothing.
"""

from collections.abc import Callable

from ..host.interface import Json, PlayerRecord
from .result_filter import HIDDEN, ResultFilter
from .visibility import JsonObject

type CompactRow = dict[str, Json]
type RowBuilder = Callable[[JsonObject, ResultFilter], CompactRow]

_LONGEST_SUMMARY = 300  # a longer list is left to the walk, which can pause and page


def builder_for(record: JsonObject) -> RowBuilder | None:
    """Return what makes this record's row; None if it is not one of MA's."""
    for telltale, others, builder in _KINDS:
        if telltale in record and others <= record.keys():
            return builder
    return None


def _media_item(item: JsonObject, result_filter: ResultFilter) -> CompactRow:
    is_folder, has_items = item["media_type"] == "folder", "items" in item
    # MA makes up a path for a row of recommendations, which music/browse does not know.
    made_up_path = f"{item['provider']}://{item['item_id']}" if has_items else None
    return {
        "uri": None if is_folder and not item.get("is_playable") else item.get("uri"),
        "name": item.get("name"),
        "version": item.get("version") or None,
        # The URI holds the type, id and provider. They are repeated only where commands take them
        # apart.
        "media_type": _unless(item["media_type"], "track"),
        "item_id": item["item_id"] if has_items or item["provider"] == "library" else None,
        "provider": item["provider"] if has_items else None,
        "path": _unless(item.get("path") or None, made_up_path),
        "artists": _names(item, "artists", result_filter),
        "authors": _names(item, "authors", result_filter),
        "narrators": _names(item, "narrators", result_filter),
        "album": _name(result_filter.get(item, "album")),
        "podcast": _name(result_filter.get(item, "podcast")),
        "album_type": _unless(item.get("album_type"), "unknown"),
        **_set(item, "year", "duration", "publisher", "owner", "total_episodes", "favorite"),
        **_set(item, "fully_played", "resume_position_ms", "is_dynamic"),
        **_given(item, "position", "is_editable"),
        "available": None if _is_available(item, result_filter) else False,
        "items": item.get("items") or None,
    }


def _queue_item(item: JsonObject, result_filter: ResultFilter) -> CompactRow:
    media = result_filter.get(item, "media_item")
    stream = result_filter.get(item, "streamdetails")
    return {
        "queue_item_id": item["queue_item_id"],
        "index": item.get("index") or None,  # MA leaves it at 0 in every item
        "name": _name(media) or item.get("name"),
        "artists": _names(media, "artists", result_filter),
        "album": _name(result_filter.get(media, "album") or result_filter.get(media, "podcast")),
        "uri": result_filter.get(media, "uri"),
        "duration": item.get("duration") or None,
        "stream_title": result_filter.get(stream, "stream_title"),
        "available": _unless(item.get("available"), True),
    }


def _queue(queue: JsonObject, result_filter: ResultFilter) -> CompactRow:
    elapsed = queue.get("elapsed_time")
    return {
        "queue_id": queue["queue_id"],
        "name": queue["display_name"],
        **_given(queue, "state", "active"),
        "available": _unless(queue.get("available"), True),
        **_given(queue, "items", "current_index", "shuffle_enabled", "repeat_mode"),
        "autoplay_enabled": queue.get("autoplay_enabled") or None,
        **_set(queue, "crossfade_enabled", "overlay_enabled", "ended"),
        "playback_speed": _unless(queue.get("playback_speed"), 1),
        "elapsed_time": round(elapsed) if isinstance(elapsed, float) else elapsed,
        **_given(queue, "current_item", "next_item"),
    }


def _player(player: JsonObject, result_filter: ResultFilter) -> CompactRow:
    own_id = player["player_id"]
    members = _player_names(player.get("group_members"), own_id, result_filter)
    leaders = _player_names(
        [player.get("synced_to"), player.get("active_group")], own_id, result_filter
    )
    media = result_filter.get(player, "current_media")
    playing = {key: result_filter.get(media, key) for key in ("title", "artist", "album", "uri")}
    if result_filter.get(media, "media_type") == "radio":
        playing["media_type"] = "radio"
    is_grouped = bool(members) or player.get("type") == "group"
    return {
        "player_id": own_id,
        "name": player.get("display_name") or player.get("name"),
        "type": _unless(player.get("type"), "player"),
        "state": PlayerRecord(player).state,
        "playback_state": player.get("playback_state") if leaders else None,
        **_given(player, "available", "powered", "volume_level"),
        **_set(player, "volume_muted", "sleep_timer_expires_at"),
        "group_volume": player.get("group_volume") if is_grouped else None,
        "members": members or None,
        "leader": leaders[0] if leaders else None,
        "external_source": _external_source(player, result_filter),
        "current_media": playing if any(playing.values()) else None,
    }


def _provider(provider: JsonObject, _: ResultFilter) -> CompactRow:
    return {
        **_given(provider, "instance_id", "domain", "type"),
        "name": provider.get("name") or provider.get("default_name"),
        **_given(provider, "available", "enabled", "status", "last_error"),
        "values": provider.get("values") or None,
    }


def _manifest(manifest: JsonObject, _: ResultFilter) -> CompactRow:
    return _given(manifest, "domain", "type", "name", "description", "stage") | _set(
        manifest, "multi_instance", "builtin", "depends_on"
    )


def _setting(entry: JsonObject, result_filter: ResultFilter) -> CompactRow:
    value, default, label = entry.get("value"), entry["default_value"], entry.get("label")
    is_unset = value is None and default is None
    return {
        **_given(entry, "key", "type"),
        "label": _unless(label, entry["key"]),
        "value": None if entry["type"] == "label" and value == label else value,
        "default_value": _unless(default, value),
        "options": _each(entry, "options", result_filter, _option),
        "required": True if is_unset and entry["required"] else None,
        **_set(entry, "range", "multi_value", "read_only", "action", "depends_on"),
    }


def _option(option: Json) -> Json:
    if not isinstance(option, dict):
        return option
    value, title = option.get("value"), option.get("title")
    if title is None or str(title).lower() == str(value).lower():
        return value
    return {"value": value, "title": title}


def _external_source(player: JsonObject, result_filter: ResultFilter) -> Json:
    active = result_filter.get(player, "active_source")
    if (
        not isinstance(active, str)
        or active == player["player_id"]
        or active in result_filter.players
    ):
        return None
    sources = _each(player, "source_list", result_filter, lambda source: source) or ()
    names = (_name(each) for each in sources if result_filter.get(each, "id") == active)
    return next(names, active)


def _player_names(ids: Json, own_id: Json, result_filter: ResultFilter) -> list[str]:
    return [
        result_filter.players[each].name if each in result_filter.players else each
        for each in (ids if isinstance(ids, list) else ())
        if isinstance(each, str) and each != own_id and result_filter.reach.has_player(each)
    ]


def _is_available(item: JsonObject, result_filter: ResultFilter) -> bool:
    mappings = item.get("provider_mappings")
    if result_filter.reach.sources is None and isinstance(mappings, list):
        # No copy is hidden, and a flag holds no secret, so the filter has nothing to do.
        copies: Json = [isinstance(each, dict) and each.get("available") for each in mappings]
    else:
        copies = _each(
            item,
            "provider_mappings",
            result_filter,
            lambda each: result_filter.get(each, "available"),
        )
    return item.get("available") is not False and (not copies or any(copies))


def _names(record: JsonObject | None, key: str, result_filter: ResultFilter) -> Json:
    return _each(record, key, result_filter, _name)


def _name(item: Json) -> Json:
    return item.get("name") if isinstance(item, dict) else item


def _each(
    record: JsonObject | None, key: str, result_filter: ResultFilter, brief: Callable[[Json], Json]
) -> Json:
    """Summarise the visible members of a list; None if there are none."""
    if not isinstance(record, dict) or not record.get(key):
        return None
    members = result_filter.get(record, key)
    if not isinstance(members, list):
        return None
    if len(members) > _LONGEST_SUMMARY and key != "source_list":
        return members
    admitted = (result_filter.admit(key, member) for member in members)
    return [brief(member) for member in admitted if member is not HIDDEN] or None


def _given(record: JsonObject, *keys: str) -> CompactRow:
    return {key: record.get(key) for key in keys}


def _set(record: JsonObject, *keys: str) -> CompactRow:
    """Take the fields for which false, zero and empty say nothing."""
    return {key: record.get(key) or None for key in keys}


def _unless(value: Json, usual: Json) -> Json:
    return None if value == usual else value


_KINDS: tuple[tuple[str, set[str], RowBuilder], ...] = (
    ("sort_name", {"item_id", "provider", "media_type"}, _media_item),
    ("is_playable", {"item_id", "provider", "media_type"}, _media_item),
    ("provider_mappings", {"item_id", "provider", "media_type"}, _media_item),
    ("sort_index", {"queue_id", "queue_item_id"}, _queue_item),
    ("shuffle_enabled", {"queue_id", "display_name", "elapsed_time_last_updated"}, _queue),
    ("device_info", {"player_id", "supported_features"}, _player),
    ("default_value", {"key", "type", "required", "category"}, _setting),
    ("supported_features", {"instance_id", "domain", "type"}, _provider),
    ("default_name", {"instance_id", "domain", "type", "values"}, _provider),
    ("codeowners", {"domain", "type"}, _manifest),
)
