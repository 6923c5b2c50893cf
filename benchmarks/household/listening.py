"""Long listening: books and podcasts, moving about in a queue, and music that is only described."""
# ruff: noqa: D103 -- a task's request is its description

from collections import defaultdict

from tests.support import scene
from tests.support.waiting import until

from .home import Home
from .house import control
from .music import Lacks, Record, Track, artist_of
from .playing import play, plays_only
from .task import ANY, Scenes, Such, Task, mention, one_call

scenes = Scenes()
_CALM = ("ambient", "easy listening", "bossa nova", "classical", "jazz", "folk", "new age")


def _near(seconds: float) -> Such:
    return Such(f"just after {seconds:.0f} s", lambda now: seconds - 2 <= now < seconds + 30)


async def _seek(home: Home, seconds: int) -> None:
    async def arrived() -> bool:
        queue = await home.ma.api("player_queues/get", queue_id=home.room.id)
        return queue["state"] == "playing" and seconds <= queue["elapsed_time"] < seconds + 20

    await home.ma.api("player_queues/seek", queue_id=home.room.id, position=seconds)
    await until(arrived, timeout=20)


async def _book(home: Home) -> tuple[Track, list[int]]:
    """Return a book, and where its chapters start."""
    record = await home.music.one("audiobooks")
    starts = [int(each["start"]) for each in record["metadata"]["chapters"] or ()]
    if len(starts) < 4:
        raise Lacks("a book with chapters")
    return Track.of(record), starts


async def _in_chapter_two(home: Home) -> list[int]:
    book, starts = await _book(home)
    await scene.play(home.ma, home.room.record, book.uri)
    await home.hear(home.room, book)
    await _seek(home, starts[1] + 60)
    return starts


async def _albums_by_year(home: Home) -> tuple[str, list[Record]]:
    """Return an artist whose albums are plain ones, each from another year, the oldest first."""
    by_artist: dict[str, list[Record]] = defaultdict(list)
    for row in await home.music.all("albums"):
        by_artist[artist_of(row)].append(row)

    def is_plain(row: Record) -> bool:
        has_edition = row["version"] or any(
            each in row["name"].lower() for each in ("live", "disc")
        )
        return row["year"] and row["album_type"] in ("album", "unknown") and not has_edition

    fit = [
        (name, sorted(rows, key=lambda row: row["year"]))
        for name, rows in by_artist.items()
        if all(map(is_plain, rows)) and len({row["year"] for row in rows}) == len(rows) > 1
    ]
    if not fit:
        raise Lacks("an artist with albums from several years")
    return home.music.chance.choice(fit)


async def _episodes(home: Home) -> tuple[str, list[Track]]:
    show = await home.music.one("podcasts")
    rows = await home.ma.api(
        "music/podcasts/podcast_episodes",
        item_id=show["item_id"],
        provider_instance_id_or_domain="library",
    )
    return show["name"], [Track.of(row) for row in sorted(rows, key=lambda row: row["position"])]


@scenes.add
async def previous_track(home: Home) -> Task:
    tracks = (await home.start(home.room, index=1)).tracks
    await _seek(home, 60)
    return Task("Go back to the song before.", control("previous"), home.room.has(track=tracks[0]))


@scenes.add
async def restart_track(home: Home) -> Task:
    await home.start(home.room, index=1)
    await _seek(home, 90)
    return Task("Start this song again.", control("restart"), home.room.has(position=_near(0)))


@scenes.add
async def jump_back(home: Home) -> Task:
    await home.start(home.room)
    await _seek(home, 100)
    solution = control("seek", position="-60")
    return Task("Go back a minute.", solution, home.room.has(position=_near(40)))


@scenes.add
async def jump_ahead(home: Home) -> Task:
    await home.start(home.room)
    await _seek(home, 30)
    solution = control("seek", position="+1:00")
    return Task("Skip ahead a minute.", solution, home.room.has(position=_near(90)))


@scenes.add
async def next_album(home: Home) -> Task:
    second = await home.music.album(besides=await home.start(home.room))
    await home.ma.api(
        "player_queues/play_media", queue_id=home.room.id, media=second.uri, option="add"
    )
    wanted = home.room.has(track=second.tracks[0])
    return Task("Skip the rest of this album.", control("next_album"), wanted)


