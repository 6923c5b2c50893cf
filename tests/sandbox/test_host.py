"""The stand-in host keeps Music Assistant's contract, traps included."""

import json
import struct
import subprocess
import sys
import time
import urllib.error
import urllib.request
from contextlib import contextmanager

import aiohttp
import jwt
import pytest

STREAMCO = "streamco--demo"
LAUNCHER = """
import argparse, pathlib, sys
from ma_mcp import demo
parser = argparse.ArgumentParser()
demo.add_arguments(parser)
sys.exit(demo.run(parser.parse_args(sys.argv[2:]), pathlib.Path(sys.argv[1])))
"""
PLUGIN = """
from aiohttp import web
from music_assistant_models.config_entries import ConfigEntry
from music_assistant_models.enums import ConfigEntryType
from music_assistant.controllers.webserver.helpers import auth_middleware
from music_assistant.models.plugin import PluginProvider

ENTRIES = (ConfigEntry(key="word", type=ConfigEntryType.STRING, default_value="hello"),)

async def setup(mass, manifest, config):
    return Probe(mass, manifest, config)

class Probe(PluginProvider):
    async def get_config_entries(self):
        return ENTRIES

    async def loaded_in_mass(self):
        self.word = self.config.get_value("word")
        self.removers = [
            self.mass.webserver.register_dynamic_route("/probe", self.report),
            self.mass.register_api_command("probe/echo", self.echo),
        ]

    async def unload(self, is_removed=False):
        for remove in self.removers:
            remove()

    def echo(self, number: int = 1, flag: bool = False, names: list[str] | None = None) -> list:
        return [number, flag, names]

    async def report(self, request):
        user = await auth_middleware.get_authenticated_user(request)
        return web.json_response({
            "module": __name__,
            "word": self.word,
            "ingress": auth_middleware.is_request_from_ingress(request),
            "user": user and user.username,
            "unguarded": len(await self.mass.command_handlers["auth/users"].target()),
        })
"""


class Host:
    def __init__(self, access):
        self.access = access
        self.base = access["url"].removesuffix("/mcp/v1")

    def http(self, path, body=None, headers=None, base=None):
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request((base or self.base) + path, data, headers or {})
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            with opener.open(request, timeout=20) as reply:
                return reply.status, reply.read()
        except urllib.error.HTTPError as refusal:
            return refusal.code, refusal.read()

    def send(self, command, token=None, /, **args):
        headers = {"Authorization": f"Bearer {token or self.access['admin_token']}"}
        return self.http("/api", {"command": command, "args": args}, headers)

    def call(self, command, token=None, /, **args):
        status, body = self.send(command, token, **args)
        assert status == 200, body
        return json.loads(body)

    def token(self, username, **options):
        return self.call("sandbox/mint_token", username=username, **options)["token"]

    def save(self, instance_id, **values):
        domain = instance_id.partition("--")[0]
        return self.call(
            "config/providers/save", provider_domain=domain, instance_id=instance_id, values=values
        )

    def probe(self, headers=None, base=None):
        return json.loads(self.http("/probe", headers=headers, base=base)[1])


