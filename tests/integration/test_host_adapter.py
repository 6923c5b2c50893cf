"""Queue ids, merged players, event visibility and metadata refreshes, as MCP clients see them."""

import pytest

from tests.support import scene
from tests.support.waiting import until

EVENTS = "fastmcp/debug/recent_events"


async def get_events(client, **filters):
    reply = await client.call(EVENTS, {"limit": 1000, **filters}, response_mode="full")
    return reply["data"]["events"]


async def create_event_reader(ma):
    """Return the token of a member who may read events, and the member's id."""
    scopes = ["system.read", "players.read", "queues.read", "library.read", "library.write"]
    role = await ma.api("auth/role/create", name="Event reader", scopes=scopes)
    member = await ma.user(role["role_id"])
    return await ma.token("Trusted", user=member), member["user_id"]


async def get_active_refreshes(ma):
    return [
        task["metadata"]["item_uri"]
        for task in await ma.api("tasks/list")
        if task["metadata"].get("task_domain") == "metadata_lookup"
        and task["status"] in ("pending", "running")
    ]


async def test_results_and_events_name_a_queue_by_its_player(ma, client):
    source, target = await scene.rooms(ma, 2)
    album, tracks = await scene.album_with_tracks(ma)

    await client.data("assistant/play", query=album["uri"], player=source["name"])
    await client.data(
        "player_queues/transfer", source_queue_id=source["name"], target_queue_id=target["name"]
    )

    await scene.until_player(ma, target, playback_state="playing")
    rows = await scene.queue_rows(ma, target)
    assert [row["media_item"]["uri"] for row in rows[: len(tracks)]] == [t["uri"] for t in tracks]
    player_id = target["player_id"]
    results = [
        (await client.call(command, arguments, response_mode="full"))["data"]
        for command, arguments in [
            ("players/get", {"player_id": player_id}),
            ("player_queues/get", {"queue_id": player_id}),
            ("player_queues/items", {"queue_id": player_id, "limit": 1}),
            ("config/player_queues/get", {"queue_id": player_id}),
        ]
    ]
    player, queue, (row,), config = results
    assert player["active_source"] == queue["queue_id"] == player_id
    assert row["queue_id"] == config["queue_id"] == player_id
    events = await get_events(client, event_types=["queue_updated"], id_filter=target["name"])
    assert events[0]["object_id"] == events[0]["data"]["queue_id"] == player_id
    assert "mq_" not in str([results, await get_events(client)])


async def test_an_error_text_names_a_queue_by_its_player(ma, client):
    """MA 2.11 has no internal ids, so there the text only has to pass unchanged."""
    internal_ids = await ma.api("sandbox/get_setting", path="player_queue_ids") or {}
    assert internal_ids or ma.version.startswith("2.11")
    queue_id = internal_ids.get("demo_kitchen", "demo_kitchen")
    command = await ma.register(error=f"PlayerQueue {queue_id} is not available", error_code=10)

    message = (await client.refusal(command)).message

    assert "PlayerQueue demo_kitchen is not available" in message


async def test_a_paused_player_is_resumed_without_being_named(ma, client):
    (room,) = await scene.rooms(ma)
    await scene.play(ma, room)
    await ma.api("player_queues/pause", queue_id=room["player_id"])
    await scene.until_player(ma, room, playback_state="paused")

    await client.data("player_queues/resume")

    await scene.until_player(ma, room, playback_state="playing")


@pytest.fixture
async def merged_ids(ma):
    """Merge a new player into the Kitchen, and return the old id and the remaining id."""
    old_id = await ma.api("sandbox/add_player", name="Twin", mergeable=True)
    await ma.api("players/merge", player_id=old_id, target_player="demo_kitchen")
    return old_id, "demo_kitchen"


async def test_the_old_id_of_a_merged_player_controls_the_remaining_player(ma, client, merged_ids):
    old_id, player_id = merged_ids

    await client.data("players/cmd/volume_set", player_id=old_id, volume_level=17)

    assert await scene.volume_of(ma, {"player_id": player_id}) == 17
    assert (await client.data("player_queues/get", queue_id=old_id))["queue_id"] == player_id


