"""What the authorization and token endpoints share: parameters, resources and codes."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from urllib.parse import parse_qsl

from aiohttp import web
from mcp.server.auth.errors import stringify_pydantic_error
from pydantic import BaseModel, ValidationError

from ...settings.addresses import parse_base_url
from ..http import RequestRefused, read_body
from ..site import Site
from .client_metadata import OAuthClient


@dataclass(frozen=True, slots=True)
class ConsentRequest:
    """A checked authorization request."""

    client: OAuthClient
    redirect_uri: str
    redirect_was_named: bool
    state: str | None
    challenge: str  # empty only for a client from the wizard
    issuer: str


@dataclass(slots=True)
class AuthorizationCode:
    """A user's consent, until the client collects its tokens."""

    consent: ConsentRequest
    user_id: str
    password_stamp: str = field(repr=False)
    chosen: str | None  # the connection that the user said is signing in again
    uses: int = 0
    token_id: str | None = None


@dataclass(frozen=True, slots=True)
class OAuthParameters:
    """A request's parameters. Only `resource` may be repeated, and an empty one is absent."""

    single: dict[str, str]
    resources: list[str]

    @classmethod
    def of(cls, pairs: Iterable[tuple[str, str]]) -> OAuthParameters:
        """Read a query or a form."""
        given = [(name, value) for name, value in pairs if value]
        single = [pair for pair in given if pair[0] != "resource"]
        if len(dict(single)) < len(single):
            raise RequestRefused(400, "A parameter was sent more than once.")
        return cls(dict(single), [value for name, value in given if name == "resource"])

    @classmethod
    async def of_form(cls, request: web.Request) -> OAuthParameters:
        """Read a request's body."""
        if request.content_type != "application/x-www-form-urlencoded":
            raise RequestRefused(400, "The request must be application/x-www-form-urlencoded.")
        return cls.of(parse_qsl((await read_body(request)).decode(errors="replace")))

    def parse[M: BaseModel](self, model: type[M], **defaults: str) -> M:
        """Validate the parameters with one of the SDK's models."""
        try:
            return model.model_validate(defaults | self.single)
        except ValidationError as error:
            raise RequestRefused(400, stringify_pydantic_error(error)) from None

    def require_our_resource(self, site: Site, request: web.Request, *also: str) -> None:
        """Refuse to issue a token that is meant for another server (RFC 8707)."""
        ours = {site.endpoint(request), *site.endpoints(request), *also}
        if not {_canonical(each) for each in self.resources} <= {_canonical(url) for url in ours}:
            message = f"Tokens are issued only for the resource {site.endpoint(request)}."
            raise RequestRefused(400, message, "invalid_target")


def _canonical(url: str) -> str:
    try:
        return parse_base_url(url)
    except ValueError:
        return url
