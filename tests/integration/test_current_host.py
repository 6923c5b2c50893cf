"""Paged playlists, summaries, endless mixes and other features of MA that the plugin handles."""

import pytest
from music_assistant_models.errors import ResourceBusyError

from tests.support import scene
from tests.support.pages import Visitor
from tests.support.waiting import until

MIX_URI = "radio_playlist://playlist/library://track/30"  # StreamCo has similar tracks


@pytest.fixture
async def tracks(ma):
    return [row["uri"] for row in await ma.library("tracks", limit=700) if row["duration"] > 100]


@pytest.fixture
async def room(ma, tracks):
    (player,) = await scene.rooms(ma)
    await scene.play(ma, player, tracks[:5])
    return player


async def queue_of(ma, room):
    return await ma.api("player_queues/get", queue_id=room["player_id"])


async def queued(ma, room):
    return [row["media_item"]["uri"] for row in await scene.queue_rows(ma, room)]


async def listed(ma, playlist):
    rows = await ma.api(
        "music/playlists/playlist_tracks",
        item_id=playlist["item_id"],
        provider_instance_id_or_domain="library",
        limit=0,
    )
    return [row["uri"] for row in rows]


@pytest.fixture
async def long_playlist(ma, tracks):
    made = await scene.playlist(ma)
    uris = tracks[:520]
    await ma.api("music/playlists/add_playlist_tracks", db_playlist_id=made["item_id"], uris=uris)

    async def is_full():
        return len(await listed(ma, made)) == 520

    await until(is_full)
    return made


async def test_a_playlist_is_previewed_and_restored_past_its_first_page(ma, long_playlist):
    original_uris = await listed(ma, long_playlist)
    allowed = "query:library query:players query:queue edit:playlists delete:playlists"
    modes = dict.fromkeys(allowed.split(), "allow")
    client = await ma.client(confirm=True, custom=modes | {"delete:library": "confirm"})
    await client.data("music/library/remove_item", uri=long_playlist["uri"])
    assert "520 tracks" in client.questions[0]["message"]

    await client.data("assistant/undo")

    (back,) = await ma.library("playlists", search=long_playlist["name"])
    assert await listed(ma, back) == original_uris


async def test_a_hidden_track_past_a_playlists_first_page_is_not_played(private_ma):
    ma = await private_ma(tracks=1200)
    source = "filesystem_local--demo"
    rows = await ma.library("tracks", limit=2000)
    on_source = {
        row["uri"]: any(each["provider_instance"] == source for each in row["provider_mappings"])
        for row in rows
    }
    visible = [uri for uri, is_on in on_source.items() if is_on][:505]
    hidden = next(uri for uri, is_on in on_source.items() if not is_on)
    made = await scene.playlist(ma)
    await ma.api(
        "music/playlists/add_playlist_tracks",
        db_playlist_id=made["item_id"],
        uris=[*visible, hidden],
    )

    async def is_full():
        return len(await listed(ma, made)) == 506

    await until(is_full)
    (room,) = await scene.rooms(ma)
    client = await ma.client(user=await ma.user(sources=[source]))

    await client.data("player_queues/play_media", queue_id=room["player_id"], media=made["uri"])

    rows = await ma.api("player_queues/items", queue_id=room["player_id"], limit=1000)
    assert [row["media_item"]["uri"] for row in rows] == visible


async def test_a_list_declared_as_a_union_goes_on_past_its_first_page(ma, client):
    reply = await client.call("music/tracks/library_items", fields=["uri"])
    uris = [row["uri"] for row in reply["data"]]
    while cursor := reply["next_cursor"]:
        reply = await client.call("music/tracks/library_items", fields=["uri"], cursor=cursor)
        uris += [row["uri"] for row in reply["data"]]

    assert len(set(uris)) == await ma.api("music/tracks/count") > 500
    outline = (await client.schema("music/playlists/library_items"))["dataSchema"]
    assert "name" in outline["items"]["properties"]


async def test_fields_and_full_records_are_not_taken_from_summaries(ma, client):
    command, arguments = "music/tracks/library_items", {"search": "Blue Lantern", "limit": 1}
    assert (await ma.api(command, **arguments))[0]["metadata"].get("genres") is None

    (picked,) = (await client.call(command, arguments, fields=["genres"]))["data"]
    (full,) = (await client.call(command, arguments, response_mode="full"))["data"]

    assert picked["genres"] == full["metadata"]["genres"] == ["Jazz"]


