"""Seeded fuzzing of a sandbox's endpoint. It changes whatever it reaches, so give it its own."""

import asyncio
import base64
import json
import re
from dataclasses import dataclass, field
from random import Random

import aiohttp

from .client import STATELESS
from .fuzz_values import Values, has_web_address

KINDS = ("arguments", "cursors", "URIs", "headers", "messages")
HANG_SECONDS = 30
_CASES_A_TOKEN = 750  # within its burst, past which the rate limit would do the refusing
_AT_ONCE = 24
# These would take away the endpoint, or the rooms and sources that other cases need.
# Commands that mount shares, download the catalog or rebind the server are left out too.
_SPARED = re.compile(
    r"config/providers/(remove|reload|set_access)|players/(remove|merge)"
    r"|storage/|community_catalog/|config/core/(save|invoke_action)"
)
_FAULT = re.compile(r"Traceback \(most|internal (server )?error|gateway failed", re.IGNORECASE)
_LOGGED_FAULT = re.compile(r".*(Traceback \(most|(ERROR|CRITICAL) ).*")
_LIST = "music/tracks/library_items"
_OPTIONS = ("response_mode", "fields", "max_items", "idempotency_key", "arguments_json", "name")
# Something right for each common parameter, so that a case gets past the first check.
_PLAUSIBLE = {
    r"player|queue_id": "Kitchen",
    r"^(uri|media|item|track|media_item|seed)s?$": "library://track/1",
    r"instance": "streamco--demo",
    r"_id$": "1",
}
_METHODS = {
    "initialize": {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {}},
    "tools/list": {"cursor": None},
    "tools/call": {"name": "search_tools", "arguments": {"query": "play"}},
    "resources/read": {"uri": "player://Kitchen"},
    "prompts/get": {"name": "find_and_play", "arguments": {"query": "jazz"}},
    "completion/complete": {
        "ref": {"type": "ref/resource", "uri": "player://{player_id}"},
        "argument": {"name": "player_id", "value": "k"},
    },
    "logging/setLevel": {"level": "info"},
    "server/discover": {},
    "ping": {},
}


@dataclass
class Outcome:
    served: int = 0
    refused: int = 0
    faults: list = field(default_factory=list)


