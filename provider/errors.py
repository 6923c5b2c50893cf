"""The failures that a caller may be told about. Anything else is reported without its text."""

from typing import ClassVar


class GatewayError(Exception):
    """A failure whose message is safe to show to the caller."""

    code: ClassVar[str]

    def render(self) -> str:
        """Return the one form in which clients see errors."""
        return f"[{self.code}] {self}"


class AuthenticationRequired(GatewayError):
    """The caller is unknown, or no longer valid."""

    code = "authentication_required"


class NotFoundOrForbidden(GatewayError):
    """The command or target does not exist, or is not this caller's to use."""

    code = "not_found_or_forbidden"


class InvalidArguments(GatewayError):
    """The call is at fault, and the message says how to mend it."""

    code = "invalid_arguments"


class ConfirmationRequired(GatewayError):
    """A person must agree, and could not be asked."""

    code = "confirmation_required"


class OperationCancelled(GatewayError):
    """A person refused, or what they agreed to no longer holds."""

    code = "operation_cancelled"


class CatalogChanged(GatewayError):
    """A cursor has outlived what it pointed into."""

    code = "catalog_changed"


class ExecutionTimeout(GatewayError):
    """The command did not finish in time."""

    code = "execution_timeout"


class ExecutionFailed(GatewayError):
    """The command ran and failed."""

    code = "execution_failed"


class ResponseTooLarge(GatewayError):
    """The result cannot be delivered, even in pages."""

    code = "response_too_large"
