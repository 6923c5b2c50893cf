"""What a command reaches without naming it: the tracks of an album, a playlist's rows.

MA opens these itself, and does not ask whose sources they are on.
"""

from collections.abc import Iterable

from ...errors import NotFoundOrForbidden
from ...host.interface import Json, MediaRecord, MediaRef, Records
from ...policy.decision import Needs
from ...policy.reach import Reach
from ...specs import advice
from ...specs.spec import Sound
from ...text.quoting import quoted
from ..context import CallContext
from ..plan import BoundStep
from .uris import library_item, no_such_item, seed_of, uri_of

_WITH_TRACKS = ("album", "artist", "playlist")
_GENRE_TRACKS = 500
_OVERWRITES = ("overwrite", "overwrite_existing")


async def bind_contents(context: CallContext, step: BoundStep) -> None:
    """Keep a user with hidden sources to their own part of whatever the step opens or deletes."""
    arguments, spec = step.arguments, step.spec
    if len(set(positions := arguments.get("positions_to_remove", ()))) < len(positions):
        # MA would remove a repeated position twice, and so take the next track too.
        arguments["positions_to_remove"] = list(dict.fromkeys(positions))
        if len(guards := arguments.get("uris") or ()) == len(positions):
            arguments["uris"] = list(dict(zip(positions, guards, strict=True)).values())
    if context.reach.sources is None:
        await _require_items(context, step)
    elif parameter := spec.opens:
        arguments[parameter] = await _visible_part(context, step, arguments[parameter])
    elif spec.takes_contents or any(map(arguments.get, _OVERWRITES)):
        for ref in step.media:
            await _touch_all_of(context, step, ref)
    elif spec.about_current_item:
        queue_id = context.all_players[arguments["player_id"]].queue_id
        queue = await context.records.queue(queue_id) if queue_id else None
        item = queue.current_media if queue else None
        _touch_hidden(context, step, [item] if item else [])


async def bind_positions(context: CallContext, step: BoundStep) -> None:
    """Count the playlist rows at the given positions as touched.

    This is for a direct call. A planner's positions hold only once its earlier steps have run, so
    it checks them itself then.
    """
    picked = step.spec.rows
    given = picked.given(step.arguments) if picked and picked.of == "playlist" else []
    if given and context.reach.sources is not None:
        for ref in (each for each in step.media if each.media_type == "playlist"):
            rows = await _rows(context, context.server_records, ref)
            _touch_hidden(context, step, (row for row in rows if row.position in given))


async def _require_items(context: CallContext, step: BoundStep) -> None:
    """Refuse library items that do not exist: MA would skip them, after emptying the queue."""
    if not step.spec.opens:
        return
    tracks = await context.host.home.library_tracks(map(uri_of, step.media))
    for ref in (each for each in step.media if uri_of(each) not in tracks):
        if ref.source == "library" and await library_item(context, ref) is None:
            raise no_such_item(ref)


async def _visible_part(context: CallContext, step: BoundStep, given: Json) -> list[str]:
    """Replace each mixed album, list or folder with its visible tracks."""
    uris: list[str] = []
    named = set(_as_list(given))
    for ref in [each for each in step.media if uri_of(each) in named]:
        if ref.media_type == "track" and step.spec.sound is not Sound.CHOOSES:
            uris.append(uri_of(ref))
        else:
            part = await _part_to_play(context, ref)
            uris += [uri_of(ref)] if part is None else part
    if not uris:
        raise NotFoundOrForbidden("None of this is on a music source that you may use.")
    return uris


async def _part_to_play(context: CallContext, ref: MediaRef) -> list[str] | None:
    """Return the tracks that may play in an item's place; None if all of it may."""
    if seed := await seed_of(context, ref):
        if await _part_to_play(context, seed) is not None:
            raise NotFoundOrForbidden(
                f"A mix of {quoted(uri_of(seed))} could play from a music source that you may not "
                f"use. Take one of its tracks as the seed, or play it with {advice.PLAY}."
            )
        return None
    tracks: list[MediaRecord] = []
    is_whole = True
    for each in await _inside(context, ref) if ref.media_type == "folder" else [ref]:
        tracks += await _tracks_played(context, each) if isinstance(each, MediaRef) else [each]
        # MA picks a genre's tracks at random, so what was seen here says nothing of its pick.
        is_whole &= not (isinstance(each, MediaRef) and each.media_type == "genre")
        _require_few(context, ref, len(tracks))
    visible = [each.uri for each in tracks if _plays_within_reach(context, each)]
    return None if is_whole and len(visible) == len(tracks) else visible


