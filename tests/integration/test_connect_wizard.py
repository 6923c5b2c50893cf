"""The wizard's routes, and the tokens that it hands out."""

import pytest
from yarl import URL

from tests.support.ma import ApiError, Token
from tests.support.pages import Visitor, is_accepted, member, press_wizard_button, token_names


async def test_a_wizard_token_works_here_and_nowhere_else(ma):
    user, visitor = await member(ma)
    given = await visitor.ok("token", client_id="cursor")
    assert await token_names(ma, user) == ["MCP — Cursor"]
    assert (await visitor.ok("status"))["tokens"][0]["last_used"] is None
    assert await (await ma.connect(given["token"])).data("players/all")
    assert (await visitor.ok("status"))["tokens"][0]["last_used"]

    for secret in (given["token"], visitor.session):
        with pytest.raises(ApiError, match="401"):
            await ma.api_as(secret, "players/all")
    assert not await is_accepted(ma, visitor.session)
    async with ma.http.ws_connect(f"{ma.access.base_url}/ws") as socket:
        await socket.receive_json()
        login = {"message_id": "1", "command": "auth", "args": {"token": given["token"]}}
        await socket.send_json(login)
        assert (await socket.receive_json())["error_code"]
    log = await ma.log()
    assert not [each for each in (given["token"], visitor.session, user["password"]) if each in log]


async def test_it_passes_enforce_audience_on_every_address(ma):
    _, visitor = await member(ma)
    token = (await visitor.ok("token", client_id="zed"))["token"]
    await ma.configure(enforce_audience=True)
    assert not await is_accepted(ma, ma.access.token)
    for host in ("127.0.0.1", "localhost"):
        assert await is_accepted(ma, token, URL(ma.access.url).with_host(host))


async def test_a_second_device_leaves_the_first_and_each_dies_with_its_ma_token(ma):
    _, visitor = await member(ma)
    first, second = [await visitor.ok("token", client_id="zed") for _ in range(2)]
    assert await is_accepted(ma, first["token"])
    await ma.api("auth/token/revoke", token_id=first["token_id"])
    assert not await is_accepted(ma, first["token"])
    assert await is_accepted(ma, second["token"])


async def test_a_replacement_keeps_the_narrower_policy(ma):
    user, visitor = await member(ma)
    old = await visitor.ok("token", client_id="zed")
    await ma.override(Token(old["token"], old["token_id"]), "Read-only")
    new = await visitor.ok("token", client_id="zed", replace=old["token_id"])
    assert await token_names(ma, user) == ["MCP — Zed"]
    assert not await is_accepted(ma, old["token"])
    player = await ma.test_player()
    client = await ma.connect(new["token"])
    refusal = await client.refusal("players/cmd/stop", {"player_id": player["player_id"]})
    assert "control:playback" in refusal.message


async def test_the_button_s_code_opens_the_wizard_once_and_nothing_else(ma):
    user = await ma.user("admin")
    link = URL(await press_wizard_button(ma, await ma.token(user=user, name="Browser")))
    assert (link.path, link.query_string) == (f"{ma.access.mount}/connect", "")
    code = link.fragment.removeprefix("bootstrap=")
    visitor = await Visitor(ma.http, ma.access.url).enter("exchange", bootstrap=code)
    assert (await visitor.post("exchange", bootstrap=code)).status == 401
    assert await token_names(ma, user) == ["Browser"]
    await visitor.ok("token", client_id="cline")
    assert await token_names(ma, user) == ["Browser", "MCP — Cline"]
    for page, actions in {
        "approve": "list answer",
        "consent": "show answer",
        "activity": "list undo undo/preview",
        "clients": "list save pause revoke",
    }.items():
        for action in actions.split():
            assert (await visitor.post(f"{page}/{action}", id="x", approved=True)).status == 401


async def test_no_bearer_is_a_way_in(ma):
    _, signed_in = await member(ma)
    ours = (await signed_in.ok("token", client_id="zed"))["token"]
    for bearer in (ma.access.admin_token, ours):
        visitor = Visitor(ma.http, ma.access.url, {"Authorization": f"Bearer {bearer}"})
        visitor.session = bearer
        assert (await visitor.ok("session"))["user"] is None
        assert (await visitor.post("exchange", bootstrap=bearer)).status == 401
        for path in ("token", "status", "approve/list", "clients/list", "consent/show"):
            assert (await visitor.post(path, client_id="zed", id="x")).status == 401


async def test_guests_mint_nothing(ma):
    user, visitor = await member(ma, "guest")
    for client in ("zed", "home-assistant"):
        assert (await visitor.post("token", client_id=client)).status == 403
    assert await token_names(ma, user) == []


async def test_a_session_ends_on_signing_out_and_when_its_user_is_disabled(ma):
    user, visitor = await member(ma)
    other = await Visitor(ma.http, ma.access.url).sign_in(f" {user['username']} ", user["password"])
    await other.ok("logout")
    assert (await other.post("status")).status == 401
    await visitor.ok("status")
    await ma.api("auth/user/disable", user_id=user["user_id"])
    assert (await visitor.post("status")).status == 401


