"""The commands that are particular to artists, albums, tracks, genres and podcasts."""

import secrets
from typing import Any
from urllib.parse import urlencode

from music_assistant_models.auth import Scope
from music_assistant_models.enums import AlbumType, MediaType, SortDirection, SortField
from music_assistant_models.media_items import Album, Genre, PodcastEpisode, Track

from .api import Command
from .library import get_sort_fields, view_of
from .listing import listing, resolve_sort
from .media import MediaController
from .models import CLASSES, build, build_all
from .store import STREAM, Row

READ = Scope.LIBRARY_READ


class Artists(MediaController):
    """Serves `music/artists/*`."""

    @Command("music/artists/artist_albums", READ, user=True)
    @listing("sort_name name year release_date", has_favorite=True)
    async def albums(
        self,
        item_id: str,
        provider_instance_id_or_domain: str,
        provider_filter: str | None = None,
        album_types: list[AlbumType] | None = None,
    ) -> list[Album]:
        """List an artist's albums."""
        albums = await self._list("album", item_id, provider_instance_id_or_domain, provider_filter)
        return [album for album in albums if not album_types or album.album_type in album_types]

    @Command("music/artists/artist_tracks", READ, user=True)
    @listing("sort_name name album_name duration", has_favorite=True)
    async def tracks(
        self, item_id: str, provider_instance_id_or_domain: str, provider_filter: str | None = None
    ) -> list[Track]:
        """List an artist's tracks."""
        return await self._list("track", item_id, provider_instance_id_or_domain, provider_filter)

    @Command("music/artists/top_tracks", READ)
    @listing("original name duration")
    async def list_top_tracks(
        self, item_id: str, provider_instance_id_or_domain: str, provider_filter: str | None = None
    ) -> list[Track]:
        """List an artist's most popular tracks. Only a streaming service knows them."""
        artist = await self.library.find("artist", item_id, provider_instance_id_or_domain)
        sources = self.library.visible(provider_filter) & STREAM
        rows = await self.library.children(artist, "track")
        return await build_all([row for row in rows if row.sources & sources][:10], STREAM)

    async def _list(
        self, media_type: str, item_id: str, provider: str, provider_filter: str | None
    ) -> list[Any]:
        """Return the library's items of a library artist, and otherwise those of the source."""
        artist, view = await self.library.find("artist", item_id, provider), view_of(provider)
        sources = self.library.visible(provider_filter) & (view or -1)
        rows = await self.library.children(artist, media_type)
        rows = [row for row in rows if row.sources & sources and (view or row.in_library)]
        return await build_all(rows, view)


class Albums(MediaController):
    """Serves `music/albums/*`."""

    @Command("music/albums/album_tracks", READ, user=True)
    @listing("track_number name sort_name artist_name duration", has_favorite=True)
    async def tracks(
        self, item_id: str, provider_instance_id_or_domain: str, in_library_only: bool = False
    ) -> list[Track]:
        """List an album's tracks in order."""
        album = await self.library.find("album", item_id, provider_instance_id_or_domain)
        rows = await self.library.list_children(album, "track")
        return await build_all([row for row in rows if row.in_library or not in_library_only])


class Tracks(MediaController):
    """Serves `music/tracks/*`."""

    @Command("music/tracks/track_versions", READ)
    @listing("original name provider")
    async def versions(self, item_id: str, provider_instance_id_or_domain: str) -> list[Track]:
        """List the other recordings of a track, such as live versions."""
        track = await self.library.find("track", item_id, provider_instance_id_or_domain)
        rows = await self.library.store.select(
            "+type = 'track' AND artist_id = ? AND name = ? AND id != ?",
            *(track.artist_id, track.name, track.id),
        )
        return await build_all(self.library.filter_visible(rows))

    @Command("music/tracks/track_albums", READ)
    @listing("original name sort_name year")
    async def albums(
        self, item_id: str, provider_instance_id_or_domain: str, in_library_only: bool = False
    ) -> list[Album]:
        """List the albums that a track appears on."""
        track = await self.library.find("track", item_id, provider_instance_id_or_domain)
        rows = await self.library.store.select("type = 'album' AND id = ?", track.parent_id)
        return await build_all([row for row in rows if row.in_library or not in_library_only])

    @Command("music/tracks/similar_tracks", READ)
    @listing("original name duration")
    async def similar_tracks(
        self,
        item_id: str,
        provider_instance_id_or_domain: str,
        allow_lookup: bool = False,
        preferred_provider_instances: list[str] | None = None,
    ) -> list[Track]:
        """List tracks that resemble a track. Only a streaming service can tell."""
        track = await self.library.find("track", item_id, provider_instance_id_or_domain)
        if not track.sources & STREAM and not allow_lookup:
            return []
        return await build_all(await self.similar_rows(track, 25), STREAM)

    async def similar_rows(self, seed: Row, limit: int) -> list[Row]:
        """Return streaming tracks of the seed's genre, nearest in time first."""
        if not self.library.visible() & STREAM or not self.library.mass.get_provider("streamco"):
            return []
        return await self.library.store.select(
            f"type = 'track' AND sources & {STREAM} AND genre_id = ? AND name != ? "
            "ORDER BY abs(year - ?) / 10, number, id LIMIT ?",
            *(seed.genre_id, seed.name, seed.year, limit),
        )

    @Command("music/tracks/preview", READ)
    async def get_preview_url(self, provider_instance_id_or_domain: str, item_id: str) -> str:
        """Get the address of a short sample of a track."""
        provider = provider_instance_id_or_domain
        track: Track = build(await self.library.find("track", item_id, provider), view_of(provider))
        query = urlencode({"provider": provider, "item_id": item_id})
        return track.metadata.preview or f"{self.library.mass.webserver.base_url}/preview?{query}"


