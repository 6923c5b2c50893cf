"""Queue commands and undo with autoplay on, which is MA's default, and on an endless mix."""

import asyncio

import pytest

from tests.support import scene
from tests.support.client import ToolFailed
from tests.support.waiting import until

PLAY, CONTROL, UNDO = "assistant/play", "assistant/control", "assistant/undo"
STREAMING_TRACK = "library://track/30"
MIX = f"radio_playlist://playlist/{STREAMING_TRACK}"


class Queue:
    """One player's queue, through MA's own API."""

    def __init__(self, ma, player):
        self.ma, self.player, self.id = ma, player, player["player_id"]

    async def get_state(self):
        return await self.ma.api("player_queues/get", queue_id=self.id)

    async def get_rows(self):
        return await scene.queue_rows(self.ma, self.player)

    async def get_requested_uris(self):
        rows = await self.get_rows()
        return [row["media_item"]["uri"] for row in rows if not row["added_by_autoplay"]]

    async def get_autoplay_rows(self):
        return [row for row in await self.get_rows() if row["added_by_autoplay"]]

    async def play(self, media):
        await scene.play(self.ma, self.player, media)
        await scene.until_queue(self.ma, self.player, state="playing")

    async def wait_for_refill(self):
        return await until(self.get_autoplay_rows, timeout=20)

    async def add_as(self, token, uri, option="add"):
        arguments = {"queue_id": self.id, "media": uri, "option": option}
        await self.ma.api_as(token, "player_queues/play_media", **arguments)


@pytest.fixture
async def queue(ma):
    queue = Queue(ma, await ma.test_player())
    assert (await queue.get_state())["autoplay_enabled"]
    return queue


@pytest.fixture
async def tracks(ma):
    return [row["uri"] for row in await ma.library("tracks", limit=40) if row["duration"] > 100]


@pytest.fixture
async def other_token(ma):
    return await ma.token(user=await ma.user())


async def undo(client):
    reply = await client.data(UNDO)
    assert "incomplete" not in reply
    return reply


@pytest.mark.parametrize("is_refilled", [False, True])
async def test_undo_refuses_to_remove_another_users_track(
    client, queue, tracks, other_token, is_refilled
):
    await queue.play(tracks[:2])
    await client.data(PLAY, query=tracks[2], mode="add")
    if is_refilled:
        await queue.wait_for_refill()
    await queue.add_as(other_token, tracks[3])

    refusal = await client.refusal(UNDO)

    assert "has 4 items instead of 3" in refusal.message
    assert await queue.get_requested_uris() == tracks[:4]


async def test_undo_refuses_to_remove_a_track_added_during_the_call(
    ma, client, queue, tracks, other_token
):
    await queue.play(tracks[:8])
    # The call waits for the speaker's report, which leaves time for the addition.
    await ma.api("sandbox/report_after", seconds=1.5)
    arguments = {"query": tracks[8:14], "mode": "replace", "start_at": "0:30"}
    call = asyncio.create_task(client.data(PLAY, **arguments))

    async def is_replaced():
        return await queue.get_requested_uris() == tracks[8:14]

    await until(is_replaced)
    await queue.add_as(other_token, tracks[14])
    assert not call.done()
    await call
    await ma.api("sandbox/report_after", seconds=0)

    assert "another user has added" in (await client.refusal(UNDO)).message
    assert await queue.get_requested_uris() == tracks[8:15]


async def test_rows_added_as_another_user_can_be_undone(ma, queue, tracks):
    client, user = await ma.client(confirm=True), await ma.user()
    await queue.play(tracks[:8])
    arguments = {"queue_id": queue.id, "media": tracks[8], "option": "add"}
    await client.data("player_queues/play_media", **arguments, user=user["username"])

    await undo(client)

    assert await queue.get_requested_uris() == tracks[:8]


