"""Commands whose handlers do more than their scope or name implies, and commands without a spec."""

import base64

import pytest

from tests.support import scene
from tests.support.waiting import until

PNG = base64.b64encode(
    bytes.fromhex(
        "89504e470d0a1a0a0000000d4948445200000001000000010802000000907753de"
        "0000000c49444154789c63f8cfc0000003010100c9fe92ef0000000049454e44ae426082"
    )
).decode()
LOCAL_SOURCE, STREAMING_SOURCE = "filesystem_local--demo", "streamco--demo"


async def start_party(ma, player):
    """Turn on guest access, with `player` as the party's player."""
    values = {"enable_guest_access": True, "player": player["player_id"]}
    (config,) = await ma.api("config/providers", provider_domain="party")
    target = {"instance_id": config["instance_id"]}
    await ma.api("config/providers/save", provider_domain="party", **target, values=values)
    await until(lambda: ma.api("sandbox/provider_ready", **target))


async def get_thumbnails(ma, genre):
    record = await ma.api("music/item_by_uri", uri=genre["uri"])
    return [image["path"] for image in record["metadata"]["images"] or ()]


async def get_jazz(ma):
    return next(
        each for each in await ma.library("genres", search="Jazz") if each["name"] == "Jazz"
    )


async def test_read_only_cannot_join_a_speaker_to_the_party(ma):
    venue, speaker = await scene.rooms(ma, 2)
    await start_party(ma, venue)
    arguments = {"web_player_id": speaker["player_id"]}
    reader, controller = await ma.client("Read-only"), await ma.client("Home control")

    assert "control:players" in (await reader.refusal("party/listen_in", arguments)).message
    assert (await ma.api("players/get", player_id=speaker["player_id"]))["synced_to"] is None

    await controller.call("party/listen_in", arguments)
    await scene.until_player(ma, speaker, synced_to=venue["player_id"])
    assert "control:players" in (await reader.refusal("party/stop_listen_in", arguments)).message
    await scene.until_player(ma, speaker, synced_to=venue["player_id"])


@pytest.mark.parametrize(
    ("name", "scope", "capability"),
    [
        ("karaoke/join", "players.read", "control:players"),
        ("karaoke/request", "queues.read", "edit:queue"),
        ("karaoke/songs", "library.read", "edit:library"),
        # These match the names that all media types share.
        ("music/concerts/get", "library.read", "edit:library"),
        ("music/concerts/library_items", "library.read", "edit:library"),
    ],
)
async def test_a_command_without_a_spec_is_never_a_read(ma, name, scope, capability):
    await ma.register(name=name, scopes=[scope])
    reader, controller = await ma.client("Read-only"), await ma.client("Home control")

    assert capability in (await reader.refusal(name)).message
    assert (await ma.api("sandbox/runs", name=name))["started"] == 0

    assert not (await controller.schema(name))["annotations"]["readOnlyHint"]
    assert (await controller.data(name, value="x"))["value"] == "x"


async def test_replacing_a_genre_image_is_a_deletion(ma):
    genre = await get_jazz(ma)
    icon = await get_thumbnails(ma, genre)
    client = await ma.client("Home control", confirm=False)
    arguments = {"item_id": genre["item_id"], "data": PNG}

    await client.call("music/genres/set_image", arguments)
    uploaded = await get_thumbnails(ma, genre)
    assert uploaded != icon
    assert client.questions == []

    await client.refusal("music/genres/set_image", arguments)
    await client.refusal("music/genres/remove_image", {"item_id": genre["item_id"]})
    assert await get_thumbnails(ma, genre) == uploaded
    replacing, removing = (question["message"] for question in client.questions)
    assert "which deletes the present image of the genre “Jazz”" in replacing
    assert removing.startswith("Delete the uploaded image of the genre “Jazz”")


async def test_excluding_a_genre_from_an_item_is_a_deletion(ma):
    genre = await get_jazz(ma)
    (track,) = await ma.library("tracks", genre=int(genre["item_id"]), limit=1)
    item = {"media_type": "track", "media_id": track["item_id"]}
    client = await ma.client("Home control", confirm=False)

    arguments = item | {"genre_id": genre["item_id"]}
    await client.refusal("music/genres/exclude_genre_from_media_item", arguments)

    assert client.questions[0]["message"].startswith(f"Take the track “{track['name']}” out of")
    genres = await ma.api("music/genres/genres_for_media_item", **item)
    assert genre["uri"] in [each["uri"] for each in genres]


