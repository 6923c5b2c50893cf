"""Building and undoing share one editor, and no edit claims more than Music Assistant did."""

import secrets

import pytest

from tests.support import scene
from tests.support.playlists import (
    call_to_completion,
    create_service_playlist,
    find_playlists,
    uris_of,
    wait_for_tasks,
)

BUILD, UNDO = "assistant/build_playlist", "assistant/undo"
ADD, REMOVE = "music/playlists/add_playlist_tracks", "music/playlists/remove_playlist_tracks"
EDITOR = dict.fromkeys(["query:players", "query:library", "edit:playlists"], "allow")


@pytest.fixture
async def tracks(ma):
    return [row["uri"] for row in await ma.library("tracks", limit=8)]


@pytest.fixture
async def movable(ma, tracks):
    return await scene.playlist(ma, tracks[:5])


def replacing(playlist, tracks):
    return {"name": playlist["name"], "tracks": tracks, "mode": "replace"}


async def test_replace_changes_nothing_while_one_entry_does_not_match(ma, client, tracks):
    made = await scene.playlist(ma, tracks[:3])
    call = replacing(made, [tracks[0], "Zzyzx - Qwertyuiop", tracks[2]])

    assert "Zzyzx - Qwertyuiop" in (await client.refusal(BUILD, call)).message
    assert "refused" in (await client.data(BUILD, **call, dry_run=True))["note"]
    assert await uris_of(ma, made) == tracks[:3]


async def test_replace_removes_nothing_for_a_line_that_it_took_for_a_heading(ma, client, tracks):
    made = await scene.playlist(ma, tracks[:3])
    text = f"Qwertyuiop\n\n1. {tracks[1]}\n2. {tracks[2]}"

    assert "Qwertyuiop" in (await client.refusal(BUILD, replacing(made, text))).message
    assert await uris_of(ma, made) == tracks[:3]


async def test_replace_needs_the_very_name_and_leaves_it_free_to_create(ma, client, tracks):
    name = f"Party {secrets.token_hex(4)}"
    festive = await scene.playlist(ma, tracks[:3], name=f"{name} 🎄")

    refusal = await client.refusal(BUILD, replacing({"name": name}, tracks[3:5]))
    assert festive["name"] in refusal.message
    assert festive["uri"] in refusal.message

    await client.data(BUILD, name=name, tracks=tracks[3:5])
    await client.data(BUILD, **replacing({"name": name.upper()}, tracks[5:7]))
    plain, _ = await find_playlists(ma, name)
    assert (await uris_of(ma, plain), await uris_of(ma, festive)) == (tracks[5:7], tracks[:3])


async def test_with_the_move_command_nothing_is_removed_to_reorder(ma, movable, tracks):
    client = await ma.client(custom=EDITOR)
    wanted = [tracks[at] for at in (4, 6, 0, 3, 2, 5, 1)]

    await client.data(BUILD, **replacing(movable, wanted))
    assert await uris_of(ma, movable) == wanted

    await client.data(BUILD, **replacing(movable, wanted[::-1]))
    await client.data(UNDO)
    assert await uris_of(ma, movable) == wanted
    assert len(await find_playlists(ma, movable["name"])) == 1


async def test_without_it_a_spare_playlist_comes_and_goes(ma, client):
    made, tracks = await create_service_playlist(ma)
    wanted = [tracks[at] for at in (4, 6, 0, 3)]

    await client.data(BUILD, **replacing(made, wanted))
    assert await uris_of(ma, made) == wanted

    assert "incomplete" not in await client.data(UNDO)
    assert await uris_of(ma, made) == tracks[:5]
    assert len(await find_playlists(ma, made["name"])) == 1


async def test_a_spare_that_may_not_be_deleted_is_named_and_never_used_twice(ma):
    made, tracks = await create_service_playlist(ma)
    client = await ma.client(custom=EDITOR | {"delete:playlists": "allow"})

    orders = (tracks[:5][::-1], tracks[:5])
    notes = [(await client.data(BUILD, **replacing(made, each)))["note"] for each in orders]

    _, second, first = await find_playlists(ma, made["name"])
    assert first["uri"] in notes[0]
    assert second["uri"] in notes[1]
    assert await uris_of(ma, made) == tracks[:5]


