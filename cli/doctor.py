"""Check an endpoint as a client would, with the token in MA_MCP_TOKEN, and say what to mend."""

import argparse
import asyncio
import json
import os
import re
from collections.abc import Awaitable, Callable
from typing import NamedTuple

import aiohttp
from yarl import URL

from .common import CommandFailed
from .probe import HANDSHAKE, STATELESS, Probe, Reply

DEFAULT_MOUNT = "/mcp/v1"
TIMEOUT = 10
_SELF_TEST_TIMEOUT = 8  # the plugin gives its checks 6 s
_METADATA = "/.well-known/oauth-protected-resource"
_STRANGER = "https://stranger.invalid"
# One command for each thing that people expect of a client.
_ABILITIES = {
    "search": "music/search",
    "play": "player_queues/play_media",
    "set volume": "players/cmd/volume_set",
    "edit playlists": "music/playlists/add_playlist_tracks",
    "delete": "music/library/remove_item",
    "read logs": "fastmcp/debug/tail_log",
    "change settings": "config/players/save",
}
_MODES = {"allow": "May", "confirm": "Must ask to", "deny": "May not"}


class Finding(NamedTuple):
    """What one check saw. A remedy makes it a warning."""

    seen: str
    remedy: str = ""


class Fault(Exception):
    """A check failed. The arguments are those of a `Finding`."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the arguments."""
    parser.add_argument(
        "url", type=_endpoint, help=f"such as http://192.168.1.5:8095{DEFAULT_MOUNT}"
    )
    parser.add_argument("--origin", type=_origin, help="of a web page that must be able to call")
    parser.add_argument(
        "--self-test",
        action="store_true",
        help="have the plugin check its Music Assistant instead; needs an admin's own MA token",
    )


def run(arguments: argparse.Namespace) -> int:
    """Print one line for each check. Return 1 if any failed."""
    token = re.sub(r"(?i)^(authorization:\s*)?bearer\s+", "", _unquoted(os.getenv("MA_MCP_TOKEN")))
    if not re.fullmatch(r"[!-~]*", token):
        raise CommandFailed("MA_MCP_TOKEN holds a space, line break or accent; copy it again")
    if arguments.self_test:
        return asyncio.run(_self_test(arguments.url, token))
    print(f"Checking {arguments.url}\n")
    return 0 if asyncio.run(_examine(arguments.url, token, arguments.origin)) else 1


async def _self_test(url: str, token: str) -> int:
    """Print only the plugin's report, which names no address."""
    advice = (
        "Put an admin's long-lived token, from their profile in Music Assistant, in MA_MCP_TOKEN."
    )
    if not token:
        raise CommandFailed(f"The self-test needs a token. {advice}")
    async with aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(_SELF_TEST_TIMEOUT)) as http:
        try:
            reply = await Probe(http, url, token).command("mcp_gateway/self_test")
        except (aiohttp.ClientError, TimeoutError) as error:
            raise CommandFailed(" ".join(_network_fault(error, _SELF_TEST_TIMEOUT))) from error
    if reply.status in (401, 403):
        raise CommandFailed(f"The token is refused. {advice} One from the wizard does not work.")
    if reply.status != 200 or "lines" not in reply.body:
        raise CommandFailed(
            f"HTTP {reply.status}, and no report. Use Music Assistant's own address, and check in "
            "its settings that MCP Gateway is loaded and up to date. If it refused to load, the "
            "reason is shown there."
        )
    print(*map(_printable, reply.body["lines"]), sep="\n")
    return 1 if reply.body["failures"] else 0


async def _examine(url: str, token: str, origin: str | None) -> bool:
    async with aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(TIMEOUT)) as http:
        probe = Probe(http, url, token)
        # Each check, with the one that must pass before it.
        checks: dict[str, tuple[str | None, Callable[[], Awaitable[Finding]]]] = {
            "Reachable": (None, lambda: _reachable(probe)),
            "Token": ("Reachable", lambda: _authenticated(probe)),
            "Origin": ("Reachable", lambda: _origins(probe, origin)),
            "Protocol": ("Token", lambda: _eras(probe)),
            "Policy": ("Protocol", lambda: _policy(probe)),
        }
        passed: set[str | None] = {None}
        for name, (after, check) in checks.items():
            if after not in passed:
                _show("skip", name, Finding("Mend the failure above first."))
                continue
            try:
                finding = await check()
            except Fault as fault:
                _show("FAIL", name, Finding(*fault.args))
            except (aiohttp.ClientError, TimeoutError) as error:
                _show("FAIL", name, _network_fault(error, TIMEOUT))
            else:
                _show("warn" if finding.remedy else "ok", name, finding)
                passed.add(name)
        if "Policy" in passed:
            await probe.close()
    return passed >= checks.keys()


async def _reachable(probe: Probe) -> Finding:
    reply = await probe.knock()
    if "jsonrpc" not in reply.body or reply.status == 404:
        raise _not_the_endpoint(reply)
    if reply.status != 401:
        return Finding("An MCP endpoint answers.")
    url = URL(probe.url)
    resource = (await probe.get(str(url.with_path(_METADATA + url.path)))).body.get("resource")
    if resource == probe.url:
        return Finding("An MCP endpoint answers, and offers OAuth under this address.")
    if resource is None:
        return Finding(
            "An MCP endpoint answers, but its OAuth metadata does not.",
            "Clients with a token work. For those that sign in, have the proxy pass /.well-known/.",
        )
    return Finding(
        f"An MCP endpoint answers, but takes its address to be {resource}.",
        "For sign-in and approval links, put the public address in connect_external_url.",
    )


