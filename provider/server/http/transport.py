"""The HTTP side of the endpoint: Origin, authentication and limits, then FastMCP."""

import asyncio
import logging
import time
from collections.abc import Iterator
from contextlib import AsyncExitStack, contextmanager
from functools import partial

from aiohttp import web
from starlette.types import ASGIApp

from ...addresses import Addresses
from ...errors import AuthenticationRequired
from ...gate.gate import Gate
from ...host.interface import Web
from ...identity.caller import Caller
from ...identity.identifier import ClientPaused
from ..subscribers import credential
from .admission import Admission
from .bridge import AsgiMessage, Bridge, make_scope, passed_headers
from .limits import Limits
from .messages import Message, read_bearer, read_message
from .pacing import StartPacer
from .probes import METADATA_PATH, NOT_SSE
from .replies import METHODS, HttpRefusal, answer_browser, cors_headers
from .request_info import SCOPE_KEY, RequestInfo
from .session_keeper import SessionKeeper
from .sessions import SESSION_HEADER, McpSession

LOGGER = logging.getLogger(__name__)

STREAM_CHECK_INTERVAL = 5.0


class HttpTransport:
    """Serves the mount path."""

    def __init__(
        self,
        app: ASGIApp,
        mount: str,
        webserver: Web,
        addresses: Addresses,
        gate: Gate,
        sessions: SessionKeeper,
        limits: Limits,
    ) -> None:
        self._app = app
        self._mount = mount
        self._web = webserver
        self._addresses = addresses
        self._gate = gate
        self._identifier = gate.identifier
        self._sessions = sessions
        self._admission = Admission(limits)
        self._pacer = StartPacer(limits)
        self._open: set[asyncio.Timeout] = set()
        self._streams: dict[asyncio.Timeout, Caller] = {}
        self._drained = asyncio.Event()
        self._closed = False

    async def handle(self, request: web.Request) -> web.StreamResponse:
        """Answer one request, whatever it holds."""
        if (reply := answer_browser(request, self._addresses)) is not None:
            return reply
        cors, message = cors_headers(request), Message()
        arrived = asyncio.get_running_loop().time()
        try:
            async with AsyncExitStack() as admission:
                caller = await self._identify(request, admission)
                message = await self._read(request)
                url = partial(self._endpoint_url, request)
                info = RequestInfo(self._gate, caller, message, None, url, arrived)
                return await self._forward(request, info, cors, admission)
        except HttpRefusal as refusal:
            return refusal.response(cors, message.id if message.is_request else None)
        except Exception as error:  # noqa: BLE001 - aiohttp would log its text
            if self._closed:  # the SDK stopped under it
                return _stopping().response(cors)
            LOGGER.error("A request failed with %s", type(error).__name__)
            return HttpRefusal(503, "The request could not be served. Try again.").response(cors)

    async def end_revoked_streams(self) -> None:
        """Keep checking the token of each open stream, since MA announces no revocation."""
        while True:
            await asyncio.sleep(STREAM_CHECK_INTERVAL)
            for caller in {credential(each): each for each in self._streams.values()}.values():
                try:
                    await self._identifier.again(caller)
                except Exception:  # noqa: BLE001 - a client that is still welcome reconnects
                    for cutoff, owner in self._streams.items():
                        if credential(owner) == credential(caller):
                            _cut(cutoff)

    async def close(self) -> None:
        """End every open request, and wait until they have left the SDK."""
        self._closed = True
        for cutoff in self._open:
            _cut(cutoff)
        if self._open:
            await self._drained.wait()

    async def _identify(self, request: web.Request, admission: AsyncExitStack) -> Caller:
        try:
            bearer = read_bearer(request)
            self._admission.check_refused(bearer)
            await admission.enter_async_context(self._pacer.place(bearer))
            if self._closed:
                raise _stopping()
            caller = await self._identifier.identify(bearer, ingress=self._web.is_ingress(request))
        except ClientPaused as error:
            # Not 401, which starts a new sign-in. Clients show a request's error only under 200,
            # and a client on Python SDK 1 drops its connection if a notification is refused.
            message = await self._read(request)
            status = 200 if message.is_request else 202 if request.method == "POST" else 403
            raise HttpRefusal(status, error.render(), request_id=message.id) from None
        except AuthenticationRequired as error:
            metadata = self._addresses.public_base(request) + METADATA_PATH + request.path
            cause = 'error="invalid_token", ' if "Authorization" in request.headers else ""
            challenge = f'Bearer {cause}resource_metadata="{metadata}"'
            raise HttpRefusal(
                401, error.render(), headers={"WWW-Authenticate": challenge}
            ) from None
        if delay := self._admission.delay(caller.key, bearer):
            await asyncio.sleep(delay)
        return caller

    @staticmethod
    async def _read(request: web.Request) -> Message:
        if request.method == "POST":
            return await read_message(request)
        if request.method in ("GET", "DELETE") and SESSION_HEADER in request.headers:
            return Message()
        raise HttpRefusal(405, NOT_SSE, headers={"Allow": METHODS})

    def _endpoint_url(self, request: web.Request) -> str:
        return self._addresses.link_base(request) + self._mount

    async def _forward(
        self,
        request: web.Request,
        info: RequestInfo,
        cors: dict[str, str],
        admission: AsyncExitStack,
    ) -> web.StreamResponse:
        caller, message = info.caller, info.message
        if self._closed:
            raise _stopping()
        info.session = await self._sessions.find(request, info)
        bridge = Bridge(request, message.body, cors, partial(self._sessions.follow, request, info))
        extra: AsgiMessage = {"user": self._sessions.principal(caller)}
        # The SDK holds the ASGI scope of `initialize` as long as the session, so nothing large goes
        # into that one.
        if message.is_request and message.method != "initialize":
            extra[SCOPE_KEY] = info
        headers = passed_headers(request, info.session.sdk_id if info.session else None)
        scope = make_scope(request.method, headers, extra)
        is_stream = request.method == "GET" or message.method == "subscriptions/listen"
        if is_stream:
            await admission.aclose()  # it only waits from here on
        # Answers and cancellations take no slot: they are what frees one.
        if is_stream or message.is_request:
            info.slot = self._admission.slot(caller.key, "streams" if is_stream else "requests")
        try:
            async with asyncio.timeout(None) as cutoff:
                with self._tracked(cutoff, info, is_stream=is_stream):
                    if not self._closed:
                        await self._app(scope, bridge.receive, bridge.send)
        except Exception:
            # Once a reply has begun, it can only be ended.
            if bridge.response is None and not cutoff.expired():
                raise
        if (response := bridge.finish()) is None:
            raise _stopping()
        return response

    @contextmanager
    def _tracked(
        self, cutoff: asyncio.Timeout, info: RequestInfo, *, is_stream: bool
    ) -> Iterator[None]:
        self._open.add(cutoff)
        if is_stream:
            self._streams[cutoff] = info.caller
        _count_use(info.session, 1, is_stream=is_stream)
        try:
            yield
        finally:
            _count_use(info.session, -1, is_stream=is_stream)
            if info.slot and not info.is_handled:
                info.slot.release()
            self._streams.pop(cutoff, None)
            self._open.discard(cutoff)
            if self._closed and not self._open:
                self._drained.set()


def _stopping() -> HttpRefusal:
    message = "The endpoint is restarting. Try again in a moment."
    return HttpRefusal(503, message, headers={"Retry-After": "1"})


def _count_use(session: McpSession | None, change: int, *, is_stream: bool) -> None:
    if session is None:
        return
    session.last_used = time.monotonic()
    if is_stream:
        session.streams += change
    else:
        session.requests += change


def _cut(cutoff: asyncio.Timeout) -> None:
    if not cutoff.expired():
        cutoff.reschedule(0)
