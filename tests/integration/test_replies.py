"""A change's reply says what happened, and never contradicts itself: models look again if not."""

import secrets

from tests.support import scene


async def test_a_playlist_edit_says_what_it_did(ma, client):
    _, tracks = await scene.album_with_tracks(ma)
    made = await scene.playlist(ma, [each["uri"] for each in tracks[:3]])
    reply = await client.call(
        "music/playlists/remove_playlist_tracks", {"uri": made["uri"], "positions": [2]}
    )
    assert reply["change"] == (
        f"Remove 1 track (“{tracks[1]['name']}”) from the playlist “{made['name']}” (3 tracks)"
    )
    assert len(await scene.playlist_rows(ma, made)) == 2


async def test_a_new_order_is_reported_although_nothing_was_added(ma):
    client = await ma.client("Trusted", confirm=True)
    _, tracks = await scene.album_with_tracks(ma)
    uris = [each["uri"] for each in tracks[:3]]
    made = await scene.playlist(ma, uris)
    build = {"name": made["uri"], "mode": "replace"}
    assert "reordered" not in await client.data("assistant/build_playlist", tracks=uris, **build)
    reply = await client.data("assistant/build_playlist", tracks=uris[::-1], **build)
    assert (reply["added"], reply["reordered"]) == (0, True)
    rows = await scene.playlist_rows(ma, made)
    assert [row["name"] for row in rows] == [track["name"] for track in tracks[2::-1]]


async def test_favouring_what_plays_names_the_song(ma, client):
    (room,) = await scene.rooms(ma)
    album, tracks = await scene.album_with_tracks(ma)
    await scene.play(ma, room, album["uri"])
    await ma.api("music/favorites/set_item", item=tracks[0]["uri"], favorite=None)
    state = await client.data("players/add_currently_playing_to_favorites", player=room["name"])
    assert state["queue"]["current_item"]["name"] == tracks[0]["name"]
    assert (await ma.api("music/item_by_uri", uri=tracks[0]["uri"]))["favorite"]


async def test_a_skip_names_one_track_and_a_cleared_room_is_silent(ma):
    client = await ma.client("Trusted", confirm=True)
    (room,) = await scene.rooms(ma)
    album, tracks = await scene.album_with_tracks(ma)
    await scene.play(ma, room, album["uri"])
    await scene.until_queue(ma, room, state="playing")
    state = await client.data("players/cmd/next", player=room["name"])
    assert state["queue"]["current_item"]["name"] == tracks[1]["name"]
    assert "next_item" not in state["queue"]
    assert "current_media" not in state["player"]
    state = await client.data("player_queues/clear", player=room["name"])
    assert (state["player"]["state"], state["queue"]["items"]) == ("idle", 0)


async def test_a_playlist_goes_by_its_very_name(ma, client):
    _, tracks = await scene.album_with_tracks(ma)
    name = f"Warm Up: {secrets.token_hex(3)}"
    made = await scene.playlist(ma, [tracks[0]["uri"]], name)
    longer = await scene.playlist(ma, [tracks[1]["uri"]], f"{name} II")
    rows = await client.data("music/playlists/playlist_tracks", uri=f" {name.upper()} ")
    assert [row["name"] for row in rows] == [tracks[0]["name"]]
    await client.call(
        "music/playlists/add_playlist_tracks", {"db_playlist_id": name, "uris": [tracks[2]["uri"]]}
    )
    assert len(await scene.playlist_rows(ma, made)) == 2
    assert len(await scene.playlist_rows(ma, longer)) == 1

    near = await client.refusal("music/playlists/remove", {"uri": name[:-1]})
    assert near.code == "not_found_or_forbidden"
    assert await scene.exists(ma, made)


async def test_two_playlists_of_one_name_are_not_guessed_between(ma, client):
    name = secrets.token_hex(4)
    twins = [await scene.playlist(ma, name=each) for each in (f"{name}a", f"{name}A")]
    refusal = await client.refusal("music/playlists/remove", {"uri": f"{name}a"})
    for each in twins:
        assert each["uri"] in refusal.message
        assert await scene.exists(ma, each)


async def test_a_name_finds_no_playlist_for_a_token_that_may_not_read_the_library(ma):
    made = await scene.playlist(ma)
    client = await ma.client(custom={"delete:library": "allow", "delete:playlists": "allow"})
    refusal = await client.refusal("music/playlists/remove", {"uri": made["name"]})
    assert "is not a URI" in refusal.message
    assert await scene.exists(ma, made)
