"""MA's behaviour that the plugin depends on. The fake host and a real server both pass these."""

import pytest

from tests.support.ma import ApiError
from tests.support.waiting import until

KITCHEN, LIVING_ROOM, OFFICE = "demo_kitchen", "demo_living_room", "demo_office"
BEDROOM, DOWNSTAIRS = "demo_bedroom", "demo_downstairs"
LOCAL, STREAMCO = "filesystem_local--demo", "streamco--demo"
HARBOUR_LIGHTS = ["So Far Out", "Blue Lantern", "Low Tide", "Pier Nine", "Last Ferry"]
SUNDAY_MORNING, BLANK_TAPE = 2, 3


async def get_error_status(call):
    with pytest.raises(ApiError) as raised:
        await call
    return raised.value.status


async def wait_for_state(ma, command, arguments, **expected):
    async def get_matching_state():
        state = await ma.api(command, **arguments)
        return expected.items() <= state.items() and state

    return await until(get_matching_state, timeout=20)


async def wait_for_player(ma, player_id, **expected):
    return await wait_for_state(ma, "players/get", {"player_id": player_id}, **expected)


async def wait_for_queue(ma, queue_id=KITCHEN, **expected):
    return await wait_for_state(ma, "player_queues/get", {"queue_id": queue_id}, **expected)


async def wait_for_task(ma, task, status="success"):
    return await wait_for_state(ma, "tasks/get", {"task_id": task["id"]}, status=status)


async def play_media(ma, media, queue_id=KITCHEN, **options):
    await ma.api("player_queues/play_media", queue_id=queue_id, media=media, **options)


async def get_queue_names(ma, queue_id=KITCHEN):
    rows = await ma.api("player_queues/items", queue_id=queue_id)
    return [row["media_item"]["name"] for row in rows if not row["added_by_autoplay"]]


async def get_playlist_rows(ma, item_id):
    arguments = {"item_id": str(item_id), "provider_instance_id_or_domain": "library"}
    return await ma.api("music/playlists/playlist_tracks", **arguments)


async def test_a_track_replaces_a_stopped_queue_and_is_inserted_into_a_playing_one(ma):
    await play_media(ma, "library://album/1")
    await wait_for_queue(ma, state="playing")
    await play_media(ma, "library://track/14")
    assert await get_queue_names(ma) == [HARBOUR_LIGHTS[0], "Breakwater", *HARBOUR_LIGHTS[1:]]

    await ma.api("player_queues/stop", queue_id=KITCHEN)
    await wait_for_queue(ma, state="idle")
    await play_media(ma, "library://track/16")
    assert await get_queue_names(ma) == ["Gull Song"]


async def test_autoplay_appends_rows_and_an_addition_precedes_them(ma):
    await play_media(ma, "library://track/1")

    async def get_refilled_rows():
        rows = await ma.api("player_queues/items", queue_id=KITCHEN)
        return rows[1:]

    assert all(row["added_by_autoplay"] for row in await until(get_refilled_rows, timeout=20))
    await play_media(ma, "library://track/14", option="add")
    assert (await get_refilled_rows())[0]["media_item"]["name"] == "Breakwater"

    await ma.api("player_queues/autoplay", queue_id=KITCHEN, autoplay_enabled=False)
    assert len(await get_refilled_rows()) == 1


async def test_a_skip_shows_at_once_and_locks_the_row(ma):
    await play_media(ma, "library://album/5")
    await ma.api("player_queues/next", queue_id=KITCHEN)
    assert (await ma.api("player_queues/get", queue_id=KITCHEN))["current_index"] == 1
    await wait_for_queue(ma, index_in_buffer=1, last_locked_index=1)

    deletion = ma.api("player_queues/delete_item", queue_id=KITCHEN, item_id_or_index=1)
    assert await get_error_status(deletion) == 400


async def test_start_position_applies_only_to_spoken_word(ma):
    assert await get_error_status(play_media(ma, "library://album/1", start_position=5)) == 400
    await play_media(ma, "library://audiobook/1", start_position=600)
    assert 595 <= (await wait_for_queue(ma, state="playing"))["elapsed_time"] < 630


