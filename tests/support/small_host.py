"""Accounts, routes and settings in the test's own process, for what needs a clock or a fault."""

import secrets
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote

from aiohttp import web

from provider.host.interface import Host, HostError, Login, NameTaken, Provider, Token, User
from provider.settings import LiveSettings

PASSWORD = "correct horse"
YEAR = 365 * 86400


def person(username, role="user"):
    flags = (role == "admin", role == "guest", role == "system")
    return User(f"id-{username}", username, username.title(), *flags, None, None, frozenset({role}))


ADMIN, SAM, GUEST = person("admin", "admin"), person("sam"), person("guest", "guest")


@dataclass
class Clock:
    now: float = 1_800_000_000.0

    def __call__(self):
        return self.now


class Accounts:
    def __init__(self, clock):
        self.clock = clock
        self.enabled = {user.id: user for user in (ADMIN, SAM, GUEST)}
        self.rows = {}  # by bearer
        self.irrevocable = set()
        self.passwords = {}  # by user id, where it is not the usual one

    def mint(self, user, name, lifetime=YEAR):
        now, bearer = self.clock(), "ma-" + secrets.token_hex(16)
        self.rows[bearer] = Token(secrets.token_hex(8), name, user.id, now, now + lifetime, None)
        return self.rows[bearer], bearer

    async def authenticate(self, bearer):
        row = self.rows.get(bearer)
        if row is None or row.expires <= self.clock() or row.user_id not in self.enabled:
            return None
        return Login(self.enabled[row.user_id], row.id)

    async def get_user(self, name):
        return next((each for each in await self.users() if name in (each.id, each.username)), None)

    async def users(self):
        return list(self.enabled.values())

    async def check_password(self, username, password):
        user = await self.get_user(username)
        return user if user and password == self.passwords.get(user.id, PASSWORD) else None

    async def password_stamp(self, user):
        return self.passwords.get(user.id, PASSWORD)

    async def home_assistant_sign_in_url(self, return_url):
        return f"http://homeassistant.invalid/auth/authorize?then={quote(return_url, safe='')}"

    async def create_token(self, user, name):
        return self.mint(user, name)

    async def revoke_token(self, user, token_id):
        if token_id in self.irrevocable:
            raise HostError("failed", "The database is locked.")
        self.rows = {bearer: row for bearer, row in self.rows.items() if row.id != token_id}

    async def tokens(self, user):
        return [row for row in self.rows.values() if row.user_id == user.id][-100:]


@dataclass
class Webserver:
    base_url: str = "http://192.168.1.20:8095"
    external_url: str | None = None
    publish_ip: str = "192.168.1.20"
    port: int = 8095
    handlers: dict = field(default_factory=dict)

    def add_route(self, path, handler):
        if path in self.handlers:
            raise NameTaken(path)
        self.handlers[path] = handler
        return lambda: self.handlers.pop(path)

    def is_ingress(self, request):
        return False

    async def ingress_user(self, request):
        return None

    async def dispatch(self, request):
        handler = self.handlers.get(request.path)
        return await handler(request) if handler else web.Response(status=404)


@dataclass
class Home:
    data_dir: Path

    def players(self):
        return {}

    def providers(self):
        return {"hass": Provider("hass", "hass", "Home Assistant", "plugin")}


@dataclass
class Store:
    values: dict = field(default_factory=dict)

    def read(self):
        return dict(self.values)

    def write(self, values):
        merged = self.values | dict(values)
        self.values = {key: value for key, value in merged.items() if value is not None}


class SmallHost:
    def __init__(self, data_dir):
        self.clock = Clock()
        self.accounts = Accounts(self.clock)
        self.web = Webserver()
        self.settings = LiveSettings(Store())
        self.host = Host(None, self.accounts, self.web, Home(data_dir), None)
        self.state_dir = data_dir / "mcp_gateway"

    def stored_text(self):
        return "".join(path.read_text() for path in self.state_dir.iterdir())
