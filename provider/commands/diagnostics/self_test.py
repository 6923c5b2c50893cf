"""Runs the checks of `self_checks.py`, and words a report that is safe to publish.

No exception's text reaches the report, since MA's errors name players, music and paths.
"""

import asyncio
import platform
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Literal

from ...errors import GatewayError, NotFoundOrForbidden
from ...gate.gate import Gate
from ...host.interface import Command, Host, HostError, Json, Login, User
from .health import package_version
from .self_checks import CheckFailed, CheckWarning, SelfChecks

# Not one of the gate's commands: it has to work when the gate does not, and under any policy. The
# word "mcp" closes it to MCP clients.
SELF_TEST_COMMAND = Command(
    "mcp_gateway/self_test",
    "Check MCP Gateway's assumptions about this server, without changing anything.",
    scopes=("system.manage",),
)

_SECONDS = 6.0
_PACKAGES = ("music_assistant_models", "fastmcp", "mcp", "aiohttp")


@dataclass(frozen=True, slots=True)
class CheckResult:
    """One line of the report."""

    verdict: Literal["ok", "warn", "FAIL"]
    name: str
    seen: str


@dataclass(frozen=True, slots=True)
class SelfTestReport:
    """What a self-test found."""

    versions: str
    results: list[CheckResult]

    @property
    def failures(self) -> int:
        """How many checks failed. A warning does not count."""
        return sum(each.verdict == "FAIL" for each in self.results)

    @property
    def lines(self) -> list[str]:
        """The report, ending with its summary."""
        failed = f"{self.failures} of {len(self.results)} checks failed"
        return [
            self.versions,
            *(f"{each.verdict:<5} {each.name}: {each.seen}" for each in self.results),
            f"Self-test: {failed if self.failures else 'passed'}.",
        ]


class SelfTest:
    """Checks the plugin's assumptions about the MA that it runs on."""

    def __init__(self, host: Host, gate: Gate, version: str) -> None:
        self._host = host
        self._gate = gate
        self._version = version

    async def run(self, user: User | None) -> SelfTestReport:
        """Run all checks side by side, as an admin."""
        if user is None or not user.is_admin:
            raise NotFoundOrForbidden("Only an admin can run the self-test.")
        checks = SelfChecks(self._host, self._gate, user).by_name()
        results = await asyncio.gather(*(_result(name, check) for name, check in checks.items()))
        return SelfTestReport(await asyncio.to_thread(self._versions), results)

    async def serve(self, login: Login | None, arguments: dict[str, Json]) -> Json:
        """Answer `SELF_TEST_COMMAND`."""
        report = await self.run(login.user if login else None)
        return {"failures": report.failures, "lines": report.lines}

    def _versions(self) -> str:
        packages = ", ".join(f"{name} {package_version(name)}" for name in _PACKAGES)
        return (
            f"MCP Gateway {self._version} on Music Assistant {self._host.inspection.version} "
            f"with Python {platform.python_version()}, {packages}"
        )


async def _result(name: str, check: Callable[[], Awaitable[str]]) -> CheckResult:
    try:
        async with asyncio.timeout(_SECONDS):
            return CheckResult("ok", name, await check())
    except CheckWarning as warning:
        return CheckResult("warn", name, str(warning))
    except CheckFailed as failure:
        seen = str(failure)
    except TimeoutError:
        seen = f"No answer within {_SECONDS:.0f} s. If a sync is running, try again after it."
    except Exception as error:  # noqa: BLE001 - a changed MA may raise anything
        seen = f"{' '.join(getattr(error, '__notes__', ['The check']))} raised {_kind(error)}."
    return CheckResult("FAIL", name, seen)


def _kind(error: Exception) -> str:
    if isinstance(error, HostError):
        return f"an error of Music Assistant ({error.kind})"
    if isinstance(error, AttributeError) and error.name:
        return f"AttributeError ({error.name})"
    return error.code if isinstance(error, GatewayError) else type(error).__name__
