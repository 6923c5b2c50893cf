"""A change that meets a reload, a stop or a crash, and a journal that an earlier release wrote."""

import asyncio
import json
import time
from pathlib import Path

import pytest

from tests.support import scene
from tests.support.playlists import uris_of, wait_for_tasks
from tests.support.waiting import until

ADD = "music/playlists/add_playlist_tracks"
JOURNAL_OF_1_0_0 = Path(__file__).parents[1] / "data" / "undo-1.0.0.json"
# What that journal recorded, in order.
CHANGES_OF_1_0_0 = [
    ("players/cmd/volume_set", {"player_id": "demo_office", "volume_level": 7}),
    ("players/cmd/group", {"player_id": "demo_bedroom", "target_player": "demo_office"}),
    ("music/favorites/add_item", {"item": "library://track/4"}),
    ("player_queues/play_media", {"queue_id": "demo_office", "media": "library://album/1"}),
    ("music/playlists/remove", {"item_id": "2"}),
]


async def start_blocked_replace(ma, playlist, uris):
    """Return a `replace` call whose first task is pending, since MA's task slots are held."""
    await ma.api("sandbox/block_tasks")
    arguments = {"name": playlist["name"], "tracks": uris, "mode": "replace"}
    call = asyncio.create_task((await ma.raw().start()).call("assistant/build_playlist", arguments))
    await wait_for_tasks(ma, playlist)
    return call


@pytest.fixture
async def tracks(ma):
    await ma.configure(policy_default="Trusted")
    return [row["uri"] for row in await ma.library("tracks", limit=501)]


async def test_a_replace_finishes_through_a_reload(ma, tracks):
    playlist = await scene.playlist(ma, tracks[:5])
    expected = [tracks[index] for index in (7, 3, 6, 0)]
    call = await start_blocked_replace(ma, playlist, expected)
    probe = await ma.raw().start()

    async def is_stopping():
        arguments = {"player_id": "demo_office", "volume_level": 7}
        (result,) = await asyncio.gather(
            probe.call("players/cmd/volume_set", arguments), return_exceptions=True
        )
        return "demo_office" not in str(result)

    reload = asyncio.create_task(ma.reload())
    await until(is_stopping)
    await ma.api("sandbox/unblock_tasks")
    await reload
    await asyncio.gather(call, return_exceptions=True)

    assert await uris_of(ma, playlist) == expected
    client = await ma.connect()
    (entry,) = [
        each for each in await client.data("assistant/history") if "Replace" in each["change"]
    ]
    await client.data("assistant/undo", id=entry["id"])
    assert await uris_of(ma, playlist) == tracks[:5]


async def test_undo_waits_for_a_task_that_outlasts_a_reload(ma, tracks):
    playlist = await scene.playlist(ma, tracks[:5])
    call = await start_blocked_replace(ma, playlist, tracks[3:8])
    await ma.reload()
    await asyncio.gather(call, return_exceptions=True)
    client = await ma.connect()

    assert "still working" in (await client.refusal("assistant/undo")).message
    await ma.api("sandbox/unblock_tasks")
    await wait_for_tasks(ma, playlist, 0)
    assert await uris_of(ma, playlist) == tracks[:8]
    await client.data("assistant/undo")

    assert await uris_of(ma, playlist) == tracks[:5]


@pytest.mark.timeout(400)
async def test_after_a_kill_undo_restores_400_rows_and_keeps_what_was_added_since(ma, tracks):
    playlist = await scene.playlist(ma, tracks[:400], "Long")
    call = await start_blocked_replace(ma, playlist, tracks[301:500])

    await ma.restart(kill=True)
    await asyncio.gather(call, return_exceptions=True)

    # The add step's result, which a kill a moment later would have left, and one more track.
    await ma.api(ADD, db_playlist_id=playlist["item_id"], uris=tracks[400:])
    await wait_for_tasks(ma, playlist, 0)
    assert await uris_of(ma, playlist) == tracks
    client = await ma.connect()
    offer = (await client.call("players/all"))["interrupted"]
    history = await client.call("assistant/history")
    (entry,) = history["data"]
    assert (entry["outcome"], "interrupted" in history) == ("interrupted", False)
    assert entry["id"] in offer
    assert "Long" in offer
    assert "half done" in str(await ma.api("config/providers/get", instance_id="mcp_gateway"))

    assert "incomplete" not in await client.data("assistant/undo")

    assert await uris_of(ma, playlist) == [*tracks[:400], tracks[500]]
    assert "interrupted" not in await (await ma.client()).call("players/all")


async def test_the_journal_of_1_0_0_opens_and_each_entry_can_be_undone(ma):
    await ma.configure(policy_default="Trusted")
    stored = json.loads(JOURNAL_OF_1_0_0.read_text())
    for entry in stored["data"]:
        entry |= {"user_id": (await ma.api("auth/me"))["user_id"], "time": time.time()}
    (ma.access.data_dir / "mcp_gateway").mkdir(exist_ok=True)
    (ma.access.data_dir / "mcp_gateway" / "undo.json").write_text(json.dumps(stored))
    office, bedroom = {"player_id": "demo_office"}, {"player_id": "demo_bedroom"}
    volume = await scene.volume_of(ma, office)
    for command, arguments in CHANGES_OF_1_0_0:
        await ma.api(command, **arguments)
    await scene.until_player(ma, bedroom, synced_to="demo_office")
    await scene.until_queue(ma, office, state="playing")
    await ma.reload()
    client = await ma.connect()

    history = await client.data("assistant/history")
    for entry in history:
        await client.data("assistant/undo", id=entry["id"])

    assert stored["version"] == 1
    assert [(each["id"], each["change"]) for each in history[::-1]] == [
        (each["id"], each["summary"]) for each in stored["data"]
    ]
    assert len(await ma.library("playlists", search="Sunday Morning")) == 1
    assert await scene.queue_rows(ma, office) == []
    assert not (await ma.api("music/item_by_uri", uri="library://track/4"))["favorite"]
    await scene.until_player(ma, bedroom, synced_to=None)
    assert await scene.volume_of(ma, office) == volume
