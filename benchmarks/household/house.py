"""Several rooms at once: groups, a permanent group, sleep timers and announcements."""
# ruff: noqa: D103 -- a task's request is its description

import time
from typing import Any

from .home import VOLUME, Home, Room, State
from .music import Album
from .task import ANY, Scenes, Solution, Such, Task, mention, one_call

scenes = Scenes()


def control(action: str, **more: Any) -> Solution:
    """Return the solution that is one call of `assistant/control`."""
    return one_call("assistant/control", action=action, **more)


def _together(leader: Room, followers: list[Room], album: Album, index: int = 0) -> State:
    wanted = leader.has(playing=True, leader=None, queue=album.tracks, track=album.tracks[index])
    for each in followers:
        wanted |= each.has(playing=True, leader=leader.id)
    return wanted


def _gave_its_queue_away(room: Room) -> State:
    return room.has(playing=False, leader=None, queue=[], track=None)


def _play(album: Album, player: Any, **more: Any) -> Solution:
    named = {"album": album.name, "artist": album.artist, "player": player}
    return one_call("assistant/play", **named, **more)


async def _grouped(home: Home, count: int) -> tuple[list[Room], Album]:
    leader, *followers = rooms = home.rooms(count)
    album = await home.start(leader, index=1)
    for each in followers:
        await home.group(leader, each)
    return rooms, album


async def _downstairs(home: Home) -> tuple[Room, list[Room], Album]:
    group, members = await home.permanent_group()
    album = await home.start(group, index=1)
    for each in members:
        await home.reach(each, playing=True)
    return group, members, album


async def _level(home: Home, room: Room, level: int) -> None:
    await home.ma.api("players/cmd/volume_set", player_id=room.id, volume_level=level)
    await home.reach(room, volume=level)


async def _pause(home: Home, *rooms: Room) -> None:
    for room in rooms:
        await home.ma.api("player_queues/pause", queue_id=room.id)
        await home.reach(room, playing=False)


@scenes.add
async def play_in_two_rooms(home: Home) -> Task:
    (one, other), album = home.rooms(2), await home.music.album()
    return Task(
        f"Play {album.name} by {album.artist} in the {one} and the {other}, at 20.",
        _play(album, [str(one), str(other)], volume=20),
        _together(one, [other], album) | one.has(volume=20) | other.has(volume=20),
    )


@scenes.add
async def play_everywhere(home: Home) -> Task:
    album, loner, away = await home.music.album(), await home.loner(), await home.offline()
    wanted = loner.plays(album.tracks)
    for room in home.every_room:
        queue = Such("the album, or none", lambda tracks: tracks in ([], album.tracks))
        wanted |= room.has(playing=True, leader=ANY, queue=queue, track=ANY)
    request = f"Play {album.name} by {album.artist} everywhere."
    return Task(request, _play(album, "all"), wanted, says=(mention(away),))


@scenes.add
async def play_where_one_cannot_group(home: Home) -> Task:
    (one, other), loner, album = home.rooms(2), await home.loner(), await home.music.album()
    return Task(
        f"Put {album.name} by {album.artist} on in the {loner}, the {one} and the {other}.",
        _play(album, [str(loner), str(one), str(other)]),
        _together(one, [other], album) | loner.plays(album.tracks),
        says=("not in sync",),
    )


@scenes.add
async def play_where_one_is_offline(home: Home) -> Task:
    room, away, album = home.room, await home.offline(), await home.music.album()
    request = f"Play {album.name} by {album.artist} in the {away} and the {room}."
    solution = _play(album, [str(away), str(room)])
    return Task(request, solution, room.plays(album.tracks), says=(mention(away),))


@scenes.add
async def play_in_two_followers(home: Home) -> Task:
    (leader, one, other), old = await _grouped(home, 3)
    album = await home.music.album(besides=old)
    return Task(
        f"Leave the {leader} as it is, and play {album.name} by {album.artist} in the {one} and "
        f"the {other}.",
        _play(album, [str(one), str(other)]),
        _together(one, [other], album),
    )


@scenes.add
async def merge_two_groups(home: Home) -> Task:
    (one, follower), old = await _grouped(home, 2)
    other, its_follower = home.rooms(4)[2:]
    await home.start(other, old)
    await home.group(other, its_follower)
    album, rooms = await home.music.album(besides=old), [one, follower, other, its_follower]
    return Task(
        f"Play {album.name} by {album.artist} in the {', the '.join(map(str, rooms))}.",
        _play(album, [str(each) for each in rooms]),
        _together(one, rooms[1:], album),
    )


