"""Changing a queue's rows and options. Rows up to the buffered one are out of reach."""

from music_assistant_models.auth import Scope
from music_assistant_models.background_task import BackgroundTask
from music_assistant_models.enums import PlaybackState, RepeatMode
from music_assistant_models.errors import (
    InvalidCommand,
    QueueEmpty,
)

from .api import Command
from .autoplay import remove_autoplay_items, schedule_autoplay
from .grouping import Grouping
from .playback import control
from .queue_data import QueueData
from .queues import PlayerQueuesController

CONTROL = Scope.QUEUES_CONTROL


class QueueEdits:
    """Serves the edits."""

    def __init__(self, queues: PlayerQueuesController) -> None:
        self._queues = queues
        self._mass = queues.mass

    @control("shuffle")
    async def set_shuffle(self, queue_id: str, shuffle_enabled: bool) -> None:
        """Turn shuffle on or off, which reorders the items still to come."""
        data = self._queues.require(queue_id)
        if data.queue.shuffle_enabled == shuffle_enabled:
            return
        _check_static(data, "shuffle")
        data.queue.shuffle_enabled = shuffle_enabled
        start, end = data.next_free_index, data.find_autoplay_index()
        upcoming = sorted(data.items[start:end], key=lambda item: item.sort_index)
        if shuffle_enabled:
            for index, item in enumerate(data.items):
                item.sort_index = index - len(data.items)  # below that of any later addition
            data.rng.shuffle(upcoming)
        data.set_items(data.items[:start] + upcoming + data.items[end:])

    @control("repeat")
    async def set_repeat(self, queue_id: str, repeat_mode: RepeatMode) -> None:
        """Repeat one item, the whole queue, or nothing."""
        data = self._queues.require(queue_id)
        if data.queue.repeat_mode is not repeat_mode:
            _check_static(data, "repeat")
            data.queue.repeat_mode = repeat_mode
            remove_autoplay_items(data)
            schedule_autoplay(data)

    @Command("player_queues/autoplay", CONTROL, user=True)
    def set_autoplay(self, queue_id: str, autoplay_enabled: bool) -> None:
        """Choose whether similar music follows when a queue runs out."""
        data = self._queues.require(queue_id)
        if autoplay_enabled and data.queue.repeat_mode is not RepeatMode.OFF:
            raise InvalidCommand("Autoplay needs repeat to be off")
        data.autoplay_requested = autoplay_enabled
        data.signal()
        (schedule_autoplay if autoplay_enabled else remove_autoplay_items)(data)

    @control("move_item")
    def move_item(self, queue_id: str, queue_item_id: str, pos_shift: int = 1) -> None:
        """Move an item up or down a queue. A move out of range does nothing.

        :param pos_shift: How many places down; negative for up, and 0 to play it next.
        """
        data = self._queues.require(queue_id)
        index = data.find_editable_index(queue_item_id)
        target = index + pos_shift if pos_shift else data.next_free_index
        if data.next_free_index <= target <= len(data.items):
            _move_item(data, index, target)

    @control("move_item_end")
    def move_item_end(self, queue_id: str, queue_item_id: str) -> None:
        """Move an item to the end of a queue."""
        data = self._queues.require(queue_id)
        index, end = data.find_editable_index(queue_item_id), data.find_autoplay_index()
        _move_item(data, index, end - (index < end))

    @control("delete_item")
    def delete_item(self, queue_id: str, item_id_or_index: int | str) -> None:
        """Remove an item from a queue. One that is played or buffered is refused.

        :param item_id_or_index: The item's id in the queue, or its index counted from 0.
        """
        data = self._queues.require(queue_id)
        items = data.items.copy()
        del items[data.find_editable_index(item_id_or_index)]
        data.set_items(items)

    @control("clear")
    def clear(self, queue_id: str, skip_stop: bool = False) -> None:
        """Remove every item from a queue, and stop it."""
        data = self._queues.require(queue_id)
        if not skip_stop:
            data.halt(PlaybackState.IDLE)
        data.queue.shuffle_enabled = False
        data.clear()

    @control("transfer")
    async def transfer_queue(
        self, source_queue_id: str, target_queue_id: str, auto_play: bool | None = None
    ) -> None:
        """Move a queue and its position to another player, whose own queue is lost."""
        target, source = self._queues.require(target_queue_id), self._require_items(source_queue_id)
        if auto_play is None:
            auto_play = source.queue.state is PlaybackState.PLAYING
        players = self._mass.players
        if players.leader(target.speaker) is not target.speaker:
            await Grouping(players).ungroup(target.speaker.player_id)
        target.take_over(source)
        if auto_play:
            await self._queues.playback.resume_queue(target)

    @Command("player_queues/save_as_playlist", Scope.LIBRARY_WRITE, user=True)
    async def save_as_playlist(self, queue_id: str, name: str) -> BackgroundTask:
        """Save a queue's items as a new playlist."""
        uris = [item.uri for item in self._require_items(queue_id).items]
        playlist = await self._mass.music.playlists.create_playlist(name)
        return await self._mass.music.playlists.add_playlist_tracks(playlist.item_id, uris)

    def _require_items(self, queue_id: str) -> QueueData:
        data = self._queues.require(queue_id)
        if not data.items:
            raise QueueEmpty(f"Queue {data.queue.display_name} is empty")
        return data


def _check_static(data: QueueData, option: str) -> None:
    if data.queue.is_dynamic:
        raise InvalidCommand(f"The {option} of a dynamic queue cannot be changed")


def _move_item(data: QueueData, index: int, target: int) -> None:
    items = data.items.copy()
    items[index].added_by_autoplay = False
    items.insert(target, items.pop(index))
    data.set_items(items)
