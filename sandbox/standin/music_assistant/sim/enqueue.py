"""`player_queues/play_media`: where the resolved items go in a queue."""

from typing import Any

from music_assistant_models.auth import Scope
from music_assistant_models.enums import (
    PlaybackState,
    QueueOption,
    RepeatMode,
    SortDirection,
    SortField,
)
from music_assistant_models.errors import InvalidDataError, MediaNotFoundError, MusicAssistantError
from music_assistant_models.media_items import (
    AudioSource,
    ItemMapping,
    MediaItemType,
    PlayableMediaItemType,
)
from music_assistant_models.queue_item import QueueItem, QueueItemOrigin

from . import live
from .api import Command
from .autoplay import build_queue_items
from .library import get_user_id
from .listing import select_page
from .media_resolver import MIX_PROVIDER, MediaResolver, rotate_to_start
from .playlists import SORT_FIELDS
from .queue_data import QueueData
from .queues import PlayerQueuesController

_CONTAINERS = ("artist", "album", "playlist", "genre", "podcast")
_SOURCE_TYPES = ("artist", "album", "playlist", "podcast", "audiobook")
_ORDERED_TYPES = ("album", "audiobook", "podcast", "podcast_episode", "radio")
_SPOKEN_TYPES = ("audiobook", "podcast", "podcast_episode")
_STARTING_OPTIONS = (QueueOption.PLAY, QueueOption.REPLACE)
_ADDING_OPTIONS = (QueueOption.ADD, QueueOption.NEXT)


class Enqueue:
    """Serves the one command that fills a queue."""

    def __init__(self, queues: PlayerQueuesController) -> None:
        self._queues = queues
        self._mass = queues.mass

    @Command("player_queues/play_media", Scope.QUEUES_CONTROL, user=True, ignores={"sort_by": str})
    async def play_media(
        self,
        queue_id: str,
        media: MediaItemType | ItemMapping | str | list[MediaItemType | ItemMapping | str],
        option: QueueOption | None = None,
        radio_mode: bool = False,
        start_item: PlayableMediaItemType | str | None = None,
        start_from_beginning: bool = False,
        shuffle: bool | None = None,
        sort_field: SortField | None = None,
        sort_direction: SortDirection | None = None,
        start_position: float | None = None,
    ) -> None:
        """Play tracks, albums, artists, playlists, stations or other media, or add them to a queue.

        :param media: An item or its URI, or a list of them. Unknown ones are skipped.
        :param option: Where the items go. By default they replace the queue, or a track plays now.
        :param radio_mode: Play similar tracks, starting from these items.
        :param start_item: The track of an album or playlist to begin with.
        :param shuffle: Turn shuffle on or off. An album that plays now turns it off by default.
        :param sort_field: The order of an album's or a playlist's tracks.
        :param start_position: Where to start a single audiobook or episode, in seconds.
        """
        data = self._queues.require(queue_id)
        self._mass.players.require(data.speaker.player_id)
        requested = await _get_items(
            data, media if isinstance(media, list) else [media], radio_mode
        )
        first = requested[0]
        if isinstance(first, AudioSource):
            live.select(self._mass, data.speaker.player_id, first)
            return
        position = 0 if start_position is None and start_from_beginning else start_position
        if position is not None and (requested[1:] or first.media_type not in _SPOKEN_TYPES):
            raise InvalidDataError("start_position needs a single audiobook, podcast or episode")
        option = option or self._get_default_option(data, first.media_type)
        data = self._select_target(data, option)
        keeps_order = first.media_type in _ORDERED_TYPES and option in _STARTING_OPTIONS
        _update_options(
            data, requested, option, False if shuffle is None and keeps_order else shuffle
        )
        is_shuffled = bool(shuffle) if option is QueueOption.NEXT else data.queue.shuffle_enabled
        start = start_item if start_item is None or isinstance(start_item, str) else start_item.uri

        items: list[QueueItem] = []
        for parent in requested:
            children = await MediaResolver(data.mass).expand_item(parent)
            if sort_field and parent.media_type in ("album", "playlist"):
                order: Any = {"sort_field": sort_field, "sort_direction": sort_direction}
                children = select_page(children, f"{SORT_FIELDS} track_number", limit=0, **order)
            if parent.media_type in _CONTAINERS:
                children = rotate_to_start(children, start, is_shuffled)
            new_items = await self._build_items(data, parent, children)
            plays_next = option is QueueOption.NEXT and parent.media_type == "track"
            for item in new_items if data.queue.is_dynamic and not plays_next else ():
                item.extra_attributes["mixed_in"] = True
            items += new_items
        if not items:
            raise MediaNotFoundError("No playable items found")
        if first.media_type == "audiobook" and start:
            position = next(c.start for c in first.metadata.chapters if c.position == int(start))
        index = _insert_items(data, items, option, is_shuffled, pinned_count=int(start is not None))
        if option in _STARTING_OPTIONS:
            await self._queues.playback.start_item(data, index, position)
        elif data.queue.current_index is None or data.queue.ended:
            data.select(index)

    def _get_default_option(self, data: QueueData, media_type: str) -> QueueOption:
        key = f"core/player_queues/values/default_enqueue_option_{media_type}"
        option = self._mass.config.get(key, "auto" if media_type == "track" else "replace")
        if option == "auto":
            option = "replace" if data.queue.state is PlaybackState.IDLE else "play"
        return QueueOption(option)

    def _select_target(self, data: QueueData, option: QueueOption) -> QueueData:
        """Return the queue to change. A group member that starts playback leaves its group."""
        player_id, config = data.speaker.player_id, self._mass.config
        if option in _STARTING_OPTIONS and config.get_player_value(
            player_id, "play_media_overrides_group"
        ):
            return data
        return self._queues.require(self._mass.players.leader(data.speaker).queue_id)

    async def _build_items(
        self, data: QueueData, parent: Any, children: list[Any]
    ) -> list[QueueItem]:
        """Return the rows for one requested item, and log a container as played."""
        music, is_mix = self._mass.music, getattr(parent, "is_dynamic", False)
        items = await build_queue_items(data, children, get_user_id() or None)
        if is_mix or parent.media_type in _CONTAINERS:
            origin = QueueItemOrigin(container=ItemMapping.from_item(parent))
            for item in items:
                item.origin = origin
        if items and not is_mix and parent.media_type in _CONTAINERS:
            await music.history.mark_item_played(parent, queue_id=data.speaker.player_id)
        if items and not is_mix and children[0].media_type == "track":
            data.autoplay_seeds.append(await music.library.resolve(children[0]))
        return items


