"""Search until a request can be judged: in the name index, then on the streaming services."""

from collections.abc import AsyncIterator, Iterable, Sequence
from dataclasses import dataclass, field, replace

from ...errors import ExecutionFailed, ExecutionTimeout
from ...gate.own import Reader
from ...host.interface import Json, MediaRecord
from ...names.language import phrases
from ...names.suggestions import Suggestions
from ...names.titles import title_of, without_subtitle
from ...names.words import all_words
from ...pace import pace
from ...text.quoting import quoted, series
from .library import Listing, instances, library_item, sort_by
from .matching import Judge, Verdict, Wanted
from .spoken import DASH

# `music/search` silently leaves out a source that fails or takes 8 s.
_RETRY_ONCE = (
    "A streaming service that fails or is slow looks as if it had no match, so one retry may "
    "help; after that, try other words."
)
_INDEX_NOT_READY = (
    "The library's names are still being indexed, and until then only exact ones are certain to "
    "be found. Retrying in a minute may help."
)
_SECONDS_FOR_THE_INDEX = 10.0
_ROWS_WITHOUT_THE_INDEX = 250
_MOST_LOOSE = 3  # readings for which the whole index is searched
_MOST_SEARCHES = 3  # of the streaming services, for one request
_HAVE_ARTISTS = ("album", "track")  # MA searches these by "Artist - Title"
_HAVE_MAKERS = (*_HAVE_ARTISTS, "artist", "podcast", "audiobook")
_JUDGED_IN_FULL = ("podcast", "audiobook")  # an outline lacks their makers and progress
_BY = frozenset(word for phrase in phrases("by") for word in all_words(phrase))


@dataclass(slots=True)
class _Search:
    """How far one request has got."""

    judge: Judge
    verdict: Verdict = field(default_factory=Verdict)
    uris: set[str] = field(default_factory=set)


