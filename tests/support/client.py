"""FastMCP's own client, with results in their wire form."""

import json
import re

import fastmcp
from fastmcp.client.elicitation import ElicitResult
from fastmcp.client.transports import StreamableHttpTransport

HANDSHAKE, STATELESS = "handshake", "2026-07-28"


class ToolFailed(AssertionError):
    """A tool's result was an error, `[code] message`."""

    def __init__(self, text):
        super().__init__(text)
        self.text = text
        match = re.fullmatch(r"\[([a-z_]+)\] (.*)", text, re.DOTALL)
        self.code, self.message = match.groups() if match else (None, text)


def wire(model):
    return model.model_dump(mode="json", by_alias=True, exclude_none=True)


class Client:
    """One connected MCP client. `mcp` is FastMCP's, for anything that is not here.

    :param confirm: None for a client that cannot ask; True or False for its user's answer; or an
        async function from the question's text to the answer.
    """

    def __init__(self, url, token, *, era=None, confirm=None, headers=None):
        self.token = token
        self.era = era or STATELESS
        self.questions = []
        self.notifications = []
        self.progress = []
        self._confirm = confirm
        bearer = {"Authorization": f"Bearer {token}"} if token else {}
        mode = "legacy" if self.era == HANDSHAKE else "auto"
        self.mcp = fastmcp.Client(
            StreamableHttpTransport(url, headers=bearer | (headers or {})),
            elicitation_handler=None if confirm is None else self._answer,
            message_handler=self._note,
            progress_handler=self._note_progress,
            mode=mode,
        )

    async def __aenter__(self):
        await self.mcp.__aenter__()
        return self

    async def __aexit__(self, *_):
        await self.mcp.close()

    async def call(self, command, arguments=None, **options):
        """Run a command through `call_tool`, and return the whole envelope."""
        return await self.tool("call_tool", name=command, arguments=arguments or {}, **options)

    async def data(self, command, /, **arguments):
        """Run a command, and return the envelope's `data`."""
        return (await self.call(command, arguments))["data"]

    async def refusal(self, command, arguments=None, **options):
        """Run a command that must fail, and return the failure."""
        return await self.tool_refusal(
            "call_tool", name=command, arguments=arguments or {}, **options
        )

    async def search(self, query=None, **options):
        return await self.tool("search_tools", query=query, **options)

    async def schema(self, command):
        return await self.tool("get_tool_schema", tool_name=command)

    async def tool(self, tool, /, **arguments):
        return json.loads(await self.text(tool, **arguments))

    async def tool_refusal(self, tool, /, **arguments):
        try:
            text = await self.text(tool, **arguments)
        except ToolFailed as failure:
            return failure
        raise AssertionError(f"{tool} did not fail: {text[:500]}")

    async def text(self, tool, /, **arguments):
        result = await self.result(tool, **arguments)
        if result.get("isError"):
            raise ToolFailed(result["content"][0]["text"])
        return result["content"][0]["text"]

    async def result(self, tool, /, **arguments):
        return wire(await self.mcp.call_tool_mcp(tool, arguments))

    async def tools(self):
        return {tool.name: wire(tool) for tool in await self.mcp.list_tools()}

    async def read(self, uri):
        return json.loads((await self.mcp.read_resource(uri))[0].text)

    def heard(self, method):
        """Return the parameters of each notification of one kind."""
        return [each.get("params") for each in self.notifications if each["method"] == method]

    async def _answer(self, message, response_type, params, context):
        self.questions.append(wire(params))
        agreed = await self._confirm(message) if callable(self._confirm) else self._confirm
        if not agreed:
            return ElicitResult(action="decline")
        return ElicitResult(action="accept", content={"confirm": True})

    async def _note(self, message):
        if hasattr(message, "model_dump"):
            self.notifications.append(wire(message))

    async def _note_progress(self, progress, total, message):
        self.progress.append((progress, message))
