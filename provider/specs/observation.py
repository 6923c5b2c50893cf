"""One look at a player, and how a spec says what its command should bring about."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal

from ..host.interface import Json, MediaRef, Player, PlayerRecord, QueueRecord
from .speakers import leader_of, playing_together

# AirPlay and Cast speakers take seconds to connect. Home Assistant gives a call ten.
SLOW_START = 1.75


@dataclass(frozen=True, slots=True)
class Observation:
    """The player that a command is about, and all else that shows the command's effect."""

    player: Player
    players: Mapping[str, Player]
    record: PlayerRecord | None  # read for the commands that need it, and if there is no queue
    queue: QueueRecord | None  # None while another source plays
    rows: list[str]  # the queue's row ids, for the commands that need them
    time: float  # in epoch seconds

    @property
    def head(self) -> Player:
        """The player that decides what this one plays."""
        return leader_of(self.players, self.player)

    @property
    def speakers(self) -> list[Player]:
        """Those that sound when it plays."""
        return playing_together(self.players, self.player)

    @property
    def playing(self) -> bool:
        """Whether it plays, by itself or through its leader."""
        return self.head.state == "playing"

    @property
    def item(self) -> str | None:
        """The id of the queue's current row, or the title that another source plays."""
        if self.queue is None:
            return self.record.heard.title if self.record else None
        return current.id if (current := self.queue.current) else None

    @property
    def index(self) -> int | None:
        """The index of the queue's current row."""
        return self.queue.current_index if self.queue else None

    @property
    def queue_size(self) -> int:
        """How many rows the queue has; 0 if there is no queue."""
        return self.queue.size if self.queue else 0

    @property
    def queue_plays(self) -> bool:
        """Whether the queue says that it plays, which may trail the speaker."""
        return self.queue is not None and self.queue.state == "playing"

    @property
    def is_transitioning(self) -> bool:
        """Whether the queue shows a row that MA has not yet sent to the player."""
        return self.head.is_transitioning

    @property
    def source_id(self) -> str | None:
        """The player's active source, if its record was read."""
        return self.record.source_id if self.record else None

    @property
    def group_volume(self) -> int:
        """The level that group commands act on."""
        return self.head.group_volume or self.head.volume or 0

    @property
    def trailing(self) -> set[tuple[str, bool]]:
        """MA's copies that have yet to follow the speaker, each with what it says of playing."""
        copies = {(each.id, each.state == "playing") for each in self.speakers}
        if self.item and self.queue and self.queue.id == self.head.queue_id:
            copies.add(("queue", self.queue_plays))
        return {each for each in copies if each[1] != self.playing}

    def position(self, at: float) -> tuple[float, float] | None:
        """Return the position last reported, and the one that it would have reached by then."""
        source = self.queue or self.record
        if source is None or (last := source.reported_position) is None:
            return None
        since = at - (last.reported_at or self.time)
        return last.seconds, last.seconds + max(0, since) * last.speed * self.playing

    def follows(self, player_id: str) -> bool:
        """Say whether another player is in this player's group."""
        other = self.players.get(player_id)
        heads = (self.player.id, self.player.leader or self.player.id)
        return player_id in self.player.members or (other is not None and other.leader in heads)


@dataclass(frozen=True, slots=True)
class Expectation:
    """How to tell that a command took effect.

    :param is_met: Takes the arguments, and the observations before and now.
    :param wait: How long that may take, as a multiple of the usual. MA edits a queue at once.
    :param adds_up: Sent twice, it happens twice.
    :param plays: MA starts playback afterwards, in its own time.
    :param reads_rows: It needs the queue's row ids.
    :param reads_record: It needs the player's record.
    :param is_ready: A precondition that MA reaches by itself. The command waits for it, up to a
        timeout.
    :param refusal: Says beforehand why the command must not be sent, if there is a reason.
    :param refine: Gives the expectation of one call, from its arguments and its items.
    :param if_unmet: Why MA ignores it, where there is only one cause.
    :param aspect: What a failure reports of each speaker.
    :param queue_fact: What a failure reports of the queue, from the observations before and now.
    """

    is_met: Callable[[Json, Observation, Observation], bool]
    wait: float = 1
    adds_up: bool = False
    plays: bool = False
    reads_rows: bool = False
    reads_record: bool = False
    is_ready: Callable[[Observation], bool] | None = None
    refusal: Callable[[Observation], str | None] | None = None
    refine: Callable[[Json, list[MediaRef]], Expectation] | None = None
    if_unmet: str = ""
    aspect: Literal["playback", "group", "mute", "volume"] = "playback"
    queue_fact: Callable[[Observation, Observation], str] | None = None


def new_rows(before: Observation, now: Observation) -> int:
    """Count the rows that the queue has gained."""
    return len(set(now.rows) - set(before.rows))
