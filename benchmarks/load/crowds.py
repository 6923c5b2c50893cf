"""Many clients at once, and many that never come back."""

import asyncio
import time
from collections import Counter
from collections.abc import AsyncIterator
from itertools import cycle, islice

from provider.server.http.limits import Limits
from tests.support.raw import Raw

from ..harness.report import Figure, megabytes
from ..harness.servers import ERAS, READ, envelope, failure_of, mint, resident, sandbox, tracebacks

CLIENTS = 200
USERS = 20
QUARTERS = 4
CALLS_A_QUARTER = 25
MOST_LATE_GROWTH = 2e6
SESSIONS = 500  # what one token's burst allows
TASKS_A_SESSION = 2
MOST_SESSION_BYTES = 10e6


async def many_clients() -> AsyncIterator[Figure]:
    """Each client has its own token and checks that a reply has its value and its user."""
    async with sandbox() as ma:
        echo = await ma.register(name="music/echo", scopes=READ, delay=0.002)
        users = [(await ma.user())["username"] for _ in range(USERS)]
        eras = cycle(ERAS)
        clients = [
            (await ma.raw(await mint(ma, user), era=next(eras)).start(), user)
            for user in islice(cycle(users), CLIENTS)
        ]
        outcomes: Counter[str] = Counter()

        async def work(raw: Raw, user: str) -> None:
            for _ in range(CALLS_A_QUARTER):
                value = f"{id(raw)} {outcomes.total()}"
                reply = await raw.call(echo, {"value": value})
                if failure_of(reply):
                    outcomes["failed"] += 1
                else:
                    is_own = envelope(reply)["data"] == {"value": value, "user": user}
                    outcomes["right" if is_own else "crossed"] += 1

        sizes, started = [], time.monotonic()
        for _ in range(QUARTERS):
            await asyncio.gather(*(work(*client) for client in clients))
            sizes.append(await resident(ma))
        rate = outcomes.total() / (time.monotonic() - started)
        errors = outcomes["failed"] + await tracebacks(ma)
        yield Figure(
            f"{CLIENTS} clients of {USERS} users, {outcomes.total():,} calls",
            f"{errors} errors, {outcomes['crossed']} crossed; {rate:,.0f} calls a second",
            "none",
            not errors and not outcomes["crossed"],
        )
        yield Figure(
            "Memory after each quarter",
            ", ".join(map(megabytes, sizes)),
            f"+{megabytes(MOST_LATE_GROWTH)} in the second half",
            sizes[-1] - sizes[1] <= MOST_LATE_GROWTH,
        )


async def abandoned_sessions() -> AsyncIterator[Figure]:
    """One token opens sessions and ends none."""
    async with sandbox() as ma:
        bystander, token = await ma.raw().start(), await mint(ma)
        envelope(await bystander.call("players/all"))
        tasks_before = len((await ma.api("sandbox/stats"))["tasks"])
        before = await resident(ma)
        sessions = [await ma.raw(token).start() for _ in range(SESSIONS)]
        growth = await resident(ma) - before
        tasks = len((await ma.api("sandbox/stats"))["tasks"]) - tasks_before
        most_tasks = Limits().sessions * TASKS_A_SESSION
        yield Figure(
            f"{SESSIONS:,} abandoned sessions",
            f"{tasks} tasks are left",
            f"at most {most_tasks}",
            tasks <= most_tasks,
        )
        yield Figure(
            "Their memory",
            megabytes(growth),
            megabytes(MOST_SESSION_BYTES),
            growth < MOST_SESSION_BYTES,
        )
        others = (await ma.raw(token).start(), sessions[0], bystander)
        served = [not failure_of(await raw.call("players/all")) for raw in others]
        yield Figure(
            "A new client, the oldest session, and another token's",
            f"{sum(served)} of 3 served",
            "all",
            all(served),
        )
