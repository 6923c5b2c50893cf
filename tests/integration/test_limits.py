"""What one token may hold open, and what happens to the others when it tries for more."""

import asyncio
import json
from urllib.parse import urlsplit

import pytest

from provider.server.http.limits import Limits
from tests.support.client import STATELESS
from tests.support.waiting import until

LIMITS = Limits()


async def register_read(ma, **behaviour):
    """Replace a command whose spec makes it a read, and return its name."""
    name = "music/radios/count"
    await ma.api("sandbox/remove_command", name=name)
    return await ma.register(name=name, scopes=["library.read"], **behaviour)


async def test_a_flood_is_refused_with_a_retry_time_and_others_are_served(ma, era):
    command = await register_read(ma, delay=3600)
    flooder = await ma.raw(await ma.token(), era=era).start()
    calls = [asyncio.create_task(flooder.call(command)) for _ in range(LIMITS.requests + 20)]
    ma.cleanup.callback(lambda: [call.cancel() for call in calls])

    async def all_have_started():
        return (await ma.api("sandbox/runs", name=command))["started"] == LIMITS.requests

    await until(all_have_started, timeout=30)
    await until(lambda: sum(call.done() for call in calls) == 20)
    for reply in [call.result() for call in calls if call.done()]:
        assert (reply.status, reply.headers["Retry-After"]) == (429, "1")
        assert "Nothing was run" in reply.json["error"]["message"]
    assert await (await ma.connect()).data("players/all")


async def test_a_flood_of_quick_calls_is_refused_too(ma):
    """Sent on bare sockets, since an HTTP client cannot send faster than the server answers."""
    raw = await ma.raw(await ma.token()).start()
    url = urlsplit(raw.url)

    def request():
        body = json.dumps(raw.call_message("players/all"))
        head = (
            f"POST {url.path} HTTP/1.1",
            f"Host: {url.netloc}",
            f"Authorization: Bearer {raw.token}",
            f"Mcp-Session-Id: {raw.session_id}",
            "Content-Type: application/json",
            f"Content-Length: {len(body)}",
        )
        return "\r\n".join((*head, "", body)).encode()

    flood = [
        (*await asyncio.open_connection(url.hostname, url.port), request()) for _ in range(700)
    ]
    ma.cleanup.callback(lambda: [writer.close() for _, writer, _ in flood])
    for _, writer, data in flood:
        writer.write(data)
    assert {(await reader.readline()).split()[1] for reader, _, _ in flood} == {b"200", b"429"}


async def test_hanging_up_on_a_running_call_frees_no_slot(ma):
    command = await ma.register(delay=3600)
    raw = await ma.raw(await ma.token()).start()
    for _ in range(LIMITS.requests):
        async with raw.open(raw.call_message(command)) as stream:
            if stream.status == 429:
                break
    assert (await raw.call("players/all")).status == 429


@pytest.mark.parametrize("meta", [{}, {"progressToken": 1}])
async def test_without_a_session_hanging_up_cancels_a_read(ma, meta):
    command = await register_read(ma, delay=1.5)
    raw = ma.raw(era=STATELESS)
    since = await ma.watch_log()
    call = asyncio.create_task(raw.call(command, _meta=meta))

    async def runs():
        return await ma.api("sandbox/runs", name=command)

    async def has_started():
        return (await runs())["started"]

    await until(has_started)
    call.cancel()
    assert "data" in json.loads((await raw.call(command)).tool_text)
    assert await runs() == {"started": 2, "finished": 1}
    assert "ERROR" not in await since()


async def test_two_hundred_clients_share_one_token_without_a_refusal(ma, era):
    command, token = await register_read(ma), await ma.token()

    async def one_client(number):
        raw = await ma.raw(token, era=era).start()
        for _ in range(2):
            text = "[still_running]"  # which a slow machine may say
            while text.startswith("[still_running]"):
                text = (await raw.call(command, {"value": str(number)})).tool_text
            assert json.loads(text)["data"]["value"] == str(number)

    await asyncio.gather(*map(one_client, range(200)))


async def test_idle_sessions_make_room_for_new_ones(ma):
    token = await ma.token()
    bystander = await ma.raw().start()
    listening, oldest, used = [await ma.raw(token).start() for _ in range(3)]
    async with listening.open(method="GET"):
        for _ in range(LIMITS.sessions - 3):
            await ma.raw(token).initialize()
        assert (await used.rpc("ping")).status == 200
        tasks = len((await ma.api("sandbox/stats"))["tasks"])
        for _ in range(50):
            newest = await ma.raw(token).start()
        # The oldest has ended, or the count of tasks would have grown; its client does not notice.
        for raw in (oldest, bystander, listening, used, newest):
            assert (await raw.rpc("ping")).status == 200
        assert len((await ma.api("sandbox/stats"))["tasks"]) <= tasks + 10