class Finder:
    """Finds items for one command, in the library first and then on the streaming services.

    :param sources_failed: A search of the services failed, so a miss proves nothing.
    :param asked_services: They were searched, so a miss may be a failure that MA hid.
    :param offline: The music sources that are switched on but cannot be searched now.
    :param lacked_index: The name index was not ready, so a miss proves nothing.
    """

    def __init__(self, reader: Reader, source: str | None = None) -> None:
        self._reader = reader
        self._source = source
        self._instances = instances(reader, source)
        self._records: dict[
            str, MediaRecord | None
        ] = {}  # as the gate gave them; None if it did not
        self.sources_failed = False
        self.asked_services = False
        self.lacked_index = False
        self.offline = [
            each.name
            for each in reader.providers().values()
            if each.type == "music" and each.enabled and not each.available
            if source in (None, each.id, each.domain)
        ]

    async def find(self, readings: Sequence[Wanted], *, exact_only: bool = False) -> Verdict:
        """Return the verdict on a request.

        :param exact_only: Ask only the library, and only for the names as they stand.
        """
        index = await self._reader.suggestions()
        search = _Search(Judge(readings, index.artists))
        await self._search_library(search, index, readings, exact_only)
        if not (search.verdict.is_exact or exact_only):
            async for rows in self._services(readings):
                if (await self._weigh(search, self._remembered(rows))).is_exact:
                    break
        return search.verdict if search.verdict.is_exact or not exact_only else Verdict()

    async def crediting(self, name: str) -> list[MediaRecord]:
        """Return outlines of albums and tracks that may credit a composer. Show none of them."""
        outlines = await (await self._reader.suggestions()).by_composer(name)
        return [each for each in MediaRecord.each(outlines) if each.is_on(self._source)]

    def advice(self) -> str:
        """Say whether it is worth asking again for what was not found."""
        down = series(map(quoted, self.offline))
        if self.lacked_index:
            return _INDEX_NOT_READY
        if self.asked_services:
            return _RETRY_ONCE + f" It may be on a source that is unavailable now: {down}." * bool(
                down
            )
        if down:
            return f"Retrying helps only if it is on a source that is unavailable now: {down}."
        return "Retrying the same words will not help."

    async def _search_library(
        self, search: _Search, index: Suggestions, readings: Sequence[Wanted], exact_only: bool
    ) -> None:
        was_built = index.is_built
        if not was_built and await self._search_listings(search, readings):
            return
        if await index.is_ready(0 if self.lacked_index else _SECONDS_FOR_THE_INDEX):
            verdict = await self._weigh_outlines(search, await index.as_said(readings))
            if not verdict.is_exact and await index.has_new_items(_SECONDS_FOR_THE_INDEX):
                await self._weigh_outlines(search, await index.as_said(readings))
            if not exact_only:
                await self._search_loosely(search, index, readings)
        if not index.is_built:
            self.lacked_index = True
            if was_built:
                await self._search_listings(search, readings)

    async def _search_loosely(
        self, search: _Search, index: Suggestions, readings: Sequence[Wanted]
    ) -> None:
        """Try ever looser searches, which cost more, until one is sure."""
        lone = [each for each in readings if not (each.artist or each.album)][:_MOST_LOOSE]
        credited = [each for each in readings if each.artist or each.album][:_MOST_LOOSE]
        for suggest, some in ((index.near, lone), (index.with_guessed_artists, lone)):
            if not (search.verdict.is_exact or search.verdict.is_sure):
                await self._weigh_outlines(search, await suggest(some))
        # The rest mostly finds candidates to offer.
        narrowest = sorted(credited, key=lambda each: len(each.kinds))[:1]
        if not (search.verdict.item or search.verdict.candidates):
            await self._weigh_outlines(search, await index.near(narrowest))
        if not (search.verdict.item or search.verdict.is_ambiguous or search.verdict.is_sure):
            await self._weigh_outlines(search, await index.inside(lone[:1]))

    async def _search_listings(self, search: _Search, readings: Sequence[Wanted]) -> bool:
        for wanted in readings:
            if (await self._weigh(search, await self._listed(wanted))).is_exact:
                return True
        return False

    async def _weigh_outlines(self, search: _Search, outlines: list[Json]) -> Verdict:
        return await self._weigh(search, MediaRecord.each(outlines))

    async def _weigh(self, search: _Search, rows: list[MediaRecord]) -> Verdict:
        """Judge anew with some more records or outlines."""
        new = [each for each in rows if each.uri not in search.uris]
        search.uris.update(each.uri for each in new)
        for each in new:
            row = await self._record(each) if each.media_type in _JUDGED_IN_FULL else each
            if row and row.is_on(self._source):
                search.judge.add(row)
            await pace()
        if new:
            search.verdict = await self._through_the_gate(search.judge)
        return search.verdict

    async def _through_the_gate(self, judge: Judge) -> Verdict:
        """Read what a verdict names as the caller. If some of it is not theirs, judge without."""
        while True:
            verdict = judge.verdict()
            read = {each.uri: await self._record(each) for each in verdict.named}
            records = tuple(filter(None, read.values()))
            if len(records) == len(read):
                break
            for uri in (uri for uri, record in read.items() if record is None):
                judge.drop(uri)
        if verdict.item is None:
            return replace(verdict, candidates=records)
        return replace(verdict, item=records[0], parts=records if verdict.parts else ())

    async def _record(self, outline: MediaRecord) -> MediaRecord | None:
        if outline.uri not in self._records:
            self._records[outline.uri] = await library_item(self._reader, outline)
        return self._records[outline.uri]

    def _remembered(self, rows: Iterable[MediaRecord]) -> list[MediaRecord]:
        records = {row.uri: row for row in rows}
        self._records |= records
        return list(records.values())

    async def _listed(self, wanted: Wanted) -> list[MediaRecord]:
        """Use MA's own search of the library, which finds only a name that is spelt right."""
        rows: list[MediaRecord] = []
        title, artist = without_subtitle(title_of(wanted.title).text), title_of(wanted.artist).text
        for kind in _kinds(wanted):
            search = f"{artist} - {title}" if artist and kind in _HAVE_ARTISTS else title
            filters = sort_by("name") | {"search": search, "provider": self._instances}
            rows += await Listing(self._reader, kind, filters).page(0, _ROWS_WITHOUT_THE_INDEX)
        return self._remembered(rows)

    async def _services(self, readings: Sequence[Wanted]) -> AsyncIterator[list[MediaRecord]]:
        providers = self._reader.providers().values()
        services = [each.id for each in providers if each.is_streaming and each.available]
        if not any(
            self._source in (None, each) or each in (self._instances or ()) for each in services
        ):
            return
        narrowing = {"providers": self._instances} if self._instances else {}
        asked: set[object] = set()
        for wanted in readings:
            title = title_of(wanted.title)
            text = " ".join((title_of(wanted.artist).text, DASH.sub(" ", title.text))).strip()
            # A service takes words in any order, so most readings are one search.
            signature = frozenset(all_words(text)) - _BY, len(wanted.kinds) == 1 and wanted.kinds
            if signature in asked or len(asked) == _MOST_SEARCHES:
                continue
            asked.add(signature)
            self.asked_services = True
            try:
                groups = await self._reader.read(
                    "music/search",
                    search_query=text,
                    media_types=_kinds(wanted),
                    limit=25 if self._source or len(wanted.kinds) == 1 else 10,
                    **narrowing,
                )
            except ExecutionFailed, ExecutionTimeout:
                self.sources_failed = True
                return
            yield MediaRecord.each(
                row for group in groups.values() if isinstance(group, list) for row in group
            )


def _kinds(wanted: Wanted) -> list[str]:
    possible = _HAVE_ARTISTS if wanted.album else _HAVE_MAKERS if wanted.artist else wanted.kinds
    return [kind for kind in wanted.kinds if kind in possible]