async def test_the_old_id_of_a_hidden_player_is_not_found(ma, merged_ids):
    old_id, _ = merged_ids
    command = await ma.register(name="players/blink", scopes=["players.control"])
    client = await ma.client(user=await ma.user(players=["demo_office"]))

    for name, arguments in [("players/get", {"player_id": old_id}), (command, {"value": old_id})]:
        assert (await client.refusal(name, arguments)).code == "not_found_or_forbidden"

    assert (await ma.api("sandbox/runs", name=command))["started"] == 0
    await client.data(command, value="demo_office")


async def test_each_user_reads_only_their_own_personal_events(ma, client):
    member_token, member_id = await create_event_reader(ma)
    member_client = await ma.connect(member_token)
    admin_id = (await ma.api("auth/me"))["user_id"]
    admin_track, member_track = [t for t in await ma.library("tracks") if not t["favorite"]][:2]
    personal_types = ["favorite_updated", "playlog_updated", "user_updated"]

    for token, track in [(ma.access.admin_token, admin_track), (member_token, member_track)]:
        await ma.api_as(token, "music/favorites/add_item", item=track["uri"])
        await ma.api_as(token, "music/mark_played", media_item=track)
        await ma.api_as(token, "auth/user/update", display_name="Renamed")

    for reader, user_id, track in [
        (member_client, member_id, member_track),
        (client, admin_id, admin_track),
    ]:
        events = await get_events(reader, event_types=personal_types)
        assert {(event["event_type"], event["object_id"]) for event in events} == {
            ("favorite_updated", track["uri"]),
            ("playlog_updated", track["uri"]),
            ("user_updated", user_id),
        }
        counts = (await reader.data("fastmcp/debug/event_buffer_stats"))["by_type"]
        assert sum(counts[event_type] for event_type in personal_types) == len(events)


async def test_events_of_a_private_playlist_reach_only_its_owner(ma, client):
    member_token, _ = await create_event_reader(ma)
    member_client = await ma.connect(member_token)
    playlist = await scene.playlist(ma)
    admin_id = (await ma.api("auth/me"))["user_id"]
    await ma.api(
        "music/playlists/set_access", item_id=playlist["item_id"], owner=admin_id, sharing="private"
    )

    await ma.api(
        "music/library/remove_item", media_type="playlist", library_item_id=playlist["item_id"]
    )

    filters = {"event_types": ["media_item_deleted"]}
    assert [event["object_id"] for event in await get_events(client, **filters)] == [
        playlist["uri"]
    ]
    assert await get_events(member_client, **filters) == []


@pytest.mark.parametrize(
    "event_type",
    ["setup_flow_updated", "dashboard_show", "provider_event", "playlog_updated", "tasks_updated"],
)
async def test_an_unlisted_or_ownerless_event_is_kept_without_content(ma, client, event_type):
    await ma.api("sandbox/signal_event", event=event_type, object_id="id-4711", data="code-4711")

    event, *_ = await get_events(client, event_types=[event_type])

    assert (event["object_id"], event["data"]) == (None, "<left out: may be personal>")


async def test_reads_leave_no_metadata_refresh_behind(ma, client):
    for media_type in ("album", "artist", "track"):
        first, second, *_ = await ma.library(f"{media_type}s")
        await client.data(f"music/{media_type}s/get", uri=first["uri"])
        await client.data("music/item", uri=second["uri"])
        await client.read(first["uri"])
    assert await get_active_refreshes(ma) == []

    for command in ("similar_tracks", "track_albums", "track_versions"):
        await client.data(f"music/tracks/{command}", uri=first["uri"])

    async def has_no_refresh():
        return await get_active_refreshes(ma) == []

    await until(has_no_refresh, timeout=2)


async def test_a_requested_metadata_refresh_is_scheduled_and_kept(ma, client):
    await ma.api("sandbox/block_tasks")
    track, *_ = await ma.library("tracks")

    await client.data("music/tracks/get", uri=track["uri"], allow_update_metadata=True)
    await client.data("music/tracks/track_albums", uri=track["uri"])

    assert await get_active_refreshes(ma) == [track["uri"]]
