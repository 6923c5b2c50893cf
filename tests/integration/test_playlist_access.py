"""A playlist's owner and sharing, through changes, deletions and undo."""

import asyncio

import pytest

from tests.support import scene
from tests.support.ma import ApiError
from tests.support.playlists import (
    create_service_playlist,
    find_playlists,
    uris_of,
    wait_for_tasks,
)
from tests.support.waiting import until

SET_ACCESS, UNDO = "music/playlists/set_access", "assistant/undo"
DELETE = "music/library/remove_item"


@pytest.fixture
async def tracks(ma):
    return [row["uri"] for row in await ma.library("tracks", limit=5)]


@pytest.fixture
async def admin_id(ma):
    return (await ma.api("auth/me"))["user_id"]


@pytest.fixture
async def private(ma, tracks, admin_id):
    """The admin's private playlist."""
    playlist = await scene.playlist(ma, tracks, "Diary")
    return await ma.api(SET_ACCESS, item_id=playlist["item_id"], sharing="private", owner=admin_id)


async def get_access(ma, name, token=None):
    """Return the access records of the playlists with this name that a token can list."""
    token = token or ma.access.admin_token
    found = await ma.api_as(token, "music/playlists/library_items", search=name, summary=False)
    return [playlist["access"] for playlist in found]


async def create_member_playlist(ma, tracks, **access):
    member = await ma.user()
    playlist = await scene.playlist(ma, tracks, "Diary")
    arguments = {"item_id": playlist["item_id"], "owner": member["user_id"]} | access
    return member, await ma.api(SET_ACCESS, **arguments)


@pytest.mark.parametrize("command", [DELETE, "music/playlists/remove"])
async def test_a_deleted_private_playlist_is_private_before_any_track_returns(
    ma, client, private, tracks, command
):
    member_token = await ma.token(user=await ma.user())
    await client.data(command, uri=private["uri"])
    await ma.api("sandbox/block_tasks")

    undo = asyncio.create_task(client.data(UNDO))
    (restored,) = await until(lambda: find_playlists(ma, "Diary"))
    await wait_for_tasks(ma, restored)

    assert (await uris_of(ma, restored), await get_access(ma, "Diary", member_token)) == ([], [])
    await ma.api("sandbox/unblock_tasks")
    assert "incomplete" not in await undo
    assert await uris_of(ma, restored) == tracks
    assert await get_access(ma, "Diary") == [private["access"]]


async def test_a_removed_private_playlist_leaves_no_file_for_the_next_sync(ma, client, private):
    uri = f"builtin://playlist/{private['provider_mappings'][0]['item_id']}"

    await client.data("music/playlists/remove", item_id=private["item_id"])

    async def is_deleted():
        (result,) = await asyncio.gather(
            ma.api("music/item_by_uri", uri=uri), return_exceptions=True
        )
        return isinstance(result, ApiError)

    await until(is_deleted)


async def test_another_users_playlist_returns_with_its_owner_and_sharing(
    ma, client, tracks, admin_id
):
    guest = await ma.user("guest")
    shared_users = sorted([admin_id, guest["user_id"]])
    _, playlist = await create_member_playlist(
        ma, tracks, sharing="selected", shared_users=shared_users, collaborative=True
    )
    await client.data(DELETE, uri=playlist["uri"])

    assert "incomplete" not in await client.data(UNDO)

    assert await get_access(ma, "Diary") == [playlist["access"]]


async def test_a_member_restores_their_own_private_playlist(ma, tracks):
    member, playlist = await create_member_playlist(ma, tracks, sharing="private")
    token = await ma.token("Trusted", user=member)
    client = await ma.connect(token)
    await client.data(DELETE, uri=playlist["uri"])

    assert "incomplete" not in await client.data(UNDO)

    assert await get_access(ma, "Diary", token) == [playlist["access"]]
    assert await get_access(ma, "Diary") == []


async def test_artwork_description_and_favourite_mark_return(ma, tracks):
    playlist = await scene.playlist(ma, tracks, "Diary")
    image = {"type": "thumb", "path": "https://example.invalid/a.jpg", "provider": "builtin"}
    playlist["metadata"] |= {"images": [image], "description": "For rainy days"}
    await ma.api("music/playlists/update", item_id=playlist["item_id"], update=playlist)
    await ma.api("music/favorites/add_item", item=playlist["uri"])
    await ma.api_as(
        await ma.token(user=await ma.user()), "music/favorites/add_item", item=playlist["uri"]
    )
    client = await ma.client("Home control", confirm=True)
    await client.data(DELETE, uri=playlist["uri"])

    assert "incomplete" not in await client.data(UNDO)

    (restored,) = await find_playlists(ma, "Diary")
    assert (restored["favorite"], restored["is_editable"]) == (True, True)
    assert restored["metadata"]["description"] == "For rainy days"
    assert image["path"] in [each["path"] for each in restored["metadata"]["images"]]
    question = client.questions[0]["message"]
    assert question.endswith("? Undo cannot restore other users' favourite marks.")


