"""The journal itself, with volume and grouping as its changes."""

import asyncio

import pytest

from tests.support import scene
from tests.support.client import ToolFailed
from tests.support.waiting import until


async def turn(client, room, level):
    arguments = {"player_id": room["player_id"], "volume_level": level}
    return (await client.call("players/cmd/volume_set", arguments)).get("undo_id")


async def undo(client, **arguments):
    reply = await client.data("assistant/undo", **arguments)
    assert "incomplete" not in reply
    return reply


@pytest.fixture
async def room(ma):
    (player,) = await scene.rooms(ma)
    await scene.set_volume(ma, player, 10)
    return player


@pytest.fixture
async def user(ma):
    """A user with no history."""
    return await ma.user()


async def test_undo_walks_back_and_history_follows(ma, room, user):
    client = await ma.client(user=user)
    ids = [await turn(client, room, level) for level in (20, 30)]
    assert await turn(client, room, 30) is None

    await undo(client)
    assert await scene.volume_of(ma, room) == 20
    _, second, first = await client.data("assistant/history")
    assert (second["id"], second["undone"], first["id"]) == (ids[1], True, ids[0])
    assert first["change"] == f"Set the volume of “{room['name']}” to 20"
    assert "undone" not in first

    await undo(client)
    assert await scene.volume_of(ma, room) == 10
    assert "no recent change" in (await client.refusal("assistant/undo", {})).message
    assert "already been undone" in (await client.refusal("assistant/undo", {"id": ids[0]})).message


async def test_a_last_action_that_cannot_be_undone_undoes_nothing_else(ma, room, user):
    client = await ma.client(user=user)
    await scene.play(ma, room)
    undo_id = await turn(client, room, 20)
    await client.data("player_queues/next", queue_id=room["player_id"])

    refusal = await client.refusal("assistant/undo", {})

    assert "last action" in refusal.message
    assert "cannot be undone" in refusal.message
    assert await scene.volume_of(ma, room) == 20
    skip, louder = await client.data("assistant/history")
    assert (skip["can_undo"], room["name"] in skip["change"]) == (False, True)
    assert (louder["id"], "can_undo" in louder) == (undo_id, False)
    assert "cannot be undone" in (await client.refusal("assistant/undo", {"id": skip["id"]})).text
    await undo(client, id=undo_id)
    assert await scene.volume_of(ma, room) == 10


async def test_a_last_action_that_changed_nothing_undoes_nothing_else(ma, user):
    first, second = await scene.rooms(ma, 2)
    client = await ma.client(user=user)
    await turn(client, first, 21)
    await turn(client, second, second["volume_level"])

    assert "changed nothing" in (await client.refusal("assistant/undo", {})).message
    assert await scene.volume_of(ma, first) == 21


async def test_each_client_undoes_its_own_last_action(ma, user):
    kitchen, office = await scene.rooms(ma, 2)
    tablet, phone, idle = [await ma.client(user=user) for _ in range(3)]
    await turn(tablet, kitchen, 21)
    undo_id = await turn(phone, office, 22)

    assert "no recent change" in (await idle.refusal("assistant/undo", {})).message
    await undo(tablet)

    assert await scene.volume_of(ma, kitchen) == kitchen["volume_level"]
    assert await scene.volume_of(ma, office) == 22
    rows = await tablet.data("assistant/history")
    assert [each["id"] for each in rows if each.get("other_client")] == [undo_id]
    await undo(idle, id=undo_id)
    assert await scene.volume_of(ma, office) == office["volume_level"]


async def test_history_shows_settings_only_to_a_client_that_may_read_them(ma, room):
    admin = await ma.user("admin")
    trusted = await ma.client(user=admin)
    arguments = {"player_id": room["player_id"], "values": {}}
    await trusted.data("config/players/save", **arguments)

    assert len(await trusted.data("assistant/history")) == 1
    assert await (await ma.client("Home control", user=admin)).data("assistant/history") == []


async def test_an_undo_can_be_taken_back_by_its_id(ma, client, room):
    await turn(client, room, 20)
    undoing = await client.call("assistant/undo", {})

    await undo(client, id=f" {undoing['undo_id'].upper()} ")
    assert await scene.volume_of(ma, room) == 20

    await undo(client)
    assert await scene.volume_of(ma, room) == 10


async def test_it_refuses_what_has_changed_since(ma, client, room):
    await turn(client, room, 20)
    await scene.set_volume(ma, room, 25)

    refusal = await client.refusal("assistant/undo", {})

    assert "is at volume 25 instead of 20" in refusal.message
    assert await scene.volume_of(ma, room) == 25


