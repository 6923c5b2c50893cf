"""Binding by name and URI, observed state, pages, retries and failures."""

import asyncio

from tests.support import scene
from tests.support.waiting import until

TRACKS = "music/tracks/library_items"


async def every_row(client, command, arguments=None, **options):
    page = await client.call(command, arguments, **options)
    rows = page["data"]
    while cursor := page.get("next_cursor"):
        page = await client.call(command, cursor=cursor)
        rows += page["data"]
    return rows


async def test_an_unknown_or_offline_player_is_an_error_that_lists_the_usable(ma, client):
    (usable, *_) = await ma.players()
    offline = [each for each in await ma.api("players/all") if not each["available"]]
    for name in ["No such room", *(each["name"] for each in offline)]:
        refusal = await client.refusal(
            "players/get" if name == "No such room" else "players/cmd/stop", {"player_id": name}
        )
        assert usable["name"] in refusal.message.partition("Usable players:")[2]


async def test_candidates_are_listed_only_to_who_may_read_them(ma):
    client = await ma.client(custom={"control:playback": "allow"})
    (player,) = await scene.rooms(ma)
    assert player["name"] not in (await client.refusal("players/cmd/stop", {"player_id": "x"})).text
    refusal = await client.refusal(
        "player_queues/play_media", {"queue_id": player["name"], "media": "x://track/1"}
    )
    assert "Music sources" not in refusal.text
    assert await client.data("players/cmd/stop", player_id=player["name"]) is None


async def test_two_players_of_one_name_are_never_guessed_between(ma):
    one, other = await scene.rooms(ma, 2)
    for player in (one, other):
        await ma.api("config/players/save", player_id=player["player_id"], values={"name": "Twin"})
        await scene.until_player(ma, player, name="Twin")
    refusal = await (await ma.client()).refusal("players/cmd/stop", {"player_id": "twin"})
    assert refusal.code == "invalid_arguments"
    assert one["player_id"] in refusal.message
    assert other["player_id"] in refusal.message


async def test_with_no_player_named(ma):
    one, other = await scene.rooms(ma, 2)
    client = await ma.client("Home control")
    refusal = await client.refusal("player_queues/pause")
    assert all(word in refusal.message for word in ("player_id", "queue_id", one["name"]))

    await scene.play(ma, one)
    await scene.play(ma, other)
    assert "several are playing" in (await client.refusal("player_queues/pause")).message
    await (await ma.client("Home control", default_player=other["player_id"])).call(
        "player_queues/pause"
    )
    assert (await ma.api("players/get", player_id=other["player_id"]))["playback_state"] == "paused"
    await client.call("players/cmd/pause")
    assert (await ma.api("players/get", player_id=one["player_id"]))["playback_state"] == "paused"


async def test_a_change_returns_the_state_that_came_of_it(ma):
    one, other = await scene.rooms(ma, 2)
    await scene.play(ma, one)
    await scene.set_volume(ma, one, 30)
    client = await ma.client()
    room, pair = {"player_id": one["name"]}, {"target_player": one["name"]}
    leader = one["player_id"]
    for command, arguments, player, key, value in [
        ("players/cmd/volume_set", room | {"volume_level": "25"}, one, "volume_level", 25),
        ("players/cmd/volume_up", room, one, "volume_level", 27),
        ("players/cmd/volume_down", room, one, "volume_level", 25),
        ("players/cmd/volume_mute", room | {"muted": "true"}, one, "volume_muted", True),
        ("players/cmd/volume_mute", room | {"muted": False}, one, "volume_muted", False),
        ("player_queues/pause", room, one, "playback_state", "paused"),
        ("player_queues/play_pause", room, one, "playback_state", "playing"),
        ("player_queues/next", room, one, "playback_state", "playing"),
        ("player_queues/play_index", room | {"index": 3}, one, "playback_state", "playing"),
        ("players/cmd/group", pair | {"player_id": other["name"]}, other, "synced_to", leader),
        ("players/cmd/group_volume", room | {"volume_level": 40}, one, "group_volume", 40),
        ("players/cmd/group_volume_up", room, one, "group_volume", 43),
        ("players/cmd/group_volume_down", room, one, "group_volume", 40),
        ("player_queues/pause", {"queue_id": other["name"]}, one, "playback_state", "paused"),
        ("player_queues/resume", room, one, "playback_state", "playing"),
        ("players/cmd/ungroup", {"player_id": other["name"]}, other, "synced_to", None),
        (
            "players/cmd/set_members",
            pair | {"player_ids_to_add": other["name"]},
            other,
            "synced_to",
            leader,
        ),
        ("players/cmd/ungroup_many", {"player_ids": [other["name"]]}, other, "synced_to", None),
        (
            "player_queues/transfer",
            {"target_queue_id": other["name"]},
            other,
            "playback_state",
            "playing",
        ),
        ("player_queues/stop", {"queue_id": other["name"]}, other, "playback_state", "idle"),
        ("players/cmd/power", room | {"powered": True}, one, "powered", True),
    ]:
        reply = await client.call(command, arguments)
        state = await ma.api("players/get", player_id=player["player_id"])
        assert (command, reply.get("note"), state[key]) == (command, None, value)
        assert reply["data"]["player"]["player_id"] in (one["player_id"], other["player_id"])