@pytest.mark.parametrize("profile", ["Home control", "Trusted"])
async def test_widening_asks_keeps_the_owner_and_can_be_undone(ma, private, profile):
    call = {"item_id": private["item_id"], "sharing": "everyone"}
    declining = await ma.client(profile, confirm=False)
    assert (await declining.refusal(SET_ACCESS, call)).code == "operation_cancelled"
    assert await get_access(ma, "Diary") == [private["access"]]
    client = await ma.client(profile, confirm=True)

    await client.call(SET_ACCESS, call)
    assert await get_access(ma, "Diary") == [private["access"] | {"sharing": "everyone"}]
    await client.data(UNDO)

    assert await get_access(ma, "Diary") == [private["access"]]
    (question,) = client.questions
    assert all(each in question["message"] for each in ("“Diary”", "“everyone”"))
    assert "cannot be undone" not in question["message"]


async def test_narrowing_does_not_ask_and_its_undo_does(ma, tracks):
    playlist = await scene.playlist(ma, tracks, "Diary")
    client = await ma.client("Home control", confirm=True)

    await client.data(SET_ACCESS, item_id=playlist["item_id"], sharing="private")
    assert await get_access(ma, "Diary") == [playlist["access"] | {"sharing": "private"}]
    assert client.questions == []
    await client.data(UNDO)

    assert (await get_access(ma, "Diary"), len(client.questions)) == ([playlist["access"]], 1)


async def test_hiding_a_playlist_from_oneself_asks_and_promises_no_undo(ma, tracks):
    _, playlist = await create_member_playlist(ma, tracks, sharing="members")
    client = await ma.client("Trusted", confirm=False)

    await client.refusal(SET_ACCESS, {"item_id": playlist["item_id"], "sharing": "private"})

    assert client.questions[0]["message"].endswith("This cannot be undone.")
    assert await get_access(ma, "Diary") == [playlist["access"]]


async def test_a_hidden_playlist_is_not_found(ma, tracks):
    member, playlist = await create_member_playlist(ma, tracks, sharing="private")
    client = await ma.client("Trusted", confirm=True)

    refusal = await client.refusal(
        SET_ACCESS, {"item_id": playlist["item_id"], "sharing": "everyone"}
    )

    assert (refusal.code, client.questions) == ("not_found_or_forbidden", [])
    assert "Diary" not in refusal.message
    assert await get_access(ma, "Diary", await ma.token(user=member)) == [playlist["access"]]


async def test_a_member_is_refused_before_being_asked_about_the_admins_playlist(ma, tracks):
    playlist = await scene.playlist(ma, tracks, "Diary")
    client = await ma.client("Home control", user=await ma.user(), confirm=True)
    item_id = playlist["item_id"]

    for command, arguments in {
        DELETE: {"uri": playlist["uri"]},
        SET_ACCESS: {"item_id": item_id, "sharing": "everyone"},
        "music/playlists/remove_playlist_tracks": {"db_playlist_id": item_id, "positions": [1]},
        "assistant/build_playlist": {"name": "Diary", "tracks": tracks[:2], "mode": "replace"},
        "assistant/edit_playlist": {"name": "Diary", "action": "rename", "new_name": "Mine"},
    }.items():
        refusal = await client.refusal(command, arguments)
        assert (refusal.code, client.questions) == ("not_found_or_forbidden", []), command
        assert "Only the owner" in refusal.message, command

    assert await uris_of(ma, playlist) == tracks


async def test_a_spare_playlist_is_private(ma, client):
    playlist, tracks = await create_service_playlist(ma)
    await ma.api("sandbox/block_tasks")
    arguments = {"name": playlist["name"], "action": "sort", "by": "reverse"}

    edit = asyncio.create_task(client.data("assistant/edit_playlist", **arguments))
    (spare,) = await until(lambda: find_playlists(ma, "(tracks being moved)"))
    await wait_for_tasks(ma, spare)

    assert [each["sharing"] for each in await get_access(ma, spare["name"])] == ["private"]
    await ma.api("sandbox/unblock_tasks")
    await edit
    assert await uris_of(ma, playlist) == tracks[:5][::-1]
