"""The requests that the pages and an OAuth client make, without a browser."""

import base64
import hashlib
import json
import secrets
from dataclasses import dataclass
from urllib.parse import urljoin

from yarl import URL

CALLBACK = "http://127.0.0.1:1/callback"  # never requested


@dataclass(frozen=True)
class Answer:
    status: int
    headers: dict
    text: str

    @property
    def json(self):
        return json.loads(self.text)

    @property
    def error(self):
        return self.status, self.json["error"]


class Visitor:
    """One browser on the pages of the endpoint at `url`."""

    def __init__(self, http, url, headers=None):
        self.http = http
        self.url = url
        self.headers = headers or {}
        self.session = None

    async def send(self, method, path, headers=None, **options):
        async with self.http.request(
            method,
            self.url + path if path.startswith("/") else path,
            headers=self.headers | (headers or {}),
            allow_redirects=False,
            **options,
        ) as response:
            return Answer(response.status, response.headers, await response.text())

    async def post(self, path, /, **fields):
        body = {"session_token": self.session} | fields
        return await self.send("POST", f"/connect/{path}", json=body)

    async def ok(self, path, /, **fields):
        answer = await self.post(path, **fields)
        assert answer.status == 200, answer.text
        return answer.json

    async def enter(self, path, /, **fields):
        self.session = (await self.ok(path, **fields))["session_token"]
        return self

    async def sign_in(self, username, password):
        return await self.enter("login", username=username, password=password)

    async def consent(self, authorize_url, *, approved=True):
        """Follow a client's link, answer, and return the query that the client gets back."""
        request_id = await self.consent_id(authorize_url)
        answer = await self.ok("consent/answer", id=request_id, approved=approved)
        return URL(answer["redirect"]).query

    async def consent_id(self, authorize_url):
        answer = await self.send("GET", authorize_url)
        assert answer.status == 302, answer.text
        page = URL(urljoin(authorize_url, answer.headers["Location"]))
        assert page.path.endswith("/connect/consent"), page
        return page.query["id"]


class App:
    """A hand-driven OAuth client, which can also get things wrong."""

    def __init__(self, visitor, client_id, secret=None, redirect_uri=CALLBACK):
        self.visitor = visitor
        self.id = client_id
        self.secret = secret
        self.redirect_uri = redirect_uri
        self.verifier = secrets.token_urlsafe(48)

    @classmethod
    async def register(cls, visitor, name="Test App", redirect_uri=CALLBACK, method="none"):
        metadata = {
            "client_name": name,
            "redirect_uris": [redirect_uri],
            "token_endpoint_auth_method": method,
        }
        answer = await visitor.send("POST", "/oauth/register", json=metadata)
        assert answer.status == 201, answer.text
        return cls(
            visitor, answer.json["client_id"], answer.json.get("client_secret"), redirect_uri
        )

    def authorize_url(self, **changes):
        challenge = base64.urlsafe_b64encode(hashlib.sha256(self.verifier.encode()).digest())
        query = {
            "response_type": "code",
            "client_id": self.id,
            "redirect_uri": self.redirect_uri,
            "code_challenge": challenge.decode().rstrip("="),
            "code_challenge_method": "S256",
            "state": "a state & more",
        }
        return str(URL(f"{self.visitor.url}/oauth/authorize").with_query(_given(query | changes)))

    async def code(self, **changes):
        return (await self.visitor.consent(self.authorize_url(**changes)))["code"]

    async def redeem(self, code, **changes):
        form = {"code": code, "code_verifier": self.verifier, "redirect_uri": self.redirect_uri}
        return await self.form("token", **{"grant_type": "authorization_code"} | form | changes)

    async def tokens(self):
        answer = await self.redeem(await self.code())
        assert answer.status == 200, answer.text
        return answer.json

    async def refresh(self, token, **changes):
        return await self.form("token", grant_type="refresh_token", refresh_token=token, **changes)

    async def form(self, endpoint, headers=None, **fields):
        form = _given({"client_id": self.id, "client_secret": self.secret} | fields)
        return await self.visitor.send("POST", f"/oauth/{endpoint}", headers, data=form)


async def member(ma, role="user", *, user=None):
    """Return a user, by default a new one, and a visitor who is signed in as them."""
    user = user or await ma.user(role)
    return user, await Visitor(ma.http, ma.access.url).sign_in(user["username"], user["password"])


async def token_names(ma, user):
    return sorted(row["name"] for row in await ma.api("auth/tokens", user_id=user["user_id"]))


async def is_accepted(ma, bearer, url=None):
    """Say whether the endpoint lets this bearer in."""
    headers = {"Authorization": f"Bearer {bearer}"}
    async with ma.http.post(url or ma.access.url, headers=headers, json={}) as response:
        assert response.status not in (403, 404) and response.status < 500
        return response.status != 401


async def press_wizard_button(ma, token=None):
    """Return the link that the button in the settings gives to a token's owner."""
    token = token or ma.access.admin_token
    target = {"instance_id": await ma.instance_id(), "action": "open_connect"}
    return (await ma.api_as(token, "config/providers/invoke_action", **target))["open_url"]


async def doomed_playlist(ma, name):
    """Create a playlist, and return the call that deletes it and a check that it is there."""
    playlist = await ma.api("music/playlists/create_playlist", name=name)
    arguments = {"item_id": playlist["item_id"]}

    async def exists():
        return playlist["item_id"] in [
            row["item_id"] for row in await ma.library("playlists", limit=500)
        ]

    return ("music/playlists/remove", arguments), exists


def _given(fields):
    return {name: value for name, value in fields.items() if value is not None}
