"""Whether one item is a favourite."""

from dataclasses import dataclass, replace
from typing import Literal, Self

from ...gate.own import Reader, Step
from ...policy.capabilities import Capability
from ...text.quoting import quoted
from . import media
from .snapshot import Restoration, Snapshot

_SET_ITEM = "music/favorites/set_item"


@dataclass(frozen=True, kw_only=True)
class Favourite(Snapshot):
    """The user's mark on one item. False is a dislike, and None is no mark."""

    kind: Literal["favourite"] = "favourite"
    uri: str
    name: str
    library_id: str | None
    value: bool | None
    origins: media.Origins

    @classmethod
    async def take(cls, reader: Reader, uri: str) -> Self:
        """Look at an item, which need not be in the library."""
        record = await media.library_item(reader, uri)
        if record is None:
            origins = [[uri.partition("://")[0]]]
            return cls(uri=uri, name=uri, library_id=None, value=None, origins=origins)
        return cls(
            uri=record.uri,
            name=record.name,
            library_id=record.item_id,
            value=record.favorite,
            origins=media.origins_of(record),
        )

    @property
    def key(self) -> str:
        """Which item this is."""
        return f"favourite {self.uri}"

    def is_visible(self, reader: Reader) -> bool:
        """Say whether the reader may know of the item."""
        return reader.allows(Capability.QUERY_LIBRARY) and media.within_reach(reader, self.origins)

    async def again(self, reader: Reader) -> Self:
        """Look at the item now."""
        now = await self.take(reader, self.uri)
        return now if now.library_id else replace(now, name=self.name)

    def difference(self, now: Self) -> str | None:
        """Compare the mark, and whether the library still has the item."""
        if self.library_id and not now.library_id:
            return f"{quoted(self.name)} is no longer in the library"
        if self.value != now.value:
            return f"{quoted(now.name)} is {'' if now.value else 'not '}a favourite"
        return None

    async def restore(self, reader: Reader, now: Self, first_step: int) -> Restoration[Self]:
        """Set the earlier mark."""
        if self.value:
            text = f"make {quoted(now.name)} a favourite again"
            step = Step("music/favorites/add_item", {"item": now.uri})
        elif self.value is False:
            text = f"mark {quoted(now.name)} as disliked again"
            step = Step(_SET_ITEM, {"item": now.uri, "favorite": False})
        else:
            text = f"take {quoted(now.name)} out of the favourites"
            media_type = now.uri.partition("://")[2].partition("/")[0]
            arguments = {"media_type": media_type, "library_item_id": now.library_id}
            step = Step("music/favorites/remove_item", arguments)
        caveats = [] if self.library_id else ["it stays in the library"]
        return Restoration(text, [step], self.difference, caveats)


async def playing_uri(reader: Reader, player_id: str) -> str:
    """Return the item that MA would take for what a player is playing; empty if there is none."""
    player = reader.players()[player_id]
    if player.queue_id is None:
        record = await reader.records.player(player.leader or player_id)
        return await _track_uri(reader, record.heard.artist, record.heard.title) if record else ""
    queue = await reader.records.queue(player.queue_id)
    if not (queue and (row := queue.current) and row.media):
        return ""
    if not row.is_station:
        return media.uri_of(row.media.raw)
    artist, _, title = (row.stream_title or "").partition(" - ")
    return await _track_uri(reader, artist, title.partition(" | ")[0].strip())


async def _track_uri(reader: Reader, artist: str | None, title: str | None) -> str:
    if not (artist and title):
        return ""
    track = await reader.read("music/track_by_name", track_name=title, artist_name=artist)
    return media.uri_of(track)
