"""`assistant/control`: pause, resume, stop and move about, in any set of rooms."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

from ...errors import ExecutionFailed, GatewayError, InvalidArguments
from ...gate.own import Proposal, Reader, Step, StepResult, own_planner
from ...host.interface import Json, Player, QueueItemRecord, QueueRecord
from ...names.titles import title_of
from ...names.words import key
from ...policy.capabilities import Capability
from ...policy.own_commands import Everyday
from ...specs.speakers import leader_of, led_by
from ...text.quoting import quoted
from . import rooms as room_state
from .grouping import Grouping
from .items import present
from .positions import (
    chapter_at,
    chapter_in,
    chapter_named,
    clock,
    parse_position,
    position_in,
)
from .room_sets import RoomPlan, Rooms, RoomSet, names, unique

type Transport = Literal[
    "pause", "resume", "stop", "next", "previous", "restart", "seek", "next_album"
]

_PREVIEWS = {
    "pause": "Pause {where}",
    "resume": "Resume {where}",
    "stop": "Stop {where}",
    "next": "Skip to what is next on {where}",
    "previous": "Go back to what came before on {where}",
    "restart": "Restart what is on {where}",
    "seek": "Jump {position} in what is on {where}",
    "next_album": "Skip to the next album on {where}",
}
_PAUSED_TOGETHER = 60  # seconds
_PAGE = 100
_MOST_SCANNED = 2000


@own_planner(
    "assistant/control",
    Capability.CONTROL_PLAYBACK,
    scope="queues.control",
    everyday=Everyday(
        "(action=pause|resume|stop|next|previous|restart|seek|next_album, player, position)",
        rank=-1,
    ),
)
async def control(
    reader: Reader, action: Transport, player: Rooms = None, position: str | int | None = None
) -> Proposal:
    """Pause, resume, stop, skip, go back, restart or seek, in one room, several or all.

    :param action: In a book, next, previous and restart go by chapter. stop takes a named room
        out of its group, and the others play on.
    :param player: A room, a list of rooms, or `all`. Default: what is playing, or was paused last.
    :param position: For seek: seconds or "1:30" to go there, "+30" or "-15" to jump by that much,
        or "chapter 3".
    """
    if action == "seek" and position is None:
        raise InvalidArguments('seek needs position, such as "1:30", "+30" or "-15".')
    chapter = chapter_in(position)
    seconds, is_relative = (0, False) if chapter else parse_position(position or 0)
    if action != "seek" and (seconds or chapter):
        raise InvalidArguments(f"position goes only with the action seek, not with {action}.")
    rooms = RoomSet.of(reader, player)
    plan, steps = RoomPlan(rooms), []
    heads = _to_resume(rooms) if action == "resume" else rooms.in_use
    if action == "stop":
        heads = unique([*heads, *(each for each in rooms.leaders if each.state == "paused")])
    parting = {head.id: out for head in heads if action == "stop" and (out := _part(rooms, head))}
    for head in heads:
        plan.show(head)
        deck = _Deck(reader.for_deciding(), head, await _queue_of(reader, head))
        try:
            if chapter:
                steps.append((head, deck.to_chapter(chapter)))
            elif head.id not in parting and (step := await deck.step(action, seconds, is_relative)):
                steps.append((head, step))
        except GatewayError as error:
            plan.refused[head.name] = error
    plan.add_at_once(steps)
    for head_id, leaving in parting.items():
        (await Grouping.read(reader, plan)).take_out(rooms.players[head_id], leaving)
    if not (plan.steps or plan.refused):
        plan.notes.append("Nothing had to change.")
    where = f"by {seconds} seconds" if is_relative else f"to {clock(seconds)}"
    if chapter:
        where = f"to {quoted(position)}"
    named = f"{rooms.phrase} alone" if parting else plan.where(reader)
    preview = _PREVIEWS[action].format(where=named, position=where)
    is_heard = action not in ("pause", "stop")
    return Proposal(preview, partial(_report, plan, heads * is_heard), plan.steps)


def _to_resume(rooms: RoomSet) -> list[Player]:
    """Return what was last heard in each room, which may be a permanent group's music."""
    groups = [each for each in rooms.players.values() if each.is_group and each.paused_at]

    def last_heard(head: Player) -> Player:
        held_by = [each for each in groups if head.id in each.members and head.state == "idle"]
        return max([head, *held_by], key=lambda each: each.paused_at or 0)

    heads = unique(map(last_heard, rooms.leaders))
    if not rooms.is_all:
        return heads
    # Not last night's music in a bedroom.
    times = [each.paused_at for each in heads if each.paused_at is not None]
    if not times and all(each.state != "playing" for each in heads):
        raise InvalidArguments("No room has been paused. Name one, or call assistant/play.")
    since = max(times, default=0) - _PAUSED_TOGETHER
    return [each for each in heads if each.paused_at is not None and each.paused_at >= since]


def _part(rooms: RoomSet, head: Player) -> list[Player]:
    """Return the rooms to take out of a playing group; none if all of it is to stop."""
    members = led_by(rooms.players, head)
    leaving = [each for each in members if each in rooms.speakers]
    is_part = head.state == "playing" and not rooms.is_all and len(leaving) < len(members)
    return leaving if is_part else []


