"""Tokens. The stored row decides, not the JWT."""

import hashlib
import secrets
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Any

import jwt
from music_assistant_models.auth import AuthToken, Scope, User, UserRole
from music_assistant_models.errors import (
    AuthenticationRequired,
    InsufficientPermissions,
    InvalidDataError,
)

from ...helpers.api import api_command
from ...helpers.jwt_auth import JWTHelper
from .helpers.auth_middleware import get_current_user, has_scope
from .users import UserStore

if TYPE_CHECKING:
    from ...mass import MusicAssistant

_SESSION = timedelta(days=30)


class TokenStore(UserStore):
    """JWTs, legacy tokens and the `auth/token*` commands."""

    def __init__(self, mass: MusicAssistant) -> None:
        super().__init__(mass)
        self.jwt_helper = JWTHelper(self._data.setdefault("jwt_secret", secrets.token_hex(32)))
        self._tokens = {
            row["token_id"]: AuthToken.from_dict(row) for row in self._data.get("tokens", [])
        }

    async def authenticate_with_token(self, token: str) -> User | None:
        """Return a token's user, Home Assistant's own included. Sets no context."""
        try:
            claims = self.jwt_helper.decode_token(token, verify_exp=False)
            row = self._tokens.get(claims["jti"])
        except jwt.InvalidTokenError:
            row = self._row_by_hash(token)
        if row is None:
            return None
        now = datetime.now(UTC)
        if row.expires_at and row.expires_at < now:
            self._delete_token(row.token_id)
            return None
        if row.last_used_at is None or now - row.last_used_at > timedelta(hours=1):
            row.last_used_at = now
            row.expires_at = row.expires_at if row.is_long_lived else now + _SESSION
            self._save()
        return await self.get_user(row.user_id)

    async def get_token_id_from_token(self, token: str) -> str | None:
        """Return a token's id. For a JWT, nothing is checked."""
        if token_id := self.jwt_helper.get_token_id(token):
            return token_id
        row = self._row_by_hash(token)
        return row.token_id if row else None

    async def create_token(self, user: User, name: str, is_long_lived: bool = False) -> str:
        """Mint a JWT, for anybody and on anybody's behalf."""
        return self.mint(user, name, is_long_lived)

    def mint(
        self,
        user: User,
        name: str,
        is_long_lived: bool,
        lifetime: timedelta | None = None,
        legacy: bool = False,
        **more_claims: Any,
    ) -> str:
        """Mint a token of any form that a server may hold."""
        row = AuthToken(secrets.token_urlsafe(32), user.user_id, "", name)
        row.is_long_lived = is_long_lived
        row.expires_at = row.created_at + (lifetime or self._lifetime(user, is_long_lived))
        claims = {
            "sub": user.user_id,
            "jti": row.token_id,
            "iat": row.created_at,
            "exp": row.expires_at,
            "username": user.username,
            "role": user.role,
            "token_name": name,
            "is_long_lived": is_long_lived,
            **more_claims,
        }
        token = secrets.token_urlsafe(48) if legacy else self.jwt_helper.encode_claims(claims)
        row.token_hash = _hash(token)
        self._tokens[row.token_id] = row
        self._save()
        return token

    @api_command("auth/token/create")
    async def create_long_lived_token(self, name: str, user_id: str | None = None) -> str:
        """Create a long-lived token."""
        user = await self._self_or_managed(user_id)
        if user.role == UserRole.GUEST:
            raise InsufficientPermissions("Guests can not hold long-lived tokens")
        return await self.create_token(user, name, is_long_lived=True)

    @api_command("auth/token/revoke")
    async def revoke_token(self, token_id: str) -> None:
        """Revoke a token."""
        caller = self._caller()
        if (row := self._tokens.get(token_id)) is None:
            raise InvalidDataError("Token not found")
        if row.user_id != caller.user_id and not has_scope(caller, Scope.USERS_MANAGE):
            raise InsufficientPermissions("You can only revoke your own tokens")
        self._delete_token(token_id)
        self.mass.webserver.disconnect_websockets_for_token(token_id)

    @api_command("auth/tokens")
    async def get_user_tokens(self, user_id: str | None = None) -> list[AuthToken]:
        """List up to 100 of a user's tokens; none if the caller may not see them."""
        try:
            user = await self._self_or_managed(user_id)
        except AuthenticationRequired, InsufficientPermissions, InvalidDataError:
            return []
        rows = [row for row in self._tokens.values() if row.user_id == user.user_id]
        return [replace(row, token_hash="") for row in reversed(rows[-100:])]

    def _caller(self) -> User:
        if (user := get_current_user()) is None:
            raise AuthenticationRequired("Not authenticated")
        return user

    async def _self_or_managed(self, user_id: str | None) -> User:
        caller = self._caller()
        if not user_id or user_id == caller.user_id:
            return caller
        if not has_scope(caller, Scope.USERS_MANAGE):
            raise InsufficientPermissions("Admin access required")
        if (user := await self.get_user(user_id)) is None:
            raise InvalidDataError("User not found")
        return user

    def _lifetime(self, user: User, is_long_lived: bool) -> timedelta:
        if is_long_lived:
            return timedelta(days=365)
        return timedelta(days=1) if user.role == UserRole.GUEST else _SESSION

    def _row_by_hash(self, token: str) -> AuthToken | None:
        wanted = _hash(token)
        return next((row for row in self._tokens.values() if row.token_hash == wanted), None)

    def _delete_token(self, token_id: str) -> None:
        del self._tokens[token_id]
        self._save()

    def _save(self) -> None:
        self._data["tokens"] = list(self._tokens.values())
        super()._save()


def _hash(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
