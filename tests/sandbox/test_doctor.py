"""`ma-mcp doctor`, against a sandbox and against what may stand in its place."""

import os
import re
import socket

import pytest
from aiohttp import web

from tests.support.browser import listening, proxy
from tests.support.programs import MA_MCP, run


async def doctor(url, token=None, *options):
    """Return the exit status, and each check's verdict and text."""
    environment = {key: value for key, value in os.environ.items() if key != "MA_MCP_TOKEN"}
    given = {} if token is None else {"MA_MCP_TOKEN": token}
    ended = await run(MA_MCP, "doctor", url, *options, env=environment | given)
    assert ended.stderr == ""
    assert not token or token.split()[-1].strip('"') not in ended.stdout
    rows = re.findall(r"^(\w+) +(\w+) +(.*(?:\n +.*)?)", ended.stdout.partition("\n\n")[2], re.M)
    return ended.returncode, {name: f"{verdict}: {text}" for verdict, name, text in rows}


async def test_a_healthy_endpoint(ma):
    token = await ma.token("Home control")
    status, seen = await doctor(ma.access.url, token.bearer)
    assert status == 0
    assert list(seen) == ["Reachable", "Token", "Origin", "Protocol", "Policy"]
    assert all(text.startswith("ok") for text in seen.values())
    assert seen["Policy"] == (
        "ok: May search, play, set volume, edit playlists. Must ask to delete. "
        "May not read logs, change settings."
    )


@pytest.mark.parametrize(
    ("url", "token"),
    [("{host}", "Bearer {token}"), (" HTTP://{host}/mcp/v1/connect#code ", '"{token}"\r\n')],
)
async def test_an_address_and_token_as_people_paste_them(ma, url, token):
    host = ma.access.base_url.removeprefix("http://")
    status, _ = await doctor(url.format(host=host), token.format(token=ma.access.token))
    assert status == 0


@pytest.mark.parametrize(("token", "cause"), [(None, "is not set"), ("wrong-one", "Refused")])
async def test_a_missing_or_wrong_token(ma, token, cause):
    status, seen = await doctor(ma.access.url, token)
    assert status == 1
    assert re.match(rf"FAIL.*{cause}.*/mcp/v1/connect", seen["Token"], re.S)
    assert seen["Origin"].startswith("ok")
    assert seen["Policy"].startswith("skip")


async def test_a_policy_that_cannot_play_warns_and_one_that_can_do_nothing_fails(ma):
    status, seen = await doctor(ma.access.url, (await ma.token("Read-only")).bearer)
    assert status == 0
    assert re.match("warn: May search. May not play.*Home control", seen["Policy"], re.S)
    status, seen = await doctor(ma.access.url, (await ma.token(custom={})).bearer)
    assert (status, seen["Policy"][:4]) == (1, "FAIL")


async def test_an_origin_fails_until_it_is_listed(ma):
    arguments = (ma.access.url, ma.access.token, "--origin", "https://Chat.example/")
    status, seen = await doctor(*arguments)
    assert status == 1
    assert "extra_allowed_origins" in seen["Origin"]
    await ma.configure(extra_allowed_origins="https://chat.example")
    assert (await doctor(*arguments))[0] == 0


@pytest.mark.parametrize(
    ("url", "hint"),
    [
        ("http://{host}/elsewhere", "Add MCP Gateway"),
        ("http://{host}/mcp/v1/sse", "/mcp/v1 with the Streamable HTTP"),
        ("https://{host}/mcp/v1", "Try http://"),
        ("http://127.0.0.1:{closed}", "Nothing listens"),
    ],
)
async def test_a_wrong_address(ma, url, hint):
    with socket.socket() as unlistened:
        unlistened.bind(("127.0.0.1", 0))
        host, closed = ma.access.base_url.removeprefix("http://"), unlistened.getsockname()[1]
        status, seen = await doctor(url.format(host=host, closed=closed), ma.access.token)
    assert status == 1
    assert hint in seen["Reachable"]
    assert ma.access.token not in await ma.log()


async def test_a_redirect_is_reported_and_gets_no_token(ma):
    requests = []

    async def login_page(request):
        requests.append(request.headers)
        raise web.HTTPFound("/login")

    async with listening(login_page) as port:
        status, seen = await doctor(f"127.0.0.1:{port}", ma.access.token)
    assert status == 1
    assert "redirects to /login" in seen["Reachable"]
    assert ["Authorization" in headers for headers in requests] == [False]


@pytest.mark.parametrize(
    ("header", "check"),
    [("Origin", "Origin"), ("Authorization", "Token"), ("Mcp-Session-Id", "Protocol")],
)
async def test_a_proxy_that_drops_a_header(ma, header, check):
    forward = proxy(ma.http, ma.access.base_url, "", {})

    async def drop(request):
        headers = {key: value for key, value in request.headers.items() if key != header}
        return await forward(request.clone(headers=headers))

    async with listening(drop) as port:
        status, seen = await doctor(f"127.0.0.1:{port}", ma.access.token)
    assert status == 1
    assert re.match("FAIL.*proxy pass", seen[check], re.S)
