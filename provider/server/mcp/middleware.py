"""What happens around each request for a tool, resource or prompt."""

from functools import partial
from typing import Any

from fastmcp.server.dependencies import get_context
from fastmcp.server.middleware import CallNext, Middleware, MiddlewareContext
from fastmcp.tools import ToolResult

from ...host.interface import Json
from ..app.tools import PAGE_TOOL_NAMES, failure_for_page
from ..http.request_info import RequestInfo
from ..subscribers import ListName
from .components import ComponentProvider
from .failures import holding_slot, safe_failure, serving
from .slow_calls import SlowCalls
from .subscriptions import session_subscriber
from .tool_context import current_request

_LISTS: dict[str | None, ListName] = {"tools/list": "tools", "resources/list": "resources"}


class RequestMiddleware(Middleware):
    """Holds a request's slot, makes its failure safe, and notes which lists a client has seen."""

    def __init__(self, components: ComponentProvider, slow_calls: SlowCalls) -> None:
        self._slow_calls = slow_calls
        self._components = components

    async def on_call_tool(
        self, context: MiddlewareContext[Any], call_next: CallNext[Any, ToolResult]
    ) -> ToolResult:
        """Run the tool. FastMCP's own look-up would start a task group for every call."""
        request, name = current_request(), context.message.name
        work = partial(self._run_tool, request, name, context.message.arguments or {})
        if name in PAGE_TOOL_NAMES:
            return await work()
        try:
            return await self._slow_calls.answer(request, work)
        except Exception as error:  # noqa: BLE001
            return _failed(error, request, name, {})

    async def _run_tool(self, request: RequestInfo, name: str, arguments: Json) -> ToolResult:
        try:
            with holding_slot(request):
                return await self._components.find_tool(name).run(arguments)
        except Exception as error:  # noqa: BLE001
            return _failed(error, request, name, arguments)

    async def _serve(self, context: MiddlewareContext[Any], call_next: CallNext[Any, Any]) -> Any:
        request = current_request()
        with serving(request):
            result = await call_next(context)
        listing = _LISTS.get(context.method)
        if listing and (subscriber := session_subscriber(request, get_context().session)):
            subscriber.listed[listing] = [each.name for each in result]
        return result

    on_list_tools = on_list_resources = on_list_resource_templates = on_list_prompts = _serve
    on_read_resource = on_get_prompt = _serve


def _failed(error: Exception, request: RequestInfo, name: str, arguments: Json) -> ToolResult:
    """Return a failure as a result, since clients show the model only those."""
    failure, scrub = safe_failure(error, request), request.gate.reader(request.caller).scrub
    fields = None
    if name in PAGE_TOOL_NAMES:
        fields = failure_for_page(failure, scrub(str(failure)), arguments)
    return ToolResult(scrub(failure.render()), fields, is_error=True)