async def test_a_start_returns_the_queue_as_playing(ma):
    (player,) = await scene.rooms(ma)
    album, _ = await scene.album_with_tracks(ma)
    client, queue = await ma.client(), {"queue_id": player["player_id"]}
    await ma.api("player_queues/play_media", **queue, media=album["uri"], option="add")
    for command, more in [("play", {}), ("play_index", {"index": 2}), ("resume", {})]:
        reply = await client.call(f"player_queues/{command}", queue | more)
        state = reply["data"]["queue"]["state"]
        assert (command, reply.get("note"), state) == (command, None, "playing")
        await client.call("player_queues/stop", queue)


async def test_the_group_volume_of_a_speaker_on_its_own_is_its_volume(ma):
    (player,) = await scene.rooms(ma)
    client = await ma.client()
    for level in (12, 47, 12):
        arguments = {"player_id": player["player_id"], "volume_level": level}
        reply = await client.call("players/cmd/group_volume", arguments)
        assert (reply.get("note"), await scene.volume_of(ma, player)) == (None, level)


async def test_a_playlist_edit_is_awaited(ma):
    made = await scene.playlist(ma)
    _, tracks = await scene.album_with_tracks(ma)
    client = await ma.client()
    await client.data(
        "music/playlists/add_playlist_tracks",
        db_playlist_id=made["uri"],
        track_uri=tracks[0]["uri"],
    )
    assert [row["name"] for row in await scene.playlist_rows(ma, made)] == [tracks[0]["name"]]


async def test_a_missing_item_does_not_empty_the_queue(ma):
    (player,) = await scene.rooms(ma)
    await scene.play(ma, player)
    rows = await scene.queue_rows(ma, player)
    client = await ma.client()
    for uri in ("library://album/987654", "library://album/abc"):
        arguments = {"queue_id": player["name"], "media": uri, "option": "replace"}
        assert (
            await client.refusal("player_queues/play_media", arguments)
        ).code == "not_found_or_forbidden"
    assert len(await scene.queue_rows(ma, player)) == len(rows)


async def test_any_reference_is_accepted_back(ma, client):
    album, tracks = await scene.album_with_tracks(ma)
    (mapping, *_) = album["provider_mappings"]
    source_uri = f"{mapping['provider_instance']}://album/{mapping['item_id']}"
    pair = {"item_id": album["item_id"], "provider_instance_id_or_domain": "library"}
    for arguments in ({"uri": album["uri"]}, pair, pair | {"item_id": album["uri"]}):
        rows = await client.data("music/albums/album_tracks", **arguments)
        assert [row["uri"] for row in rows] == [track["uri"] for track in tracks]
    assert (await client.data("music/get_library_item", uri=source_uri))["uri"] == album["uri"]
    assert (await client.data("music/item", uri=album["uri"]))["name"] == album["name"]
    refusal = await client.refusal("music/albums/album_tracks", {"uri": tracks[0]["uri"]})
    assert "needs type album" in refusal.message


