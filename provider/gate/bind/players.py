"""Resolve players by name, and find every speaker that a command would affect."""

import re
from collections.abc import Iterable

from ...errors import ExecutionFailed, InvalidArguments, NotFoundOrForbidden
from ...host.interface import Json, Player
from ...names.rooms import rooms_like
from ...policy.capabilities import Capability
from ...policy.decision import Needs
from ...specs.speakers import leader_of
from ...specs.spec import InGroup, Role
from ...text.quoting import folded, quoted, series
from ..context import CallContext
from ..plan import BoundStep

ALL = "all"
_EVERY_ROOM = re.compile(
    r"everywhere|everything|every ?(?:room|player|speaker)|(?:the )?(?:whole|entire) (?:house|home)"
    r"|all(?: (?:of )?(?:the |my )?(?:rooms|players|speakers))?|\*",
    re.I,
)
_BETWEEN_NAMES = re.compile(r",\s*(?:and\s)?|;|\s(?:and|&|\+)\s", re.I)


def find_player(context: CallContext, name_or_id: str | None, *, loosely: bool = True) -> Player:
    """Resolve an id or a name. None means the default player, else the one playing or paused."""
    if name_or_id is None:
        return _implied_player(context)
    if player := context.players.get(context.host.home.resolve_player_id(name_or_id)):
        return player
    named = [each for each in context.players.values() if not each.is_protocol]
    rooms = {each.id: each.name for each in named if each.is_room and loosely}
    wanted = folded(name_or_id) or name_or_id
    matches = (
        [each for each in named if each.name.casefold() == name_or_id.casefold()]
        or [each for each in named if wanted in (folded(each.name), folded(each.id))]
        or [context.players[each] for each in rooms_like(name_or_id, rooms)]
    )  # fmt: skip
    matches = [each for each in matches if each.is_room] or matches
    if len(matches) == 1:
        return matches[0]
    if matches:
        ids = f": {_listing(matches, with_ids=True)}" if _may_list(context) else ""
        raise InvalidArguments(f"Several players are called {quoted(name_or_id)}{ids}. Give an id.")
    raise NotFoundOrForbidden(f"There is no player {quoted(name_or_id)}.{_usable(context)}")


def name_of(context: CallContext, player_id: str) -> str:
    """Name a player in a message, by its id for a client that may not list players."""
    player = context.players.get(player_id)
    return quoted(player.name if player and _may_list(context) else player_id)


def require_online(context: CallContext, player: Player) -> None:
    """Refuse a command to an offline player, which MA would silently ignore."""
    if not (player.available and player.enabled):
        why = "offline" if player.enabled else "disabled"
        raise ExecutionFailed(
            f"The player {name_of(context, player.id)} is {why}, so nothing was done. "
            f"Retrying helps only once it is back.{_usable(context)}"
        )


def bind_player(
    context: CallContext, step: BoundStep, parameter: str, role: Role, given: str | None
) -> str:
    """Return the id that MA wants, and add the speakers affected to the step's needs."""
    # A command that deletes something or overwrites settings needs the exact name.
    player = find_player(context, given, loosely=not step.entry.effect.destructive)
    spec, changes = step.spec, not step.entry.effect.only_reads
    if changes and not spec.configures and parameter != "player_ids_to_remove":
        require_online(context, player)
    bound = player.id
    # A group member plays its leader's queue. Its own lies idle, and is not what anyone means.
    follows = parameter != "target_queue_id" and not spec.configures
    if role is Role.QUEUE and follows:
        bound = player.queue_id or player.leader or player.id
    touched = {player.id, bound}
    if changes and not _stays_with(player, spec.in_group):
        touched |= group_of(context, player)
    step.needs |= Needs(players=frozenset(touched))
    return bound


def bind_player_keys(
    context: CallContext, step: BoundStep, parameter: str, values: dict[str, Json]
) -> dict[str, Json]:
    """Return `values` with each key, a player's name or id, replaced by that player's id."""
    bound = {
        bind_player(context, step, parameter, Role.PLAYER, key): value
        for key, value in values.items()
    }
    if len(bound) < len(values):
        raise InvalidArguments(f"Two keys of {parameter} name the same player.")
    return bound