async def test_rows_that_a_user_cannot_see_stay_through_a_new_order(ma):
    local, service = "filesystem_local--demo", "streamco--demo"
    only_on = {local: [], service: []}
    for track in await ma.library("tracks", limit=200):
        if len(track["provider_mappings"]) == 1:
            only_on[track["provider_mappings"][0]["provider_instance"]].append(track["uri"])
    mine, hidden = only_on[local], only_on[service]
    made = await scene.playlist(ma, [mine[0], hidden[0], mine[1], mine[2], hidden[1]])
    user = await ma.user(sources=[local])
    access = {"sharing": "members", "owner": user["user_id"]}
    await ma.api("music/playlists/set_access", item_id=made["item_id"], **access)
    client = await ma.client("Trusted", user=user)

    for wanted in ([mine[2], mine[1], mine[0]], [mine[3], mine[0], mine[2]]):
        reply = await client.data(BUILD, name=made["uri"], tracks=wanted, mode="replace")
        assert (reply["tracks"], "Other rows remain" in reply["note"]) == (3, True)
        now = await uris_of(ma, made)
        assert ([uri for uri in now if uri not in hidden], len(now)) == (wanted, 5)

    await client.data(UNDO)
    now = await uris_of(ma, made)
    assert ([uri for uri in now if uri not in hidden], len(now)) == (mine[2::-1], 5)


@pytest.mark.parametrize(
    ("asked", "lacking"), [("library://track/14", "Breakwater"), ("library://album/3", "Low Tide")]
)
async def test_an_addition_that_the_source_takes_in_part_is_an_error(ma, client, asked, lacking):
    made = await ma.api(
        "music/playlists/create_playlist", name="In part", provider_instance_or_domain="streamco"
    )
    call = {"db_playlist_id": made["item_id"], "uris": ["library://track/30", asked]}

    refusal = await client.refusal(ADD, call)

    assert "did not take" in refusal.message
    assert lacking in refusal.message
    assert len(await uris_of(ma, made)) == 1
    await call_to_completion(client, UNDO)  # MA's matching queues metadata tasks
    assert await uris_of(ma, made) == []

    blind = await ma.client(custom={"edit:playlists": "allow"})
    message = (await blind.refusal(ADD, call)).message
    assert (lacking in message, "In part" in message) == (False, False)


async def test_an_album_that_arrives_whole_is_a_success(ma, client):
    album, tracks = await scene.album_with_tracks(ma)
    made = await scene.playlist(ma, [tracks[0]["uri"]])

    await client.data(ADD, db_playlist_id=made["item_id"], uris=[album["uri"]])

    assert len(await uris_of(ma, made)) == len(tracks)


async def test_a_direct_move_is_checked_and_undone(ma, client, movable, tracks):
    target = {"db_playlist_id": movable["item_id"]}
    await client.data(
        "music/playlists/move_playlist_track", **target, from_position=1, to_position=3
    )
    await client.data(
        "music/playlists/move_playlist_tracks", **target, positions=[5, 2], to_position=1
    )
    assert await uris_of(ma, movable) == [tracks[at] for at in (2, 4, 1, 0, 3)]

    await client.data(UNDO)
    await client.data(UNDO)

    assert await uris_of(ma, movable) == tracks[:5]


@pytest.mark.timeout(600)
async def test_a_playlist_longer_than_one_call_takes_comes_back(private_ma):
    ma = await private_ma(profile="Trusted", tracks=1100)
    client = await ma.connect()
    tracks = [row["uri"] for row in await ma.library("tracks", limit=1015)]
    old, new = tracks[:1010], [*tracks[1010:], tracks[7]]
    playlist = await scene.playlist(ma, name="Everything")
    await ma.api(ADD, db_playlist_id=playlist["item_id"], uris=old)
    await wait_for_tasks(ma, playlist, 0)

    await call_to_completion(client, BUILD, **replacing(playlist, new))
    assert await uris_of(ma, playlist) == new
    await call_to_completion(client, UNDO)
    assert await uris_of(ma, playlist) == old

    await client.data("music/library/remove_item", uri=playlist["uri"])
    await call_to_completion(client, UNDO)
    assert await uris_of(ma, *await find_playlists(ma, "Everything")) == old