async def test_a_uri_serves_for_a_library_id_and_for_a_media_object(ma):
    client = await ma.client()
    track = next(each for each in await ma.library("tracks") if not each["favorite"])
    (mapping, *_) = track["provider_mappings"]
    source_uri = f"{mapping['provider_instance']}://track/{mapping['item_id']}"
    (row,) = await client.data(TRACKS, search=track["name"], limit=1)
    full = await ma.api("music/item_by_uri", uri=track["uri"])

    await client.data("music/favorites/add_item", item=full)
    assert (await ma.api("music/item_by_uri", uri=track["uri"]))["favorite"]
    await client.data("music/favorites/remove_item", uri=source_uri)
    assert not (await ma.api("music/item_by_uri", uri=track["uri"]))["favorite"]
    await client.data(
        "music/favorites/remove_item", media_type="track", library_item_id=track["item_id"]
    )

    await client.data("music/mark_played", media_item=row)
    assert row["name"] in [each["name"] for each in await ma.api("music/recently_played_items")]
    refusal = await client.refusal("music/mark_played", {"media_item": "library://track/987654"})
    assert refusal.code == "not_found_or_forbidden"


async def test_a_providers_id_is_never_used_as_a_library_id(client):
    refusal = await client.refusal(
        "music/favorites/remove_item", {"uri": "streamco://track/tr000053"}
    )
    assert "not in the library" in refusal.message
    episode = (await client.data("music/podcasts/podcast_episodes", uri="library://podcast/1"))[0]
    assert (await client.data("music/podcasts/podcast_episode", uri=episode["uri"]))[
        "name"
    ] == episode["name"]
    assert await client.data("music/genres/genres_for_media_item", uri="library://track/1")


async def test_a_source_goes_by_name_too(ma, client):
    source = next(each for each in await ma.api("providers") if "filesystem" in each["domain"])
    expected = [
        each["uri"] for each in await ma.library("albums", provider=source["instance_id"], limit=5)
    ]
    rows = await client.data("music/albums/library_items", provider=source["name"].upper(), limit=5)
    assert [row["uri"] for row in rows] == expected
    refusal = await client.refusal("music/albums/library_items", {"provider": "nowhere"})
    assert source["instance_id"] in refusal.message


async def test_pages_go_past_mas_default_limit_but_not_the_callers(ma, client):
    expected = [each["uri"] for each in await ma.library("tracks", limit=700)]
    assert 500 < len(expected) < 700
    assert [row["uri"] for row in await every_row(client, TRACKS)] == expected
    window = await every_row(client, TRACKS, {"limit": 130, "offset": 5})
    assert [row["uri"] for row in window] == expected[5:135]


async def test_a_list_with_only_a_limit_continues_too(ma, client):
    expected = await ma.api("music/recently_added_tracks", limit=20)
    first = await client.call("music/recently_added_tracks")
    second = await client.call("music/recently_added_tracks", cursor=first["next_cursor"])
    assert [row["uri"] for row in first["data"] + second["data"]] == [
        row["uri"] for row in expected
    ]


async def test_a_cursor_is_bound_and_decided_anew(ma):
    token = await ma.token("Read-only")
    client, other = await ma.connect(token), await ma.client("Read-only")
    cursor = (await client.call(TRACKS, {"limit": 9}, max_items=2))["next_cursor"]
    assert (await client.call(TRACKS, {"limit": "9"}, cursor=cursor))["returned_count"] == 2
    assert (await other.refusal(TRACKS, cursor=cursor)).code == "catalog_changed"
    assert (await client.refusal("players/all", cursor=cursor)).code == "invalid_arguments"
    assert (await client.refusal(TRACKS, {"limit": 8}, cursor=cursor)).code == "invalid_arguments"
    await ma.override(token, custom={"query:players": "allow"})
    assert "query:library" in (await client.refusal(TRACKS, cursor=cursor)).message


