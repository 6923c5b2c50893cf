"""Connections on a running server: pauses, expiry, re-adding the plugin, and finding sign-in."""

import re

import pytest

from tests.integration.test_settings import may_set_volume, page
from tests.support.client import HANDSHAKE
from tests.support.ma import DOMAIN, Token
from tests.support.pages import App, Visitor, doomed_playlist, member


@pytest.mark.parametrize("ending", ["", "/"])
async def test_the_resource_is_the_address_just_as_the_client_has_it(ma, ending):
    visitor = Visitor(ma.http, ma.access.url)
    refused = await visitor.send("POST", ma.access.url + ending, json={})
    address = re.search(r'resource_metadata="(.+)"', refused.headers["WWW-Authenticate"])[1]
    document = (await visitor.send("GET", address)).json
    assert document["resource"] == ma.access.url + ending
    assert document["authorization_servers"] == [ma.access.url]


async def test_the_root_documents_yield_to_ma_s_own_mcp_server(ma):
    visitor = Visitor(ma.http, ma.access.base_url)
    for name in ("oauth-protected-resource", "oauth-authorization-server", "openid-configuration"):
        root = await visitor.send("GET", f"/.well-known/{name}")
        # MA 2.12 has a sign-in of its own, and serves its metadata at the root.
        assert root.status == 404 or root.json["issuer"] == ma.access.base_url
        assert (await visitor.send("GET", f"/.well-known/{name}{ma.access.mount}")).status == 200


@pytest.mark.parametrize(
    ("host", "linked"),
    [
        ("localhost:8095", "https://music.example.com"),
        ("[::1]:8095", "https://music.example.com"),
        ("d5369777-music-assistant:8095", "https://music.example.com"),
        ("host.docker.internal:8095", "https://music.example.com"),
        ("192.168.1.20:8095", "http://192.168.1.20:8095"),
        ("[fd00::20]:8095", "http://[fd00::20]:8095"),
    ],
)
async def test_an_approval_link_can_be_opened_on_a_phone(ma, host, linked):
    await ma.configure(connect_external_url="https://music.example.com")
    (name, arguments), exists = await doomed_playlist(ma, "Keep me")
    raw = await ma.raw(await ma.token("Home control"), era=HANDSHAKE).start()
    answer = await raw.send(raw.call_message(name, arguments), headers={"Host": host})
    assert f"{linked}{ma.access.mount}/connect/approve?id=" in answer.text
    assert await exists()


async def test_a_settings_tab_from_before_a_replacement_still_reaches_the_client(ma):
    _, visitor = await member(ma)
    old = await visitor.ok("token", client_id="zed")
    key = f"policy_token_{Token('', old['token_id']).suffix}"
    new = await visitor.ok("token", client_id="zed", replace=old["token_id"])
    offered = await page(ma)
    assert key in offered
    assert f"policy_token_{Token('', new['token_id']).suffix}" not in offered
    await ma.configure(**{key: "Read-only"})
    assert not await may_set_volume(ma, await ma.connect(new["token"]))


async def test_a_restricted_client_that_registers_anew_is_still_restricted(ma):
    user, visitor = await member(ma)
    await (await App.register(visitor)).tokens()
    [row] = await ma.api("auth/tokens", user_id=user["user_id"])
    await ma.override(Token("", row["token_id"]), "Read-only")
    app = await App.register(visitor)
    shown = await visitor.ok("consent/show", id=await visitor.consent_id(app.authorize_url()))
    assert (shown["profile"], shown["continues"]) == ("Read-only", None)
    assert [(each["id"], each["name"]) for each in shown["earlier"]] == [
        (row["token_id"], "Test App")
    ]
    assert not await may_set_volume(ma, await ma.connect((await app.tokens())["access_token"]))


async def test_a_client_is_told_once_that_its_token_is_about_to_expire(ma):
    user = await ma.user()
    minted = await ma.api("sandbox/mint_token", username=user["username"], expires_in=86400)
    client = await ma.connect(minted["token"])
    results = [await client.mcp.call_tool("call_tool", {"name": "players/all"}) for _ in range(2)]
    assert [len(each.content) for each in results] == [2, 1]
    assert "expires on" in results[0].content[1].text


@pytest.mark.parametrize("was_running", [True, False])
async def test_adding_the_plugin_again_pauses_the_clients_that_lost_their_limits(ma, was_running):
    _, visitor = await member(ma)
    given = await visitor.ok("token", client_id="zed")
    await ma.reload()
    assert await may_set_volume(ma, await ma.connect(given["token"]))
    if not was_running:
        off = {"provider_domain": DOMAIN, "instance_id": DOMAIN, "values": {"enabled": False}}
        await ma.api("config/providers/save", **off)

    await ma.api("config/providers/remove", instance_id=DOMAIN)
    await ma.api("config/providers/setup", provider_domain=DOMAIN)
    await ma.wait_for_endpoint()

    headers = {"Authorization": f"Bearer {given['token']}"}
    ping = {"jsonrpc": "2.0", "id": 1, "method": "ping"}
    answer = await visitor.send("POST", ma.access.url, headers, json=ping)
    assert answer.status == 200
    assert answer.json["error"]["message"].startswith("[client_paused] This client (“Zed”)")
    alerts = [each["label"] for each in (await page(ma)).values() if each["type"] == "alert"]
    assert [each for each in alerts if "has paused" in each]
