"""Media URIs and share links."""

import asyncio
import os.path
import re

from music_assistant_models.enums import MediaType
from music_assistant_models.errors import InvalidProviderURI
from music_assistant_models.helpers import create_uri

__all__ = ["create_uri", "parse_uri"]

_SHARE_LINKS = (
    re.compile(r"https://open\.([^.]*)[^/]*/([^/]*)/([^/?]*)"),
    re.compile(r"https://(tidal)\.com/browse/([^/]*)/([^/?]*)"),
)
_OWN_FORMS = (
    re.compile(r"(.*?)://([^/]*)/(.*)", re.DOTALL),
    re.compile(r"([^:]*):([^:]*):([^:]*)\Z"),
)
_STREAM_SCHEMES = ("http://", "https://", "rtsp://", "rtmp://")


async def parse_uri(uri: str) -> tuple[MediaType, str, str]:
    """Return a URI's media type, source and item id.

    A web URL or the path of an existing file belongs to the `builtin` source.
    """
    is_web = uri.startswith(_STREAM_SCHEMES)
    for form in _SHARE_LINKS if is_web else _OWN_FORMS:
        if match := form.match(uri):
            source, media_type, item_id = match.groups()
            return MediaType(media_type), source, item_id
    if is_web or ("/" in uri and await asyncio.to_thread(os.path.isfile, uri)):
        return MediaType.UNKNOWN, "builtin", uri
    raise InvalidProviderURI(f"Not a valid Music Assistant uri: {uri}")
