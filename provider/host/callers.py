"""Who is calling the plugin through MA's own API or settings page.

MA tells a command its user, but not its connection. It makes one user object for each request
or websocket, so the connection is the one that holds that very object.
"""

from typing import Any

from music_assistant.controllers.webserver.helpers.auth_middleware import (
    get_current_token,
    get_current_user,
    is_request_from_ingress_proxy,
)
from music_assistant.mass import MusicAssistant

from . import private
from .interface import Accounts, Login, User
from .users import describe_user


class Callers:
    """Reads the context that MA's dispatchers set."""

    def __init__(self, mass: MusicAssistant, accounts: Accounts) -> None:
        self._mass = mass
        self._accounts = accounts

    def user(self) -> User | None:
        """Return the calling user; None for the server itself."""
        native = get_current_user()
        return describe_user(self._mass, native) if native else None

    async def login(self) -> Login | None:
        """Return the caller with their token's id, checked now: a websocket outlives changes."""
        if (user := self.user()) is None:
            return None
        if (bearer := get_current_token()) is None:
            current = await self._accounts.get_user(user.id)
            return Login(current, None) if current else None
        login = await self._accounts.authenticate(bearer)
        return login if login and login.user.id == user.id else None

    def _find_websocket(self) -> Any | None:
        """Return MA's handler of the caller's websocket; None if they came over HTTP."""
        user = get_current_user()
        clients = self._mass.webserver.clients if user else ()
        return next((each for each in clients if private.user_of_websocket(each) is user), None)

    def browser_url(self) -> str | None:
        """Return MA's address as the caller's browser sees it, inside Home Assistant too."""
        client = self._find_websocket()
        if client is None or not (origin := client.request.headers.get("Origin")):
            return None
        headers = client.request.headers
        if is_request_from_ingress_proxy(client.request):
            path = headers.get("X-Ingress-Path")
            return f"{origin}{path}".rstrip("/") if path else None
        # MA's interface may also be served by another site, which has none of our pages.
        return str(origin) if origin.partition("://")[2] == headers.get("Host") else None
