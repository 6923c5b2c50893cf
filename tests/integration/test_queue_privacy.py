"""A queue is shared, but the marks, progress and private playlists of whoever filled it are not."""

import json

import pytest

from tests.support import scene


async def read_queue(client, room):
    """Return the full text of every result that holds the queue of `room` or its items."""
    target = {"queue_id": room["player_id"]}
    calls = {"player_queues/get": target, "player_queues/items": target, "player_queues/all": {}}
    return [
        json.dumps((await client.call(name, arguments, response_mode="full"))["data"])
        for name, arguments in calls.items()
    ]


@pytest.mark.parametrize(("sharing", "is_visible"), [("private", False), ("members", True)])
async def test_a_queue_names_only_playlists_that_the_user_may_list(ma, client, sharing, is_visible):
    (room,) = await scene.rooms(ma)
    _, tracks = await scene.album_with_tracks(ma)
    playlist = await scene.playlist(ma, [track["uri"] for track in tracks[:3]], "Diary")
    access = {"sharing": sharing, "owner": (await ma.api("auth/me"))["user_id"]}
    await ma.api("music/playlists/set_access", item_id=playlist["item_id"], **access)
    await scene.play(ma, room, playlist["uri"])
    member = await ma.client("Read-only", user=await ma.user())

    assert ["Diary" in text for text in await read_queue(client, room)] == [True] * 3
    assert ["Diary" in text for text in await read_queue(member, room)] == [is_visible] * 3


async def test_a_queue_shows_no_marks_or_progress_of_another_user(ma, client):
    (room,) = await scene.rooms(ma)
    _, tracks = await scene.album_with_tracks(ma)
    await ma.api("music/favorites/set_item", item=tracks[0]["uri"], favorite=True)
    book = next(book for book in await ma.library("audiobooks") if book["resume_position_ms"])
    await scene.play(ma, room, [tracks[0]["uri"], book["uri"]])
    member = await ma.client("Read-only", user=await ma.user())
    personal = ('"favorite": true', f'"resume_position_ms": {book["resume_position_ms"]}')

    _, own_items, _ = await read_queue(client, room)
    assert [field in own_items for field in personal] == [True, True]
    for text in await read_queue(member, room):
        assert tracks[0]["name"] in text
        assert [field for field in personal if field in text] == []


async def test_queue_events_hold_no_private_playlist_or_marks(ma):
    (room,) = await scene.rooms(ma)
    _, tracks = await scene.album_with_tracks(ma)
    await ma.api("music/favorites/set_item", item=tracks[0]["uri"], favorite=True)
    playlist = await scene.playlist(ma, [track["uri"] for track in tracks[:3]], "Diary")
    access = {"sharing": "private", "owner": (await ma.api("auth/me"))["user_id"]}
    await ma.api("music/playlists/set_access", item_id=playlist["item_id"], **access)
    scopes = ["system.read", "players.read", "queues.read", "library.read"]
    role = await ma.api("auth/role/create", name="Event reader", scopes=scopes)
    member = await ma.client("Trusted", user=await ma.user(role["role_id"]))
    await scene.play(ma, room, playlist["uri"])

    arguments = {"event_types": ["queue_updated", "queue_items_updated"], "limit": 3}
    reply = await member.call("fastmcp/debug/recent_events", arguments, response_mode="full")

    text = json.dumps(reply["data"])
    assert tracks[0]["name"] in text
    assert [secret for secret in ("Diary", '"favorite": true') if secret in text] == []
