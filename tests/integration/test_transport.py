"""The endpoint as HTTP: authentication, Origin, proxies, probes and bad input."""

import json
from pathlib import Path

import pytest

from tests.support.client import HANDSHAKE
from tests.support.waiting import until

METADATA = "/.well-known/oauth-protected-resource"
PING = {"jsonrpc": "2.0", "id": 1, "method": "ping"}


@pytest.mark.parametrize("suffix", ["", "/"])
async def test_the_mount_answers_with_and_without_a_slash(ma, era, suffix):
    client = await ma.connect(url=ma.access.url + suffix, era=era)
    assert await client.data("players/all")


async def test_the_server_names_itself_and_its_version(ma):
    result = (await ma.raw().initialize()).json["result"]
    version = (Path(__file__).parents[2] / "VERSION").read_text().strip()
    assert result["serverInfo"] == {"name": "music-assistant", "version": version}
    assert result["capabilities"]["resources"]["subscribe"] is True
    assert result["capabilities"]["tools"]["listChanged"] is True


@pytest.mark.parametrize(
    "header", [None, "Bearer wrong", "Basic YTpi", "Bearer", "Bearer ${MA_TOKEN}", "Bearer é"]
)
async def test_without_a_valid_token_the_reply_points_to_the_metadata(ma, header):
    reply = await ma.raw().initialize(headers={"Authorization": header})
    assert reply.status == 401
    expected = f'resource_metadata="{ma.access.base_url}{METADATA}{ma.access.mount}"'
    assert expected in reply.headers["WWW-Authenticate"]
    assert ("invalid_token" in reply.headers["WWW-Authenticate"]) == (header is not None)
    assert reply.json["error"]["message"].startswith("[authentication_required]")


@pytest.mark.parametrize("form", ["bearer {}", "Bearer   {}", "Bearer Bearer {}"])
async def test_the_bearer_is_taken_as_people_type_it(ma, form):
    reply = await ma.raw().initialize(headers={"Authorization": form.format(ma.access.token)})
    assert reply.status == 200


async def test_a_legacy_token_works(ma):
    minted = await ma.api("sandbox/mint_token", legacy=True)
    assert await (await ma.connect(minted["token"])).data("players/all")


async def test_home_assistants_own_user_gets_in_through_ingress_only(ma):
    raw = ma.raw((await ma.api("sandbox/mint_token", username="homeassistant_system"))["token"])
    assert (await raw.initialize()).status == 401
    assert (await raw.initialize(url=ma.access.ingress_url)).status == 200


async def test_a_request_is_authenticated_once(ma, era):
    raw = await ma.raw(era=era).start()
    before = (await ma.api("sandbox/stats"))["authentications"]
    for _ in range(5):
        assert "data" in json.loads((await raw.call("players/all")).tool_text)
    reading_the_count = 1
    assert (await ma.api("sandbox/stats"))["authentications"] - before == 5 + reading_the_count


async def test_audience_is_enforced_only_when_asked(ma):
    right = await ma.api("sandbox/mint_token", aud=ma.access.url)
    wrong = await ma.api("sandbox/mint_token", aud="https://elsewhere.example/mcp")
    since = await ma.watch_log()
    for _ in range(3):
        assert (await ma.raw(wrong["token"]).initialize()).status == 200
    assert (await since()).count("audience mismatch") == 1
    await ma.configure(enforce_audience=True)
    assert (await ma.raw(wrong["token"]).initialize()).status == 401
    assert (await ma.raw(right["token"]).initialize()).status == 200


async def test_a_session_has_the_caller_of_each_request_not_of_its_first(ma):
    first, second, *_ = await ma.players()
    user = await ma.user(players=[first["player_id"]])
    client = await ma.client("Read-only", user=user, era=HANDSHAKE)
    assert [row["player_id"] for row in await client.data("players/all")] == [first["player_id"]]
    await ma.api("auth/user/update", user_id=user["user_id"], player_filter=[second["player_id"]])
    assert [row["player_id"] for row in await client.data("players/all")] == [second["player_id"]]


async def test_another_token_cannot_use_or_end_a_session(ma):
    owner = await ma.raw().start()
    other = ma.raw(await ma.token())
    other.session_id = owner.session_id
    assert (await other.call("players/all")).status == 404
    assert (await other.send(method="GET")).status == 404
    assert (await other.send(method="DELETE")).status == 404
    assert (await owner.send(PING)).json["result"] == {}
    assert (await owner.send(method="DELETE")).status == 200
    assert (await owner.send(PING)).status == 404


async def test_without_authentication_calls_run_as_the_chosen_user(ma):
    player = (await ma.players())[0]
    user = await ma.user(players=[player["player_id"]])
    await ma.configure(require_auth=False)
    assert (await ma.raw("").initialize()).status == 401
    await ma.configure(anonymous_user=user["user_id"])
    client = await ma.connect("")
    assert [row["player_id"] for row in await client.data("players/all")] == [player["player_id"]]
    assert (await ma.raw("wrong").initialize()).status == 401
    metadata_url = ma.access.base_url + METADATA + ma.access.mount
    assert (await ma.raw("").send(method="GET", url=metadata_url)).status == 404


