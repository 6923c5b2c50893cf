"""How a question reaches the person: as a form or as a link, in both protocol eras."""

import asyncio
import re

import pytest

from tests.support.client import HANDSHAKE, STATELESS
from tests.support.raw import next_message

DELETE = "music/library/remove_item"
YES = {"action": "accept", "content": {"confirm": True}}


@pytest.fixture
async def doomed(ma):
    """The arguments that delete a new playlist, which Home control must ask about."""
    token = await ma.token("Home control")
    playlist = await ma.api("music/playlists/create_playlist", name=f"Doomed {token.suffix[:8]}")
    arguments = {"media_type": "playlist", "library_item_id": playlist["item_id"]}

    class Doomed:
        name = playlist["name"]

        async def exists(self):
            return bool(await ma.library("playlists", search=self.name))

    doomed = Doomed()
    doomed.token, doomed.arguments = token, arguments
    return doomed


async def _answer(raw, arguments, reply):
    """Make the call, answer its one question by hand, and return both the question and result."""
    if raw.era == STATELESS:
        asked = (await raw.call(DELETE, arguments)).json["result"]
        ((key, request),) = asked["inputRequests"].items()
        answer = {key: await reply(request["params"]) if callable(reply) else reply}
        retry = await raw.call(
            DELETE, arguments, requestState=asked["requestState"], inputResponses=answer
        )
        return request["params"], retry.json["result"]
    async with raw.open(raw.call_message(DELETE, arguments)) as stream:
        request = await next_message(stream)
        answer = await reply(request["params"]) if callable(reply) else reply
        await raw.send({"jsonrpc": "2.0", "id": request["id"], "result": answer})
        while "result" not in (message := await next_message(stream)):
            pass
        return request["params"], message["result"]


async def _decide(ma, url, *, approved):
    async def post(path, **fields):
        async with ma.http.post(f"{ma.access.url}/connect/{path}", json=fields) as response:
            assert response.status == 200
            return await response.json()

    login = await post("login", username=ma.access.username, password=ma.access.password)
    ticket, session = url.rpartition("=")[2], login["session_token"]
    await post("approve/answer", session_token=session, id=ticket, approved=approved)


async def test_a_yes_runs_the_call(ma, era, doomed):
    client = await ma.connect(doomed.token, era=era, confirm=True)
    await client.call(DELETE, doomed.arguments)
    (question,) = client.questions
    assert doomed.name in question["message"]
    assert question["requestedSchema"]["required"] == ["confirm"]
    assert question["requestedSchema"]["properties"]["confirm"]["default"] is False
    assert not await doomed.exists()


async def test_any_answer_but_a_plain_yes_is_a_no(ma, era, doomed):
    raw = await ma.raw(doomed.token, era=era, capabilities={"elicitation": {}}).start()
    for reply in [
        {"action": "decline"},
        {"action": "cancel", "content": {"confirm": True}},
        {"action": "accept", "content": {"confirm": False}},
        {"action": "accept", "content": {"confirm": "no"}},
    ]:
        _, result = await _answer(raw, doomed.arguments, reply)
        assert result["content"][0]["text"].startswith("[operation_cancelled]"), reply
    assert await doomed.exists()


@pytest.mark.parametrize("empty", [{"action": "accept"}, {"action": "accept", "content": {}}])
async def test_an_empty_accept_is_neither_yes_nor_no_and_leads_to_the_page(ma, era, doomed, empty):
    """Hermes 0.19 says yes like this, and Codex sends the same without asking anyone."""
    raw = await ma.raw(doomed.token, era=era, capabilities={"elicitation": {}}).start()
    _, result = await _answer(raw, doomed.arguments, empty)
    text = result["content"][0]["text"]
    assert text.startswith("[confirmation_required]")
    assert await doomed.exists()
    await _decide(ma, re.search(r"\S+/connect/approve\S+", text)[0], approved=True)
    assert not (await raw.call(DELETE, doomed.arguments)).json["result"].get("isError")
    assert not await doomed.exists()


async def test_a_client_that_fails_to_ask_runs_nothing(ma, doomed):
    async def broken(question):
        raise RuntimeError("no dialog")

    client = await ma.connect(doomed.token, era=HANDSHAKE, confirm=broken)
    assert (await client.refusal(DELETE, doomed.arguments)).code == "confirmation_required"
    assert await doomed.exists()


async def test_an_answer_without_its_state_or_from_another_token_runs_nothing(ma, doomed):
    options = {"era": STATELESS, "capabilities": {"elicitation": {"form": {}}}}
    raw, other = ma.raw(doomed.token, **options), ma.raw(await ma.token("Home control"), **options)
    asked = (await raw.call(DELETE, doomed.arguments, inputResponses={"confirm": YES})).json
    state = asked["result"]["requestState"]
    stolen = await other.call(
        DELETE, doomed.arguments, requestState=state, inputResponses={"confirm": YES}
    )
    assert stolen.json["error"]["code"] == -32602
    assert await doomed.exists()


async def test_a_client_that_cannot_ask_gets_the_link_as_text(ma, era, doomed):
    failure = await (await ma.connect(doomed.token, era=era)).refusal(DELETE, doomed.arguments)
    assert failure.code == "confirmation_required"
    assert re.search(rf"http://\S+{ma.access.mount}/connect/approve\?id=", failure.message)
    assert await doomed.exists()


async def test_a_client_with_links_only_is_offered_the_page(ma, era, doomed):
    raw = await ma.raw(doomed.token, era=era, capabilities={"elicitation": {"url": {}}}).start()
    question, result = await _answer(raw, doomed.arguments, {"action": "decline"})
    assert question["mode"] == "url"
    assert re.match(rf"http://\S+{ma.access.mount}/connect/approve\?id=", question["url"])
    assert result["content"][0]["text"].startswith("[operation_cancelled]")
    assert await doomed.exists()


@pytest.mark.parametrize("approved", [True, False])
async def test_the_call_waits_for_the_decision_on_the_page(ma, era, doomed, approved):
    raw = await ma.raw(doomed.token, era=era, capabilities={"elicitation": {"url": {}}}).start()
    visits = []

    async def visit(url):
        assert await doomed.exists()
        await _decide(ma, url, approved=approved)

    async def open_page(question):
        visits.append(asyncio.create_task(visit(question["url"])))
        return {"action": "accept"}

    _, result = await _answer(raw, doomed.arguments, open_page)
    await visits[0]
    assert result["content"][0]["text"].startswith("[operation_cancelled]") != approved
    assert await doomed.exists() != approved
