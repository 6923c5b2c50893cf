"""MA's users and tokens."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol


class SignInPaused(Exception):
    """MA checks no password for this name at present, after too many wrong ones."""

    def __init__(self, seconds: int) -> None:
        super().__init__()
        self.seconds = seconds


@dataclass(frozen=True, slots=True)
class User:
    """An enabled MA user. A limit of None means unlimited."""

    id: str
    username: str
    name: str
    is_admin: bool
    is_guest: bool
    is_system: bool  # Home Assistant's own account
    players: frozenset[str] | None
    sources: frozenset[str] | None  # instance ids of music sources
    grants: frozenset[str]  # the scopes or role held; equal grants permit the same commands
    native: Any = field(default=None, compare=False, repr=False)

    @property
    def manages_library(self) -> bool:
        """Whether MA lets the user change any playlist, and its owner."""
        return self.is_admin or "library.manage" in self.grants


@dataclass(frozen=True, slots=True)
class Login:
    """A token that MA has accepted. The id is None if MA could not name it."""

    user: User
    token_id: str | None


@dataclass(frozen=True, slots=True)
class Token:
    """A token's row in its owner's profile, with times in epoch seconds."""

    id: str
    name: str
    user_id: str
    created: float
    expires: float | None
    last_used: float | None


class Accounts(Protocol):
    """MA's users and tokens."""

    async def authenticate(self, bearer: str) -> Login | None:
        """Check a JWT or legacy token with MA."""

    async def get_user(self, id_or_username: str) -> User | None:
        """Return an enabled user."""

    async def users(self) -> Sequence[User]:
        """Return every enabled user."""

    async def check_password(self, username: str, password: str) -> User | None:
        """Sign in with MA's built-in accounts, leaving no token behind.

        :raises SignInPaused: if MA did not look at the password.
        """

    async def password_stamp(self, user: User) -> str:
        """Return text that changes whenever the user's password does, and tells nothing of it."""

    async def home_assistant_sign_in_url(self, return_url: str) -> str | None:
        """Start MA's Home Assistant sign-in; None if MA has none."""

    async def create_token(self, user: User, name: str) -> tuple[Token, str]:
        """Mint a long-lived token, and return it with its bearer."""

    async def revoke_token(self, user: User, token_id: str) -> None:
        """Revoke a token as its owner or an admin. One that is already gone is no error."""

    async def tokens(self, user: User) -> Sequence[Token]:
        """Return the user's tokens."""
