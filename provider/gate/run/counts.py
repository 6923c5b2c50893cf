"""Correct MA's counts by genre, which include hidden sources and other users' private playlists."""

from ...host.interface import Json
from ..context import CallContext


async def count_visible_by_genre(
    context: CallContext, counts: dict[str, dict[str, int]]
) -> dict[str, Json]:
    """Return `counts`, by genre id and media type, for the items that the user can list."""
    return {
        genre_id: {
            media_type: await _count_listed(context, media_type, int(genre_id), total)
            for media_type, total in totals.items()
        }
        for genre_id, totals in counts.items()
    }


async def _count_listed(context: CallContext, media_type: str, genre_id: int, total: int) -> int:
    """Find the end of the user's listing by binary search. `total` is its upper bound."""
    if context.reach.sources is None and media_type != "playlist":
        return total
    # The first probe is the last row, so one query suffices if nothing is hidden.
    low, high, index = 0, total, total - 1
    while low < high:
        if await context.records.library_items(media_type, genre=genre_id, limit=1, offset=index):
            low = index + 1
        else:
            high = index
        index = (low + high) // 2
    return low
