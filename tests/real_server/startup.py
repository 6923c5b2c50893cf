"""Boots MA on loopback with the plugin and the test providers, and otherwise default settings."""

import socket
import tempfile
from contextlib import ExitStack, asynccontextmanager
from pathlib import Path
from unittest.mock import AsyncMock, patch

from music_assistant import providers
from music_assistant.controllers.webserver.controller import WebserverController
from music_assistant.controllers.webserver.helpers import auth_middleware, auth_providers
from music_assistant.helpers.webserver import Webserver
from music_assistant.providers import filesystem_local
from music_assistant.testing import LOOPBACK_IP, full_mass_context
from yarl import URL

from . import PROJECT_ROOT
from .music_source import LOCAL_INSTANCE, create_local_source
from .web_audio import add_silence_routes, patch_example_urls

PLUGIN_DOMAIN = "mcp_gateway"


@asynccontextmanager
async def start_server(data_directory, *, port):
    """Yield a running MA that stores its data in `data_directory`. Port 0 selects a free port."""
    with ExitStack() as stack:
        root = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        (data_directory / ".cache").mkdir(exist_ok=True)
        (root / "data").symlink_to(data_directory)
        (root / "cache").symlink_to(data_directory / ".cache")
        providers_path = _link_providers(root / "providers")
        ports = {"port": port or _find_free_port(), "ingress_port": _find_free_port()}
        for patcher in (
            patch("music_assistant.mass.PROVIDERS_PATH", providers_path),
            # MA would install the requirements of a provider into the installation.
            patch("music_assistant.helpers.util.install_package", AsyncMock()),
            patch.object(providers, "__path__", [*providers.__path__, providers_path]),
            *_patch_ports(**ports),
            *_patch_home_assistant(),
            *patch_example_urls(),
            _patch_local_source(),
            # In a container, MA accepts only mounted volumes as the directory of a music source.
            patch(
                "music_assistant.controllers.storage.controller._running_in_container",
                lambda: False,
            ),
        ):
            stack.enter_context(patcher)
        async with full_mass_context(root) as mass:
            mass.ingress_port = ports["ingress_port"]
            add_silence_routes(mass)
            _redirect_online_requests(mass)
            yield mass


def _link_providers(directory):
    """Return a directory of links to all providers, so that the installation stays unmodified."""
    directory.mkdir()
    manifests = [
        *Path(providers.__path__[0]).glob("*/manifest.json"),
        *Path(__file__).parent.glob("providers/*/manifest.json"),
    ]
    sources = {manifest.parent.name: manifest.parent for manifest in manifests}
    for domain, source in (sources | {PLUGIN_DOMAIN: PROJECT_ROOT / "provider"}).items():
        (directory / domain).symlink_to(source)
    return str(directory)


def _find_free_port():
    with socket.create_server((LOOPBACK_IP, 0)) as listener:
        return listener.getsockname()[1]


def _patch_ports(port, ingress_port):
    """Serve on `port`, and treat `ingress_port` as Home Assistant's ingress."""
    setup_controller, setup_webserver = WebserverController.setup, Webserver.setup

    async def setup_on_port(controller, config):
        config.values["bind_port"].value = port
        await setup_controller(controller, config)

    async def setup_with_ingress(webserver, *arguments, **options):
        if "ingress_tcp_site_params" in options:
            options["ingress_tcp_site_params"] = (LOOPBACK_IP, ingress_port)
        await setup_webserver(webserver, *arguments, **options)

    yield patch.object(WebserverController, "setup", setup_on_port)
    yield patch.object(Webserver, "setup", setup_with_ingress)


def _patch_home_assistant():
    """Replace the lookups in Home Assistant that an ingress sign-in makes."""
    yield patch.object(auth_middleware, "HASSIO_SUPERVISOR_IP", LOOPBACK_IP)
    # With an empty name, MA accepts the user and takes the name from the request's headers.
    details = AsyncMock(return_value=("", None, None))
    yield patch.object(auth_middleware, "get_ha_user_details", details)
    for module in (auth_providers, auth_middleware):
        yield patch.object(module, "get_ha_user_role", AsyncMock(return_value="user"), create=True)


def _redirect_online_requests(mass):
    """Answer MA's requests to other hosts with 404. Offline, it would retry each for minutes."""
    send_request = mass.http_session._request

    def send_to_loopback(method, url, **options):
        is_local = URL(url).host == LOOPBACK_IP
        return send_request(method, url if is_local else f"{mass.streams.base_url}/404", **options)

    vars(mass.http_session)["_request"] = send_to_loopback


def _patch_local_source():
    """Serve the household's local source from the catalog. Other instances read real files."""
    setup_filesystem = filesystem_local.setup

    async def setup(mass, manifest, config):
        create = create_local_source if config.instance_id == LOCAL_INSTANCE else setup_filesystem
        return await create(mass, manifest, config)

    return patch.object(filesystem_local, "setup", setup)