@pytest.mark.parametrize("path", [METADATA + "{}", METADATA + "{}/", "{}" + METADATA])
async def test_the_metadata_describes_the_resource(ma, path):
    url = ma.access.base_url + path.format(ma.access.mount)
    document = (await ma.raw("").send(method="GET", url=url)).json
    assert document["resource"] == ma.access.url + ("/" if path.endswith("/") else "")
    assert document["authorization_servers"] == [ma.access.url]
    assert document["bearer_methods_supported"] == ["header"]
    assert len(document["scopes_supported"]) == 26


async def test_the_root_metadata_is_served_only_without_the_builtin_mcp_server(ma):
    raw, url = ma.raw(""), ma.access.base_url + METADATA
    assert (await raw.send(method="GET", url=url)).status == 404
    (builtin,) = await ma.api("config/providers", provider_domain="mcp_server")

    await ma.api(
        "config/providers/save",
        provider_domain="mcp_server",
        instance_id=builtin["instance_id"],
        values={"enabled": False},
    )

    assert (await raw.send(method="GET", url=url)).json["resource"] == ma.access.url


async def test_no_probe_puts_the_bearer_in_the_log(ma):
    since = await ma.watch_log()
    raw = ma.raw()
    for suffix in ("/sse", "/messages", "/messages/", "/mcp"):
        for method in ("GET", "POST"):
            reply = await raw.send(method=method, url=ma.access.url + suffix)
            assert reply.status == 404
            assert ma.access.url in reply.json["error"]["message"]
    for method in ("GET", "HEAD", "PUT", "DELETE"):
        assert (await raw.send(method=method)).status == 405
    assert (await raw.send(method="POST", url=ma.access.base_url + METADATA)).status == 405
    assert ma.access.token not in await since()


@pytest.mark.parametrize(
    "origin",
    [
        "https://evil.example",
        "null",
        "",
        "http://localhost:1",
        "http://localhost.evil.example",
        "http://localhost@evil.example",
    ],
)
@pytest.mark.parametrize("method", ["POST", "GET", "OPTIONS"])
async def test_a_foreign_origin_is_refused(ma, origin, method):
    reply = await ma.raw().initialize(method=method, headers={"Origin": origin})
    assert reply.status == 403
    assert "extra_allowed_origins" in reply.text
    assert "Access-Control-Allow-Origin" not in reply.headers


async def test_a_rebound_name_is_no_origin_of_ours(ma):
    headers = {"Host": "evil.example", "Origin": "http://evil.example"}
    forwarded = headers | {"X-Forwarded-Host": "evil.example", "X-Ingress-Path": "/api/x"}
    for each in (headers, forwarded):
        assert (await ma.raw().initialize(headers=each)).status == 403


async def test_an_allowed_origin_gets_working_cors(ma):
    origin = {"Origin": "https://chat.example"}
    await ma.configure(extra_allowed_origins=" HTTPS://Chat.Example:443/ ; http://other.example")
    asked = "authorization,content-type,mcp-method,mcp-param-x"
    preflight = await ma.raw("").send(
        method="OPTIONS", headers=origin | {"Access-Control-Request-Headers": asked}
    )
    assert preflight.status == 204
    assert preflight.headers["Access-Control-Allow-Headers"] == asked
    assert "DELETE" in preflight.headers["Access-Control-Allow-Methods"]
    accepted = await ma.raw().initialize(headers=origin)
    refused = await ma.raw("").initialize(headers=origin)
    assert (accepted.status, refused.status) == (200, 401)
    for reply in (preflight, accepted, refused):
        assert reply.headers["Access-Control-Allow-Origin"] == origin["Origin"]
        assert "Mcp-Session-Id" in reply.headers["Access-Control-Expose-Headers"]


async def test_the_servers_own_origin_is_allowed(ma):
    assert (await ma.raw().initialize(headers={"Origin": ma.access.base_url})).status == 200


async def _advertised(ma, headers, base=None):
    url = (base or ma.access.base_url) + METADATA + ma.access.mount
    return (await ma.raw("").send(method="GET", url=url, headers=headers)).json["resource"]


async def test_behind_a_tls_proxy_addresses_are_the_proxys(ma):
    mount = ma.access.mount
    passing_host = {"Host": "music.example", "X-Forwarded-Proto": "https"}
    assert await _advertised(ma, passing_host) == f"https://music.example{mount}"
    rewriting_host = {"X-Forwarded-Host": "music.example", "X-Forwarded-Proto": "https"}
    assert "music.example" not in await _advertised(ma, rewriting_host)
    await ma.configure(trust_forwarded_proto=True)
    assert await _advertised(ma, rewriting_host) == f"https://music.example{mount}"
    await ma.configure(connect_external_url="https://music.example/ma/")
    assert await _advertised(ma, {"Host": "music.example"}) == f"https://music.example/ma{mount}"
    assert (await ma.raw().initialize(headers={"Origin": "https://music.example"})).status == 200