async def test_a_leader_that_leaves_transfers_its_queue_to_a_member(ma):
    await play_media(ma, "library://album/1")
    members = [OFFICE, BEDROOM]
    await ma.api("players/cmd/group_many", target_player=KITCHEN, child_player_ids=members)
    await wait_for_player(ma, BEDROOM, synced_to=KITCHEN, active_source=KITCHEN)

    await ma.api("players/cmd/ungroup", player_id=KITCHEN)

    await wait_for_player(ma, BEDROOM, synced_to=OFFICE, playback_state="playing")
    await wait_for_queue(ma, KITCHEN, items=0, state="idle")
    assert await get_queue_names(ma, OFFICE) == HARBOUR_LIGHTS


async def test_a_permanent_group_holds_its_members_until_it_stops(ma):
    await play_media(ma, "library://album/1", DOWNSTAIRS)
    await wait_for_player(ma, LIVING_ROOM, active_group=DOWNSTAIRS, synced_to=KITCHEN)
    await ma.api("players/cmd/stop", player_id=DOWNSTAIRS)
    await wait_for_player(ma, LIVING_ROOM, active_group=None, playback_state="idle")


async def test_a_volume_step_depends_on_the_level(ma):
    for level, expected in ((5, 6), (20, 22), (50, 53), (80, 82), (95, 96)):
        await ma.api("players/cmd/volume_set", player_id=KITCHEN, volume_level=level)
        await ma.api("players/cmd/volume_up", player_id=KITCHEN)
        await wait_for_player(ma, KITCHEN, volume_level=expected)


async def test_max_volume_rescales_the_range(ma):
    await ma.api("config/players/save", player_id=KITCHEN, values={"max_volume": 50})
    await ma.api("players/cmd/volume_set", player_id=KITCHEN, volume_level=81)
    await wait_for_player(ma, KITCHEN, volume_level=80)


async def test_a_player_filter_covers_queues_and_grouping(ma):
    token = await ma.token(user=await ma.user(players=[OFFICE]))
    for command, arguments in (
        ("player_queues/items", {"queue_id": KITCHEN}),
        ("player_queues/clear", {"queue_id": KITCHEN}),
        ("players/cmd/set_members", {"target_player": OFFICE, "player_ids_to_add": [KITCHEN]}),
    ):
        assert await get_error_status(ma.api_as(token, command, **arguments)) == 403
    assert [each["queue_id"] for each in await ma.api_as(token, "player_queues/all")] == [OFFICE]


async def test_playlist_rows_have_source_uris_and_uris_guards_an_edit(ma):
    uris = [row["uri"] for row in await get_playlist_rows(ma, SUNDAY_MORNING)]
    assert uris[0] == f"{LOCAL}://track/Mara Quill/Harbour Lights/01 So Far Out.flac"
    move = {"db_playlist_id": SUNDAY_MORNING, "positions": [4, 2], "to_position": 1}

    stale_move = ma.api("music/playlists/move_playlist_tracks", **move, uris=uris[:2])
    assert await get_error_status(stale_move) == 400
    await ma.api("music/playlists/move_playlist_tracks", **move, uris=[uris[3], uris[1]])

    rows = await get_playlist_rows(ma, SUNDAY_MORNING)
    assert [row["uri"] for row in rows] == [uris[index] for index in (1, 3, 0, 2, 4)]


async def test_a_playlist_edit_waits_for_a_task_slot_and_blocks_a_move(ma):
    await ma.api("sandbox/block_tasks")
    playlist = {"db_playlist_id": SUNDAY_MORNING}
    task = await ma.api(
        "music/playlists/remove_playlist_tracks", **playlist, positions_to_remove=[1]
    )
    move = ma.api("music/playlists/move_playlist_tracks", **playlist, positions=[1])
    assert (task["status"], await get_error_status(move)) == ("pending", 409)

    await ma.api("sandbox/unblock_tasks")
    await wait_for_task(ma, task)
    assert len(await get_playlist_rows(ma, SUNDAY_MORNING)) == 4


async def test_an_addition_skips_duplicates_and_reports_unknown_tracks(ma):
    uris = ["library://album/1", "library://track/2", "library://track/999999"]
    task = await ma.api("music/playlists/add_playlist_tracks", db_playlist_id=BLANK_TAPE, uris=uris)
    await wait_for_task(ma, task, "partial_success")
    assert [row["name"] for row in await get_playlist_rows(ma, BLANK_TAPE)] == HARBOUR_LIGHTS


