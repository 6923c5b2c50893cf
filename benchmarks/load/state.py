"""The plugin's state files, when the server is killed and when they are damaged."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import suppress
from pathlib import Path

import aiohttp

from provider.state.file import FOLDER
from tests.support.ma import Ma
from tests.support.pages import App, Visitor, is_accepted
from tests.support.waiting import until

from ..harness.report import Figure
from ..harness.servers import envelope, failure_of, sandbox

KILLS_IN_A_WRITE = 3
MOST_KILLS = 8
_FILES = ("tokens.json", "oauth-clients.json", "undo.json")


async def kills_and_damage() -> AsyncIterator[Figure]:
    """Use one data folder throughout."""
    async with sandbox() as ma:
        folder = ma.access.data_dir / FOLDER
        undo_id = await _change_volume(ma, 11)
        await until((folder / "undo.json").exists)
        await App.register(await _admin(ma))
        tokens: list[str] = []
        kills = caught = 0
        while caught < KILLS_IN_A_WRITE and kills < MOST_KILLS:
            caught += await _kill_while_issuing(ma, folder / "tokens.tmp", tokens)
            kills += 1
            ma.access = await asyncio.to_thread(ma.sandbox.start)
        lost = sum([not await is_accepted(ma, token) for token in tokens])
        history = await (await ma.raw().start()).call("assistant/history")
        lost += undo_id not in history.tool_text
        yield Figure(
            f"Killed {kills} times while issuing tokens, {caught} with the file half replaced",
            f"{lost} lost of {len(tokens)} tokens and 1 undo entry",
            "none lost",
            caught > 0 and not lost,
        )
        yield await _damage(ma, folder, tokens[0])


async def _kill_while_issuing(ma: Ma, draft: Path, tokens: list[str]) -> bool:
    """Note each token that a client was given, and say whether the kill interrupted a write."""
    visitor = await _admin(ma)

    async def issue() -> None:
        tokens.append((await visitor.ok("token", client_id="cursor"))["token"])

    def kill() -> None:
        end = time.monotonic() + 2
        while not draft.exists() and time.monotonic() < end:
            pass
        ma.sandbox.stop(kill=True)

    await issue()
    killer = asyncio.create_task(asyncio.to_thread(kill))
    with suppress(aiohttp.ClientError):
        for _ in range(5):
            await issue()
    await killer
    return draft.exists()


async def _damage(ma: Ma, folder: Path, token: str) -> Figure:
    await asyncio.to_thread(ma.sandbox.stop)
    damaged = {name: (folder / name).read_bytes()[:-20] for name in _FILES}
    for name, content in damaged.items():
        (folder / name).write_bytes(content)
    ma.access = await asyncio.to_thread(ma.sandbox.start)
    visitor = await _admin(ma)
    registration = {"client_name": "App", "redirect_uris": ["http://127.0.0.1:1/unused"]}
    refusals = (
        not await is_accepted(ma, token),
        (await visitor.post("token", client_id="cursor")).status >= 400,
        (await visitor.send("POST", "/oauth/register", json=registration)).status >= 400,
        bool(failure_of(await (await ma.raw().start()).call("assistant/undo"))),
    )
    await _change_volume(ma, 12)
    page = str(await ma.api("config/providers/get_entries", instance_id=await ma.instance_id()))
    log = await ma.log()
    await asyncio.to_thread(ma.sandbox.stop)
    reported = sum(name in page and name in log for name in _FILES)
    kept = sum((folder / name).read_bytes() == content for name, content in damaged.items())
    return Figure(
        f"All {len(_FILES)} state files damaged",
        f"{sum(refusals)} of {len(refusals)} uses refused; {reported} reported, {kept} untouched",
        "closed, reported in settings and log, not overwritten",
        all(refusals) and reported == kept == len(_FILES),
    )


async def _admin(ma: Ma) -> Visitor:
    return await Visitor(ma.http, ma.access.url).sign_in(ma.access.username, ma.access.password)


async def _change_volume(ma: Ma, level: int) -> str:
    raw, arguments = await ma.raw().start(), {"player_id": "Kitchen", "volume_level": level}
    return envelope(await raw.call("players/cmd/volume_set", arguments))["undo_id"]
