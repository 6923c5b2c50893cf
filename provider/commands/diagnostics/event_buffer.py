"""The latest events from MA's bus, kept only while some policy can read them."""

import time
from collections import Counter, deque
from collections.abc import Callable
from dataclasses import dataclass

import orjson

from ...host.interface import Home, HostEvent, Remove, User
from ...policy.capabilities import Capability
from ...settings import Settings

MOST_BYTES = 4 * 2**20
LARGEST_PAYLOAD = 16_000
ABOUT_PLAYERS = ("player_", "queue_")

_LONGEST_ID = 2000
_ENTRY_OVERHEAD = 250
# A library sync sends thousands of events. Their payloads get this much of each second.
_SECONDS_FOR_PAYLOADS = 0.01
_MINUTE = 60


@dataclass(frozen=True, slots=True)
class BufferedEvent:
    """One event. `payload` is JSON, or else text that says why there is none."""

    moment: float
    type: str
    object_id: str | None
    payload: bytes | str
    is_visible_to: Callable[[User], bool] | None

    @property
    def size(self) -> int:
        """The bytes that it is charged."""
        return len(self.payload) + len(self.object_id or "") + _ENTRY_OVERHEAD


class EventBuffer:
    """Bounded in count by the setting, and in bytes. Nothing in it has been screened."""

    def __init__(self, home: Home, payload_seconds: float = _SECONDS_FOR_PAYLOADS) -> None:
        self._payload_seconds = payload_seconds
        self.capacity = 0
        self.entries: deque[BufferedEvent] = deque()
        self.total_seen = 0
        self.subscribed_since: float | None = None
        self._home = home
        self._unsubscribe: Remove | None = None
        self._bytes = 0
        self._seconds: deque[tuple[int, Counter[str]]] = deque(maxlen=_MINUTE)
        self._spent = 0.0

    def follow(self, settings: Settings) -> None:
        """Start, resize or stop, as the settings say."""
        self.capacity = settings.debug_event_buffer_capacity
        self._trim()
        if not settings.any_policy_permits(Capability.DEBUG_EVENTS):
            self.stop()
        elif self._unsubscribe is None:
            self._unsubscribe = self._home.subscribe(self._record)
            self.subscribed_since = time.time()

    def stop(self) -> None:
        """Stop listening, and forget everything."""
        if self._unsubscribe:
            self._unsubscribe()
        self._unsubscribe = self.subscribed_since = None
        self.entries.clear()
        self._seconds.clear()
        self.total_seen = self._bytes = 0

    def last_minute(self) -> Counter[str]:
        """Count the last minute's events by type, those already dropped too."""
        start = time.monotonic() - _MINUTE
        return sum((types for second, types in self._seconds if second > start), Counter())

    def _record(self, event: HostEvent) -> None:
        second = int(time.monotonic())
        if not self._seconds or self._seconds[-1][0] != second:
            self._seconds.append((second, Counter()))
            self._spent = 0.0
        self._seconds[-1][1][event.type] += 1
        object_id = event.object_id
        if object_id is not None and len(object_id := str(object_id)) > _LONGEST_ID:
            object_id = "<left out: too long>"
        payload = self._payload(event)
        entry = BufferedEvent(time.time(), event.type, object_id, payload, event.is_visible_to)
        self.entries.append(entry)
        self.total_seen += 1
        self._bytes += entry.size
        self._trim()

    def _payload(self, event: HostEvent) -> bytes | str:
        """Serialise now: MA goes on changing the objects that it sends."""
        is_rationed = not event.type.startswith(ABOUT_PLAYERS)
        if is_rationed and self._spent > self._payload_seconds:
            return "<left out: too many events at once>"
        started = time.perf_counter()
        try:
            text = orjson.dumps(event.data())
        except Exception:  # noqa: BLE001 - a provider may send anything
            return "<left out: not JSON>"
        finally:
            self._spent += (time.perf_counter() - started) * is_rationed
        if len(text) > LARGEST_PAYLOAD:
            return f"<left out: {len(text):,} bytes>"
        # orjson's buffer is larger than its text, so the text is copied out.
        return bytes(memoryview(text))

    def _trim(self) -> None:
        while len(self.entries) > self.capacity or self._bytes > MOST_BYTES:
            self._bytes -= self.entries.popleft().size
