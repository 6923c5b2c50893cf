"""Nonsense in arguments, cursors, URIs, headers and messages is served or refused, and no more."""

import json

from tests.support.client import HANDSHAKE, STATELESS
from tests.support.fuzz import KINDS, Fuzzer

SEED = 0
CASES = 250


async def test_no_case_brings_a_server_error_a_traceback_or_a_hang(private_ma):
    ma = await private_ma()
    fuzzer = await Fuzzer.prepare(ma, [HANDSHAKE, STATELESS])
    for kind in KINDS:
        outcome = await fuzzer.run(kind, SEED, CASES)
        assert outcome.faults == []
        # Cases that all fail at the first check would prove nothing.
        assert min(outcome.served, outcome.refused) > CASES / 25, (kind, outcome)
    assert "Traceback" not in ma.sandbox.stderr()
    assert json.loads((await (await ma.raw().start()).call("players/all")).tool_text)["data"]
