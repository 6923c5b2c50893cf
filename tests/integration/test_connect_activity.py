"""The Activity page's routes: sentences from the journal, and Undo."""

import asyncio

import pytest

from tests.support import scene
from tests.support.pages import Visitor, member
from tests.support.waiting import until


async def device(ma, visitor, name):
    """Connect a client from the wizard, and return it with its id."""
    given = await visitor.ok("token", client_id="zed", name=name)
    return await ma.connect(given["token"]), given["token_id"]


async def set_volume(client, room, level):
    arguments = {"player_id": room["player_id"], "volume_level": level}
    return (await client.call("players/cmd/volume_set", arguments))["undo_id"]


async def volume(ma, room):
    return (await ma.api("players/get", player_id=room["player_id"]))["volume_level"]


async def changes(visitor, **filters):
    return (await visitor.ok("activity/list", **filters))["changes"]


@pytest.fixture
async def room(ma):
    return await ma.test_player()


async def test_two_devices_are_told_apart_also_after_one_is_revoked(ma, room):
    _, visitor = await member(ma)
    (tablet, tablet_id), (phone, _) = [await device(ma, visitor, n) for n in ("Tablet", "Phone")]
    album = (await ma.library("albums"))[0]
    await tablet.call("assistant/play", {"query": album["uri"], "player": room["name"]})
    await set_volume(phone, room, 17)
    await visitor.ok("clients/revoke", id=tablet_id)

    quieter, played = await changes(visitor)
    assert f"{quieter['client']} {quieter['text']}" == (
        f"Phone set the volume of “{room['name']}” to 17"
    )
    assert played["client"] == "Tablet"
    assert played["text"].startswith(f"played the album “{album['name']}”")
    assert await changes(visitor, client=tablet_id) == [played]
    activity = await visitor.ok("activity/list")
    assert [each["name"] for each in activity["clients"]] == ["Phone", "Tablet (removed)"]
    assert [each["client"] for each in activity["records"]] == ["Phone", "Tablet"]


@pytest.mark.parametrize("by_admin", [False, True])
async def test_the_owner_or_an_admin_undoes_once_and_is_audited(ma, room, by_admin):
    (user, owner), (boss, admin), (_, stranger) = [
        await member(ma, role) for role in ("user", "admin", "user")
    ]
    client, client_id = await device(ma, owner, "Tablet")
    change = await set_volume(client, room, 17)
    assert await changes(stranger) == []
    assert (await stranger.post("activity/undo", id=change)).status == 404
    await owner.ok("clients/revoke", id=client_id)
    viewer, person = (admin, boss) if by_admin else (owner, user)
    assert room["name"] in (await viewer.ok("activity/undo/preview", id=change))["text"]
    assert await volume(ma, room) == 17

    since = await ma.watch_log()
    await viewer.ok("activity/undo", id=change)
    assert await volume(ma, room) == room["volume_level"]
    record = f"user_id={user['user_id']} client_id=page:{person['user_id']} command=assistant/undo"
    assert record in await since()
    undo, undone = await changes(owner)
    assert (undone["state"], undone["can_undo"]) == ("undone", False)
    assert undo["client"] == ("An admin" if by_admin else "You")
    again = await viewer.post("activity/undo", id=change)
    assert again.error == (409, "This change has already been undone.")


async def test_an_undo_that_would_overwrite_a_later_change_is_refused_in_plain_words(ma, room):
    _, visitor = await member(ma)
    client, _ = await device(ma, visitor, "Tablet")
    change = await set_volume(client, room, 17)
    await set_volume(client, room, 23)
    for path in ("activity/undo/preview", "activity/undo"):
        status, error = (await visitor.post(path, id=change)).error
        assert status == 409 and "has changed since: " in error and room["name"] in error
        assert not [each for each in (change, "assistant/", "Retry") if each in error]
    assert await volume(ma, room) == 23


async def test_a_change_in_a_room_that_the_viewer_has_lost_names_nothing(ma, room):
    user, visitor = await member(ma)
    client, _ = await device(ma, visitor, "Tablet")
    change = await set_volume(client, room, 17)
    other = next(each for each in await ma.players() if each["player_id"] != room["player_id"])
    await ma.api("auth/user/update", user_id=user["user_id"], player_filter=[other["player_id"]])
    activity = await visitor.ok("activity/list")
    assert room["name"] not in str(activity) and room["player_id"] not in str(activity)
    assert [(each["client"], each["can_undo"]) for each in activity["changes"]] == [
        ("Tablet", False)
    ]
    assert (await visitor.post("activity/undo/preview", id=change)).status == 404


async def test_activity_outlives_a_restart(ma):
    user, visitor = await member(ma)
    client, _ = await device(ma, visitor, "Tablet")
    await set_volume(client, await ma.test_player(), 17)
    [before] = await changes(visitor)
    await ma.restart()
    visitor = await Visitor(ma.http, ma.access.url).sign_in(user["username"], user["password"])
    assert await changes(visitor) == [before]


async def test_a_queue_row_on_a_hidden_source_is_not_named(ma, client, room):
    await scene.play(ma, room, ["library://track/14", "library://track/30"])
    for index in (1, 0):
        await client.call(
            "player_queues/play_index", {"queue_id": room["player_id"], "index": index}
        )
    titles = [row["media_item"]["name"] for row in await scene.queue_rows(ma, room)]
    _, sees_all = await member(ma, "admin")
    shown = str(await changes(sees_all))
    assert all(title in shown for title in titles)

    _, limited = await member(ma, user=await ma.user("admin", sources=["filesystem_local--demo"]))
    assert titles[1] not in str(await changes(limited))


async def test_a_running_play_of_a_hidden_source_is_not_named(ma, client):
    (room,) = await scene.rooms(ma)
    track = await ma.api("music/item_by_uri", uri="library://track/30")
    _, sees_all = await member(ma, "admin")
    _, limited = await member(ma, user=await ma.user("admin", sources=["filesystem_local--demo"]))
    await ma.api("sandbox/report_after", seconds=2)

    async def latest(viewer):
        return str((await changes(viewer))[:1])

    async def is_running():
        return "running" in await latest(sees_all)

    playing = asyncio.create_task(
        client.data("assistant/play", player=room["name"], query=track["uri"])
    )
    await until(is_running)
    hidden, shown = await latest(limited), await latest(sees_all)
    await playing
    assert track["name"] in shown
    assert track["name"] not in hidden


@pytest.mark.parametrize(("sharing", "is_named"), [("private", False), ("members", True)])
async def test_an_admin_sees_a_members_playlist_only_if_it_is_shared(ma, sharing, is_named):
    (user, owner), (_, admin) = [await member(ma, role) for role in ("user", "admin")]
    token = await ma.token(user=user)
    playlist = await ma.api_as(token, "music/playlists/create_playlist", name="Diary")
    access = {"owner": user["user_id"], "sharing": sharing}
    await ma.api_as(token, "music/playlists/set_access", item_id=playlist["item_id"], **access)
    tablet, _ = await device(ma, owner, "Tablet")
    (track,) = await ma.library("tracks", limit=1)

    await tablet.call(
        "assistant/build_playlist", {"name": "Diary", "tracks": [track["uri"]], "mode": "extend"}
    )

    assert "Diary" in str(await changes(owner))
    assert ("Diary" in str(await admin.ok("activity/list"))) is is_named
