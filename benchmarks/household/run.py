"""Run a task's reference solution through an MCP client, and judge it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from tests.support.client import ToolFailed
from tests.support.sandbox import Access, Sandbox

from .task import SETTLE, Scene, set_up


@dataclass(frozen=True)
class Outcome:
    """A task's request, the calls that it took, and what was wrong afterwards."""

    request: str
    calls: int
    faults: list[str]


@contextmanager
def server(library: Path | None = None) -> Iterator[Access]:
    """Start the fake host, or the MA in MA_PYTHON, with the tracks of `library` if given."""
    with TemporaryDirectory() as folder:
        sandbox = Sandbox(Path(folder), library=library)
        try:
            yield sandbox.start()
        finally:
            sandbox.stop()


async def run(access: Access, scene: Scene, seed: int = 0, settle: float = SETTLE) -> Outcome:
    """Set up, solve and judge one task."""
    calls = 0

    async def call(command: str, /, **arguments: Any) -> Any:
        nonlocal calls
        calls += 1
        return await attempt.home.client.data(command, **arguments)

    async with set_up(access, scene, seed) as attempt:
        task = attempt.task
        # Repeating the request is the answer that knows nothing.
        if not await attempt.faults(task.request):
            return Outcome(task.request, calls, ["the check passes before anything is done"])
        try:
            faults = await attempt.verdict(str(await task.solution(call)), settle)
        except ToolFailed as failure:
            faults = [failure.text]
    if calls > task.calls:
        faults.append(f"took {calls} calls, not {task.calls}")
    return Outcome(task.request, calls, faults)
