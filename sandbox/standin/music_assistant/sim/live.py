"""Two things that MA plays in its own way: a station made of tracks, and a live source."""

from typing import TYPE_CHECKING

from music_assistant_models.enums import PlaybackState
from music_assistant_models.media_items import AudioSource, ProviderMapping, Radio

from music_assistant.helpers.queue_ids import PlayerMedia

from .store import DOMAINS, INSTANCES, STREAM

if TYPE_CHECKING:
    from music_assistant.mass import MusicAssistant

STATION_TRACKS = tuple(f"library://track/{number}" for number in range(1, 6))


def find(uri: str) -> Radio | AudioSource | None:
    """Return the station or the source that `uri` names, if any."""
    source, _, path = uri.partition("://")
    instance, domain = INSTANCES[STREAM], DOMAINS[STREAM]
    if source not in (instance, domain):
        return None
    item_id = path.partition("/")[2]
    mappings = {
        ProviderMapping(item_id=item_id, provider_domain=domain, provider_instance=instance)
    }
    if path == "radio/daily-mix":
        return Radio(
            item_id=item_id,
            provider=instance,
            name="Daily Mix",
            provider_mappings=mappings,
            is_dynamic=True,
        )
    if path == "audio_source/turntable":
        return AudioSource(
            item_id=item_id, provider=instance, name="Turntable", provider_mappings=mappings
        )
    return None


def select(mass: MusicAssistant, player_id: str, source: AudioSource) -> None:
    """Play a source on the player itself. Its queue keeps its rows."""
    device = mass.players.leader(mass.players.require(player_id)).device
    device.active_source, device.playback_state = source.uri, PlaybackState.PLAYING
    device.current_media = PlayerMedia(uri=str(source.uri), title=source.name)
    mass.players.changed()
