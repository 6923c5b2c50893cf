"""MA's errors as ours, and ours as MA's."""

from typing import Literal

from music_assistant_models import errors as native

from .. import errors
from .interface import HostError

type _Kind = Literal["invalid", "not_found", "forbidden", "unavailable", "unsupported"]

_KINDS: dict[_Kind, tuple[type[Exception], ...]] = {
    "invalid": (native.InvalidDataError, native.InvalidProviderURI, native.InvalidProviderID),
    "not_found": (native.MediaNotFoundError,),
    "forbidden": (native.InsufficientPermissions, native.AuthenticationRequired),
    "unavailable": (
        native.ProviderUnavailableError,
        native.PlayerUnavailableError,
        native.ResourceTemporarilyUnavailable,
        native.ActionUnavailable,
        native.RetriesExhausted,
        native.ResourceBusyError,
    ),
    "unsupported": (native.UnsupportedFeaturedException,),
}
_NATIVE: dict[type[errors.GatewayError], type[native.MusicAssistantError]] = {
    errors.AuthenticationRequired: native.AuthenticationRequired,
    errors.NotFoundOrForbidden: native.InsufficientPermissions,
    errors.ConfirmationRequired: native.InsufficientPermissions,
    errors.InvalidArguments: native.InvalidDataError,
}


def host_error(error: Exception) -> HostError:
    """Classify a failure. Only MA's own errors are written for users, so only they keep a text."""
    if isinstance(error, HostError):
        return error
    name = type(error).__name__
    if not isinstance(error, native.MusicAssistantError):
        cause = ", so an id or a key may not exist" if isinstance(error, LookupError) else ""
        return HostError("failed", f"The command raised {name}{cause}.")
    for kind, types in _KINDS.items():
        if isinstance(error, types):
            return HostError(kind, str(error) or name)
    return HostError("failed", str(error) or name)


def native_error(error: errors.GatewayError, message: str) -> native.MusicAssistantError:
    """Return the error under which MA's own API reports one of ours."""
    kinds = (kind for ours, kind in _NATIVE.items() if isinstance(error, ours))
    converted = next(kinds, native.MusicAssistantError)(message)
    # MA would replace the message with the translation of the error's type.
    converted.translation_key = None
    return converted
