"""Set up and read playlists. Tracks are named by library URI, whichever URI MA lists them under."""

import asyncio
import secrets

from . import scene
from .waiting import until

SERVICE = "streamco--demo"  # its playlists are editable, and it cannot move their rows


async def create_service_playlist(ma, size=5):
    """Return a playlist on `SERVICE`, and the URIs of its tracks followed by three more."""
    tracks = await ma.library("tracks", limit=size + 3, provider=SERVICE)
    playlist = await ma.api(
        "music/playlists/create_playlist",
        name=secrets.token_hex(4),
        provider_instance_or_domain=SERVICE,
    )
    uris = [track["uri"] for track in tracks]
    await scene.extend(ma, playlist, uris[:size])
    return playlist, uris


async def import_playlist(ma, uris, extra_lines=(), name="Imported"):
    """Import an M3U file with these tracks, which may repeat, and then `extra_lines`."""
    lines = ["#EXTM3U", f"#PLAYLIST:{name}"]
    for uri in uris:
        track = await ma.api("music/item_by_uri", uri=uri, allow_update_metadata=False)
        mapping = min(track["provider_mappings"], key=lambda each: each["provider_instance"])
        domain, item_id = mapping["provider_domain"], mapping["item_id"]
        lines += [
            f"#EXTMA:media_type=track||name={track['name']}",
            f"#EXTPROV:{domain}||{item_id}||{mapping['provider_instance']}||flac||44100||16||0",
            f"#EXTINF:{track['duration']},{track['name']}",
            f"{domain}://track/{item_id}",
        ]
    text = "\n".join([*lines, *extra_lines])
    return await ma.api("music/playlists/import_playlist", m3u_data=text)


async def uris_of(ma, playlist, token=None):
    """Return each row's library URI, or its own URI if the library lacks the track."""
    rows = await ma.api_as(
        token or ma.access.admin_token,
        "music/playlists/playlist_tracks",
        item_id=playlist["item_id"],
        provider_instance_id_or_domain="library",
        force_refresh=True,
        limit=0,
    )
    return await get_library_uris(ma, rows)


async def get_library_uris(ma, rows):
    """Return the library URI of each track record, or its own URI if the library lacks it."""
    if len(rows) > 30:
        tracks = await ma.library("tracks", limit=20_000)
    else:
        tracks = [
            await ma.api(
                "music/get_library_item",
                media_type=row["media_type"],
                item_id=row["item_id"],
                provider_instance_id_or_domain=row["provider"],
            )
            for row in rows
        ]
    library_uris = {
        (mapping[source_key], mapping["item_id"]): track["uri"]
        for track in filter(None, tracks)
        for mapping in track["provider_mappings"]
        for source_key in ("provider_instance", "provider_domain")
    }
    return [library_uris.get((row["provider"], row["item_id"]), row["uri"]) for row in rows]


async def find_playlists(ma, name):
    """Return the playlists whose names contain `name`, sorted by name."""
    found = [each for each in await ma.library("playlists", limit=500) if name in each["name"]]
    return sorted(found, key=lambda each: each["name"])


async def list_active_tasks(ma, playlist):
    """Return MA's pending and running tasks that edit a playlist."""
    return [
        task
        for task in await ma.api("tasks/list")
        if task["metadata"].get("playlist_id") == playlist["item_id"]
        if task["status"] in ("pending", "running")
    ]


async def wait_for_tasks(ma, playlist, count=1):
    """Wait until exactly `count` tasks that edit a playlist are pending or running."""

    async def has_count():
        return len(await list_active_tasks(ma, playlist)) == count

    await until(has_count, timeout=200)


async def call_to_completion(client, command, **arguments):
    """Run a change, and wait for its end if its reply was `status: running`. It must succeed."""
    reply = await client.call(command, arguments)
    assert "incomplete" not in (reply["data"] or {})

    async def get_ended_entry():
        history = await client.data("assistant/history")
        (entry,) = [each for each in history if each["id"] == reply["undo_id"]]
        await asyncio.sleep(0.5 * ("outcome" in entry))
        return entry.get("outcome") != "still running" and entry

    assert "outcome" not in await until(get_ended_entry, timeout=300)
    return reply
