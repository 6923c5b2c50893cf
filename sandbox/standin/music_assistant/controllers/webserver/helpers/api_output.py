"""Serialization for API clients, as MA 2.12 offers it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from music_assistant_models.media_items.metadata import IMAGE_PROXY_ID_RESOLVER
from music_assistant_models.translations import TRANSLATION_RESOLVER

from ....helpers.queue_ids import QUEUE_ID_RESOLVER

if TYPE_CHECKING:
    from ....mass import MusicAssistant


@contextmanager
def api_output_context(mass: MusicAssistant, locale: str | None) -> Iterator[None]:
    """Make `to_dict` emit image proxy ids, English labels, and player ids for queue ids."""
    with (
        IMAGE_PROXY_ID_RESOLVER.set(mass.metadata.get_image_proxy_id),
        TRANSLATION_RESOLVER.set(mass.translations.get_translation),
        QUEUE_ID_RESOLVER.set(mass.player_queues.player_id_for),
    ):
        yield


def client_error_text(mass: MusicAssistant, error: Exception) -> str:
    """Return an unexpected error's message. Only a `KeyError` has its queue id mapped."""
    match error:
        case KeyError(args=(str(key),)):
            return repr(mass.player_queues.player_id_for(key))
    return str(error) or type(error).__name__
