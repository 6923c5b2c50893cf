"""Which tracks MA cannot add to a playlist, although a playlist may list them."""

from collections.abc import Sequence

from ...errors import InvalidArguments, NotFoundOrForbidden
from ...gate.own import Reader
from ...host.interface import PlaylistRow
from ...policy.urls import web_host

# A lookup of a file that is not in the library reads its tags.
_MAX_FILE_LOOKUPS = 200


def is_unmatched(row: PlaylistRow) -> bool:
    """Say whether a row is an imported line that names neither an item nor a permitted URL."""
    source, _, rest = row.identity.partition("://")
    return not rest or (source == "builtin" and web_host(rest.partition("/")[2]) is None)


async def find_unaddable(reader: Reader, rows: Sequence[PlaylistRow]) -> list[PlaylistRow]:
    """Return the rows whose item no longer exists. A streaming service is not asked."""
    providers = reader.providers().values()
    by_name = {name: each for each in providers for name in (each.domain, each.id)}
    library_tracks = await reader.library_tracks(row.identity for row in rows)
    unaddable, lookup_count = [], 0
    for row in rows:
        source = row.identity.partition("://")[0]
        provider = by_name.get(source)
        if is_unmatched(row) or (provider is None and source != "library"):
            unaddable.append(row)
            continue
        if provider is None:
            needs_lookup = row.identity not in library_tracks
        else:
            is_file = provider.available and not provider.is_streaming and source != "builtin"
            lookup_count += is_file
            needs_lookup = is_file and lookup_count <= _MAX_FILE_LOOKUPS
        if needs_lookup and not await _item_exists(reader, row.identity):
            unaddable.append(row)
    return unaddable


async def _item_exists(reader: Reader, uri: str) -> bool:
    try:
        return await reader.records.item(uri) is not None
    except NotFoundOrForbidden, InvalidArguments:
        return False
