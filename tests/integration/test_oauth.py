"""OAuth against a running server: the SDK's own client, and the life of a grant."""

import asyncio
import warnings
from types import SimpleNamespace

import fastmcp
import pytest
from mcp.client import oauth
from mcp.client.auth import OAuthClientProvider
from mcp.shared import auth as models
from yarl import URL

from tests.support.ma import ApiError, Token
from tests.support.pages import CALLBACK, App, Visitor, is_accepted, member, token_names


class Storage:
    tokens = client = None

    async def get_tokens(self):
        return self.tokens

    async def set_tokens(self, tokens):
        self.tokens = tokens

    async def get_client_info(self):
        return self.client

    async def set_client_info(self, client):
        self.client = client


async def list_players(client):
    result = await client.call_tool("call_tool", {"name": "players/all"})
    assert "player_id" in result.content[0].text


async def test_the_sdk_s_client_signs_in_calls_a_tool_and_refreshes(ma):
    user, visitor = await member(ma)
    await ma.configure(enforce_audience=True)
    storage, returns = Storage(), []

    async def open_browser(url):
        returns.append(await visitor.consent(url))

    async def callback():
        if hasattr(models, "AuthorizationCodeResult"):
            return models.AuthorizationCodeResult(**returns[-1])
        return returns[-1]["code"], returns[-1]["state"]

    metadata = models.OAuthClientMetadata(client_name="SDK", redirect_uris=[CALLBACK])
    with warnings.catch_warnings(action="ignore"):  # mcp 2 prefers the client of the next test
        auth = OAuthClientProvider(ma.access.url, metadata, storage, open_browser, callback)
    async with fastmcp.Client(ma.access.url, auth=auth) as client:
        await list_players(client)
        first = storage.tokens
        auth.context.token_expiry_time = 1
        await list_players(client)
    assert len(returns) == 1
    assert first.expires_in == 3600
    assert storage.tokens.refresh_token != first.refresh_token
    assert await token_names(ma, user) == ["MCP — SDK"]
    with pytest.raises(ApiError, match="401"):
        await ma.api_as(storage.tokens.access_token, "players/all")


async def test_the_sdk_s_browser_flow_signs_in(ma):
    user, visitor = await member(ma)
    browser = SimpleNamespace(task=None)

    async def browse(url):
        authorize = (await visitor.send("GET", url)).headers["Location"]
        request = await visitor.consent_id(authorize)
        answer = await visitor.ok("consent/answer", id=request, approved=True)
        await visitor.send("GET", answer["redirect"])

    async def open_url(url):
        browser.task = asyncio.create_task(browse(url))

    auth = oauth.BrowserAuth("Browser flow", open_url=open_url)
    async with asyncio.timeout(20), fastmcp.Client(ma.access.url, auth=auth) as client:
        await list_players(client)
    await browser.task
    assert await token_names(ma, user) == ["MCP — Browser flow"]


async def test_every_discovery_address_answers_for_the_host_that_was_asked(ma):
    # The documents at the root are served only while MA's own MCP server is off.
    (builtin,) = await ma.api("config/providers", provider_domain="mcp_server")
    target = {"provider_domain": "mcp_server", "instance_id": builtin["instance_id"]}
    await ma.api("config/providers/save", **target, values={"enabled": False})
    await ma.reload()
    base, mount = ma.access.base_url, ma.access.mount
    visitor = Visitor(ma.http, ma.access.url, {"Host": "ma.example", "X-Forwarded-Proto": "https"})
    issuer = f"https://ma.example{mount}"
    resource = await visitor.send("GET", f"{base}/.well-known/oauth-protected-resource{mount}")
    assert resource.json["authorization_servers"] == [issuer]
    for name in ("oauth-authorization-server", "openid-configuration"):
        for path in (
            f"/.well-known/{name}",
            f"/.well-known/{name}{mount}",
            f"{mount}/.well-known/{name}",
        ):
            answer = await visitor.send("GET", base + path)
            metadata = models.OAuthMetadata.model_validate_json(answer.text)
            assert str(metadata.issuer) == issuer
            assert str(metadata.token_endpoint) == f"{issuer}/oauth/token"
            assert metadata.code_challenge_methods_supported == ["S256"]
            assert answer.headers["Access-Control-Allow-Origin"] == "*"


