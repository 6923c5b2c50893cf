"""What `assistant/play` queues: several names in order, a year, a composer, a place to start."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from ...errors import InvalidArguments, NotFoundOrForbidden
from ...gate.bind.current import is_current
from ...gate.own import Reader
from ...host.interface import MediaRecord
from ...names.words import key
from ...text.quoting import quoted, series
from . import items, moods, picked, spoken
from .composers import music_by
from .contents import CONTAINERS, tracks_of
from .finder import Finder
from .library import item_at, require_genre
from .positions import chapter_named, clock, parse_position, place_of
from .request import Choice, Request, mix, resolve
from .row_matching import RowSearch
from .selection import Selection

type Pick = Literal["newest", "oldest", "resume", "similar"]

MOST_QUERIES = 25
_TIME = re.compile(r"\d{1,4}(?::\d\d){1,2}")


@dataclass(frozen=True, slots=True)
class Wish:
    """The arguments that say what to play. `request` has no query: `queries` holds each."""

    request: Request
    queries: Sequence[str] = ()
    year: int | None = None
    composer: str = ""
    mood: str = ""
    pick: Pick | None = None
    start_at: str = ""


@dataclass(frozen=True, slots=True)
class Programme:
    """A choice, and how it starts.

    :param start_item: The URI of the track or episode to begin with.
    :param position: Where in the first item to begin, in seconds.
    :param is_ordered: Shuffle would spoil it.
    :param follows_current: It is drawn from the playing track, which should play to its end.
    """

    choice: Choice
    start_item: str | None = None
    position: float | None = None
    is_ordered: bool = False
    follows_current: bool = False


async def programme_for(reader: Reader, wish: Wish) -> Programme:
    """Work a wish out, or fail with nothing changed."""
    if len(wish.queries) > MOST_QUERIES:
        raise InvalidArguments(
            f"query takes at most {MOST_QUERIES} names. For more, call assistant/build_playlist."
        )
    requests = [replace(wish.request, query=each) for each in wish.queries] or [wish.request]
    first, *rest = [await _choose(reader, wish, each) for each in requests]
    programme = await _started(reader, first, wish.start_at) if wish.start_at else Programme(first)
    if not rest:
        is_seeded = wish.pick == "similar" and is_current(requests[0].query)
        return replace(programme, follows_current=is_seeded and not first.is_unchecked)
    if programme.start_item:
        raise InvalidArguments("A list of queries cannot start within an album or a podcast.")
    choices = [programme.choice, *rest]
    notes = [f"Of {each.phrase}: {each.note}" for each in choices if each.note]
    whole = Choice(
        [uri for each in choices for uri in each.uris],
        ", then ".join(each.phrase for each in choices),
        note=" ".join(notes) or None,
    )
    return replace(programme, choice=whole, is_ordered=True)


async def _choose(reader: Reader, wish: Wish, request: Request) -> Choice:
    ways = {"pick": wish.pick, "year": wish.year, "composer": wish.composer, "mood": wish.mood}
    if len(given := [name for name, value in ways.items() if value]) > 1:
        raise InvalidArguments(f"Give only one of {series(given)}.")
    if wish.pick == "resume":
        return await picked.unfinished(reader, request)
    if wish.pick == "similar":
        return await picked.similar(reader, request)
    if wish.pick:
        return await picked.by_date(reader, request, is_newest=wish.pick == "newest")
    if wish.year:
        return await _of_year(reader, request, wish.year)
    if wish.composer:
        return await _by_composer(reader, request, wish.composer)
    if wish.mood:
        return await moods.music_for(reader, request, wish.mood)
    return await _by_name_or_mood(reader, request)


async def _by_name_or_mood(reader: Reader, request: Request) -> Choice:
    """Read "something calm" as a mood, unless it is the exact name of something."""
    mood = "" if request.media_type or request.album else moods.mood_in(request.query)
    if not mood:
        return await resolve(reader, request)
    try:
        choice = await resolve(reader, request)
    except NotFoundOrForbidden, InvalidArguments:
        choice = None
    item = choice.item if choice else None
    if choice and item and (item.media_type == "genre" or key(item.name) == key(request.query)):
        return choice
    return await moods.music_for(reader, replace(request, query=""), mood)


async def _of_year(reader: Reader, request: Request, year: int) -> Choice:
    style = spoken.style_of(request.query)
    selection = Selection(decade=year - year % 10, year=year, source=request.source)
    if request.genre:
        selection = replace(selection, genre=await require_genre(reader, request.genre))
    if style.favourites or not (style.rest or request.artist or request.album):
        return await mix(reader, replace(selection, favourites=style.favourites))
    if not (style.rest or request.album):
        named = Request(request.artist, "artist", source=request.source)
    else:
        named = replace(request, decade=None)
    try:
        choice = await resolve(reader, named)
    except InvalidArguments:  # several fit, and the year may tell them apart
        choice = await resolve(reader, replace(named, decade=selection.decade))
    item = choice.item
    if item and item.media_type == "artist" and request.media_type == "album":
        return await picked.album_of_year(reader, item, year)
    if item and item.media_type == "artist":
        return await mix(reader, replace(selection, artist=item))
    if item and item.media_type == "genre":
        return await mix(reader, replace(selection, genre=item))
    if item and item.year != year:
        choice = await resolve(reader, replace(named, decade=selection.decade))
    if not choice.item or choice.item.year != year:
        raise NotFoundOrForbidden(
            f"The nearest match, {choice.phrase}, is not from {year}, so nothing was changed."
        )
    return choice


async def _by_composer(reader: Reader, request: Request, composer: str) -> Choice:
    if request.query or request.album:
        # A composer counts as an artist of a work, and stands in its title where there is one too.
        if request.artist:
            return await resolve(reader, replace(request, query=f"{composer}: {request.query}"))
        return await resolve(reader, replace(request, artist=composer))
    name, music = await music_by(reader, Finder(reader, request.source), composer, is_person=True)
    if request.artist:
        music = [each for each in music if key(request.artist) in key(items.artist_line(each))]
    if music:
        return Choice([each.uri for each in music], f"music by {quoted(name)}")
    if request.artist:
        raise NotFoundOrForbidden(
            f"Nothing by {quoted(composer)} is played by {quoted(request.artist)} in the library."
        )
    return await resolve(reader, replace(request, artist=composer))


async def _started(reader: Reader, choice: Choice, start_at: str) -> Programme:
    """Find a track of an album or a playlist, an episode, a chapter, or a time."""
    record = choice.item or MediaRecord({})
    if _TIME.fullmatch(start_at) and record.media_type not in (*CONTAINERS, "podcast"):
        seconds = parse_position(start_at)[0]
        if seconds >= record.duration:
            raise InvalidArguments(f"{clock(seconds)} is not within {choice.phrase}.")
        return Programme(_from(choice, clock(seconds)), position=seconds)
    if record.media_type in ("audiobook", "podcast_episode"):
        # A listing may leave the chapters out.
        whole = await item_at(reader, record.uri)
        chapter = chapter_named(whole.chapters if whole else [], start_at, choice.phrase)
        return Programme(_from(choice, quoted(chapter.name)), position=chapter.start)
    if record.media_type == "podcast":
        rows = [each.as_playlist_row() for each in await picked.episodes_of(reader, record)]
    elif record.media_type in CONTAINERS:
        parts = [await item_at(reader, uri) for uri in choice.uris[1:]]
        discs = [record, *filter(None, parts)]
        rows = [row for disc in discs for row in await tracks_of(reader, disc)]
    else:
        raise InvalidArguments("start_at needs an album, a playlist, a podcast or a book to play.")
    rows = [replace(row, position=at) for at, row in enumerate(rows, 1)]
    if (number := place_of(start_at, [row.name for row in rows], choice.phrase)) is None:
        search = RowSearch(reader, rows, choice.phrase, "title", forgiving=True)
        number = (await search.groups(start_at))[0].rows[0].position
    started = _from(choice, quoted(rows[number - 1].name))
    if len(choice.uris) > 1:  # MA would look for the track on every disc
        return Programme(replace(started, uris=[row.uri for row in rows[number - 1 :]]))
    return Programme(started, rows[number - 1].uri, is_ordered=True)


def _from(choice: Choice, start: str) -> Choice:
    return replace(choice, phrase=f"{choice.phrase} from {start}")
