"""`assistant/play`: start what was asked for, and report only what was then seen."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Literal

from ...errors import ExecutionFailed, InvalidArguments
from ...gate.bind.current import CURRENT, current_in
from ...gate.own import OwnQueue, Proposal, Reader, Step, StepResult, own_planner
from ...host.interface import Json, MediaRecord, Player, QueueRecord
from ...names.words import key
from ...policy.capabilities import Capability
from ...policy.own_commands import Everyday
from ...specs.families.library import SPOKEN_TYPES
from ...specs.families.players import POWER
from ...specs.speakers import led_by
from ...text.quoting import quoted
from . import items, rooms
from .grouping import Grouping
from .items import present
from .programme import Pick, Programme, Wish, programme_for
from .request import Choice, Request
from .room_sets import RoomPlan, Rooms, RoomSet, VolumeLevel, names, unique
from .spoken import parse_decade, parse_media_type, tidy
from .volume import set_level

_PLAY_MEDIA = "player_queues/play_media"
_SINGLE = ("track", "podcast_episode")  # these keep the rest of a queue that plays or is paused
_IN_ORDER = ("album", "podcast", "audiobook")
_STARTING = ("play", "replace")
_PREVIEWS = {
    "play": "Play {what} on {where}",
    "replace": "Play {what} on {where}",
    "next": "Play {what} next on {where}",
    "add": "Add {what} to the queue of {where}",
}


@own_planner(
    "assistant/play",
    Capability.CONTROL_PLAYBACK,
    scope="queues.control",
    everyday=Everyday(
        "(query, player, mode=play|replace|next|add, shuffle, volume, start_at, "
        "pick=newest|oldest|resume|similar): finds and plays any music, genre, mood, radio or book",
        rank=-2,
    ),
)
async def play(
    reader: Reader,
    query: str | list[str] | None = None,
    player: Rooms = None,
    media_type: str | None = None,
    artist: str | None = None,
    album: str | None = None,
    genre: str | None = None,
    decade: str | int | None = None,
    source: str | None = None,
    mode: Literal["play", "replace", "next", "add"] = "play",
    shuffle: bool | None = None,
    volume: VolumeLevel | None = None,
    pick: Pick | None = None,
    mood: str | None = None,
    year: Annotated[int, range(3000)] | None = None,
    composer: str | None = None,
    start_at: str | None = None,
) -> Proposal:
    """Find and play a track, album, artist, playlist, radio, podcast, book, genre or mood.

    No search is needed first. The reply says what was seen playing, and on which speakers. A
    weak or ambiguous match changes nothing and fails with candidates. With nothing to look
    for, it resumes the player, or brings what is playing to more rooms.

    :param query: A name as people say it ("Kind of Blue by Miles Davis", "80s rock",
        "my favourites"), or a URI. A list plays in that order.
    :param player: A room, or `all` or a list, which are then grouped. Default: what is playing.
    :param media_type: Only a track, album, artist, playlist, radio, podcast, audiobook or genre.
    :param artist: The artist or author that it must be by.
    :param album: The album to play, or that the track must be on.
    :param genre: A genre of the library.
    :param decade: Such as 1980s.
    :param source: Consider only this music source or account.
    :param mode: Start now, also empty the queue first, play after the current item, or add last.
    :param shuffle: Switch the queue's shuffle on or off. An album starts in order by default.
    :param volume: Set the rooms to this level first.
    :param pick: The newest or oldest album or episode of query; resume a book or podcast; or
        music similar to query, or to the playing track.
    :param mood: Such as relaxing, party or dinner.
    :param year: The year of release.
    :param composer: Who wrote it.
    :param start_at: A track, episode or chapter, by name or number; or a time, such as 1:30.
    """
    request = Request(
        "",
        parse_media_type(media_type),
        tidy(artist, "artist"),
        tidy(album, "album"),
        tidy(genre, "genre"),
        None if decade in (None, "") else parse_decade(decade or 0),
        source,
    )
    given = query if isinstance(query, list) else [query]
    wish = Wish(
        request,
        tuple(filter(None, (tidy(each, "query") for each in given))),
        year or None,
        tidy(composer, "composer"),
        tidy(mood, "mood"),
        pick,
        tidy(start_at, "start_at"),
    )
    plan = RoomPlan(RoomSet.of(reader, player))
    # Some clients fill every argument in, and nobody starts music in order to hear none.
    if volume:
        _set_volume(plan, volume)
    level = f" at volume {volume}" if volume else ""
    if wish == Wish(Request()):
        return await _resume(reader, plan, mode, shuffle, level)
    programme = await programme_for(reader, _with_current(wish, plan.rooms))
    if programme.position is not None and mode not in _STARTING:
        raise InvalidArguments(f"A chapter or a time cannot be queued with mode {mode}.")
    targets = await _targets(reader, plan, mode)
    queues = [await _load(reader, plan, each, programme, mode, shuffle) for each in targets]
    choice, (queue, option) = programme.choice, queues[0]
    preview = _PREVIEWS[mode].format(what=choice.phrase, where=plan.where(reader)) + level
    if option == "replace_next":
        preview += ", after this track and in place of the rest of the queue"
    elif option == "replace" and not _is_empty(queue) and _kind(choice) != "audio_source":
        preview += ", replacing the queue"
    return Proposal(preview, _Outcome(plan, targets[0], mode, queue, choice).report, plan.steps)


def _with_current(wish: Wish, meant: RoomSet) -> Wish:
    """Take `current` to be what these rooms play, if they play anything."""
    is_unseeded = not (wish.queries or wish.request.artist or wish.request.album)
    queries = (CURRENT,) if wish.pick == "similar" and is_unseeded else wish.queries
    heard = [each for each in meant.leaders if each.state != "idle" and each.queue_id]
    current = current_in(heard[0]) if len(heard) == 1 else CURRENT
    return replace(wish, queries=[current if each == CURRENT else each for each in queries])


def _set_volume(plan: RoomPlan, level: int) -> None:
    """Nothing plays unless every level was taken, which a speaker that is off may not do."""
    speakers = plan.rooms.speakers
    plan.add_at_once(
        (each, Step(POWER, {"player_id": each.id, "powered": True}))
        for each in speakers
        if each.powered is False
    )
    set_level(plan, speakers, level)
    plan.steps = [replace(each, optional=False) for each in plan.steps]


async def _targets(reader: Reader, plan: RoomPlan, mode: str) -> list[Player]:
    """Return the players whose queues get the music, grouping rooms that are to start together."""
    meant = plan.rooms
    if meant.is_one or mode not in _STARTING:
        if not (targets := meant.named if meant.is_one else meant.in_use):
            raise InvalidArguments(f"None of these rooms is playing, which mode {mode} needs.")
        for each in targets:
            plan.show(each)
        return targets
    # A group whose members MA does not know would fight them for their speakers.
    speakers = [each for each in meant.speakers if not (each.is_group and meant.is_all)]
    plan.shown += speakers
    leaders = (await Grouping.read(reader, plan)).gather(speakers)
    if apart := leaders[1:]:
        plan.notes.append(f"{names(apart)} cannot join {names(leaders[:1])}, so is not in sync.")
    return leaders


async def _load(
    reader: Reader,
    plan: RoomPlan,
    target: Player,
    programme: Programme,
    mode: str,
    shuffle: bool | None,
) -> tuple[QueueRecord | None, str]:
    """Add the steps for one queue, and return that queue as it is now, and MA's option."""
    choice, is_regrouped = programme.choice, not plan.rooms.is_one and mode in _STARTING
    queue_id: Json = OwnQueue(target.id) if is_regrouped else target.id
    queue = await rooms.queue_of(reader, target)
    if is_regrouped and target.queue_id != target.id and reader.allows(Capability.QUERY_QUEUE):
        queue = (await reader.records.queues()).get(target.id)
    has_queue = target.queue_id == target.id if is_regrouped else target.queue_id is not None
    is_active = has_queue and rooms.state_of(plan.rooms.players, target) != "idle"
    option = _get_option(choice, mode, queue, is_active=is_active)
    if programme.start_item and option == "play":
        option = "replace"
    is_flowing = queue and queue.state == "playing" and not queue.is_mix
    if programme.follows_current and mode == "play" and is_flowing and not is_regrouped:
        option = "replace_next"
    if shuffle is None and choice.is_shuffled:
        shuffle = True
    is_ordered = programme.is_ordered or _kind(choice) in _IN_ORDER
    if shuffle is None and mode in _STARTING and is_ordered:
        shuffle = False
    arguments: Json = {"queue_id": queue_id, "media": choice.uris, "option": option}
    arguments |= present(start_item=programme.start_item)
    if shuffle is not None:
        arguments["shuffle"] = shuffle
    steps = [Step(_PLAY_MEDIA, arguments)]
    if programme.position is not None:
        position = int(programme.position)
        # MA takes `start_position` only for a single book or episode.
        if _kind(choice) in SPOKEN_TYPES and len(choice.uris) == 1:
            arguments["start_position"] = position
        else:
            steps.append(Step("players/cmd/seek", {"player_id": target.id, "position": position}))
    is_further = any(each.command == _PLAY_MEDIA for each in plan.steps)
    for step in steps:
        plan.add(replace(step, optional=is_further), target)
    return queue, option