@pytest.mark.parametrize("ending", ["reuse", "revoke access", "revoke refresh", "code twice"])
async def test_ending_a_grant_revokes_its_ma_token(ma, ending):
    user, visitor = await member(ma)
    app = await App.register(visitor)
    code = await app.code()
    first = (await app.redeem(code)).json
    second = (await app.refresh(first["refresh_token"])).json
    assert await is_accepted(ma, second["access_token"])
    assert not await is_accepted(ma, second["refresh_token"])
    if ending == "reuse":
        assert (await app.refresh(first["refresh_token"])).json == second
        latest = second
        for _ in range(10):  # as many spent tokens as are kept
            latest = (await app.refresh(latest["refresh_token"])).json
        assert (await app.refresh(first["refresh_token"])).error == (400, "invalid_grant")
    elif ending == "code twice":
        assert (await app.redeem(code)).error == (400, "invalid_grant")
    else:
        token = second[f"{ending.removeprefix('revoke ')}_token"]
        assert (await app.form("revoke", token=token)).status == 200
    assert await token_names(ma, user) == []
    assert not await is_accepted(ma, second["access_token"])
    assert (await app.refresh(second["refresh_token"])).error == (400, "invalid_grant")


async def test_signing_in_again_replaces_the_grant_and_keeps_its_policy(ma):
    user, visitor = await member(ma)
    app = await App.register(visitor)
    old = await app.tokens()
    [row] = await ma.api("auth/tokens", user_id=user["user_id"])
    await ma.override(Token("", row["token_id"]), "Read-only")
    client = await ma.connect((await app.tokens())["access_token"])
    player = await ma.test_player()
    refusal = await client.refusal("players/cmd/stop", {"player_id": player["player_id"]})
    assert "control:playback" in refusal.message
    assert not await is_accepted(ma, old["access_token"])
    assert await token_names(ma, user) == ["MCP — Test App"]


async def test_home_assistant_signs_in_with_the_wizard_s_secret_and_no_pkce(ma):
    user, visitor = await member(ma)
    given = await visitor.ok("token", client_id="home-assistant")
    back = "https://my.home-assistant.io/redirect/oauth"
    app = App(visitor, given["client_id"], given["client_secret"], back)
    extras = {"access_type": "offline", "prompt": "consent", "scope": "query:library control:media"}
    code = await app.code(code_challenge=None, code_challenge_method=None, **extras)
    assert (await app.redeem(code, code_verifier=None, client_secret=None)).status == 401
    assert (await app.redeem(code)).error == (400, "invalid_grant")
    tokens = (await app.redeem(code, code_verifier=None)).json
    await ma.reload()
    renewed = (await app.refresh(tokens["refresh_token"])).json
    assert await is_accepted(ma, renewed["access_token"])
    assert await token_names(ma, user) == ["MCP — Home Assistant"]


async def test_a_well_known_path_that_another_provider_holds_is_left_to_it(ma):
    await ma.api("sandbox/hold_route", path="/.well-known/openid-configuration/other")
    await ma.configure(mount_path="/other")
    await ma.wait_for_endpoint("/other")
    visitor = Visitor(ma.http, ma.access.base_url)
    assert (await visitor.send("GET", "/.well-known/openid-configuration/other")).status == 418
    answer = await visitor.send("GET", "/.well-known/oauth-authorization-server/other")
    assert URL(answer.json["issuer"]).path == "/other"
    routes = (await ma.api("sandbox/stats"))["routes"]
    assert not [route for route in routes if ma.access.mount in route]
