"""Simulated speakers with the names and volumes of the fake host's rooms.

They fetch no audio, and do not advance to the next track by themselves.
"""

import time
from functools import wraps

from music_assistant.models.player_protocol import AnnouncementFeature, PlayerProtocol
from music_assistant.models.player_provider import PlayerProvider
from music_assistant_models.enums import PlaybackState, PlayerFeature, ProviderFeature
from music_assistant_models.player import (
    DeviceInfo,
    PlayerMedia,
    PlayerOption,
    PlayerOptionType,
    PlayerSoundMode,
    PlayerSource,
)

# The name and initial volume, by player id.
ROOMS = {
    "demo_kitchen": ("Kitchen", 30),
    "demo_living_room": ("Living Room", 40),
    "demo_bedroom": ("Bedroom", 15),
    "demo_office": ("Office", 25),
    "demo_salon": ("Salón", 35),
    "demo_den": ("Den", 20),
    "demo_garage": ("Garage", 50),
}
_FEATURES = {
    PlayerFeature.ENQUEUE,
    PlayerFeature.PAUSE,
    PlayerFeature.PLAY_ANNOUNCEMENT,
    PlayerFeature.PLAY_MEDIA,
    PlayerFeature.POWER,
    PlayerFeature.SET_MEMBERS,
    PlayerFeature.VOLUME_MUTE,
    PlayerFeature.VOLUME_SET,
}


async def setup(mass, manifest, config):
    return SpeakerProvider(mass, manifest, config, {ProviderFeature.SYNC_PLAYERS})


class SpeakerProvider(PlayerProvider):
    report_delay = 0.0

    async def get_config_entries(self):
        return ()

    async def discover_players(self):
        speaker_types = {"demo_living_room": Receiver, "demo_den": CastSpeaker}
        for player_id, (name, volume) in ROOMS.items():
            speaker = speaker_types.get(player_id, Speaker)(self, name, volume)
            speaker._attr_available = speaker._attr_powered = player_id != "demo_garage"
            if self.get_protocol(speaker.protocol_id) is None:
                await self.add_speaker(speaker, player_id)

    async def add_speaker(self, speaker, player_id):
        """Register `speaker`. MA would assign a random id, so the id is stored beforehand."""
        if speaker.protocol_id not in self.mass.config.get_protocol_ids_of_provider(self.domain):
            vars(self.mass.players)["_new_player_id"] = lambda: player_id
        try:
            await self.mass.players.register(speaker)
        finally:
            vars(self.mass.players).pop("_new_player_id", None)


def _device_command(apply):
    """Turn a state change into a command that honours `ignores_commands` and `report_delay`."""

    @wraps(apply)
    async def run_command(speaker, *arguments, **options):
        def apply_and_report():
            former_members = list(speaker._attr_group_members)
            apply(speaker, *arguments, **options)
            speaker.update_state()
            # A member's state derives from that of its leader.
            for member_id in {*former_members, *speaker._attr_group_members}:
                if member := speaker.provider.get_protocol(member_id):
                    member.update_state()

        if speaker.ignores_commands:
            return
        if speaker.provider.report_delay:
            speaker.mass.call_later(speaker.provider.report_delay, apply_and_report)
        else:
            apply_and_report()

    return run_command


