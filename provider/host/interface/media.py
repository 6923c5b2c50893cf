"""Typed access to MA's media records."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Self

from .accounts import User
from .basics import Json
from .state import MediaRef, PlaylistRow, RowAlbum


@dataclass(frozen=True, slots=True)
class JsonRecord:
    """One of MA's records. Fields are read on demand, since a list may hold thousands.

    :param raw: The record as MA's API gives it, for passing on whole or for a rare field.
    """

    raw: dict[str, Json]

    @classmethod
    def of(cls, data: Json) -> Self | None:
        """Wrap a result; None if MA gave none, or it was filtered out."""
        return cls(data) if isinstance(data, dict) and data else None

    @classmethod
    def each(cls, data: Iterable[Json] | None) -> list[Self]:
        """Wrap the rows of a list."""
        return [cls(row) for row in data or ()]


@dataclass(frozen=True, slots=True)
class MediaCopy:
    """Where one source keeps an item: MA's provider mapping."""

    source: str  # the instance id
    domain: str
    item_id: str
    available: bool
    in_library: bool  # the source lists it in a library of its own


@dataclass(frozen=True, slots=True)
class PlaylistAccess:
    """A playlist's owner and sharing. User ids, as in MA's access record."""

    owner: str | None
    sharing: str  # "private", "selected", "members" or "everyone"
    shared_users: tuple[str, ...] = ()  # for "selected"
    collaborative: bool = False  # every user who sees it may edit its rows

    @classmethod
    def from_json(cls, data: Mapping[str, Json]) -> Self:
        """Read an access record, or the arguments of `music/playlists/set_access`."""
        owner, sharing = data.get("owner"), data["sharing"]
        user_ids = set(data.get("shared_users") or ()) if sharing == "selected" else set()
        return cls(
            owner, sharing, tuple(sorted(user_ids - {owner})), bool(data.get("collaborative"))
        )

    @property
    def is_shared(self) -> bool:
        """Whether a user other than the owner may see the playlist."""
        return self.sharing in ("members", "everyone") or bool(self.shared_users)

    def allows(self, user: User) -> bool:
        """Say whether `user` may see the playlist."""
        return (
            user.id in (self.owner, *self.shared_users)
            or self.sharing == "everyone"
            or (self.sharing == "members" and not user.is_guest)
        )

    def is_wider_than(self, other: PlaylistAccess) -> bool:
        """Say whether it shares with a larger class of users than `other`, or adds editing."""
        ranks = {"members": 1, "everyone": 2}
        return ranks.get(self.sharing, 0) > ranks.get(other.sharing, 0) or (
            self.is_shared and self.collaborative and not other.collaborative
        )


# The record that is equivalent to having none: a playlist of the whole home.
HOUSEHOLD_ACCESS = PlaylistAccess(None, "everyone", collaborative=True)


@dataclass(frozen=True, slots=True)
class Chapter:
    """A part of a book or an episode."""

    number: int  # from 1
    name: str
    start: float  # in seconds