async def test_the_pages_of_a_change_never_run_it_again(ma, client):
    name = await ma.register(rows=2500, size=10)
    first = await client.call(name)
    assert "2,000" in first["omitted"]
    assert (await client.call(name, cursor=first["next_cursor"]))["returned_count"] > 0
    assert await ma.api("sandbox/runs", name=name) == {"started": 1, "finished": 1}


async def test_an_idempotency_key_runs_a_change_once(ma):
    name = await ma.register(delay=0.2)
    token = await ma.token("Trusted")
    client, other = await ma.connect(token), await ma.client()
    retry = lambda who: who.call(name, {"value": "a"}, idempotency_key="k")  # noqa: E731

    together = await asyncio.gather(retry(client), retry(client), retry(client))
    replies = [*together, await retry(client)]
    assert [each["data"] for each in replies] == [replies[0]["data"]] * 4
    assert sum("replayed" in each for each in replies) == 3
    assert (await ma.api("sandbox/runs", name=name))["started"] == 1
    for key, arguments in (("k", {"value": "b"}), ("k" * 201, {})):
        assert (
            await client.refusal(name, arguments, idempotency_key=key)
        ).code == "invalid_arguments"
    await retry(other)
    assert (await ma.api("sandbox/runs", name=name))["started"] == 2

    await ma.override(token, "Read-only")
    assert "system:admin" in (await client.refusal(name, {"value": "a"}, idempotency_key="k")).text


async def test_a_failed_change_is_not_run_again_either(ma, client):
    name = await ma.register(
        error="cannot open /var/lib/secret/file with streamco-pass-7Qx4", error_code=10
    )
    first, second = [await client.refusal(name, idempotency_key=name) for _ in range(2)]
    assert first.code == "execution_failed"
    assert second.text.startswith(f"{first.text} Nothing was run now")
    assert "Retrying may help" in first.message
    assert "/var/lib" not in first.text
    assert "7Qx4" not in first.text
    assert (await ma.api("sandbox/runs", name=name))["started"] == 1


async def test_a_change_finishes_when_its_client_vanishes(ma, era):
    name = await ma.register(delay=0.6)
    raw = await ma.raw(era=era).start()
    request = asyncio.create_task(raw.call(name))

    async def runs(state):
        return (await ma.api("sandbox/runs", name=name))[state] == 1

    await until(lambda: runs("started"))
    request.cancel()
    await until(lambda: runs("finished"))
    assert await runs("started")


async def test_the_volume_ceiling_binds_every_way_up(ma):
    one, other = await scene.rooms(ma, 2)
    await scene.set_volume(ma, one, 37)
    await scene.set_volume(ma, other, 11)
    client = await ma.client("Home control", volume_ceiling=40)
    room = {"player_id": one["name"]}

    for command, extra in [
        ("players/cmd/volume_set", {}),
        ("players/cmd/group_volume", {}),
        ("players/cmd/play_announcement", {"url": "https://chimes.invalid/a.mp3"}),
    ]:
        refusal = await client.refusal(command, room | extra | {"volume_level": 41})
        assert "ceiling of 40" in refusal.message
    await client.call("players/cmd/volume_up", room)
    assert "ceiling of 40" in (await client.refusal("players/cmd/volume_up", room)).message
    assert await scene.volume_of(ma, one) == 40

    await scene.set_volume(ma, one, 37)
    await scene.group(ma, other, one)
    too_loud = {"volume_level": 41}
    assert "ceiling" in (await client.refusal("players/cmd/group_volume", room | too_loud)).text
    await client.call("players/cmd/group_volume_up", room)
    assert 37 < await scene.volume_of(ma, one) <= 40


async def test_an_announcement_is_not_raised_past_the_ceiling(ma):
    (player,) = await scene.rooms(ma)
    await scene.set_volume(ma, player, 60)
    for ceiling, level in ((40, 40), (100, 75)):
        client = await ma.client("Home control", volume_ceiling=ceiling)
        await client.data(
            "players/cmd/play_announcement",
            player_id=player["name"],
            message="Dinner is ready",
        )

        async def announced(level=level):
            state = await ma.api("players/get", player_id=player["player_id"])
            return state["extra_attributes"].get("announcement_volume", 0) == level

        await until(announced)
