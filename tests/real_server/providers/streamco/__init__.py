"""An invented streaming service with a password, editable playlists and similar tracks."""

from music_assistant.models.media_capabilities import AudioSourceMixin
from music_assistant.sim.store import STREAM
from music_assistant_models.config_entries import ConfigActionResult, ConfigEntry
from music_assistant_models.enums import ConfigEntryType, ProviderFeature
from music_assistant_models.errors import LoginFailed
from music_assistant_models.media_items import AudioSource, ProviderMapping, Radio
from real_server.music_source import LIBRARY_FEATURES, CatalogSource

PASSWORD = "streamco-pass-7Qx4"
REFRESH_TOKEN = "streamco-refresh-9f3Kd2"
_FEATURES = LIBRARY_FEATURES | {
    ProviderFeature.ARTIST_TOPTRACKS,
    ProviderFeature.AUDIO_SOURCE,
    ProviderFeature.LIBRARY_ALBUMS_EDIT,
    ProviderFeature.LIBRARY_ARTISTS_EDIT,
    ProviderFeature.LIBRARY_PLAYLISTS_EDIT,
    ProviderFeature.LIBRARY_RADIOS,
    ProviderFeature.LIBRARY_TRACKS_EDIT,
    ProviderFeature.PLAYLIST_CREATE,
    ProviderFeature.PLAYLIST_TRACKS_EDIT,
    ProviderFeature.SIMILAR_TRACKS,
}


async def setup(mass, manifest, config):
    return StreamCo(mass, manifest, config, _FEATURES)


def create_entry(key, entry_type=ConfigEntryType.STRING, *, required=False, **options):
    return ConfigEntry(key=key, type=entry_type, label=key.title(), required=required, **options)


class StreamCo(CatalogSource, AudioSourceMixin):
    SOURCE = STREAM
    search_fails = False

    async def get_config_entries(self):
        return (
            create_entry("username"),
            create_entry("password", ConfigEntryType.SECURE_STRING),
            create_entry("url", default_value="https://api.streamco.example"),
            create_entry("bitrate", ConfigEntryType.INTEGER, default_value=320, range=(96, 320)),
            create_entry("clear_cache", ConfigEntryType.ACTION, action="clear_cache"),
        )

    async def handle_async_init(self):
        if (self.get_config_value("password") or self.get_setup_value("password")) != PASSWORD:
            raise LoginFailed(
                f"StreamCo refused the password of {self.get_setup_value('username')}"
            )

    async def handle_config_action(self, action):
        self.logger.info("Cleared the cache")
        return ConfigActionResult(message="The cache is empty.")

    async def search(self, search_query, media_types, limit=5):
        if self.search_fails:
            raise TimeoutError
        return await super().search(search_query, media_types, limit)

    async def get_radio(self, item_id):
        if item_id != "daily-mix":
            return await super().get_radio(item_id)
        return self._create_item(Radio, item_id, "Daily Mix", is_dynamic=True)

    async def get_dynamic_radio_tracks(self, prov_radio_id):
        return self._build_all("track", parent_id=1)

    async def get_audio_sources(self):
        return [self._create_item(AudioSource, "turntable", "Turntable", can_initiate=True)]

    def _create_item(self, item_type, item_id, name, **fields):
        mapping = ProviderMapping(
            item_id=item_id, provider_domain=self.domain, provider_instance=self.instance_id
        )
        identity = {"item_id": item_id, "provider": self.instance_id, "name": name}
        return item_type(**identity, provider_mappings={mapping}, **fields)
