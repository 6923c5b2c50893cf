"""The settings page and its buttons, through Music Assistant's own API."""

import json

import pytest

from tests.support.ma import DOMAIN, ApiError
from tests.support.pages import member

VOLUME = "players/cmd/volume_set"


async def page(ma, token=None):
    bearer = token or ma.access.admin_token
    return (await ma.api_as(bearer, "config/providers/get", instance_id=DOMAIN))["values"]


async def save(ma, values, token=None):
    bearer, target = token or ma.access.admin_token, {"provider_domain": DOMAIN}
    await ma.api_as(bearer, "config/providers/save", **target, instance_id=DOMAIN, values=values)


async def button(ma, action):
    """Return the command and arguments that press a button."""
    return "config/providers/invoke_action", {"instance_id": DOMAIN, "action": action}


def outcome_of(result):
    return result["message"], result["open_url"]


async def press(ma, action, token=None):
    command, arguments = await button(ma, action)
    return outcome_of(await ma.api_as(token or ma.access.admin_token, command, **arguments))


async def may_set_volume(ma, client):
    player = await ma.test_player()
    arguments = {"player_id": player["player_id"], "volume_level": player["volume_level"]}
    result = await client.result("call_tool", name=VOLUME, arguments=arguments)
    assert not result.get("isError") or "control:volume" in result["content"][0]["text"]
    return not result.get("isError")


class Socket:
    """A signed-in websocket, as MA's own interface holds one."""

    def __init__(self, connection):
        self.connection = connection
        self.events = []

    @classmethod
    async def open(cls, ma, bearer, base_url=None, headers=None):
        connecting = ma.http.ws_connect(f"{base_url or ma.access.base_url}/ws", headers=headers)
        socket = cls(await ma.cleanup.enter_async_context(connecting))
        await socket.send("auth", {"token": bearer})
        return socket

    async def send(self, command, arguments):
        await self.connection.send_json({"message_id": "1", "command": command, "args": arguments})
        while "message_id" not in (message := await self.connection.receive_json(timeout=10)):
            self.events.append(message)
        return message


async def test_an_override_applies_to_a_connected_client(ma, era):
    token = await ma.token()
    client = await ma.connect(token, era=era)
    for profile, allowed in [("Trusted", True), ("Safe queries", False), ("Home control", True)]:
        await ma.configure(**{f"policy_token_{token.suffix}": profile})
        assert await may_set_volume(ma, client) is allowed


async def refusal_of(ma, values):
    """Save over the websocket, as MA's page does, and return the error's message."""
    socket = await Socket.open(ma, ma.access.admin_token)
    arguments = {"provider_domain": DOMAIN, "instance_id": DOMAIN, "values": values}
    return (await socket.send("config/providers/save", arguments))["details"]


async def test_an_unreadable_stored_override_is_read_only_and_shown_as_an_alert(ma):
    token = await ma.token()
    for key, value in {f"policy_token_{token.suffix}": "Trusty", "volume_ceiling": 150.5}.items():
        await ma.api("sandbox/set_setting", path=f"providers/{DOMAIN}/values/{key}", value=value)
    await ma.reload()
    await save(ma, {"debug_event_buffer_capacity": 600})
    assert not await may_set_volume(ma, await ma.connect(token))
    alerts = [entry["label"] for entry in (await page(ma)).values() if entry["type"] == "alert"]
    assert any("“Trusty” is none of" in alert for alert in alerts)


async def test_a_wrong_value_is_refused_by_its_label_and_the_earlier_one_stays(ma):
    token = await ma.token(name="MCP — Tablet")
    ceiling = f"volume_ceiling_{token.suffix}"
    await ma.configure(connect_external_url="https://music.example.com", **{ceiling: "40"})
    before = await ma.settings()
    for wrong, message in [
        ({"connect_external_url": "music.example.com"}, "External address: “music.example.com”"),
        ({ceiling: "150"}, "Volume ceiling of Tablet"),
        ({"volume_ceiling": 150}, "Volume ceiling: “150” is not a whole number from 0 to 100."),
        ({"mount_path": "/api"}, "Endpoint path: “/api” is in use by Music Assistant"),
    ]:
        assert message in await refusal_of(ma, {"debug_event_buffer_capacity": 777} | wrong)
    assert await ma.settings() == before


async def test_custom_chosen_on_the_page_starts_from_the_earlier_profile(ma):
    token = await ma.token("Home control")
    key = f"policy_token_{token.suffix}"
    entries = await page(ma)
    (custom,) = (each for each in entries[key]["options"] if each["title"].startswith("Custom"))
    form = {name: entry["value"] for name, entry in entries.items()}
    await save(ma, form | {key: custom["value"]})
    settings = await ma.settings()
    cells = ("control_volume", "delete_queue", "system_admin")
    modes = [settings[f"policy_token_{cell}_{token.suffix}"] for cell in cells]
    assert (settings[key], modes) == ("Custom", ["allow", "confirm", "deny"])
    assert await may_set_volume(ma, await ma.connect(token))