async def _resume(
    reader: Reader, plan: RoomPlan, mode: str, shuffle: bool | None, level: str
) -> Proposal:
    if mode != "play":
        raise InvalidArguments(f"Give a query: mode {mode} needs something to add.")
    meant = plan.rooms
    source = target = meant.named[0] if meant.is_one else _liveliest(meant)
    queue, state = await rooms.queue_of(reader, source), rooms.state_of(meant.players, source)
    if state == "idle" and _is_empty(queue):
        raise InvalidArguments(
            f"{quoted(source.name)} has nothing to resume. Say what to play, as query."
        )
    if meant.is_one:
        plan.show(source)
    else:
        target = await _spread(reader, plan, source)
    is_moved = target.id != source.id
    for step in _shuffle_steps(OwnQueue(target.id) if is_moved else target.id, queue, shuffle):
        plan.add(step, target)
    if state == "paused" and source.queue_id is None:
        plan.add(Step("players/cmd/play", {"player_id": target.id}), target)
    elif state != "playing" and not is_moved:
        plan.add(Step("player_queues/play", {"queue_id": target.id}), target)
    verb = "Resume" if meant.is_one else f"Play what is on {names([source])} on"
    outcome = _Outcome(plan, target, mode, queue, None)
    return Proposal(f"{verb} {plan.where(reader)}{level}", outcome.report, plan.steps)


