"""An album, artist or playlist may span sources. A limited user acts on their own part only."""

import pytest

from tests.support import scene

DELETE = "music/library/remove_item"
REMOVE_TRACKS = "music/playlists/remove_playlist_tracks"


def sources_of(item):
    return {each["provider_instance"] for each in item["provider_mappings"]}


async def first_on(ma, kind, *sources):
    everything = await ma.library(kind, limit=1000)
    return next(each for each in everything if sources_of(each) == set(sources))


async def two_sources(ma):
    """Return the source that the limited user has, and one that they lack."""
    everything = await ma.library("tracks", limit=1000)
    return sorted(set().union(*map(sources_of, everything)) - {"builtin"})[:2]


async def limited_client(ma, role="user", *, owns=()):
    """Connect a user who has only the first source, and who owns the playlists in `owns`."""
    mine, _ = await two_sources(ma)
    user = await ma.user(role, sources=[mine])
    for playlist in owns:
        access = {"item_id": playlist["item_id"], "sharing": "members", "owner": user["user_id"]}
        await ma.api("music/playlists/set_access", **access)
    return await ma.client("Trusted", user=user)


async def get_library_uris(ma, playlist):
    """A playlist's rows have the URIs of their sources."""
    rows = await scene.playlist_rows(ma, playlist)
    return [(await ma.api("music/item_by_uri", uri=row["uri"]))["uri"] for row in rows]


@pytest.fixture
async def tracks(ma):
    """The URIs of a visible track and a hidden one."""
    return [(await first_on(ma, "tracks", source))["uri"] for source in await two_sources(ma)]


async def test_a_sources_own_uri_does_not_open_the_rest_of_an_artist(ma):
    mine, _ = await two_sources(ma)
    (room,) = await scene.rooms(ma)
    (artist,) = await ma.library("artists", search="Mara Quill")
    (copy,) = [each for each in artist["provider_mappings"] if each["provider_instance"] == mine]
    client = await limited_client(ma)

    uri = f"{mine}://artist/{copy['item_id']}"
    await client.data("player_queues/play_media", queue_id=room["name"], media=uri, option="add")

    rows = await scene.queue_rows(ma, room)
    assert rows
    assert [row["name"] for row in rows if mine not in sources_of(row["media_item"])] == []


async def test_a_playlist_with_hidden_tracks_is_not_deleted(ma, tracks):
    mixed, own = await scene.playlist(ma, tracks), await scene.playlist(ma, tracks[:1])
    client = await limited_client(ma, owns=[mixed, own])

    assert (await client.refusal(DELETE, {"uri": mixed["uri"]})).code == "not_found_or_forbidden"
    await client.data(DELETE, uri=own["uri"])

    assert (await scene.exists(ma, mixed), await scene.exists(ma, own)) == (True, False)


async def test_undoing_a_creation_keeps_a_playlist_that_has_gained_hidden_tracks(ma, tracks):
    client = await limited_client(ma)
    made = await client.data("music/playlists/create_playlist", name="Shared since")
    made["item_id"] = made["uri"].rpartition("/")[2]
    await scene.extend(ma, made, tracks[1:])

    assert (await client.refusal("assistant/undo")).code == "not_found_or_forbidden"
    assert await scene.exists(ma, made)


async def test_a_position_does_not_reach_a_hidden_track(ma, tracks):
    made = await scene.playlist(ma, tracks)
    client = await limited_client(ma, owns=[made])

    refusal = await client.refusal(REMOVE_TRACKS, {"uri": made["uri"], "positions": [1, 2]})
    assert refusal.code == "not_found_or_forbidden"
    await client.data(REMOVE_TRACKS, uri=made["uri"], positions=[1])

    assert await get_library_uris(ma, made) == tracks[1:]


async def test_a_repeated_position_does_not_take_the_next_track_too(ma, tracks):
    made = await scene.playlist(ma, tracks)
    client = await ma.client("Home control", confirm=True)

    await client.data(REMOVE_TRACKS, uri=made["uri"], positions=[1, 1])

    assert await get_library_uris(ma, made) == tracks[1:]
    assert client.questions[0]["message"].startswith("Remove 1 track ")


async def test_deleting_from_the_library_stops_at_a_hidden_source(ma):
    mine, theirs = await two_sources(ma)
    client = await limited_client(ma, "admin")
    (artist,) = await ma.library("artists", search="Mara Quill")
    shared = [artist, *[await first_on(ma, kind, mine, theirs) for kind in ("albums", "tracks")]]
    before = await ma.api("music/tracks/count")

    for item in shared:
        for command in (DELETE, f"music/{item['media_type']}s/remove"):
            refusal = await client.refusal(command, {"uri": item["uri"]})
            assert "source that" in refusal.message
    assert await ma.api("music/tracks/count") == before

    await client.data(DELETE, uri=(await first_on(ma, "albums", mine))["uri"])
    assert await ma.api("music/tracks/count") < before


async def test_what_is_playing_is_made_a_favourite_only_if_it_is_visible(ma):
    mine, theirs = await two_sources(ma)
    (room,) = await scene.rooms(ma)
    client = await limited_client(ma)
    command, plain = "players/add_currently_playing_to_favorites", {}
    for track in await ma.library("tracks", limit=1000):
        if not track["favorite"] and len(sources_of(track)) == 1:
            plain.setdefault(*sources_of(track), track)

    for source, is_marked in ((theirs, False), (mine, True)):
        track = plain[source]
        await scene.play(ma, room, track["uri"])
        await (client.call if is_marked else client.refusal)(command, {"player_id": room["name"]})
        favorites = await ma.api_as(client.token, "music/tracks/library_items", favorite=True)
        assert (track["uri"] in [each["uri"] for each in favorites]) == is_marked