async def _inside(context: CallContext, folder: MediaRef) -> list[MediaRecord | MediaRef]:
    """Return the tracks that MA would find in a folder, and what else it would open there."""
    found: list[MediaRecord | MediaRef] = []
    opened: set[str] = set()

    async def open_folder(path: str) -> None:
        opened.add(path)
        items = await context.records.folder(path)
        if items is None:
            raise no_such_item(folder)
        _require_few(context, folder, max(len(opened), len(found) + len(items)))
        for item in (each for each in items if each.is_playable):
            if item.media_type == "track":
                found.append(item)
            elif item.media_type != "folder":
                found.append(item.ref)
            elif item.path not in opened:
                await open_folder(item.path)

    await open_folder(f"{folder.source}://{folder.item_id}")
    return found


def _plays_within_reach(context: CallContext, track: MediaRecord) -> bool:
    """Say whether MA would play a visible copy. It turns to any other if those are unavailable."""
    online = [each.source for each in track.copies if each.available]
    is_own = not online or any(map(context.reach.has_source, online))
    return is_own and not context.hides(track)


async def _tracks_played(context: CallContext, ref: MediaRef) -> list[MediaRecord]:
    if ref.media_type not in (*_WITH_TRACKS, "genre", "track"):
        return []
    # MA takes one source's URI for the library's item, which holds those of every source.
    record = await library_item(context, ref)
    if ref.media_type == "track":
        return [record] if record else []
    if record:
        ref = MediaRef("library", ref.media_type, record.item_id)
    elif ref.source != "builtin":
        return []
    if ref.media_type == "genre":
        genre = int(ref.item_id)
        return await context.records.library_items("track", genre=genre, limit=_GENRE_TRACKS)
    return await _rows(context, context.records, ref)


async def _touch_all_of(context: CallContext, step: BoundStep, ref: MediaRef) -> None:
    """Count each source that would lose something as touched."""
    record = await library_item(context, ref)
    if record is None:
        return
    ref = MediaRef("library", ref.media_type, record.item_id)
    records = [record]
    if ref.media_type in _WITH_TRACKS and step.spec.takes_contents:
        rows = await _rows(context, context.server_records, ref)
        if ref.media_type == "playlist":
            _touch_hidden(context, step, rows)
        else:
            # What the library has of an album or an artist goes with it.
            records += rows
            if ref.media_type == "artist":
                records += await _rows(context, context.server_records, ref, "album")
    # MA also takes an item out of the library of each source that has it.
    holders = (
        copy.source
        for each in records
        if each.in_library
        for copy in each.copies
        if copy.in_library or context.hides(each)
    )
    step.needs |= _beyond(context.reach, holders)


def _touch_hidden(context: CallContext, step: BoundStep, items: Iterable[MediaRecord]) -> None:
    for item in filter(context.hides, items):
        step.needs |= _beyond(context.reach, [*item.sources, item.provider])


def _beyond(reach: Reach, sources: Iterable[str]) -> Needs:
    return Needs(sources=frozenset(each for each in sources if not reach.has_source(each)))


async def _rows(
    context: CallContext, records: Records, ref: MediaRef, part: str = "track"
) -> list[MediaRecord]:
    found = await records.contents(ref, part)
    if found is None:
        raise no_such_item(ref)
    _require_few(context, ref, len(found))
    return found


def _require_few(context: CallContext, ref: MediaRef, count: int) -> None:
    if count >= (most := context.limits.most_rows):
        raise NotFoundOrForbidden(
            f"{quoted(uri_of(ref))} has {most:,} items or more, which is too many to check "
            "against the music sources that you may use."
        )


def _as_list(value: Json) -> list[Json]:
    return value if isinstance(value, list) else [value]
