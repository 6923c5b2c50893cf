"""Client metadata documents: a client id that is the URL of the client's description.

A stranger chooses that URL, so the fetch must not reach into the home network.
"""

import asyncio
import socket
import ssl
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from urllib.parse import urlsplit

import aiohttp
import orjson
from aiohttp.abc import AbstractResolver, ResolveResult

from ..http import RequestRefused
from ..network import is_public_address
from .client_metadata import OAuthClient, read_metadata
from .redirects import redirect_fault

MAX_BYTES = 16 * 1024
TIMEOUT = 5.0


def is_document_id(client_id: str) -> bool:
    """Say whether a client id names a document. The ids that we issue have no colon."""
    return ":" in client_id


async def _resolve(host: str) -> Sequence[str]:
    found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return [str(each[4][0]) for each in found]


@dataclass(frozen=True, slots=True)
class ClientDocuments:
    """Fetches from public HTTPS addresses only, without redirects, bounded in size and time."""

    resolve: Callable[[str], Awaitable[Sequence[str]]] = _resolve
    is_public: Callable[[str], bool] = is_public_address
    tls: ssl.SSLContext | bool = True
    timeout: float = TIMEOUT

    async def client_at(self, url: str) -> OAuthClient:
        """Return the client that the document at this URL describes."""
        if redirect_fault(url) or not url.startswith("https://") or not _has_plain_path(url):
            raise _refusal("must be at an HTTPS address with a path")
        try:
            async with asyncio.timeout(self.timeout):
                document = orjson.loads(await self._fetch(url))
        except TimeoutError:
            raise _refusal("did not arrive in time") from None
        except aiohttp.ClientError, OSError:
            raise _refusal("could not be fetched") from None
        except orjson.JSONDecodeError:
            raise _refusal("is not JSON") from None
        if not isinstance(document, dict) or document.get("client_id") != url:
            raise _refusal("does not give its own address as client_id")
        if str(document.get("token_endpoint_auth_method")).startswith("client_secret"):
            raise _refusal("asks for a client secret, which such a client cannot have")
        return OAuthClient(url, *read_metadata(document))

    async def _fetch(self, url: str) -> bytes:
        try:
            addresses = await self.resolve(urlsplit(url).hostname or "")
        except OSError, UnicodeError:
            addresses = []
        # The same error for an unknown and a private name, so that it cannot probe the home's DNS.
        if not addresses or not all(map(self.is_public, addresses)):
            raise _refusal("is not at a public address")
        connector = aiohttp.TCPConnector(resolver=_Pinned(addresses), ssl=self.tls)
        headers = {"Accept": "application/json", "Accept-Encoding": "identity"}
        async with (
            aiohttp.ClientSession(connector=connector, auto_decompress=False) as session,
            session.get(url, headers=headers, allow_redirects=False) as response,
        ):
            if response.status != 200:
                raise _refusal(f"was answered with status {response.status}")
            try:
                await response.content.readexactly(MAX_BYTES + 1)
            except asyncio.IncompleteReadError as ended:
                return ended.partial
        raise _refusal(f"is larger than {MAX_BYTES // 1024} KiB")


class _Pinned(AbstractResolver):
    """Answers with the addresses that were checked, whatever DNS would say by now."""

    def __init__(self, addresses: Sequence[str]) -> None:
        self._addresses = addresses

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        return [
            ResolveResult(
                hostname=host,
                host=address,
                port=port,
                family=socket.AF_INET6 if ":" in address else socket.AF_INET,
                proto=0,
                flags=socket.AI_NUMERICHOST,
            )
            for address in self._addresses
        ]

    async def close(self) -> None:
        pass


def _has_plain_path(url: str) -> bool:
    path = urlsplit(url).path
    return bool(path.strip("/")) and not {".", ".."} & set(path.split("/"))


def _refusal(fault: str) -> RequestRefused:
    return RequestRefused(400, f"The client's metadata document {fault}.", "invalid_client")
