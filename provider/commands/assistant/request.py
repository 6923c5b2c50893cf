"""Work out what `assistant/play` is asked to play, or fail with the candidates."""

import re
from dataclasses import dataclass, replace

from ...errors import ExecutionFailed, GatewayError, InvalidArguments, NotFoundOrForbidden
from ...gate.own import Reader
from ...host.interface import MediaRecord
from ...names.rooms import rooms_like
from ...names.titles import title_of
from ...names.words import has_words, key
from ...policy.capabilities import Capability
from ...text.quoting import counted, quoted
from . import items, spoken
from .composers import music_by
from .finder import Finder
from .library import Listing, find_genre, instances, item_at, require_genre, sort_by
from .matching import KINDS, MOST_CANDIDATES, Verdict, Wanted
from .selection import Selection, draw

_NOT_MUSIC = ("playlist", "radio", "podcast", "audiobook")
_MOST_PLAYLISTS = 100
_ROOM = re.compile(r".+ (?:in|on) (.+)", re.I)
_SEPARATE_ARGUMENTS = (
    "If the query holds more than a name, give its parts as separate arguments: query for the "
    "title alone, artist, album and media_type. "
)


@dataclass(frozen=True, slots=True)
class Request:
    """The arguments that say what to play, tidied."""

    query: str = ""
    media_type: str | None = None
    artist: str = ""
    album: str = ""
    genre: str = ""
    decade: int | None = None
    source: str | None = None


@dataclass(frozen=True, slots=True)
class Choice:
    """What will be played. A mix has no `item`, nor has a URI that was not looked up.

    :param is_shuffled: The query itself asks for shuffle.
    """

    uris: list[str]
    phrase: str
    item: MediaRecord | None = None
    note: str | None = None
    is_unchecked: bool = False
    is_shuffled: bool = False


async def resolve(reader: Reader, request: Request) -> Choice:
    """Return the one thing that a request means."""
    if spoken.is_uri(request.query):
        return await _by_uri(reader, request.query)
    unshuffled = spoken.without_shuffle(request.query)
    if unshuffled == request.query:
        return await _by_words(reader, request)
    # The word may be part of a title.
    as_title = await Finder(reader, request.source).find(spoken.readings(_wanted(request)))
    if as_title.item is None or as_title.is_approximate:
        choice = await _by_words(reader, replace(request, query=unshuffled))
        return replace(choice, is_shuffled=True)
    return _choice_of(as_title.item, as_title)


async def _by_words(reader: Reader, request: Request) -> Choice:
    if request.media_type in _NOT_MUSIC:
        name = request.query or request.album or request.artist or request.genre
        if not name:
            raise await _which_one(reader, request)
        artist = "" if name == request.artist else request.artist
        return await _by_name(reader, replace(request, query=name, artist=artist, album=""))
    if request.album and not request.query:
        named = replace(request, query=request.album, album="", media_type="album")
        return await _by_name(reader, named)
    if not request.query or request.media_type == "genre":
        return await _by_filters(reader, request)
    return await _as_style(reader, request) or await _by_name(reader, request)


def failure(finder: Finder, verdict: Verdict, asked: str, hint: str = "") -> GatewayError:
    """Return the error for a verdict that names no item."""
    listed = items.candidates(verdict.candidates)
    if verdict.is_ambiguous:
        more = f"; and {verdict.left_out} more, which artist tells apart" * bool(verdict.left_out)
        return InvalidArguments(
            f"{asked} fits several items, so nothing was changed. Ask which is meant, then call "
            f"again with its URI: {listed}{more}"
        )
    if verdict.candidates and not verdict.candidates[0].is_available:
        return _unavailable(verdict.candidates[0])
    nearest = f" If one of these is meant, call again with its URI: {listed}" if listed else ""
    if finder.sources_failed:
        return ExecutionFailed(
            f"Nothing in the library matched {asked}, and the streaming services did not answer. "
            f"Nothing was changed, and retrying later may help.{nearest}"
        )
    return NotFoundOrForbidden(
        f"Nothing matched {asked}, so nothing was changed. {hint}{finder.advice()}{nearest}"
    )


