"""Typed access to MA's records of queues, their rows, and players."""

import time
from collections.abc import Mapping
from dataclasses import dataclass

from .basics import Json
from .media import JsonRecord, MediaRecord


@dataclass(frozen=True, slots=True)
class ReportedPosition:
    """A position in what plays. MA stores one only now and then."""

    seconds: float
    reported_at: float | None  # in epoch seconds
    speed: float


class QueueItemRecord(JsonRecord):
    """One row of a queue. Of one that is hidden from the caller, little but the id stays."""

    __slots__ = ()

    @property
    def id(self) -> str:
        """Its `queue_item_id`."""
        return self.raw.get("queue_item_id") or ""

    @property
    def name(self) -> str:
        """MA's text for the row, often "Artist - Title"."""
        return self.raw.get("name") or ""

    @property
    def media(self) -> MediaRecord | None:
        """What it plays."""
        return MediaRecord.of(self.raw.get("media_item"))

    @property
    def duration(self) -> int | None:
        """Its length in seconds. A station has none."""
        return None if (seconds := self.raw.get("duration")) is None else round(seconds)

    @property
    def available(self) -> bool:
        """False for a row that MA will skip."""
        return bool(self.raw.get("available", True))

    @property
    def is_station(self) -> bool:
        """Whether it plays a radio station."""
        return (media := self.media) is not None and media.media_type == "radio"

    @property
    def thumbnails(self) -> list[Json]:
        """The records of its pictures that `Home.thumbnail` takes, the best first."""
        metadata = (self.raw.get("media_item") or {}).get("metadata") or {}
        return [
            image
            for image in (self.raw.get("image"), *(metadata.get("images") or ()))
            if image
            and image.get("type") == "thumb"
            and image.get("path")
            and image.get("provider")
        ]

    @property
    def stream_title(self) -> str | None:
        """What a station says is on."""
        return (self.raw.get("streamdetails") or {}).get("stream_title")


class QueueRecord(JsonRecord):
    """A queue, without its rows."""

    __slots__ = ()

    @property
    def id(self) -> str:
        """Its `queue_id`, which is the id of the player that owns it."""
        return str(self.raw["queue_id"])

    @property
    def name(self) -> str:
        """Its player's name."""
        return str(self.raw["display_name"])

    @property
    def state(self) -> str:
        """Playing, paused or idle."""
        return str(self.raw["state"])

    @property
    def available(self) -> bool:
        """Whether its player can be reached."""
        return bool(self.raw["available"])

    @property
    def size(self) -> int:
        """How many rows it has."""
        return int(self.raw["items"])

    @property
    def current_index(self) -> int | None:
        """The index of the current row."""
        return self.raw.get("current_index")

    @property
    def buffered_index(self) -> int | None:
        """The index of the last row that the speaker has been sent."""
        return self.raw.get("index_in_buffer")

    @property
    def first_movable(self) -> int:
        """The index of the first row that is neither played nor locked by the player."""
        fixed = (self.current_index, self.raw.get("last_locked_index"))
        return max((index for index in fixed if index is not None), default=-1) + 1

    @property
    def current(self) -> QueueItemRecord | None:
        """The current row."""
        return QueueItemRecord.of(self.raw.get("current_item"))

    @property
    def current_media(self) -> MediaRecord | None:
        """What the current row plays."""
        return current.media if (current := self.current) else None

    @property
    def shuffle(self) -> bool:
        """Whether shuffle is on."""
        return bool(self.raw["shuffle_enabled"])

    @property
    def repeat(self) -> str:
        """Off, one or all."""
        return str(self.raw["repeat_mode"])

    @property
    def is_mix(self) -> bool:
        """Whether MA picks its rows, keeps its length, and refuses to change shuffle or repeat."""
        return bool(self.raw.get("is_dynamic"))

    @property
    def mix_sources(self) -> list[str]:
        """The URIs of the playlists, albums and stations that an endless mix draws from."""
        sources = (self.raw.get("sources") or ()) if self.is_mix else ()
        return [uri for each in sources if (uri := each.get("uri"))]

    @property
    def autoplay(self) -> bool:
        """Whether autoplay is on. MA switches it off while repeat is on."""
        return bool(self.raw.get("autoplay_enabled"))

    @property
    def refills(self) -> bool:
        """Whether MA appends rows by itself as playback goes on."""
        return self.autoplay or self.is_mix

    @property
    def has_next_row(self) -> bool:
        """Whether `next` has a row to go to now."""
        return (self.current_index or 0) + 1 < self.size or self.repeat == "all"

    @property
    def is_on_last_row(self) -> bool:
        """Whether no row follows the current one, and MA will not append one."""
        is_live = self.current is None or self.current.is_station or self.has_ended
        return not self.has_next_row and (is_live or not self.refills)

    @property
    def has_ended(self) -> bool:
        """Whether it played to its end. MA then empties it on any addition but one to its end."""
        return bool(self.raw.get("ended"))

    @property
    def reported_elapsed(self) -> float:
        """The position in the current row that the speaker last reported, in seconds."""
        return self.raw.get("elapsed_time") or 0

    @property
    def elapsed(self) -> float:
        """The position in the current row now, in seconds."""
        return _elapsed(self.raw, self.state)

    @property
    def reported_position(self) -> ReportedPosition | None:
        """The last position that the speaker reported, if it reports any."""
        return _reported(self.raw)

    @property
    def resume_position(self) -> float:
        """Where a stopped or paused queue would carry on."""
        return self.raw.get("resume_pos") or self.reported_elapsed

    @property
    def speeds(self) -> set[float]:
        """The playback speeds that it and its current row show; none if MA shows none."""
        extras = (self.raw.get("current_item") or {}).get("extra_attributes") or {}
        shown = (self.raw.get("playback_speed"), extras.get("playback_speed"))
        return {each for each in shown if each is not None}

    def contradicts(self, option: str, value: Json) -> bool:
        """Say whether it shows another value for an option, which is named as in MA's commands."""
        return bool(self.raw.get(option, value) != value)


