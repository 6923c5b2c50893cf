"""How long recent calls took, for the health report."""

from collections import deque

from ..host.interface import Json

_SAMPLES = 256


class Timings:
    """The latest durations."""

    def __init__(self) -> None:
        self._count = 0
        self._samples: deque[float] = deque(maxlen=_SAMPLES)

    def add(self, seconds: float) -> None:
        """Note one call."""
        self._count += 1
        self._samples.append(seconds * 1000)

    def summary(self) -> Json:
        """Return the count, and the median, 95th percentile and longest in milliseconds."""
        ordered = sorted(self._samples) or [0.0]
        return {
            "count": self._count,
            "sample_count": len(self._samples),
            "p50_ms": round(ordered[len(ordered) // 2], 1),
            "p95_ms": round(ordered[int(len(ordered) * 0.95)], 1),
            "max_ms": round(ordered[-1], 1),
        }
