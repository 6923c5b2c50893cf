"""Who the running task acts for, what each role may do, and who sent an HTTP request."""

from collections.abc import Iterable, Mapping
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any

from aiohttp import web
from music_assistant_models.auth import Scope, User, UserRole
from music_assistant_models.errors import InsufficientPermissions, UserNotFoundError

from ....constants import HOMEASSISTANT_SYSTEM_USER

if TYPE_CHECKING:
    from ....mass import MusicAssistant


current_user: ContextVar[User | None] = ContextVar("current_user", default=None)
current_token: ContextVar[str | None] = ContextVar("current_token", default=None)
impersonated_user: ContextVar[User | None] = ContextVar("impersonated_user", default=None)


def get_current_user() -> User | None:
    """Return the impersonated user, or else the one who signed in."""
    return impersonated_user.get() or current_user.get()


def set_current_user(user: User | None) -> None:
    """Set the user who signed in."""
    current_user.set(user)


def get_current_token() -> str | None:
    """Return the caller's bearer."""
    return current_token.get()


def set_current_token(token: str | None) -> None:
    """Set the caller's bearer."""
    current_token.set(token)


def set_impersonated_user(user: User | None) -> None:
    """Set the user whom the caller acts as."""
    impersonated_user.set(user)


def _scopes(*lines: str) -> frozenset[Scope]:
    return frozenset(Scope(name) for line in lines for name in line.split())


_GUEST = _scopes(
    "library.read players.read players.control queues.read queues.control",
    "providers.read config.players.read",
)
_HOUSEHOLD = _GUEST | _scopes(
    "library.write config.providers.read config.core.read users.invite system.read"
)
ROLE_SCOPES: Mapping[str, frozenset[Scope]] = {
    UserRole.ADMIN: _scopes("*"),
    UserRole.USER: _HOUSEHOLD | _scopes("config.providers.own"),
    UserRole.GUEST: _GUEST,
    UserRole.SERVICE: _HOUSEHOLD | _scopes("config.players.write users.impersonate users.read"),
}
ADMIN_SCOPES = _scopes(
    "* unknown users.manage users.impersonate library.manage",
    "config.providers.write config.core.write system.manage",
)
_custom_roles: dict[str, frozenset[Scope]] = {}


def has_scope(user: User, scope: Scope | tuple[Scope, ...]) -> bool:
    """Say whether the user's role grants a scope, or any one of several."""
    held = ROLE_SCOPES.get(user.role) or _custom_roles.get(user.role, frozenset())
    return Scope.ALL in held or not held.isdisjoint(scope if isinstance(scope, tuple) else [scope])


def set_custom_role_scopes(role_scopes: Mapping[str, Iterable[Scope]]) -> None:
    """Replace the custom roles. Each also holds a guest's scopes."""
    _custom_roles.clear()
    _custom_roles.update({role: _GUEST.union(scopes) for role, scopes in role_scopes.items()})


def has_player_access(user: User | None, player_id: str, player: object = None) -> bool:
    """Say whether a user may use a player."""
    is_limited = user and user.player_filter and user.role != UserRole.ADMIN
    return not (user and is_limited) or player_id in user.player_filter


async def resolve_command_impersonation(mass: MusicAssistant, args: dict[str, Any]) -> User | None:
    """Take `user` and `username` out of a command's arguments, and return whom they name."""
    named, old_spelling = args.pop("user", None), args.pop("username", None)
    if not (named := named or old_spelling):
        return None
    auth, name = mass.webserver.auth, str(named)
    if not (target := await auth.get_user(name) or await auth.get_user_by_username(name)):
        raise UserNotFoundError(f"No user has the id or name {name}")
    caller = current_user.get()
    if not caller or not (
        caller.user_id == target.user_id or has_scope(caller, Scope.USERS_IMPERSONATE)
    ):
        raise InsufficientPermissions("Acting as another user needs the users.impersonate scope.")
    return target


USER_CONTEXT_KEY = "authenticated_user"


def is_request_from_ingress(request: web.Request) -> bool:
    """Say whether a request arrived on the ingress socket. No header has a say."""
    return bool(request.get_extra_info("sockname") == request.app["ingress_site"])


def is_request_from_ingress_proxy(request: web.Request) -> bool:
    """Say whether the Supervisor sent a request. On loopback, every peer counts as it."""
    return is_request_from_ingress(request)


def get_bearer(request: web.Request) -> str | None:
    """Return the token in a request's Authorization header."""
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    return token if token and scheme.lower() == "bearer" else None


async def get_authenticated_user(request: web.Request) -> User | None:
    """Return the user whom Home Assistant's headers name on ingress, and the bearer elsewhere."""
    state = request._state  # The key is a plain string, which aiohttp's setter warns about.
    if USER_CONTEXT_KEY not in state:
        state[USER_CONTEXT_KEY] = await _authenticate(request)
    user: User | None = state[USER_CONTEXT_KEY]
    return user


async def _authenticate(request: web.Request) -> User | None:
    mass: MusicAssistant = request.app["mass"]
    auth = mass.webserver.auth
    if is_request_from_ingress(request):
        ha_id, username, name = (
            request.headers.get(f"X-Remote-User-{part}") for part in ("ID", "Name", "Display-Name")
        )
        return await auth.home_assistant_user(ha_id, username, name) if ha_id and username else None
    token = get_bearer(request)
    user = await auth.authenticate_with_token(token) if token else None
    return None if user and user.username == HOMEASSISTANT_SYSTEM_USER else user
