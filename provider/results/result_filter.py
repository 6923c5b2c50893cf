"""What one audience may see of one value.

The filter looks at a single level. Whoever walks a result passes every value through `admit`, every
key through `key` and every string through `text`, so a page costs no more than what it shows.
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Final

from ..host.interface import Json, Player, Provider
from ..policy.names import is_mcp_provider
from ..policy.reach import Reach
from ..text.secret_names import is_secret_name
from .patterns import MARKER, Kind, Span
from .scrub import Scrubber, blank, occurrences
from .visibility import JsonObject, event_type, is_hidden

HIDDEN: Final = object()

_LONGEST_ID = 200
_STREAM_INTERNALS = ("path", "url", "data", "decryption_key", "extra_input_args")
_AUDIO_KEYS = frozenset({"preview", "preview_url", "stream_url", "audio_url"})
# A playlist may be called "Top Secret: Mix2024", and a file's URI has to keep working.
_NAME_KEYS = frozenset(
    {"uri", "item_id", "path", "name", "sort_name", "display_name", "title", "stream_title"}
    | {"version", "artist", "artists", "album", "authors", "narrators", "playlist", "podcast"}
)
_KINDS = dict.fromkeys(_NAME_KEYS, Kind.NAME) | dict.fromkeys(
    ("error", "last_error", "logs"), Kind.DIAGNOSTIC
)
_PLAYER_KEYS = frozenset(
    {"group_members", "static_group_members", "group_childs", "can_group_with", "synced_to"}
    | {"active_group", "sync_leader", "player_ids", "queue_ids", "player_filter"}
)
# A player's id may be a plain word or number, which means something else under these keys.
_DESCRIPTIVE_KEYS = frozenset(
    {"name", "sort_name", "display_name", "title", "label", "item_id", "artist", "artists"}
    | {"album", "genres", "type", "media_type", "state"}
)
_SUBJECT_KEYS = ("id", "object_id", "output_protocol_id", "provider", "provider_domain")
_WEB_URL = re.compile(r"https?://", re.IGNORECASE)
_ABSOLUTE_PATH = re.compile(r"/|[A-Za-z]:\\|\\\\|file://")
_ID_CHARACTER = re.compile(r"[\w-]")

_is_secret_key = lru_cache(maxsize=1024)(is_secret_name)


@dataclass(frozen=True, slots=True)
class Audience:
    """Who a result is for. `players` and `providers` give all of them, hidden or not.

    :param scrubber: None for the plugin's own code, which computes on true data.
    """

    reach: Reach
    scrubber: Scrubber | None
    players: Callable[[], Mapping[str, Player]]
    providers: Callable[[], Mapping[str, Provider]]


class ResultFilter:
    """The filter and the redaction, for the length of one reply."""

    def __init__(self, audience: Audience) -> None:
        self.reach = audience.reach
        self._audience = audience
        self._scrubber = audience.scrubber
        self._is_limited = audience.reach.is_limited

    def admit(self, key: str, value: Json) -> Json:
        """Return the value, a redacted stand-in, or HIDDEN. A list's rows come under its key."""
        if isinstance(value, str):
            return self._admit_text(key, value)
        if isinstance(value, dict):
            return self._admit_record(key, value)
        if self._scrubber is None:
            return value
        if isinstance(value, list | tuple) and value and _is_secret_key(key[-40:]):
            return MARKER
        if type(value) is int and key.endswith("password"):
            return MARKER
        return value

    def get(self, record: JsonObject | None, key: str) -> Json:
        """Return an admitted field of an admitted record; None if it is missing or hidden."""
        value = record.get(key) if isinstance(record, dict) else None
        if value is None or (self._is_limited and key in self._hidden_ids):
            return None
        value = self.admit(key, value)
        return None if value is HIDDEN else value

    def key(self, key: str) -> str | None:
        """Return a key as it may be shown; None if its entry must go."""
        return None if self._is_limited and key in self._hidden_ids else self.text("", key)

    def text(self, key: str, text: str) -> str:
        """Return an admitted string without secrets or hidden ids."""
        clean = self._scrubber.text(text, _KINDS.get(key, Kind.PROSE)) if self._scrubber else text
        if self._is_limited and (mentions := self._mentions(clean)):
            return blank(clean, mentions)
        return clean

    def excerpt(self, text: str, start: int, end: int) -> str:
        """Return a slice of a long string, clean even where a secret lies across its edge."""
        context = self._scrubber.context if self._scrubber else _LONGEST_ID
        first = max(0, start - context)
        window = text[first : end + context]
        spans = self._scrubber.spans(window, Kind.DIAGNOSTIC) if self._scrubber else []
        spans += self._mentions(window) if self._is_limited else []
        return blank(window, spans, start - first, end - first)

    @cached_property
    def players(self) -> Mapping[str, Player]:
        """Every player, hidden or not."""
        return self._audience.players()

    def _admit_text(self, key: str, text: str) -> Json:
        is_audio = key in _AUDIO_KEYS and _WEB_URL.match(text)
        if self._scrubber and text and (is_audio or _is_secret_key(key[-40:])):
            return MARKER
        if not self._is_limited:
            return text
        if key in _PLAYER_KEYS and self.reach.players is not None:
            return text if text in self._player_references else HIDDEN
        if text[:_LONGEST_ID] in self._hidden_ids and key not in _DESCRIPTIVE_KEYS:
            return HIDDEN
        scheme, is_uri, _ = text[:_LONGEST_ID].partition("://")
        return HIDDEN if is_uri and scheme in self._hidden_sources else text

    def _admit_record(self, key: str, record: dict[str, Json]) -> Json:
        if self._is_limited:
            if is_hidden(record, self.reach) or self._is_about_hidden(record):
                return HIDDEN
            record = self._without_hidden_parts(key, record)
        return self._without_secrets(key, record) if self._scrubber else record

    def _without_secrets(self, key: str, record: dict[str, Json]) -> Json:
        if record.get("type") == "secure_string":
            return _masked(record, "value", "default_value", "default", "options")
        if "key" in record and "type" in record:
            is_secret = record["type"] == "string" and is_secret_name(str(record["key"]))
            return _masked(record, "value", "default_value") if is_secret else record
        if record and _is_secret_key(key[-40:]) and not ("type" in record and "label" in record):
            return MARKER
        if "values" in record and _is_mcp_provider(record):
            return {**record, "values": {}}
        if "object_id" in record and event_type(record) == "auth_session":
            return _masked(record, "object_id", "data")
        if "remotely_accessible" in record and _ABSOLUTE_PATH.match(str(record.get("path"))):
            return _masked(record, "path")
        return self._without_audio(key, record)

    def _without_audio(self, key: str, record: dict[str, Json]) -> dict[str, Json]:
        if "provider_instance" in record and self._may_stream(record["provider_instance"]):
            return _masked(record, "url", "details")
        if "stream_type" in record or key == "streamdetails":
            is_address = _WEB_URL.search(str(record.get("item_id"))) is not None
            if is_address and self._may_stream(record.get("provider")):
                record = _masked(record, "item_id")
            return _masked(record, *_STREAM_INTERNALS)
        if key in ("current_media", "stream_metadata") or "custom_data" in record:
            # A player's URL may be a hidden source's signed stream, so only a station's is shown.
            uri = str(record.get("uri"))
            is_reference = uri.startswith("builtin://") or record.get("media_type") == "radio"
            if _WEB_URL.search(uri) and not is_reference:
                record = _masked(record, "uri")
            return _masked(record, "custom_data")
        return record

    def _may_stream(self, instance: Json) -> bool:
        provider = self._providers.get(str(instance))
        return instance != "builtin" and (provider is None or provider.is_streaming)

    def _is_about_hidden(self, record: JsonObject) -> bool:
        """Catch what only the server's own lists give away, such as a row of a source list."""
        is_option = "value" in record and "title" in record
        for key in ("value",) if is_option else _SUBJECT_KEYS:
            subject = record.get(key)
            if isinstance(subject, str) and (
                subject in self._hidden_ids
                or (key.startswith("provider") and subject in self._hidden_sources)
            ):
                return True
        return False

    def _without_hidden_parts(self, key: str, record: dict[str, Json]) -> dict[str, Json]:
        if key == "dsp" and all(isinstance(each, dict) for each in record.values()):
            return {player: dsp for player, dsp in record.items() if self.reach.has_player(player)}
        if "queue_item_id" in record and is_hidden(
            record.get("media_item") or record.get("streamdetails") or {"uri": record.get("uri")},
            self.reach,
        ):
            kept = ("queue_id", "queue_item_id", "index", "sort_index", "available")
            blanked = {name: record[name] if name in kept else None for name in record}
            return blanked | {"name": MARKER}
        return record

    def _mentions(self, text: str) -> list[Span]:
        if self.reach.players is not None and text in self.reach.players:
            return []
        return [
            (start, end)
            for name in self._distinctive_ids
            if name in text
            for start, end in occurrences(name, text)
            # An instance id is unmistakable even inside a longer id, such as a task's.
            if _stands_alone(text, start, end)
            or ("--" in name and not text[end : end + 1].isalnum())
        ]

    @cached_property
    def _providers(self) -> Mapping[str, Provider]:
        return self._audience.providers()

    @cached_property
    def _hidden_sources(self) -> frozenset[str]:
        """The hidden instances, and the domains that have no other."""
        if self.reach.sources is None:
            return frozenset()
        hidden: set[str] = set()
        visible: set[str] = set()
        for each in self._providers.values():
            (visible if self.reach.has_source(each.id) else hidden).update((each.id, each.domain))
        return frozenset(hidden - visible)

    @cached_property
    def _hidden_ids(self) -> frozenset[str]:
        # An instance id that is just its domain, "spotify", also names inputs and manifests.
        sources = self._hidden_sources - {each.domain for each in self._providers.values()}
        return sources | {each for each in self.players if not self.reach.has_player(each)}

    @cached_property
    def _distinctive_ids(self) -> tuple[str, ...]:
        return tuple(
            each
            for each in self._hidden_ids
            if len(each) > 4 and not each.isalpha() and not each.isdigit()
        )

    @cached_property
    def _player_references(self) -> frozenset[str]:
        """What a member list may hold."""
        names = {each.name for each in self.players.values() if self.reach.has_player(each.id)}
        return frozenset(names - self._hidden_ids).union(self.reach.players or ())


def _masked(record: dict[str, Json], *keys: str) -> dict[str, Json]:
    """Hide these fields. An empty one stays, since it shows that nothing is set."""
    masks = {key: MARKER for key in keys if record.get(key)}
    return record | masks if masks else record


def _stands_alone(text: str, start: int, end: int) -> bool:
    is_joined = start and _ID_CHARACTER.match(text, start - 1)
    return not is_joined and not _ID_CHARACTER.match(text, end)


def _is_mcp_provider(config: JsonObject) -> bool:
    names = (config.get("domain"), config.get("instance_id"))
    return any(is_mcp_provider(str(name).partition("--")[0]) for name in names)
