"""Check the players, sources and locations that stand inside an object or a playlist file."""

import re
from collections.abc import Iterator

from ...errors import InvalidArguments
from ...host.interface import Json, MediaRef
from ...pace import pace
from ...policy.decision import Needs
from ...results.patterns import MARKER
from ..context import CallContext
from ..plan import BoundStep
from .locations import bind_web_url, check_image_path, check_path, urls_in
from .sources import names_source
from .uris import bind_ref, check_visible, note_item, parse_media, uri_of

_URI = re.compile(r"[\w.-]+://")
# Either form that MA's parser reads without looking on disk.
_ITEM_URI = re.compile(r"(?P<source>[\w.-]+):(//[^/]*/|\w+:[^:]*$)")
_SEEDS = re.compile(r"seed_\w*uris?")
_SOURCE_KEYS = ("provider", "provider_instance", "provider_domain")


async def bind_record(context: CallContext, step: BoundStep, record: Json) -> Json:
    """Return an object that MA may be given."""
    if step.spec.records == "stored" and MARKER in str(record):
        raise InvalidArguments("This object holds <redacted>, which would be stored. Leave it out.")
    if isinstance(record, dict):
        # MA looks up the seeds in the rules of a smart playlist.
        record = {
            key: await _bind_seeds(context, step, value) if _SEEDS.fullmatch(key) else value
            for key, value in record.items()
        }
    await check_record(context, step, record)
    # A player is handed this URI as it stands.
    if step.spec.records == "played" and isinstance(record, dict):
        await note_item(context, step, await parse_media(context, step, str(record.get("uri"))))
        if record.get("image_url"):
            bind_web_url(step, str(record["image_url"]))
    return record


async def check_record(context: CallContext, step: BoundStep, record: Json) -> None:
    """Check the players, sources and locations named anywhere inside an object."""
    for node in _nodes(record):
        await pace()
        if isinstance(node, str):
            _check_not_hidden(context, step, node)
            await _check_if_item(context, step, node)
        elif isinstance(node, dict):
            for key in _SOURCE_KEYS:
                if isinstance(node.get(key), str):
                    await _check_owned_locations(context, step, node, node[key], key)


async def check_unexamined(context: CallContext, step: BoundStep, given: Json) -> None:
    """Go by the value, in a command that no spec lists: it may mean anything."""
    await check_record(context, step, given)
    for node in _nodes(given):
        if isinstance(node, str) and _URI.match(node):
            await note_item(context, step, await parse_media(context, step, node))


async def check_playlist_text(context: CallContext, step: BoundStep, text: str) -> None:
    """Check every location in an M3U file, the ones in its directives too."""
    for line in map(str.strip, text.removeprefix("\ufeff").splitlines()):
        await pace()
        if line.startswith("#EXTINF"):
            for url in urls_in(line):
                bind_web_url(step, url.rstrip('",'))
        elif line.startswith("#"):
            await _check_directive(context, step, line.partition(":")[2].split("||"))
        elif line:
            await note_item(context, step, await parse_media(context, step, line))


async def _bind_seeds(context: CallContext, step: BoundStep, given: Json) -> Json:
    if isinstance(given, list):
        return [await _bind_seeds(context, step, each) for each in given]
    if not given:
        return given
    ref = await parse_media(context, step, str(given))
    await check_visible(context, ref)
    return uri_of(ref)


def _check_not_hidden(context: CallContext, step: BoundStep, text: str) -> None:
    """Count free text that is a player's id, or a provider's id or URI, as touching it."""
    if (player_id := context.host.home.resolve_player_id(text)) in context.all_players:
        step.needs |= Needs(players=frozenset({player_id}))
    if (source := text.partition("://")[0]) in context.all_providers:
        step.needs |= Needs(sources=frozenset({source}))


async def _check_if_item(context: CallContext, step: BoundStep, text: str) -> None:
    """Check free text that is an item's URI. MA opens some, such as the presets of a player."""
    match = _ITEM_URI.match(text)
    is_item = match is not None and names_source(context, match["source"])
    if is_item and (ref := await context.host.home.parse_uri(text)):
        await bind_ref(context, step, ref)


async def _check_directive(context: CallContext, step: BoundStep, fields: list[str]) -> None:
    for text in fields:
        _check_not_hidden(context, step, text)
        if "://" in text or text.startswith(("/", ".", "file:")):
            bind_web_url(step, text)
    # A directive that starts with a source maps the entry to one of that source's items.
    if len(fields) > 1 and names_source(context, fields[0]):
        await bind_ref(context, step, MediaRef(fields[0], "track", fields[1]))


async def _check_owned_locations(
    context: CallContext, step: BoundStep, node: dict[str, Json], source: str, key: str
) -> None:
    """Check an item, a mapping or an image, each of which pairs a provider with a location."""
    if key == "provider_domain" and node.get("provider_instance") in context.providers:
        # Its instance is within reach, although another of that domain may not be.
        source = source if source == "builtin" else node["provider_instance"]
    if "item_id" in node:
        kind = "playlist" if key != "provider" else str(node.get("media_type"))
        await bind_ref(context, step, MediaRef(source, kind, str(node["item_id"])))
        # Some providers stream from the address that a mapping holds.
        for name in ("url", "details"):
            check_path(context, step, source, str(node.get(name) or ""))
    if isinstance(path := node.get("path"), str):
        check_image_path(context, step, source, path)


def _nodes(value: Json) -> Iterator[Json]:
    yield value
    children = [*value, *value.values()] if isinstance(value, dict) else value
    if isinstance(children, list):
        for child in children:
            yield from _nodes(child)