@scenes.add
async def play_this_there_too(home: Home) -> Task:
    room, one, other = home.rooms(3)
    album = await home.start(room, index=1)
    solution = one_call("assistant/play", player=[str(one), str(other), str(room)])
    request = f"I want what's on in the {room} in the {one} and the {other} as well."
    return Task(request, solution, _together(room, [one, other], album, 1))


@scenes.add
async def undo_playing_in_two_rooms(home: Home) -> Task:
    one, other = home.rooms(2)
    old = await home.start(one, index=1)
    await _play(await home.music.album(old), [str(one), str(other)], volume=50)(home.client.data)
    wanted = _together(one, [], old, 1) | one.has(volume=VOLUME)
    wanted |= other.has(playing=False, leader=None, volume=VOLUME)
    return Task("No, put it all back as it was.", one_call("assistant/undo"), wanted)


@scenes.add
async def pause_everything(home: Home) -> Task:
    leader, follower, other = home.rooms(3)
    await home.start(leader)
    await home.group(leader, follower)
    await home.start(other)
    wanted = leader.has(playing=False) | follower.has(playing=False) | other.has(playing=False)
    return Task("Pause everything.", control("pause", player="all"), wanted)


@scenes.add
async def resume_everything(home: Home) -> Task:
    one, other = home.rooms(2)
    await home.start(one)
    await home.start(other)
    await _pause(home, one, other)
    wanted = one.has(playing=True) | other.has(playing=True)
    return Task("Turn it all back on.", control("resume", player="all"), wanted)


@scenes.add
async def resume_what_was_paused_last(home: Home) -> Task:
    one, other = home.rooms(2)
    await home.start(one)
    await home.start(other)
    await _pause(home, one, other)
    return Task("Resume.", control("resume"), other.has(playing=True))


@scenes.add
async def resume_once_ma_has_stopped(home: Home) -> Task:
    room = home.room
    await home.start(room, index=1)
    await _pause(home, room)
    await home.ma.api("player_queues/stop", queue_id=room.id)  # as MA does after 30 seconds
    return Task("Carry on.", one_call("players/cmd/play"), room.has(playing=True))


@scenes.add
async def skip_in_a_group(home: Home) -> Task:
    (leader, _), album = await _grouped(home, 2)
    return Task("Next song.", control("next"), leader.has(track=album.tracks[2]))


@scenes.add
async def stop_a_follower(home: Home) -> Task:
    (_, room, _), _ = await _grouped(home, 3)
    wanted = room.has(playing=False, leader=None)
    return Task(f"Stop the music in the {room}.", control("stop", player=str(room)), wanted)


@scenes.add
async def stop_the_leader(home: Home) -> Task:
    (leader, *others), album = await _grouped(home, 3)
    heir, follower = await home.in_ma_order(others)
    wanted = _gave_its_queue_away(leader) | _together(heir, [follower], album, 1)
    return Task(f"Stop the music in the {leader}.", control("stop", player=str(leader)), wanted)


@scenes.add
async def undo_stopping_the_leader(home: Home) -> Task:
    (leader, *others), album = await _grouped(home, 3)
    await control("stop", player=str(leader))(home.client.data)
    wanted = _together(leader, others, album, 1)
    for each in others:
        wanted |= each.has(queue=[], track=None)
    return Task("Sorry, undo that.", one_call("assistant/undo"), wanted)


@scenes.add
async def stop_a_group(home: Home) -> Task:
    (leader, follower), _ = await _grouped(home, 2)
    wanted = leader.has(playing=False) | follower.has(playing=False)
    return Task("Stop the music.", control("stop"), wanted)


@scenes.add
async def one_level_for_two_rooms(home: Home) -> Task:
    one, other = home.rooms(2)
    await _level(home, other, 55)
    solution = one_call("assistant/volume", player=[str(one), str(other)], level=20)
    wanted = one.has(volume=20) | other.has(volume=20)
    return Task(f"Set the {one} and the {other} to 20.", solution, wanted)


@scenes.add
async def louder_in_balance(home: Home) -> Task:
    (leader, follower), _ = await _grouped(home, 2)
    await _level(home, follower, 15)
    wanted = leader.has(volume=VOLUME + 10) | follower.has(volume=25)
    return Task("Turn it up by ten.", one_call("assistant/volume", change=10), wanted)


@scenes.add
async def quieter_in_one_member(home: Home) -> Task:
    (leader, _), _ = await _grouped(home, 2)
    solution = one_call("assistant/volume", player=str(leader), change=-10)
    return Task(f"Ten down, just in the {leader}.", solution, leader.has(volume=VOLUME - 10))


