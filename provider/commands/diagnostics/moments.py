"""Times as callers give and read them."""

import time
from datetime import UTC, datetime

from ...errors import InvalidArguments


def iso(moment: float) -> str:
    """Write epoch seconds in the server's time zone, which is the log's."""
    return datetime.fromtimestamp(moment, UTC).astimezone().isoformat(timespec="milliseconds")


def window_start(since_seconds: float | None) -> float | None:
    """Return the epoch time at which a window of the last so many seconds begins."""
    if since_seconds is None:
        return None
    if since_seconds <= 0:
        raise InvalidArguments("since_seconds must be above 0. Leave it out for no limit.")
    return time.time() - since_seconds
