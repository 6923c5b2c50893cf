"""The `pick` of `assistant/play`: the newest, the oldest, the unfinished, the similar."""

from contextlib import aclosing, suppress
from dataclasses import replace

from ...errors import ExecutionFailed, InvalidArguments, NotFoundOrForbidden
from ...gate.own import Reader
from ...host.interface import MediaRecord
from ...names.titles import recordings_on, title_of
from ...names.words import key
from ...specs.families.library import SPOKEN_TYPES
from ...text.quoting import counted, quoted
from . import items, spoken
from .finder import Finder
from .library import Listing, get_online_filter, instances, item_at, sort_by
from .matching import Wanted
from .pick_strategies import Strategy, get_similar_tracks
from .request import Choice, Request, failure, resolve
from .selection import MOST_TRACKS, Selection

_PODCASTS = ("podcast", "podcast_episode")
_MOST_UNFINISHED = 100
_MIXES = "radio_playlist"


async def by_date(reader: Reader, request: Request, *, is_newest: bool) -> Choice:
    """Return an artist's first or last album, or a podcast's first or last episode."""
    if not (request.query or request.artist):
        return await _of_the_library(reader, request, is_newest)
    subject = await _artist_or_podcast(reader, request)
    if subject.media_type == "podcast":
        episodes = await episodes_of(reader, subject)
        if not episodes:
            raise NotFoundOrForbidden(f"There are no episodes of {items.phrase(subject)}.")
        return _choice(episodes[-1 if is_newest else 0])
    albums = await _albums(reader, subject)
    years = [each.year for each in _studio([each for each in albums if each.year]) if each.year]
    if not years:
        raise NotFoundOrForbidden(
            f"No album of {items.phrase(subject)} has a year, so nothing was changed. "
            f"{items.candidates(albums[:5])}".rstrip()
        )
    return _of_year(albums, max(years) if is_newest else min(years))


async def album_of_year(reader: Reader, artist: MediaRecord, year: int) -> Choice:
    """Return the album that an artist made in a year."""
    albums = await _albums(reader, artist)
    if year not in (years := sorted({each.year for each in albums if each.year})):
        raise NotFoundOrForbidden(
            f"No album of {items.phrase(artist)} is from {year}. The years that have one: "
            f"{', '.join(map(str, years)) or 'none'}."
        )
    return _of_year(albums, year)


async def episodes_of(reader: Reader, podcast: MediaRecord) -> list[MediaRecord]:
    """Return the episodes, the oldest first: by date if all have one, else as MA numbers them."""
    episodes = await reader.records.contents(podcast.ref, "episode") or []
    episodes.sort(key=lambda each: each.position)
    if all(each.release_date for each in episodes):
        episodes.sort(key=lambda each: each.release_date)
    return episodes


async def unfinished(reader: Reader, request: Request) -> Choice:
    """Return the book or episode that was heard last, or the one named. MA keeps its place."""
    kinds = {"audiobook": ("audiobook",), **dict.fromkeys(_PODCASTS, ("podcast_episode",))}
    if request.media_type not in (None, *kinds):
        raise InvalidArguments("Only books and podcasts keep their place. Leave pick out.")
    begun = await reader.records.in_progress(_MOST_UNFINISHED)
    if request.query:
        named = await _one_of(reader, request, ("audiobook", "podcast"))
        if named.media_type != "podcast":
            return _choice(named)
        episodes = {each.item_id: each for each in await episodes_of(reader, named)}
        for each in begun:
            if each.media_type == "podcast_episode" and each.item_id in episodes:
                return _choice(episodes[each.item_id])
        return replace(_choice(named), note="No episode was begun, so it starts at an unheard one.")
    wanted = kinds.get(request.media_type or "", SPOKEN_TYPES)
    if not (last := next((each for each in begun if each.media_type in wanted), None)):
        raise NotFoundOrForbidden("No book or episode is unfinished. Name one, as query.")
    if not (item := await _opened(reader, last)):
        raise NotFoundOrForbidden(
            f"The source of {items.phrase(last)} cannot open it. For an episode, give its "
            "podcast as query."
        )
    return _choice(item)