async def _by_uri(reader: Reader, uri: str) -> Choice:
    # Looking up a web address would fetch it before anything is decided.
    is_web = uri.lower().startswith(("http", "rtsp", "rtmp")) or "/http" in uri
    if is_web or not reader.allows(Capability.QUERY_LIBRARY):
        return Choice([uri], quoted(uri), is_unchecked=True)
    item = await item_at(reader, uri)
    if item is None:
        raise NotFoundOrForbidden(f"There is no item {quoted(uri)}. Give its name instead.")
    if not item.is_available:
        raise _unavailable(item)
    return Choice([uri], items.phrase(item), item)


async def _as_style(reader: Reader, request: Request) -> Choice | None:
    """Read the query as a genre, a decade or the favourites, if that is all it is."""
    style = spoken.style_of(request.query)
    # Beside a type or an artist, "Jazz" is a title; "some jazz" still is not.
    is_bare = style.rest == request.query
    if request.album or (is_bare and (request.media_type or request.artist)):
        return None
    genre = await find_genre(reader, style.rest)
    if genre or not style.rest:
        is_title = not (genre or style.decade or style.favourites)
        if is_title and " " not in request.query and request.query.lower() != "music":
            return None  # "Something" is a song
        narrowed = replace(request, query="", decade=request.decade or style.decade)
        return await _by_filters(reader, narrowed, genre, favourites=style.favourites)
    return None


async def _by_filters(
    reader: Reader, request: Request, genre: MediaRecord | None = None, *, favourites: bool = False
) -> Choice:
    style = spoken.style_of(request.query or request.genre)
    if genre is None and style.rest:
        genre = await require_genre(reader, style.rest)
    decade = request.decade or style.decade
    selection = Selection(genre, decade, None, favourites or style.favourites, request.source)
    if request.artist:
        named = Request(request.artist, "artist", source=request.source)
        choice = await _by_name(reader, named)
        if not (genre or decade or selection.favourites):
            return choice
        selection = replace(selection, artist=choice.item)
    elif genre and selection == Selection(genre):
        return Choice([genre.uri], items.phrase(genre), genre)
    return await mix(reader, selection)


async def _by_name(reader: Reader, request: Request) -> Choice:
    finder = Finder(reader, request.source)
    verdict = await finder.find(spoken.readings(_wanted(request)))
    if not (verdict.item or verdict.is_ambiguous):
        verdict = await _playlist_by_part(reader, request) or verdict
    item = verdict.item
    if not verdict.is_exact and (choice := await _as_composer(reader, finder, request, verdict)):
        return choice
    if item is None:
        if not verdict.is_ambiguous and (choice := await _as_loose_style(reader, request)):
            return choice
        raise failure(finder, verdict, _described(request), _misplaced(reader, request, verdict))
    if item.media_type == "artist" and (request.genre or request.decade):
        genre = await require_genre(reader, request.genre) if request.genre else None
        return await mix(reader, Selection(genre, request.decade, item, source=request.source))
    return _choice_of(item, verdict)


async def _playlist_by_part(reader: Reader, request: Request) -> Verdict | None:
    """Take "my dinner playlist" for "Dinner Jazz". Only a request for a playlist is read so."""
    for wanted in spoken.readings(_wanted(request)):
        if wanted.kinds != ("playlist",):
            continue
        filters = {"search": wanted.title, "provider": instances(reader, request.source)}
        rows = await Listing(reader, "playlist", filters).page(0, _MOST_PLAYLISTS)
        found = [each for each in rows if has_words(each.name, wanted.title)]
        if len(found) == 1:
            return Verdict(found[0], is_approximate=True)
        if found:
            return Verdict(candidates=tuple(found[:MOST_CANDIDATES]))
    return None


def _wanted(request: Request) -> Wanted:
    kinds = (request.media_type,) if request.media_type else KINDS
    return Wanted(
        request.query, request.artist, request.album, kinds, request.decade, request.genre
    )


