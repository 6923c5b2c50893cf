"""One command, for the stand-in's own two transports.

Music Assistant has no such function, so a plugin must not import it.
"""

import inspect
from typing import TYPE_CHECKING, Any

from music_assistant_models.auth import User
from music_assistant_models.errors import (
    AuthenticationRequired,
    InsufficientPermissions,
    InvalidCommand,
    InvalidDataError,
)

from ...helpers.api import parse_arguments, run_api_command
from ...helpers.json import json_dumps
from .helpers.api_output import api_output_context
from .helpers.auth_middleware import (
    has_scope,
    resolve_command_impersonation,
    set_current_token,
    set_current_user,
    set_impersonated_user,
)

if TYPE_CHECKING:
    from ...mass import MusicAssistant


async def dispatch(
    mass: MusicAssistant, command: str, args: dict[str, Any], user: User | None, token: str | None
) -> Any:
    """Check the caller's scope, which no target repeats, and run the command."""
    if (handler := mass.command_handlers.get(command)) is None:
        raise InvalidCommand(f"Invalid Command: {command}")
    if handler.authenticated and user is None:
        raise AuthenticationRequired("Authentication required")
    set_current_user(user)
    set_current_token(token)
    set_impersonated_user(None)
    if handler.required_scope and not (user and has_scope(user, handler.required_scope)):
        raise InsufficientPermissions(f"This requires the {handler.required_scope_label} scope")
    if handler.allow_impersonation:
        set_impersonated_user(await resolve_command_impersonation(mass, args))
    try:
        arguments = parse_arguments(handler.signature, handler.type_hints, args)
    except (LookupError, TypeError, ValueError) as error:
        raise InvalidDataError(str(error)) from error
    result = run_api_command(mass, handler, arguments)
    if inspect.isasyncgen(result):
        return [item async for item in result]
    return await result if inspect.iscoroutine(result) else result


def serialize(mass: MusicAssistant, data: Any) -> str:
    """Serialize a reply or an event for an API client."""
    with api_output_context(mass, None):
        return json_dumps(data)
