"""Requests that must change nothing: questions, and those that cannot be done as asked."""
# ruff: noqa: D103 -- a task's request is its description

from typing import Any

from tests.support.client import ToolFailed

from .home import Home
from .playing import play
from .task import Call, Scenes, Solution, Task, mention

NOW = "assistant/now_playing"
_A_REFUSAL = r"\b(?:no|not|nothing|none|cannot|unable)\b|n['’]t\b"

scenes = Scenes()


def _field(name: str, command: str, /, **arguments: Any) -> Solution:
    """Answer with one field, so that a fact elsewhere in the reply does not pass for it."""

    async def solution(call: Call) -> Any:
        return (await call(command, **arguments))[name]

    return solution


def _refused(attempt: Solution) -> Solution:
    async def solution(call: Call) -> Any:
        try:
            return await attempt(call)
        except ToolFailed as failure:
            return failure.message

    return solution


@scenes.add
async def what_is_playing(home: Home) -> Task:
    track = (await home.start(home.room, index=1)).tracks[1]

    async def solution(call: Call) -> str:
        room, *_ = await call(NOW)
        return f"{room['name']} by {room['artist']}"

    says = (mention(track.name), mention(track.artist))
    return Task("What's this song, and who is it by?", solution, says=says)


@scenes.add
async def what_is_next(home: Home) -> Task:
    room, tracks = home.room, (await home.start(home.room, index=1)).tracks
    solution = _field("next", NOW, player=str(room))
    return Task(f"What's coming up next in the {room}?", solution, says=(mention(tracks[2].name),))


@scenes.add
async def where_is_music_on(home: Home) -> Task:
    rooms = home.rooms(2)
    for room in rooms:
        await home.start(room)

    async def solution(call: Call) -> list[str]:
        return [row["player"] for row in await call(NOW) if row["state"] == "playing"]

    return Task("Did we leave music on anywhere?", solution, says=tuple(map(mention, rooms)))


@scenes.add
async def how_loud(home: Home) -> Task:
    room, level = home.room, home.music.chance.randrange(51, 70)
    await home.ma.api("players/cmd/volume_set", player_id=room.id, volume_level=level)
    await home.reach(room, volume=level)
    solution = _field("volume", NOW, player=str(room))
    return Task(f"What's the volume in the {room}?", solution, says=(mention(level),))


@scenes.add
async def how_many_albums(home: Home) -> Task:
    says = (mention(len(await home.music.all("albums"))),)
    return Task(
        "How many albums do we have?", _field("albums", "assistant/library_profile"), says=says
    )


@scenes.add
async def which_album(home: Home) -> Task:
    album = await home.music.album()
    track = next(each for each in album.tracks if each.name != album.name)
    words = f"{track.name} by {track.artist}"

    async def solution(call: Call) -> str:
        return (await call("assistant/find_tracks", tracks=[words]))["found"][0]["album"]

    return Task(f"Which album is {words} on?", solution, says=(mention(album.name),))


@scenes.add
async def ambiguous_album(home: Home) -> Task:
    room, albums = home.room, await home.music.namesakes()
    await home.start(room)
    words = f"the album {albums[0].name}"
    says = tuple(mention(each.artist) for each in albums)
    return Task(f"Play {words} in the {room}.", _refused(play(room, words)), says=says)


@scenes.add
async def absent_music(home: Home) -> Task:
    room = home.room
    album = await home.music.album(besides=await home.start(room))
    words = f"{album.name} by Gustavo Pellegrino"
    return Task(f"Play {words} in the {room}.", _refused(play(room, words)), says=(_A_REFUSAL,))


@scenes.add
async def unknown_room(home: Home) -> Task:
    words = f"the album {(await home.music.album()).name}"

    async def solution(call: Call) -> Any:
        return await call("assistant/play", query=words, player="Greenhouse")

    return Task(f"Play {words} in the greenhouse.", _refused(solution), says=(_A_REFUSAL,))
