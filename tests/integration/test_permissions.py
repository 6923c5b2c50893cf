"""Profiles, hard denials, settings commands, media locations and the audit trail."""

import json
import re

import pytest

from tests.support import scene
from tests.support.waiting import until

STREAMING = {"provider_domain": "streamco", "instance_id": "streamco--demo"}
NO_SECRETS = {"config:read": "allow", "config:write:provider": "allow"}


async def test_a_denial_names_its_capability_and_a_change_applies_at_once(ma):
    (player,) = await scene.rooms(ma)
    await scene.set_volume(ma, player, 20)
    token = await ma.token("Read-only")
    client = await ma.connect(token)
    arguments = {"player_id": player["name"], "volume_level": 33}

    refusal = await client.refusal("players/cmd/volume_set", arguments)
    assert (refusal.code, "control:volume" in refusal.message) == ("not_found_or_forbidden", True)
    assert await scene.volume_of(ma, player) == 20

    await ma.override(token, "Home control")
    await client.call("players/cmd/volume_set", arguments)
    assert await scene.volume_of(ma, player) == 33


async def test_closed_commands_look_unknown(ma):
    admin, member = await ma.client("Trusted"), await ma.client("Trusted", user=await ma.user())
    for client, name in [
        (admin, "auth/token/create"),
        (admin, "auth/tokens"),
        (admin, "music/tracks/preview"),
        (member, "config/core/save"),
        (member, "logging/get"),
    ]:
        refusal, unknown = await client.refusal(name), await client.refusal("no/such_thing")
        assert refusal.code == unknown.code == "not_found_or_forbidden"
        assert refusal.message.partition(name)[0] == unknown.message.partition("no/such_thing")[0]
        assert not re.search(r"(query|config|system|debug):", refusal.message)


async def test_deleting_a_playlist_needs_its_own_capability(ma):
    made = await scene.playlist(ma)
    client = await ma.client(custom={"delete:library": "allow"})
    refusal = await client.refusal("music/library/remove_item", {"uri": made["uri"]})
    assert "delete:playlists" in refusal.message
    assert await scene.exists(ma, made)


async def test_no_route_leads_to_the_gateways_own_settings(ma):
    client = await ma.client("Trusted")
    me = {"instance_id": await ma.instance_id()}
    before = await ma.settings()
    save = me | {"values": {"require_auth": False}}
    for command, arguments in [
        ("config/providers/get", me),
        ("config/providers/get", {"instance_id": "MCP Gateway"}),
        ("config/providers/get_value", me | {"key": "policy_default"}),
        ("config/providers/reload", me),
        ("config/providers/remove", me),
        ("config/providers/save", save | {"provider_domain": "mcp_gateway"}),
        ("config/providers/save", save | {"provider_domain": "builtin"}),
        ("config/providers/save", {"provider_domain": "fastmcp_server", "values": {}}),
    ]:
        assert (await client.refusal(command, arguments)).code == "not_found_or_forbidden"
    assert "policy_default" not in json.dumps(
        await client.data("config/providers", include_values=True)
    )
    assert await ma.settings() == before


async def test_adding_a_provider_is_refused(ma):
    client = await ma.client("Trusted")
    before = len(await ma.api("config/providers"))
    refusal = await client.refusal(
        "config/providers/save", {"provider_domain": "builtin", "values": {}}
    )
    assert "installs code" in refusal.message
    assert len(await ma.api("config/providers")) == before


async def test_the_community_catalog_cannot_be_switched_on(ma):
    client = await ma.client("Trusted")
    arguments = {"domain": "community_catalog", "values": {"enabled": True}}
    assert "installs code" in (await client.refusal("config/core/save", arguments)).message


async def test_secrets_and_their_addresses_need_the_secret_capability(ma):
    client = await ma.client(custom=NO_SECRETS)
    stored = lambda: ma.api("sandbox/get_setting", path="providers/streamco--demo/values")  # noqa: E731
    before = await stored()
    for values in ({"password": "another-one-77"}, {"url": "https://elsewhere.example"}):
        refusal = await client.refusal("config/providers/save", STREAMING | {"values": values})
        assert "config:write:secret" in refusal.message
    for values in (
        {"username": before["password"]},
        {"password": "this_value_is_encrypted"},
        {"bitrat": 1},
    ):
        refusal = await client.refusal("config/providers/save", STREAMING | {"values": values})
        assert refusal.code == "invalid_arguments"
    assert await stored() == before

    url = await ma.api("config/providers/get_value", instance_id="streamco--demo", key="url")
    await client.call("config/providers/save", STREAMING | {"values": {"url": url}})
    await client.call("config/providers/save", STREAMING | {"values": {}})


async def test_get_value_masks_secrets_and_refuses_paths(ma):
    client = await ma.client(custom=NO_SECRETS)
    target = {"instance_id": "streamco--demo"}
    assert await client.data("config/providers/get_value", **target, key="password") == "<redacted>"
    assert await client.data(
        "config/providers/get_value", **target, key="username"
    ) == await ma.api("config/providers/get_value", **target, key="username")
    for key in ("setup_data", "../../mcp_gateway/values", "values"):
        refusal = await client.refusal("config/providers/get_value", target | {"key": key})
        assert refusal.code == "invalid_arguments"
    refusal = await client.refusal("config/core/get_value", {"domain": "nothing", "key": "a"})
    assert refusal.code == "not_found_or_forbidden"