async def test_a_hostile_host_header_reaches_no_link(ma):
    reply = await ma.raw("").initialize(headers={"Host": 'x" error="y'})
    assert reply.status == 401
    assert reply.headers["WWW-Authenticate"].count('"') == 2


async def test_ingress_keeps_its_prefix_and_its_origin(ma):
    headers = {
        "X-Forwarded-Host": "ha.example:8123",
        "X-Forwarded-Proto": "https",
        "X-Ingress-Path": "/api/hassio_ingress/abc",
        "Origin": "https://ha.example:8123",
    }
    ingress = ma.access.ingress_url
    advertised = await _advertised(ma, headers, ingress.removesuffix(ma.access.mount))
    assert advertised == f"https://ha.example:8123/api/hassio_ingress/abc{ma.access.mount}"
    assert (await ma.raw().initialize(url=ingress, headers=headers)).status == 200
    assert (await ma.raw().initialize(headers=headers)).status == 403
    foreign = headers | {"Origin": "https://evil.example"}
    assert (await ma.raw().initialize(url=ingress, headers=foreign)).status == 403


def _with_params(params):
    return b'{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"a":' + params + b"}}"


BAD_BODIES = {
    "empty": (b"", -32700, "Parse error"),
    "cut off": (b'{"jsonrpc": "2.0", "id"', -32700, "Parse error"),
    "not UTF-8": (b'{"a": "\xff"}', -32700, "Parse error"),
    "half a character": (_with_params(b'"\\ud800"'), -32700, "Parse error"),
    "nested 100,000 deep": (_with_params(b"[" * 100_000 + b"]" * 100_000), -32600, "40,000"),
    "nested 30,000 deep": (_with_params(b"[" * 30_000 + b"]" * 30_000), -32700, "Parse error"),
    "nested 40 deep": (_with_params(b"[" * 40 + b"]" * 40), -32600, "32 levels"),
    "too many values": (_with_params(b"[" + b"0," * 30_000 + b"0]"), -32600, "20,000 values"),
    "a batch": (json.dumps([PING]).encode(), -32600, "Batches"),
    "no version": (b'{"id": 1, "method": "ping"}', -32600, "jsonrpc"),
    "no method": (b'{"jsonrpc": "2.0", "id": 1}', -32600, "method"),
    "a null id": (json.dumps(PING | {"id": None}).encode(), -32600, '"id"'),
    "a list of params": (json.dumps(PING | {"params": [1]}).encode(), -32600, '"params"'),
}


async def test_malformed_messages_are_refused_by_cause_and_leave_no_trace(ma, era):
    raw = await ma.raw(era=era).start()
    since = await ma.watch_log()
    for case, (body, code, cause) in BAD_BODIES.items():
        reply = await raw.send(body)
        assert (case, reply.status, reply.json["error"]["code"]) == (case, 400, code)
        assert cause in reply.json["error"]["message"], case
    assert (await raw.send(PING, headers={"Content-Type": "text/plain"})).status == 415
    assert "data" in json.loads((await raw.call("players/all")).tool_text)
    assert "Traceback" not in await since()


async def test_a_body_over_the_limit_is_refused_sized_or_chunked(ma):
    raw = await ma.raw().start()

    def padded(size):
        return json.dumps(PING).encode().ljust(size)

    async def chunks():
        yield padded(2**20)
        yield b" "

    assert (await raw.send(padded(2**20))).status == 200
    for body in (padded(2**20 + 1), chunks()):
        reply = await raw.send(body)
        assert (reply.status, "1 MiB" in reply.text) == (413, True)


async def test_curls_default_accept_header_is_enough(ma):
    assert (await ma.raw().initialize(headers={"Accept": "*/*"})).status == 200


async def test_what_a_client_sends_never_reaches_the_log(ma, era):
    planted = "planted-value-4711"
    raw = await ma.raw(era=era).start()
    since = await ma.watch_log()
    replies = [
        await raw.rpc(planted),
        await raw.rpc("tools/call", {"name": "call_tool", "arguments": planted}),
        await raw.rpc("resources/read", {"uri": f"library://track/{planted}"}),
        await raw.rpc("prompts/get", {"name": planted, "arguments": {"a": planted}}),
    ]
    assert all("error" in reply.json for reply in replies)
    await raw.rpc("tools/call", {"name": planted, "arguments": {"a": planted}})
    await raw.call("players/get", {"player_id": planted})
    await raw.call("players/all", requestState=planted)
    await raw.send({"jsonrpc": "2.0", "id": planted, "result": {"a": planted}})
    await raw.send({"jsonrpc": "2.0", "method": planted, "params": {"a": planted}})
    await raw.send(PING, headers={"Mcp-Session-Id": planted})
    await raw.call("players/all")
    logged = await since() + (ma.access.data_dir / "stderr.txt").read_text()
    for unwanted in (planted, ma.access.token, "Traceback"):
        assert unwanted not in logged


async def test_a_dropped_stream_is_quiet_and_can_be_opened_again(ma):
    raw = await ma.raw().start()
    since = await ma.watch_log()

    async def opens():
        async with raw.open(method="GET") as stream:
            return stream.status == 200

    await until(opens)
    await until(opens)
    assert "ERROR" not in await since()
