"""Bind an update of a library item, so that it changes what the caller changed, and nothing else.

Without `overwrite`, MA ignores some changed values, takes others, and resets those that are left
out. With it, MA takes the whole record.
"""

from collections.abc import Iterator

from ...errors import InvalidArguments
from ...host.interface import Json, MediaRef
from ...policy.capabilities import Capability
from ...specs.families.library import FAVOURITES
from ...text.quoting import series
from ..context import CallContext
from ..losses_library import holders_of, named
from ..plan import BoundStep, Loss
from .uris import existing_item

_NAME_KEYS = ("name", "sort_name", "translation_key")
# MA works these out, so they may differ in a record that was read a while ago.
_COMPUTED = frozenset(
    {"item_id", "provider", "media_type", "uri", "is_playable", "position", "last_played"}
    | {"popularity", "preview", "last_refresh", "last_musicbrainz_lookup", "audio_format"}
)
# MA takes these even without `overwrite`.
_ALWAYS_TAKEN = frozenset(
    {"album_type", "owner", "is_editable", "date_added", "disc_number", "track_number"}
    | {"fully_played", "resume_position_ms", "available", "in_library", "url", "details", "album"}
)
_WORDS = {
    "available": "availability",
    "favorite": "favourite mark",
    "provider_mappings": "links to sources",
    "resume_position_ms": "resume position",
}

# A key, its present value, and the value that it would get.
type Difference = tuple[str, Json, Json]


async def bind_update(context: CallContext, step: BoundStep) -> list[Loss]:
    """Complete the record, refuse a change that MA would ignore, and return what is lost."""
    kind = step.spec.item_type
    ref = MediaRef("library", kind, str(step.arguments["item_id"]))
    item = await existing_item(context, ref)
    record, given = item.raw, step.arguments["update"]  # compared key by key, whatever MA adds
    losses = await holders_of(context, step, ref, given.get("provider_mappings") or ())
    overwrites = bool(step.arguments.get("overwrite"))
    changes = list(differences(record, given, clears=overwrites))
    of_item = f"of {named(context, item)}"
    deletes = Capability.DELETE_PLAYLISTS if kind == "playlist" else Capability.DELETE_LIBRARY
    if any(key in _NAME_KEYS for key, _, _ in changes):
        losses.append(Loss(deletes, f"the name {of_item}", may_be_undone=True))
        changes = [each for each in changes if each[0] not in _NAME_KEYS]
        if not overwrites:
            _refuse(["name together with other changes"] if changes else [])
            step.arguments |= {
                "update": await _renamed(context, record, given),
                "overwrite": True,
            }
    elif not overwrites:
        _refuse(
            [key for key, old, _ in changes if _is_set(old) and not _is_taken(key, record, given)]
        )
        step.arguments["update"] = _completed(record, given)
    if gone := [_WORDS.get(key, key.replace("_", " ")) for key, old, _ in changes if _is_set(old)]:
        losses.append(Loss(deletes, f"the present {series(dict.fromkeys(gone))} {of_item}"))
    return losses


def differences(old: Json, new: Json, *, clears: bool) -> Iterator[Difference]:
    """Compare records. An addition to a list is a difference that has no present value."""
    for key, was in old.items():
        now = new.get(key)
        if key in _COMPUTED or now == was or not (clears or _is_given(now)):
            continue
        if key == "metadata":
            yield from differences(dict.fromkeys(now or ()) | was, now or {}, clears=clears)
        elif isinstance(was, list) and isinstance(now or [], list):
            yield from _list_differences(key, was, now or [], clears=clears)
        elif _identity(was) != _identity(now) and (was or now):
            yield key, was, now


def _list_differences(key: str, old: Json, new: Json, *, clears: bool) -> Iterator[Difference]:
    was, now = ({_identity(each): each for each in side} for side in (old, new))
    if clears and was.keys() - now.keys():
        yield key, old, new
    elif now.keys() - was.keys():
        yield key, None, new
    if key == "provider_mappings":
        for each in sorted(was.keys() & now.keys()):
            yield from differences(was[each], now[each], clears=clears)


def _identity(value: Json) -> str:
    if not isinstance(value, dict):
        return repr(value)
    keys = ("provider_instance", "provider", "item_id", "type", "url" if "type" in value else "")
    return repr([value.get(key) for key in keys])


def _is_given(value: Json) -> bool:
    return value not in (None, "", [], {})


def _is_set(value: Json) -> bool:
    return _is_given(value) and value not in (0, "unknown")


def _is_taken(key: str, record: Json, given: Json) -> bool:
    if key in ("favorite", "description") and record["media_type"] == "genre":
        return True
    # A description in another language replaces the present one.
    language = (given.get("metadata") or {}).get("description_language")
    is_translated = language not in (None, record["metadata"].get("description_language"))
    return key in _ALWAYS_TAKEN or (key.startswith("description") and is_translated)


def _refuse(ignored: list[str]) -> None:
    if ignored:
        raise InvalidArguments(
            f"Music Assistant would ignore the new {series(ignored)}, so nothing was changed. Send "
            "a new name by itself. To replace other values, send the whole record with overwrite; "
            f"{FAVOURITES} sets the favourite mark."
        )


def _completed(record: Json, given: Json) -> Json:
    """Fill in what was left out, which MA would reset to its default."""

    def filled(old: Json, new: Json) -> Json:
        return old | {key: value for key, value in new.items() if _is_given(value)}

    known = {_identity(each): each for each in record["provider_mappings"]}
    mappings = [
        filled(known.get(_identity(each), {}), each)
        for each in given.get("provider_mappings") or ()
    ]
    return filled(record, given) | {"provider_mappings": mappings or record["provider_mappings"]}


async def _renamed(context: CallContext, record: Json, given: Json) -> Json:
    """Return the present record under its new name, which MA takes only with `overwrite`."""
    renamed = record | {"name": given.get("name") or record["name"]}
    for key in _NAME_KEYS[1:]:
        # These follow the name, unless they are changed too.
        if renamed["name"] != record["name"] or given.get(key):
            renamed[key] = None if given.get(key) == record.get(key) else given.get(key)
    # MA overwrites the album and the artists too, with as little of them as the record holds.
    if record.get("album"):
        renamed["album"] = None
    if record.get("artists"):
        refs = [MediaRef(each["provider"], "artist", each["item_id"]) for each in record["artists"]]
        renamed["artists"] = [(await existing_item(context, ref)).raw for ref in refs]
    return renamed
