"""Levels and muting, for one speaker and for a group, and announcements."""

from ...host.interface import Json
from ...policy.capabilities import Capability as Cap
from ..observation import Expectation, Observation
from ..spec import ArgumentRule, Harmless, InGroup, Sound, Spec, UndoKind, VolumeCommands

SET_VOLUME = "players/cmd/volume_set"
_LEVELS_OFF = 2  # speakers round a level to steps of their own


def _level_set(given: Json, before: Observation, now: Observation) -> bool:
    level, goal = now.player.volume, now.player.round_volume(given["volume_level"])
    if level is None:
        return False
    has_moved = level != before.player.volume
    return bool(
        level in (goal, given["volume_level"]) or (has_moved and abs(level - goal) <= _LEVELS_OFF)
    )


def _group_level_set(given: Json, before: Observation, now: Observation) -> bool:
    start, goal = before.group_volume, given["volume_level"]
    for each in before.speakers:
        if each.volume is None or each.powered is False:
            continue
        # A member moves in proportion, which may round to nothing.
        share = min(each.volume / max(1, start), (100 - each.volume) / max(1, 100 - start))
        is_unmoved = now.players.get(each.id, each).volume == each.volume
        expected = each.round_volume(round(each.volume + share * (goal - start)))
        if is_unmoved and share * abs(goal - start) >= 1.5 and expected != each.volume:
            return False
    # MA's group level is that of the loudest member, and is updated after the members' levels.
    levels = [s.volume for s in now.speakers if s.volume is not None and s.powered is not False]
    if now.group_volume != max(levels, default=now.group_volume):
        return False
    # A member at 0 or 100 cannot follow, so the group may stop short of the level asked for.
    goals = {goal, *(each.round_volume(goal) for each in before.speakers if each.volume == start)}
    return now.group_volume in goals or now.group_volume != start


def _stepped(direction: int, bound: int) -> Expectation:
    def is_met(_: Json, before: Observation, now: Observation) -> bool:
        moved = (now.player.volume or 0) - (before.player.volume or 0)
        return moved * direction > 0 or now.player.volume == bound

    return Expectation(is_met, adds_up=True, aspect="volume")


def _muted(given: Json, _: Observation, now: Observation) -> bool:
    return bool(now.player.muted) is given["muted"]


def _pair(
    commands: VolumeCommands,
    says: str,
    expects: Expectation,
    of_group: Expectation | None = None,
) -> tuple[Spec, Spec]:
    """Without an expectation of its own, a group's command runs as one for each speaker."""

    def spec(name: str, whom: str, in_group: InGroup, expects: Expectation | None) -> Spec:
        mutes = commands.action == "mute"
        return Spec(
            name,
            says.replace("{players}", whom),
            {("muted", True): f"Mute {whom}", ("muted", False): f"Unmute {whom}"} if mutes else {},
            needs=(Cap.CONTROL_VOLUME,),
            in_group=in_group,
            sound=Sound.UNMUTES if mutes else None,
            volume=commands,
            loses=Harmless.SETS,
            expects=expects,
            undo=UndoKind.VOLUME,
        )

    return (
        spec(commands.one, "{players}", InGroup.ONE, expects),
        spec(commands.group, "the group of {players}", InGroup.ALL, of_group),
    )


SPECS = (
    *_pair(
        VolumeCommands("set", SET_VOLUME, "players/cmd/group_volume"),
        "Set the volume of {players} to {volume_level}",
        Expectation(_level_set, aspect="volume"),
        Expectation(_group_level_set, aspect="volume"),
    ),
    *_pair(
        VolumeCommands("up", "players/cmd/volume_up", "players/cmd/group_volume_up"),
        "Turn up {players}",
        _stepped(1, 100),
    ),
    *_pair(
        VolumeCommands("down", "players/cmd/volume_down", "players/cmd/group_volume_down"),
        "Turn down {players}",
        _stepped(-1, 0),
    ),
    *_pair(
        VolumeCommands("mute", "players/cmd/volume_mute", "players/cmd/group_volume_mute"),
        "Mute or unmute {players}",
        Expectation(_muted, aspect="mute"),
    ),
    Spec(
        "players/cmd/play_announcement",
        "Play an announcement on {players}[ at volume {volume_level}][: {message}][ from {url}]",
        needs=(Cap.CONTROL_MEDIA,),
        rules=(ArgumentRule("volume_level", Cap.CONTROL_VOLUME),),
        sound=Sound.ANNOUNCES,
        # MA returns only once it has been played, and the speaker must stay in reach meanwhile.
        takes_no_lock=True,
        loses=Harmless.SOUNDS,
    ),
)
