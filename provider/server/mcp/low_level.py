"""The only use of the SDK's server below FastMCP's public API.

FastMCP has no hook for `resources/subscribe`, and its `subscriptions/listen` sends every client
the same notifications, whatever its token may read.
"""

import logging
from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from typing import Any

from fastmcp import FastMCP
from mcp import types

from ...host.interface import Json
from ..http.request_info import SCOPE_KEY, RequestInfo
from .failures import serving

LOGGER = logging.getLogger(__name__)

# It is given the SDK's request context and parsed parameters, and returns a result in wire form.
type MethodHandler = Callable[[RequestInfo, Any, Any], Awaitable[Json]]

# The parameter and result models of each method.
_MODELS: dict[str, tuple[Any, Any]] = {
    "resources/subscribe": (types.SubscribeRequestParams, types.EmptyResult),
    "resources/unsubscribe": (types.UnsubscribeRequestParams, types.EmptyResult),
    "subscriptions/listen": (
        types.SubscriptionsListenRequestParams,
        types.SubscriptionsListenResult,
    ),
}


def add_handlers(server: FastMCP, handlers: Mapping[str, MethodHandler]) -> None:
    """Serve these methods. If a later FastMCP hides the SDK's server, the rest still works."""
    core: Any = getattr(server, "_mcp_server", None)
    if not hasattr(core, "add_request_handler"):
        LOGGER.warning("This version of FastMCP allows no resource subscriptions")
        return
    for method, handler in handlers.items():
        params_model, result_model = _MODELS[method]
        core.add_request_handler(method, params_model, partial(_run_handler, handler, result_model))


async def _run_handler(handler: MethodHandler, result_model: Any, context: Any, params: Any) -> Any:
    request = context.request.scope[SCOPE_KEY]
    with serving(request):
        result = await handler(request, context, params)
    return result_model.model_validate(result)