@contextmanager
def running(folder):
    plugin = folder / "plugin"
    plugin.mkdir(exist_ok=True)
    manifest = {"type": "plugin", "domain": "probe", "name": "Probe", "description": ""}
    (plugin / "manifest.json").write_text(json.dumps({**manifest, "codeowners": []}))
    (plugin / "strings.json").write_text('{"config_entries": {"word": {"label": "A word"}}}')
    (plugin / "__init__.py").write_text(PLUGIN)
    flags = ["--json", "--port", "0", "--tracks", "60", "--data-dir"]
    command = [sys.executable, "-c", LAUNCHER, plugin, *flags, folder / "data"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            yield Host(json.loads(process.stdout.readline()))
        finally:
            process.terminate()
    assert process.returncode == 0


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    with running(tmp_path_factory.mktemp("host")) as host:
        yield host


def eventually(condition):
    deadline = time.monotonic() + 10
    while not (outcome := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return outcome


def test_the_dispatcher_guards_commands_and_their_targets_do_not(host):
    assert host.send("auth/users", "wrong")[0] == 401
    assert host.send("auth/users", host.token("member"))[0] == 403
    assert host.send("sandbox/stats", host.token("member"))[0] == 403
    assert host.send("no/such")[0] == 400
    assert host.probe()["unguarded"] >= 3


def test_arguments_are_coerced_or_dropped_in_silence(host):
    assert host.call("probe/echo", number="7", flag="yes", bogus=1) == [7, False, None]
    assert host.call("probe/echo", number=None, flag="on", names="ab") == [1, True, ["a", "b"]]
    assert host.send("probe/echo", number="seven")[0] == 400


def test_routes_match_exactly_or_by_plain_prefix_and_a_404_logs_the_bearer(host):
    host.call("sandbox/hold_route", path="/held/*")
    assert host.http("/held10")[0] == 418
    assert host.send("sandbox/hold_route", path="/probe")[0] == 500
    assert host.http("/probe/", headers={"Authorization": "Bearer stray-bearer"})[0] == 404
    assert "Bearer stray-bearer" in host.call("logging/get")


def test_every_form_of_token_works_until_it_is_revoked(host):
    for options in ({}, {"legacy": True}, {"aud": "https://elsewhere.example"}):
        minted = host.call("sandbox/mint_token", username="member", **options)
        assert host.call("auth/me", minted["token"])["username"] == "member"
        host.call("auth/token/revoke", token_id=minted["token_id"])
        assert host.send("auth/me", minted["token"])[0] == 401
    assert host.send("auth/me", host.token("member", expires_in=-1))[0] == 401


def test_the_demo_token_is_named_for_a_client_and_has_no_audience(host):
    claims = jwt.decode(host.access["token"], options={"verify_signature": False})
    assert (claims["token_name"], claims.get("aud")) == ("MCP — Demo", None)


def test_a_disabled_user_is_refused_until_enabled(host):
    user = host.call("auth/user/create", username="Robin", password="long enough")
    login = {"credentials": {"username": "robin", "password": "long enough"}}
    token = json.loads(host.http("/auth/login", login)[1])["token"]
    host.call("auth/user/disable", user_id=user["user_id"])
    assert (host.send("auth/me", token)[0], host.http("/auth/login", login)[0]) == (401, 401)
    host.call("auth/user/enable", user_id=user["user_id"])
    assert host.call("auth/me", token)["role"] == "user"


def test_home_assistant_is_believed_only_on_the_ingress_socket(host):
    headers = {"X-Remote-User-ID": "ha-1", "X-Remote-User-Name": "member"}
    inside = host.probe(headers, host.access["ingress_url"].removesuffix("/mcp/v1"))
    outside = host.probe(headers)
    assert (inside["ingress"], inside["user"]) == (True, "member")
    assert (outside["ingress"], outside["user"]) == (False, None)
    assert host.send("auth/me", host.token("homeassistant_system"))[0] == 401


async def test_the_websocket_signs_in_gives_error_codes_and_ends_with_its_token(host):
    async with aiohttp.ClientSession() as session, session.ws_connect(f"{host.base}/ws") as socket:

        async def ask(command, **args):
            await socket.send_json({"message_id": "1", "command": command, "args": args})
            return await socket.receive_json()

        assert (await socket.receive_json())["base_url"] == host.base
        assert (await ask("auth/me"))["error_code"] == 20
        assert (await ask("auth", token="wrong"))["error_code"] == 23
        minted = host.call("sandbox/mint_token", username="member")
        assert (await ask("auth", token=minted["token"]))["result"]["authenticated"]
        assert (await ask("auth/me"))["result"]["username"] == "member"
        assert (await ask("auth/users"))["error_code"] == 22
        assert (await ask("no/such"))["error_code"] == 12
        host.call("auth/token/revoke", token_id=minted["token_id"])
        await socket.receive(timeout=5)
        assert socket.closed


def test_a_save_reloads_the_plugin_and_keeps_undeclared_values(host):
    host.call("sandbox/set_setting", path="providers/probe/values/stray", value="kept")
    saved = host.save("probe", word="changed", unknown="ignored")
    eventually(lambda: host.call("sandbox/provider_ready", instance_id="probe"))
    stored = host.call("sandbox/get_setting", path="providers/probe/values")
    assert host.probe()["word"] == "changed"
    assert ("stray" in stored, "unknown" in stored) == (True, False)
    assert saved["values"]["word"]["label"] == "A word"


def test_a_wrong_password_fails_the_source_with_a_traceback(host):
    host.save(STREAMCO, password="wrong")
    error = eventually(
        lambda: host.call("config/providers/get", instance_id=STREAMCO)["last_error"]
    )
    assert "refused the password" in str(error)
    eventually(lambda: "errors.LoginFailed: StreamCo refused" in host.call("logging/get"))
    assert STREAMCO not in str(host.call("providers"))
    host.call("sandbox/restore_provider", instance_id=STREAMCO)
    assert STREAMCO in str(host.call("providers"))


def test_impersonation_needs_its_scope(host):
    command = "music/tracks/library_items"
    assert host.send(command, host.token("service"), user="member")[0] == 200
    assert host.send(command, host.token("member"), user="admin")[0] == 403
    assert host.send(command, user="nobody")[0] == 400


def test_the_image_proxy_draws_a_cover_of_the_size_asked_for(host):
    first, second = (
        f"/imageproxy/{album['metadata']['images'][0]['proxy_id']}?size=100"
        for album in host.call("music/albums/library_items", limit=2)
    )
    status, image = host.http(first)
    assert (status, struct.unpack_from(">HH", image, 76)) == (200, (100, 100))
    assert image != host.http(second)[1]


def test_levers_provoke_and_measure(host):
    before = host.call("sandbox/stats")
    host.call("sandbox/register_command", name="other/fail", error="boom")
    host.call("sandbox/register_command", name="other/big", size=100_000, scopes=["system.manage"])
    assert host.send("other/fail")[0] == 500
    assert host.call("sandbox/runs", name="other/fail") == {"started": 1, "finished": 0}
    assert host.send("other/big", host.token("member"))[0] == 403
    assert len(host.call("other/big")) == 100_000
    host.call("sandbox/remove_command", name="other/big")
    after = host.call("sandbox/stats")
    assert after["commands"] == before["commands"] + 1
    assert after["cpu_seconds"] > before["cpu_seconds"]
    assert "*./probe" in after["routes"]
    host.call("sandbox/log", message="rare {n}", level="error", count=2, traceback="why")
    assert "ERROR (asyncio_" in host.call("logging/get").partition("rare 1\nTraceback")[0][-80:]
    host.call("sandbox/stall")
    assert eventually(lambda: host.call("sandbox/stall")) > 0


def test_a_reset_reverts_all_state_and_keeps_the_demo_tokens(host):
    def get_state():
        stats = host.call("sandbox/stats")
        return (
            [stats[key] for key in ("routes", "subscriptions", "commands")],
            [user["username"] for user in host.call("auth/users")],
            [player["volume_level"] for player in host.call("players/all")],
            [queue["items"] for queue in host.call("player_queues/all")],
            host.call("music/tracks/count", favorite_only=True),
            host.call("music/playlists/count"),
            host.call("sandbox/get_setting"),
            host.call("tasks/list"),
        )

    host.call("sandbox/reset")
    initial_state, token = get_state(), host.token("member")
    host.call("auth/user/create", username="sam", password="long enough")
    host.call("players/cmd/volume_set", player_id="demo_office", volume_level=99)
    host.call("player_queues/play_media", queue_id="demo_office", media="library://album/1")
    host.call("music/favorites/add_item", item="library://track/1")
    host.call("music/playlists/create_playlist", name="Temporary")
    host.call("sandbox/hold_route", path="/temporary")
    host.call("sandbox/remove_command", name="info")
    host.call("sandbox/fail_provider", instance_id=STREAMCO)
    host.call("sandbox/block_tasks")
    host.save("probe", word="temporary")

    host.call("sandbox/reset")

    assert get_state() == initial_state
    assert host.probe()["word"] == "hello"
    assert host.send("auth/me", token)[0] == 401
    assert host.send("auth/me", host.access["token"])[0] == 200


def test_a_restart_keeps_users_tokens_settings_and_keys(tmp_path):
    with running(tmp_path) as first:
        first.call("auth/user/create", username="sam", password="long enough")
        token = first.token("sam")
        first.save("probe", word="kept")
        first.call("config/players/save", player_id="demo_office", values={"name": "Study"})
    with running(tmp_path) as second:
        assert second.access["token"] == first.access["token"]
        assert second.call("auth/me", token)["username"] == "sam"
        assert second.probe()["word"] == "kept"
        assert second.call("players/get", player_id="demo_office")["name"] == "Study"
        assert second.call("sandbox/provider_ready", instance_id=STREAMCO)
