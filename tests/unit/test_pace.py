"""Giving way to the event loop, on a clock that the test moves."""

import asyncio
from types import SimpleNamespace

import pytest

from provider import pace as pacing
from provider.pace import pace


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=0.0)
    monkeypatch.setattr(pacing, "time", SimpleNamespace(perf_counter=lambda: clock.now))
    return clock


async def _gives_way():
    turned = []
    asyncio.get_running_loop().call_soon(turned.append, True)
    await pace()
    return bool(turned)


async def test_work_gives_way_once_for_each_slice(clock):
    pauses = []
    for _ in range(7):
        pauses.append(await _gives_way())
        clock.now += 0.003
    assert pauses == [False, False, True, False, True, False, True]


async def test_time_spent_waiting_is_not_work(clock):
    await pace()
    await asyncio.sleep(0)
    clock.now += 60
    assert not await _gives_way()


async def test_simultaneous_calls_share_one_slice(clock):
    async def call():
        paused = await _gives_way()
        clock.now += 0.003
        return paused

    assert await asyncio.gather(*(call() for _ in range(4))) == [False, False, True, True]
