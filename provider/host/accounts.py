"""MA's users and tokens."""

import hashlib
import re
from collections.abc import Sequence
from datetime import datetime

import jwt
from music_assistant.mass import MusicAssistant
from music_assistant_models.auth import User as NativeUser
from music_assistant_models.errors import InvalidDataError, MusicAssistantError

from . import private
from .context import run_as
from .failures import host_error
from .interface import HostError, Login, SignInPaused, Token, User
from .users import describe_user

_BUILTIN = "builtin"
_HOME_ASSISTANT = "homeassistant"
# MA reports its rate limit only in the text of the error.
_PAUSED = re.compile(r"Too many failed attempts\D*(\d*)")
_SHORTEST_PAUSE = 30


class HostAccounts:
    """See `Accounts`."""

    def __init__(self, mass: MusicAssistant) -> None:
        self._mass = mass
        self._auth = mass.webserver.auth

    async def authenticate(self, bearer: str) -> Login | None:
        """Check a JWT or legacy token with MA."""
        # MA's tokens are ASCII, and it fails on a header that cannot be encoded.
        if not bearer.isascii():
            return None
        if (user := self._enabled(await self._auth.authenticate_with_token(bearer))) is None:
            return None
        return Login(user, await self._auth.get_token_id_from_token(bearer))

    async def get_user(self, id_or_username: str) -> User | None:
        """Return an enabled user."""
        by_id = await self._auth.get_user(id_or_username)
        return self._enabled(by_id or await self._auth.get_user_by_username(id_or_username))

    async def users(self) -> Sequence[User]:
        """Return every enabled user."""
        listed = await run_as(None, self._auth.list_users())
        return [user for native in listed if (user := self._enabled(native))]

    async def check_password(self, username: str, password: str) -> User | None:
        """Check a password under MA's own rate limit. This step of its sign-in mints nothing."""
        credentials = {"username": username, "password": password}
        result = await self._auth.authenticate_with_credentials(_BUILTIN, credentials)
        if paused := _PAUSED.match(result.error or ""):
            raise SignInPaused(
                int(paused[1]) + 1 if paused[1] else _SHORTEST_PAUSE
            )  # MA rounds down
        return self._enabled(result.user) if result.success else None

    async def password_stamp(self, user: User) -> str:
        """Fingerprint the stored hash."""
        stored = await private.password_hash(self._mass, user.id)
        return hashlib.sha256(stored.encode()).hexdigest() if stored else ""

    async def home_assistant_sign_in_url(self, return_url: str) -> str | None:
        """Start MA's Home Assistant sign-in, which ends at `return_url?code=<an MA token>`."""
        # Listing the methods is also what makes MA notice a Home Assistant added since its start.
        methods = await self._auth.get_login_providers()
        if all(method["provider_id"] != _HOME_ASSISTANT for method in methods):
            return None
        started = await self._auth.get_authorization_url(_HOME_ASSISTANT, return_url)
        return started[0] if started else None

    async def create_token(self, user: User, name: str) -> tuple[Token, str]:
        """Mint a long-lived token. MA's own method would mint one even for a guest."""
        if user.is_guest:
            raise HostError("forbidden", "Guests cannot have long-lived tokens.")
        bearer = await self._auth.create_token(user.native, name, is_long_lived=True)
        claims = jwt.decode(bearer, options={"verify_signature": False})
        return Token(claims["jti"], name, user.id, claims["iat"], claims.get("exp"), None), bearer

    async def revoke_token(self, user: User, token_id: str) -> None:
        """Revoke a token as its owner or an admin. One that is already gone is no error."""
        try:
            await run_as(user, self._auth.revoke_token(token_id))
        except InvalidDataError:
            return
        except MusicAssistantError as error:
            raise host_error(error) from None

    async def tokens(self, user: User) -> Sequence[Token]:
        """Return the user's tokens, of which MA lists at most 100."""
        return [
            Token(
                row.token_id,
                row.name,
                row.user_id,
                row.created_at.timestamp(),
                _epoch(row.expires_at),
                _epoch(row.last_used_at),
            )
            for row in await run_as(user, self._auth.get_user_tokens())
        ]

    def _enabled(self, native: NativeUser | None) -> User | None:
        return describe_user(self._mass, native) if native and native.enabled else None


def _epoch(moment: datetime | None) -> float | None:
    return moment.timestamp() if moment else None
