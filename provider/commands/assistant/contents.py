"""Read what a playlist, an album or a queue holds, as rows."""

import time
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Self

from ...errors import GatewayError, InvalidArguments, NotFoundOrForbidden
from ...gate.own import Reader
from ...host.interface import MediaRecord, MediaRef, Player, PlaylistRow, QueueRecord
from ...text.quoting import quoted

MOST_TRACKS = 5000
CONTAINERS = ("playlist", "album")
_QUEUE_PAGE = 250
_ALBUM_LOOKUP_TIMEOUT = 30  # seconds, half of the time that planning may take


@dataclass(frozen=True, slots=True)
class QueueContents:
    """A queue and its rows.

    :param rows: Those that the caller may see. A row's position is its index plus one.
    :param ids: The `queue_item_id` of every row, by index.
    """

    queue: QueueRecord
    where: str
    rows: list[PlaylistRow]
    ids: list[str]

    @classmethod
    async def read(cls, reader: Reader, player: Player) -> Self:
        """Read the queue that a player plays, which is its leader's if it follows one."""
        queue = await reader.records.queue(player.id)
        if queue is None:
            raise NotFoundOrForbidden(f"The player {quoted(player.name)} has no queue.")
        where = f"the queue of {quoted(player.name)}"
        require_within_limit(queue.size, where)
        ids = [row.id for row in await reader.queue_rows(queue.id, MOST_TRACKS)]
        described = {}
        for offset in range(0, len(ids), _QUEUE_PAGE):
            for each in await reader.records.queue_items(queue.id, offset, _QUEUE_PAGE):
                if media := each.media:
                    described[each.id] = media.as_playlist_row()
        rows = [
            replace(described[each], position=position)
            for position, each in enumerate(ids, 1)
            if each in described
        ]
        return cls(queue, where, rows, ids)

    @property
    def upcoming(self) -> list[PlaylistRow]:
        """The rows after the current one."""
        current = self.queue.current_index
        return [row for row in self.rows if current is None or row.position > current + 1]

    def id_of(self, row: PlaylistRow) -> str:
        """Return a row's `queue_item_id`."""
        return self.ids[row.position - 1]


async def tracks_of(reader: Reader, container: MediaRecord) -> list[PlaylistRow]:
    """Return the tracks of a playlist or an album, in order."""
    kind = container.media_type
    if kind == "playlist" and container.in_library:
        return await reader.playlist_rows(container.item_id)
    tracks = await reader.records.media(
        f"music/{kind}s/{kind}_tracks",
        item_id=container.item_id,
        provider_instance_id_or_domain=container.provider,
    )
    if kind == "album":
        tracks = [each.on_album(container) for each in tracks]
    return [each.as_playlist_row() for each in tracks]


async def add_track_numbers(
    reader: Reader, rows: list[PlaylistRow]
) -> tuple[list[PlaylistRow], int]:
    """Fill in `on_album`, which a built-in playlist does not store, where rows share an album.

    Also returns the number of albums that could not be read within `_ALBUM_LOOKUP_TIMEOUT`.
    """
    indexes_by_album: defaultdict[str, list[int]] = defaultdict(list)
    for index, row in enumerate(rows):
        if row.album:
            indexes_by_album[row.album.uri].append(index)
    numbered, failure_count = list(rows), 0
    deadline = time.monotonic() + _ALBUM_LOOKUP_TIMEOUT
    for album_uri, indexes in indexes_by_album.items():
        album_rows = [rows[index] for index in indexes]
        if len(indexes) == 1 or all(row.on_album[1] for row in album_rows):
            continue
        source, _, item_id = album_uri.partition("://album/")
        tracks: list[MediaRecord] | None = None
        if time.monotonic() < deadline:
            with suppress(GatewayError):
                tracks = await reader.records.contents(MediaRef(source, "album", item_id))
        failure_count += not tracks
        numbers = {
            uri: (track.raw.get("disc_number") or 0, track.raw.get("track_number") or 0)
            for track in tracks or ()
            for uri in track.as_playlist_row().uris
        }
        for index, row in zip(indexes, album_rows, strict=True):
            if on_album := next(filter(None, map(numbers.get, row.uris)), None):
                numbered[index] = replace(row, on_album=on_album)
    return numbered, failure_count


def require_within_limit(count: int, where: str) -> None:
    """Refuse a list that is too long to edit within one call's time."""
    if count > MOST_TRACKS:
        raise InvalidArguments(
            f"This takes at most {MOST_TRACKS:,} tracks, and there are {count:,} in {where}. "
            "Nothing was changed."
        )
