"""Which things a command changes, and whether they could be put back."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import cast

from ...errors import GatewayError
from ...gate.own import Change, Created, Reader
from ...host.interface import Json, PlaylistAccess
from ...pace import pace
from ...specs.families.library import SPOKEN_TYPES
from ...specs.handovers import get_handovers
from ...specs.lookup import spec_of
from ...specs.spec import InGroup, UndoKind
from . import media
from .favourites import Favourite, playing_uri
from .names import Name
from .playlist_access import Sharing
from .playlists import Playlist
from .progress import Progress
from .queues import Queue
from .snapshot import Snapshot
from .speakers import Groups, Volumes, with_their_groups
from .timers import SleepTimer

# The snapshots of one call so far, so that its steps look at each thing once.
type Taken = dict[tuple[object, str], Snapshot | None]
type Found = list[Snapshot] | None


async def snapshots_for(reader: Reader, change: Change, taken: Taken) -> Found:
    """Look at what a change is about to alter; None if it could not be taken back."""
    if (kind := spec_of(change.command).undo) is None:
        return None
    if any(isinstance(value, Created) for value in change.arguments.values()):
        return []  # Undoing the item's creation undoes this step too.
    try:
        return await _LOOKS[kind](_Look(reader, change, taken))
    except GatewayError:
        return None


class _Look:
    """One change, and a method for each kind."""

    def __init__(self, reader: Reader, change: Change, taken: Taken) -> None:
        self._reader = reader
        self._spec = spec_of(change.command)
        self._given = change.arguments
        self._taken = taken
        self._acting_user_id = change.acting_user_id

    async def queue(self) -> Found:
        return await self._queues(self._given["queue_id"])

    async def transfer(self) -> Found:
        source, target = self._given["source_queue_id"], self._given["target_queue_id"]
        queues = await self._queues(source, target)
        if queues is None or not self._reader.players()[target].leader:
            return queues
        # MA breaks up the group that the target follows.
        return [*queues, Groups.take(self._reader, with_their_groups(self._reader, [target]))]

    async def new_playlist(self) -> Found:
        return [await self._once(Playlist.absent, self._given["name"])]

    async def playlist_edit(self) -> Found:
        playlist = await self._playlist(self._given["db_playlist_id"])
        return [playlist] if playlist else None

    async def playlist_deletion(self) -> Found:
        if self._given.get("media_type", "playlist") != "playlist":
            return None
        playlist = await self._playlist(
            self._given.get("library_item_id") or self._given["item_id"]
        )
        return [playlist] if playlist and playlist.builtin_id else None

    async def playlist_access(self) -> Found:
        if not PlaylistAccess.from_json(self._given).allows(self._reader.caller.user):
            return None  # The playlist is hidden from the caller afterwards.
        sharing = await self._once(Sharing.take, str(self._given["item_id"]))
        return [sharing] if sharing.access else None

    async def favourite(self) -> Found:
        if self._acting_user_id:
            return None  # Marks are per user, and the journal reads only the caller's.
        given = self._given
        if "player_id" in given:
            uri = await playing_uri(self._reader, given["player_id"])
        elif "library_item_id" in given:
            uri = f"library://{given['media_type']}/{given['library_item_id']}"
        else:
            uri = given["item"] if isinstance(given["item"], str) else given["item"]["uri"]
        return [await self._once(Favourite.take, uri)] if media.uri_of({"uri": uri}) else None

    async def progress(self) -> Found:
        given = self._given
        item = given["media_item"]
        uri = media.uri_of({"uri": item} if isinstance(item, str) else item)
        if uri.partition("://")[2].partition("/")[0] not in SPOKEN_TYPES:
            return None
        finished = self._spec.undo is UndoKind.PLAYED and given.get("fully_played", True)
        progress = await self._once(Progress.take, uri)
        return [progress.before_mark(finished=finished, seconds=given.get("seconds_played") or 0)]

    async def rename(self) -> Found:
        media_type = self._spec.item_type
        name = await self._once(Name.take, f"library://{media_type}/{self._given['item_id']}")
        update = self._given["update"]
        is_same = (update.get("name"), update.get("sort_name")) == (name.name, name.sort_name)
        return None if is_same else [name]

    async def volume(self) -> Found:
        player = self._reader.players()[self._given["player_id"]]
        ids = [player.id]
        if player.is_group or self._spec.in_group is InGroup.ALL:
            ids = with_their_groups(self._reader, ids)
        return [Volumes.take(self._reader, ids)]

    async def grouping(self) -> Found:
        values = (each if isinstance(each, list) else [each] for each in self._given.values())
        everyone = self._reader.players()
        named = [each for value in values for each in value if each in everyone]
        # A speaker that seems to be in no group may follow a leader that the user cannot see.
        seems_alone = any(not (everyone[each].leader or everyone[each].members) for each in named)
        leaves = self._spec.in_group is InGroup.LEAVES
        if leaves and seems_alone and self._reader.reach.players is not None:
            return None
        # MA chooses the member that gets a leader's queue. The journal keeps those that changed.
        handovers = get_handovers(everyone, self._given).items()
        if "powered" in self._given and not handovers:
            return None  # No snapshot holds the power state itself.
        queue_ids = [each for leader, members in handovers for each in (leader, *members)]
        if (queues := await self._queues(*queue_ids)) is None:
            return None
        return [*queues, Groups.take(self._reader, with_their_groups(self._reader, named))]

    async def sleep_timer(self) -> Found:
        return [await self._once(SleepTimer.take, self._given["player_id"])]

    async def _queues(self, *queue_ids: str) -> Found:
        await pace()  # This runs once for each row that a plan removes.
        queues = [await self._once(Queue.take, each) for each in queue_ids]
        if self._acting_user_id:
            queues = [replace(queue, acting_user_id=self._acting_user_id) for queue in queues]
        return [*queues] if all(queue.is_whole for queue in queues) else None

    async def _playlist(self, playlist_id: Json) -> Playlist | None:
        playlist = await self._once(Playlist.take, str(playlist_id))
        is_covered = playlist and playlist.editable and len(playlist.uris) <= media.MOST_ROWS
        return playlist if is_covered else None

    async def _once[T: Snapshot | None](
        self, take: Callable[[Reader, str], Awaitable[T]], name: str
    ) -> T:
        if (take, name) not in self._taken:
            self._taken[take, name] = await take(self._reader, name)
        return cast("T", self._taken[take, name])


_LOOKS = {
    UndoKind.QUEUE: _Look.queue,
    UndoKind.TRANSFER: _Look.transfer,
    UndoKind.NEW_PLAYLIST: _Look.new_playlist,
    UndoKind.PLAYLIST_ADDITION: _Look.playlist_edit,
    UndoKind.PLAYLIST_EDIT: _Look.playlist_edit,
    UndoKind.PLAYLIST_DELETION: _Look.playlist_deletion,
    UndoKind.PLAYLIST_ACCESS: _Look.playlist_access,
    UndoKind.FAVOURITE: _Look.favourite,
    UndoKind.PLAYED: _Look.progress,
    UndoKind.UNPLAYED: _Look.progress,
    UndoKind.NAME: _Look.rename,
    UndoKind.VOLUME: _Look.volume,
    UndoKind.GROUPING: _Look.grouping,
    UndoKind.SLEEP_TIMER: _Look.sleep_timer,
}
