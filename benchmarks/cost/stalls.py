"""The longest that the plugin holds MA's event loop, on a large library."""

from collections.abc import AsyncIterator

from ..harness.report import Figure, milliseconds
from ..harness.servers import sandbox
from ..harness.tour import Tour

TRACKS = 100_000
MOST_SECONDS = 0.025


async def large_library() -> AsyncIterator[Figure]:
    """Take the tour from a cold start, and report the worst turn of each leg."""
    async with sandbox(tracks=TRACKS) as ma:
        tour = Tour(ma)
        await ma.api("probe/turns")
        collector = 0.0
        for leg in tour.legs():
            await leg()
            worst = await ma.api("probe/turns")
            collector = max(collector, worst["collector"])
            yield Figure(
                (leg.__doc__ or "").removesuffix("."),
                f"{milliseconds(worst['plugin'])}; the stand-in: {milliseconds(worst['stand-in'])}",
                milliseconds(MOST_SECONDS),
                worst["plugin"] <= MOST_SECONDS,
            )
        yield Figure("Python's longest full garbage collection", milliseconds(collector))
