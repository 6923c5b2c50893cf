"""The commands that describe the server as a whole."""

import asyncio
from importlib import metadata

from ...errors import GatewayError
from ...gate.gate import Gate
from ...gate.own import Reader, own_report
from ...host.interface import Json, Web
from ...policy.capabilities import Capability
from ...results.scrub import Scrubber
from .event_buffer import EventBuffer
from .events import Events
from .logs import Logs

_POLICY_SCHEMA_VERSION = 2
_ERROR_WINDOW = 5 * 60
_PACKAGES = ("music_assistant", "music_assistant_models", "fastmcp", "aiohttp", "mashumaro")
_one_line = Scrubber(frozenset()).error


class Health:
    """Sums up what a caller may see of providers, queues, events, the log and the gateway."""

    def __init__(self, web: Web, gate: Gate, logs: Logs, buffer: EventBuffer) -> None:
        self._web = web
        self._gate = gate
        self._logs = logs
        self._buffer = buffer

    @own_report("fastmcp/debug/health", Capability.DEBUG_PROVIDERS, scope="system.read")
    async def health(self, reader: Reader) -> dict[str, Json]:
        """Check the server's health: failed providers and their errors, queues and log errors.

        Start here when something is wrong, then read fastmcp/debug/tail_log with level WARNING.
        """
        may_read = {
            Capability.DEBUG_EVENTS: reader.allows(Capability.DEBUG_EVENTS),
            # The log names every player and source.
            Capability.DEBUG_LOGS: reader.allows(Capability.DEBUG_LOGS)
            and not reader.reach.is_limited,
        }
        events = errors = None
        if may_read[Capability.DEBUG_EVENTS]:
            events = await Events(self._buffer).last_minute(reader)
        if may_read[Capability.DEBUG_LOGS]:
            errors = await self._log_errors()
        return {
            **_providers(reader),
            **_queues(reader),
            "events_per_min_by_type": events,
            "log_errors_last_5min": errors,
            "disabled_capabilities": [each.value for each, may in may_read.items() if not may],
            "dynamic_catalog": self._gate.catalog.stats(),
            "policy_schema_version": _POLICY_SCHEMA_VERSION,
            "policy_profile": reader.caller.policy.profile.value,
            "token_resolution_failures": self._gate.identifier.resolution_failures,
            "event_buffer_active": self._buffer.subscribed_since is not None,
            "performance": self._gate.performance(),
        }

    @own_report("fastmcp/debug/routes", Capability.DEBUG_PROVIDERS, scope="system.read")
    async def routes(self, reader: Reader) -> dict[str, Json]:
        """List the HTTP routes of Music Assistant's webserver, and who registered each."""
        return {
            "routes": [
                {"method": method, "path": path, "registered_by": module}
                for method, path, module in sorted(self._web.routes(), key=lambda each: each[1])
            ]
        }

    @own_report("fastmcp/debug/packages", Capability.DEBUG_PROVIDERS, scope="system.read")
    async def packages(self, reader: Reader) -> dict[str, Json]:
        """Show the installed versions of Music Assistant and its main Python packages."""
        return {
            "packages": {name: await asyncio.to_thread(package_version, name) for name in _PACKAGES}
        }

    async def _log_errors(self) -> int | None:
        try:
            return await self._logs.count_errors(_ERROR_WINDOW)
        except GatewayError:
            return None  # The rest of the report matters all the more.


def _providers(reader: Reader) -> dict[str, Json]:
    providers = reader.providers().values()
    failed = [
        each
        for each in providers
        if each.enabled and not each.is_dormant and (each.last_error or not each.available)
    ]
    return {
        "providers_loaded": sum(each.available for each in providers),
        "providers_disabled": sum(not each.enabled for each in providers),
        "providers_error": len(failed),
        "providers_error_details": [
            {
                "instance_id": each.id,
                "domain": each.domain,
                "name": each.name,
                "last_error": _one_line(reader.scrub(each.last_error or ""))
                or "Not available, with no error stored. If it is not starting, the log says why.",
            }
            for each in failed
        ],
    }


def _queues(reader: Reader) -> dict[str, Json]:
    """Count from the players, which have one queue each, so no other capability is needed."""
    players = [each for each in reader.players().values() if each.enabled and not each.is_protocol]
    playing = {each.queue_id for each in players if each.state == "playing" and each.queue_id}
    return {
        "queues_total": len(players),
        "queues_with_active_playback": len(playing),
        "queues_with_errors": sum(not each.available for each in players),
    }


def package_version(name: str) -> str:
    """Return the installed version of a package. This reads files."""
    try:
        return metadata.version(name)
    except metadata.PackageNotFoundError:
        return "not installed as a package"
