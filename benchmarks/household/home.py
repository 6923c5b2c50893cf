"""A household's speakers and lists, set up and read through Music Assistant's own API."""

import time
from dataclasses import dataclass
from typing import Any

from tests.support import scene
from tests.support.client import Client
from tests.support.ma import Ma
from tests.support.waiting import until

from .music import Album, Lacks, Music, Record, Track

VOLUME = 30
FAVOURITES = ("favourites", "tracks")

# Facts by subject and name: ("Kitchen", "volume"), ("playlist", "Road trip") or FAVOURITES.
type State = dict[tuple[str, str], Any]


@dataclass(frozen=True)
class Room:
    """A speaker. It prints as its name."""

    record: Record

    @property
    def id(self) -> str:
        """The id of the player, and of its queue."""
        return self.record["player_id"]

    def __str__(self) -> str:
        return self.record["name"]

    def has(self, **facts: Any) -> State:
        """Return facts about this room, as a task wants them."""
        return {(str(self), name): value for name, value in facts.items()}

    def plays(self, tracks: list[Track]) -> State:
        """Return the facts of a room that has started just these tracks."""
        return self.has(playing=True, queue=tracks, track=tracks[0])


class Home:
    """The scene of one task.

    :param client: For a change that a task takes back. Nothing else here goes through the gateway.
    """

    def __init__(self, ma: Ma, client: Client, seed: str) -> None:
        self.ma, self.client = ma, client
        self.music = Music(ma, seed)
        self._rooms: list[Room] = []
        self._others: list[Room] = []  # judged too, once a task has asked for them

    async def prepare(self) -> None:
        """Give every room that can be grouped the same volume."""
        players = await self.ma.players()
        rooms = [Room(each) for each in players if "set_members" in each["supported_features"]]
        self._rooms = self.music.chance.sample(rooms, len(rooms))
        for room in rooms:
            await scene.set_volume(self.ma, room.record, VOLUME)

    def rooms(self, count: int) -> list[Room]:
        """Return some rooms."""
        if len(self._rooms) < count:
            raise Lacks(f"{count} speakers that can be grouped")
        return self._rooms[:count]

    @property
    def room(self) -> Room:
        """The first of the rooms."""
        return self.rooms(1)[0]

    async def permanent_group(self) -> tuple[Room, list[Room]]:
        """Return a permanent group and its members."""
        for each in await self.ma.api("players/all"):
            members = [room for room in self._rooms if room.id in each["static_group_members"]]
            if each["type"] == "group" and len(members) > 1:
                self._others.append(group := Room(each))
                return group, members
        raise Lacks("a permanent group")

    async def loner(self) -> Room:
        """Return a speaker that cannot be grouped."""
        for each in await self.ma.api("players/all"):
            is_speaker = each["type"] == "player" and each["available"]
            if is_speaker and "set_members" not in each["supported_features"]:
                self._others.append(room := Room(each))
                return room
        raise Lacks("a speaker that cannot be grouped")

    async def offline(self) -> Room:
        """Return a speaker that is offline."""
        everyone = await self.ma.api("players/all", return_unavailable=True)
        if not (away := [each for each in everyone if not each["available"]]):
            raise Lacks("an offline speaker")
        return Room(away[0])

    async def in_ma_order(self, rooms: list[Room]) -> list[Room]:
        """Sort rooms as MA lists them, which decides who takes a group's queue over."""
        order = [each["player_id"] for each in await self.ma.api("players/all")]
        return sorted(rooms, key=lambda room: order.index(room.id))

    @property
    def every_room(self) -> list[Room]:
        """All that can be grouped."""
        return self._rooms

    async def start(self, room: Room, album: Album | None = None, index: int = 0) -> Album:
        """Play an album in a room, from one of its first three tracks."""
        album = album or await self.music.album()
        await scene.play(self.ma, room.record, album.uri)
        if index:
            await self.ma.api("player_queues/play_index", queue_id=room.id, index=index)
        await self.hear(room, album.tracks[index])
        return album

    async def hear(self, room: Room, track: Track) -> None:
        """Wait until a track plays. MA's queue learns of that later than its player does."""

        async def knows() -> bool:
            return (await self.ma.api("player_queues/get", queue_id=room.id))["state"] == "playing"

        await self.reach(room, playing=True, track=track)
        await until(knows)

    async def group(self, leader: Room, follower: Room) -> None:
        """Make one room follow another."""
        await self.ma.api("players/cmd/group", player_id=follower.id, target_player=leader.id)
        await self.reach(follower, leader=leader.id, playing=True)

    async def playlist(self, name: str, tracks: list[Track]) -> Record:
        """Create a playlist."""
        return await scene.playlist(self.ma, [each.uri for each in tracks], name)

    async def favour(self, track: Track, is_favourite: bool = True) -> None:
        """Mark or unmark a track."""
        if is_favourite:
            await self.ma.api("music/favorites/add_item", item=track.uri)
        else:
            item_id = track.record["item_id"]
            command = "music/favorites/remove_item"
            await self.ma.api(command, media_type="track", library_item_id=item_id)

    async def favourites(self) -> set[Track]:
        """Return the favourite tracks."""
        return set(map(Track.of, await self.music.all("tracks", favorite=True)))

    async def reach(self, room: Room, **facts: Any) -> None:
        """Wait until a room is in a state: MA's state trails its commands."""

        async def arrived() -> bool:
            now = await self._facts(room)
            return all(now[name] == value for name, value in facts.items())

        await until(arrived, timeout=20)

    async def state(self) -> State:
        """Read all that a task may change, on purpose or not."""
        state: State = {FAVOURITES: await self.favourites()}
        for room in self._rooms + self._others:
            state |= room.has(**await self._facts(room))
        for playlist in await self._playlists():
            rows = await scene.playlist_rows(self.ma, playlist)
            key = ("playlist", playlist["name"])
            state[key if key not in state else (*key, playlist["uri"])] = await self.music.identify(
                rows
            )
        return state

    async def _facts(self, room: Room) -> dict[str, Any]:
        player = await self.ma.api("players/get", player_id=room.id)
        queue = await self.ma.api("player_queues/get", queue_id=room.id)
        rows = await scene.queue_rows(self.ma, room.record)
        playing, current = player["playback_state"] == "playing", queue["current_item"]
        since = time.time() - queue["elapsed_time_last_updated"] if playing else 0
        sleeps_at, extras = player.get("sleep_timer_expires_at"), player["extra_attributes"]
        return {
            "playing": playing,
            "sleep_minutes": sleeps_at and round((sleeps_at - time.time()) / 60),
            # The simulated speakers record their last announcement.
            "announced": (extras.get("announcement_message"), extras.get("announcement_time")),
            "volume": player["volume_level"],
            "muted": bool(player["volume_muted"]),
            "leader": player["synced_to"],
            "queue": await self.music.identify([row["media_item"] for row in rows]),
            "track": current and (await self.music.identify([current["media_item"]]))[0],
            "position": queue["elapsed_time"] + since,
            "shuffle": queue["shuffle_enabled"],
            "repeat": queue["repeat_mode"],
        }

    async def _playlists(self) -> list[Record]:
        return [each for each in await self.music.all("playlists") if each["is_editable"]]