async def _get_items(data: QueueData, media: list[Any], radio_mode: bool) -> list[Any]:
    """Return the records of `media`. An error is raised only if none is found."""
    items = []
    last_error: MusicAssistantError = MediaNotFoundError("No playable items found")
    for entry in media:
        uri = entry if isinstance(entry, str) else entry.uri
        try:
            items.append(
                await MediaResolver(data.mass).get_item(
                    f"{MIX_PROVIDER}://playlist/{uri}" if radio_mode else uri
                )
            )
        except MusicAssistantError as error:
            last_error = error
    if not items:
        raise last_error
    return items


def _update_options(
    data: QueueData, media: list[Any], option: QueueOption, shuffle: bool | None
) -> None:
    """Set shuffle and the sources. As in MA, they stay if nothing turns out to be playable."""
    queue = data.queue
    if queue.ended and option is not QueueOption.ADD:
        data.clear()
    if option not in _ADDING_OPTIONS:
        queue.shuffle_enabled &= not queue.is_dynamic
        queue.is_dynamic, queue.sources, data.autoplay_seeds = False, [], []
        data.userid = get_user_id() or None
    if shuffle is not None and not queue.is_dynamic:
        queue.shuffle_enabled = shuffle
    mixes = [item for item in media if getattr(item, "is_dynamic", False)]
    sources = [item for item in media if item.media_type in _SOURCE_TYPES or item in mixes]
    queue.sources = list(dict.fromkeys([*queue.sources, *map(ItemMapping.from_item, sources)]))
    if mixes:
        queue.is_dynamic = queue.shuffle_enabled = True
        queue.repeat_mode = RepeatMode.OFF


def _insert_items(
    data: QueueData,
    items: list[QueueItem],
    option: QueueOption,
    is_shuffled: bool,
    pinned_count: int,
) -> int:
    """Insert `items` as `option` says, and return the index of the first."""
    queue, start = data.queue, len(data.items) if data.queue.ended else data.next_free_index
    end = len(data.items) if option is QueueOption.REPLACE_NEXT else start
    if option is QueueOption.REPLACE:
        start, end, queue.index_in_buffer = 0, len(data.items), None
    elif option is QueueOption.ADD:
        # With shuffle, the upcoming rows but the very next are shuffled with the new ones.
        end = data.find_autoplay_index()
        start = min(start + (queue.state is not PlaybackState.IDLE), end) if is_shuffled else end
        items = items + data.items[start:end]
    if is_shuffled:
        rest = items[pinned_count:]
        items = items[:pinned_count] + data.rng.sample(rest, len(rest))
    data.set_items(data.items[:start] + items + data.items[end:])
    return start
