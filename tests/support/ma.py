"""Music Assistant's own API, as its admin: for setting up and checking state."""

import asyncio
import hashlib
import secrets
from contextlib import AsyncExitStack
from dataclasses import dataclass

import aiohttp
import jwt

from .client import HANDSHAKE, Client
from .raw import Raw
from .waiting import until

DOMAIN = "mcp_gateway"
_MANUAL_IDS = "policy_manual_token_ids"
_MANUAL_IDS_PATH = f"providers/{DOMAIN}/values/{_MANUAL_IDS}"
_REMOUNTING = ("mount_path", "res_", "enable_mcp_app")


class ApiError(AssertionError):
    def __init__(self, command, status, text):
        super().__init__(f"{command}: {status} {text}")
        self.status = status
        self.text = text


@dataclass(frozen=True)
class Token:
    bearer: str
    id: str

    @property
    def suffix(self):
        """What the keys of its settings end with."""
        return hashlib.sha256(self.id.encode()).hexdigest()


class Ma:
    """One server, for the length of one test."""

    def __init__(self, access, sandbox=None):
        self.access = access
        self.sandbox = sandbox
        self.cleanup = AsyncExitStack()
        self.http = None
        self.version = None

    async def __aenter__(self):
        connector = aiohttp.TCPConnector(limit=0)
        self.http = await self.cleanup.enter_async_context(
            aiohttp.ClientSession(connector=connector)
        )
        async with self.http.get(f"{self.access.base_url}/info") as response:
            self.version = (await response.json())["server_version"]
        return self

    async def __aexit__(self, *_):
        await self.cleanup.aclose()

    async def api(self, command, /, **args):
        """Run a command as the admin, and return its result."""
        return await self.api_as(self.access.admin_token, command, **args)

    async def api_as(self, token, command, /, **args):
        async with self.http.post(
            f"{self.access.base_url}/api",
            json={"message_id": "1", "command": command, "args": args},
            headers={"Authorization": f"Bearer {_bearer(token)}"},
        ) as response:
            if response.status != 200:
                raise ApiError(command, response.status, await response.text())
            return await response.json()

    async def connect(self, token=None, *, url=None, **options):
        """Connect an MCP client. With no token it has the default policy; with "" it sends none."""
        client = Client(url or self.access.url, self._or_main(token), **options)
        return await self.cleanup.enter_async_context(client)

    async def client(self, profile="Trusted", *, era=None, confirm=None, **token_options):
        """Connect an MCP client with a token of its own."""
        token = await self.token(profile, **token_options)
        return await self.connect(token, era=era, confirm=confirm)

    def raw(self, token=None, *, era=HANDSHAKE, capabilities=None):
        """Return a hand-driven client. `await ....start()` shakes hands."""
        bearer = self._or_main(token)
        return Raw(self.http, self.access.url, bearer, era=era, capabilities=capabilities)

    async def user(self, role="user", *, players=None, sources=None):
        """Create a user, limited to these player ids and music source instance ids."""
        name, password = f"test{secrets.token_hex(4)}", secrets.token_hex(8)
        user = await self.api(
            "auth/user/create",
            username=name,
            password=password,
            role=role,
            player_filter=players,
        )
        if sources is not None:
            await self._share_only(sources, user["user_id"])
        return user | {"password": password}

    async def token(self, profile=None, *, user=None, name=None, **overrides):
        """Mint a token for the admin or another user, with the overrides of `override`."""
        name = name or f"MCP — Test {secrets.token_hex(4)}"
        if user:  # which also works for guests
            minted = await self.api("sandbox/mint_token", username=user["username"], name=name)
            bearer = minted["token"]
        else:
            bearer = await self.api("auth/token/create", name=name)
        token = Token(bearer, jwt.decode(bearer, options={"verify_signature": False})["jti"])
        if profile or overrides:
            await self.override(token, profile, **overrides)
        return token

    async def override(self, token, profile=None, *, custom=None, **extras):
        """Set a token's profile, Custom matrix, default_player, volume_ceiling or direct_tools.

        :param custom: Modes by capability, such as {"query:players": "allow"}.
        """
        values = {f"{key}_{token.suffix}": value for key, value in extras.items()}
        if profile or custom is not None:
            values[f"policy_token_{token.suffix}"] = profile if custom is None else "Custom"
        for capability, mode in (custom or {}).items():
            values[f"policy_token_{capability.replace(':', '_')}_{token.suffix}"] = mode
        # MA saves only the keys that the settings page offers.
        listed = await self.api("sandbox/get_setting", path=_MANUAL_IDS_PATH) or []
        if token.id not in listed:
            await self.configure(**{_MANUAL_IDS: [*listed, token.id]})
        await self.configure(**values)

    async def settings(self):
        """Return the plugin's settings, by key."""
        config = await self.api("config/providers/get", instance_id=await self.instance_id())
        return {key: entry["value"] for key, entry in config["values"].items()}

    async def configure(self, *, wait=True, **values):
        """Save settings as the settings page does, and wait for any remount that follows."""
        config = await self.api(
            "config/providers/save", provider_domain=DOMAIN, instance_id=DOMAIN, values=values
        )
        entries = config["values"]
        assert values.keys() <= entries.keys(), f"no such setting: {values.keys() - entries.keys()}"
        if wait and any(key.startswith(_REMOUNTING) for key in values):
            await self.wait_for_endpoint("/" + entries["mount_path"]["value"].strip(" /"))

    async def reload(self):
        """Reload the plugin, and wait for its endpoint."""
        await self.api("config/providers/reload", instance_id=await self.instance_id())
        await self.wait_for_endpoint()

    async def restart(self, *, kill=False):
        """Restart the server with the same data directory."""
        await asyncio.to_thread(self.sandbox.stop, kill=kill)
        self.access = await asyncio.to_thread(self.sandbox.start)

    async def wait_for_endpoint(self, mount=None):
        async def answers():
            async with self.http.options(self.access.base_url + (mount or self.access.mount)) as r:
                return r.status == 204 and "DELETE" in r.headers.get("Allow", "")

        await until(answers, timeout=30)

    async def instance_id(self):
        """Return the plugin's instance id, which for a single-instance provider is its domain."""
        return DOMAIN

    async def log(self):
        """Return what MA has logged since the last reset or start."""
        return (self.access.data_dir / "musicassistant.log").read_text()

    async def watch_log(self):
        """Return an async function that gives what has been logged since now."""
        start = len(await self.log())

        async def since():
            return (await self.log())[start:]

        return since

    async def players(self):
        """Return the single, available players that play nothing else, those that group first."""
        return sorted(
            (
                player
                for player in await self.api("players/all")
                if player["available"] and player["type"] == "player"
                if player["active_source"] in (None, player["player_id"])
                if not (player["synced_to"] or player["active_group"])
            ),
            key=lambda player: ("set_members" not in player["supported_features"], player["name"]),
        )

    async def test_player(self):
        """Return an idle player that can be grouped."""
        return (await self.players())[0]

    async def library(self, kind, **filters):
        """Return whole library records of a kind such as "tracks"."""
        arguments = {"limit": 25, "summary": False} | filters
        return await self.api(f"music/{kind}/library_items", **arguments)

    async def register(self, **options):
        """Add a command, as another provider would, and return its name."""
        name = options.pop("name", None) or f"probe/run_{secrets.token_hex(4)}"
        await self.api("sandbox/register_command", name=name, **options)
        return name

    async def _share_only(self, sources, user_id):
        others = [each["user_id"] for each in await self.api("auth/users")]
        others.remove(user_id)
        for provider in await self.api("providers", provider_type="music"):
            source = provider["instance_id"]
            if source not in sources and provider["domain"] != "builtin":
                command = "config/providers/set_access"
                await self.api(command, instance_id=source, sharing="selected", shared_users=others)

    def _or_main(self, token):
        return self.access.token if token is None else _bearer(token)


def _bearer(token):
    return token.bearer if isinstance(token, Token) else token
