"""Turn whatever went wrong into an error that is safe to show and says if a retry can help."""

import logging
import traceback

from ..errors import (
    ExecutionFailed,
    ExecutionTimeout,
    GatewayError,
    InvalidArguments,
    NotFoundOrForbidden,
)
from ..host.interface import HostError
from ..results.scrub import Scrubber

LOGGER = logging.getLogger(__name__)

_HOST_FAILURES: dict[str, tuple[type[GatewayError], str]] = {
    "invalid": (InvalidArguments, "Retrying helps only with other arguments."),
    "not_found": (NotFoundOrForbidden, "Retrying the same call will not help."),
    "forbidden": (NotFoundOrForbidden, "Retrying will not help."),
    "unavailable": (ExecutionFailed, "Retrying may help once it is available again."),
    "unsupported": (ExecutionFailed, "This is not supported here, so retrying will not help."),
    "failed": (ExecutionFailed, "Retrying the same call is unlikely to help."),
}


def explain(error: Exception, scrubber: Scrubber, *, changing: bool = False) -> GatewayError:
    """Return the error that the client is given.

    :param changing: A change was under way, so the client must not simply send it again.
    """
    if isinstance(error, GatewayError):
        return error
    if isinstance(error, HostError):
        kind, advice = _HOST_FAILURES[error.kind]
        return kind(f"Music Assistant: {scrubber.error(str(error)).rstrip('.')}. {advice}")
    if isinstance(error, TimeoutError):
        advice = (
            "It may have taken effect: check the state before sending it again."
            if changing
            else "Nothing was changed, and retrying may help."
        )
        return ExecutionTimeout(f"The command did not finish in time. {advice}")
    # The exception's text may hold an argument, so only its type and place are logged.
    place = traceback.extract_tb(error.__traceback__)[-1]
    LOGGER.error(
        "Internal error: %s in %s, line %s", type(error).__name__, place.name, place.lineno
    )
    return ExecutionFailed("The gateway failed on this call. Retrying is unlikely to help.")
