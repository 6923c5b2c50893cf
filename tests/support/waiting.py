"""Waiting on a condition, not on the clock."""

import asyncio
import inspect
import time


async def until(probe, *, timeout=10.0):
    """Call `probe`, which may be async, until its result is true, and return that result."""
    deadline = time.monotonic() + timeout
    while True:
        result = probe()
        if inspect.isawaitable(result):
            result = await result
        if result:
            return result
        assert time.monotonic() < deadline, f"still {result!r} after {timeout} s"
        await asyncio.sleep(0.05)
