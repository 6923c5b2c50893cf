"""Metadata refreshes, and the image proxy, which draws each picture and fetches none."""

import asyncio
import hashlib
from typing import TYPE_CHECKING

from aiohttp import web
from music_assistant_models.errors import ProviderUnavailableError
from music_assistant_models.media_items import MediaItem, MediaItemImage

from ..helpers.cover_art import draw_cover

if TYPE_CHECKING:
    from ..mass import MusicAssistant

_FULL_SIZE = 512
_REFRESH_INTERVAL = 2  # seconds between two refreshes; 30 in MA


class MetaDataController:
    """`mass.metadata`."""

    locale = "en_US"

    def __init__(self, mass: MusicAssistant) -> None:
        self.mass = mass
        self._images: dict[str, tuple[str, str]] = {}
        self.reset()

    def reset(self) -> None:
        """Make a refresh due for every item."""
        self.refreshed_uris: set[str] = set()
        self._next_refresh_time = 0.0

    def schedule_update_metadata(self, item: MediaItem) -> None:
        """Queue a refresh that changes nothing, and holds a task slot while it is throttled."""

        async def refresh_metadata() -> None:
            while (delay := self._next_refresh_time - self.mass.loop.time()) > 0:  # noqa: ASYNC110
                await asyncio.sleep(delay)
            self._next_refresh_time = self.mass.loop.time() + _REFRESH_INTERVAL
            self.refreshed_uris.add(str(item.uri))

        if item.uri not in self.refreshed_uris:
            self.mass.tasks.run_background_task(
                task_id=f"metadata_lookup_{item.media_type}_{item.item_id}",
                name=f"Update metadata for {item.name}",
                handler=refresh_metadata,
                metadata={"task_domain": "metadata_lookup", "item_uri": item.uri},
            )

    def get_image_proxy_id(self, provider: str, path: str) -> str:
        """Return the id under which the proxy serves an image from now on."""
        image_id = hashlib.sha256(f"{provider}/{path}".encode()).hexdigest()
        self._images[image_id] = (provider, path)
        return image_id

    def get_image_url(self, image: MediaItemImage, size: int = 0) -> str:
        """Return the address at which a browser finds an image."""
        if image.remotely_accessible and not size:
            return image.path
        image_id = self.get_image_proxy_id(image.provider, image.path)
        return f"{self.mass.webserver.base_url}/imageproxy/{image_id}?size={size}&fmt=jpg"

    async def get_thumbnail(
        self,
        path: str,
        provider: str,
        size: int | None = None,
        image_format: str | None = None,
        flatten_transparency: bool = False,
    ) -> bytes:
        """Return an image as a JPEG, whatever `image_format` is."""
        if not self.mass.get_provider(provider) and not path.startswith("http"):
            raise ProviderUnavailableError(f"Provider {provider} is not available")
        return await asyncio.to_thread(draw_cover, path, min(size or _FULL_SIZE, 1024))

    async def handle_imageproxy(self, request: web.Request) -> web.Response:
        """Serve an image by its id. Needs no sign-in."""
        try:
            provider, path = self._images[request.match_info["image_id"]]
            image = await self.get_thumbnail(path, provider, abs(int(request.query.get("size", 0))))
        except KeyError, ValueError, ProviderUnavailableError:
            return web.Response(status=404)
        headers = {"Cache-Control": "max-age=31536000", "Access-Control-Allow-Origin": "*"}
        return web.Response(body=image, content_type="image/jpeg", headers=headers)