class Fuzzer:
    """Each kind of case is a method that returns a message, and any headers to send with it."""

    def __init__(self, ma, clients, schemas):
        self._ma = ma
        self._clients = clients
        self._schemas = schemas
        self._real_cursors = {}

    @classmethod
    async def prepare(cls, ma, eras):
        clients = [await ma.raw(era=era).start() for era in eras]
        schemas, cursor = {}, ""
        while cursor is not None:
            page = await _use(clients[0], "search_tools", limit=50, cursor=cursor)
            for name in (item["name"] for item in page["items"]):
                if not _SPARED.search(name):
                    described = await _use(clients[0], "get_tool_schema", tool_name=name)
                    schemas[name] = described["inputSchema"]
            cursor = page["next_cursor"]
        return cls(ma, clients, schemas)

    async def run(self, kind, seed, count):
        """Send cases of one kind, and return how they fared."""
        outcome, values = Outcome(), Values(Random(f"{kind} {seed}"))
        for done in range(0, count, _CASES_A_TOKEN):
            token = await self._ma.token()
            self._clients = [
                await self._ma.raw(token, era=each.era).start() for each in self._clients
            ]
            await self._run(kind, values, min(_CASES_A_TOKEN, count - done), outcome)
        return outcome

    async def _run(self, kind, values, count, outcome):
        raw = self._clients[0]
        self._real_cursors = {
            "search_tools": (await _use(raw, "search_tools"))["next_cursor"],
            "call_tool": (await _use(raw, "call_tool", name=_LIST, max_items=1))["next_cursor"],
        }
        make = getattr(self, f"_{kind.lower()}")
        clients = values.random.choices(self._clients, k=count)
        cases = iter([(raw, *make(raw, values)) for raw in clients])
        since = await self._ma.watch_log()

        async def work():
            for case in cases:
                await _send(outcome, *case)

        await asyncio.gather(*(work() for _ in range(_AT_ONCE)))
        outcome.faults += [f"logged: {line[0]}" for line in _LOGGED_FAULT.finditer(await since())]

    def _arguments(self, raw, values):
        random = values.random
        name = random.choice(list(self._schemas))
        schema = self._schemas[name]
        arguments = {
            key: _plausible(key, shape, values)
            for key, shape in schema["properties"].items()
            if key in schema.get("required", ()) or key in ("uri", "player_id", "queue_id")
        }
        call = {"name": name, "arguments": arguments}
        if schema["properties"] and random.random() < 0.85:
            key = random.choice(list(schema["properties"]))
            is_text = schema["properties"][key].get("type") == "string"
            arguments[key] = (
                values.text() if is_text and random.random() < 0.7 else values.anything()
            )
        else:
            call[random.choice((*_OPTIONS, "arguments"))] = values.anything()
        return _tool(raw, "call_tool", call), None

    def _cursor_choices(self, tool, values):
        forged = [values.anything(), values.random.choice((1, 50, True)), 2**63, values.text()]
        forged[0] = values.random.choice((forged[0], "play"))
        return (
            self._real_cursors[tool],
            values.mangled(self._real_cursors[tool]),
            base64.urlsafe_b64encode(json.dumps(forged).encode()).decode(),
            values.anything(),
        )

    def _cursors(self, raw, values):
        pick = values.random.choice
        tool = pick(list(self._real_cursors))
        given = {
            "cursor": pick(self._cursor_choices(pick((tool, tool, *self._real_cursors)), values))
        }
        if tool == "call_tool":
            given["name"] = _LIST
        if values.random.random() < 0.4:
            given[pick(_OPTIONS if tool == "call_tool" else ("limit", "query"))] = values.anything()
        return _tool(raw, tool, given), None

    def _uris(self, raw, values):
        pick = values.random.choice
        known = ("library://track/1", "player://Kitchen", "queue://Office", "catalog://commands")
        uri = pick((values.uri(), values.mangled(pick(known))))
        messages = (
            raw.message("resources/read", {"uri": uri}),
            raw.message(pick(("resources/read", "resources/subscribe")), {"uri": uri}),
            raw.call_message("music/item_by_uri", {"uri": uri}),
            raw.call_message("music/browse", {"path": uri}),
            raw.call_message("assistant/find_tracks", {"tracks": [uri]}),
            raw.call_message("player_queues/play_media", {"queue_id": "Office", "media": uri}),
        )
        message = pick(messages)
        return message, {"Mcp-Name": _name_header(message)} if raw.era == STATELESS else None

    def _headers(self, raw, values):
        usual = {
            "Authorization": f"Bearer {raw.token}",
            "Accept": "application/json, text/event-stream",
            "Content-Type": "application/json; charset=utf-8",
            "Mcp-Session-Id": raw.session_id or "0" * 32,
            "Mcp-Protocol-Version": STATELESS,
            "Mcp-Method": "tools/call",
            "Mcp-Name": "=?base64?Y2FsbF90b29s?=",
            "Mcp-Param-Name": "info",
            "Last-Event-ID": "1",
            "Cookie": "a=b",
            "Origin": self._ma.access.base_url,
            "Host": self._ma.access.base_url.partition("//")[2],
            "X-Forwarded-Host": "localhost:8095",
            "X-Forwarded-Proto": "https",
            "X-Ingress-Path": "/api/hassio_ingress/a",
        }
        names = values.random.sample(list(usual), values.random.choice((1, 2, 4)))
        return raw.call_message("info"), {name: values.header(usual[name]) for name in names}

    def _messages(self, raw, values):
        method = values.random.choice(list(_METHODS))
        message = json.loads(json.dumps(raw.message(method, _METHODS[method])))
        message["params"].setdefault("_meta", {})["progressToken"] = 1
        parent, key = values.random.choice(list(_places(message)))
        if key != "id" or values.random.random() < 0.5:
            parent[key] = values.anything()
        else:
            del parent[key]
        if raw.era != STATELESS:
            return message, None
        return message, {"Mcp-Method": method, "Mcp-Name": _name_header(message)}


async def _send(outcome, raw, message, headers):
    assert not has_web_address(message), message
    case = f"{json.dumps(message)[:600]} with {ascii(headers)[:600]}"
    try:
        async with asyncio.timeout(HANG_SECONDS):
            reply = await raw.send(message, headers=headers)
    except (TimeoutError, aiohttp.ClientError) as error:
        outcome.faults.append(f"{type(error).__name__} for {case}")
        return
    if reply.status >= 500 or _FAULT.search(reply.text):
        outcome.faults.append(f"{reply.status} {reply.text[:300]!a} for {case}")
    elif reply.status == 200 and "jsonrpc" not in reply.text:
        outcome.faults.append(f"no answer in {reply.text!a} for {case}")
    elif reply.status == 200 and not reply.json.get("result", {"isError": True}).get("isError"):
        outcome.served += 1
    else:
        outcome.refused += 1


def _plausible(key, shape, values):
    if "enum" in shape:
        return values.random.choice(shape["enum"])
    by_name = (value for pattern, value in _PLAUSIBLE.items() if re.search(pattern, key))
    by_type = {"integer": 1, "number": 1, "boolean": True, "object": {}}
    return by_type.get(str(shape.get("type")), next(by_name, "Harbour Lights"))


def _places(node):
    for key, value in node.items():
        yield node, key
        if isinstance(value, dict):
            yield from _places(value)


def _name_header(message):
    """Spell `Mcp-Name` as the protocol does for any text."""
    params = message["params"] if isinstance(message["params"], dict) else {}
    name = str(params.get("name") or params.get("uri"))
    return f"=?base64?{base64.b64encode(name.encode()).decode()}?="


def _tool(raw, name, arguments):
    return raw.message("tools/call", {"name": name, "arguments": arguments})


async def _use(raw, tool, /, **arguments):
    return json.loads((await raw.send(_tool(raw, tool, arguments))).tool_text)