@scenes.add
async def what_was_that(home: Home) -> Task:
    before = (await home.start(home.room, index=1)).tracks[0]
    solution = one_call("assistant/now_playing")
    return Task("What was the song before this one?", solution, says=(mention(before.name),))


@scenes.add
async def next_chapter(home: Home) -> Task:
    starts = await _in_chapter_two(home)
    return Task("Next chapter.", control("next"), home.room.has(position=_near(starts[2])))


@scenes.add
async def previous_chapter(home: Home) -> Task:
    await _in_chapter_two(home)
    return Task("Go back a chapter.", control("previous"), home.room.has(position=_near(0)))


@scenes.add
async def which_chapter(home: Home) -> Task:
    starts = await _in_chapter_two(home)
    says = (rf"\b2 of {len(starts)}\b",)
    return Task("Which chapter is this, out of?", one_call("assistant/now_playing"), says=says)


@scenes.add
async def book_from_a_chapter(home: Home) -> Task:
    room, (book, starts) = home.room, await _book(home)
    return Task(
        f"Read me {book.name} from chapter 4, in the {room}.",
        play(room, book.name, media_type="audiobook", start_at="chapter 4"),
        room.plays([book]) | room.has(position=_near(starts[3])),
    )


@scenes.add
async def continue_my_book(home: Home) -> Task:
    room, (book, starts) = home.room, await _book(home)
    heard = {"fully_played": False, "seconds_played": starts[2] + 30}
    await home.ma.api("music/mark_played", media_item=book.record, **heard)
    return Task(
        f"Continue my book in the {room}.",
        one_call("assistant/play", pick="resume", media_type="audiobook", player=str(room)),
        room.plays([book]) | room.has(position=_near(starts[2] + 30)),
    )


@scenes.add
async def newest_episode(home: Home) -> Task:
    room, (name, episodes) = home.room, await _episodes(home)
    request = f"Play the latest episode of {name} in the {room}."
    return Task(request, play(room, name, pick="newest"), room.plays(episodes[-1:]))


@scenes.add
async def first_episode(home: Home) -> Task:
    room, (name, episodes) = home.room, await _episodes(home)
    solution = play(room, name, pick="oldest", media_type="podcast")
    queue = Such("it, or all from it on", lambda rows: rows in (episodes[:1], episodes))
    wanted = room.has(playing=True, track=episodes[0], queue=queue)
    return Task(f"Play the very first {name} in the {room}.", solution, wanted)


@scenes.add
async def newest_album(home: Home) -> Task:
    room, (artist, rows) = home.room, await _albums_by_year(home)
    wanted = room.plays((await home.music.with_tracks(rows[-1])).tracks)
    request = f"Play the newest album by {artist} in the {room}."
    return Task(request, play(room, artist, pick="newest", media_type="album"), wanted)


@scenes.add
async def debut_album(home: Home) -> Task:
    room, (artist, rows) = home.room, await _albums_by_year(home)
    solution = one_call("assistant/play", artist=artist, pick="oldest", player=str(room))
    wanted = room.plays((await home.music.with_tracks(rows[0])).tracks)
    return Task(f"Play {artist}'s first album in the {room}.", solution, wanted)


@scenes.add
async def album_of_a_year(home: Home) -> Task:
    room, (artist, (row, *_)) = home.room, await _albums_by_year(home)
    named = {"artist": artist, "year": row["year"], "media_type": "album", "player": str(room)}
    request = f"Play {artist}'s album from {row['year']} in the {room}."
    wanted = room.plays((await home.music.with_tracks(row)).tracks)
    return Task(request, one_call("assistant/play", **named), wanted)


@scenes.add
async def music_of_a_year(home: Home) -> Task:
    room, (_, (row, *_)) = home.room, await _albums_by_year(home)
    year = row["year"]
    rows = [each for each in await home.music.all("albums") if each["year"] == year]
    tracks = {track for each in rows for track in (await home.music.with_tracks(each)).tracks}
    solution = one_call("assistant/play", year=year, player=str(room))
    wanted = plays_only(room, f"from {year}", tracks.__contains__)
    return Task(f"Play music from {year} in the {room}.", solution, wanted)