async def test_an_override_applies_on_both_transports_of_music_assistants_own_api(ma):
    command = "fastmcp/debug/packages"
    await ma.configure(policy_default="Read-only")
    trusted, plain = await ma.token("Trusted"), await ma.token()
    over_http = await ma.api_as(trusted, command)
    assert (await (await Socket.open(ma, trusted.bearer)).send(command, {}))["result"] == over_http
    refusal = await (await Socket.open(ma, plain.bearer)).send(command, {})
    assert refusal["details"].startswith("[not_found_or_forbidden]")
    with pytest.raises(ApiError):
        await ma.api_as(plain, command)


async def test_admins_see_every_client_and_members_only_their_own(ma):
    own = await ma.token(user=await ma.user(), name="MCP — Mine")
    await ma.token("Trusted", name="MCP — Theirs")
    as_admin, as_member = json.dumps(await page(ma)), json.dumps(await page(ma, own))
    assert ("Mine" in as_admin, "Theirs" in as_admin) == (True, True)
    assert ("Mine" in as_member, "Theirs" in as_member) == (True, False)


async def test_one_save_sets_custom_and_its_cells_and_reveals_them(ma):
    token = await ma.token()
    cell = f"policy_token_control_volume_{token.suffix}"
    assert (await page(ma))[cell]["hidden"]
    await ma.configure(**{f"policy_token_{token.suffix}": "Custom", cell: "allow"})
    assert not (await page(ma))[cell]["hidden"]
    assert await may_set_volume(ma, await ma.connect(token))


async def test_a_script_saves_the_documented_values_that_the_page_does_not_offer(ma):
    await save(ma, {"policy_default": "Custom", "policy_mode_query_players": "allow"})
    client = await ma.connect()
    assert await client.data("players/all")
    assert not await may_set_volume(ma, client)

    await save(ma, {"policy_default": "Safe queries"})
    assert await client.data("music/tracks/count")

    await save(ma, {"require_auth": False, "anonymous_user": "member"})
    assert await (await ma.connect("")).data("players/all")


async def test_inherit_removes_an_override(ma):
    token = await ma.token("Read-only", name="Script")
    key = f"policy_token_{token.suffix}"
    assert key in await ma.settings()
    values = {key: "Inherit", "policy_manual_token_ids": []}
    await ma.api("config/providers/save", provider_domain=DOMAIN, instance_id=DOMAIN, values=values)
    assert key not in await page(ma)
    assert await may_set_volume(ma, await ma.connect(token))


async def test_an_override_survives_another_admins_outdated_form(ma):
    token, other_admin = await ma.token(), await ma.token(user=await ma.user("admin"))
    await ma.configure(policy_default="Trusted", debug_event_buffer_capacity=500)
    form = {key: entry["value"] for key, entry in (await page(ma, other_admin)).items()}
    await ma.configure(**{f"policy_token_{token.suffix}": "Read-only"})
    await save(ma, form | {"debug_event_buffer_capacity": 600}, other_admin)
    assert (await ma.settings())["debug_event_buffer_capacity"] == 600
    assert not await may_set_volume(ma, await ma.connect(token))


async def test_an_override_without_a_row_survives_saves_and_disabling(ma):
    user = await ma.user()
    token = await ma.token(user=user)
    await ma.configure(policy_default="Trusted", **{f"policy_token_{token.suffix}": "Read-only"})
    await ma.api("auth/user/disable", user_id=user["user_id"])
    assert f"policy_token_{token.suffix}" not in await page(ma)
    await ma.configure(debug_event_buffer_capacity=600)
    await save(ma, {"enabled": False})
    await save(ma, {"enabled": True})
    await ma.wait_for_endpoint()
    path = f"providers/{DOMAIN}/values/policy_token_{token.suffix}"
    assert await ma.api("sandbox/get_setting", path=path) == "Read-only"


async def test_a_reset_to_defaults_is_not_taken_for_a_removal_of_the_plugin(ma):
    _, admin = await member(ma, "admin")
    token = (await admin.ok("token", client_id="zed"))["token"]
    await save(ma, {key: entry["default_value"] for key, entry in (await page(ma)).items()})
    await ma.reload()
    assert (await ma.settings())["policy_default"] == "Read-only"
    assert await (await ma.connect(token)).data("players/all")  # a removal would pause it


