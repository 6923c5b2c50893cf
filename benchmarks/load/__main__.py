"""Put the gateway under load and faults. Run: python -m benchmarks.load [ROW ...]"""

import sys

from ..harness.report import main
from . import crowds, flood, handlers, inputs, memory, reloads, state

ROWS = {
    "clients": crowds.many_clients,
    "flood": flood.one_token,
    "sessions": crowds.abandoned_sessions,
    "reloads": reloads.with_open_streams,
    "handlers": handlers.faulty,
    "state": state.kills_and_damage,
    "limits": inputs.oversized,
    "fuzz": inputs.fuzzed,
    "memory": memory.above_fastmcp,
}

if __name__ == "__main__":
    sys.exit(main(__doc__, ROWS))
