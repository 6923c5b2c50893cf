"""A music provider for real MA that serves one source's part of the catalog."""

import asyncio
import io
import secrets
from typing import ClassVar

from music_assistant.models.music_provider import MusicProvider
from music_assistant.sim import fixtures
from music_assistant.sim.models import build, signed_url
from music_assistant.sim.store import INSTANCES, LOCAL, STREAM, Row, searchable
from music_assistant_models.config_entries import ConfigEntry
from music_assistant_models.enums import ConfigEntryType, ContentType, ProviderFeature, StreamType
from music_assistant_models.errors import MediaNotFoundError
from music_assistant_models.media_items import AudioFormat, SearchResults
from music_assistant_models.streamdetails import StreamDetails
from PIL import Image

from . import catalog

LOCAL_INSTANCE = INSTANCES[LOCAL]
LIBRARY_FEATURES = {
    ProviderFeature.BROWSE,
    ProviderFeature.SEARCH,
    ProviderFeature.ARTIST_ALBUMS,
    ProviderFeature.LIBRARY_ARTISTS,
    ProviderFeature.LIBRARY_ALBUMS,
    ProviderFeature.LIBRARY_TRACKS,
    ProviderFeature.LIBRARY_PLAYLISTS,
    ProviderFeature.LIBRARY_PODCASTS,
    ProviderFeature.LIBRARY_AUDIOBOOKS,
}
_SAMPLE_RATE = 8000
# For a seek of up to 60 s, MA reads the source from its start.
_BURST_SECONDS = 70
# In MA's settings file, so that edits survive a restart and are reverted by a reset.
_PLAYLISTS_KEY = "test_playlists"


async def create_local_source(mass, manifest, config):
    return LocalSource(mass, manifest, config, LIBRARY_FEATURES)


def _define_getter(media_type):
    async def get_item(self, item_id):
        return self._build(self._get_row(media_type, item_id))

    return get_item


def _define_library_listing(media_type):
    async def list_library(self):
        for row in self._select_rows(media_type, in_library=True):
            yield self._build(row)

    return list_library


