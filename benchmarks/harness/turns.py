"""Times each turn of an event loop, and finds out whose code took the time."""

import asyncio
import gc
import signal
import threading
import time
from collections import Counter
from pathlib import Path
from types import FrameType
from typing import Any

_ROOT = Path(__file__).parents[2]
_PLUGIN = str(_ROOT / "provider")
_STAND_IN = str(_ROOT / "sandbox")
# Frames that do not count: the webserver only passes requests on, and the plugin chooses what to
# serialise.
_GO_BETWEENS = ("helpers/json.py", "helpers/webserver.py", "demo.py")
_SAMPLE_SECONDS = 0.001
_OLDEST_GENERATION = 2


class TurnWatch:
    """Keeps the longest turn, in CPU time of the loop's thread, which other processes leave alone.

    A timer samples the stack. Time goes to the stand-in if its code is nearer the top than the
    plugin's, and otherwise to the plugin, the libraries' included. Full garbage collections are
    kept apart: their length depends on the whole process, and not on who sets them off.
    """

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self._worst: Counter[str] = Counter()
        self._turn: Counter[str] = Counter()
        self._charged_until = time.thread_time()
        self._collecting_since: float | None = None
        private: Any = loop
        self._run_once, private._run_once = private._run_once, self._timed_turn
        gc.callbacks.append(self._on_collection)
        signal.signal(signal.SIGALRM, self._sample)
        signal.setitimer(signal.ITIMER_REAL, _SAMPLE_SECONDS, _SAMPLE_SECONDS)

    def take(self) -> dict[str, float]:
        """Return each party's most seconds in one turn, and start afresh."""
        worst, self._worst = self._worst, Counter()
        return {party: worst[party] for party in ("plugin", "stand-in", "collector")}

    def _timed_turn(self) -> None:
        self._run_once()
        self._charge("plugin")
        turn, self._turn = self._turn, Counter()
        self._worst |= turn

    def _charge(self, party: str) -> None:
        now = time.thread_time()
        spent, self._charged_until = now - self._charged_until, now
        self._turn[party] += max(spent, 0)

    def _sample(self, _: int, frame: FrameType | None) -> None:
        if self._collecting_since is None:
            self._charge(_party(frame))

    def _on_collection(self, phase: str, details: dict[str, int]) -> None:
        if details["generation"] != _OLDEST_GENERATION:
            return
        if phase == "start":
            self._collecting_since = time.thread_time()
        elif self._collecting_since is not None:
            spent = time.thread_time() - self._collecting_since
            self._worst["collector"] = max(self._worst["collector"], spent)
            if threading.current_thread() is threading.main_thread():
                self._charged_until += spent
            self._collecting_since = None


def _party(frame: FrameType | None) -> str:
    while frame and not (path := frame.f_code.co_filename).startswith(_PLUGIN):
        if path.startswith(_STAND_IN) and not path.endswith(_GO_BETWEENS):
            return "stand-in"
        frame = frame.f_back
    return "plugin"