def _liveliest(meant: RoomSet) -> Player:
    """Return the leader whose music is to fill the rooms."""
    playing = [each for each in meant.leaders if each.state == "playing"]
    if len(playing) > 1 and meant.is_all:
        raise InvalidArguments(
            "Several rooms play music of their own. List the rooms, first the one to hear."
        )
    return playing[0] if playing else max(meant.leaders, key=lambda each: each.paused_at or -1)


async def _spread(reader: Reader, plan: RoomPlan, source: Player) -> Player:
    """Have the rooms join one, and return their leader. Nobody who listens now is cut off."""
    players, grouping = plan.rooms.players, await Grouping.read(reader, plan)
    listeners = led_by(players, source)
    speakers = unique(each for each in (*listeners, *plan.rooms.speakers) if each.is_speaker)
    plan.shown += speakers
    if speakers == listeners:
        return source
    # A permanent group takes no guests, so one of its members takes its queue over.
    first = listeners[0] if source.is_group and listeners else source
    joining = [each for each in speakers if each in listeners or grouping.joins(each, first)]
    if apart := [each for each in speakers if each not in joining]:
        error = ExecutionFailed(f"{names(apart)} cannot be grouped with {names([source])}.")
        plan.refused[", ".join(each.name for each in apart)] = error
    if joining == listeners:
        return source
    grouping.gather(joining, first)
    if source.is_group:
        grouping.move(source, first)
    return first


