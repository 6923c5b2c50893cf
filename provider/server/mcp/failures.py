"""The one place where failures become replies. No exception's text reaches a client or the log."""

import logging
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from fastmcp.exceptions import FastMCPError, McpError
from mcp.types import INTERNAL_ERROR, INVALID_PARAMS, ErrorData

from ...errors import ExecutionFailed, GatewayError, NotFoundOrForbidden
from ..http.request_info import RequestInfo

LOGGER = logging.getLogger(__name__)

_RESOURCE_NOT_FOUND = -32002  # folded into INVALID_PARAMS by protocol 2026-07-28


@contextmanager
def holding_slot(request: RequestInfo) -> Iterator[None]:
    """Hold the request's slot while its handler runs, even if the client hangs up."""
    request.is_handled = True
    if request.slot:
        request.slot.take()
    try:
        yield
    finally:
        if request.slot:
            request.slot.release()


@contextmanager
def serving(request: RequestInfo) -> Iterator[None]:
    """Hold the request's slot, and raise a failure as a JSON-RPC error."""
    try:
        with holding_slot(request):
            yield
    except Exception as error:  # noqa: BLE001
        failure, params = safe_failure(error, request), request.message.params or {}
        reply = ErrorData(
            code=_error_code(failure, request),
            message=request.gate.reader(request.caller).scrub(failure.render()),
            data={"uri": params["uri"]} if "uri" in params else None,
        )
        raise McpError.from_error_data(reply) from None


def safe_failure(error: BaseException, request: RequestInfo) -> GatewayError:
    """Return what a client may be told of an exception. An unforeseen one is logged by place."""
    if isinstance(error, FastMCPError) and error.__cause__:  # it wraps what a component raises
        error = error.__cause__
    if isinstance(error, GatewayError):
        return error
    frame = traceback.extract_tb(error.__traceback__)[-1]
    place = f"{Path(frame.filename).name}:{frame.lineno}"
    LOGGER.error("%s failed with %s at %s", request.message.method, type(error).__name__, place)
    return ExecutionFailed("The gateway hit an internal error. A retry is unlikely to help.")


def _error_code(failure: GatewayError, request: RequestInfo) -> int:
    if isinstance(failure, NotFoundOrForbidden) and request.session:
        return _RESOURCE_NOT_FOUND
    return INTERNAL_ERROR if failure.code.startswith("execution_") else INVALID_PARAMS
