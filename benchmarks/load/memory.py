"""The plugin's own memory: the same sandbox with the gateway, and with a bare FastMCP server."""

from collections.abc import AsyncIterator

from tests.support.ma import Ma

from ..harness.report import Figure, megabytes
from ..harness.servers import ERAS, envelope, failure_of, resident, sandbox

MOST_BYTES = 15e6
ROUNDS = 50
_PLAYER = {"player_id": "demo_kitchen"}
_CALLS = (
    ("assistant/play", {"query": "Harbour Lights by Mara Quill", "player": "Kitchen"}),
    ("assistant/now_playing", {}),
    ("player_queues/items", {"queue_id": "Kitchen"}),
    ("music/search", {"search_query": "light"}),
    ("music/tracks/library_items", {}),
    ("config/providers", {}),
    ("fastmcp/debug/tail_log", {}),
)


async def above_fastmcp() -> AsyncIterator[Figure]:
    """Weigh both once loaded, and again when the index, schemas and held results have filled."""
    async with sandbox() as gateway, sandbox(bare=True) as bare:
        yield await _compare("Loaded", gateway, bare)
        for era in ERAS:
            ours, theirs = await gateway.raw(era=era).start(), await bare.raw(era=era).start()
            for number in range(ROUNDS // len(ERAS)):
                wanted = {"query": _CALLS[number % len(_CALLS)][0], "include_top_schema": True}
                envelope(
                    await ours.rpc("tools/call", {"name": "search_tools", "arguments": wanted})
                )
                for command, arguments in _CALLS:
                    envelope(await ours.call(command, arguments))
                    plain = {"name": "get_player", "arguments": _PLAYER}
                    assert not failure_of(await theirs.rpc("tools/call", plain))
        yield await _compare(f"After {ROUNDS * (1 + len(_CALLS))} everyday calls", gateway, bare)


async def _compare(measure: str, gateway: Ma, bare: Ma) -> Figure:
    ours, theirs = await resident(gateway), await resident(bare)
    return Figure(
        measure,
        f"{megabytes(ours - theirs)} above bare FastMCP's {megabytes(theirs)}",
        megabytes(MOST_BYTES),
        ours - theirs <= MOST_BYTES,
    )
