"""Work out whose volume a command changes and how far, so that a client's ceiling can bind it."""

from collections.abc import Mapping

from ...errors import ExecutionFailed, NotFoundOrForbidden
from ...host.interface import Player
from ...policy.decision import Needs
from ...specs.families.volume import SET_VOLUME
from ...specs.speakers import leader_of, led_by, playing_together
from ...specs.spec import VolumeCommands
from ..context import CallContext
from ..own import Step
from ..plan import BoundStep
from .ceiling import too_loud
from .players import group_of, name_of


async def bind_volume(context: CallContext, step: BoundStep, commands: VolumeCommands) -> str:
    """Add the loudest level that the step raises a speaker to, and return the command to run."""
    arguments, players = step.arguments, context.all_players
    player = players[arguments["player_id"]]
    for_group = (
        step.command == commands.group or player.is_group or _means_all(context, step, player)
    )
    speakers = [player]
    if for_group:
        speakers, head = _adjustable(context, player), leader_of(players, player)
        step.needs |= Needs(players=frozenset(group_of(context, player)))
        if head.is_group:  # MA would take a permanent group's member for a speaker on its own
            arguments["player_id"] = head.id
    if "volume_level" in arguments:
        level = _group_level(context, player) if for_group else player.volume or 0
        # A group's level is that of its loudest member.
        if arguments["volume_level"] > level:
            step.needs |= Needs(volume=arguments["volume_level"])
    elif commands.action != "mute" and context.caller.policy.volume_ceiling < 100:
        settings = await context.host.home.config_shape("core", "players")
        step.volume_step = int(settings.plain_values.get("volume_step") or 0) if settings else 0
        if commands.action == "up":
            _steps_up(context, step, speakers)
    return commands.group if for_group else commands.one


def spread(context: CallContext, step: BoundStep) -> list[Step]:
    """Return a command for each speaker, where MA's own would miss some; else nothing.

    MA scales a group's step, which leaves a quiet member where it is.
    """
    commands, ceiling = step.spec.volume, context.caller.policy.volume_ceiling
    if commands is None:
        return []
    for_group = step.command == commands.group
    player = context.all_players[step.arguments["player_id"]]
    speakers = _adjustable(context, player) if for_group else [player]
    if commands.action == "up" and ceiling < 100:
        return set_levels(_steps_up(context, step, speakers))
    # Setting a level may unmute, so a muted speaker goes no higher than the ceiling.
    muted = [each for each in too_loud(context, speakers) if each.muted]
    if muted and commands.action != "mute":
        start = _group_level(context, player) if for_group else player.volume or 0
        shift = step.arguments.get("volume_level", start - _get_step_size(step, start)) - start
        return set_levels(
            {
                each.id: max(0, min(ceiling if each in muted else 100, each.volume + shift))
                for each in speakers
                if each.volume is not None
            }
        )
    if commands.action == "set" or not for_group:
        return []
    return [Step(commands.one, step.arguments | {"player_id": each.id}) for each in speakers]


def set_levels(levels: Mapping[str, int]) -> list[Step]:
    """Return the steps that set each speaker, by id, to its level."""
    return [
        Step(SET_VOLUME, {"player_id": player_id, "volume_level": level})
        for player_id, level in levels.items()
    ]


def _means_all(context: CallContext, step: BoundStep, player: Player) -> bool:
    """With no player named, "louder" means every speaker that plays together."""
    is_joined = len(playing_together(context.all_players, player)) > 1
    may_use_all = all(map(context.reach.has_player, group_of(context, player)))
    return "player_id" not in step.asked[1] and is_joined and may_use_all


def _adjustable(context: CallContext, player: Player) -> list[Player]:
    speakers = playing_together(context.all_players, player)
    with_volume = [each for each in speakers if each.volume is not None] or speakers
    return [each for each in with_volume if each.powered is not False] or with_volume


def _group_level(context: CallContext, player: Player) -> int:
    head = leader_of(context.all_players, player)
    return head.group_volume or head.volume or 0


def _get_step_size(step: BoundStep, level: int) -> int:
    """Return the size of MA's step at `level`: the configured one, else 1 to 3, largest near 50."""
    distance = min(level, 100 - level)
    return step.volume_step or 1 + (distance >= 10) + (distance >= 30)


def _steps_up(context: CallContext, step: BoundStep, speakers: list[Player]) -> dict[str, int]:
    """Under a ceiling a step up becomes a level, since MA would step past the ceiling."""
    ceiling = context.caller.policy.volume_ceiling
    raised = {}
    for speaker in speakers:
        level = speaker.volume or 0
        first = min(ceiling, level + _get_step_size(step, level))
        # With a narrow volume range, one step may round down to the present level.
        higher = (each for each in range(first, ceiling + 1) if speaker.round_volume(each) > level)
        if (new_level := next(higher, None)) is not None:
            raised[speaker.id] = new_level
    if not raised:
        raise NotFoundOrForbidden(f"The volume is already at this client's ceiling of {ceiling}.")
    return raised


def bind_announcement(context: CallContext, step: BoundStep) -> None:
    """Left to itself, MA raises the volume, and it lifts any level to the player's minimum."""
    ceiling = context.caller.policy.volume_ceiling
    if ceiling >= 100:
        return
    player = context.all_players[step.arguments["player_id"]]
    speakers = led_by(context.all_players, player)
    present = min([ceiling, *(each.volume for each in speakers if each.volume is not None)])
    if step.arguments.get("volume_level") is None:
        step.arguments["volume_level"] = present
    wanted = step.arguments["volume_level"]
    step.needs |= Needs(volume=wanted)
    for each in (player, *speakers):
        level = context.host.home.announcement_volume(each.id, wanted) or 0
        if level > max(wanted, present):
            advice = (
                f"Give volume_level {level} if that is wanted."
                if level <= ceiling
                else f"That is above this client's ceiling of {ceiling}; retrying will not help."
            )
            raise ExecutionFailed(
                f"Nothing was announced: Music Assistant would raise it from volume {wanted} to "
                f"{level}, the announcement minimum of {name_of(context, each.id)}. {advice}"
            )