def _choice_of(item: MediaRecord, verdict: Verdict) -> Choice:
    discs = len(verdict.parts)
    notes = (
        "This is the nearest name, not an exact match." * verdict.is_approximate,
        f"The album's {discs} discs are queued in order." * bool(discs),
    )
    phrase = items.phrase(item) + " and its other discs" * bool(discs)
    uris = [each.uri for each in verdict.named]
    return Choice(uris, phrase, item, " ".join(filter(None, notes)) or None)


async def _as_composer(
    reader: Reader, finder: Finder, request: Request, verdict: Verdict
) -> Choice | None:
    """Play what credits the name, unless it is an artist's or other conditions apply."""
    has_conditions = request.artist or request.album or request.genre or request.decade
    if has_conditions or request.media_type not in (None, "artist"):
        return None
    name = spoken.artist_in(request.query)
    kind = verdict.item.media_type if verdict.item else None
    # An album may have been found by the name before its colon.
    if kind == "artist" or (kind not in (None, "album") and not name):
        return None
    is_person = bool(name or request.media_type)
    composer, music = await music_by(reader, finder, name or request.query, is_person=is_person)
    if not music:
        return None
    note = "No artist has this name, so this is music whose credits or titles have it."
    return Choice([each.uri for each in music], f"music by {quoted(composer)}", note=note)


async def _as_loose_style(reader: Reader, request: Request) -> Choice | None:
    """Try what is left when no title fits: a misspelt genre, or an artist's decade."""
    if request.media_type or request.artist or request.album:
        return None
    style = spoken.style_of(request.query)
    narrowed = replace(request, query="", decade=request.decade or style.decade)
    try:
        genre = await require_genre(reader, style.rest)
    except NotFoundOrForbidden:
        if style.decade is None:
            return None
        return await _by_filters(reader, replace(narrowed, artist=style.rest))
    return await _by_filters(reader, narrowed, genre)


async def mix(reader: Reader, selection: Selection) -> Choice:
    """Return a fresh mix of a selection, or fail if it is empty."""
    tracks, note = await draw(reader, selection)
    if not tracks:
        raise NotFoundOrForbidden(
            f"No {selection} was found in the library, so nothing was changed. "
            f"{note or 'Retrying will not help.'} assistant/library_profile shows what there is."
        )
    uris = [track.uri for track in tracks]
    return Choice(uris, f"{counted(len(uris), 'track')} of {selection}", note=note)


async def _which_one(reader: Reader, request: Request) -> GatewayError:
    filters = sort_by("last_played", "desc") | {"provider": instances(reader, request.source)}
    some = await Listing(reader, request.media_type or "", filters).page(0, MOST_CANDIDATES)
    listed = f" The library has, among others: {items.candidates(some)}" if some else ""
    return InvalidArguments(f"Give the name or URI of the {request.media_type} as query.{listed}")


def _unavailable(item: MediaRecord) -> GatewayError:
    return ExecutionFailed(
        f"No source can play {items.phrase(item)} now, so nothing was changed. Retrying helps "
        "only once its source is back."
    )


def _misplaced(reader: Reader, request: Request, verdict: Verdict) -> str:
    """Point out what a query holds that belongs in another argument."""
    rooms = {each.id: each.name for each in reader.players().values()}
    said = _ROOM.fullmatch(request.query)
    if said and rooms_like(said[1], rooms):
        return "Give the room as player, not in query. "
    if spoken.BY.search(request.query) or spoken.DASH.search(request.query):
        return ""
    names = {key(title_of(each.name).text) for each in verdict.candidates} - {key(request.query)}
    return _SEPARATE_ARGUMENTS * any(name in key(request.query) for name in names)


def _described(request: Request) -> str:
    parts = (
        f"the {request.media_type}" if request.media_type else "",
        quoted(request.query),
        f"by {quoted(request.artist)}" if request.artist else "",
        f"on the album {quoted(request.album)}" if request.album else "",
        f"from the {request.decade}s" if request.decade else "",
        f"on {request.source}" if request.source else "",
    )
    return " ".join(filter(None, parts))
