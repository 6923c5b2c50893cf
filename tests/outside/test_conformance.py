"""The scenarios of @modelcontextprotocol/conformance that need no fixture tool."""

import json

import pytest

from tests.support.browser import listening, proxy
from tests.support.programs import node_tool, run

BOTH_ERAS = [
    "tools-list",
    "resources-list",
    "prompts-list",
    "server-sse-multiple-streams",
    "dns-rebinding-protection",
]
HANDSHAKE_ERA = ["server-initialize", "server-session-lifecycle", "ping", "logging-set-level"]
STATELESS_ERA = [
    "server-stateless",
    "caching",
    "http-header-validation",
    "sep-2164-resource-not-found",
]
SCENARIOS = [("2025-11-25", name) for name in BOTH_ERAS + HANDSHAKE_ERA] + [
    ("2026-07-28", name) for name in BOTH_ERAS + STATELESS_ERA
]
# These checks of server-stateless call tools that only the suite's own example server has.
NEED_A_FIXTURE_TOOL = {
    "sep-2575-server-rejects-undeclared-capability",
    "sep-2575-missing-capability-http-400",
    "sep-2575-server-sends-prompts-list-changed-on-subscription",
    "sep-2575-server-sends-tools-list-changed-on-subscription",
}


@pytest.fixture
async def url(ma):
    """The endpoint behind a proxy that adds the token, since the suite cannot send one."""
    bearer = {"Authorization": f"Bearer {ma.access.token}"}
    async with listening(proxy(ma.http, ma.access.base_url, "", bearer)) as port:
        await ma.configure(extra_allowed_origins=f"http://127.0.0.1:{port}")
        yield f"http://127.0.0.1:{port}{ma.access.mount}"


@pytest.mark.parametrize(("version", "scenario"), SCENARIOS)
async def test_scenario(url, version, scenario, tmp_path):
    options = ["--scenario", scenario, "--spec-version", version, "--output-dir", tmp_path]
    result = await run(node_tool("conformance"), "server", "--url", url, *options)
    reports = list(tmp_path.rglob("checks.json"))
    assert reports, result.stdout + result.stderr
    checks = json.loads(reports[0].read_text())
    assert any(check["status"] == "SUCCESS" for check in checks)
    faults = {
        check["id"]: check.get("errorMessage")
        for check in checks
        if check["status"] in ("FAILURE", "WARNING") and check["id"] not in NEED_A_FIXTURE_TOOL
    }
    assert not faults
