"""Check where an argument would send MA: web URLs, the ids of items, folders and images."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from ...errors import InvalidArguments, NotFoundOrForbidden
from ...host.interface import MediaRef
from ...policy.capabilities import Capability
from ...policy.urls import web_host
from ...text.quoting import quoted
from ..context import CallContext
from ..plan import BoundStep
from .sources import bind_source

_PLAIN_ID = re.compile(r"[^-./\\:][^/\\:]*")
_FILE_ENDING = re.compile(r".*\.[a-z][a-z0-9]{1,3}", re.IGNORECASE)
# A path on this machine, or an address that only ffmpeg would open.
_LOCAL_IMAGE = re.compile(r"[/\\]|(?!https?:)[a-z]+[:,]\S*[/\\]", re.IGNORECASE)
_URL_IN_ID = re.compile(r"[a-z][a-z0-9+.-]*://\S*", re.IGNORECASE)
_CONTROL = re.compile(r"[\x00-\x1f\x7f\x85\u2028\u2029]")
# The browse roots that belong to no provider instance.
_VIRTUAL_ROOT = re.compile(r"discover|live_sources|browse_group--\w+")
_MOST_ENCODINGS = 16


class LocationRefused(InvalidArguments):
    """A place that nobody may send MA to. The audit trail counts it as a denial."""


def bind_web_url(step: BoundStep, url: str) -> str:
    """Accept a URL that MA may fetch."""
    host = web_host(url)
    if host is None:
        raise LocationRefused(
            f"{quoted(url)} is not an http(s) URL that may be fetched. Local paths, other "
            "schemes, and loopback, link-local and Supervisor addresses are refused."
        )
    step.web_hosts.add(host)
    if step.entry.effect.only_reads:
        # A read that fetches a URL of the caller's choosing can carry data out of the home.
        step.need(Capability.CONTROL_MEDIA)
    return url


def check_item_id(context: CallContext, step: BoundStep, ref: MediaRef) -> None:
    """Check that an item's id leads nowhere but into its source."""
    if _CONTROL.search(ref.item_id):
        raise InvalidArguments(f"{quoted(ref.item_id)} holds a control character.")
    if domain_of(context, ref.source) == "builtin":
        # This provider opens an id as a file or address, at times even a playlist's or an artist's.
        is_plain = _PLAIN_ID.fullmatch(ref.item_id) and not _FILE_ENDING.fullmatch(ref.item_id)
        if ref.media_type not in ("playlist", "artist") or not is_plain:
            bind_web_url(step, ref.item_id)
    else:
        check_path(context, step, ref.source, ref.item_id)


def bind_browse_path(context: CallContext, step: BoundStep, path: str) -> str:
    """Check a folder's source, and that the path stays inside it."""
    if path in ("", "root"):
        return path
    source, separator, rest = path.partition("://")
    if not separator:
        raise InvalidArguments(f"{quoted(path)} is not a folder's path. Leave it out to start.")
    # A virtual root spans sources and players, so it is closed to a limited user.
    if context.reach.is_limited or not _VIRTUAL_ROOT.fullmatch(source):
        source = bind_source(context, step, source)
    check_path(context, step, source, rest)
    return f"{source}://{rest}"


def check_image_path(context: CallContext, step: BoundStep, source: str, path: str) -> None:
    """Check where an image would be read from."""
    is_ours = source in context.all_providers and source != "builtin"
    # What a provider does not resolve itself, MA opens as it stands.
    if is_ours and not _LOCAL_IMAGE.match(path):
        check_path(context, step, bind_source(context, step, source, exact=True), path)
    elif not _PLAIN_ID.fullmatch(path):
        bind_web_url(step, path)


def check_path(context: CallContext, step: BoundStep, source: str, path: str) -> None:
    """Check an id or a path within a source, also as a provider that decodes it would read it."""
    on_disk = domain_of(context, source).startswith("filesystem")
    for text in decodings(path):
        if ".." in re.split(r"[/\\]", text) or (on_disk and text.startswith(("/", "\\"))):
            raise NotFoundOrForbidden(f"{quoted(path)} leads outside its source.")
        # Podcast and radio providers use the address that they fetch as an item's id.
        for url in urls_in(text):
            bind_web_url(step, url)


def decodings(text: str) -> Iterator[str]:
    """Yield text as it is, then with each layer of percent-encoding taken off."""
    for _ in range(_MOST_ENCODINGS):
        yield text
        if text == (text := unquote(text)):
            return
    raise LocationRefused(f"{quoted(text)} is percent-encoded too many times. Give it plain.")


def urls_in(text: str) -> list[str]:
    """Return whatever has a scheme, anywhere in a text."""
    return _URL_IN_ID.findall(text) if "://" in text else []


def domain_of(context: CallContext, source: str) -> str:
    """Return the domain of a provider that is given by id or domain."""
    provider = context.all_providers.get(source)
    return provider.domain if provider else source
