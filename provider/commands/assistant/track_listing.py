"""`assistant/list_tracks`."""

import asyncio
import re
from collections.abc import Sequence

from ...errors import InvalidArguments
from ...gate.bind.current import CURRENT
from ...gate.own import Reader, own_report
from ...host.interface import Json, Player, PlaylistRow
from ...names.titles import title_of
from ...policy.capabilities import Capability
from ...policy.own_commands import Everyday
from ...text.quoting import folded, quoted
from .contents import CONTAINERS, QueueContents, tracks_of
from .finder import Finder
from .items import present
from .library import item_at
from .matching import Verdict, Wanted
from .playlist_names import playlists_called
from .positions import position_in
from .releases import lines_of
from .request import failure
from .room_sets import Rooms, one_queue
from .spoken import is_uri, readings, tidy

_QUEUE = re.compile(
    r"(?:the |my )?(?:current |play )?queue(?:(?::| in| of| on| for) ?(.+))?|(.+?)(?:'s)? queue",
    re.I,
)


@own_report(
    "assistant/list_tracks",
    Capability.QUERY_LIBRARY,
    scope="library.read",
    everyday=Everyday("(of): a playlist, an album or the queue", rank=1),
)
async def list_tracks(reader: Reader, of: str = "queue", player: Rooms = None) -> Json:
    """List the tracks of a playlist, an album or a queue, as "Artist - Title" lines.

    assistant/build_playlist takes these lines back. To remove or sort, call assistant/edit_playlist
    or assistant/edit_queue directly. A queue's time_left is the seconds until it ends, or until
    autoplay takes over.

    :param of: A playlist's or an album's name or URI, or `queue`.
    :param player: Whose queue. Default: the room that is playing.
    """
    text = tidy(of, "of") or "queue"
    if text in ("queue", CURRENT):
        return await _of_queue(reader, one_queue(reader, player))
    same_name = [] if is_uri(text) else (await playlists_called(reader, text))[0]
    if not same_name and (room := _room(reader, text, player)):
        return await _of_queue(reader, room)
    verdict = Verdict(same_name[0]) if len(same_name) == 1 else await _container(reader, text)
    container = verdict.named[0]
    rows = [row for disc in verdict.named for row in await tracks_of(reader, disc)]
    facts = present(
        name=title_of(container.name).text if verdict.parts else container.name,
        media_type=container.media_type,
        artist=", ".join(container.artists),
        uri=[each.uri for each in verdict.named] if verdict.parts else container.uri,
        approximate=verdict.is_approximate,
    )
    return facts | await _listing(rows)


def _room(reader: Reader, text: str, player: Rooms) -> Player | None:
    """Read "the queue", "the kitchen queue" or a room's exact name."""
    if said := _QUEUE.fullmatch(text):
        return one_queue(reader, said[1] or said[2] or player)
    rooms = (each for each in reader.players().values() if each.is_room)
    is_room = any(text == each.id or folded(text) == folded(each.name) != "" for each in rooms)
    return reader.find_player(text) if is_room else None


async def _container(reader: Reader, text: str) -> Verdict:
    if is_uri(text):
        item = await item_at(reader, text)
        if not item or item.media_type not in CONTAINERS:
            raise InvalidArguments(f"{quoted(text)} is neither a playlist nor an album.")
        return Verdict(item)
    finder = Finder(reader)
    verdict = await finder.find(readings(Wanted(text, kinds=CONTAINERS)))
    if verdict.item is None:
        raise failure(finder, verdict, quoted(text))
    return verdict


async def _of_queue(reader: Reader, player: Player) -> Json:
    contents = await QueueContents.read(reader, player)
    current = (contents.queue.current_index or 0) + 1
    lines = (n for n, row in enumerate(contents.rows, 1) if row.position == current)
    facts = present(player=player.name, media_type="queue", current_line=next(lines, None))
    queue = contents.queue
    has_autoplay = queue.autoplay and not queue.is_mix
    rows = await reader.queue_rows(queue.id, len(contents.ids)) if has_autoplay else []
    refill_ids = {row.id for row in rows if row.is_refill}
    requested = [row for row in contents.upcoming if contents.id_of(row) not in refill_ids]
    facts |= present(
        time_left=_get_time_left(contents, requested),
        autoplay=has_autoplay,
        autoplay_tracks=len(contents.upcoming) - len(requested) or None,
    )
    return facts | await _listing(contents.rows)


def _get_time_left(contents: QueueContents, upcoming: Sequence[PlaylistRow]) -> int | None:
    """Return the seconds until the current row and `upcoming` end; None if unknown or endless."""
    queue, durations = contents.queue, [row.duration for row in upcoming]
    is_whole = len(contents.rows) == queue.size and all(durations)
    if queue.repeat != "off" or queue.is_mix or not is_whole:
        return None
    if not (queue.current and queue.current.duration):
        return None
    if queue.has_ended:
        return 0
    return round(max(0, queue.current.duration - position_in(queue))) + sum(durations)


async def _listing(rows: Sequence[PlaylistRow]) -> dict[str, Json]:
    return {
        "count": len(rows),
        "duration": sum(row.duration for row in rows),
        "tracks": await asyncio.to_thread(lines_of, rows),
    }
