"""What commands that look like edits delete from the library."""

from collections.abc import Iterable

from ..host.interface import Json, MediaRecord, MediaRef
from ..policy.capabilities import Capability
from ..policy.decision import Needs
from ..specs.families.library import SPOKEN_TYPES
from ..specs.spec import Risk
from ..text.quoting import counted, folded, quoted, series
from .bind.uris import library_item, uri_of
from .context import CallContext
from .plan import BoundStep, Loss

_PARTS = {"artist": ("album", "track"), "album": ("track",)}
# What people write into a record, by the name that a question gives it.
_WRITTEN = {"description": "notes", "review": "review", "lyrics": "lyrics", "images": "artwork"}


async def by_mapping(context: CallContext, step: BoundStep) -> list[Loss]:
    """Find the item that `add_provider_mapping` merges away."""
    given = step.arguments
    ref = MediaRef("library", given["media_type"], str(given["db_id"]))
    return await holders_of(context, step, ref, [given["mapping"]])


async def holders_of(
    context: CallContext, step: BoundStep, ref: MediaRef, mappings: Iterable[Json]
) -> list[Loss]:
    """Find the other library items that have one of these mappings. MA lets only one keep it."""
    holders = {}
    for mapping in mappings:
        copy = MediaRef(mapping.get("provider_instance"), ref.media_type, mapping.get("item_id"))
        holder = await context.server_records.library_item(copy)
        if holder and int(holder.item_id) != int(ref.item_id):
            holders[holder.uri] = holder
    return [loss for each in holders.values() for loss in await _merged(context, step, each)]


async def by_matching(context: CallContext, step: BoundStep) -> list[Loss]:
    """Find the items that `match_providers` may merge away."""
    ref = MediaRef("library", step.arguments["media_type"], str(step.arguments["db_id"]))
    record = await library_item(context, ref)
    return await _namesakes(context, step, record) if record else []


async def by_refresh(context: CallContext, step: BoundStep) -> list[Loss]:
    """MA overwrites a library item with one source's record, and then looks for matches."""
    record = await library_item(context, step.media[0])
    if record is None or record.media_type == "genre":
        return []
    written = [word for key, word in _WRITTEN.items() if record.metadata.get(key)]
    text = f"your own changes to {named(context, record)} ({series(['title', *written])})"
    if len(record.copies) > 1:
        text += ", with its links to all its sources but one"
    return [Loss(Capability.DELETE_LIBRARY, text), *await _namesakes(context, step, record)]


async def by_marking(context: CallContext, step: BoundStep) -> list[Loss]:
    """A mark replaces the progress in a book or an episode. Unmarking music erases its plays."""
    item = step.arguments["media_item"]
    ref = step.media[0]
    record = MediaRecord.of(item) or await library_item(context, ref)
    name = named(context, record) if record else quoted(uri_of(ref))
    if ref.media_type in SPOKEN_TYPES:
        # The journal sees only the caller's own progress.
        is_own = not step.needs.other_users
        if is_own and not _is_listed(
            await context.records.in_progress(context.limits.most_rows), ref, record
        ):
            return []
        return [Loss(Capability.DELETE_LIBRARY, f"the resume position in {name}", is_own)]
    if step.spec.loses is not Risk.PLAYS_ERASED:
        return []
    was_played = (record and record.last_played) or _is_listed(
        await context.records.recently_played(ref.media_type, context.limits.most_rows), ref, record
    )
    return [Loss(Capability.DELETE_LIBRARY, f"when {name} was last played")] if was_played else []


async def by_adding_genre(context: CallContext, step: BoundStep) -> list[Loss]:
    """MA updates a genre that it already has, and takes the mark and description as given."""
    given = step.arguments["item"]
    name, description = str(given.get("name")), (given.get("metadata") or {}).get("description")
    same = await context.records.library_items("genre", search=name, hide_empty=False)
    ids = [each.item_id for each in same if folded(each.name) == folded(name)]
    ids = [given.get("item_id")] if given.get("provider") == "library" else ids
    losses = []
    for each in ids:
        genre = await library_item(context, MediaRef("library", "genre", str(each)))
        genre = genre or MediaRecord({})
        old = genre.metadata.get("description")
        gone = {
            "favourite mark": genre.favorite and not given.get("favorite"),
            "description": old and description not in (None, old),
        }
        losses += [
            Loss(Capability.DELETE_LIBRARY, f"the {what} of {named(context, genre)}")
            for what, is_gone in gone.items()
            if is_gone
        ]
    return losses