async def test_refills_do_not_block_three_undos(client, queue, tracks):
    await queue.play(tracks[:1])
    await client.data(PLAY, query=tracks[1], mode="add")
    await queue.wait_for_refill()
    await client.data(PLAY, query=tracks[2], mode="add")
    await client.data(PLAY, query=tracks[3], mode="replace")
    await queue.wait_for_refill()

    for expected in (tracks[:3], tracks[:2], tracks[:1]):
        await undo(client)
        assert await queue.get_requested_uris() == expected


async def test_undoing_an_addition_leaves_the_autoplay_rows(client, queue, tracks):
    await queue.play(tracks[:1])
    await queue.wait_for_refill()
    expected = [row["queue_item_id"] for row in await queue.get_rows()]
    await client.data(PLAY, query=tracks[1], mode="add")

    await undo(client)

    assert [row["queue_item_id"] for row in await queue.get_rows()] == expected


async def test_a_deleted_autoplay_row_is_restored(client, queue, tracks):
    await queue.play(tracks[:1])
    row = (await queue.wait_for_refill())[2]
    expected = [each["name"] for each in await queue.get_rows()]
    await client.data(
        "player_queues/delete_item", queue_id=queue.id, item_id_or_index=row["queue_item_id"]
    )

    await undo(client)

    assert [each["name"] for each in await queue.get_rows()] == expected


async def test_time_left_ends_where_autoplay_takes_over(ma, client, queue, tracks):
    await queue.play(tracks[:2])
    autoplay_rows = await queue.wait_for_refill()
    duration = sum(row["duration"] for row in (await queue.get_rows())[:2])

    reply = await client.data("assistant/list_tracks")

    elapsed = (await client.data("assistant/now_playing", player=queue.id))["position"]
    assert reply["time_left"] == pytest.approx(duration - elapsed, abs=3)
    assert (reply["autoplay"], reply["autoplay_tracks"]) == (True, len(autoplay_rows))
    assert reply["count"] == 2 + len(autoplay_rows)


async def test_next_on_the_last_row_waits_for_the_refill(client, queue, tracks):
    await queue.play(tracks[:1])
    assert await queue.get_autoplay_rows() == []

    await client.data(CONTROL, action="next")

    state = await queue.get_state()
    assert (state["state"], state["current_index"]) == ("playing", 1)
    assert state["current_item"]["added_by_autoplay"]


@pytest.mark.parametrize(
    ("uri", "cause"),
    [("streamco://radio/ra000004", "Retrying"), ("library://audiobook/1", "autoplay")],
)
async def test_next_says_that_nothing_follows_if_autoplay_adds_nothing(client, queue, uri, cause):
    await queue.play(uri)

    refusal = await client.refusal("players/cmd/next")

    assert "Nothing follows" in refusal.message
    assert cause in refusal.message
    assert (await queue.get_state())["current_index"] == 0


async def test_similar_starts_the_endless_mix_if_a_source_suggests_tracks(client, queue):
    reply = await client.data(PLAY, query=STREAMING_TRACK, pick="similar", player=queue.id)

    state = await queue.get_state()
    assert "endless mix" in reply["note"]
    assert (state["is_dynamic"], state["items"] > 1) == (True, True)


@pytest.mark.parametrize("is_seed_playing", [False, True])
async def test_similar_falls_back_to_the_genre_without_such_a_source(
    ma, client, queue, is_seed_playing
):
    await ma.api("sandbox/fail_provider", instance_id="streamco--demo")
    seed = await ma.api("music/item_by_uri", uri="library://track/1")
    await queue.play(seed["uri"] if is_seed_playing else "library://track/14")
    arguments = {} if is_seed_playing else {"query": seed["uri"]}

    reply = await client.data(PLAY, pick="similar", **arguments)

    state, rows = await queue.get_state(), await queue.get_rows()
    (genre,) = seed["metadata"]["genres"]
    assert f"the library's “{genre}”" in reply["note"]
    assert (state["state"], state["is_dynamic"], len(rows) > 3) == ("playing", False, True)
    last = await ma.api("music/item_by_uri", uri=(await queue.get_requested_uris())[-1])
    assert last["metadata"]["genres"] == [genre]


