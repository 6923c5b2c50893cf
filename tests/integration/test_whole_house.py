"""Sets of rooms: what the replies say, and how limits and refusals hold."""

import pytest

from benchmarks.household import SCENES
from benchmarks.household.run import run
from tests.support import scene
from tests.support.waiting import until

CONTROL, VOLUME, PLAY, TIMER = (
    f"assistant/{each}" for each in ("control", "volume", "play", "sleep_timer")
)
TASKS = """play_in_two_rooms play_in_two_followers merge_two_groups play_this_there_too
undo_playing_in_two_rooms resume_everything resume_once_ma_has_stopped stop_a_follower
undo_stopping_the_leader stop_a_permanent_member widen_a_permanent_group louder_in_balance
play_over_a_permanent_group previous_track jump_back next_album next_chapter previous_chapter
book_from_a_chapter continue_my_book newest_episode debut_album album_of_a_year music_of_a_year
two_albums_in_order only_this_track album_from_a_track more_like_this mood what_was_that"""


async def levels(ma, rooms):
    return [await scene.volume_of(ma, each) for each in rooms]


async def is_playing(ma, room):
    player = await ma.api("players/get", player_id=room["player_id"])
    return player["playback_state"] == "playing"


@pytest.fixture
async def pair(ma):
    """Two rooms, at volumes 40 and 20."""
    rooms = await scene.rooms(ma, 2)
    for room, level in zip(rooms, (40, 20), strict=True):
        await scene.set_volume(ma, room, level)
    return rooms


@pytest.mark.parametrize("name", TASKS.split())
async def test_a_request_takes_one_call(ma, name):
    outcome = await run(ma.access, SCENES[name], settle=0)
    assert (outcome.faults, outcome.calls) == ([], 1)


@pytest.mark.parametrize("form", ["{} and {}", "{}, {}", '["{}", "{}"]', "the {} & the {}"])
async def test_several_rooms_can_be_named_in_one_text(ma, client, pair, form):
    named = form.format(*(each["name"] for each in pair))
    reply = await client.data(VOLUME, player=named, level="35%")
    assert await levels(ma, pair) == [35, 35]
    assert reply == {
        "rooms": [{"room": each["name"], "state": "idle", "volume": 35} for each in pair]
    }
    await client.data("assistant/undo")
    assert await levels(ma, pair) == [40, 20]


async def test_an_offline_room_is_named_and_an_unknown_one_stops_the_call(ma, client, pair):
    reply = await client.data(VOLUME, player=["Garage", pair[0]["name"]], level=33)
    assert reply["offline"] == ["Garage"]
    refusal = await client.refusal(VOLUME, {"player": [pair[0]["name"], "Cellar"], "level": 5})
    assert "“Cellar”" in refusal.message
    assert "offline" in (await client.refusal(VOLUME, {"player": ["Garage"], "level": 5})).message
    assert "empty" in (await client.refusal(VOLUME, {"player": [], "level": 5})).message
    assert await levels(ma, pair) == [33, 20]


async def test_all_is_only_the_rooms_of_the_user(ma, pair):
    client = await ma.client(user=await ma.user(players=[pair[1]["player_id"]]))
    reply = await client.data(VOLUME, player="everywhere", change=5)
    assert await levels(ma, pair) == [40, 25]
    assert reply == {"rooms": [{"room": pair[1]["name"], "state": "idle", "volume": 25}]}


async def test_a_change_stops_at_the_ceiling_in_balance(ma, pair):
    client, named = await ma.client(volume_ceiling=45), [each["name"] for each in pair]
    assert "ceiling of 45" in (await client.data(VOLUME, player=named, change="+20"))["note"]
    assert await levels(ma, pair) == [45, 25]
    album, _ = await scene.album_with_tracks(ma)
    for command, arguments in (
        (VOLUME, {"player": named, "level": 46}),
        (VOLUME, {"player": named[0], "change": 1}),
        (PLAY, {"player": named, "query": album["uri"], "volume": 46}),
    ):
        assert "ceiling of 45" in (await client.refusal(command, arguments)).message
    assert await levels(ma, pair) == [45, 25]
    assert not await is_playing(ma, pair[0])


async def test_a_loud_room_is_turned_down_before_it_joins(ma, pair):
    client, (album, _) = await ma.client(volume_ceiling=30), await scene.album_with_tracks(ma)
    await client.data(PLAY, query=album["uri"], player=[each["name"] for each in pair[::-1]])
    assert await levels(ma, pair) == [30, 20]
    assert await is_playing(ma, pair[0])


async def test_quieter_leaves_a_muted_room_muted(ma, client, pair):
    await client.data(VOLUME, player=pair[0]["name"], mute=True, level=0, change=0)
    reply = await client.data(VOLUME, player=[each["name"] for each in pair], change=-10)
    assert [(each["volume"], each.get("muted")) for each in reply["rooms"]] == [
        (40, True),
        (10, None),
    ]


