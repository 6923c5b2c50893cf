"""Set up a brand-new Music Assistant, add the plugin, and use it through a real MCP client.

Run with `python -m tools.smoke http://127.0.0.1:8095`. A server that has users is left alone.
"""

import argparse
import asyncio
import os
import secrets
import sys
import time

import aiohttp

from tests.support import scene
from tests.support.ma import DOMAIN, Ma
from tests.support.programs import MA_MCP, run
from tests.support.sandbox import Access
from tests.support.waiting import until

_START_SECONDS = 300


async def smoke(base_url: str) -> str:
    """Return the new admin's token, or exit with a message at the first thing that is wrong."""
    token = await _first_admin(base_url)
    async with Ma(Access(f"{base_url}/mcp/v1", token, token)) as ma:
        await until(lambda: _is_running(ma), timeout=_START_SECONDS)
        await add_provider(ma, DOMAIN)
        await ma.wait_for_endpoint()
        for command in (["doctor"], ["doctor", "--self-test"]):
            ended = await run(MA_MCP, *command, base_url, env=os.environ | {"MA_MCP_TOKEN": token})
            claim = f"{' '.join(command)} finds no fault:\n{ended.stdout}{ended.stderr}"
            _expect(ended.returncode == 0, claim)

        client = await ma.connect(confirm=True)
        found = await client.search("list the speakers")
        _expect(found["items"][0]["name"].startswith("ma_api:players/"), "search finds a command")
        playlist = await scene.playlist(ma)
        removal = ("music/library/remove_item", {"uri": playlist["uri"]})
        await client.refusal(*removal)
        _expect(await scene.exists(ma, playlist), "a new install deletes nothing")

        await ma.api(
            "config/providers/save",
            provider_domain=DOMAIN,
            instance_id=await ma.instance_id(),
            values={"policy_default": "Home control"},
        )
        await client.call(*removal)
        _expect(len(client.questions) == 1, "Home control asks before it deletes")
        _expect(not await scene.exists(ma, playlist), "a yes deletes the playlist")
    return token


async def add_provider(ma: Ma, domain: str, **values: str) -> None:
    """Add a provider through its setup flow, whose one form gets `values`."""
    step = await ma.api("config/providers/setup", provider_domain=domain)
    if step["type"] == "form":
        step = await ma.api("config/flows/submit", flow_id=step["flow_id"], values=values)
    is_added = step["type"] in ("finish", "progress")
    _expect(is_added, f"{domain} is added" + ("" if is_added else f": {step}"))


async def _is_running(ma: Ma) -> bool:
    """MA loads a provider twice if it is added while the server is starting."""
    async with ma.http.get(f"{ma.access.base_url}/info") as response:
        return bool((await response.json())["status"] == "running")


async def _first_admin(base_url: str) -> str:
    login = {"username": "smoke", "password": secrets.token_urlsafe()}
    deadline = time.monotonic() + _START_SECONDS
    async with aiohttp.ClientSession() as http:
        while time.monotonic() < deadline:
            try:
                async with http.post(f"{base_url}/setup", json=login) as response:
                    _expect(response.ok, "the server is new, and takes its first admin")
                    return str((await response.json())["token"])
            except aiohttp.ClientConnectionError:
                await asyncio.sleep(2)
    sys.exit(f"FAIL  {base_url} did not answer within {_START_SECONDS} s")


def _expect(holds: bool, claim: str) -> None:
    if not holds:
        sys.exit(f"FAIL  {claim}")
    print(f"ok    {claim}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("url", help="Music Assistant's own address")
    asyncio.run(smoke(parser.parse_args().url.rstrip("/")))
