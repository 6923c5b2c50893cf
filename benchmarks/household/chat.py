"""A language model behind an OpenAI-compatible endpoint."""

import hashlib
import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import aiohttp

type Message = dict[str, Any]

_TOOLS_PLACE = "{{ tools }}"
_WRITTEN_CALLS = re.compile(r"<tool_call>(.*?)</tool_call>", re.DOTALL)


@dataclass(frozen=True)
class ToolCall:
    """A call as the model made it."""

    name: str
    arguments: dict[str, Any]
    id: str = ""

    def __str__(self) -> str:
        return f"{self.name} {json.dumps(self.arguments, ensure_ascii=False)}"


@dataclass(frozen=True)
class Chat:
    """The model, and how it is told of tools.

    :param prompt: For a model whose chat template has no tools: a system prompt with the place
        `{{ tools }}`, which has it write its calls as JSON between `<tool_call>` tags.
    :param cache: A folder of replies by request, so that a run can be judged again at no cost.
    """

    url: str
    model: str
    max_tokens: int
    key: str | None = field(default=None, repr=False)
    prompt: str | None = None
    cache: Path | None = None

    async def reply(self, instructions: str, tools: list[Any], messages: list[Message]) -> Message:
        """Return the model's next message, given the server's instructions and MCP tools."""
        functions = [_function(each) for each in tools]
        body = {"model": self.model, "temperature": 0, "max_tokens": self.max_tokens}
        if self.prompt:
            instructions = self.prompt.replace(_TOOLS_PLACE, json.dumps(functions))
        else:
            body["tools"] = functions
        body["messages"] = [{"role": "system", "content": instructions}, *messages]
        if self.cache is None:
            return await self._post(body)
        path = self.cache / f"{hashlib.sha256(json.dumps(body).encode()).hexdigest()}.json"
        if not path.exists():
            self.cache.mkdir(parents=True, exist_ok=True)
            path.write_text(json.dumps(await self._post(body)))
        return json.loads(path.read_text())

    def calls_in(self, message: Message) -> list[ToolCall]:
        """Return a message's calls. Like a real client, it does not repair broken JSON."""
        try:
            if not self.prompt:
                return [_native(each) for each in message.get("tool_calls") or ()]
            blocks = map(json.loads, _WRITTEN_CALLS.findall(message.get("content") or ""))
            written = [x for each in blocks for x in (each if isinstance(each, list) else [each])]
            return [ToolCall(str(x["name"]), dict(x.get("arguments") or {})) for x in written]
        except ValueError, KeyError, TypeError:
            return []

    def result_message(self, call: ToolCall, text: str) -> Message:
        """Return the message that tells the model what came of a call."""
        if self.prompt:
            return {"role": "user", "content": f"<tool_response>{text}</tool_response>"}
        return {"role": "tool", "tool_call_id": call.id, "content": text}

    async def _post(self, body: dict[str, Any]) -> Message:
        headers = {"Authorization": f"Bearer {self.key}"} if self.key else {}
        url, patience = f"{self.url.rstrip('/')}/chat/completions", aiohttp.ClientTimeout(900)
        async with aiohttp.request("POST", url, json=body, headers=headers, timeout=patience) as r:
            if not r.ok:
                raise SystemExit(f"{url} answered {r.status}: {(await r.text())[:500]}")
            return (await r.json())["choices"][0]["message"]


def _function(tool: dict[str, Any]) -> dict[str, Any]:
    described = {"name": tool["name"], "description": tool["description"]}
    return {"type": "function", "function": described | {"parameters": tool["inputSchema"]}}


def _native(call: dict[str, Any]) -> ToolCall:
    function = call["function"]
    return ToolCall(function["name"], dict(json.loads(function["arguments"] or "{}")), call["id"])