async def test_another_site_cannot_use_the_pages(ma):
    user, visitor = await member(ma)
    body = {"session_token": visitor.session, "client_id": "zed"}
    for headers, status in (
        ({"Origin": "https://elsewhere.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Content-Type": "text/plain"}, 400),
    ):
        answer = await visitor.send("POST", "/connect/token", headers, json=body)
        assert answer.status == status
        assert "Access-Control-Allow-Origin" not in answer.headers
    assert (await visitor.send("OPTIONS", "/connect/token")).status == 405
    assert await token_names(ma, user) == []


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b"{", 400, "JSON object"),
        (b"[]", 400, "JSON object"),
        (b'{"username": "\\ud800", "password": "x"}', 400, "JSON object"),
        (b'{"username": "someone"}', 400, "'password' is missing"),
        (b'{"username": 5, "password": "x"}', 400, "'username' must be text"),
        (b" " * 20_000, 413, "16 KiB"),
    ],
    ids=lambda value: str(value)[:20],
)
async def test_bad_input_is_named(ma, body, status, cause):
    visitor = Visitor(ma.http, ma.access.url, {"Content-Type": "application/json"})
    answer = await visitor.send("POST", "/connect/login", data=body)
    assert answer.status == status
    assert cause in answer.json["error"]


async def test_a_body_that_cannot_be_decoded_is_the_sender_s_fault(ma):
    headers = {"Content-Type": "application/json", "Content-Encoding": "gzip"}
    answer = await Visitor(ma.http, ma.access.url, headers).send(
        "POST", "/connect/login", data=b"this is not gzip"
    )
    # MA 2.12 passes a body on without decompressing it.
    is_decompressed = ma.version.startswith("2.11")
    cause = "body could not be read" if is_decompressed else "must be a JSON object"
    assert answer.error == (400, f"The request {cause}.")


@pytest.mark.parametrize("page", ["", "/approve", "/consent", "/activity", "/clients"])
async def test_pages_are_uncached_unframeable_and_forgive_a_slash(ma, page):
    visitor = Visitor(ma.http, ma.access.url)
    headers = (await visitor.send("GET", f"/connect{page}")).headers
    policy = headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy
    assert "unsafe" not in policy
    assert (headers["Cache-Control"], headers["Referrer-Policy"]) == ("no-store", "no-referrer")
    async with ma.http.get(f"{ma.access.url}/connect{page}/?id=1") as response:
        assert (response.status, str(response.url)) == (200, f"{ma.access.url}/connect{page}?id=1")


async def test_info_names_the_default_profile_and_no_more_of_the_policy(ma):
    await ma.configure(policy_default="Home control")
    info = (await Visitor(ma.http, ma.access.url).send("GET", "/connect/info")).json
    assert info["default_policy"] == {"profile": "Home control"}
    assert info["mcp_url_loopback"].endswith(info["mount_path"])
    async with ma.http.get(ma.access.base_url + info["well_known_url"]) as response:
        assert (await response.json())["resource"] == ma.access.url


async def test_cloud_clients_get_a_public_address_or_are_told_why_not(ma):
    user, visitor = await member(ma)
    status, message = (await visitor.post("token", client_id="chatgpt")).error
    assert status == 400 and "connect_external_url" in message
    await ma.configure(connect_external_url="https://music.example.com/")
    setups = (await visitor.ok("token", client_id="chatgpt"))["setups"]
    assert [each["url"] for each in setups] == [f"https://music.example.com{ma.access.mount}"]
    assert await token_names(ma, user) == []


async def test_transport_is_judged_by_the_peer(ma):
    user = await ma.user()
    await ma.configure(trust_forwarded_proto=True)

    async def arrive(peer, scheme):
        headers = {"Host": "ma.example", "X-Forwarded-For": peer, "X-Forwarded-Proto": scheme}
        visitor = Visitor(ma.http, ma.access.url, headers | {"Origin": f"{scheme}://ma.example"})
        info = await visitor.send("GET", "/connect/info")
        login = await visitor.post("login", username=user["username"], password=user["password"])
        token = await visitor.send("POST", "/oauth/token", data={"client_id": "unknown"})
        return info.json["transport"], login.status, token.status, login.text

    assert (await arrive("192.168.1.7", "http"))[:3] == ("home", 200, 401)
    assert (await arrive("93.184.216.34", "https"))[:3] == ("secure", 200, 401)
    *outcome, text = await arrive("93.184.216.34", "http")
    assert outcome == ["open", 400, 400]
    assert "trust_forwarded_proto" in text


async def test_ingress_signs_in_but_its_headers_do_not_elsewhere(ma):
    vouching = {
        "X-Remote-User-ID": "ha-robin",
        "X-Remote-User-Name": "robin",
        "X-Ingress-Path": "/api/hassio_ingress/abc",
    }
    assert (await Visitor(ma.http, ma.access.url, vouching).ok("session"))["user"] is None
    visitor = await Visitor(ma.http, ma.access.ingress_url, vouching).enter("session")
    await visitor.ok("approve/list")
    given = await visitor.ok("token", client_id="zed")
    assert [each["url"] for each in given["setups"]] == [ma.access.url]
    (user,) = (row for row in await ma.api("auth/users") if row["username"] == "robin")
    assert await token_names(ma, user) == ["MCP — Zed"]


async def test_tokens_outlive_a_restart_and_a_damaged_file_is_reported(ma):
    _, visitor = await member(ma)
    token = (await visitor.ok("token", client_id="zed"))["token"]
    await ma.restart()
    assert await is_accepted(ma, token)

    await ma.reload()
    path = ma.access.data_dir / "mcp_gateway" / "tokens.json"
    intact = path.read_text()
    path.write_text(intact[:-5])
    await ma.reload()
    assert not await is_accepted(ma, token)
    assert await is_accepted(ma, ma.access.token)
    _, visitor = await member(ma)
    assert "is damaged" in (await visitor.post("token", client_id="zed")).json["error"]
    page = await ma.api("config/providers/get", instance_id=await ma.instance_id())
    assert "tokens.json" in str(page)
    assert path.read_text() == intact[:-5]

    path.write_text(intact)
    await ma.reload()
    assert await is_accepted(ma, token)