async def _queue_of(reader: Reader, head: Player) -> QueueRecord | None:
    return await room_state.queue_of(reader.for_deciding(), head)


@dataclass(frozen=True, slots=True)
class _Deck:
    """What one leader plays. Another source has no queue, and gets MA's plain commands."""

    reader: Reader
    head: Player
    queue: QueueRecord | None

    async def step(self, action: Transport, seconds: int, is_relative: bool) -> Step | None:
        """Return the step for an action; None if it is so already."""
        state = self.head.state
        if action in ("pause", "stop"):
            is_done = state == "idle" or (state, action) == ("paused", "pause")
            return None if is_done else self._plain(action)
        if state == "idle" and not (self.queue and self.queue.size):
            raise InvalidArguments(
                f"{names([self.head])} has nothing to {'resume' if action == 'resume' else 'play'}"
                ". Start something with assistant/play."
            )
        if action == "resume":
            return None if state == "playing" else self._plain("play")
        if action == "seek":
            return self._jump(seconds) if is_relative else self._seek(seconds)
        if action == "next_album":
            return await self._next_album()
        return self._by_chapter(action) or await self._by_row(action)

    def to_chapter(self, given: str) -> Step:
        """Return the step to the start of a chapter of the current item."""
        chapters = media.chapters if self.queue and (media := self.queue.current_media) else []
        of = f"what is on {names([self.head])}"
        return self._seek(chapter_named(chapters, given, of).start)

    def _by_chapter(self, action: Transport) -> Step | None:
        if not (self.queue and (media := self.queue.current_media)):
            return None
        if media.media_type != "audiobook" or not (chapter := chapter_at(self.queue)):
            return None
        number = max(1, chapter.number + {"next": 1, "previous": -1}.get(action, 0))
        if number <= len(media.chapters):
            return self._seek(media.chapters[number - 1].start)
        if (self.queue.current_index or 0) + 1 >= self.queue.size:
            raise ExecutionFailed("This is the last chapter, so nothing was changed.")
        return None

    async def _by_row(self, action: Transport) -> Step:
        if action == "next" or (action == "previous" and self.queue is None):
            return self._plain(action)
        # MA's own `previous` only restarts a track that has played for five seconds.
        if action == "previous" and self.queue:
            earlier = await room_state.preceding(self.reader, self.queue)
            if earlier:
                return self._play_row(earlier)
        return self._seek(0)

    def _seek(self, seconds: float) -> Step:
        row = self.queue.current if self.queue else None
        if row and not row.duration:
            raise ExecutionFailed(f"{names([self.head])} plays a live stream, which cannot jump.")
        if row and row.duration and seconds >= row.duration:
            raise InvalidArguments(
                "That is past the end of what is playing. To leave it, use next."
            )
        return Step(
            "players/cmd/seek", {"player_id": self.head.id, "position": max(0, int(seconds))}
        )

    def _jump(self, seconds: int) -> Step:
        if self.queue is None:
            raise ExecutionFailed(
                f"{names([self.head])} plays another source, which takes only a position to go to."
            )
        goal = position_in(self.queue) + seconds
        absolute = self._seek(goal)
        # A position that moves on would not be the one that a person has agreed to.
        if goal < 1 or self.queue.state != "playing":
            return absolute
        return Step("player_queues/skip", {"queue_id": self.queue.id, "seconds": seconds})

    async def _next_album(self) -> Step:
        if queue := self.queue:
            start, album = (queue.current_index or 0) + 1, _album_of(queue.current)
            for offset in range(start, min(queue.size, start + _MOST_SCANNED), _PAGE):
                for row in await self.reader.records.queue_items(queue.id, offset, _PAGE):
                    if row.available and _album_of(row) != album:
                        return self._play_row(row)
        raise ExecutionFailed(
            f"No other album follows in the queue of {names([self.head])}, so nothing was changed. "
            "Name one to assistant/play."
        )

    def _play_row(self, row: QueueItemRecord) -> Step:
        return Step("player_queues/play_index", {"queue_id": self.head.id, "index": row.id})

    def _plain(self, command: str) -> Step:
        return Step(f"players/cmd/{command}", {"player_id": self.head.id})


def _album_of(row: QueueItemRecord | None) -> tuple[str, str]:
    """The discs of one album may be albums of their own, which differ in name but not in artist."""
    media = row.media if row else None
    if not (media and (album := media.parent)):
        return "", row.id if row else ""
    title = title_of(album.name)
    return key(title.text), "" if title.disc else album.uri


async def _report(
    plan: RoomPlan, heard: list[Player], reader: Reader, results: Sequence[StepResult]
) -> Json:
    reply, players = await plan.report(reader, results), reader.players()
    playing = {}
    for head in filter(None, (players.get(each.id) for each in heard)):
        if queue := await room_state.queue_of(reader, leader_of(players, head)):
            playing[head.name] = room_state.in_short(queue)
    if len(heard) == 1:
        return reply | next(iter(playing.values()), {})
    return reply | present(
        now_playing={name: each.get("now_playing") for name, each in playing.items()}
    )