async def test_a_mount_path_as_typed_moves_the_endpoint_and_its_label(ma):
    await ma.configure(mount_path=" typed/path/ ")
    await ma.wait_for_endpoint("/typed/path")
    assert (await page(ma))["info_label"]["label"].endswith("/typed/path")


@pytest.mark.parametrize(
    ("path", "held_route"),
    [
        ("/mcp", None),
        ("/auth/login", None),
        ("/assets/mcp", None),
        ("/held", "/held"),
        ("/held", "/held/"),
        ("/held", "/held/connect"),
        ("/held/mcp", "/held/*"),
    ],
)
async def test_a_path_that_ma_or_another_provider_holds_is_refused(ma, path, held_route):
    if held_route:
        await ma.api("sandbox/hold_route", path=held_route)

    with pytest.raises(ApiError, match="is in use by Music Assistant or another provider"):
        await save(ma, {"mount_path": path})

    assert (await ma.settings())["mount_path"] == "/mcp/v1"
    assert await (await ma.connect()).data("players/all")


async def test_the_plugins_own_routes_do_not_block_a_new_path(ma):
    await ma.configure(mount_path="/ai/v1")
    await ma.configure(mount_path="/ai")
    assert await (await ma.connect(url=f"{ma.access.base_url}/ai")).data("players/all")


async def test_a_path_that_was_taken_while_the_plugin_was_off_gets_an_alert(ma):
    await save(ma, {"enabled": False})
    await ma.api("sandbox/hold_route", path="/mcp/v1")
    await save(ma, {"enabled": True})
    alerts = [entry["label"] for entry in (await page(ma)).values() if entry["type"] == "alert"]
    assert any("/mcp/v1 is in use" in alert for alert in alerts)

    await ma.configure(mount_path="/ai")

    assert await (await ma.connect(url=f"{ma.access.base_url}/ai")).data("players/all")


async def test_the_wizard_opens_on_the_address_that_the_browser_is_using(ma):
    await ma.configure(connect_external_url="https://music.example.com")
    for origin, expected in [
        (ma.access.base_url, ma.access.base_url),
        ("https://app.example", "https://music.example.com"),
    ]:
        socket = await Socket.open(ma, ma.access.admin_token, headers={"Origin": origin})
        _, link = outcome_of((await socket.send(*await button(ma, "open_connect")))["result"])
        assert link.startswith(f"{expected}{ma.access.mount}/connect#")


async def test_the_wizard_link_reaches_only_the_page_that_asked(ma):
    asking, other = [await Socket.open(ma, ma.access.admin_token) for _ in range(2)]
    _, link = outcome_of((await asking.send(*await button(ma, "open_connect")))["result"])
    assert f"{ma.access.mount}/connect#" in link
    await other.send("players/all", {})
    assert link not in json.dumps(other.events)


async def test_inside_home_assistant_the_wizard_link_goes_through_ingress(ma):
    headers = {"Origin": "https://ha.example", "X-Ingress-Path": "/api/hassio_ingress/abc"}
    headers |= {"X-Remote-User-ID": "ha-admin", "X-Remote-User-Name": ma.access.username}
    ingress = ma.access.ingress_url.removesuffix(ma.access.mount)
    socket = await Socket.open(ma, ma.access.admin_token, ingress, headers)
    _, link = outcome_of((await socket.send(*await button(ma, "open_connect")))["result"])
    assert link.startswith("https://ha.example/api/hassio_ingress/abc/mcp/v1/connect#")


async def test_a_guest_gets_no_wizard_link(ma):
    with pytest.raises(ApiError) as refusal:
        await press(ma, "open_connect", await ma.token(user=await ma.user("guest")))
    assert refusal.value.status == 403


async def test_only_an_admin_can_import(ma):
    await ma.configure(policy_default="Read-only")
    assert "not set up" in (await press(ma, "import_fastmcp_server"))[0]
    token, member_token = await ma.token(), await ma.token(user=await ma.user())
    theirs = {f"policy_token_{token.suffix}": "Home control", "control_playback": True}
    await ma.api("sandbox/add_provider", domain="fastmcp_server", values=theirs)
    client = await ma.connect(token)
    with pytest.raises(ApiError):
        await press(ma, "import_fastmcp_server", member_token)
    assert not await may_set_volume(ma, client)

    report, _ = await press(ma, "import_fastmcp_server")
    assert "1 client override" in report
    assert "control_playback" in report
    assert await may_set_volume(ma, client)
    await ma.reload()
    assert await may_set_volume(ma, await ma.connect(token))


async def test_the_text_false_never_switches_a_setting_on(ma):
    await ma.configure(trust_forwarded_proto="false")
    assert (await ma.settings())["trust_forwarded_proto"] is False
