"""Bulk lookups in the library's database. MA's commands build one full record for each call."""

import re
from collections.abc import Iterable

import orjson
from music_assistant.mass import MusicAssistant

from ..pace import pace
from .failures import host_error

_TRACK_PREFIX = "library://track/"
_URI = re.compile(r"([\w.-]+)://(\w+)/(.+)", re.DOTALL)
# MA lists an imported M3U line that has no provider mapping as `builtin://track/<line>`.
_IMPORTED_URI = re.compile(r"builtin://track/(?!https?:|rt[ms]p:)([\w.-]+://\w+/.+)")
_MAPPINGS_QUERY = """
    SELECT request.key AS request_index, mapping.item_id AS item_id
    FROM json_each(:requests) AS request CROSS JOIN provider_mappings AS mapping
    ON mapping.media_type = json_extract(request.value, '$[1]')
    AND mapping.{source_column} = json_extract(request.value, '$[0]')
    AND mapping.provider_item_id = json_extract(request.value, '$[2]')
"""


async def library_tracks(mass: MusicAssistant, uris: Iterable[str]) -> set[str]:
    """See `Home.library_tracks`."""
    ids = {uri.removeprefix(_TRACK_PREFIX) for uri in uris if uri.startswith(_TRACK_PREFIX)}
    numbers = ", ".join(each for each in ids if each.isascii() and each.isdecimal())
    query = f"SELECT item_id FROM tracks WHERE item_id IN ({numbers})"  # noqa: S608 - digits
    try:
        rows = await mass.music.database.get_rows_from_query(query, limit=0)
    except Exception:  # noqa: BLE001 - the database fails in many ways
        return set()  # Callers look up whatever is not listed through MA's commands.
    return {f"{_TRACK_PREFIX}{row['item_id']}" for row in rows}


async def resolve_identities(mass: MusicAssistant, uris: Iterable[str]) -> dict[str, str]:
    """See `Home.resolve_identities`."""
    identities: dict[str, str] = {}
    requests: dict[str, tuple[str, ...]] = {}  # source, media type and item id, by URI
    for uri in uris:
        await pace()
        imported = _IMPORTED_URI.fullmatch(uri)
        identities[uri] = imported[1] if imported else uri
        if (parts := _URI.fullmatch(identities[uri])) and parts[1] != "library":
            requests[uri] = parts.groups()
    for source_column in ("provider_instance", "provider_domain"):
        if not requests:
            break
        pending_uris = list(requests)
        query = _MAPPINGS_QUERY.format(source_column=source_column)
        parameters = {"requests": orjson.dumps(list(requests.values())).decode()}
        try:
            rows = await mass.music.database.get_rows_from_query(query, parameters, limit=0)
        except Exception as error:  # noqa: BLE001 - the database fails in many ways
            raise host_error(error) from None
        for row in rows:
            uri = pending_uris[row["request_index"]]
            if request := requests.pop(uri, None):
                identities[uri] = f"library://{request[1]}/{row['item_id']}"
    return identities