async def test_it_refuses_what_changes_during_the_confirmation(ma, client, room):
    async def meddle(_):
        await scene.set_volume(ma, room, 25)
        return True

    undo_id = await turn(client, room, 20)
    modes = {"query:players": "allow", "control:volume": "confirm"}
    asking = await ma.client(custom=modes, confirm=meddle)

    await asking.refusal("assistant/undo", {"id": undo_id})

    assert "back to volume 10" in asking.questions[0]["message"]
    assert await scene.volume_of(ma, room) == 25


async def test_concurrent_calls_undo_once(ma, client, room):
    undo_id = await turn(client, room, 20)

    calls = [client.data("assistant/undo", id=undo_id) for _ in range(5)]
    outcomes = await asyncio.gather(*calls, return_exceptions=True)

    assert sum(isinstance(each, ToolFailed) for each in outcomes) == 4
    assert await scene.volume_of(ma, room) == 10


async def test_it_needs_the_permissions_of_its_steps_and_keeps_to_the_ceiling(ma, client, room):
    change = {"id": await turn(client, room, 2)}

    denied = await (await ma.client("Read-only")).refusal("assistant/undo", change)
    too_loud = await (await ma.client(volume_ceiling=5)).refusal("assistant/undo", change)

    assert "control:volume" in denied.message
    assert "ceiling" in too_loud.message
    assert await scene.volume_of(ma, room) == 2
    await undo(client)
    assert await scene.volume_of(ma, room) == 10


async def test_entries_are_their_users_own_and_follow_present_limits(ma, client, room, user):
    own = await ma.client(user=user)
    undo_id = await turn(own, room, 20)
    assert undo_id not in [each["id"] for each in await client.data("assistant/history")]
    assert (
        await client.refusal("assistant/undo", {"id": undo_id})
    ).code == "not_found_or_forbidden"

    other = (await ma.players())[1]["player_id"]
    await ma.api("auth/user/update", user_id=user["user_id"], player_filter=[other])

    assert await own.data("assistant/history") == []
    assert (await own.refusal("assistant/undo", {"id": undo_id})).code == "not_found_or_forbidden"
    assert await scene.volume_of(ma, room) == 20


async def test_history_leaves_out_what_the_client_may_not_read(ma, room, user):
    client = await ma.client(user=user)
    album, _ = await scene.album_with_tracks(ma)
    await client.data("player_queues/play_media", queue_id=room["player_id"], media=album["uri"])
    undo_id = await turn(client, room, 20)

    narrow = await ma.client(user=user, custom={"query:players": "allow"})

    assert len(await client.data("assistant/history")) == 2
    assert [each["id"] for each in await narrow.data("assistant/history")] == [undo_id]


async def test_anonymous_callers_get_none(ma, room, user):
    await turn(await ma.client(user=user), room, 20)
    await ma.configure(require_auth=False, anonymous_user=user["username"])
    anonymous = await ma.connect("")

    assert await anonymous.data("assistant/history") == []
    assert (await anonymous.refusal("assistant/undo", {})).code == "not_found_or_forbidden"


async def test_it_survives_a_reload(ma, client, room):
    undo_id = await turn(client, room, 20)
    await ma.reload()

    reply = await undo(await ma.connect())

    assert (reply["undone"], await scene.volume_of(ma, room)) == (undo_id, 10)


async def test_it_survives_a_crash_and_keeps_no_secret(ma):
    client = await ma.connect()
    stream = "https://radio.example/live?password=streamco-pass-7Qx4"
    await ma.api("player_queues/play_media", queue_id="demo_office", media="library://album/1")
    await client.data("player_queues/play_media", queue_id="demo_office", media=stream)
    expected = [row["name"] for row in await scene.playlist_rows(ma, {"item_id": "2"})]
    await client.data("music/playlists/remove", item_id="2")
    stored = ma.access.data_dir / "mcp_gateway" / "undo.json"
    await until(lambda: stored.exists() and "Sunday Morning" in stored.read_text())
    assert "streamco-pass" not in stored.read_text()

    await ma.restart(kill=True)
    # The fake host keeps no library across a restart.
    for playlist in await ma.library("playlists", search="Sunday Morning"):
        await ma.api("music/playlists/remove", item_id=playlist["item_id"])
    await undo(await ma.connect())

    (back,) = await ma.library("playlists", search="Sunday Morning")
    rows = await scene.playlist_rows(ma, back)
    assert ([row["name"] for row in rows], len(rows)) == (expected, 5)


async def test_mute_comes_back_with_the_volume(ma, client, room):
    player_id = room["player_id"]
    await client.data("players/cmd/volume_mute", player_id=player_id, muted=True)
    await client.data("players/cmd/volume_up", player_id=player_id)

    await undo(client)
    await scene.until_player(ma, room, volume_level=10, volume_muted=True)
    await undo(client)
    await scene.until_player(ma, room, volume_muted=False)


