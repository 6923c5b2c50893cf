"""What a task is, and how an attempt at it is judged."""

import asyncio
import re
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Any

from tests.support.ma import Ma
from tests.support.sandbox import Access

from .home import Home, State

_PATIENCE = 6.0
# Longer than a real speaker takes to start, so that a wrong change has time to show.
SETTLE = 1.5

type Call = Callable[..., Awaitable[Any]]
type Solution = Callable[[Call], Awaitable[Any]]


@dataclass(frozen=True)
class Such:
    """A wanted value that is described, as several would do."""

    description: str
    holds: Callable[[Any], Any]

    def __repr__(self) -> str:
        return self.description


ANY = Such("anything", lambda _: True)


@dataclass(frozen=True)
class Task:
    """A request, and what must be true once it is done.

    :param solution: The reference. It knows only what the request says, and returns the answer.
    :param wanted: The facts that must hold afterwards. Every other must be as it was.
    :param says: Patterns that the answer must hold, made from the host's state.
    :param calls: The most calls that the reference may take.
    """

    request: str
    solution: Solution
    wanted: State = field(default_factory=dict)
    says: tuple[str, ...] = ()
    calls: int = 1


type Scene = Callable[[Home], Awaitable[Task]]


class Scenes(dict[str, Scene]):
    """The functions that set up a task and return it, by name."""

    def add(self, scene: Scene) -> Scene:
        """Register one."""
        self[scene.__name__] = scene
        return scene


@dataclass(frozen=True)
class Attempt:
    """A task that has been set up."""

    task: Task
    home: Home
    before: State

    async def faults(self, answer: str) -> list[str]:
        """Return what is wrong at this moment."""
        now = await self.home.state()
        # A position moves by itself, so it counts only where a task names it.
        unchanged = {key: self.before.get(key) for key in self.before | now if key[1] != "position"}
        faults = [
            f"{' '.join(key)} is {now.get(key)!r}, not {wanted!r}"
            for key, wanted in (unchanged | self.task.wanted).items()
            if not fits(now.get(key), wanted)
        ]
        unsaid = [each for each in self.task.says if not re.search(each, answer, re.IGNORECASE)]
        return faults + [f"the answer lacks /{each}/" for each in unsaid]

    async def verdict(self, answer: str, settle: float = SETTLE) -> list[str]:
        """Give the host time to arrive, and return what is wrong once it has come to rest."""
        deadline = time.monotonic() + _PATIENCE
        while await self.faults(answer) and time.monotonic() < deadline:
            await asyncio.sleep(0.2)
        await asyncio.sleep(settle)
        return await self.faults(answer)


@asynccontextmanager
async def set_up(
    access: Access, scene: Scene, seed: int, **client_options: Any
) -> AsyncIterator[Attempt]:
    """Reset the server, connect a Home control client, and set a task up."""
    async with Ma(access) as ma:
        await ma.api("sandbox/reset")
        client = await ma.client("Home control", confirm=True, **client_options)
        home = Home(ma, client, f"{seed} {scene.__name__}")
        await home.prepare()
        task = await scene(home)
        yield Attempt(task, home, await home.state())


def one_call(command: str, /, **arguments: Any) -> Solution:
    """Return the solution that runs one command, and passes its reply on as the answer."""
    return lambda call: call(command, **arguments)


def mention(fact: object) -> str:
    """Return a pattern for a name or number as a whole word, without any bracketed suffix."""
    text = f"{fact:,}" if isinstance(fact, int) else str(fact).partition(" (")[0]
    return rf"(?<!\w){re.escape(text).replace(',', ',?')}(?!\w)"


def fits(value: Any, wanted: Any) -> bool:
    """Say whether a fact is as wanted."""
    return bool(wanted.holds(value)) if isinstance(wanted, Such) else value == wanted