async def by_adding_stream(context: CallContext, step: BoundStep) -> list[Loss]:
    """MA keeps one entry for each address, so adding it again replaces its name and picture."""
    url, kind = step.arguments.get("url"), step.spec.item_type
    if kind == "sound":
        sounds = await context.records.sound_effects()
        stored = next((each for each in sounds if each.item_id == url), None)
    else:
        stored = await library_item(context, MediaRef("builtin", kind, str(url)))
    if stored is None:
        return []
    if stored.name != step.arguments.get("name"):
        replaced = "name and picture"
    else:
        images = stored.metadata.get("images") or ()
        paths = {image["path"] for image in images if image["provider"] == "builtin"}
        if not paths or step.arguments.get("image_url") in paths:
            return []
        replaced = "picture"
    return [Loss(Capability.DELETE_LIBRARY, f"the {replaced} of {named(context, stored)}")]


async def by_bookmark(context: CallContext, step: BoundStep) -> list[Loss]:
    """MA keeps one bookmark for each position."""
    given = step.arguments
    ref = MediaRef(given["provider_instance_id"], given["media_type"], given["provider_item_id"])
    old = (await context.records.bookmarks(ref)).get(given["start"], given["name"])
    text = named(context, MediaRecord({"media_type": "bookmark", "name": old}))
    return [] if old == given["name"] else [Loss(Capability.DELETE_LIBRARY, text)]


async def by_rules(context: CallContext, step: BoundStep) -> list[Loss]:
    """New rules replace the old ones whole, and the rules are all that such a playlist is."""
    given = step.arguments
    rules = await context.records.playlist_rules(given["playlist_id"])
    gone = [
        key
        for key, old in rules.items()
        if old and key != "is_dynamic" and given["rules"].get(key) != old
    ]
    text = f"the playlist's present rules for {series(map(quoted, sorted(gone)))}"
    return [Loss(Capability.DELETE_PLAYLISTS, text)] if gone else []


def named(context: CallContext, record: MediaRecord) -> str:
    """Name an item, if the caller may read the library."""
    kind = record.media_type.replace("_", " ")
    may_read = context.may_read(Capability.QUERY_LIBRARY)
    return f"the {kind} {quoted(record.name)}" if may_read else f"one {kind}"


async def _merged(context: CallContext, step: BoundStep, record: MediaRecord) -> list[Loss]:
    """MA deletes the item's record, and moves its parts, plays and favourite marks."""
    kind, counts, everything = record.media_type, [], [record]
    for part in _PARTS.get(kind, ()):
        found = await context.server_records.contents(record.ref, part)
        rows = [each for each in found or () if each.in_library]
        counts.append(counted(len(rows), part))
        everything += rows
    sources = (copy.source for each in filter(context.hides, everything) for copy in each.copies)
    step.needs |= Needs(sources=frozenset(sources))
    if kind == "playlist":
        step.need(Capability.DELETE_PLAYLISTS)
    moved = [*(counts if context.may_read(Capability.QUERY_LIBRARY) else ()), "plays"]
    text = (
        f"{named(context, record)} as a separate item (its {series(moved)} and every user's "
        "favourite marks move to the item that stays)"
    )
    return [Loss(Capability.DELETE_LIBRARY, text)]


async def _namesakes(context: CallContext, step: BoundStep, record: MediaRecord) -> list[Loss]:
    """MA searches the streaming services, and merges an item that already has what it finds."""
    services = {each.id for each in context.all_providers.values() if each.is_streaming}
    found = await context.server_records.library_items(record.media_type, search=record.name)
    return [
        loss
        for each in found
        if each.uri != record.uri
        and folded(each.name) == folded(record.name)
        and (not _artists(each) or _artists(each) & _artists(record))
        and any(copy.source in services for copy in each.copies)
        for loss in await _merged(context, step, each)
    ]


def _artists(record: MediaRecord) -> set[str]:
    """Return its artists alone. `record.artists` falls back on authors and publishers."""
    return {folded(each["name"]) for each in record.raw.get("artists") or ()}


def _is_listed(rows: list[MediaRecord], ref: MediaRef, record: MediaRecord | None) -> bool:
    """Say whether the play log has the item. A source may keep a position that the log lacks."""
    if record and record.raw.get("resume_position_ms"):
        return True
    return any(each.uri in (uri_of(ref), record and record.uri) for each in rows)