def _not_the_endpoint(reply: Reply) -> Fault:
    if location := reply.headers.get("Location"):
        remedy = "Use that address. If it is a proxy's login page, exempt the endpoint from it."
        return Fault(f"It redirects to {location}.", remedy)
    if "jsonrpc" in reply.body:
        return Fault("The plugin runs, at another path.", reply.error)
    if reply.status >= 500:
        remedy = "Check that Music Assistant runs, and that the proxy can reach it."
    elif reply.status in (401, 403):
        remedy = "Something in front of Music Assistant wants a login. Use its own port, 8095."
    else:
        remedy = (
            "Add MCP Gateway in Music Assistant's settings. Its page there shows the address, "
            "and an alert if another plugin holds the path."
        )
    return Fault(f"HTTP {reply.status}, from something that is not the plugin.", remedy)


async def _authenticated(probe: Probe) -> Finding:
    reply = await probe.initialize()
    wizard = f"Make one at {probe.url}/connect, and put it in MA_MCP_TOKEN."
    if reply.status == 401 and not probe.token:
        raise Fault("A token is needed, and MA_MCP_TOKEN is not set.", wizard)
    if reply.status == 401:
        proxy = "If the token is new, check that a proxy passes the Authorization header."
        raise Fault(f"Refused: {reply.error}", f"{wizard} {proxy}")
    if "result" not in reply.body:
        raise Fault(f"Refused: {reply.error}", "Try again, then read Music Assistant's log.")
    if probe.token:
        return Finding("Accepted.")
    return Finding("None is needed.", "Anyone who reaches this address can call: see require_auth.")


async def _origins(probe: Probe, origin: str | None) -> Finding:
    if (await probe.knock({"Origin": _STRANGER})).status != 403:
        raise Fault("Any web page may call.", "Have the proxy pass the Origin header unchanged.")
    if origin is None:
        return Finding("Unlisted web pages are refused.")
    if (await probe.preflight(origin)).headers.get("Access-Control-Allow-Origin") != origin:
        raise Fault(f"{origin} may not call.", "Add it to extra_allowed_origins in the settings.")
    return Finding(f"{origin} may call, and unlisted web pages are refused.")


async def _eras(probe: Probe) -> Finding:
    if "result" not in (reply := await probe.tool("search_tools", limit=1)).body:
        raise Fault(f"The session broke: {reply.error}", "Have the proxy pass every Mcp-* header.")
    if "result" in (await probe.discover()).body:
        return Finding(f"Both {HANDSHAKE}, with a session, and {STATELESS}.")
    return Finding(
        f"{HANDSHAKE}, with a session. Not {STATELESS}.",
        "Let clients negotiate, as most do. The newer protocol needs a proxy that passes "
        "every Mcp-* header.",
    )


async def _policy(probe: Probe) -> Finding:
    abilities: dict[str, list[str]] = {mode: [] for mode in _MODES}
    for ability, command in _ABILITIES.items():
        result = (await probe.tool("get_tool_schema", tool_name=command)).body.get("result")
        if result and not result.get("isError"):
            abilities[json.loads(result["content"][0]["text"])["policy_mode"]].append(ability)
        else:
            abilities["deny"].append(ability)
    seen = " ".join(f"{_MODES[mode]} {', '.join(of)}." for mode, of in abilities.items() if of)
    remedy = "An admin can choose Home control in the plugin's settings, for all or for this token."
    if len(abilities["deny"]) == len(_ABILITIES):
        raise Fault(seen, remedy)
    return Finding(seen, remedy if "play" in abilities["deny"] else "")


def _network_fault(error: Exception, seconds: int) -> Finding:
    match error:
        case aiohttp.ClientConnectorDNSError():
            return Finding(f"The name {error.host} is unknown.", "Try the server's IP address.")
        case aiohttp.ClientConnectorCertificateError():
            remedy = "Use the name that the certificate is for, from an issuer that clients trust."
            return Finding("The certificate is not trusted.", remedy)
        case aiohttp.ClientSSLError():
            return Finding("This port does not speak TLS.", "Try http:// in place of https://.")
        case aiohttp.ClientConnectorError():
            remedy = "Check that Music Assistant runs. Its port is 8095 unless you changed it."
            return Finding(f"Nothing listens on {error.host}, port {error.port}.", remedy)
        case TimeoutError():
            remedy = "Check the address and the firewall, and that no proxy buffers event streams."
            return Finding(f"No answer within {seconds} s.", remedy)
    return Finding("The connection broke.", "Check the port, and whether it needs https://.")


def _show(verdict: str, name: str, finding: Finding) -> None:
    seen, remedy = map(_printable, finding)
    print(f"{verdict:<5} {name:<10} {seen}" + (f"\n{'':<16} {remedy}" if remedy else ""))


def _printable(text: str) -> str:
    """A server's words must not steer the terminal."""
    return "".join(filter(str.isprintable, text))


def _endpoint(text: str) -> str:
    url = _web_address(text)
    path = re.sub(r"/connect(/\w*)?$", "", url.path.rstrip("/"))
    return str(url.origin().with_path(path or DEFAULT_MOUNT))


def _origin(text: str) -> str:
    return str(_web_address(text).origin())


def _web_address(text: str) -> URL:
    text = _unquoted(text)
    url = URL(text if "://" in text else f"http://{text}")
    if url.scheme not in ("http", "https") or not url.host:
        raise argparse.ArgumentTypeError(f"{text!r} is not an http:// or https:// address")
    return url


def _unquoted(text: str | None) -> str:
    return (text or "").strip().strip("\"'<>“”").strip()
