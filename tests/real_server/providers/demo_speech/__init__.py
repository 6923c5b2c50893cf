"""A text-to-speech engine that renders every message as one second of silence."""

from music_assistant.models.plugin import PluginProvider, TTSEngine
from music_assistant_models.enums import ContentType, ProviderFeature, StreamType
from music_assistant_models.media_items import AudioFormat
from music_assistant_models.streamdetails import StreamDetails


async def setup(mass, manifest, config):
    return SilentSpeech(mass, manifest, config, {ProviderFeature.TTS})


class SilentSpeech(PluginProvider):
    last_message = None

    async def get_config_entries(self):
        return ()

    async def get_tts_engines(self):
        return [TTSEngine(id="silent", name="Silent", provider=self)]

    async def get_tts_message(self, message, language=None, engine_id=None, options=None):
        self.last_message = message
        return StreamDetails(
            provider=self.instance_id,
            item_id=message,
            audio_format=AudioFormat(content_type=ContentType.WAV),
            stream_type=StreamType.HTTP,
            path=f"{self.mass.streams.base_url}/silence/1",
        )