@scenes.add
async def two_albums_in_order(home: Home) -> Task:
    room, first = home.room, await home.music.album()
    second = await home.music.album(besides=first)
    await home.ma.api("player_queues/shuffle", queue_id=room.id, shuffle_enabled=True)
    words = [f"the album {each.name} by {each.artist}" for each in (first, second)]
    return Task(
        f"Play {words[0]}, and then {words[1]}, in the {room}.",
        one_call("assistant/play", query=words, player=str(room)),
        room.plays(first.tracks + second.tracks) | room.has(shuffle=False),
    )


@scenes.add
async def only_this_track(home: Home) -> Task:
    room = home.room
    (track,) = await home.music.tracks(1, besides=(await home.start(room)).tracks)
    words = f"the song {track.name} by {track.artist}"
    solution = one_call("assistant/play", query=words, mode="replace")
    return Task(f"Scrap the queue and play just {words}.", solution, room.plays([track]))


@scenes.add
async def album_from_a_track(home: Home) -> Task:
    room, album = home.room, await home.music.album()
    words, third = f"the album {album.name} by {album.artist}", album.tracks[2]
    rest = Such(
        "the rest of the album",
        lambda rows: album.tracks[2:] == rows[rows.index(third) :] if third in rows else False,
    )
    return Task(
        f"Play {words} in the {room}, starting from {third.name}.",
        play(room, words, start_at=third.name),
        room.has(playing=True, track=third, queue=rest),
    )


@scenes.add
async def album_from_a_number(home: Home) -> Task:
    room, album = home.room, await home.music.album()
    words = f"the album {album.name} by {album.artist}"
    wanted = room.has(playing=True, track=album.tracks[1], queue=ANY)
    return Task(f"Play {words} from track 2 in the {room}.", play(room, words, start_at=2), wanted)


@scenes.add
async def more_like_this(home: Home) -> Task:
    room, album = home.room, await home.start(home.room)
    seed = album.tracks[0]
    genres = set(seed.record["metadata"]["genres"] or ())

    def is_alike(track: Track) -> bool:
        return bool(genres & set(track.record["metadata"]["genres"] or genres))

    def holds(rows: list[Track]) -> bool:
        return rows != album.tracks and len(rows) > 3 and all(map(is_alike, rows))

    # MA turns shuffle on for an endless mix, which it plays if a source has similar tracks.
    wanted = room.has(queue=Such("other tracks of its genre", holds), shuffle=ANY)
    return Task("More like this, please.", one_call("assistant/play", pick="similar"), wanted)


@scenes.add
async def mood(home: Home) -> Task:
    room, calm = home.room, set()
    for genre in await home.music.all("genres"):
        if genre["name"].lower() in _CALM:
            calm |= set(map(Track.of, await home.music.all("tracks", genre=int(genre["item_id"]))))
    return Task(
        f"Put on something relaxing in the {room}, and say how you chose it.",
        play(room, "something relaxing"),
        plays_only(room, "of calm genres", calm.__contains__, least=5),
        says=("genre",),
    )


@scenes.add
async def composer(home: Home) -> Task:
    def credits_(track: Track) -> str:
        album = (track.record.get("album") or {}).get("name", "")
        return f"{track.name} {album} {track.record['metadata']['performers']} {track.artist}"

    room, tracks = home.room, list(map(Track.of, await home.music.all("tracks")))
    credited = [name for each in tracks for name in each.record["metadata"]["performers"] or ()]
    known = ["Bach"] * any(credits_(each).count("Bach:") for each in tracks)
    if not (name := next(iter(known or credited), None)):
        raise Lacks("a composer")
    theirs = {each for each in tracks if name in credits_(each)}
    solution = one_call("assistant/play", composer=name, player=str(room))
    wanted = plays_only(room, f"by {name}", theirs.__contains__)
    return Task(f"Play something that {name} wrote, in the {room}.", solution, wanted)