async def test_a_deaf_room_is_named_while_the_others_follow(ma, client, pair):
    await ma.api("sandbox/deafen", player_id=pair[0]["player_id"])
    reply = await client.data(VOLUME, player=[each["name"] for each in pair], level=10)
    assert list(reply["failed"]) == [pair[0]["name"]]
    assert [each["volume"] for each in reply["rooms"]] == await levels(ma, pair) == [40, 10]


async def test_a_raw_command_resumes_the_room_that_was_paused_last(ma, client, pair):
    for room in pair:
        await scene.play(ma, room)
    assert "several are playing" in (await client.refusal(CONTROL, {"action": "pause"})).message
    for room in pair[::-1]:
        await client.data(CONTROL, action="pause", player=room["name"])
    await client.data("players/cmd/play")
    assert [await is_playing(ma, each) for each in pair] == [True, False]


@pytest.mark.parametrize(
    ("command", "arguments", "cause"),
    [
        (CONTROL, {"action": "seek"}, "needs position"),
        (CONTROL, {"action": "seek", "position": "the chorus"}, "must be seconds"),
        (CONTROL, {"action": "seek", "position": "+2 hours"}, "past the end"),
        (CONTROL, {"action": "next", "position": 30}, "only with the action seek"),
        (CONTROL, {"action": "next_album"}, "No other album"),
        (VOLUME, {}, "Give level"),
        (VOLUME, {"level": "+10"}, "with change"),
        (VOLUME, {"level": 10, "change": 5}, "not both"),
        (PLAY, {"query": ["current", "Zzyzx Qwfp"]}, "Zzyzx Qwfp"),
        (PLAY, {"query": "current", "start_at": "chapter 2"}, "needs an album"),
        (PLAY, {"mood": "byzantine"}, "Give a genre"),
        (PLAY, {"year": 1066}, "from 1066"),
        (PLAY, {"pick": "newest", "year": 1999}, "only one of"),
    ],
)
async def test_a_refusal_names_its_cause_and_changes_nothing(ma, client, command, arguments, cause):
    (room,) = await scene.rooms(ma)
    await scene.play(ma, room)

    async def state():
        queue = await ma.api("player_queues/get", queue_id=room["player_id"])
        return queue["current_item"]["queue_item_id"], await scene.volume_of(ma, room)

    before = await state()
    assert cause in (await client.refusal(command, arguments)).message
    assert await state() == before


async def test_a_mood_goes_by_sound_where_ma_can_search_that(ma, client):
    (room,), (_, tracks) = await scene.rooms(ma), await scene.album_with_tracks(ma)
    copies = [each["provider_mappings"][0] for each in tracks[:3]]
    found = [{"provider": each["provider_instance"], "item_id": each["item_id"]} for each in copies]
    await ma.register(
        name="sonic_similarity/text_search",
        parameters=["query", "limit"],
        result={"analyzed": True, "items": found},
    )
    reply = await client.data(PLAY, mood="byzantine", player=room["name"])
    assert "sonic search" in reply["note"]
    queued = [each["media_item"]["name"] for each in await scene.queue_rows(ma, room)]
    assert queued == [each["name"] for each in tracks[:3]]


async def test_a_sleep_timer_is_shown_replaced_and_undone(ma, client, pair):
    await scene.play(ma, pair[0])
    timer = {"player_id": pair[0]["player_id"]}
    assert 590 < (await client.data(TIMER, minutes=10))["sleep_in"] <= 600
    first = await ma.api("players/sleep_timer/get", **timer)
    await client.data(TIMER, minutes=45, player="all")
    assert (await client.data("assistant/now_playing", player=pair[0]["name"]))["sleep_in"] > 2600
    await client.data("assistant/undo")
    assert await ma.api("players/sleep_timer/get", **timer) == pytest.approx(first, abs=60)
    await client.data("assistant/undo")
    assert await ma.api("players/sleep_timer/get", **timer) is None
    assert await is_playing(ma, pair[0])


async def test_an_announcement_is_shown_whole_and_kept_under_the_ceiling(ma, pair):
    client, named = await ma.client(volume_ceiling=35), [each["name"] for each in pair]
    message = "Dinner is ready, " * 10 + "come down"
    await client.data("assistant/announce", message=message, player=named)

    async def heard():
        players = [await ma.api("players/get", player_id=each["player_id"]) for each in pair]
        extras = [each["extra_attributes"] for each in players]
        said = [
            (each.get("announcement_message"), each.get("announcement_volume")) for each in extras
        ]
        return said == [(message, 35), (message, 20)]

    await until(heard)
    assert "down”" in (await client.data("assistant/history"))[0]["change"]
