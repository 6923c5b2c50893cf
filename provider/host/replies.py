"""A command's result as the JSON that MA's own API would send, without holding up the loop."""

import asyncio
import dataclasses
from collections.abc import AsyncGenerator, KeysView, Sequence, ValuesView
from contextlib import aclosing
from typing import Any

from music_assistant.mass import MusicAssistant

from ..pace import pace
from .interface import Json, Reply
from .serialization import serialize

_MOST_ITEMS_ON_THE_LOOP = 50
_LISTS = (list, tuple, set, frozenset, KeysView, ValuesView)


async def reply_of(mass: MusicAssistant, result: Any, skip: int, count: int) -> Reply:
    """Convert a result; of a list, only the rows asked for."""
    if isinstance(result, AsyncGenerator):
        return await _drain(mass, result, skip, count)
    if isinstance(result, _LISTS):
        rows = result if isinstance(result, list) else list(result)
        total = len(rows)
        return Reply(
            await _convert_rows(mass, rows[skip : skip + count]), total > skip + count, total
        )
    return Reply(await _convert(mass, result))


async def _drain(
    mass: MusicAssistant, generator: AsyncGenerator[Any], skip: int, count: int
) -> Reply:
    rows: list[Any] = []
    seen = 0
    async with aclosing(generator):
        async for row in generator:
            seen += 1
            if seen > skip + count:
                break
            if seen > skip:
                rows.append(row)
            await pace()
    more = seen > skip + count
    return Reply(await _convert_rows(mass, rows), more, None if more else seen)


async def _convert_rows(mass: MusicAssistant, rows: Sequence[Any]) -> list[Json]:
    converted = []
    for row in rows:
        converted.append(await _convert(mass, row))
        await pace()
    return converted


async def _convert(mass: MusicAssistant, value: Any) -> Json:
    if _items_within(value) <= _MOST_ITEMS_ON_THE_LOOP:
        return serialize(mass, value)
    # A model serialises in one call, so a large one goes to a thread, as on MA's websocket.
    return await asyncio.to_thread(serialize, mass, value)


def _items_within(value: Any) -> int:
    if isinstance(value, dict):
        members = list(value.values())
    elif dataclasses.is_dataclass(value) and hasattr(value, "__dict__"):
        members = list(vars(value).values())
    else:
        return 0
    nested = sum(len(member) for member in members if isinstance(member, list))
    return nested + (len(members) if len(members) > 1000 else 0)