class CatalogSource(MusicProvider):
    """The items of the catalog that have the bit `SOURCE`."""

    SOURCE: ClassVar[int]

    get_artist = _define_getter("artist")
    get_album = _define_getter("album")
    get_track = _define_getter("track")
    get_playlist = _define_getter("playlist")
    get_radio = _define_getter("radio")
    get_audiobook = _define_getter("audiobook")
    get_podcast = _define_getter("podcast")
    get_podcast_episode = _define_getter("podcast_episode")
    get_library_artists = _define_library_listing("artist")
    get_library_albums = _define_library_listing("album")
    get_library_tracks = _define_library_listing("track")
    get_library_playlists = _define_library_listing("playlist")
    get_library_radios = _define_library_listing("radio")
    get_library_audiobooks = _define_library_listing("audiobook")
    get_library_podcasts = _define_library_listing("podcast")

    @property
    def is_streaming_provider(self):
        return self.SOURCE == STREAM

    async def search(self, search_query, media_types, limit=5):
        words = [searchable(word) for word in search_query.split()]
        results = {}
        for media_type in media_types:
            field = "radio" if media_type == "radio" else f"{media_type}s"
            if field in SearchResults.__dataclass_fields__:
                matches = [
                    row
                    for row in self._select_rows(media_type)
                    if all(word in searchable(f"{row.name} {row.artist}") for word in words)
                ]
                results[field] = [self._build(row) for row in matches[:limit]]
        return SearchResults(**results)

    async def get_artist_albums(self, prov_artist_id):
        return self._build_all("album", artist_id=self._get_row("artist", prov_artist_id).id)

    async def get_artist_toptracks(self, prov_artist_id):
        return self._build_all("track", artist_id=self._get_row("artist", prov_artist_id).id)[:10]

    async def get_album_tracks(self, prov_album_id):
        return self._build_all("track", parent_id=self._get_row("album", prov_album_id).id)

    async def get_podcast_episodes(self, prov_podcast_id):
        podcast = self._get_row("podcast", prov_podcast_id)
        for episode in self._build_all("podcast_episode", parent_id=podcast.id):
            yield episode

    async def get_similar_tracks(self, prov_track_id, limit=25):
        seed = self._get_row("track", prov_track_id)
        rows = [row for row in self._select_rows("track", genre=seed.genre) if row != seed]
        return [self._build(row) for row in rows[:limit]]

    async def get_playlist_tracks(self, prov_playlist_id, page=0):
        track_ids = [] if page else self._read_playlist(prov_playlist_id)
        tracks = [await self.get_track(track_id) for track_id in track_ids]
        for position, track in enumerate(tracks, 1):
            track.position = position
        return tracks

    async def add_playlist_tracks(self, prov_playlist_id, prov_track_ids):
        track_ids = self._read_playlist(prov_playlist_id) + prov_track_ids
        self._write_playlist(self._get_row("playlist", prov_playlist_id), track_ids)

    async def remove_playlist_tracks(self, prov_playlist_id, positions_to_remove):
        rows = enumerate(self._read_playlist(prov_playlist_id), 1)
        track_ids = [track_id for position, track_id in rows if position not in positions_to_remove]
        self._write_playlist(self._get_row("playlist", prov_playlist_id), track_ids)

    async def create_playlist(self, name, media_types):
        row = Row("playlist", 1000 + secrets.randbelow(999_000), name, self.SOURCE, kind="editable")
        self._write_playlist(row, [])
        return self._build(row)

    async def library_add(self, item):
        return True

    async def library_remove(self, prov_item_id, media_type):
        return True

    async def get_stream_details(self, item_id, media_type):
        is_live = media_type in ("radio", "audio_source")
        return StreamDetails(
            provider=self.instance_id,
            item_id=item_id,
            media_type=media_type,
            audio_format=AudioFormat(
                content_type=ContentType.PCM_S16LE, sample_rate=_SAMPLE_RATE, channels=1
            ),
            stream_type=StreamType.CUSTOM,
            path=signed_url("stream", item_id) if self.SOURCE == STREAM else None,
            duration=None if is_live else self._get_row(media_type, item_id).duration,
            loudness=-14.0,
            can_seek=True,
            allow_seek=True,
        )

    async def get_audio_stream(self, streamdetails, seek_position=0):
        """Yield silence in real time after an initial burst, so MA does not decode whole tracks."""
        for second in range((streamdetails.duration or 3600) - int(seek_position)):
            yield bytes(2 * _SAMPLE_RATE)
            await asyncio.sleep(second > _BURST_SECONDS)

    async def resolve_image(self, path):
        buffer = io.BytesIO()
        Image.new("RGB", (48, 48), f"#{hash(path) % 0x1000000:06x}").save(buffer, "JPEG")
        return buffer.getvalue()

    def _build(self, row):
        return build(row, self.SOURCE)

    def _build_all(self, media_type, **conditions):
        return [self._build(row) for row in self._select_rows(media_type, **conditions)]

    def _select_rows(self, media_type, **conditions):
        return [
            row
            for row in catalog.ROWS_BY_SOURCE[self.SOURCE].values()
            if row.type == media_type
            if all(getattr(row, field) == value for field, value in conditions.items())
        ]

    def _get_row(self, media_type, item_id):
        if row := catalog.ROWS_BY_SOURCE[self.SOURCE].get((media_type, item_id)):
            return row
        if media_type == "playlist" and (stored := self._get_stored_playlist(item_id)):
            return Row(*stored["row"])
        raise MediaNotFoundError(f"{self.name} has no {media_type} with id {item_id}")

    def _get_stored_playlist(self, playlist_id):
        return self.mass.config.get(_PLAYLISTS_KEY, {}).get(playlist_id)

    def _read_playlist(self, playlist_id):
        if stored := self._get_stored_playlist(playlist_id):
            return stored["track_ids"]
        name = self._get_row("playlist", playlist_id).name
        tracks = {row.id: row for row in self._select_rows("track")}
        (row_ids,) = (playlist[-1] for playlist in fixtures.PLAYLISTS if playlist[0] == name)
        return [
            catalog.get_source_id(tracks[row_id], self.SOURCE)
            for row_id in row_ids
            if row_id in tracks
        ]

    def _write_playlist(self, row, track_ids):
        key = f"{_PLAYLISTS_KEY}/{catalog.get_source_id(row, self.SOURCE)}"
        self.mass.config.set(key, {"row": list(row), "track_ids": track_ids})
        self.mass.config.save(immediate=True)


class LocalSource(CatalogSource):
    SOURCE = LOCAL

    async def get_config_entries(self):
        return (
            ConfigEntry(
                key="path", type=ConfigEntryType.STRING, label="Path", default_value="/media"
            ),
        )
