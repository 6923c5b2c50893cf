"""What a tool is, and what it gets to work with."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from fastmcp.server.dependencies import get_context, get_http_request
from fastmcp.tools import Tool, ToolResult
from mcp.types import TextContent, ToolAnnotations

from ...errors import ConfirmationRequired, OperationCancelled
from ...gate.call import Call
from ...gate.confirm.channel import AnswerComesLater, ApprovalNeeded
from ...gate.gate import Gate
from ...host.interface import Json
from ...identity.caller import Caller
from ..http.request_info import SCOPE_KEY, RequestInfo
from .channel import LinkComesFirst, McpChannel, input_required

_APPROVAL_POLL = 0.25
_PROGRESS_INTERVAL = 5.0


@dataclass(frozen=True, slots=True)
class ToolContext:
    """One tool call: this request's caller, the gate, and the channel for confirmations."""

    caller: Caller
    gate: Gate
    channel: McpChannel

    async def call(self, call: Call) -> str:
        """Take a call through the gate, and return a page of its result as JSON text."""
        return await self._confirmed(lambda caller: self.gate.call(caller, call, self.channel))

    async def run(self, command: str, arguments: Json) -> Json:
        """Take a change through the gate, and return its result as data."""
        return await self._confirmed(
            lambda caller: self.gate.run(caller, command, arguments, self.channel)
        )

    async def _confirmed[T](self, attempt: Callable[[Caller], Awaitable[T]]) -> T:
        """Make a call, falling back on the approval page where a form gives no answer."""
        could_ask = self.channel.can_ask
        try:
            return await attempt(self.caller)
        except ApprovalNeeded as approval:
            if not self.channel.can_open_links:
                raise
            if not await self.channel.open_link(approval):
                raise OperationCancelled("The user declined. Nothing was changed.") from None
            await self._wait_for(approval)
            await self.channel.close_link(approval)
        except ConfirmationRequired:
            if self.channel.can_ask == could_ask:
                raise
            return await self._confirmed(attempt)
        return await attempt(await self.gate.identifier.again(self.caller))

    async def _wait_for(self, approval: ApprovalNeeded) -> None:
        """Wait until the approval is answered or has expired."""
        started = reported = time.monotonic()
        waiting_for = self.gate.confirmations.waiting_for
        while any(each.id == approval.approval_id for each in waiting_for(self.caller.user.id)):
            await asyncio.sleep(_APPROVAL_POLL)
            if (now := time.monotonic()) - reported >= _PROGRESS_INTERVAL:
                reported = now
                await self.channel.progress(now - started, "Waiting for approval")


class OwnMeta:
    """Leaves out the empty tags that FastMCP lists with each component, since they cost tokens."""

    def get_meta(self) -> Any:
        """Return only the `_meta` that was given."""
        return vars(self)["meta"]


class GatewayTool(OwnMeta, Tool):
    """A tool with a hand-written schema. Its handler raises a GatewayError to fail."""

    handler: Callable[[ToolContext, dict[str, Json]], Awaitable[str | ToolResult]]

    async def run(self, arguments: dict[str, Json]) -> ToolResult:
        """Run the handler as the caller of this request."""
        request = current_request()
        context = ToolContext(request.caller, request.gate, McpChannel(request, get_context()))
        try:
            result = await self.handler(context, arguments)
        except (AnswerComesLater, LinkComesFirst) as pause:
            return input_required(pause)
        if not isinstance(result, str):
            return result  # for the App's page, which no model reads
        notice = request.gate.identifier.expiry_notice(request.caller)
        return ToolResult(
            [TextContent(type="text", text=each) for each in (result, notice) if each]
        )


def hints(wire_form: dict[str, bool]) -> ToolAnnotations:
    """Build a tool's annotations from their wire form."""
    return ToolAnnotations.model_validate(wire_form)


def current_request() -> RequestInfo:
    """Return what the transport knows of the request that FastMCP is serving."""
    request: RequestInfo = get_http_request().scope[SCOPE_KEY]
    return request