async def test_a_forced_metadata_refresh_is_a_deletion(ma):
    (album,) = await ma.library("albums", limit=1)
    client = await ma.client(custom={"edit:library": "allow", "query:library": "allow"})
    arguments = {"item": album["uri"], "force_refresh": True}
    assert "delete:library" in (await client.refusal("metadata/update_metadata", arguments)).message


async def test_a_change_does_not_return_a_private_playlist_of_another_user(ma):
    member = await ma.user()
    token = await ma.token(user=member)
    playlist = await ma.api_as(token, "music/playlists/create_playlist", name="Diary")
    access = {"item_id": playlist["item_id"], "sharing": "private", "owner": member["user_id"]}
    await ma.api_as(token, "music/playlists/set_access", **access)
    source_uri = f"builtin://playlist/{playlist['provider_mappings'][0]['item_id']}"
    client = await ma.client("Home control")

    for uri in (playlist["uri"], source_uri):
        refusal = await client.refusal("metadata/update_metadata", {"item": uri})
        assert refusal.message.startswith("There is no ")


@pytest.mark.parametrize("command", ["music/mark_played", "music/mark_unplayed"])
async def test_a_mark_cannot_be_written_for_the_owner_of_a_source(ma, command):
    owner = await ma.user()
    access = {"instance_id": STREAMING_SOURCE, "sharing": "everyone", "owner": owner["user_id"]}
    await ma.api("config/providers/set_access", **access)
    owner_token = await ma.token(user=owner)
    (track,) = await ma.library("tracks", provider=STREAMING_SOURCE, limit=1)
    if command == "music/mark_unplayed":
        await ma.api_as(owner_token, "music/mark_played", media_item=track)
    history = await ma.api_as(owner_token, "music/recently_played_items")
    client = await ma.client("Trusted")

    arguments = {"media_item": track["uri"], "provider_instance_id": STREAMING_SOURCE}
    assert "that source's owner" in (await client.refusal(command, arguments)).message

    assert await ma.api_as(owner_token, "music/recently_played_items") == history


async def test_counts_by_genre_leave_out_hidden_sources(ma):
    genres = await ma.library("genres", hide_empty=True, limit=100)
    genre_ids = [genre["item_id"] for genre in genres]
    client = await ma.client("Read-only", user=await ma.user(sources=[LOCAL_SOURCE]))

    reply = await client.call(
        "music/genres/media_counts", {"genre_ids": genre_ids}, response_mode="full"
    )

    assert reply["data"] != await ma.api("music/genres/media_counts", genre_ids=genre_ids)
    for genre_id in genre_ids:
        for media_type in ("track", "album", "artist"):
            filters = {"genre": int(genre_id), "provider": LOCAL_SOURCE, "limit": 1000}
            visible = await ma.library(f"{media_type}s", **filters, summary=True)
            assert reply["data"][genre_id][media_type] == len(visible)


async def test_the_question_for_a_merge_names_the_deleted_player(ma):
    deleted, kept = await scene.rooms(ma, 2)
    client = await ma.client("Interactive admin", confirm=False)

    arguments = {"player_id": deleted["name"], "target_player": kept["name"]}
    await client.refusal("players/merge", arguments)

    assert client.questions[0]["message"].startswith(
        f"Delete the player “{deleted['name']}” and its queue, and move its outputs to "
        f"“{kept['name']}”?"
    )
    assert deleted["player_id"] in [player["player_id"] for player in await ma.players()]


async def test_deprecated_parameters_work_and_are_not_advertised(ma, client):
    command = "music/tracks/library_items"
    expected = await client.data(command, sort_field="duration", sort_direction="desc", limit=5)
    assert await client.data(command, order_by="duration_desc", limit=5) == expected
    assert expected != await client.data(command, limit=5)
    in_library = await client.data("music/search", query="Windfall", providers=["library"])
    assert await client.data("music/search", query="Windfall", library_only=True) == in_library
    assert in_library != await client.data("music/search", query="Windfall")

    for name, parameter in ((command, "order_by"), ("music/search", "library_only")):
        assert (await client.schema(name))["inputSchema"]["properties"][parameter]["deprecated"]
        (hit,) = (await client.search(name, limit=1))["items"]
        assert (hit["name"], parameter in hit["signature"]) == (f"ma_api:{name}", False)
