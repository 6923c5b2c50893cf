"""Calls that arrive together, as an assistant's parallel tool calls and a household's do."""

import asyncio
import random
import secrets

import pytest

from tests.support import scene
from tests.support.client import ToolFailed

ADD, REMOVE = "music/playlists/add_playlist_tracks", "music/playlists/remove_playlist_tracks"
BUILD = "assistant/build_playlist"


async def track_uris(ma, count):
    """Return tracks of different names, so that no two count as one."""
    tracks = await ma.library("tracks", limit=count * 2)
    return [*{each["name"].casefold(): each["uri"] for each in tracks}.values()][:count]


async def names_in(ma, playlist):
    return [row["name"] for row in await scene.playlist_rows(ma, playlist)]


async def name_of(ma, uri):
    return (await ma.api("music/item_by_uri", uri=uri))["name"]


async def outcomes(*calls):
    """Run calls together, and return each one's envelope or refusal."""
    found = await asyncio.gather(*calls, return_exceptions=True)
    for each in found:
        if isinstance(each, BaseException) and not isinstance(each, ToolFailed):
            raise each
    return found


async def test_five_additions_at_once_all_arrive(ma, client):
    uris, playlist = await track_uris(ma, 5), await scene.playlist(ma)

    replies = await asyncio.gather(
        *(client.call(ADD, {"db_playlist_id": playlist["item_id"], "uris": [uri]}) for uri in uris)
    )

    assert sorted(await names_in(ma, playlist)) == sorted([await name_of(ma, uri) for uri in uris])
    assert len({reply["undo_id"] for reply in replies}) == 5


@pytest.mark.parametrize("profile", ["Home control", "Trusted"])
@pytest.mark.parametrize("kind", ["playlist", "queue"])
async def test_of_two_removals_by_position_only_the_rows_meant_go(ma, kind, profile):
    uris, both_asked = await track_uris(ma, 12), asyncio.Barrier(2)
    if kind == "playlist":
        playlist = await scene.playlist(ma, uris)
        command = REMOVE
        calls = [
            {"db_playlist_id": playlist["item_id"], "positions_to_remove": [n]} for n in (4, 7)
        ]
    else:
        (room,) = await scene.rooms(ma)
        await scene.play(ma, room, uris)
        command = "player_queues/delete_item"
        calls = [{"queue_id": room["player_id"], "item_id_or_index": n} for n in (3, 6)]

    async def names():
        rows = (
            scene.playlist_rows(ma, playlist) if kind == "playlist" else scene.queue_rows(ma, room)
        )
        return [row["name"] for row in await rows]

    async def agree(_):
        await both_asked.wait()
        return True

    before = await names()
    clients = [await ma.client(profile, confirm=agree) for _ in calls]

    replies = await outcomes(
        *(each.call(command, call) for each, call in zip(clients, calls, strict=True))
    )

    done = [at for at, reply in zip((3, 6), replies, strict=True) if isinstance(reply, dict)]
    after = await names()
    assert done
    # Unasked, a call that arrives once the other has ended rightly goes by the new positions.
    if profile == "Home control" or kind == "playlist":
        assert after == [name for at, name in enumerate(before) if at not in done]
    assert len(after) == len(before) - len(done)


async def test_six_confirmed_removals_of_different_titles_all_run(ma):
    uris, all_asked = await track_uris(ma, 9), asyncio.Barrier(6)
    playlist = await scene.playlist(ma, uris)
    names = await names_in(ma, playlist)

    async def agree(_):
        await all_asked.wait()
        return True

    clients = [await ma.client("Home control", confirm=agree) for _ in range(6)]
    call = {"name": playlist["name"], "action": "remove", "by": "title"}

    await asyncio.gather(
        *(
            client.data("assistant/edit_playlist", **call, match=name)
            for client, name in zip(clients, names[1:7], strict=True)
        )
    )

    assert await names_in(ma, playlist) == [names[0], *names[7:]]


async def test_two_clients_that_create_one_name_make_one_playlist(ma):
    name, uris = secrets.token_hex(4), await track_uris(ma, 4)
    clients = [await ma.client() for _ in range(2)]

    replies = await outcomes(
        clients[0].call(BUILD, {"name": name, "tracks": uris[:2]}),
        clients[1].call(BUILD, {"name": name, "tracks": uris[2:]}),
    )

    (playlist,) = await ma.library("playlists", search=name)
    (loser,) = [at for at, reply in enumerate(replies) if isinstance(reply, ToolFailed)]
    assert "already" in replies[loser].message
    await clients[loser].refusal("assistant/undo", {})
    assert len(await names_in(ma, playlist)) == 2


async def test_two_plays_in_one_room_each_report_their_own_music(ma, client):
    (room,) = await scene.rooms(ma)
    albums = {}
    for album in await ma.library("albums", limit=8):
        tracks = await ma.api(
            "music/albums/album_tracks",
            item_id=album["item_id"],
            provider_instance_id_or_domain="library",
        )
        if len(albums) < 2 and len(tracks) > 1:
            albums[album["uri"]] = tracks

    replies = await asyncio.gather(
        *(client.data("assistant/play", query=uri, player=room["name"]) for uri in albums)
    )

    for reply, tracks in zip(replies, albums.values(), strict=True):
        assert tracks[0]["name"] in reply["now_playing"]
        assert reply["queue_items"] == len(tracks)


class Curator:
    """A client that edits at random, and keeps count of what its replies say it has done."""

    def __init__(self, client, chance, growing, shuffled, base, own):
        self.client, self.chance = client, chance
        self.growing, self.shuffled, self.base, self.own = growing, shuffled, base, own
        self.added = {}  # by undo_id

    async def act(self, times):
        for _ in range(times):
            await self.chance.choice([self.add, self.extend, self.reorder, self.undo, self.undo])()

    async def add(self):
        new = [self.own.pop()]
        reply = await self.client.call(
            ADD, {"db_playlist_id": self.growing["item_id"], "uris": new}
        )
        self.added[reply["undo_id"]] = new

    async def extend(self):
        new = [self.own.pop()]
        arguments = {"name": self.growing["name"], "tracks": new, "mode": "extend"}
        self.added[(await self.client.call(BUILD, arguments))["undo_id"]] = new

    async def reorder(self):
        order = self.chance.sample(self.base, len(self.base))
        await self.client.data(BUILD, name=self.shuffled["name"], tracks=order, mode="replace")

    async def undo(self):
        try:
            self.added.pop((await self.client.data("assistant/undo"))["undone"], None)
        except ToolFailed as refusal:
            assert any(each in refusal.text for each in ("has changed since", "no recent change"))


@pytest.mark.parametrize("seed", [1, 2, 3])
async def test_parallel_edits_and_undos_lose_no_track(ma, seed):
    uris, user = await track_uris(ma, 24), await ma.user("admin")
    base, fresh = uris[:6], uris[6:]
    growing, shuffled = await scene.playlist(ma, base), await scene.playlist(ma, base)
    curators = [
        Curator(
            await ma.client(user=user),
            random.Random(f"{seed} {at}"),
            growing,
            shuffled,
            base,
            fresh[at::3],
        )
        for at in range(3)
    ]

    await asyncio.gather(*(each.act(6) for each in curators))

    added = [uri for each in curators for new in each.added.values() for uri in new]
    for playlist, wanted in ((growing, base + added), (shuffled, base)):
        names = [await name_of(ma, uri) for uri in wanted]
        assert sorted(await names_in(ma, playlist)) == sorted(names)
        assert len(await ma.library("playlists", search=playlist["name"])) == 1
