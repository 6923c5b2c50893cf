"""Which queues a grouping command moves: a sync leader that leaves hands its queue to a member."""

from collections.abc import Mapping

from ..host.interface import Json, Player
from .speakers import led_by


def get_handovers(
    players: Mapping[str, Player], arguments: Mapping[str, Json]
) -> dict[str, list[str]]:
    """Return the ids of the leaders that a command removes, each with its members' ids.

    :param arguments: The bound arguments of a command that changes a group, or of `power`.
    """
    if target := arguments.get("target_player"):
        leaving = [target] if target in (arguments.get("player_ids_to_remove") or ()) else []
    elif arguments.get("powered"):
        leaving = []
    else:
        leaving = arguments.get("player_ids") or [arguments.get("player_id")]
    leaders = [players[each] for each in leaving if each in players]
    return {
        leader.id: members
        for leader in leaders
        if leader.queue_id == leader.id and not leader.is_group
        if (members := [each.id for each in led_by(players, leader) if each.id != leader.id])
    }
