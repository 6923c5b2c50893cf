"""`assistant/ungroup`: any set of rooms, including fixed members of a permanent group."""

from ...gate.own import Proposal, Reader, Step, own_planner
from ...policy.capabilities import Capability
from ...policy.own_commands import Everyday
from ...specs.speakers import led_by
from .grouping import Grouping
from .room_sets import RoomPlan, Rooms, RoomSet, names


@own_planner(
    "assistant/ungroup",
    Capability.CONTROL_PLAYERS,
    scope="players.control",
    everyday=Everyday("(player)"),
)
async def ungroup(reader: Reader, player: Rooms = None) -> Proposal:
    """Take rooms out of their group. The others play on, even if its leader leaves.

    :param player: A room, a list of rooms, or `all`. If no room of a group is left over, its
        music stays in one of them. Default: the group that is playing.
    """
    rooms = RoomSet.of(reader, player)
    plan, parted = RoomPlan(rooms), []
    grouping = await Grouping.read(reader, plan)
    for head in rooms.leaders:
        members = sorted(led_by(rooms.players, head), key=lambda each: each.id != head.id)
        if len(members) < 2 or (head.is_group and head.state == "idle"):
            continue
        leaving = [each for each in members if each in rooms.speakers]
        if leaving == members:
            leaving = members[1:]
        plan.show(head)
        parted += leaving
        if head.state == "playing" or (head.queue_id and not head.is_group):
            grouping.take_out(head, leaving)
            continue
        # A transfer would start the paused queue of a permanent group.
        for each in [head] if head in leaving else leaving:
            plan.add(Step("players/cmd/ungroup", {"player_id": each.id}), each)
    if not parted:
        plan.shown += rooms.speakers
        plan.notes.append("No group was in use there, so nothing had to change.")
    preview = f"Take {names(parted) or rooms.phrase} out of the group"
    return Proposal(preview, plan.report, plan.steps)
