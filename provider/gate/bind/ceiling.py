"""Find the levels and speakers through which a command could exceed the volume ceiling."""

from collections.abc import Iterable
from math import ceil

from ...errors import NotFoundOrForbidden
from ...host.interface import Player
from ...policy.capabilities import Capability
from ...policy.decision import Needs
from ...specs.families.queues import ONLY_QUEUED
from ...specs.speakers import leader_of, led_by, playing_together
from ...specs.spec import InGroup, Sound
from ..context import CallContext
from ..plan import BoundStep
from ..run.expected import subject_of


def bind_ceiling(context: CallContext, step: BoundStep) -> None:
    """Add the level that `step` sets, and `control:volume` if a speaker must be turned down first.

    :raises NotFoundOrForbidden: if the client has a ceiling and the level cannot be known.
    """
    spec, ceiling = step.spec, context.caller.policy.volume_ceiling
    if ceiling >= 100:
        return
    if spec.sound is Sound.UNBOUNDED:
        context.audit_denial(step.command, step.needs.capabilities)
        raise NotFoundOrForbidden(
            f"{step.command} plays at a volume that cannot be held to this client's ceiling of "
            f"{ceiling}. Nothing changed; retrying will not help."
        )
    for name, value in step.arguments.items():
        # In a command without a spec, only the name shows that an argument is a level.
        is_level = name == spec.volume_parameter if spec.needs else "volume" in name.split("_")
        if is_level and isinstance(value, int | float):
            step.needs |= Needs(volume=ceil(value))
    if too_loud(context, made_audible(context, step)):
        step.need(Capability.CONTROL_VOLUME)


def too_loud(context: CallContext, speakers: Iterable[Player]) -> list[Player]:
    """Keep the speakers that are set above the ceiling."""
    ceiling = context.caller.policy.volume_ceiling
    return [each for each in speakers if (each.volume or 0) > ceiling]


def made_audible(context: CallContext, step: BoundStep) -> list[Player]:
    """Return the speakers that a step would bring sound to; none for a client with no ceiling."""
    if context.caller.policy.volume_ceiling >= 100 or step.entry.effect.only_reads:
        return []
    given, players = step.arguments, context.all_players
    if step.spec.sound is Sound.UNMUTES:
        player = players[given["player_id"]]
        is_whole = player.is_group or step.spec.in_group is InGroup.ALL
        speakers = playing_together(players, player) if is_whole else [player]
        return [each for each in speakers if each.muted and not given["muted"]]
    # A muted speaker stays silent, whereas setting its level could unmute it.
    return [each for each in _reached(context, step) if not each.muted]


def _reached(context: CallContext, step: BoundStep) -> list[Player]:
    given, players, sound = step.arguments, context.all_players, step.spec.sound
    if sound is Sound.ALL_NAMED or not step.spec.needs:
        return [each for key, each in players.items() if key in step.needs.players]
    player = players.get(step.target_player_id or subject_of(step) or "")
    if player is None:
        return []
    together = playing_together(players, player)
    is_playing = leader_of(players, player).state == "playing"
    if sound is Sound.JOINS:
        return _joining(context, step, together) if is_playing else []
    if sound is Sound.TRANSFERS:
        source = players.get(given["source_queue_id"], player)
        starts = given.get("auto_play")
        starts = source.state == "playing" if starts is None else starts
        # MA takes the target out of the group that it follows.
        return led_by(players, player) if starts else []
    if sound is Sound.POWERS:
        return led_by(players, player) if given["powered"] and not player.powered else []
    if sound is Sound.ANNOUNCES:
        home, level = context.host.home, given["volume_level"]
        # With no level from MA, or with 0, a speaker announces at the level that it has.
        speakers = led_by(players, player)
        return [each for each in speakers if not home.announcement_volume(each.id, level)]
    if sound is Sound.STARTS:
        # Resuming with a source or with media chooses what is heard.
        return together if not is_playing or given.get("source") or given.get("media") else []
    return together if sound is Sound.CHOOSES and given.get("option") not in ONLY_QUEUED else []


def _joining(context: CallContext, step: BoundStep, together: list[Player]) -> list[Player]:
    given, players = step.arguments, context.all_players
    named = given.get("player_ids_to_add") or given.get("child_player_ids") or ()
    joiners = [given["player_id"]] if "player_id" in given else named
    # A leader may bring its followers along.
    speakers = {each.id: each for key in joiners for each in led_by(players, players[key])}
    return [each for each in speakers.values() if each not in together]
