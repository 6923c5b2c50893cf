"""Describes a queue's row as a stream, and as the media that a speaker shows."""

from typing import TYPE_CHECKING

from music_assistant_models.enums import StreamType
from music_assistant_models.media_items import Track
from music_assistant_models.queue_item import QueueItem
from music_assistant_models.streamdetails import StreamDetails

from music_assistant.helpers.queue_ids import PlayerMedia

from .models import signed_url
from .store import DOMAINS, LOCAL, STREAM

if TYPE_CHECKING:
    from music_assistant.mass import MusicAssistant


def stream_details(item: QueueItem) -> StreamDetails | None:
    """Return where a row's audio comes from. A local copy is preferred to a streamed one."""
    if not item.media_item or not item.media_item.provider_mappings:
        return None
    mapping = min(item.media_item.provider_mappings, key=lambda each: each.provider_domain)
    is_local = mapping.provider_domain == DOMAINS[LOCAL]
    is_streamed = mapping.provider_domain == DOMAINS[STREAM]
    return StreamDetails(
        provider=mapping.provider_instance,
        item_id=mapping.item_id,
        audio_format=mapping.audio_format,
        media_type=item.media_type,
        stream_type=StreamType.LOCAL_FILE if is_local else StreamType.HTTP,
        duration=item.duration,
        path=signed_url("stream", mapping.item_id) if is_streamed else mapping.item_id,
    )


def player_media(mass: MusicAssistant, item: QueueItem) -> PlayerMedia:
    """Return what a speaker reports while it plays a row."""
    media = PlayerMedia(
        uri=item.uri,
        media_type=item.media_type,
        title=item.media_item.name if item.media_item else item.name,
        image_url=mass.metadata.get_image_url(item.image, 512) if item.image else None,
        duration=item.duration,
        source_id=item.queue_id,
        queue_item_id=item.queue_item_id,
    )
    if isinstance(item.media_item, Track):
        media.artist = item.media_item.artist_str
        media.album = item.media_item.album.name if item.media_item.album else None
    return media