async def test_a_failed_play_that_changed_only_shuffle_can_be_undone(ma, client, queue, tracks):
    await queue.play(tracks[:8])
    empty = await scene.playlist(ma)
    arguments = {"queue_id": queue.id, "media": empty["uri"], "option": "add", "shuffle": True}

    refusal = await client.refusal("player_queues/play_media", arguments)

    assert (await queue.get_state())["shuffle_enabled"]
    assert "undo_id" in refusal.message
    await undo(client)
    assert not (await queue.get_state())["shuffle_enabled"]
    assert await queue.get_requested_uris() == tracks[:8]


async def test_a_mix_that_fails_to_start_can_be_undone(ma, client, queue, tracks):
    await queue.play(tracks[:8])
    current_id = (await queue.get_state())["current_item"]["queue_item_id"]
    empty = await scene.playlist(ma)
    mix = f"radio_playlist://playlist/{empty['uri']}"

    with pytest.raises(ToolFailed, match="undo_id"):
        await client.data("player_queues/play_media", queue_id=queue.id, media=mix, option="play")

    assert (await queue.get_state())["is_dynamic"]
    await undo(client)
    state = await queue.get_state()
    assert (state["is_dynamic"], state["shuffle_enabled"]) == (False, False)
    assert state["current_item"]["queue_item_id"] == current_id
    assert await queue.get_requested_uris() == tracks[:8]


@pytest.mark.parametrize("option", ["replace", "replace_next", "next"])
async def test_undo_restores_an_endless_mix(client, queue, tracks, option):
    await queue.play(MIX)
    before = await queue.get_state()
    await client.data("player_queues/play_media", queue_id=queue.id, media=tracks[0], option=option)

    await undo(client)

    state = await queue.get_state()
    assert (state["state"], state["is_dynamic"], state["items"] > 1) == ("playing", True, True)
    assert [each["uri"] for each in state["sources"]] == [each["uri"] for each in before["sources"]]
    assert state["current_item"]["name"] == before["current_item"]["name"]


async def test_undo_refuses_after_another_user_adds_to_a_mix(client, queue, tracks, other_token):
    await queue.play(tracks[:8])
    await client.data("player_queues/play_media", queue_id=queue.id, media=MIX, option="replace")
    await queue.add_as(other_token, "library://album/1")
    expected = await queue.get_requested_uris()

    assert "another endless mix" in (await client.refusal(UNDO)).message
    assert await queue.get_requested_uris() == expected


@pytest.mark.parametrize(
    ("state", "arguments"),
    [("idle", {"media": "library://track/1"}), ("playing", {"media": MIX, "option": "add"})],
)
async def test_an_implied_replacement_that_undo_does_not_cover_asks(ma, queue, state, arguments):
    """MA's default option replaces a stopped queue, and a mix replaces the upcoming rows."""
    hidden = "library://track/14" if state == "playing" else STREAMING_TRACK
    visible_source = "streamco--demo" if state == "playing" else "filesystem_local--demo"
    await queue.play([hidden] * 8)
    if state == "idle":
        await ma.api("player_queues/stop", queue_id=queue.id)
        await scene.until_queue(ma, queue.player, state="idle")
    user = await ma.user(sources=[visible_source])
    client = await ma.client("Home control", user=user, confirm=False)

    refusal = await client.refusal("player_queues/play_media", {"queue_id": queue.id} | arguments)

    assert refusal.code == "operation_cancelled"
    assert "items in the queue" in client.questions[0]["message"]
    assert await queue.get_requested_uris() == [hidden] * 8


async def test_a_refill_during_the_question_does_not_cancel_a_clear(ma, queue, tracks):
    async def confirm_after_refill(_):
        assert await queue.get_autoplay_rows() == []
        return bool(await queue.wait_for_refill())

    client = await ma.client("Home control", confirm=confirm_after_refill)
    await queue.play(tracks[:2])

    await client.data("player_queues/clear", queue_id=queue.id)

    assert "(2 items)" in client.questions[0]["message"]
    assert await queue.get_rows() == []
