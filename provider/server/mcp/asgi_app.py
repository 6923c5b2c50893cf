"""Builds the FastMCP server and its Streamable HTTP app."""

from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from importlib import import_module

from fastmcp import FastMCP
from mcp.server.auth.middleware.auth_context import AuthContextMiddleware
from starlette.applications import Starlette
from starlette.middleware import Middleware

from ..version import VERSION
from .completions import complete
from .components import ComponentProvider
from .low_level import MethodHandler, add_handlers
from .middleware import RequestMiddleware
from .slow_calls import SlowCalls
from .tools import INSTRUCTIONS

# The start or the first request would import these on MA's event loop. FastMCP may drop any.
_IMPORTED_LATE = (
    "anyio._backends._asyncio",
    "fastmcp.server.context",
    "fastmcp.server.providers.prefab_payload",
    "fastmcp.server.providers.prefab_synthesis",
    "fastmcp.server.sessions",
    "fastmcp.server.transforms.catalog",
    "key_value.aio.adapters.pydantic",
    "key_value.aio.stores.memory",
)


def build_app(
    components: ComponentProvider, slow_calls: SlowCalls, handlers: Mapping[str, MethodHandler]
) -> Starlette:
    """Return the ASGI app. FastMCP imports much here on first use, so call this in a thread.

    Every option that a FASTMCP_* variable could otherwise change is given.
    """
    for module in _IMPORTED_LATE:
        with suppress(ImportError):
            import_module(module)
    server = FastMCP(
        "music-assistant",
        INSTRUCTIONS,
        version=VERSION,
        providers=[components],
        middleware=[RequestMiddleware(components, slow_calls)],
        mask_error_details=True,
        strict_input_validation=False,  # the tools read what small models really send
        dereference_schemas=False,  # they have no $ref
    )
    server.provider_error_strategy = "raise"  # or a failure would look like an empty list
    server.add_completion_handler(partial(complete, components))
    add_handlers(server, handlers)
    return server.http_app(
        path="/",
        middleware=[Middleware(AuthContextMiddleware)],
        json_response=False,  # a handshake client's confirmation travels on the reply's stream
        stateless_http=False,
        host_origin_protection=False,  # the transport checks Origin
    )
