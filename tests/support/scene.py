"""Shortcuts for setting up and reading Music Assistant's state through its own API."""

import secrets

from .waiting import until


async def rooms(ma, count=1):
    """Return the records of `count` idle players."""
    return (await ma.players())[:count]


async def album_with_tracks(ma, at_least=4):
    """Return a library album and its tracks."""
    for album in await ma.library("albums"):
        tracks = await ma.api(
            "music/albums/album_tracks",
            item_id=album["item_id"],
            provider_instance_id_or_domain="library",
        )
        if len(tracks) >= at_least:
            return album, tracks
    raise AssertionError("the library has no album of that length")


async def play(ma, player, uri=None):
    """Start an album on a player, and wait until it plays."""
    uri = uri or (await album_with_tracks(ma))[0]["uri"]
    await ma.api(
        "player_queues/play_media", queue_id=player["player_id"], media=uri, option="replace"
    )
    await until_player(ma, player, playback_state="playing")


async def until_player(ma, player, **wanted):
    async def arrived():
        now = await ma.api("players/get", player_id=player["player_id"])
        return all(now[key] == value for key, value in wanted.items())

    await until(arrived)


async def until_queue(ma, player, **wanted):
    async def arrived():
        now = await ma.api("player_queues/get", queue_id=player["player_id"])
        return all(now[key] == value for key, value in wanted.items()) and now

    return await until(arrived)


async def group(ma, leader, follower):
    await ma.api(
        "players/cmd/group", player_id=follower["player_id"], target_player=leader["player_id"]
    )
    await until_player(ma, follower, synced_to=leader["player_id"])


async def volume_of(ma, player):
    return (await ma.api("players/get", player_id=player["player_id"]))["volume_level"]


async def set_volume(ma, player, level):
    await ma.api("players/cmd/volume_set", player_id=player["player_id"], volume_level=level)
    await until_player(ma, player, volume_level=level)


async def queue_rows(ma, player):
    return await ma.api("player_queues/items", queue_id=player["player_id"])


async def playlist(ma, uris=(), name=None):
    """Create a built-in playlist."""
    made = await ma.api("music/playlists/create_playlist", name=name or secrets.token_hex(4))
    if uris:
        await extend(ma, made, uris)
    return made


async def extend(ma, made, uris):
    wanted = len(await playlist_rows(ma, made)) + len(uris)
    await ma.api("music/playlists/add_playlist_tracks", db_playlist_id=made["item_id"], uris=uris)

    async def arrived():
        return len(await playlist_rows(ma, made)) == wanted

    await until(arrived)


async def playlist_rows(ma, made):
    return await ma.api(
        "music/playlists/playlist_tracks",
        item_id=made["item_id"],
        provider_instance_id_or_domain="library",
        force_refresh=True,
    )


async def exists(ma, made):
    return made["uri"] in [each["uri"] for each in await ma.library("playlists", limit=500)]