@pytest.mark.parametrize("path", ["player_protocols/airplay_1/values", "a_future_tree/one"])
async def test_a_secret_is_scrubbed_wherever_the_settings_hold_it(ma, client, path):
    await ma.api("sandbox/set_setting", path=path, value={"password": "walnut-ladder-93"})
    name = await ma.register(result="it was walnut-ladder-93")

    assert await client.data(name) == "it was <redacted>"


async def test_an_album_is_shuffled_when_asked_on_a_queue_that_already_is(ma, client, room):
    await ma.api("player_queues/shuffle", queue_id=room["player_id"], shuffle_enabled=True)

    await client.data("assistant/play", query="Static Bloom", media_type="album",
                      player=room["name"], shuffle=True)  # fmt: skip

    assert (await queue_of(ma, room))["shuffle_enabled"]


async def test_playing_next_on_a_finished_queue_keeps_its_rows(ma, client, room, tracks):
    await ma.api("player_queues/play_index", queue_id=room["player_id"], index=4)
    await ma.api("sandbox/end_queue", queue_id=room["player_id"])
    await scene.until_queue(ma, room, ended=True)

    reply = await client.data("assistant/play", query=tracks[6], player=room["name"], mode="next")

    assert reply["added"] == 1
    assert await queued(ma, room) == [*tracks[:5], tracks[6]]


async def test_adding_to_an_endless_mix_is_no_failure(ma, client, room, tracks):
    await ma.api(
        "player_queues/play_media", queue_id=room["player_id"], media=MIX_URI, option="replace"
    )
    await scene.until_queue(ma, room, is_dynamic=True)

    reply = await client.data("assistant/play", query=tracks[6], player=room["name"], mode="add")

    assert reply["uri"] == tracks[6]
    assert "added" not in reply


async def test_a_queue_comes_back_from_an_endless_mix(ma, client, room, tracks):
    queue = {"queue_id": room["player_id"]}
    await client.data("player_queues/play_media", **queue, media=MIX_URI, option="replace")
    await scene.until_queue(ma, room, is_dynamic=True)
    refusal = await client.refusal("player_queues/shuffle", queue | {"shuffle_enabled": False})
    assert refusal.code == "execution_failed"

    assert "incomplete" not in await client.data("assistant/undo")

    assert await queued(ma, room) == tracks[:5]
    assert not (await queue_of(ma, room))["shuffle_enabled"]


async def test_emptying_a_queue_again_leaves_its_shuffle_on(ma, client, tracks):
    (room,) = await scene.rooms(ma)
    queue = {"queue_id": room["player_id"]}
    await ma.api("player_queues/shuffle", **queue, shuffle_enabled=True)
    await client.data("player_queues/play_media", **queue, media=tracks[:3], option="add")

    await client.data("assistant/undo")

    now = await queue_of(ma, room)
    assert (now["items"], now["shuffle_enabled"]) == (0, True)


async def test_a_dislike_comes_back(ma, client, tracks):
    uri = tracks[7]
    await ma.api("music/favorites/set_item", item=uri, favorite=False)
    await client.data("music/favorites/set_item", item=uri, favorite=None)
    assert (await ma.api("music/item_by_uri", uri=uri))["favorite"] is None

    await client.data("assistant/undo")

    assert (await ma.api("music/item_by_uri", uri=uri))["favorite"] is False


async def test_muting_a_group_is_seen_on_its_members(ma, client):
    group = {"player_id": "demo_downstairs"}

    reply = await client.call("players/cmd/volume_mute", group | {"muted": True})

    assert "note" not in reply
    assert (await ma.api("players/get", player_id="demo_kitchen"))["volume_muted"]


async def test_a_busy_host_is_worth_retrying(ma, client):
    name = await ma.register(error="The player is busy", error_code=ResourceBusyError.error_code)

    assert "Retrying may help" in (await client.refusal(name)).message


async def test_home_assistants_sign_in_starts_at_a_plain_address(private_ma):
    ma = await private_ma()
    await ma.api(
        "sandbox/add_provider", domain="hass", values={"url": "https://home-assistant.invalid"}
    )

    reply = await Visitor(ma.http, ma.access.url).post("login/home-assistant")

    assert reply.json["url"].partition("?")[0] == "https://home-assistant.invalid/auth/authorize"
