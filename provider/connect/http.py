"""Reading requests and writing replies, the same way on every route."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Mapping

import orjson
from aiohttp import web

from ..errors import GatewayError, InvalidArguments, NotFoundOrForbidden
from ..host.interface import Json, RouteHandler
from ..text.quoting import counted

LOGGER = logging.getLogger(__name__)

MAX_BODY = 16 * 1024
_BODY_TIMEOUT = 10

type PageHandler = Callable[[web.Request], Awaitable[web.Response]]
type Routes = dict[str, dict[str, PageHandler]]  # by path, then by method

_SAFETY_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'"
    ),
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}
# For OAuth clients that run in a browser. Those routes read no cookie, so any origin may call.
_CORS_HEADERS = {
    "Access-Control-Allow-Origin": "*",
    "Access-Control-Allow-Methods": "GET, POST",
    "Access-Control-Allow-Headers": "Authorization, Content-Type, MCP-Protocol-Version",
}
_STATUS: dict[type[GatewayError], int] = {InvalidArguments: 400, NotFoundOrForbidden: 403}


class RequestRefused(Exception):
    """Ends a request with a message for a person, and the code that OAuth has for it."""

    def __init__(
        self,
        status: int,
        message: str,
        code: str = "invalid_request",
        headers: Mapping[str, str] | None = None,
    ) -> None:
        super().__init__(message)
        self.status = status
        self.code = code
        self.headers = headers


def refuse_if_waiting(seconds: int) -> None:
    """Refuse a request that is over its rate limit."""
    if seconds:
        raise too_many_attempts(seconds)


def too_many_attempts(seconds: int) -> RequestRefused:
    """Return the refusal that says how long to wait."""
    message = f"Too many attempts. Try again in {counted(seconds, 'second')}."
    return RequestRefused(429, message, "temporarily_unavailable", {"Retry-After": str(seconds)})


def reply(data: Json, status: int = 200) -> web.Response:
    """Return data as JSON."""
    return web.Response(body=orjson.dumps(data), status=status, content_type="application/json")


def redirect(location: str) -> web.Response:
    """Send the browser elsewhere."""
    return web.Response(status=302, headers={"Location": location})


async def read_body(request: web.Request) -> bytes:
    """Return a body that is small and arrives promptly."""
    try:
        async with asyncio.timeout(_BODY_TIMEOUT):
            await request.content.readexactly(MAX_BODY + 1)
    except asyncio.IncompleteReadError as ended:
        return ended.partial
    except TimeoutError, ConnectionError:
        raise RequestRefused(408, "The request did not arrive in time.") from None
    except web.RequestPayloadError:
        raise RequestRefused(400, "The request body could not be read.") from None
    raise RequestRefused(413, f"The request is larger than {MAX_BODY // 1024} KiB.")


async def read_object(request: web.Request) -> dict[str, Json]:
    """Return a body that is one JSON object."""
    try:
        data = orjson.loads(await read_body(request))
    except orjson.JSONDecodeError:
        data = None
    if not isinstance(data, dict):
        raise RequestRefused(400, "The request must be a JSON object.")
    return data


def route(methods: Mapping[str, PageHandler], *, for_oauth_clients: bool = False) -> RouteHandler:
    """Make one path's handler, which answers every method and every failure itself."""

    async def handle(request: web.Request) -> web.Response:
        try:
            response = await _dispatch(request, methods, preflight=for_oauth_clients)
        except RequestRefused as refusal:
            oauth = {"error": refusal.code, "error_description": str(refusal)}
            body = oauth if for_oauth_clients else {"success": False, "error": str(refusal)}
            response = reply(body, refusal.status)
            response.headers.update(refusal.headers or {})
        response.headers.update(_SAFETY_HEADERS | (_CORS_HEADERS if for_oauth_clients else {}))
        return response

    return handle


async def _dispatch(
    request: web.Request, methods: Mapping[str, PageHandler], *, preflight: bool
) -> web.Response:
    if preflight and request.method == "OPTIONS":
        return web.Response(status=204)
    handler = methods.get("GET" if request.method == "HEAD" else request.method)
    if handler is None:
        allowed = ", ".join(methods)
        raise RequestRefused(
            405, f"This address answers only {allowed}.", headers={"Allow": allowed}
        )
    try:
        return await handler(request)
    except RequestRefused:
        raise
    except GatewayError as error:
        raise RequestRefused(_STATUS.get(type(error), 500), str(error), "server_error") from None
    except Exception as error:  # noqa: BLE001 - its text may hold a secret
        LOGGER.error("%s failed with %s", request.path, type(error).__name__)
        raise RequestRefused(500, "Music Assistant could not do that.", "server_error") from None
