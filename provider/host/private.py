"""Every private name of MA that the plugin uses, each with what MA's public API lacks.

`PRIVATE_NAMES` is probed at load. Where the plugin can do without a name, its reader gives nothing.
"""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from music_assistant.mass import MusicAssistant

from .interface import Json

_WEBSOCKETS = "music_assistant.controllers.webserver.websocket_client"


@dataclass(frozen=True, slots=True)
class PrivateName:
    """A name that MA may change without notice.

    :param probe: Raises or returns False if this MA lacks it.
    :param loss: What happens without it, as the end of a sentence.
    :param is_essential: Safety depends on it, so the plugin does not load without it.
    """

    name: str
    probe: Callable[[Any], bool]
    loss: str
    is_essential: bool = False


LIBRARY_DATABASE = PrivateName(
    "music.database",
    lambda mass: callable(mass.music.database.get_rows_from_query),
    "music is found only by Music Assistant's own search, which misses misheard names",
)
PRIVATE_NAMES = (
    PrivateName(
        "config._data",
        lambda mass: isinstance(whole_config(mass), dict),
        "stored passwords could not be kept out of results",
        is_essential=True,
    ),
    PrivateName(
        "webserver.auth.jwt_helper.secret_key",
        lambda mass: isinstance(token_signing_key(mass), str),
        "the key that signs tokens could not be kept out of results",
        is_essential=True,
    ),
    PrivateName(
        "webserver.auth.database",
        lambda mass: callable(mass.webserver.auth.database.get_row),
        "a changed password would not end a sign-in",
        is_essential=True,
    ),
    LIBRARY_DATABASE,
    PrivateName(
        "webserver._server._static_routes",
        lambda mass: hasattr(mass.webserver._server, "_static_routes"),
        "a mount path that Music Assistant itself uses is not noticed",
    ),
    PrivateName(
        "webserver._server._dynamic_routes",
        lambda mass: hasattr(mass.webserver._server, "_dynamic_routes"),
        "a mount path that another provider uses may not be noticed",
    ),
    PrivateName(
        "WebsocketClientHandler._authenticated_user",
        lambda _: _is_declared(_websocket_type(), "_authenticated_user"),
        "the Connect Wizard opens at Music Assistant's own address, and maybe only by its link",
    ),
    PrivateName(
        "config._setup_flows",
        lambda mass: isinstance(mass.config._setup_flows, Mapping),
        "clients cannot answer a setup flow",
    ),
)


def whole_config(mass: MusicAssistant) -> dict[str, Json]:
    """Return all of the settings file. MA's `get` needs a key, and new versions add keys."""
    return mass.config._data


def token_signing_key(mass: MusicAssistant) -> str:
    """Return the one secret that MA keeps outside its settings file."""
    return mass.webserver.auth.jwt_helper.secret_key


async def password_hash(mass: MusicAssistant, user_id: str) -> str | None:
    """Return a user's stored hash. MA announces no change of it, and its API blanks it."""
    link = {"user_id": user_id, "provider_type": "builtin"}
    row = await mass.webserver.auth.database.get_row("user_auth_providers", link)
    return row["provider_user_id"] if row else None


async def library_rows(mass: MusicAssistant, query: str) -> list[Mapping[str, Any]]:
    """Query the library's database. MA's commands build one full record for each row."""
    return list(await mass.music.database.get_rows_from_query(query, limit=0))


def setup_session(mass: Any, flow_id: str) -> Any:
    """Return a setup flow's session. MA's commands do not say what a flow configures."""
    return mass.config._setup_flows[flow_id].session


def static_routes(mass: MusicAssistant) -> Iterable[tuple[str, str, Any]]:
    """Return the method, path and handler of MA's own routes. It has no public list."""
    with suppress(AttributeError):
        return mass.webserver._server._static_routes or ()
    return ()


def dynamic_routes(mass: MusicAssistant) -> dict[str, Any]:
    """Return the handlers that providers have added, keyed by `method.path`."""
    with suppress(AttributeError):
        return mass.webserver._server._dynamic_routes or {}
    return {}


def user_of_websocket(client: Any) -> Any:
    """Return who is signed in on a websocket. MA does not tell a command its connection."""
    return getattr(client, "_authenticated_user", None)


def _websocket_type() -> Any:
    return import_module(_WEBSOCKETS).WebsocketClientHandler


def _is_declared(kind: type, name: str) -> bool:
    """Look for an attribute without an instance: at load, nobody need be connected."""
    return hasattr(kind, name) or any(
        name in vars(base).get("__static_attributes__", ()) for base in kind.__mro__
    )