class Speaker(PlayerProtocol):
    ignores_commands = False
    announcement_features = frozenset({AnnouncementFeature.SUPPORTS_VOLUME})

    def __init__(self, provider, name, volume):
        super().__init__(provider, f"speaker-{name.lower().replace(' ', '-')}")
        self._attr_name, self._attr_volume_level = name, volume
        self._attr_volume_muted, self._attr_powered = False, True
        self._attr_device_info = DeviceInfo(model="Demo speaker", manufacturer="Sandbox Audio")
        self._attr_supported_features = set(_FEATURES)
        self._attr_can_group_with = {provider.instance_id}

    @_device_command
    def power(self, powered):
        self._attr_powered = powered

    @_device_command
    def volume_set(self, volume_level):
        self._attr_volume_level = volume_level

    @_device_command
    def volume_mute(self, muted):
        self._attr_volume_muted = muted

    @_device_command
    def play_media(self, media):
        self._attr_current_media, self._attr_active_source = media, None
        self._set_playback(PlaybackState.PLAYING, 0)

    @_device_command
    def play(self):
        self._set_playback(PlaybackState.PLAYING, self._get_position())

    @_device_command
    def pause(self):
        self._set_playback(PlaybackState.PAUSED, self._get_position())

    @_device_command
    def stop(self):
        self._attr_current_media = self._attr_active_source = None
        self._set_playback(PlaybackState.IDLE, 0)

    @_device_command
    def select_source(self, source):
        self._attr_current_media, self._attr_active_source = None, source
        self._set_playback(PlaybackState.PLAYING, 0)

    @_device_command
    def set_members(self, player_ids_to_add=None, player_ids_to_remove=None):
        excluded = {self.protocol_id, *(player_ids_to_remove or ())}
        members = dict.fromkeys([*self._attr_group_members, *(player_ids_to_add or ())])
        followers = [member for member in members if member not in excluded]
        self._attr_group_members = [self.protocol_id, *followers] if followers else []

    async def enqueue_next_media(self, media):
        """Accept the item. Without this feature, MA would join the queue into one stream."""

    async def play_announcement(self, announcement, volume_level=None):
        self.logger.info("Announcement on %s at volume %s", self.player.player_id, volume_level)
        speech = self.mass.get_provider("demo_speech")
        self.extra_attributes["announcement_message"] = speech.last_message
        self.extra_attributes["announcement_volume"] = volume_level
        self.extra_attributes["announcement_time"] = time.time()
        self.update_state()

    def _get_position(self):
        position = self._attr_elapsed_time or 0
        if self._attr_playback_state == PlaybackState.PLAYING:
            position += time.time() - self._attr_elapsed_time_last_updated
        return position

    def _set_playback(self, state, position):
        self._attr_playback_state = state
        self._attr_elapsed_time, self._attr_elapsed_time_last_updated = position, time.time()


class Receiver(Speaker):
    """A speaker with a line input, sound modes and a bass option."""

    def __init__(self, provider, name, volume):
        super().__init__(provider, name, volume)
        self._attr_supported_features |= {
            PlayerFeature.OPTIONS,
            PlayerFeature.SELECT_SOUND_MODE,
            PlayerFeature.SELECT_SOURCE,
        }
        self._attr_source_list = [PlayerSource("line_in", "Line-In")]
        self._attr_sound_mode_list = [
            PlayerSoundMode(id=mode, name=mode.title()) for mode in ("music", "movie", "night")
        ]
        self._attr_active_sound_mode = "music"
        self._set_bass(0)

    @_device_command
    def select_sound_mode(self, sound_mode):
        self._attr_active_sound_mode = sound_mode

    @_device_command
    def set_option(self, option_key, option_value):
        self._set_bass(option_value)

    def _set_bass(self, value):
        limits = {"min_value": -10, "max_value": 10}
        self._attr_options = [
            PlayerOption(
                key="bass", name="Bass", type=PlayerOptionType.INTEGER, value=value, **limits
            )
        ]


class CastSpeaker(Speaker):
    """A speaker that cannot be grouped, and is paused on an external source."""

    def __init__(self, provider, name, volume):
        super().__init__(provider, name, volume)
        self._attr_supported_features ^= {PlayerFeature.SET_MEMBERS, PlayerFeature.SELECT_SOURCE}
        self._attr_can_group_with = set()
        source_id = self._attr_active_source = "streamco_connect"
        self._attr_source_list = [
            PlayerSource(source_id, "StreamCo Connect", passive=True, can_play_pause=True)
        ]
        self._attr_playback_state = PlaybackState.PAUSED
        self._attr_current_media = PlayerMedia(
            uri=source_id,
            title="Windfall",
            artist="Velvet Antler",
            album="Glass Orchard",
            source_id=source_id,
        )