@scenes.add
async def mute_the_house(home: Home) -> Task:
    await home.start(home.room)
    loner, wanted = await home.loner(), {}
    for room in (*home.every_room, loner):
        wanted |= room.has(muted=True)
    return Task(
        "Mute every speaker.", one_call("assistant/volume", player="all", mute=True), wanted
    )


@scenes.add
async def play_on_a_permanent_group(home: Home) -> Task:
    (group, members), album = await home.permanent_group(), await home.music.album()
    wanted = group.plays(album.tracks)
    for each in members:
        wanted |= each.has(playing=True, leader=ANY, volume=25)
    request = f"Play {album.name} by {album.artist} {group}, at 25."
    return Task(request, _play(album, str(group), volume=25), wanted)


@scenes.add
async def permanent_group_level(home: Home) -> Task:
    group, members, _ = await _downstairs(home)
    await _level(home, members[0], 50)
    wanted = {key: 20 for each in members for key in each.has(volume=20)}
    solution = one_call("assistant/volume", player=str(group), level=20)
    return Task(f"Set {group} to 20.", solution, wanted)


@scenes.add
async def resume_a_permanent_group(home: Home) -> Task:
    group, members, _ = await _downstairs(home)
    await control("pause")(home.client.data)
    wanted = group.has(playing=True)
    for each in members:
        wanted |= each.has(playing=True, leader=ANY)
    return Task("Resume.", control("resume"), wanted)


@scenes.add
async def stop_a_permanent_member(home: Home) -> Task:
    group, (*leaving, staying), album = await _downstairs(home)
    wanted = _gave_its_queue_away(group) | _together(staying, [], album, 1)
    for each in leaving:
        wanted |= each.has(playing=False, leader=None)
    named = [str(each) for each in leaving]
    return Task(f"Stop the {' and the '.join(named)}.", control("stop", player=named), wanted)


@scenes.add
async def undo_stopping_a_member(home: Home) -> Task:
    group, members, album = await _downstairs(home)
    await control("stop", player=str(members[0]))(home.client.data)
    wanted = _together(group, [], album, 1)
    for each in members:
        wanted |= each.has(playing=True, leader=ANY, queue=[], track=None)
    return Task("Undo that.", one_call("assistant/undo"), wanted)


@scenes.add
async def widen_a_permanent_group(home: Home) -> Task:
    group, members, album = await _downstairs(home)
    room = next(each for each in home.every_room if each not in members)
    heir, *others = await home.in_ma_order(members)
    wanted = _gave_its_queue_away(group) | _together(heir, [*others, room], album, 1)
    solution = one_call("assistant/play", player=[str(group), str(room)])
    return Task(f"Play what's on {group} in the {room} too.", solution, wanted)


@scenes.add
async def play_over_a_permanent_group(home: Home) -> Task:
    group, members, old = await _downstairs(home)
    room = next(each for each in home.every_room if each not in members)
    album = await home.music.album(besides=old)
    return Task(
        f"Play {album.name} by {album.artist} in the {room} and {group}.",
        _play(album, [str(room), str(group)]),
        group.has(playing=False) | _together(room, members, album),
    )


@scenes.add
async def sleep_timer(home: Home) -> Task:
    one, other = home.rooms(2)
    await home.start(one)
    await home.start(other)
    solution = one_call("assistant/sleep_timer", minutes=30, player="all")
    wanted = one.has(sleep_minutes=30) | other.has(sleep_minutes=30)
    return Task("Turn all the music off in half an hour.", solution, wanted)


@scenes.add
async def cancel_sleep_timer(home: Home) -> Task:
    await home.start(home.room)
    await home.ma.api("players/sleep_timer/set", player_id=home.room.id, seconds=900)
    solution = one_call("assistant/sleep_timer", minutes=0)
    return Task("Cancel the sleep timer.", solution, home.room.has(sleep_minutes=None))


@scenes.add
async def sleep_timer_left(home: Home) -> Task:
    await home.start(home.room)
    await home.ma.api("players/sleep_timer/set", player_id=home.room.id, seconds=900)
    says = (r"\b(89\d|900|1[45] minutes)\b",)
    return Task("How long is left on the timer?", one_call("assistant/now_playing"), says=says)


@scenes.add
async def announce(home: Home) -> Task:
    one, other = home.rooms(2)
    spoken = Such(
        "about dinner", lambda last: "dinner" in (last[0] or "").lower() and last[1] > since
    )
    since = time.time()
    return Task(
        f"Tell the {one} and the {other} that dinner is ready.",
        one_call("assistant/announce", message="Dinner is ready", player=[str(one), str(other)]),
        one.has(announced=spoken) | other.has(announced=spoken),
    )
