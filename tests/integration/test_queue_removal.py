"""`fastmcp/queue/remove_items_safe`, checked against the queue that MA holds afterwards."""

import asyncio

import pytest

from tests.support import scene
from tests.support.ma import ApiError
from tests.support.waiting import until

REMOVE = "fastmcp/queue/remove_items_safe"
NOTHING = {"removed": [], "skipped_played": [], "skipped_buffered": [], "not_found": []}


class Queue:
    def __init__(self, ma, player):
        self.ma, self.id, self.name = ma, player["player_id"], player["name"]

    async def ids(self):
        rows = await self.ma.api("player_queues/items", queue_id=self.id, limit=5000)
        return [row["queue_item_id"] for row in rows]

    async def state(self):
        return await self.ma.api("player_queues/get", queue_id=self.id)

    async def play(self, index):
        async def arrived():
            state = await self.state()
            return (state["state"], state["current_index"]) == ("playing", index)

        await self.ma.api("player_queues/play_index", queue_id=self.id, index=index)
        await until(arrived)


@pytest.fixture
async def queue(ma):
    """Eight tracks, of which the second plays."""
    queue = Queue(ma, await ma.test_player())
    uris = [track["uri"] for track in await ma.library("tracks") if track["duration"] > 60][:8]
    await ma.api("player_queues/play_media", queue_id=queue.id, media=uris, option="replace")
    await queue.play(1)
    return queue


async def test_each_id_gets_its_outcome(client, queue):
    ids = await queue.ids()
    asked = [ids[6], ids[0], "stale", ids[1], f" {ids[4]} ", ids[6]]
    assert await client.data(REMOVE, queue_id=queue.name, item_ids=asked) == NOTHING | {
        "removed": [ids[6], ids[4]],
        "skipped_played": ids[:2],
        "not_found": ["stale"],
    }
    assert await queue.ids() == [*ids[:4], ids[5], ids[7]]
    state = await queue.state()
    assert (state["state"], state["current_item"]["queue_item_id"]) == ("playing", ids[1])


async def test_a_buffered_row_stays(ma, client, queue):
    ids = await queue.ids()
    await ma.api("sandbox/buffer_next", queue_id=queue.id)
    outcome = await client.data(REMOVE, queue_id=queue.id, item_ids=ids[2:4])
    assert outcome == NOTHING | {"removed": [ids[3]], "skipped_buffered": [ids[2]]}
    assert await queue.ids() == ids[:3] + ids[4:]


async def test_rows_far_down_a_long_queue(ma, client, queue):
    uris = [track["uri"] for track in await ma.library("tracks", limit=600)]
    await ma.api("player_queues/play_media", queue_id=queue.id, media=uris, option="add")
    ids = await queue.ids()
    outcome = await client.data(REMOVE, queue_id=queue.id, item_ids=ids[490:520])
    assert outcome == NOTHING | {"removed": ids[490:520]}
    assert await queue.ids() == ids[:490] + ids[520:]


async def test_no_ids_are_refused(client, queue):
    failure = await client.refusal(REMOVE, {"queue_id": queue.id, "item_ids": []})
    assert failure.code == "invalid_arguments"
    assert "item_ids" in failure.message


@pytest.mark.parametrize("agrees", [True, False])
async def test_one_question_covers_the_batch(ma, queue, era, agrees):
    client = await ma.client("Home control", era=era, confirm=agrees)
    ids = await queue.ids()
    await client.result(
        "call_tool", name=REMOVE, arguments={"queue_id": queue.id, "item_ids": [ids[0], *ids[5:]]}
    )
    (question,) = client.questions
    assert "Remove 3 items (“" in question["message"]
    assert queue.name in question["message"]
    assert await queue.ids() == (ids[:5] if agrees else ids)


async def test_a_row_that_starts_playing_during_the_question_stays(ma, queue):
    async def skip_ahead(_):
        await queue.play(5)
        return True

    client, ids = await ma.client("Home control", confirm=skip_ahead), await queue.ids()
    failure = await client.refusal(REMOVE, {"queue_id": queue.id, "item_ids": ids[5:]})
    assert failure.code == "operation_cancelled"
    assert await queue.ids() == ids


async def test_the_policy_applies_on_the_hosts_api(ma, queue):
    ids = await queue.ids()
    for profile in ("Read-only", "Home control"):
        with pytest.raises(ApiError):
            await ma.api_as(await ma.token(profile), REMOVE, queue_id=queue.id, item_ids=ids[7:])
        assert await queue.ids() == ids
    token = await ma.token(custom={"delete:queue": "allow"})
    outcome = await ma.api_as(token, REMOVE, queue_id=queue.id, item_ids=ids[7:])
    assert outcome == NOTHING | {"removed": ids[7:]}
    assert await queue.ids() == ids[:7]


async def test_a_hidden_queue_is_left_alone(ma, queue):
    other = next(each for each in await ma.players() if each["player_id"] != queue.id)
    client = await ma.client(user=await ma.user(players=[other["player_id"]]))
    ids = await queue.ids()
    failure = await client.refusal(REMOVE, {"queue_id": queue.id, "item_ids": ids[5:]})
    assert failure.code == "not_found_or_forbidden"
    assert await queue.ids() == ids


@pytest.mark.parametrize("command", ["player_queues/delete_item", "assistant/edit_queue"])
async def test_six_confirmed_removals_at_once_all_run(ma, queue, command):
    async def confirm_once_all_have_asked(_):
        return await until(lambda: len(client.questions) == 6, timeout=30)

    client = await ma.client("Home control", confirm=confirm_once_all_have_asked)
    rows = await ma.api("player_queues/items", queue_id=queue.id)
    calls = [
        {"queue_id": queue.id, "item_id_or_index": row["queue_item_id"]}
        if command == "player_queues/delete_item"
        else {"action": "remove", "match": row["media_item"]["uri"]}
        for row in rows[2:]
    ]

    await asyncio.gather(*(client.data(command, **arguments) for arguments in calls))

    assert (await queue.ids())[:2] == [row["queue_item_id"] for row in rows[:2]]
    assert not set(await queue.ids()) & {row["queue_item_id"] for row in rows[2:]}


async def test_a_thousand_repeats_are_removed_row_by_row(ma, client, queue):
    expected = await queue.ids()
    rows = await ma.api("player_queues/items", queue_id=queue.id, limit=8)
    playlist = await scene.playlist(ma, [row["media_item"]["uri"] for row in rows[2:]])
    media = [playlist["uri"]] * 170
    await ma.api("player_queues/play_media", queue_id=queue.id, media=media, option="add")

    reply = await client.data("assistant/edit_queue", action="dedupe")

    assert reply["removed"] == 1020
    assert await queue.ids() == expected
