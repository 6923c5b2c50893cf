"""Conversion of MA's user records."""

from music_assistant.constants import HOMEASSISTANT_SYSTEM_USER
from music_assistant.controllers.webserver.helpers.auth_middleware import has_scope
from music_assistant.helpers.provider_access import visible_music_sources
from music_assistant.mass import MusicAssistant
from music_assistant_models.auth import Scope
from music_assistant_models.auth import User as NativeUser

from .interface import User

_SCOPES = tuple(Scope)


def describe_user(mass: MusicAssistant, native: NativeUser) -> User:
    """Return the user with their scopes and filters. MA ignores an admin's player filter."""
    grants = frozenset(scope.value for scope in _SCOPES if has_scope(native, scope))
    is_admin = Scope.ALL in grants
    sources = visible_music_sources(mass, native)
    return User(
        id=native.user_id,
        username=native.username,
        name=native.display_name or native.username,
        is_admin=is_admin,
        is_guest=native.role == "guest",
        is_system=native.username == HOMEASSISTANT_SYSTEM_USER,
        players=None if is_admin else frozenset(native.player_filter) or None,
        sources=None if sources is None else frozenset(sources),
        grants=grants,
        native=native,
    )
