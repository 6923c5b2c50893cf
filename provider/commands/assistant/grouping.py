"""The steps that make rooms play together, and that take some out while the others play on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Self

from ...errors import ExecutionFailed
from ...gate.own import Reader, Step
from ...host.interface import Player, PlayerRecord
from ...specs.families.players import POWER
from ...specs.speakers import leader_of, led_by, playing_together
from ..readiness import may_join
from .room_sets import RoomPlan, names, unique


@dataclass(frozen=True, slots=True)
class Grouping:
    """Adds steps that change who plays with whom to a plan."""

    plan: RoomPlan
    records: Mapping[str, PlayerRecord]

    @classmethod
    async def read(cls, reader: Reader, plan: RoomPlan) -> Self:
        """Read what each player can do."""
        records = await reader.for_deciding().records.players()
        return cls(plan, {each.id: each for each in records})

    def gather(self, speakers: list[Player], first: Player | None = None) -> list[Player]:
        """Group just these speakers, and return the leaders: one, unless MA cannot join them all.

        :param first: The one that must lead, because its music goes on.
        """
        wanted, heads = _ids(speakers), unique(map(self._head, speakers))
        groups = [each for each in self._players.values() if each.is_group and each.available]
        for ready in [first] if first else [*heads, *groups]:
            if _ids(led_by(self._players, ready)) == wanted:
                return [ready]
        sets = self._sets(speakers, first)
        for head in heads:
            if head.is_group:
                self._release(head)
                continue
            kept = _ids(next((each for each in sets if each[0].id == head.id), []))
            followers = [each for each in led_by(self._players, head) if each.id != head.id]
            leaving = [
                each
                for each in followers
                if each.id not in kept and (head.id in wanted or each.id in wanted)
            ]
            self._set_members(head, "player_ids_to_remove", leaving)
            self.plan.shown += leaving
        for leader, *members in sets:
            joining = [each for each in members if self._head(each).id != leader.id]
            self._set_members(leader, "player_ids_to_add", joining, optional=True)
        return [each[0] for each in sets]

    def take_out(self, head: Player, leaving: list[Player]) -> None:
        """Remove `leaving` from a group. If the leader leaves, its queue moves to another room."""
        if head in leaving and head.queue_id is None:
            raise ExecutionFailed(
                f"{names([head])} plays another source for its group, which cannot be moved to "
                "another room. Nothing was done. Mute the room, or stop all of the group's rooms."
            )
        if not head.is_group or all(self._can_leave(each, head) for each in leaving):
            # The leader goes last, so that MA hands its queue to a room that stays.
            for each in sorted(leaving, key=lambda each: each.id == head.id):
                self.plan.add(Step("players/cmd/ungroup", {"player_id": each.id}), each)
            if head in leaving and head.state != "idle":
                self.plan.notes.append("The queue has moved to a room that stayed in the group.")
            return
        # Ungrouping a fixed member would stop the whole permanent group.
        if head.queue_id is None:
            raise ExecutionFailed(
                f"The group {names([head])} plays another source, which cannot be moved to one of "
                "its rooms. Nothing was done. Mute the room, or stop the group."
            )
        staying = [each for each in led_by(self._players, head) if each not in leaving]
        successor = min(staying, key=lambda each: not (each.is_room and self._can_lead(each)))
        self._release(head)
        self.move(head, successor)
        others = [each for each in staying if each.id != successor.id]
        self._set_members(successor, "player_ids_to_add", others)
        self.plan.notes.append(f"The queue has moved to {names([successor])}.")

    def move(self, source: Player, target: Player) -> None:
        """Move a queue, and play on. MA breaks up a group that the target follows."""
        arguments = {"source_queue_id": source.id, "target_queue_id": target.id, "auto_play": True}
        self.plan.add(Step("player_queues/transfer", arguments), target)

    @property
    def _players(self) -> Mapping[str, Player]:
        return self.plan.rooms.players

    def _head(self, player: Player) -> Player:
        return leader_of(self._players, player)

    def _sets(self, speakers: list[Player], first: Player | None) -> list[list[Player]]:
        """Split speakers into those that can be in sync, each list with its leader first."""

        def followers(leader: Player, among: list[Player]) -> list[Player]:
            return [each for each in among if each.id != leader.id and self.joins(each, leader)]

        def rank(leader: Player) -> tuple[bool, int, bool, bool]:
            is_first = first is not None and leader.id == first.id
            size = len(followers(leader, left))
            return is_first, size, not leader.leader, bool(leader.members)

        sets, left = [], speakers
        while left:
            leader = max(left, key=rank)
            sets.append([leader, *followers(leader, left)])
            left = [each for each in left if each not in sets[-1]]
        return sets

    def joins(self, member: Player, leader: Player) -> bool:
        """Say whether MA can sync two. It lists no grouped player, so their groups' lists count."""
        if not self._can_lead(leader) or member.id not in self.records:
            return False
        ours, theirs = (playing_together(self._players, each) for each in (leader, member))
        if self._open_to(ours) & _ids(theirs) or self._open_to(theirs) & _ids(ours):
            return True
        is_akin = self.records[member.id].provider == self.records[leader.id].provider
        return member in ours or (is_akin and len(ours) > 1 and len(theirs) > 1)

    def _open_to(self, group: list[Player]) -> set[str]:
        records = filter(None, (self.records.get(each.id) for each in group))
        return {key for each in records for key in each.groups_with}

    def _can_lead(self, player: Player) -> bool:
        return player.id in self.records and self.records[player.id].has_feature("set_members")

    def _can_leave(self, member: Player, head: Player) -> bool:
        # A member that has members carries the stream for the others.
        is_open = self._can_lead(head) and not member.members
        return is_open and member.id not in self.records[head.id].fixed_members

    def _release(self, group: Player) -> None:
        """End a permanent group's hold on its members."""
        members = led_by(self._players, group)
        self.plan.shown += members
        self.plan.add(Step("players/cmd/stop", {"player_id": group.id}), group)
        if group.id in self.records and self.records[group.id].has_control("power"):
            self.plan.add(Step(POWER, {"player_id": group.id, "powered": False}), group)
        # MA parts them five seconds after the stop, whatever they do by then.
        self.plan.awaited.append(partial(_are_parted, _ids(members)))

    def _set_members(
        self, leader: Player, change: str, members: list[Player], *, optional: bool = False
    ) -> None:
        busy = _ids([each for each in members if each.members])
        if busy and change == "player_ids_to_add":
            self.plan.awaited.append(partial(may_join, leader.id, busy))
        if members:
            arguments = {"target_player": leader.id, change: [each.id for each in members]}
            self.plan.add(Step("players/cmd/set_members", arguments, optional=optional), *members)


async def _are_parted(members: set[str], reader: Reader) -> bool:
    players = reader.players().values()
    return not any(each.leader or each.members for each in players if each.id in members)


def _ids(players: Sequence[Player]) -> set[str]:
    return {each.id for each in players}