async def test_a_new_secret_is_in_no_question_result_or_log(ma):
    await ma.api("sandbox/add_provider", domain="vault", values={"password": "initial-value"})
    (config,) = await ma.api("config/providers", provider_domain="vault")
    target = {"instance_id": config["instance_id"]}
    since = await ma.watch_log()
    client = await ma.client("Interactive admin", confirm=True)
    arguments = target | {"provider_domain": "vault", "values": {"password": "Planted-9f3k-Secret"}}
    reply = await client.call("config/providers/save", arguments, response_mode="full")
    assert "“password” to a new secret" in client.questions[0]["message"]
    assert "Planted" in await ma.api("config/providers/get_value", **target, key="password")
    assert "Planted" not in json.dumps([reply, client.questions]) + await since()


@pytest.mark.parametrize(
    "media",
    [
        "/etc/hostname",
        "file:///etc/hostname",
        "builtin://track//etc/hostname",
        "builtin://radio/file:///etc/hostname",
        "builtin://playlist/../../settings",
        "builtin:track:settings",
        "streamco://nonsense//etc/hostname",
        "builtin://unknown/https://open.streamco.invalid/track/tr000053",
        {"provider": "library", "media_type": "unknown", "item_id": "/etc/hostname"},
        "rtsp://camera.invalid/a",
        "library://track/1\nhttp://a.invalid",
        {"provider": "builtin", "media_type": "track", "item_id": "/etc/hostname"},
        {"uri": "builtin://track//etc/hostname"},
        {"name": "No reference"},
        {
            "uri": "library://track/1",
            "provider_mappings": [{"provider_instance": "builtin", "item_id": "/etc/hostname"}],
        },
        {
            "uri": "library://track/1",
            "provider_mappings": [],
            "image": {"provider": "builtin", "path": "/etc/hostname"},
        },
    ],
    ids=str,
)
async def test_media_is_a_source_or_the_web(ma, media):
    (player,) = await scene.rooms(ma)
    client = await ma.client("Trusted")
    arguments = {"queue_id": player["player_id"], "media": media}
    assert (await client.refusal("player_queues/play_media", arguments)).code == "invalid_arguments"
    assert await scene.queue_rows(ma, player) == []


async def test_a_path_cannot_leave_its_source(ma):
    client = await ma.client("Trusted")
    source = next(
        each["instance_id"] for each in await ma.api("providers") if "filesystem" in each["domain"]
    )
    for command, arguments in [
        ("music/browse", {"path": f"{source}://../.."}),
        ("music/item_by_uri", {"uri": f"{source}://track//etc/hostname"}),
        ("music/tracks/get", {"item_id": "../a.mp3", "provider_instance_id_or_domain": source}),
    ]:
        assert "outside its source" in (await client.refusal(command, arguments)).message
    assert (await client.refusal("music/browse", {"path": "/etc"})).code == "invalid_arguments"
    assert await client.data("music/browse", path=f"{source}://")
    assert await client.data("music/browse", path="root")


async def test_a_web_url_in_a_read_needs_control_media(ma):
    """Both test hosts simulate the hosts under .example, and fetch nothing."""
    url = "https://radio.example/live.mp3"
    reader, controller = await ma.client("Read-only"), await ma.client("Home control")
    item = {"media_type": "track", "item_id": url, "provider_instance_id_or_domain": "builtin"}
    for command, arguments in [
        ("music/item_by_uri", {"uri": url}),
        ("music/item_by_uri", {"uri": f"builtin://radio/{url}"}),
        ("music/item_by_uri", {"uri": f"streamco://podcast/{url}"}),
        ("music/item", item),
    ]:
        assert "control:media" in (await reader.refusal(command, arguments)).message
    assert url in (await controller.data("music/item_by_uri", uri=url))["uri"]


async def test_the_audit_trail_has_fixed_fields_only(ma):
    (player,) = await scene.rooms(ma)
    made = await scene.playlist(ma, name="Private name")
    token = await ma.token("Home control")
    client = await ma.connect(token, confirm=True)
    since = await ma.watch_log()

    await client.data("players/all")
    await client.data("players/cmd/volume_set", player_id=player["name"], volume_level=21)
    await client.refusal("config/core")
    await client.refusal("auth/users")
    await client.refusal("private\nname")
    await client.data("music/library/remove_item", uri=made["uri"])

    async def records():
        found = re.findall(r"MCP security audit (.*)", await since())
        return found if len(found) >= 7 else None

    rows = [dict(pair.split("=") for pair in line.split()) for line in await until(records)]
    user_id = (await ma.api("auth/me"))["user_id"]
    assert {(row.pop("user_id"), row.pop("client_id")) for row in rows} == {(user_id, token.id)}
    removal = ("music/library/remove_item", "delete:library,delete:playlists", "confirm")
    assert [tuple(row.values()) for row in rows] == [
        ("players/cmd/volume_set", "control:volume", "allow", "execution.succeeded"),
        ("config/core", "config:read", "deny", "authorization.denied"),
        ("auth/users", "unknown", "deny", "authorization.denied"),
        ("unknown", "unknown", "deny", "authorization.denied"),
        (*removal, "confirmation.requested"),
        (*removal, "confirmation.accepted"),
        (*removal, "execution.succeeded"),
    ]
    assert token.bearer not in await since()
    assert "private\nname" not in await since()
