"""Reading a request's bearer and JSON-RPC message, within the limits."""

import asyncio
import re
from dataclasses import dataclass

import orjson
from aiohttp import web

from ...errors import AuthenticationRequired
from ...host.interface import Json
from .replies import INVALID_REQUEST, PARSE_ERROR, HttpRefusal

MAX_BODY = 1024 * 1024
MAX_DEPTH = 32
MAX_VALUES = 20_000
MAX_BRACKETS = 2 * MAX_VALUES  # those in text count too
_MAX_ID_LENGTH = 256
_BODY_TIMEOUT = 20.0

# "Bearer Bearer x" is common: the user types the scheme into a client that adds it too.
_SCHEME = re.compile(r"(\s*bearer(\s+|$))+", re.IGNORECASE)
_TOKEN = re.compile(r"[A-Za-z0-9._~+/=:-]{1,8192}")


@dataclass(frozen=True, slots=True)
class Message:
    """One JSON-RPC message. An answer from the client has no method; a notification, no id."""

    body: bytes = b""
    method: str | None = None
    id: str | int | None = None
    params: Json = None

    @property
    def is_request(self) -> bool:
        """Whether the client waits for a result."""
        return self.method is not None and self.id is not None


def elicitation_modes(capabilities: Json) -> list[str]:
    """Return which of "form" and "url" a client declares that it can show."""
    declared = capabilities.get("elicitation") if isinstance(capabilities, dict) else None
    if not isinstance(declared, dict):
        return []
    named = [mode for mode in ("form", "url") if declared.get(mode) is not None]
    return named or ["form"]  # before there were modes, there was only the form


def read_bearer(request: web.Request) -> str | None:
    """Return the token. Another scheme, such as a proxy's own sign-in, is not ours to judge."""
    header = request.headers.get("Authorization", "")
    scheme = _SCHEME.match(header)
    if scheme is None:
        return None
    bearer = header[scheme.end() :].strip()
    if _TOKEN.fullmatch(bearer):
        return bearer
    raise AuthenticationRequired(
        "What follows 'Bearer' is not a token. Look in the client's configuration for quotes, "
        "spaces, or a variable that is unset or was not expanded."
    )


async def read_message(request: web.Request) -> Message:
    """Read and check the body of a POST, so that the SDK parses only what is bounded."""
    if request.content_type != "application/json":
        raise HttpRefusal(415, "Content-Type must be application/json.")
    body = await _read_body(request)
    # Building a megabyte of empty lists, only to refuse them, would hold up the event loop.
    if body.count(b"[") + body.count(b"{") > MAX_BRACKETS:
        message = f"The message holds more than {MAX_BRACKETS:,} opening brackets."
        raise HttpRefusal(400, message, code=INVALID_REQUEST)
    try:
        data = orjson.loads(body)
    except orjson.JSONDecodeError as error:
        raise HttpRefusal(400, f"Parse error: {error.msg}.", code=PARSE_ERROR) from None
    if problem := _shape_problem(data) or _size_problem(data):
        raise HttpRefusal(400, problem, code=INVALID_REQUEST)
    return Message(body, data.get("method"), data.get("id"), data.get("params") or {})


async def _read_body(request: web.Request) -> bytes:
    size = request.content_length or 0
    body = bytearray()
    try:
        async with asyncio.timeout(None if request.content.is_eof() else _BODY_TIMEOUT):
            while size <= MAX_BODY and (chunk := await request.content.read(MAX_BODY)):
                body += chunk
                size = len(body)
    except TimeoutError:
        raise HttpRefusal(408, "The request body did not arrive in time.") from None
    except OSError, web.RequestPayloadError:
        raise HttpRefusal(400, "The request body could not be read.") from None
    if size > MAX_BODY:
        raise HttpRefusal(413, "The request body is over the limit of 1 MiB.")
    return bytes(body)


def _shape_problem(data: Json) -> str | None:
    if not isinstance(data, dict):
        return "The body must be one JSON-RPC object. Batches are not part of MCP."
    if data.get("jsonrpc") != "2.0":
        return 'A message needs "jsonrpc": "2.0".'
    if "method" not in data:
        is_answer = "id" in data and ("result" in data or "error" in data)
        return None if is_answer else 'A message needs a "method".'
    if not isinstance(data["method"], str):
        return '"method" must be a string.'
    given = data.get("id", 0)
    if type(given) not in (str, int) or len(str(given)) > _MAX_ID_LENGTH:
        return f'"id" must be an integer or a string of up to {_MAX_ID_LENGTH} characters.'
    if not isinstance(data.get("params"), dict | None):
        return '"params" must be an object.'
    return None


def _size_problem(data: Json) -> str | None:
    level, count = [data], 0
    for _ in range(MAX_DEPTH):
        count += sum(map(len, level))
        if count > MAX_VALUES:
            return f"The message holds more than {MAX_VALUES:,} values."
        level = [
            child
            for parent in level
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if isinstance(child, dict | list)
        ]
        if not level:
            return None
    return f"The message is nested more than {MAX_DEPTH} levels deep."
