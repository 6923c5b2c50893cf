"""The commands that read the event buffer, as far as each caller may see it."""

import time
from collections import Counter
from collections.abc import AsyncIterator, Iterable

import orjson

from ...gate.own import Reader, own_report
from ...host.interface import Json
from ...pace import pace
from ...policy.capabilities import Capability
from ...results.batch import MAX_BYTES_PER_RESULT
from ...text.quoting import folded
from .event_buffer import ABOUT_PLAYERS, BufferedEvent, EventBuffer
from .moments import iso, window_start

_MOST_EVENTS = 1000
# The gate gives no cursor for a reply that is larger than it can hold.
_LARGEST_REPLY = MAX_BYTES_PER_RESULT * 3 // 4
# These say in their payload whose they are. Other types may concern any player or source.
_ABOUT_SOURCES = ("media_item_", "provider")


class Events:
    """Reads the buffer. A limited user's figures count only the events that they may see."""

    def __init__(self, buffer: EventBuffer) -> None:
        self._buffer = buffer

    @own_report("fastmcp/debug/recent_events", Capability.DEBUG_EVENTS, scope="system.read")
    async def recent_events(
        self,
        reader: Reader,
        limit: int = 100,
        event_types: list[str] | None = None,
        id_filter: str | None = None,
        since_seconds: float | None = None,
    ) -> dict[str, Json]:
        """List recent events of players, queues, the library and providers, newest first.

        Filters apply before the limit. A player_updated event shows a speaker's state at that
        moment, so these show when it dropped out.

        :param limit: The most events, 1 to 1000.
        :param event_types: Only these types, such as player_updated or queue_updated.
        :param id_filter: Only events about this player (name or id), queue or URI.
        :param since_seconds: Only the last so many seconds.
        """
        since = window_start(since_seconds) or 0
        types = {each.strip().lower() for each in event_types or ()}
        subjects = _subjects(reader, id_filter)
        matching = [
            entry
            for entry in reversed(self._get_own_entries(reader))
            if entry.moment >= since
            and (not types or entry.type in types)
            and (not subjects or entry.object_id in subjects)
        ]
        most, room, has_more = min(max(limit, 1), _MOST_EVENTS), _LARGEST_REPLY, False
        events: list[Json] = []
        async for entry, event in _screened(reader, matching):
            if subjects and (await reader.redact(event))["object_id"] not in subjects:
                continue  # its id is a secret
            room -= entry.size
            if has_more := len(events) == most or room < 0:
                break
            events.append(event)
        buffer = self._buffer
        seen = len(await self._visible(reader)) if reader.reach.is_limited else buffer.total_seen
        reply = {
            "events": events,
            "buffer_capacity": buffer.capacity,
            "total_seen": seen,
            "has_more": has_more,
        }
        if not events and (types or subjects):
            held = sorted({entry.type for entry in await self._visible(reader)})
            reply["note"] = f"No event matched. The buffer's types: {', '.join(held) or 'none'}."
        return reply

    @own_report("fastmcp/debug/event_buffer_stats", Capability.DEBUG_EVENTS, scope="system.read")
    async def event_buffer_stats(self, reader: Reader) -> dict[str, Json]:
        """Show how full the event buffer is, and count its events by type."""
        buffer, entries = self._buffer, await self._visible(reader)
        is_limited = reader.reach.is_limited
        return {
            "capacity": buffer.capacity,
            "current_size": len(entries),
            "total_seen": len(entries) if is_limited else buffer.total_seen,
            "dropped": None if is_limited else buffer.total_seen - len(buffer.entries),
            "subscribed_since": buffer.subscribed_since and iso(buffer.subscribed_since),
            "by_type": dict(Counter(entry.type for entry in entries).most_common()),
        }

    async def last_minute(self, reader: Reader) -> dict[str, int]:
        """Count the last minute's events by type."""
        counts = self._buffer.last_minute()
        if reader.reach.is_limited or not reader.caller.user.is_admin:
            start = time.time() - 60
            counts = Counter(e.type for e in await self._visible(reader) if e.moment >= start)
        return dict(counts.most_common())

    def _get_own_entries(self, reader: Reader) -> list[BufferedEvent]:
        """Return the buffered events except those that belong to other users."""
        user = reader.caller.user
        return [
            entry
            for entry in self._buffer.entries
            if entry.is_visible_to is None or entry.is_visible_to(user)
        ]

    async def _visible(self, reader: Reader) -> list[BufferedEvent]:
        entries = self._get_own_entries(reader)
        if not reader.reach.is_limited:
            return entries
        return [entry async for entry, _ in _screened(reader, entries)]


async def _screened(
    reader: Reader, entries: Iterable[BufferedEvent]
) -> AsyncIterator[tuple[BufferedEvent, Json]]:
    for entry in entries:
        await pace()
        if reader.reach.is_limited and not _names_its_owner(entry):
            continue
        payload = entry.payload
        event = {
            "timestamp": iso(entry.moment),
            "event_type": entry.type,
            "object_id": entry.object_id,
            "data": orjson.loads(payload) if isinstance(payload, bytes) else payload,
        }
        if shown := reader.screen(event):
            yield entry, shown


def _names_its_owner(entry: BufferedEvent) -> bool:
    if entry.type.startswith(ABOUT_PLAYERS):
        return entry.object_id is not None
    return entry.type.startswith(_ABOUT_SOURCES) and isinstance(entry.payload, bytes)


def _subjects(reader: Reader, id_filter: str | None) -> set[str]:
    """Return the id as given, which may be that of a player now gone, and any that it names."""
    if not (given := (id_filter or "").strip()):
        return set()
    name = folded(given)
    players = reader.players().values()
    return {given} | {each.id for each in players if name and folded(each.name) == name}
