"""Serves silence on loopback in place of every audio URL in the reserved `.example` domain."""

import asyncio
import io
import wave
from contextlib import suppress
from unittest.mock import patch

from aiohttp import web
from music_assistant.providers.builtin import BuiltinProvider
from yarl import URL

_BYTES_PER_SECOND = 16_000
_BURST_SECONDS = 60


def patch_example_urls():
    """Redirect MA's built-in provider: a URL with a file suffix is a track, any other a station."""
    get_stream_details = BuiltinProvider.get_stream_details

    async def resolve_url(provider, url):
        parsed = URL(url)
        if not (parsed.host or "").endswith(".example"):
            return url
        return f"{provider.mass.streams.base_url}/silence/{180 if parsed.suffix else 'endless'}"

    async def get_local_stream_details(provider, item_id, media_type):
        details = await get_stream_details(provider, item_id, media_type)
        details.path = await resolve_url(provider, item_id)
        return details

    yield patch.object(BuiltinProvider, "_resolve_url", resolve_url)
    yield patch.object(BuiltinProvider, "get_stream_details", get_local_stream_details)


def add_silence_routes(mass):
    """Serve `/silence/<seconds>` and `/silence/endless` on MA's stream server."""
    for seconds in ("1", "180"):
        mass.streams.register_dynamic_route(f"/silence/{seconds}", _serve_file)
    mass.streams.register_dynamic_route("/silence/endless", _serve_stream)


def _encode_silence(seconds):
    buffer = io.BytesIO()
    with wave.open(buffer, "wb") as file:
        file.setparams((1, 2, _BYTES_PER_SECOND // 2, 0, "NONE", ""))
        file.writeframes(bytes(seconds * _BYTES_PER_SECOND))
    return buffer.getvalue()


async def _serve_file(request):
    return web.Response(body=_encode_silence(int(request.url.name)), content_type="audio/wav")


async def _serve_stream(request):
    response = web.StreamResponse(headers={"Content-Type": "audio/wav"})
    await response.prepare(request)
    with suppress(ConnectionError):
        # A header with a data length of 0 declares an unknown duration.
        await response.write(_encode_silence(0) + bytes(_BURST_SECONDS * _BYTES_PER_SECOND))
        while True:
            await asyncio.sleep(1)
            await response.write(bytes(_BYTES_PER_SECOND))
    return response
