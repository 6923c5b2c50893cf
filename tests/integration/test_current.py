"""`current` stands for the playing track wherever a track is wanted."""

from tests.support import scene
from tests.support.curated import music, server

__all__ = ["music", "server"]
FIND, QUEUE = "assistant/find_tracks", "assistant/edit_queue"


async def test_in_the_plugins_commands(client, music):
    await music.playlist("gears")
    await music.play("zinc moss")
    assert music.keys((await client.data(FIND, tracks="current"))["found"]) == "zinc"
    await client.data("assistant/build_playlist", name="Mix", tracks=["current"], mode="extend")
    assert await music.listed() == "gears zinc"
    await client.data("assistant/edit_playlist", name="Mix", action="remove", match="current")
    assert await music.listed() == "gears"
    picks = await client.data("assistant/pick_tracks", artist="current", exclude="current")
    assert set(music.keys(picks["tracks"]).split()) == {
        "current",
        "silence",
        "colon",
        "first",
        "allegro",
    }


async def test_in_music_assistants_commands(ma, client, music):
    await music.playlist("gears")
    await music.play("moss zinc")
    await client.data("music/favorites/add_item", item="current")
    assert music.keys(await ma.library("tracks", favorite=True)) == "moss"
    await client.data("music/favorites/remove_item", uri="current")
    assert await ma.library("tracks", favorite=True) == []
    await client.data("music/playlists/add_playlist_tracks", db_playlist_id="Mix", uris=["current"])
    assert await music.listed() == "gears moss"
    assert (await client.data("music/tracks/get", uri="current"))["name"] == "Moss"
    assert (await client.data("music/albums/get", uri="current"))["name"] == "Bracken"
    assert len(await client.data("music/artists/artist_albums", uri="current")) == 2


async def test_it_never_stands_for_what_is_to_be_deleted_whole(ma, client, music):
    await music.play("moss")
    await client.refusal("music/albums/remove", {"item_id": "current"})
    await client.refusal(
        "music/library/remove_item", {"media_type": "artist", "library_item_id": "current"}
    )
    assert await ma.api("music/tracks/count") == len(music.uri)


async def test_with_two_rooms_playing_one_is_named(ma, client, music):
    other = (await scene.rooms(ma, 2))[1]
    await music.play("zinc")
    await music.play("moss", other)
    assert "current:ROOM" in (await client.refusal(FIND, {"tracks": ["current"]})).message
    reply = await client.data(FIND, tracks=[f"current:{other['name']}"])
    assert music.keys(reply["found"]) == "moss"


async def test_it_shows_nothing_that_is_out_of_reach(ma, music):
    await music.play("zinc")
    call = {"uri": f"current:{music.room['player_id']}"}
    other = (await ma.players())[1]["player_id"]
    for client, cause in (
        (await ma.client(custom={"query:library": "allow"}), "query:queue"),
        (await ma.client("Read-only", user=await ma.user(players=[other])), "no player"),
        (
            await ma.client("Read-only", user=await ma.user(sources=["streamco--demo"])),
            "no current",
        ),
    ):
        message = (await client.refusal("music/item_by_uri", call)).message
        assert (cause in message, "Zinc" in message) == (True, False)


async def test_an_empty_queue_and_another_source_have_no_current_track(ma):
    client = await ma.connect()
    call = {"tracks": "current:Kitchen"}
    assert "no current track" in (await client.refusal(FIND, call)).message
    players = await ma.api("players/all")
    player, source = next(
        (each, source["id"])
        for each in players
        for source in each["source_list"]
        if source["id"] != each["player_id"] and not source["passive"]
    )
    await ma.api("players/cmd/select_source", player_id=player["player_id"], source=source)
    await scene.until_player(ma, player, active_source=source)
    call = {"tracks": f"current:{player['name']}"}
    assert "no current track" in (await client.refusal(FIND, call)).message


async def test_a_station_that_names_its_song_is_ambiguous(private_ma):
    ma = await private_ma(tracks=60)  # the curated library has no station
    client, (room,), (station, *_) = (
        await ma.connect(),
        await scene.rooms(ma),
        await ma.library("radios"),
    )
    await scene.play(ma, room, station["uri"])
    await scene.until_queue(ma, room, state="playing")
    assert (await client.data("music/item_by_uri", uri="current"))["uri"] == station["uri"]
    await ma.api("sandbox/set_stream_title", queue_id=room["player_id"], title="Bracken - Moss")
    message = (await client.refusal("music/favorites/add_item", {"item": "current"})).message
    assert station["uri"] in message
    assert "Bracken - Moss" in message


async def test_the_queue_keeps_what_is_played_and_playing(ma, client, music):
    await music.play("gears comet zinc tin moss")
    await ma.api("player_queues/play_index", queue_id=music.room["player_id"], index=1)
    await scene.until_queue(ma, music.room, current_index=1)
    for match, cause in (("Gears", "played already"), ("current", "Skip it")):
        assert cause in (await client.refusal(QUEUE, {"action": "remove", "match": match})).message
    reply = await client.data(QUEUE, action="remove", match="current", by="artist")
    assert await music.queued() == "gears comet zinc moss"
    assert reply["playing_or_buffered"] == ["The Orrery - Comet Tail"]
    assert (reply["removed"], reply["upcoming"], reply["next"]) == (1, 2, "Émile Roux - Zinc")
