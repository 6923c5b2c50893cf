"""Users and their passwords."""

import hashlib
import secrets
import time
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from music_assistant_models.auth import AuthProviderType, User, UserRole
from music_assistant_models.errors import InvalidDataError

from ...helpers.files import read_json, write_json

if TYPE_CHECKING:
    from ...mass import MusicAssistant

_FREE_ATTEMPTS = 3
_LOCKOUT_SECONDS = 30


@dataclass
class AuthResult:
    """The outcome of a sign-in."""

    success: bool
    user: User | None = None
    error: str | None = None


@dataclass
class Database:
    """The part of MA's accounts database that no command shows: the hashes of passwords."""

    passwords: dict[str, str]

    async def get_row(self, table: str, match: dict[str, Any]) -> dict[str, Any] | None:
        """Return a user's link to the built-in sign-in, whose id there is the hash."""
        if table != "user_auth_providers" or match.keys() != {"user_id", "provider_type"}:
            raise NotImplementedError(f"The stand-in cannot look in {table} by {sorted(match)}")
        hashed = self.passwords.get(match["user_id"])
        if hashed is None or match["provider_type"] != AuthProviderType.BUILTIN.value:
            return None
        return {**match, "provider_user_id": hashed}


class UserStore:
    """The accounts file. Like a database, it hands out a new `User` on every read."""

    def __init__(self, mass: MusicAssistant) -> None:
        self.mass = mass
        self._path = Path(mass.storage_path, "auth.json")
        self._data = read_json(self._path)
        self._users: dict[str, dict[str, Any]] = self._data.setdefault("users", {})
        self._passwords: dict[str, str] = self._data.setdefault("passwords", {})
        self._home_assistant_ids: dict[str, str] = self._data.setdefault("home_assistant", {})
        self._failures: dict[str, list[float]] = {}
        self.database = Database(self._passwords)

    @property
    def has_users(self) -> bool:
        """Whether any user exists."""
        return bool(self._users)

    async def get_user(self, user_id: str) -> User | None:
        """Return a user, unless disabled."""
        row = self._users.get(user_id)
        return User.from_dict(row) if row and row["enabled"] else None

    async def get_user_by_username(self, username: str) -> User | None:
        """Return a user, unless disabled. Letter case does not matter."""
        row = self._row_named(username)
        return await self.get_user(row["user_id"]) if row else None

    async def home_assistant_user(self, ha_id: str, username: str, name: str | None) -> User | None:
        """Return a Home Assistant account's user: the linked one, its namesake or a new one."""
        if ha_id not in self._home_assistant_ids:
            row = self._row_named(username)
            row = row or (await self.create_user(username, UserRole.USER, name)).to_dict()
            self._home_assistant_ids[ha_id] = row["user_id"]
            self._save()
        return await self.get_user(self._home_assistant_ids[ha_id])

    async def create_user(
        self, username: str, role: str = UserRole.USER, display_name: str | None = None
    ) -> User:
        """Add a user who has no password yet."""
        if self._row_named(username):
            raise InvalidDataError("Username already exists")
        user = User(secrets.token_urlsafe(32), username.strip().lower(), role)
        self._users[user.user_id] = {**user.to_dict(), "display_name": display_name}
        self._save()
        return User.from_dict(self._users[user.user_id])

    def set_password(self, user: User, password: str) -> None:
        """Give a user a password."""
        self._passwords[user.user_id] = _digest(user, password)
        self._save()

    async def authenticate_with_credentials(
        self, provider_id: str, credentials: dict[str, Any]
    ) -> AuthResult:
        """Check a password, leaving no token. Three failures lock the name for half a minute."""
        if provider_id != "builtin":
            return AuthResult(False, error="Invalid provider")
        username, password = credentials.get("username"), credentials.get("password")
        if not username or not password:
            return AuthResult(False, error="Username and password required")
        failures = self._failures.setdefault(username.strip().lower(), [])
        left = failures[-1] + _LOCKOUT_SECONDS - time.monotonic() if failures else 0
        if len(failures) >= _FREE_ATTEMPTS and left > 0:
            error = f"Too many failed attempts. Please try again in {int(left)} seconds."
            return AuthResult(False, error=error)
        user = await self.get_user_by_username(username)
        if user and self._passwords.get(user.user_id) == _digest(user, password):
            failures.clear()
            return AuthResult(True, user)
        failures.append(time.monotonic())
        return AuthResult(False, error="Invalid username or password")

    def _row_named(self, username: str) -> dict[str, Any] | None:
        wanted = username.strip().lower()
        return next((row for row in self._users.values() if row["username"] == wanted), None)

    def _save(self) -> None:
        write_json(self._path, self._data)


def _digest(user: User, password: str) -> str:
    # Far too few rounds for real passwords: the sandbox must start quickly.
    return hashlib.pbkdf2_hmac("sha256", password.encode(), user.user_id.encode(), 1000).hex()
