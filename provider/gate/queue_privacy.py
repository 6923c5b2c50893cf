"""Remove other users' personal data from the queues and queue items in a result.

MA stores a queue item as the user who added it saw it, and returns it unchanged to every user.
"""

from collections.abc import Iterator

from ..host.interface import Json, MediaRef
from .bind.uris import is_private_playlist
from .context import CallContext

_PERSONAL_FIELDS = ("favorite", "fully_played", "resume_position_ms")


async def remove_personal_data(context: CallContext, data: Json, user_id: str) -> None:
    """Clear, in place, other users' marks and progress, and references to private playlists."""
    records = [
        record
        for record in (data if isinstance(data, list) else [data])
        if isinstance(record, dict) and "queue_id" in record
    ]
    is_private: dict[MediaRef, bool] = {}

    async def is_hidden(reference: Json) -> bool:
        if not isinstance(reference, dict) or reference.get("media_type") != "playlist":
            return False
        ref = MediaRef(reference["provider"], "playlist", reference["item_id"])
        if ref not in is_private:
            is_private[ref] = await is_private_playlist(context, ref)
        return is_private[ref]

    for record in records:
        if sources := record.get("sources"):
            record["sources"] = [source for source in sources if not await is_hidden(source)]
    for item in _iterate_queue_items(records):
        if item.get("userid") in (None, user_id):
            continue
        media_item = item.get("media_item") or {}
        media_item |= {name: None for name in _PERSONAL_FIELDS if name in media_item}
        if await is_hidden((item.get("origin") or {}).get("container")):
            item["origin"]["container"] = None


def _iterate_queue_items(records: list[dict[str, Json]]) -> Iterator[dict[str, Json]]:
    for record in records:
        for item in (record, record.get("current_item"), record.get("next_item")):
            if isinstance(item, dict) and "queue_item_id" in item:
                yield item
