"""MA's own Python client drives the stand-in, and parses all that it is sent."""

import asyncio
from contextlib import asynccontextmanager

import pytest
from music_assistant_client import MusicAssistantClient
from music_assistant_models.enums import MediaType, PlaybackState, QueueOption, RepeatMode
from music_assistant_models.errors import InsufficientPermissions, MediaNotFoundError

from tests.support import scene
from tests.support.ma import DOMAIN
from tests.support.waiting import until


@asynccontextmanager
async def listening(ma, token):
    """Give a client that has become ready. An event that it cannot parse fails the test."""
    client, ready = MusicAssistantClient(ma.access.base_url, ma.http, token), asyncio.Event()
    task = asyncio.create_task(client.start_listening(ready))
    try:
        await asyncio.wait_for(ready.wait(), 20)
        yield client
    finally:
        await client.disconnect()
        await task


@pytest.fixture
async def official(ma):
    async with listening(ma, ma.access.admin_token) as client:
        yield client


async def test_it_becomes_ready_and_knows_the_home(ma, official):
    assert official.get_provider(DOMAIN).available
    assert official.get_provider_manifest(DOMAIN).name == "MCP Gateway"
    listed = {each["player_id"] for each in await ma.api("players/all")}
    assert {each.player_id for each in official.players} == listed
    assert official.player_queues.get("demo_kitchen").display_name == "Kitchen"


async def test_it_reads_the_library(official):
    music = official.music
    album, *_ = (await music.search("Harbour Lights", [MediaType.ALBUM], library_only=True)).albums
    tracks = await music.get_album_tracks(album.item_id, album.provider)
    assert [each.name for each in tracks[:2]] == ["So Far Out", "Blue Lantern"]
    artist = await music.get_artist(album.artists[0].item_id, album.artists[0].provider)
    assert album.uri in [
        each.uri for each in await music.get_artist_albums(artist.item_id, "library")
    ]
    for kind in ("artists", "albums", "tracks", "playlists", "radios", "audiobooks", "podcasts"):
        (first,) = await getattr(music, f"get_library_{kind}")(limit=1)
        assert (await music.get_item_by_uri(first.uri)).name == first.name
    assert await music.browse()
    with pytest.raises(MediaNotFoundError):
        await music.get_track("987654", "library")


async def test_it_plays_and_the_plugin_reports_that(ma, official, client):
    (room,) = await scene.rooms(ma)
    player_id, queues = room["player_id"], official.player_queues
    tracks = await official.music.get_library_tracks(limit=3)

    await queues.play_media(player_id, [each.uri for each in tracks], QueueOption.REPLACE)
    await queues.repeat(player_id, RepeatMode.ALL)
    await until(lambda: queues.get(player_id).state is PlaybackState.PLAYING)

    rows = await queues.get_queue_items(player_id)
    assert [each.media_item.uri for each in rows] == [each.uri for each in tracks]
    reported = await client.data("player_queues/get", queue_id=player_id)
    assert (reported["state"], reported["repeat_mode"]) == ("playing", "all")


async def test_it_sees_what_the_plugin_does(ma, official, client):
    (room,) = await scene.rooms(ma)
    player_id = room["player_id"]

    await client.data("assistant/play", query="Blue Lantern", player=room["name"])
    await client.data("players/cmd/volume_set", player_id=room["name"], volume_level=37)

    await until(lambda: official.players.get(player_id).volume_level == 37)
    assert official.player_queues.get(player_id).current_item.media_item.name == "Blue Lantern"


async def test_it_edits_a_playlist(ma, official):
    music = official.music
    playlist = await music.create_playlist("From the official client")
    tracks = await music.get_library_tracks(limit=2)
    names = [track.name for track in tracks]

    async def has(expected):
        rows = await music.get_playlist_tracks(playlist.item_id, "library")
        return [each.name for each in rows] == expected

    await music.add_playlist_tracks(playlist.item_id, [track.uri for track in tracks])
    await until(lambda: has(names))
    await music.remove_playlist_tracks(playlist.item_id, (1,))
    await until(lambda: has(names[1:]))


async def test_it_reads_and_saves_the_plugins_settings(ma, official):
    await official.config.save_provider_config(DOMAIN, {"volume_ceiling": 61}, DOMAIN)

    assert (await ma.settings())["volume_ceiling"] == 61


async def test_a_limited_user_hears_only_of_their_players(ma, client):
    mine, other = await scene.rooms(ma, 2)
    token = await ma.token(user=await ma.user(players=[mine["player_id"]]))
    async with listening(ma, token.bearer) as limited:
        for room in (other, mine):
            await client.data("players/cmd/volume_set", player_id=room["name"], volume_level=43)
        await until(lambda: limited.players.get(mine["player_id"]).volume_level == 43)

        assert [each.player_id for each in limited.players] == [mine["player_id"]]
        with pytest.raises(InsufficientPermissions):
            await limited.auth.list_users()
