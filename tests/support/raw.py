"""MCP by hand over HTTP, for what no well-behaved client would send."""

import itertools
import json
from dataclasses import dataclass

from .client import HANDSHAKE, STATELESS

HANDSHAKE_VERSION = "2025-11-25"
_META = "io.modelcontextprotocol/"
_CLIENT = {"name": "raw", "version": "1"}


@dataclass
class Reply:
    status: int
    headers: dict
    text: str

    @property
    def json(self):
        """The body, or the last message of an event stream."""
        events = [line[5:] for line in self.text.splitlines() if line.startswith("data:")]
        return json.loads(events[-1] if events else self.text)

    @property
    def tool_text(self):
        return self.json["result"]["content"][0]["text"]


class Raw:
    """A client of either era that hides nothing."""

    def __init__(self, http, url, token, *, era=HANDSHAKE, capabilities=None):
        self.http = http
        self.url = url
        self.token = token
        self.era = era
        self.capabilities = capabilities or {}
        self.session_id = None
        self._ids = itertools.count(1)

    async def start(self):
        """Shake hands, if the era has that."""
        if self.era == HANDSHAKE:
            reply = await self.initialize()
            assert reply.status == 200, reply
            self.session_id = reply.headers["Mcp-Session-Id"]
            await self.send({"jsonrpc": "2.0", "method": "notifications/initialized"})
        return self

    async def initialize(self, **options):
        params = {"protocolVersion": HANDSHAKE_VERSION, "clientInfo": _CLIENT}
        return await self.rpc("initialize", params | {"capabilities": self.capabilities}, **options)

    async def call(self, command, arguments=None, **params):
        return await self.send(self.call_message(command, arguments, **params))

    async def rpc(self, method, /, params=None, **options):
        return await self.send(self.message(method, params), **options)

    async def send(self, body=None, **options):
        """Send a message, or bytes as they are, and read the whole reply."""
        async with self.open(body, **options) as response:
            return Reply(response.status, response.headers, await response.text())

    def open(self, body=None, *, method="POST", url=None, headers=None):
        """Start a request, to read it with `next_message`. A header set to None is left out."""
        sent = self._headers(body) | (headers or {})
        return self.http.request(
            method,
            url or self.url,
            data=json.dumps(body) if isinstance(body, dict | list) else body,
            headers={name: value for name, value in sent.items() if value is not None},
        )

    def call_message(self, command, arguments=None, **params):
        call = {"name": "call_tool", "arguments": {"name": command, "arguments": arguments or {}}}
        return self.message("tools/call", call | params)

    def message(self, method, params=None):
        params = dict(params or {})
        if self.era == STATELESS:
            params["_meta"] = {
                f"{_META}protocolVersion": STATELESS,
                f"{_META}clientInfo": _CLIENT,
                f"{_META}clientCapabilities": self.capabilities,
                **params.get("_meta", {}),
            }
        return {"jsonrpc": "2.0", "id": next(self._ids), "method": method, "params": params}

    def _headers(self, body):
        headers = {
            "Authorization": f"Bearer {self.token}" if self.token else None,
            "Content-Type": "application/json",
            "Accept": "application/json, text/event-stream",
            "Mcp-Session-Id": self.session_id,
            "Mcp-Protocol-Version": self.session_id and HANDSHAKE_VERSION,
        }
        if self.era == STATELESS:
            headers["Mcp-Protocol-Version"] = STATELESS
            if isinstance(body, dict) and isinstance(params := body.get("params"), dict):
                headers["Mcp-Method"] = body.get("method")
                headers["Mcp-Name"] = params.get("name") or params.get("uri")
        return headers


async def next_message(response):
    """Return the next message of an event stream; None once it has ended."""
    async for line in response.content:
        if line.startswith(b"data:") and line[5:].strip():
            return json.loads(line[5:])
    return None
