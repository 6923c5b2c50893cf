"""What outlives a call, and is shared by all."""

import asyncio
import socket
from collections.abc import Awaitable, Callable
from typing import cast

from ..catalog.catalog import Catalog
from ..host.interface import Host
from ..identity.identifier import Identifier
from ..names.index import NameIndex
from ..policy.own_commands import OwnCommand
from ..results.scrub import Scrubber
from .audit import Audit
from .limits import GateLimits
from .own import Recorder

type Resolver = Callable[[str], Awaitable[list[str]]]


async def resolve_by_dns(host: str) -> list[str]:
    """Return a host's addresses. One that has none is left for MA to report."""
    try:
        found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except OSError, UnicodeError:
        return []
    return [cast("str", address[0]) for *_, address in found]


class GateServices:
    """The gate's long-lived parts. A call reaches them through its `CallContext`."""

    def __init__(
        self,
        host: Host,
        identifier: Identifier,
        recorder: Recorder | None,
        limits: GateLimits,
        resolve: Resolver,
    ) -> None:
        self.host = host
        self.identifier = identifier
        self.recorder = recorder
        self.limits = limits
        self.resolve = resolve
        self.catalog = Catalog(host.registry)
        self.audit = Audit()
        self.names = NameIndex(host.home)
        self.own_commands: dict[str, OwnCommand] = {}
        self._secrets: frozenset[str] = frozenset()
        self._scrubber = Scrubber(self._secrets)

    @property
    def scrubber(self) -> Scrubber:
        """Removes the secrets that MA holds now."""
        if (secrets := self.host.home.secrets()) is not self._secrets:
            self._secrets, self._scrubber = secrets, Scrubber(secrets)
        return self._scrubber
