"""Find the player of a command whose arguments name none, such as a session's or the party's."""

from ...errors import NotFoundOrForbidden
from ...policy.decision import Needs
from ...specs.spec import Sound, TargetQuery
from ..context import CallContext
from ..plan import BoundStep
from .players import group_of


async def bind_target(context: CallContext, step: BoundStep, query: TargetQuery) -> None:
    """Run `query` as the caller, and add its player and test volume to `step.needs`."""
    arguments = {name: step.arguments.get(name) for name in query.parameters}
    result = (await context.host.registry.run(query.command, arguments, context.caller.user)).data
    record = result if isinstance(result, dict) else {"player_id": result}
    player = context.players.get(record.get("player_id") or "")
    if player is None:
        raise NotFoundOrForbidden(f"{step.command} has no player to act on. Nothing changed.")
    step.target_player_id = player.id
    volume = record["volume"] if step.spec.sound is Sound.TEST_SIGNAL else 0
    step.needs |= Needs(players=frozenset(group_of(context, player)), volume=volume)
