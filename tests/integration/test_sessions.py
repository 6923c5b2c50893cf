"""A handshake client carries on when the server has lost its session."""

import asyncio
import json

import pytest

from tests.support.client import HANDSHAKE
from tests.support.raw import next_message

FORM = {"elicitation": {"form": {}}}


async def _players(raw):
    return json.loads((await raw.call("players/all")).tool_text)["data"]


async def test_after_a_reload_an_old_session_is_served_under_its_id(ma):
    raw, client = await ma.raw().start(), await ma.connect(era=HANDSHAKE)
    assert await client.data("players/all")  # so its handshake has ended
    await ma.reload()
    assert all(await asyncio.gather(*(_players(raw) for _ in range(5))))
    assert (await raw.rpc("ping")).headers["Mcp-Session-Id"] == raw.session_id
    assert await client.data("players/all")
    assert await (await ma.connect(era=HANDSHAKE)).data("players/all")


async def test_after_a_restart_too(private_ma):
    ma = await private_ma()
    raw = await ma.raw().start()
    await ma.restart()
    assert await _players(raw)


async def test_an_ended_foreign_or_made_up_session_is_not_restored(ma):
    ended, ended_later, owner = [await ma.raw().start() for _ in range(3)]
    thief, guesser, widener = ma.raw(await ma.token()), ma.raw(), ma.raw()
    thief.session_id, guesser.session_id = owner.session_id, "0" * 32
    widener.session_id = owner.session_id.replace(".", ".form.")
    assert (await ended.send(method="DELETE")).status == 200
    await ma.reload()
    assert (await ended_later.send(method="DELETE")).status == 200
    for raw in (ended, ended_later, thief, guesser, widener):
        reply = await raw.rpc("ping")
        assert (reply.status, reply.json["error"]["message"]) == (404, "Session not found")
    assert await _players(owner)


async def test_a_revoked_token_does_not_get_its_session_back(ma):
    token = await ma.token()
    raw = await ma.raw(token).start()
    await ma.api("auth/token/revoke", token_id=token.id)
    await ma.reload()
    assert (await raw.rpc("ping")).status == 401


async def test_a_restored_session_hears_that_its_lists_may_have_changed(ma):
    raw = await ma.raw().start()
    await ma.reload()
    async with raw.open(method="GET") as stream, asyncio.timeout(10):
        heard = {(await next_message(stream))["method"] for _ in range(2)}
    assert heard == {f"notifications/{kind}/list_changed" for kind in ("tools", "resources")}


@pytest.mark.parametrize("is_stale", [False, True])
async def test_a_restored_session_confirms_but_not_by_a_yes_to_an_older_question(ma, is_stale):
    command = await ma.register()
    raw = await ma.raw(await ma.token("Interactive admin"), capabilities=FORM).start()
    async with raw.open(raw.call_message(command, {"value": "old"})) as stream:
        old = await next_message(stream)
        await ma.reload()
    async with raw.open(raw.call_message(command, {"value": "new"})) as stream:
        new = await next_message(stream)
        assert new["id"] == old["id"]
        (switch,) = (old if is_stale else new)["params"]["requestedSchema"]["required"]
        yes = {"action": "accept", "content": {switch: True}}
        await raw.send({"jsonrpc": "2.0", "id": new["id"], "result": yes})
        result = (await next_message(stream))["result"]
    assert result.get("isError", False) == is_stale
    assert (await ma.api("sandbox/runs", name=command))["started"] == (not is_stale)
