"""Values and failures that every part of the interface shares."""

from collections.abc import Callable
from typing import Any, Literal

type Json = Any


type Remove = Callable[[], None]


class UnsupportedHost(Exception):
    """This MA lacks something that the plugin's safety depends on."""


class NameTaken(Exception):
    """Another provider holds this route or command name."""


class HostError(Exception):
    """A command failed inside MA. The message is MA's own, and may hold secrets or paths."""

    def __init__(
        self,
        kind: Literal["invalid", "not_found", "forbidden", "unavailable", "unsupported", "failed"],
        message: str,
    ) -> None:
        super().__init__(message)
        self.kind = kind
