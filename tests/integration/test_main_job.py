"""Find a command, read its schema, and play an album."""

from tests.support import scene


async def test_find_read_and_play_an_album(ma, era):
    (player,) = await scene.rooms(ma)
    album, tracks = await scene.album_with_tracks(ma)
    client = await ma.client("Home control", era=era)

    hits = (await client.search("play media uri on a queue"))["items"]
    assert "ma_api:player_queues/play_media" in [hit["name"] for hit in hits]
    schema = await client.schema("ma_api:player_queues/play_media")
    assert {"queue_id", "media"} <= schema["inputSchema"]["properties"].keys()
    found = await client.data("music/search", query=album["name"], media_types="album")
    assert album["uri"] in [each["uri"] for each in found["albums"]]
    reply = await client.call(
        "ma_api:player_queues/play_media",
        {"player_id": player["name"].upper(), "uri": album["uri"]},
    )

    assert "note" not in reply
    assert reply["data"]["player"]["state"] == "playing"
    queue = await ma.api("player_queues/get", queue_id=player["player_id"])
    assert (queue["state"], queue["items"]) == ("playing", len(tracks))
    assert queue["current_item"]["media_item"]["uri"] == tracks[0]["uri"]


async def test_add_to_a_queue_in_use(ma, client):
    player = await ma.test_player()
    (track,) = await ma.library("tracks", limit=1)
    before = [row["queue_item_id"] for row in await scene.queue_rows(ma, player)]

    await client.data(
        "player_queues/play_media", queue_id=player["name"], uri=track["uri"], option="ADD"
    )

    (added,) = [
        row for row in await scene.queue_rows(ma, player) if row["queue_item_id"] not in before
    ]
    assert added["media_item"]["uri"] == track["uri"]
