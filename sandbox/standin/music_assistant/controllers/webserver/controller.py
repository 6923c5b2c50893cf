"""The webserver's own routes."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from aiohttp import web
from aiohttp.typedefs import Handler
from music_assistant_models.api import ErrorResultMessage
from music_assistant_models.errors import (
    AuthenticationRequired,
    InsufficientPermissions,
    MediaNotFoundError,
    MusicAssistantError,
    PlayerUnavailableError,
    ProviderUnavailableError,
    ResourceBusyError,
)

from ...helpers.json import json_dumps, json_loads
from ...helpers.webserver import LOOPBACK, Webserver
from .auth import AuthenticationManager
from .dispatch import dispatch, serialize
from .frontend import frontend_routes
from .helpers.auth_middleware import get_authenticated_user, get_bearer
from .websocket_client import WebsocketClientHandler

if TYPE_CHECKING:
    from ...mass import MusicAssistant

_ERROR_STATUSES: dict[type[Exception], int] = {
    AuthenticationRequired: 401,
    InsufficientPermissions: 403,
    MediaNotFoundError: 404,
    PlayerUnavailableError: 404,
    ResourceBusyError: 409,
    ProviderUnavailableError: 503,
}


class WebserverController:
    """`mass.webserver`."""

    publish_ip = LOOPBACK
    auth: AuthenticationManager

    def __init__(self, mass: MusicAssistant) -> None:
        self.mass = mass
        self.logger = mass.logger.getChild("webserver")
        self.clients: set[WebsocketClientHandler] = set()
        self._server = Webserver(self.logger)

    @property
    def publish_port(self) -> int:
        """The port that the server listens on."""
        return self._server.port

    @property
    def base_url(self) -> str:
        """The address that the server advertises. A saved setting changes it at once."""
        return self._configured_url("base_url") or f"http://{LOOPBACK}:{self.publish_port}"

    @property
    def external_url(self) -> str | None:
        """The address from outside the home, if one is set."""
        return self._configured_url("external_url")

    async def setup(self, port: int) -> None:
        """Start listening."""
        routes: list[tuple[str, str, Handler]] = [
            *frontend_routes(),
            ("GET", "/info", self._handle_info),
            ("GET", "/ws", self._handle_websocket),
            ("POST", "/api", self._handle_command),
            ("POST", "/auth/login", self._handle_login),
            ("GET", "/imageproxy/{image_id}", self.mass.metadata.handle_imageproxy),
        ]
        await self._server.setup(port, routes, {"mass": self.mass})

    async def close(self) -> None:
        """Close the websockets, then the server."""
        for client in tuple(self.clients):
            client.disconnect()
        await self._server.close()

    def disconnect_websockets_for_token(self, token_id: str) -> None:
        """Drop the websockets that signed in with a token."""
        for client in self.clients:
            if client._token_id == token_id:
                client.disconnect()

    def disconnect_websockets_for_user(self, user_id: str) -> None:
        """Drop a user's websockets."""
        for client in self.clients:
            if client._authenticated_user and client._authenticated_user.user_id == user_id:
                client.disconnect()

    def register_dynamic_route(
        self, path: str, handler: Handler, method: str = "*"
    ) -> Callable[[], None]:
        """Add a route with no authentication, Origin check or CORS, and return its remover."""
        return self._server.register_dynamic_route(path, handler, method)

    def unregister_dynamic_route(self, path: str, method: str = "*") -> None:
        """Remove a route."""
        self._server.unregister_dynamic_route(path, method)

    def _configured_url(self, key: str) -> str | None:
        url = self.mass.config.get_raw_core_config_value("webserver", key)
        return str(url).removesuffix("/") if url else None

    async def _handle_info(self, request: web.Request) -> web.Response:
        return web.json_response(self.mass.get_server_info(), dumps=json_dumps)

    async def _handle_websocket(self, request: web.Request) -> web.WebSocketResponse:
        client = WebsocketClientHandler(self.mass, request)
        self.clients.add(client)
        try:
            return await client.handle_client()
        finally:
            self.clients.discard(client)

    async def _handle_command(self, request: web.Request) -> web.Response:
        body = await _json_object(request)
        command, args = str(body.get("command")), body.get("args") or {}
        message_id, user = str(body.get("message_id")), await get_authenticated_user(request)
        try:
            result = await dispatch(self.mass, command, args, user, get_bearer(request))
            return web.json_response(text=serialize(self.mass, result))
        except MusicAssistantError as error:
            reply = ErrorResultMessage(message_id, error.error_code, str(error))
            status = _ERROR_STATUSES.get(type(error), 400)
        except Exception as error:
            self.logger.exception("Error executing command %s: %r", command, error)
            reply, status = ErrorResultMessage(message_id, 999, "Internal server error"), 500
        return web.json_response(reply, status=status, dumps=json_dumps)

    async def _handle_login(self, request: web.Request) -> web.Response:
        body = await _json_object(request)
        result = await self.auth.authenticate_with_credentials(
            body.get("provider_id", "builtin"), body.get("credentials", {})
        )
        if result.user is None:
            return web.json_response({"success": False, "error": result.error}, status=401)
        token = await self.auth.create_token(result.user, body.get("device_name", "Session"))
        return web.json_response({"success": True, "token": token, "user": result.user.to_dict()})


async def _json_object(request: web.Request) -> dict[str, Any]:
    try:
        body = json_loads(await request.read())
    except ValueError:
        body = None
    if not isinstance(body, dict):
        raise web.HTTPBadRequest(text="Invalid JSON")
    return body