class MediaRecord(JsonRecord):
    """A media item of any type, or MA's short reference to one, which has no copies."""

    __slots__ = ()

    @property
    def uri(self) -> str:
        """What plays it; empty if there is nothing."""
        return self.raw.get("uri") or ""

    @property
    def name(self) -> str:
        """Its name, without the version."""
        return self.raw.get("name") or ""

    @property
    def version(self) -> str:
        """Such as "Live"; often empty."""
        return self.raw.get("version") or ""

    @property
    def media_type(self) -> str:
        """Such as "track" or "podcast_episode"."""
        return self.raw.get("media_type") or ""

    @property
    def item_id(self) -> str:
        """Its id within `provider`."""
        return str(self.raw.get("item_id", ""))

    @property
    def provider(self) -> str:
        """Whose record this is: "library", an instance id or a domain."""
        return self.raw.get("provider") or ""

    @property
    def ref(self) -> MediaRef:
        """The parts of its URI."""
        return MediaRef(self.provider, self.media_type, self.item_id)

    @property
    def in_library(self) -> bool:
        """Whether this is the library's record of the item."""
        return self.provider == "library"

    @property
    def artists(self) -> tuple[str, ...]:
        """The names of its artists, else of its authors, else of its publisher."""
        raw = self.raw
        people = raw.get("artists") or raw.get("authors") or [raw.get("publisher")]
        return tuple(each["name"] if isinstance(each, dict) else each for each in people if each)

    @property
    def makers(self) -> tuple[str, ...]:
        """The same as `artists`, except that an artist is its own."""
        return (self.name,) if self.media_type == "artist" else self.artists

    @property
    def performers(self) -> list[str]:
        """Who is credited besides the artists, sorted. Some sources list composers here."""
        return sorted(self.metadata.get("performers") or ())

    @property
    def aliases(self) -> list[str]:
        """A genre's other names."""
        return self.raw.get("genre_aliases") or []

    @property
    def parent(self) -> MediaRecord | None:
        """A track's album, or an episode's podcast."""
        return MediaRecord.of(self.raw.get("album") or self.raw.get("podcast"))

    @property
    def album(self) -> MediaRecord | None:
        """A track's album, or an album itself."""
        return self if self.media_type == "album" else MediaRecord.of(self.raw.get("album"))

    @property
    def album_name(self) -> str:
        """The name of `album`; empty if there is none."""
        return album.name if (album := self.album) else ""

    @property
    def album_type(self) -> str:
        """Of an album, such as "single" or "compilation"."""
        return self.raw.get("album_type") or ""

    @property
    def release_date(self) -> str:
        """When it came out, in ISO format; empty if that is unknown."""
        return self.metadata.get("release_date") or ""

    @property
    def year(self) -> int | None:
        """The year of an album, or of a track's album."""
        album = self.album
        return (album.raw.get("year") or None) if album else None

    @property
    def metadata(self) -> dict[str, Json]:
        """Its description, pictures, genres and the like."""
        return self.raw.get("metadata") or {}

    @property
    def genres(self) -> list[str]:
        """The genres that it is tagged with, sorted."""
        return sorted(self.metadata.get("genres") or ())

    @property
    def duration(self) -> int:
        """Its length in seconds; 0 if it has none."""
        return round(self.raw.get("duration") or 0)

    @property
    def favorite(self) -> bool | None:
        """The user's own mark: False is a dislike, and None is no mark."""
        return self.raw.get("favorite")

    @property
    def last_played(self) -> int:
        """When it was last played, in epoch seconds; 0 for never."""
        return self.raw.get("last_played") or 0

    @property
    def fully_played(self) -> bool:
        """Whether a book or an episode has been heard to its end."""
        return bool(self.raw.get("fully_played"))

    @property
    def is_begun(self) -> bool:
        """Whether MA keeps a place in a book or an episode."""
        return bool(self.raw.get("resume_position_ms"))

    @property
    def resume_seconds(self) -> int:
        """How far a book or an episode has been heard."""
        return int(self.raw.get("resume_position_ms") or 0) // 1000

    @property
    def chapters(self) -> list[Chapter]:
        """Its chapters in order. Sources differ in where they start counting."""
        listed = self.metadata.get("chapters") or ()
        ordered = sorted(listed, key=lambda each: each["start"])
        return [Chapter(at, each["name"], each["start"]) for at, each in enumerate(ordered, 1)]

    @property
    def position(self) -> int:
        """Where a playlist or a podcast lists it; 0 outside one."""
        return self.raw.get("position") or 0

    @property
    def path(self) -> str:
        """What opens a folder."""
        return self.raw.get("path") or ""

    @property
    def is_playable(self) -> bool:
        """False for a folder that can only be browsed."""
        return bool(self.raw.get("is_playable"))

    @property
    def is_editable(self) -> bool:
        """Whether a playlist's rows can be changed."""
        return bool(self.raw.get("is_editable"))

    @property
    def access(self) -> PlaylistAccess | None:
        """A playlist's owner and sharing; None if the record does not state them."""
        if "access" not in self.raw:
            return None
        data = self.raw["access"]
        return PlaylistAccess.from_json(data) if data else HOUSEHOLD_ACCESS

    @property
    def is_dynamic(self) -> bool:
        """Whether a playlist draws its tracks as it plays."""
        return bool(self.raw.get("is_dynamic"))

    @property
    def is_endless(self) -> bool:
        """Whether a station is one stream. A dynamic one may fill the queue with tracks."""
        return bool(self.raw.get("is_endless", True)) and not self.is_dynamic

    @property
    def is_builtin(self) -> bool:
        """Whether MA itself stores it."""
        return any(each.domain == "builtin" for each in self.copies)

    @property
    def copies(self) -> list[MediaCopy]:
        """Where each source keeps it."""
        return [
            MediaCopy(
                each["provider_instance"],
                each["provider_domain"],
                each["item_id"],
                each.get("available", True),
                bool(each.get("in_library")),
            )
            for each in self.raw.get("provider_mappings") or ()
        ]

    @property
    def sources(self) -> frozenset[str]:
        """The providers that have it."""
        return frozenset(each.source for each in self.copies) or frozenset({self.provider})

    @property
    def identities(self) -> set[tuple[str, str]]:
        """Its ids everywhere. Two records of one item share at least one."""
        return {(each.source, each.item_id) for each in self.copies} | {
            (self.provider, self.item_id)
        }

    @property
    def is_available(self) -> bool:
        """Whether any source can play it now."""
        copies = self.copies
        return any(each.available for each in copies) if copies else self.raw.get("available", True)

    def is_on(self, source: str | None) -> bool:
        """Say whether a source, named by instance id or domain, has it. None stands for any."""
        return source in (None, self.provider) or any(
            source in (each.source, each.domain) for each in self.copies
        )

    def on_album(self, album: MediaRecord) -> MediaRecord:
        """Return a track as part of this album. One that is on several may name another."""
        return MediaRecord(self.raw | {"album": album.raw})

    def as_playlist_row(self) -> PlaylistRow:
        """Describe it as a playlist would list it, without a position."""
        album = self.album
        return PlaylistRow(
            0,
            self.uri,
            copies=tuple(
                f"{each.source}://{self.media_type}/{each.item_id}" for each in self.copies
            ),
            name=self.name,
            version=self.version,
            artists=self.artists,
            duration=self.duration,
            available=self.is_available,
            album=RowAlbum(album.uri, album.name, album.version, album.year) if album else None,
        )
