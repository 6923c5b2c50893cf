"""Refuse media that gives no rows: MA would empty the queue before it found that out."""

from ...errors import ExecutionFailed
from ...host.interface import HostError, Json, MediaRecord, MediaRef, Records
from ...text.quoting import quoted, series
from ..context import CallContext, whole_list
from ..plan import BoundStep
from .uris import library_item, uri_of

_FIRST_ROWS = 25
_MOST_FOLDERS = 50
# MA's settings decide which of an artist's lists it plays, so any of them will do.
_PARTS = {
    "album": ["track"],
    "playlist": ["track"],
    "podcast": ["episode"],
    "artist": ["track", "album", "top_track"],
    "genre": ["track", "album", "artist"],
}


async def require_playable(context: CallContext, step: BoundStep) -> None:
    """Raise if it is certain that none of the media gives MA a row."""
    given = step.arguments["media"]
    uris = set(given) if isinstance(given, list) else {given}
    refs = [each for each in step.media if uri_of(each) in uris]
    if uris != set(map(uri_of, refs)):
        return  # binding has opened a list, and found tracks in it
    start, outage = step.arguments.get("start_item"), None
    for ref in refs:
        try:
            if await _may_play(context, ref, start):
                return
        except HostError as error:
            if error.kind not in ("not_found", "unavailable"):
                return
            outage = error if error.kind == "unavailable" else outage
    raise outage or ExecutionFailed(
        f"There is nothing to play in {series(map(quoted, sorted(uris)), 5)}"
        f"{' from that start_item' if start else ''}, so nothing was changed."
    )


async def _may_play(context: CallContext, ref: MediaRef, start: str | None) -> bool:
    # Looking up a web address would fetch it before anything is decided.
    if "://" in ref.item_id or not _is_music_source(context, ref.source):
        return True
    if ref.media_type == "folder":
        return await _folder_has_music(context, f"{ref.source}://{ref.item_id}")
    record = await library_item(context, ref) or await _from_source(context, ref)
    if ref.media_type not in _PARTS or record.is_dynamic:
        return _is_available(context, record)
    return await _has_rows(context, record.ref, start)


async def _from_source(context: CallContext, ref: MediaRef) -> MediaRecord:
    try:
        return await _records(context, 1).item(uri_of(ref)) or MediaRecord({})
    except HostError as error:
        # Playing starts with the same look-up, and would fail in the same way.
        if error.kind == "not_found":
            raise
        raise HostError("unavailable", str(error)) from None


async def _has_rows(context: CallContext, ref: MediaRef, start: str | None) -> bool:
    start = start if ref.media_type in ("album", "playlist") else None
    for part in _PARTS[ref.media_type]:
        for count in (_FIRST_ROWS, context.limits.most_rows):
            records = _records(context, count)
            if ref.media_type == "genre":
                rows = await records.library_items(part, genre=int(ref.item_id))
            else:
                rows = await records.contents(ref, part) or []
            if any(_is_available(context, row) and _starts_at(row, start) for row in rows):
                return True
            if len(rows) < count:
                break
        else:
            return True  # too long to tell
    return False


async def _folder_has_music(context: CallContext, path: str) -> bool:
    paths = [path]
    for each in paths:  # grows as it is walked
        rows = await _records(context, context.limits.most_rows).folder(each) or []
        rows = [row for row in rows if row.is_playable]
        if any(row.media_type != "folder" for row in rows):
            return True
        paths += [row.path for row in rows]
        if len(paths) > _MOST_FOLDERS:
            return True  # too large to tell
    return False


def _records(context: CallContext, count: int) -> Records:
    """Read so many rows at most. Unlike the context's own reads, these raise what MA raises."""

    async def read(name: str, /, **arguments: Json) -> Json:
        registry = context.host.registry
        if (command := registry.commands().get(name)) is None:
            return None
        given = whole_list(command, arguments, count)
        return (await registry.run(name, given, context.caller.user, count=count)).data

    return Records(read)


def _is_music_source(context: CallContext, source: str) -> bool:
    music = (each for each in context.all_providers.values() if each.type == "music")
    return source == "library" or any(source in (each.id, each.domain) for each in music)


def _is_available(context: CallContext, item: MediaRecord) -> bool:
    online = {each.domain for each in context.all_providers.values() if each.available}
    return not item.copies or any(each.available and each.domain in online for each in item.copies)


def _starts_at(row: MediaRecord, start: str | None) -> bool:
    return start in (None, row.uri, row.item_id) or str(start).casefold() in row.name.casefold()