def bind_rooms(context: CallContext, step: BoundStep, given: str | list[str]) -> str | list[str]:
    """Return `all`, or the ids of the players named. A planner's steps add whom they affect."""
    texts = [given] if isinstance(given, str) else given
    names = [name for text in texts for name in _names_in(context, text.strip())]
    if ALL in names:
        return ALL
    if not names:
        raise InvalidArguments(f"player is an empty list. Name rooms, or give {ALL}.")
    players = {(each := find_player(context, name)).id: each for name in names}
    is_none_online = not any(each.available and each.enabled for each in players.values())
    if is_none_online and not step.entry.effect.only_reads:
        require_online(context, next(iter(players.values())))
    step.room_names += names
    step.needs |= Needs(players=frozenset(players))
    return list(players)


def require_exact_rooms(context: CallContext, call: BoundStep, steps: Iterable[BoundStep]) -> None:
    """Hold a planner that deletes to exact names. Its steps have ids, so they cannot tell."""
    if any(step.entry.effect.destructive for step in steps):
        for name in call.room_names:
            find_player(context, name, loosely=False)


def _names_in(context: CallContext, text: str) -> list[str]:
    """Read "everywhere" or "Kitchen and Office", unless a player is called just that."""
    players = context.players.values()
    if text != ALL and any(
        text == each.id or folded(text) == folded(each.name) for each in players
    ):
        return [text]
    if _EVERY_ROOM.fullmatch(text):
        return [ALL]
    names = [name for part in _BETWEEN_NAMES.split(text) if (name := part.strip())]
    rooms = {each.id: each.name for each in players if each.is_room}
    # "Kitchen and dining" may be one room, spelt with "&".
    return [text] if len(names) < 2 or rooms_like(text, rooms) else names


def group_of(context: CallContext, player: Player) -> set[str]:
    """Return a player's id with those of its leaders and all their members."""
    found, waiting = {player.id}, [player]
    while waiting:
        current = waiting.pop()
        for linked in (current.leader, *current.members):
            other = context.all_players.get(linked or "")
            if other and not other.is_protocol and other.id not in found:
                found.add(other.id)
                waiting.append(other)
    return found


def _stays_with(player: Player, in_group: InGroup) -> bool:
    if in_group is InGroup.LEAVES:
        return player.leader is not None and not player.is_group
    return in_group is InGroup.ONE and not player.is_group


def _implied_player(context: CallContext) -> Player:
    if default := context.caller.policy.default_player:
        return find_player(context, default, loosely=False)
    # One room stands for each group: its leader, unless that is out of reach or no room.
    playing: dict[str, Player] = {}
    for each in context.players.values():
        if each.state == "playing" and each.is_room:
            head = leader_of(context.all_players, each)
            playing.setdefault(
                head.id, head if head.is_room and head.id in context.players else each
            )
    if len(playing) == 1:
        return playing.popitem()[1]
    paused = [each for each in context.players.values() if each.is_room and each.available]
    times = [each.paused_at for each in paused if each.paused_at is not None]
    if not playing and times and times.count(max(times)) == 1:
        return next(each for each in paused if each.paused_at == max(times))
    cause = "several are playing" if playing else "none is playing"
    raise InvalidArguments(
        f"Name a player (as player, player_id or queue_id): {cause}, and this client has no "
        f"default player.{_usable(context)}"
    )


def _usable(context: CallContext) -> str:
    if not _may_list(context):
        return ""
    players = context.players.values()
    usable = [each for each in players if each.available and each.enabled and each.is_room]
    return f" Usable players: {_listing(usable) or 'none'}."


def _may_list(context: CallContext) -> bool:
    return context.may_read(Capability.QUERY_PLAYERS)


def _listing(players: Iterable[Player], *, with_ids: bool = False) -> str:
    return series(
        f"{quoted(each.name)} (id {each.id})" if with_ids else quoted(each.name) for each in players
    )
