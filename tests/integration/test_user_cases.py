"""Faults that people have reported of other music assistants, where no other test has the case."""

import json

import pytest

from tests.support import scene


@pytest.mark.parametrize("command", ["assistant/play", "player_queues/play_media"])
async def test_a_station_starts_by_its_uri_and_asks_for_no_similar_tracks(ma, client, command):
    (room,) = await scene.rooms(ma)
    uri = (await ma.library("radios"))[0]["uri"]
    arguments = {"query" if command == "assistant/play" else "media": uri}
    await client.data(command, player=room["name"], **arguments)

    queue = await ma.api("player_queues/get", queue_id=room["player_id"])
    assert (queue["state"], queue["current_item"]["media_item"]["uri"]) == ("playing", uri)
    assert (queue["items"], queue["radio_source"]) == (1, [])


@pytest.mark.parametrize("name", ["queue_id", "player_id"])
async def test_either_name_reaches_the_queue(ma, client, name):
    player_id = (await ma.players())[-1]["player_id"]
    assert (await client.data("player_queues/get", **{name: player_id}))["queue_id"] == player_id
    assert (await client.data("players/get", **{name: player_id}))["player_id"] == player_id


@pytest.mark.parametrize(
    ("command", "argument"),
    [("music/search", "search_query"), ("music/tracks/library_items", "search")],
)
async def test_an_empty_search_says_that_nothing_matched(ma, client, command, argument):
    assert "Nothing matched" in (await client.call(command, {argument: "Zzyzxq"}))["note"]
    name = (await ma.library("tracks"))[-1]["name"]
    assert "note" not in await client.call(command, {argument: name})


async def test_the_tool_list_and_a_search_page_do_not_grow_with_the_registry(ma, client):
    before = json.dumps(await client.tools())
    size = (await client.search())["total"]
    for number in range(100):
        await ma.register(name=f"probe/volume_set_{number}", doc="Set the volume, at length. " * 50)
    assert json.dumps(await client.tools()) == before
    assert (await client.search())["total"] == size + 100
    for query in ("set the volume", "probe volume_set"):
        assert len(await client.text("search_tools", query=query)) < 2_500


async def test_behind_a_gateway_that_strips_the_bearer_the_default_policy_holds(ma):
    (room,) = await scene.rooms(ma)
    user = await ma.user()
    await ma.configure(require_auth=False, anonymous_user=user["user_id"])
    await ma.configure(mount_path="/assistant", policy_default="Read-only")
    client = await ma.connect("", url=f"{ma.access.base_url}/assistant")

    assert (await client.data("assistant/now_playing", player=room["name"]))["state"] == "idle"
    change = {"player_id": room["player_id"], "volume_level": room["volume_level"] + 1}
    assert "control:volume" in (await client.refusal("players/cmd/volume_set", change)).message
    assert await scene.volume_of(ma, room) == room["volume_level"]


async def test_a_guessed_argument_is_named_with_the_nearest(client):
    refusal = await client.refusal("assistant/play", {"query": "anything", "artist_name": "x"})
    assert refusal.code == "invalid_arguments"
    assert "artist_name" in refusal.message
    assert "did you mean artist?" in refusal.message


@pytest.mark.parametrize(
    ("query", "command"),
    [
        ("play an album in the kitchen", "play"),
        ("what is playing", "now_playing"),
        ("look up a list of tracks", "find_tracks"),
        ("songs I have not heard for a while", "pick_tracks"),
        ("most played tracks", "pick_tracks"),
        ("what is in my library", "library_profile"),
        ("make a playlist from these songs", "build_playlist"),
        ("replace the tracks of a playlist", "build_playlist"),
        ("reorder a playlist", "build_playlist"),
        ("what did you change", "history"),
        ("undo that", "undo"),
    ],
)
async def test_search_leads_to_the_everyday_commands(client, query, command):
    hits = (await client.search(query, limit=3))["items"]
    assert f"ma_api:assistant/{command}" in [hit["name"] for hit in hits]
