"""The websocket: sign-in, commands and events."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from aiohttp import WSMsgType, web
from music_assistant_models.api import CommandMessage, ErrorResultMessage
from music_assistant_models.auth import User
from music_assistant_models.enums import EventType
from music_assistant_models.errors import InvalidToken, MusicAssistantError
from music_assistant_models.event import MassEvent

from ...constants import HOMEASSISTANT_SYSTEM_USER
from .dispatch import dispatch, serialize
from .helpers.api_output import client_error_text
from .helpers.auth_middleware import (
    get_authenticated_user,
    has_player_access,
    is_request_from_ingress,
)

if TYPE_CHECKING:
    from ...mass import MusicAssistant


class WebsocketClientHandler:
    """One connection. It keeps its user as they were when they signed in."""

    def __init__(self, mass: MusicAssistant, request: web.Request) -> None:
        self.mass = mass
        self.request = request
        self.wsock = web.WebSocketResponse()
        self._is_ingress = is_request_from_ingress(request)
        self._authenticated_user: User | None = None
        self._token: str | None = None
        self._token_id: str | None = None

    async def handle_client(self) -> web.WebSocketResponse:
        """Greet the client, then answer its commands side by side."""
        await self.wsock.prepare(self.request)
        if self._is_ingress:
            self._authenticated_user = await get_authenticated_user(self.request)
        await self._send(self.mass.get_server_info())
        unsubscribe = self.mass.subscribe(self._forward)
        try:
            await self._read_commands()
        finally:
            unsubscribe()
        return self.wsock

    async def _read_commands(self) -> None:
        async for frame in self.wsock:
            if frame.type is not WSMsgType.TEXT:
                break
            try:
                message = CommandMessage.from_json(frame.data)
            except ValueError, LookupError:
                break
            self.mass.create_task(self._answer(message))

    def _forward(self, event: MassEvent) -> None:
        """Send a signed-in user every event but those of players that are hidden from them."""
        user = self._authenticated_user
        if event.object_id:
            event = replace(event, object_id=self.mass.player_queues.player_id_for(event.object_id))
        if event.event is EventType.USER_UPDATED and not (user and user.user_id == event.object_id):
            return
        is_of_player = event.event.startswith(("player_", "queue_")) and event.object_id
        if user and (not is_of_player or has_player_access(user, str(event.object_id))):
            self._send_message_sync(event)

    def disconnect(self) -> None:
        """Drop the connection."""
        if self.request.transport:
            self.request.transport.close()

    async def _answer(self, message: CommandMessage) -> None:
        try:
            result = await self._run(message.command, message.args or {})
            await self._send({"message_id": message.message_id, "result": result, "partial": False})
        except MusicAssistantError as error:
            await self._send(ErrorResultMessage(message.message_id, error.error_code, str(error)))
        except Exception as error:
            self.mass.webserver.logger.exception("Error handling message: %s", message.command)
            await self._send(
                ErrorResultMessage(message.message_id, 999, client_error_text(self.mass, error))
            )

    async def _run(self, command: str, args: dict[str, Any]) -> Any:
        if command == "translations/set_locale":
            return {"locale": args.get("locale")}  # every text stays English
        if command != "auth":
            return await dispatch(self.mass, command, args, self._authenticated_user, self._token)
        auth, token = self.mass.webserver.auth, str(args.get("token"))
        user = await auth.authenticate_with_token(token)
        if user is None or (user.username == HOMEASSISTANT_SYSTEM_USER and not self._is_ingress):
            raise InvalidToken("Invalid or expired token")
        self._authenticated_user, self._token = user, token
        self._token_id = await auth.get_token_id_from_token(token)
        return {"authenticated": True, "user": user}

    def _send_message_sync(self, message: Any) -> None:
        self.mass.create_task(self._send(message))

    async def _send(self, data: Any) -> None:
        if not self.wsock.closed:
            await self.wsock.send_str(serialize(self.mass, data))
