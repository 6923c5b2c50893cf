"""The `auth/*` commands for signing in, and for managing users and roles."""

import secrets
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from music_assistant_models.auth import Role, Scope, User, UserRole
from music_assistant_models.enums import EventType
from music_assistant_models.errors import InsufficientPermissions, InvalidDataError

from ...helpers.api import api_command
from ...helpers.provider_access import visible_music_sources
from .helpers.auth_middleware import (
    ADMIN_SCOPES,
    ROLE_SCOPES,
    has_scope,
    set_custom_role_scopes,
)
from .tokens import TokenStore

if TYPE_CHECKING:
    from ...mass import MusicAssistant


class AuthenticationManager(TokenStore):
    """`mass.webserver.auth`."""

    def __init__(self, mass: MusicAssistant) -> None:
        super().__init__(mass)
        self._roles: dict[str, dict[str, Any]] = self._data.setdefault("roles", {})
        self._apply_roles()

    @api_command("auth/login", authenticated=False)
    async def login(
        self,
        username: str | None = None,
        password: str | None = None,
        provider_id: str = "builtin",
        device_name: str | None = None,
        **extra_credentials: Any,
    ) -> dict[str, Any]:
        """Sign in, and get a session token."""
        credentials = {"username": username, "password": password}
        result = await self.authenticate_with_credentials(provider_id, credentials)
        if result.user is None:
            return {"success": False, "error": result.error}
        token = await self.create_token(result.user, device_name or "Session")
        return {"success": True, "access_token": token, "user": result.user.to_dict()}

    @api_command("auth/providers", authenticated=False)
    async def get_login_providers(self) -> list[dict[str, Any]]:
        """List the ways to sign in."""
        ways = ["builtin", *(["homeassistant"] if self.mass.get_provider("hass") else [])]
        return [
            {"provider_id": each, "provider_type": each, "requires_redirect": each != "builtin"}
            for each in ways
        ]

    async def get_authorization_url(
        self, provider_id: str, return_url: str | None = None
    ) -> tuple[str, dict[str, Any]] | None:
        """Start a sign-in at a Home Assistant that does not exist, if `hass` is loaded."""
        if provider_id != "homeassistant" or not self.mass.get_provider("hass"):
            return None
        url = "https://home-assistant.invalid/auth/authorize"
        return url, {"return_url": return_url}

    @api_command("auth/me")
    async def get_current_user_info(self) -> User:
        """Get the user who makes this call."""
        return self._served(self._caller())

    @api_command("auth/users", required_scope=Scope.USERS_READ)
    async def list_users(self) -> list[User]:
        """List the users, disabled ones too."""
        return [self._served(User.from_dict(row)) for row in self._users.values()]

    @api_command("auth/user/create", required_scope=Scope.USERS_MANAGE)
    async def create_user_with_api(
        self,
        username: str,
        password: str,
        role: str = "user",
        display_name: str | None = None,
        avatar_url: str | None = None,
        player_filter: list[str] | None = None,
    ) -> User:
        """Create a user who signs in with a password."""
        self._check_role(role)
        _check_password(password)
        user = await self.create_user(username, role, display_name)
        self.set_password(user, password)
        return self._change(user.user_id, avatar_url=avatar_url, player_filter=player_filter)

    @api_command("auth/user/update")
    async def update_user_profile(
        self,
        user_id: str | None = None,
        username: str | None = None,
        display_name: str | None = None,
        avatar_url: str | None = None,
        password: str | None = None,
        role: str | None = None,
        preferences: dict[str, Any] | None = None,
        player_filter: list[str] | None = None,
    ) -> User:
        """Change a user. Only an admin may change another user, a role or a limit."""
        user = await self._self_or_managed(user_id)
        if role or player_filter is not None:
            self._check_admin()
            self._check_role(role or user.role)
        if password:
            _check_password(password)
            self.set_password(user, password)
        return self._change(
            user.user_id,
            username=username and username.strip().lower(),
            display_name=display_name,
            avatar_url=avatar_url,
            role=role,
            preferences=preferences,
            player_filter=player_filter,
        )

    @api_command("auth/user/disable", required_scope=Scope.USERS_MANAGE)
    async def disable_user(self, user_id: str) -> None:
        """Disable a user. Their tokens stop working, but are kept."""
        if user_id == self._caller().user_id:
            raise InvalidDataError("Cannot disable your own account")
        self._change(user_id, enabled=False)
        self.mass.webserver.disconnect_websockets_for_user(user_id)

    @api_command("auth/user/enable", required_scope=Scope.USERS_MANAGE)
    async def enable_user(self, user_id: str) -> None:
        """Enable a user."""
        self._change(user_id, enabled=True)

    @api_command("auth/user/delete", required_scope=Scope.USERS_MANAGE)
    async def delete_user(self, user_id: str) -> None:
        """Delete a user and their tokens."""
        if user_id == self._caller().user_id:
            raise InvalidDataError("Cannot delete your own account")
        self._users.pop(user_id, None)
        await self.mass.music.playlists.release_user_playlists(user_id)
        self._tokens = {key: row for key, row in self._tokens.items() if row.user_id != user_id}
        self._save()
        self.mass.webserver.disconnect_websockets_for_user(user_id)

    @api_command("auth/roles")
    async def get_roles(self) -> list[Role]:
        """List the roles and their scopes."""
        builtin = [Role(role, role, sorted(held), True) for role, held in ROLE_SCOPES.items()]
        return [*builtin, *map(Role.from_dict, self._roles.values())]

    @api_command("auth/role/create", required_scope=Scope.USERS_MANAGE)
    async def create_role(self, name: str, scopes: list[Scope]) -> Role:
        """Create a role that holds these scopes and a guest's."""
        if refused := ADMIN_SCOPES.intersection(scopes):
            raise InvalidDataError(f"A custom role can not hold {', '.join(sorted(refused))}")
        role = Role(secrets.token_hex(8), name, sorted(ROLE_SCOPES[UserRole.GUEST].union(scopes)))
        self._roles[role.role_id] = role.to_dict()
        self._apply_roles()
        self._save()
        return role

    def _apply_roles(self) -> None:
        roles = (Role.from_dict(each) for each in self._roles.values())
        set_custom_role_scopes({role.role_id: role.scopes for role in roles})

    def _check_role(self, role: str) -> None:
        if role not in ROLE_SCOPES and role not in self._roles:
            raise InvalidDataError(f"Invalid role: {role}")

    def _check_admin(self) -> None:
        if not has_scope(self._caller(), Scope.USERS_MANAGE):
            raise InsufficientPermissions("Only admins can change roles and limits")

    def _change(self, user_id: str, **changes: Any) -> User:
        if user_id not in self._users:
            raise InvalidDataError("User not found")
        self._users[user_id] |= {key: each for key, each in changes.items() if each is not None}
        self._save()
        self.mass.signal_event(EventType.USER_UPDATED, user_id)
        return self._served(User.from_dict(self._users[user_id]))

    def _served(self, user: User) -> User:
        """Fill in `provider_filter`, which is empty everywhere but in replies."""
        return replace(user, provider_filter=visible_music_sources(self.mass, user) or [])


def _check_password(password: str) -> None:
    if len(password) < 8:
        raise InvalidDataError("Password must be at least 8 characters")