async def test_each_member_of_a_group_gets_its_own_level_back(ma, client):
    leader, follower = await scene.rooms(ma, 2)
    await scene.set_volume(ma, leader, 5)
    await scene.set_volume(ma, follower, 45)
    await scene.play(ma, leader)
    await scene.group(ma, leader, follower)
    await client.data("players/cmd/group_volume", player_id=leader["player_id"], volume_level=10)
    assert await scene.volume_of(ma, follower) != 45

    await undo(client)

    assert [await scene.volume_of(ma, each) for each in (leader, follower)] == [5, 45]


@pytest.mark.parametrize("command", ["volume_mute", "group_volume_mute"])
async def test_a_member_that_was_muted_before_its_group_stays_muted(ma, client, command):
    kitchen, living_room = {"player_id": "demo_kitchen"}, {"player_id": "demo_living_room"}
    await ma.api("players/cmd/volume_mute", **kitchen, muted=True)
    await scene.until_player(ma, kitchen, volume_muted=True)
    await client.data(f"players/cmd/{command}", player_id="demo_downstairs", muted=True)

    await undo(client)

    await scene.until_player(ma, living_room, volume_muted=False)
    await scene.until_player(ma, kitchen, volume_muted=True)


async def test_a_room_that_joined_leaves_and_resumes_its_own_music(ma, client):
    leader, room = await scene.rooms(ma, 2)
    for each in (leader, room):
        await scene.play(ma, each)
    await client.data(
        "players/cmd/group", player_id=room["player_id"], target_player=leader["player_id"]
    )

    await undo(client)

    await scene.until_player(ma, room, synced_to=None, playback_state="playing")
    await scene.until_player(ma, leader, playback_state="playing")


@pytest.mark.parametrize("leaver", [0, 1])
async def test_a_group_that_was_broken_up_plays_together_again(ma, client, leaver):
    rooms = await scene.rooms(ma, 3)
    await scene.play(ma, rooms[0])
    for follower in rooms[1:]:
        await scene.group(ma, rooms[0], follower)
    await client.data("players/cmd/ungroup", player_id=rooms[leaver]["player_id"])

    await undo(client)

    for follower in rooms[1:]:
        await scene.until_player(ma, follower, synced_to=rooms[0]["player_id"])
    await scene.until_player(ma, rooms[0], playback_state="playing")


async def test_a_group_that_has_changed_since_is_left_alone(ma, client):
    leader, second, third = await scene.rooms(ma, 3)
    await client.data(
        "players/cmd/group", player_id=second["player_id"], target_player=leader["player_id"]
    )
    await scene.group(ma, leader, third)

    refusal = await client.refusal("assistant/undo", {})

    assert "has other members" in refusal.message
    await scene.until_player(ma, second, synced_to=leader["player_id"])


@pytest.mark.parametrize(
    ("command", "state"),
    [
        ("ungroup", "playing"),
        ("ungroup", "paused"),
        ("set_members", "playing"),
        ("power", "playing"),
    ],
)
async def test_undo_returns_a_leaders_queue_and_the_one_that_it_replaced(
    ma, client, command, state
):
    async def get_uris(room):
        return [row["media_item"]["uri"] for row in await scene.queue_rows(ma, room)]

    leader, *members = rooms = await scene.rooms(ma, 3)
    tracks = [each["uri"] for each in await ma.library("tracks", limit=18)]
    expected = [tracks[:6], tracks[6:12], tracks[12:]]
    await scene.play(ma, leader, expected[0])
    for room, uris in zip(members, expected[1:], strict=True):
        arguments = {"queue_id": room["player_id"], "media": uris, "option": "add"}
        await ma.api("player_queues/play_media", **arguments)
        await scene.group(ma, leader, room)
    leader_id = leader["player_id"]
    if state == "paused":
        await ma.api("player_queues/pause", queue_id=leader_id)
    await scene.until_queue(ma, leader, state=state)
    arguments = {
        "ungroup": {"player_id": leader_id},
        "set_members": {"target_player": leader_id, "player_ids_to_remove": [leader_id]},
        "power": {"player_id": leader_id, "powered": False},
    }
    await client.data(f"players/cmd/{command}", **arguments[command])
    assert await get_uris(leader) == []

    await undo(client)

    for room in members:
        await scene.until_player(ma, room, synced_to=leader_id)
    await scene.until_player(ma, leader, playback_state="playing" if state == "playing" else "idle")
    assert [await get_uris(room) for room in rooms] == expected
