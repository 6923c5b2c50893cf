"""Serialization of MA's models to the JSON that its own API sends."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from types import NoneType
from typing import Any

import orjson
from music_assistant.helpers.json import json_dumps
from music_assistant.mass import MusicAssistant
from music_assistant_models.media_items.metadata import IMAGE_PROXY_ID_RESOLVER
from music_assistant_models.translations import TRANSLATION_RESOLVER

from .interface import Json
from .queue_ids import replace_internal_queue_ids

_API_OUTPUT_MODULE = "music_assistant.controllers.webserver.helpers.api_output"


@contextmanager
def _bind_2_11_resolvers(mass: MusicAssistant, locale: str | None) -> Iterator[None]:
    """Bind the resolvers that the dispatchers of MA 2.11 bind inline."""
    with (
        IMAGE_PROXY_ID_RESOLVER.set(mass.metadata.get_image_proxy_id),
        TRANSLATION_RESOLVER.set(partial(mass.translations.get_translation, locale=locale)),
    ):
        yield


_output_context: Callable[[MusicAssistant, str | None], AbstractContextManager[None]] = (
    import_module(_API_OUTPUT_MODULE).api_output_context
    if find_spec(_API_OUTPUT_MODULE)
    else _bind_2_11_resolvers
)


def serialize(mass: MusicAssistant, value: Any) -> Json:
    """Return `value` as JSON, with image ids, English labels and no internal queue id.

    Thread-safe.
    """
    if type(value) in (NoneType, bool, int):
        return value
    with _output_context(mass, None):
        text = json_dumps(value)
    # MA maps only the queue fields of its models, not plain dicts, strings or task errors.
    return orjson.loads(replace_internal_queue_ids(mass, text))
