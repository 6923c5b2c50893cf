"""Read a URI as MA will, and check the item that it names, with any that it wraps."""

import re

from ...errors import InvalidArguments, NotFoundOrForbidden
from ...host.interface import MediaRecord, MediaRef
from ...specs import advice
from ...specs.families.library import LIBRARY_TYPES
from ...text.quoting import quoted
from ..context import CallContext
from ..plan import BoundStep
from .locations import LocationRefused, check_item_id, decodings, domain_of
from .sources import bind_source

# An endless mix is a playlist of this provider, whose id is its seed's URI.
_MIXES = "radio_playlist"
_MOST_WRAPPINGS = 4


def uri_of(ref: MediaRef) -> str:
    """Spell a reference as MA does."""
    if ref.media_type == "unknown":
        return ref.item_id
    return f"{ref.source}://{ref.media_type}/{ref.item_id}"


def looks_like_uri(text: str) -> bool:
    """Say whether text is shaped like `library://album/1` or `spotify:album:x`."""
    return re.match(r"[\w.-]+:(//|\w+:\w+$)", text) is not None


def makes_mixes(context: CallContext, source: str) -> bool:
    """Say whether a provider's ids are the URIs of other items."""
    return domain_of(context, source) == _MIXES


async def parse_media(
    context: CallContext, step: BoundStep, text: str, wrappings: int = 0
) -> MediaRef:
    """Read a URI, share link or web URL as MA will, and check it."""
    # Only what looks like a URI goes to MA's parser, which would look for anything else on disk.
    ref = await context.host.home.parse_uri(text) if looks_like_uri(text) else None
    # Only a web URL has no type. Anything else without one would reach MA as its bare id.
    if ref is None or (ref.media_type == "unknown" and ref.item_id != text):
        raise LocationRefused(
            f"{quoted(text)} is not a URI (such as library://album/12) or an http(s) URL. Local "
            "paths and other schemes are refused. Take a uri from a search result, or use "
            f"{advice.PLAY} to play by name."
        )
    return await bind_ref(context, step, ref, wrappings)


async def bind_ref(
    context: CallContext, step: BoundStep, ref: MediaRef, wrappings: int = 0
) -> MediaRef:
    """Check an item's source, and that its id leads nowhere else. A mix's seed comes back plain."""
    source = bind_source(context, step, ref.source)
    ref = MediaRef(source, ref.media_type, ref.item_id)
    if not makes_mixes(context, source):
        check_item_id(context, step, ref)
        return ref
    if wrappings >= _MOST_WRAPPINGS:
        raise InvalidArguments("This mix is nested too deeply. Give the innermost one.")
    # MA decodes a seed only while it holds no "://", so the escapes of a web URL stay.
    for text in decodings(ref.item_id):
        if "://" in text:
            break
    seed = await parse_media(context, step, text, wrappings + 1)
    if seed.source == "library":
        await _require_visible(context, seed)
    return MediaRef(source, ref.media_type, uri_of(seed))


async def seed_of(context: CallContext, ref: MediaRef) -> MediaRef | None:
    """Return what a bound endless mix is made from; None for any other item."""
    if not makes_mixes(context, ref.source):
        return None
    return await context.host.home.parse_uri(ref.item_id)


async def check_visible(context: CallContext, ref: MediaRef) -> None:
    """Refuse an item that the library has only from sources out of reach."""
    if context.reach.sources is not None and ref.source == "library":
        await _require_visible(context, ref)


async def note_item(context: CallContext, step: BoundStep, ref: MediaRef) -> None:
    """Add an item to the step, if it is within reach."""
    await check_visible(context, ref)
    # Several of MA's changes accept, and return, a playlist that its reads hide from the user.
    if not step.entry.effect.only_reads and await is_private_playlist(context, ref):
        raise no_such_item(ref)
    step.media.append(ref)


async def library_item(context: CallContext, ref: MediaRef) -> MediaRecord | None:
    """Return the library's record of an item, asking no provider; None if it has none."""
    if ref.media_type not in LIBRARY_TYPES:
        return None
    # MA fails in several ways on an id that is not a number.
    if ref.source == "library" and not ref.item_id.isdecimal():
        return None
    return await context.records.library_item(ref)


async def existing_item(context: CallContext, ref: MediaRef) -> MediaRecord:
    """Return the library's record of an item that must exist."""
    if (record := await library_item(context, ref)) is None:
        raise no_such_item(ref)
    return record


def no_such_item(ref: MediaRef) -> NotFoundOrForbidden:
    """The same answer for an item that is missing and one that is hidden."""
    return NotFoundOrForbidden(f"There is no item {quoted(uri_of(ref))}. Search for it first.")


async def is_private_playlist(context: CallContext, ref: MediaRef) -> bool:
    """Return whether `ref` is a library playlist that MA does not list for the caller."""
    if ref.media_type != "playlist" or (ref.source == "library" and not ref.item_id.isdecimal()):
        return False
    is_listed = await library_item(context, ref) is not None
    return not is_listed and await context.server_records.library_item(ref) is not None


async def _require_visible(context: CallContext, ref: MediaRef) -> None:
    if context.hides(await existing_item(context, ref)):
        raise no_such_item(ref)