class Genres(MediaController):
    """Serves `music/genres/*`."""

    def register(self) -> None:
        """Register the common commands, and the listings of a genre's tracks and albums."""
        super().register()
        self._register_listing("track", list[Track])
        self._register_listing("album", list[Album])

    @Command("music/genres/genres_for_media_item", READ)
    async def genres_of(self, media_type: MediaType, media_id: str | int) -> list[Genre]:
        """List the genres of a library item."""
        row = await self.library.find(media_type.value, media_id, "library")
        genres = await self.library.store.select("type = 'genre' AND id = ?", row.genre_id)
        return await build_all(genres)

    @Command("music/genres/media_counts", READ)
    async def count_media(self, genre_ids: list[str]) -> dict[str, dict[str, int]]:
        """Count the library's items of each type in each genre, on every source."""
        count, condition = self.library.store.count, "type = ? AND genre_id = ? AND in_library"
        kinds = sorted(CLASSES.keys() - {"genre", "podcast_episode"})
        return {
            genre_id: {kind: await count(condition, kind, int(genre_id)) for kind in kinds}
            for genre_id in genre_ids
        }

    @Command("music/genres/set_image", Scope.LIBRARY_MANAGE)
    async def set_image(self, item_id: str | int, data: str) -> Genre:
        """Give a genre an image, encoded in base64, and delete any that was uploaded before."""
        return await self._store_image(item_id, f"custom_images/genre.{secrets.token_hex(4)}.png")

    @Command("music/genres/remove_image", Scope.LIBRARY_MANAGE)
    async def remove_image(self, item_id: str | int) -> Genre:
        """Delete a genre's uploaded image."""
        return await self._store_image(item_id, "")

    @Command("music/genres/exclude_genre_from_media_item", Scope.LIBRARY_MANAGE)
    async def exclude_genre(
        self, genre_id: str | int, media_type: MediaType, media_id: str | int
    ) -> None:
        """Take a library item out of a genre."""
        row = await self.library.find(media_type.value, media_id, "library")
        if row.genre_id == int(genre_id):
            await self.library.change(row, genre_id=0)

    async def _store_image(self, item_id: str | int, path: str) -> Genre:
        row = await self.library.find("genre", item_id, "library")
        genre: Genre = build(await self.library.change(row, image=path))
        return genre

    def _register_listing(self, media_type: str, returns: Any) -> None:
        async def list_items(
            item_id: str | int,
            limit: int = 500,
            offset: int = 0,
            order_by: str | None = None,
            sort_field: SortField | None = None,
            sort_direction: SortDirection | None = None,
            search: str | None = None,
            random_seed: int | None = None,
        ) -> list[Any]:
            """List the library's tracks or albums of a genre."""
            rows = await self.library.page(
                media_type,
                [f"genre_id = {int(item_id)}", await self.library.build_filter(media_type)],
                search=search,
                sort=resolve_sort(
                    get_sort_fields(media_type), sort_field, sort_direction, order_by
                ),
                random_seed=random_seed,
                limit=limit,
                offset=offset,
            )
            return await build_all(rows)

        command = Command(f"music/genres/{media_type}s", READ)
        command.register(self.library.mass, list_items, returns=returns)


class Podcasts(MediaController):
    """Serves `music/podcasts/*`. Episodes are never library items."""

    @Command("music/podcasts/podcast_episodes", READ, user=True, ignores={"force_refresh": bool})
    @listing("original position name duration")
    async def episodes(
        self,
        item_id: str,
        provider_instance_id_or_domain: str,
        fully_played: bool | None = None,
        exclude_item_id: str | None = None,
    ) -> list[PodcastEpisode]:
        """List a podcast's episodes, newest first."""
        podcast = await self.library.find("podcast", item_id, provider_instance_id_or_domain)
        rows = await self.library.children(podcast, "podcast_episode")
        return [
            episode
            for episode in await build_all(rows[::-1])
            if fully_played in (None, episode.fully_played) and episode.item_id != exclude_item_id
        ]

    @Command("music/podcasts/podcast_episode", READ, user=True)
    async def episode(self, item_id: str, provider_instance_id_or_domain: str) -> PodcastEpisode:
        """Get the details of one episode."""
        row = await self.library.find("podcast_episode", item_id, provider_instance_id_or_domain)
        episode: PodcastEpisode = build(row)
        return episode
