"""The real gate over a handful of commands in memory, for faults and for newer commands."""

import inspect
import json
from contextlib import ExitStack
from dataclasses import dataclass, field, replace

from provider.commands.registration import describe, register
from provider.errors import GatewayError
from provider.gate.call import Call
from provider.gate.confirm.channel import Channel
from provider.gate.gate import Gate
from provider.gate.limits import GateLimits
from provider.host.interface import HostError, MediaRef, Player, Provider, Reply, TaskState
from provider.identity.identifier import Identifier
from provider.policy.own_commands import OwnCommand

from .small_host import ADMIN, SmallHost


class Registry:
    def __init__(self):
        self.known = {}
        self.handlers = {}
        self.ran = []
        self.tasks = {}

    def add(self, name, handler, **fields):
        """Add a command. The handler's first parameter is the user whom it runs as."""
        described = replace(describe(OwnCommand(name, handler, "")), scopes=(), **fields)
        self.known = self.known | {name: described}
        self.handlers[name] = handler

    def commands(self):
        return self.known

    def permits(self, user, command):
        return True

    def may_impersonate(self, user):
        return False

    def register(self, command, handler):
        self.known = self.known | {command.name: command}
        return lambda: None

    def task_state(self, data) -> TaskState | None:
        return self.tasks.get(data.get("id")) if isinstance(data, dict) else None

    async def run(self, name, arguments, user, *, acting_as=None, skip=0, count=500):
        if name not in self.handlers:
            raise HostError("not_found", name)
        self.ran.append((name, dict(arguments)))
        data = self.handlers[name](acting_as or user, **arguments)
        data = await data if inspect.isawaitable(data) else data
        if isinstance(data, list):
            return Reply(data[skip : skip + count], len(data) > skip + count)
        return Reply(data)


@dataclass
class Home:
    known_players: dict = field(
        default_factory=lambda: {
            "kitchen": Player("kitchen", "Kitchen", queue_id="kitchen"),
            "attic": Player("attic", "Attic", queue_id="attic"),
        }
    )
    shapes: dict = field(default_factory=dict)
    known_secrets: frozenset = frozenset()

    def players(self):
        return self.known_players

    def resolve_player_id(self, player_id):
        return player_id

    def queue_row_ids(self, queue_id):
        return []

    def providers(self):
        return {
            each.id: each
            for each in (
                Provider("builtin", "builtin", "Built in", "music"),
                Provider("tunes--mine", "tunes", "Tunes", "music"),
                Provider("tunes--theirs", "tunes", "Tunes", "music"),
            )
        }

    async def check_playlist_permission(self, playlist_id, user, action):
        pass

    def has_playlist_tasks(self, playlist_id):
        return False

    async def resolve_identities(self, uris):
        return {uri: uri for uri in uris}

    async def library_tracks(self, uris):
        return set()

    async def parse_uri(self, uri):
        source, _, rest = uri.partition("://")
        if source in ("http", "https"):
            return MediaRef("builtin", "unknown", uri)
        return MediaRef(source, *rest.split("/", 1))

    async def config_shape(self, kind, target):
        return self.shapes.get(target)

    def secrets(self):
        return self.known_secrets


class NoOwnTokens:
    def backing(self, bearer):
        return None

    def connection(self, either_id):
        return None

    def paused_by(self, connection_id):
        return None

    def seen(self, connection_id):
        pass


class Person(Channel):
    """Says yes, after doing whatever happens meanwhile."""

    can_ask = True

    def __init__(self, meanwhile=None):
        self.questions = []
        self._meanwhile = meanwhile

    async def ask(self, question):
        self.questions.append(question.text)
        if self._meanwhile:
            await self._meanwhile()
        return True


class Rig:
    limits = GateLimits()

    def __init__(self, data_dir, recorder=None, profile="Trusted", **limits):
        self.addresses, self.resolved = {}, []
        small = SmallHost(data_dir)
        self.accounts, self.settings = small.accounts, small.settings
        self.registry, self.home = Registry(), Home()
        host = replace(small.host, registry=self.registry, home=self.home)
        self.settings.write({"policy_default": profile})
        self.identifier = Identifier(host, self.settings, NoOwnTokens())
        self.gate = Gate(
            host, self.identifier, recorder, replace(self.limits, **limits), self._resolve
        )
        self.sign_in(ADMIN)

    async def _resolve(self, host):
        """Stand in for DNS, so that no test sends anything."""
        self.resolved.append(host)
        return self.addresses.get(host, ["192.0.2.7"])

    def sign_in(self, user, **limits):
        user = replace(user, **{key: frozenset(each) for key, each in limits.items()})
        self.accounts.enabled[user.id] = user
        self.token, self.bearer = self.accounts.mint(user, "MCP — Test")

    def own(self, name, function):
        register(self.registry, self.gate, [OwnCommand(name, function, "")], ExitStack())

    async def caller(self):
        return await self.identifier.identify(self.bearer)

    async def call(self, name, arguments=None, channel=None, **options):
        """Return the envelope, or the error as the client would read it."""
        try:
            call = Call(name, arguments, **options)
            return json.loads(await self.gate.call(await self.caller(), call, channel or Channel()))
        except GatewayError as error:
            return error.render()
