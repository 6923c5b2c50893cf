"""`assistant/library_profile`."""

from collections import Counter
from collections.abc import AsyncIterator

from ...gate.own import Reader, own_report
from ...host.interface import Json, MediaRecord
from ...policy.capabilities import Capability
from .items import present
from .library import PAGE, Listing, all_genres, sort_by
from .matching import KINDS

MOST_SAMPLED = 2000
_TOP = 10
_MOST_OTHER_GENRES = 40


@own_report("assistant/library_profile", Capability.QUERY_LIBRARY, scope="library.read")
async def library_profile(reader: Reader) -> Json:
    """Summarise the library: its sizes, and its top genres, artists and decades.

    Read it before choosing music, to know what there is to draw on. Figures count tracks.
    """
    sizes = {f"{kind}s": await reader.read(f"music/{kind}s/count") for kind in KINDS}
    genres: Counter[str] = Counter()
    artists: Counter[str] = Counter()
    decades: Counter[str] = Counter()
    seen = 0
    async for page in _sample(reader, sizes["tracks"]):
        seen += len(page)
        for track in page:
            genres.update(track.genres)
            artists.update(track.makers[:1])
            decades.update([f"{year // 10 * 10}s"] if (year := track.year) else [])
    is_sample = sizes["tracks"] > MOST_SAMPLED
    scale = sizes["tracks"] / seen if is_sample and seen else 1
    top_genres = _ranked(genres, scale, _TOP)
    listed = {each["name"] for each in top_genres}
    others = [each.name for each in await all_genres(reader) if each.name not in listed]
    favourites = Listing(reader, "track", {"favorite": True})
    sources = [each for each in reader.providers().values() if each.type == "music"]
    return sizes | present(
        favorite_tracks=await favourites.first_where(lambda _: False),
        top_genres=top_genres,
        other_genres=others[:_MOST_OTHER_GENRES],
        genres_not_listed=max(0, len(others) - _MOST_OTHER_GENRES) or None,
        top_artists=_ranked(artists, scale, _TOP),
        most_played_artists=await _most_played_artists(reader),
        decades=_ranked(decades, scale, None),
        sources=[each.name for each in sources if each.available and each.domain != "builtin"],
        note=f"Genres, artists and decades are estimated from {seen:,} tracks." * is_sample,
    )


async def _sample(reader: Reader, size: int) -> AsyncIterator[list[MediaRecord]]:
    """Yield every track, or pages spread evenly over the titles, which says nothing of genre."""
    listing = Listing(reader, "track", sort_by("sort_name"))
    rows = PAGE if size <= MOST_SAMPLED else 100
    for offset in range(0, size, max(rows, -(-size * rows // MOST_SAMPLED))):
        yield await listing.page(offset, rows)


async def _most_played_artists(reader: Reader) -> list[str]:
    tracks = await Listing(reader, "track", sort_by("play_count", "desc")).page(0, 100)
    played = [track for track in tracks if track.last_played]
    return list(dict.fromkeys(name for track in played for name in track.makers[:1]))[:_TOP]


def _ranked(counts: Counter[str], scale: float, most: int | None) -> list[Json]:
    return [
        {"name": name, "tracks": round(count * scale)} for name, count in counts.most_common(most)
    ]