async def test_metadata_refreshes_hold_both_task_slots(ma):
    album = {"provider_instance_id_or_domain": "library"}
    await ma.api("music/albums/get", item_id="9", **album, allow_update_metadata=False)
    for item_id in "12345":
        await ma.api("music/albums/get", item_id=item_id, **album)

    tasks = await ma.api("tasks/list")
    statuses = {task["metadata"].get("item_uri"): task["status"] for task in tasks}
    assert statuses["library://album/5"] == "pending"
    assert "library://album/9" not in statuses


async def test_an_import_keeps_a_row_that_matches_nothing(ma):
    text = await ma.api("music/playlists/export_playlist", db_playlist_id=SUNDAY_MORNING)
    playlist = await ma.api("music/playlists/import_playlist", m3u_data=f"{text}Music/old.mp3\n")

    *matched, unmatched = await get_playlist_rows(ma, playlist["item_id"])
    original = await get_playlist_rows(ma, SUNDAY_MORNING)
    assert [row["uri"] for row in matched] == [row["uri"] for row in original]
    assert unmatched["uri"] == "builtin://track/Music/old.mp3"
    assert unmatched["provider_mappings"] == []


async def test_a_new_playlist_is_shared_with_members_and_editable_only_by_its_owner(ma):
    owner = await ma.user()
    owner_token, other_token = await ma.token(user=owner), await ma.token(user=await ma.user())
    playlist = await ma.api_as(owner_token, "music/playlists/create_playlist", name="Diary")
    assert {"owner": owner["user_id"], "sharing": "members"}.items() <= playlist["access"].items()
    edit = {"db_playlist_id": playlist["item_id"], "uris": ["library://track/1"]}
    foreign_edit = ma.api_as(other_token, "music/playlists/add_playlist_tracks", **edit)
    assert await get_error_status(foreign_edit) == 403

    access = {"item_id": playlist["item_id"], "sharing": "private", "owner": owner["user_id"]}
    await ma.api_as(owner_token, "music/playlists/set_access", **access)

    assert await ma.library("playlists", search="Diary") == []
    assert await get_error_status(ma.api("music/item_by_uri", uri=playlist["uri"])) == 404


async def test_favorites_and_dislikes_are_per_user(ma):
    token = await ma.token(user=await ma.user())
    await ma.api_as(token, "music/favorites/set_item", item="library://track/2", favorite=False)

    disliked = await ma.api_as(token, "music/tracks/library_items", favorite=False)
    assert [(track["name"], track["favorite"]) for track in disliked] == [("Blue Lantern", False)]
    assert await ma.api_as(token, "music/tracks/library_items", favorite=True) == []
    assert (await ma.api("music/item_by_uri", uri="library://track/2"))["favorite"] is True


async def test_an_item_of_a_hidden_source_is_not_found(ma):
    token = await ma.token(user=await ma.user(sources=[LOCAL]))
    for uri, status in (("library://track/31", 404), (f"{STREAMCO}://track/tr000031", 403)):
        assert await get_error_status(ma.api_as(token, "music/item_by_uri", uri=uri)) == status


async def test_a_sort_field_has_a_default_direction_and_must_fit_the_type(ma):
    tracks = await ma.library("tracks", sort_field="play_count", limit=2)
    assert [track["name"] for track in tracks] == ["Blue Lantern", "Static Bloom"]
    assert await ma.library("tracks", order_by="play_count_desc", limit=2) == tracks
    assert await get_error_status(ma.library("tracks", sort_field="year")) == 400


async def test_a_setting_stays_stored_at_its_default_and_a_secret_is_masked(ma):
    target = {"provider_domain": "streamco", "instance_id": STREAMCO}
    for bitrate, expected in ((128, 128), (320, 320), (None, None)):
        await ma.api("config/providers/save", **target, values={"bitrate": bitrate})
        path = f"providers/{STREAMCO}/values/bitrate"
        assert await ma.api("sandbox/get_setting", path=path) == expected

    password = await ma.api("config/providers/get_value", instance_id=STREAMCO, key="password")
    assert password == "this_value_is_encrypted"


async def test_the_id_of_a_merged_player_keeps_working(ma):
    merged_id = await ma.api("sandbox/add_player", name="Output", mergeable=True)
    await ma.api("players/merge", player_id=merged_id, target_player=OFFICE)
    assert (await ma.api("player_queues/get", queue_id=merged_id))["queue_id"] == OFFICE