@dataclass(frozen=True, slots=True)
class HeardMedia:
    """What a player says that it plays, from a queue or from any other source."""

    title: str | None
    artist: str | None
    album: str | None
    duration: int | None
    elapsed: float
    queue_item_id: str | None


@dataclass(frozen=True, slots=True)
class ExternalSource:
    """An input of a player, such as line-in or Spotify Connect."""

    name: str
    can_play_pause: bool
    can_next_previous: bool
    can_seek: bool


class PlayerRecord(JsonRecord):
    """What MA's API says of a player. `Player` has its groups, queue and volume, resolved."""

    __slots__ = ()

    @property
    def id(self) -> str:
        """Its `player_id`."""
        return str(self.raw["player_id"])

    @property
    def name(self) -> str:
        """Its name."""
        return str(self.raw["name"])

    @property
    def state(self) -> str | None:
        """Why it cannot play by itself, if it cannot; else playing, paused or idle."""
        raw = self.raw
        if raw.get("available") is False:
            return "unavailable"
        if raw.get("enabled") is False:
            return "disabled"
        if raw.get("needs_setup"):
            return "needs_setup"
        if raw.get("synced_to") or raw.get("active_group"):
            return "synced"
        return raw.get("playback_state") or raw.get("state")

    @property
    def heard(self) -> HeardMedia:
        """What it says that it plays."""
        media = self.raw.get("current_media") or {}
        return HeardMedia(
            media.get("title"),
            media.get("artist"),
            media.get("album"),
            media.get("duration"),
            _elapsed(media, self.raw.get("playback_state")),
            media.get("queue_item_id"),
        )

    @property
    def reported_position(self) -> ReportedPosition | None:
        """The last position that it reported, if it reports any."""
        return _reported(self.raw)

    @property
    def source_id(self) -> str | None:
        """The id of its active source, which may be a queue's."""
        return self.raw.get("active_source")

    @property
    def sound_mode(self) -> str | None:
        """The id of its active sound mode."""
        return self.raw.get("active_sound_mode")

    @property
    def options(self) -> dict[str, Json]:
        """The values of the device's own settings, by key."""
        return {each["key"]: each["value"] for each in self.raw.get("options") or ()}

    @property
    def source(self) -> ExternalSource | None:
        """Its active source, which is an external one if its `Player` has no queue."""
        if not (active := self.source_id):
            return None
        listed = (each for each in self.raw.get("source_list") or () if each["id"] == active)
        found: dict[str, Json] = next(listed, {})
        return ExternalSource(
            found.get("name") or active,
            found.get("can_play_pause", True),
            found.get("can_next_previous", True),
            found.get("can_seek", True),
        )

    @property
    def provider(self) -> str:
        """The instance id of its provider."""
        return str(self.raw["provider"])

    @property
    def groups_with(self) -> frozenset[str]:
        """Who could join it now. MA leaves out busy leaders, and lists nobody for a follower."""
        return frozenset(self.raw.get("can_group_with") or ())

    @property
    def fixed_members(self) -> frozenset[str]:
        """The members that a permanent group cannot let go."""
        return frozenset(self.raw.get("static_group_members") or ())

    @property
    def sleeps_at(self) -> float | None:
        """When its sleep timer stops it, in epoch seconds."""
        return self.raw.get("sleep_timer_expires_at")

    @property
    def sleeps_after(self) -> str | None:
        """The point that its sleep timer waits for: end_of_item or end_of_chapter."""
        mode = self.raw.get("sleep_timer_mode")
        return None if mode == "duration" else mode

    def has_feature(self, feature: str) -> bool:
        """Say whether it has one of MA's player features, such as "set_members"."""
        return feature in (self.raw.get("supported_features") or ())

    def has_control(self, control: str) -> bool:
        """Say whether MA can set its "power", "volume" or "mute"."""
        return self.raw.get(f"{control}_control") != "none"


def _reported(clock: Mapping[str, Json]) -> ReportedPosition | None:
    if (seconds := clock.get("elapsed_time")) is None:
        return None
    speed = clock.get("playback_speed") or 1
    return ReportedPosition(seconds, clock.get("elapsed_time_last_updated"), speed)


def _elapsed(clock: Mapping[str, Json], state: str | None) -> float:
    """Work a position out, since MA stores one only now and then."""
    seconds, then = clock.get("elapsed_time") or 0, clock.get("elapsed_time_last_updated")
    since = max(0, time.time() - then) if then and state == "playing" else 0
    return float(seconds + since * (clock.get("playback_speed") or 1))