@dataclass(frozen=True, slots=True)
class _Outcome:
    plan: RoomPlan
    target: Player
    mode: str
    before: QueueRecord | None
    choice: Choice | None

    async def report(self, reader: Reader, results: Sequence[StepResult]) -> Json:
        players = reader.players()
        player = players.get(self.target.id, self.target)
        queue = await rooms.queue_of(reader, player)
        observed = await self.plan.report(reader, results)
        state, speakers = rooms.state_of(players, player), rooms.speakers_of(players, player)
        # An endless mix keeps its length, whatever goes into it.
        added = (
            queue.size - self.before.size if queue and self.before and not queue.is_mix else None
        )
        if self.mode in _STARTING:
            self._require_started(state, queue)
        if self.choice and not all(each.settled for each in results):
            raise ExecutionFailed(
                f"Music Assistant skipped some of {self.choice.phrase}, which it could not play. "
                f"The rest is in the queue and {quoted(player.name)} is {state}: do not retry."
            )
        item = self.choice.item if self.choice else None
        reply = {"player": player.name, "state": state, "speakers": speakers}
        if item:
            reply |= {"media_type": item.media_type, **items.row(item)}
        elif self.choice and self.choice.is_unchecked:
            reply["uri"] = self.choice.uris[0]
        elif self.choice:
            reply["name"] = self.choice.phrase
        current = queue.current_media if queue else None
        facts = present(
            now_playing=items.label(current) if current else None,
            chapter=queue and rooms.chapter_line(queue),
            added=None if self.mode in _STARTING else added,
            queue_items=queue and queue.size,
            shuffle=queue and queue.shuffle,
            link=items.link(reader, item or current),
            note=" ".join(self._notes(player, state, speakers)),
        )
        return reply | observed | facts

    def _require_started(self, state: str, queue: QueueRecord | None) -> None:
        name = quoted(self.target.name)
        if state != "playing":
            raise ExecutionFailed(
                f"Music Assistant accepted the command, but it was not seen to start: {name} is "
                f"{state}. Check assistant/now_playing before retrying, as a slow speaker may "
                "still start."
            )
        wanted, current = self.choice and self.choice.item, queue.current_media if queue else None
        # MA moves on in silence when it cannot open a stream.
        is_single = wanted and _is_one_row(wanted) and not (queue and queue.is_mix)
        if wanted and current and is_single and not _is_same(wanted, current):
            raise ExecutionFailed(
                f"{name} plays {items.phrase(current)} instead of {items.phrase(wanted)}, which "
                "Music Assistant skipped. Retrying is unlikely to help."
            )

    def _notes(self, player: Player, state: str, speakers: list[str]) -> list[str]:
        notes = [self.choice.note] if self.choice and self.choice.note else []
        meant = self.plan.rooms
        if len(speakers) > 1 and meant.is_one and not (player.is_group or meant.is_implied):
            notes.append("The player is grouped. For it alone, call assistant/ungroup first.")
        if state != "playing":
            notes.append("It is queued, but nothing plays. Call again without a query to start.")
        return notes + self.plan.notes


def _kind(choice: Choice) -> str | None:
    return choice.item.media_type if choice.item else None


def _is_one_row(item: MediaRecord) -> bool:
    if item.media_type == "radio":
        return item.is_endless
    return item.media_type in (*_SINGLE, "audiobook")


def _is_empty(queue: QueueRecord | None) -> bool:
    """A queue that the caller may not see is not known to be empty."""
    return queue is not None and queue.size == 0


def _get_option(choice: Choice, mode: str, queue: QueueRecord | None, *, is_active: bool) -> str:
    """Return `play_media`'s option. For one item it is what MA's default, `auto`, would choose.

    :param is_active: The queue plays or is paused.
    """
    if mode == "play":
        is_single = _kind(choice) in _SINGLE or choice.is_unchecked
        return "play" if is_single and is_active else "replace"
    # `next` would empty a queue that has played to its end.
    return "add" if mode == "next" and queue and queue.has_ended else mode


def _shuffle_steps(queue_id: Json, queue: QueueRecord | None, shuffle: bool | None) -> list[Step]:
    if shuffle is None or (queue and shuffle == queue.shuffle):
        return []
    return [Step("player_queues/shuffle", {"queue_id": queue_id, "shuffle_enabled": shuffle})]


def _is_same(one: MediaRecord, other: MediaRecord) -> bool:
    is_namesake = key(one.name) == key(other.name)
    return is_namesake or bool(one.identities & other.identities)