async def similar(reader: Reader, request: Request) -> Choice:
    """Return MA's endless mix from a seed if a source can feed it, else tracks like the seed."""
    found = await resolve(reader, request)
    seed = found.item
    if seed is None or seed.media_type not in ("track", "album", "artist", "playlist"):
        raise InvalidArguments("pick=similar needs a track, an album, an artist or a playlist.")
    like = f"like {found.phrase}"
    mix_uri = f"{_MIXES}://playlist/{seed.uri}"
    if seed.media_type != "track":
        tracks = await reader.records.contents(seed.ref) or [seed]
        seed = reader.random("seed").choice(tracks)
    # A mix draws from every source, so it cannot honour `source`.
    if not request.source and await _can_mix(reader, seed):
        note = "This is Music Assistant's endless mix."
        return Choice([mix_uri], f"an endless mix {like}", note=note)
    # A queue's copy of a track may lack its genres.
    seed = await item_at(reader, seed.uri) or seed
    strategy, uris = (
        Strategy(reader, "similar", MOST_TRACKS, get_online_filter(reader), seed=seed),
        [],
    )
    async with aclosing(strategy.tracks(Selection(source=request.source))) as offered:
        async for track in offered:
            uris += [track.uri] * (track.uri not in uris)
            if len(uris) == MOST_TRACKS:
                break
    if not uris:
        raise NotFoundOrForbidden(f"Nothing {like} was found. {' '.join(strategy.notes)}".rstrip())
    note = " ".join(strategy.notes) or "These are a music source's suggestions."
    return Choice(uris, f"{counted(len(uris), 'track')} {like}", note=note)


async def _can_mix(reader: Reader, track: MediaRecord) -> bool:
    """Without similar tracks, MA's mix fails or repeats its seed, and leaves shuffle locked."""
    providers = reader.providers().values()
    has_mixes = any(each.domain == _MIXES and each.available for each in providers)
    return has_mixes and bool(await get_similar_tracks(reader, track, allow_lookup=True))


async def _opened(reader: Reader, outline: MediaRecord) -> MediaRecord | None:
    with suppress(ExecutionFailed):
        return await item_at(reader, outline.uri)
    return None


async def _artist_or_podcast(reader: Reader, request: Request) -> MediaRecord:
    if request.media_type in _PODCASTS:
        return await _one_of(reader, request, ("podcast",))
    if request.artist:
        return await _one_of(reader, Request(request.artist, source=request.source), ("artist",))
    kinds = ("artist",) if request.media_type else ("artist", "podcast")
    return await _one_of(reader, request, kinds)


async def _one_of(reader: Reader, request: Request, kinds: tuple[str, ...]) -> MediaRecord:
    if spoken.is_uri(request.query):
        return (await resolve(reader, request)).item or MediaRecord({})
    finder, name = Finder(reader, request.source), request.query or request.artist
    verdict = await finder.find(spoken.readings(Wanted(name, kinds=kinds)))
    if verdict.item is None:
        raise failure(finder, verdict, f"the {' or '.join(kinds)} {quoted(name)}")
    return verdict.item


async def _of_the_library(reader: Reader, request: Request, is_newest: bool) -> Choice:
    if request.media_type not in (None, "album") or not is_newest or request.genre:
        raise InvalidArguments("Give the artist or the podcast as query.")
    filters = sort_by("timestamp_added", "desc") | {"provider": instances(reader, request.source)}
    if not (latest := await Listing(reader, "album", filters).page(0, 1)):
        raise NotFoundOrForbidden("The library has no albums.")
    return replace(_choice(latest[0]), note="This album was added last.")


async def _albums(reader: Reader, artist: MediaRecord) -> list[MediaRecord]:
    if artist.media_type != "artist":
        raise InvalidArguments("Give the artist or the podcast as query.")
    return [
        each
        for each in await reader.records.contents(artist.ref, "album") or ()
        if each.is_available
    ]


def _studio(albums: list[MediaRecord]) -> list[MediaRecord]:
    """Singles, compilations and live albums count only if there is nothing else."""

    def is_studio(album: MediaRecord) -> bool:
        kind = album.album_type
        is_other = kind in ("single", "ep", "compilation")
        return not (is_other or recordings_on(album.name, album.version, kind))

    return [*filter(is_studio, albums)] or albums


def _of_year(albums: list[MediaRecord], year: int) -> Choice:
    fitting = _studio([each for each in albums if each.year == year])
    fitting.sort(key=lambda each: (title_of(each.name).disc or 0, not each.in_library, each.name))
    works = [key(title_of(each.name).text) for each in fitting]
    discs = {
        title_of(each.name).disc: each.uri
        for each, work in reversed([*zip(fitting, works, strict=True)])
        if work == works[0] and title_of(each.name).disc
    }
    note = f"It is from {year}." + " Another album is too." * (len(set(works)) > 1)
    choice = replace(_choice(fitting[0]), note=note)
    is_split = len(discs) > 1 and title_of(fitting[0].name).disc
    return replace(choice, uris=[*reversed(discs.values())]) if is_split else choice


def _choice(item: MediaRecord) -> Choice:
    return Choice([item.uri], items.phrase(item), item)
