"""A queue's rows, its place in them, and whether it plays."""

import asyncio
from collections import defaultdict
from collections.abc import Container, Sequence
from dataclasses import dataclass, field, replace
from itertools import batched
from typing import Literal, Self

from ...catalog.limits import MAX_ITEMS
from ...errors import ExecutionFailed
from ...gate.own import Reader, Step, StepResult
from ...host.interface import Json, QueueRecord
from ...policy.capabilities import Capability
from ...text.quoting import counted, quoted
from . import media
from .snapshot import Restoration, Snapshot

_SEEK_WAIT, _SEEK_PAUSE = 3.0, 0.05
# This much of a row's random id tells it from the others, at a third of the stored size.
_ID_LENGTH = 12


@dataclass(frozen=True, kw_only=True)
class Queue(Snapshot):
    """One queue. `ids` and `uris` describe the same rows: of a very long one, the first.

    A refill row is one that MA appended by itself, for autoplay or an endless mix. Comparisons
    ignore such rows.
    """

    kind: Literal["queue"] = "queue"
    id: str
    name: str
    size: int
    ids: list[str]
    uris: list[str]
    origins: media.Origins
    index: int | None
    buffered: int | None  # the index of the last row that cannot be edited
    title: str | None
    position: int
    state: str
    shuffle: bool
    repeat: str | None  # None if the change that followed left it alone
    refills: bool  # MA appends rows by itself as playback goes on
    displaced: bool  # its player plays a group's queue or another source
    is_mix: bool = False  # MA picks its rows, and refuses to change its shuffle or repeat
    ended: bool = False  # MA empties it on any addition but one to its end
    interrupted: bool = False  # the change that followed took playback off the current row
    refill_indexes: list[int] = field(default_factory=list)
    restores_refills: bool = False  # the change that followed removed refill rows or moved rows
    mix_sources: list[str] = field(default_factory=list)
    # The indexes of the rows that other users than the reader added, by user id.
    other_users_rows: dict[str, list[int]] = field(default_factory=dict)
    acting_user_id: str | None = None  # the user that the change that followed impersonated
    # The library URI of each of `uris` that is spelt otherwise, as a playlist's rows are.
    identities: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        object.__setattr__(self, "ids", [each[:_ID_LENGTH] for each in self.ids])

    @classmethod
    async def take(cls, reader: Reader, queue_id: str) -> Self:
        """Look at a queue."""
        queue = await reader.records.queue(queue_id)
        # A member of a group answers with its leader's queue, and keeps its own for later.
        is_member = queue is not None and queue.id != queue_id
        if is_member:
            queue = (await reader.records.queues()).get(queue_id)
        if queue is None:
            raise ExecutionFailed(f"The player {quoted(queue_id)} has no queue now.")
        player = reader.players()[queue_id]
        rows = await reader.queue_rows(queue_id, media.MOST_ROWS)
        is_elsewhere = player.queue_id is None and player.state == "playing"
        identities = await reader.resolve_identities(row.uri for row in rows if row.uri)
        other_users_rows = defaultdict(list)
        for index, row in enumerate(rows):
            if row.user_id and row.user_id != reader.caller.user.id and not row.is_refill:
                other_users_rows[row.user_id].append(index)
        return cls(
            id=queue_id,
            name=player.name,
            size=queue.size,
            ids=[row.id for row in rows],
            uris=[row.uri for row in rows],
            origins=sorted(map(sorted, {row.sources for row in rows if row.uri})),
            index=queue.current_index,
            buffered=queue.first_movable - 1 if queue.first_movable else None,
            title=queue.current.name if queue.current else None,
            position=_position(queue),
            state="idle" if is_member else queue.state,
            shuffle=queue.shuffle,
            repeat=queue.repeat,
            refills=queue.refills,
            displaced=is_elsewhere or is_member,
            is_mix=queue.is_mix,
            ended=queue.has_ended,
            refill_indexes=[index for index, row in enumerate(rows) if row.is_refill],
            mix_sources=queue.mix_sources,
            other_users_rows=dict(other_users_rows),
            identities={uri: each for uri, each in identities.items() if uri != each},
        )

    @property
    def key(self) -> str:
        """Which queue this is."""
        return f"queue {self.id}"

    @property
    def is_whole(self) -> bool:
        """Whether every row could be queued again."""
        return len(self.uris) == self.size and all(self.uris)

    def is_visible(self, reader: Reader) -> bool:
        """Say whether the reader may know of the player and of every row."""
        return (
            reader.allows(Capability.QUERY_QUEUE)
            and reader.reach.has_player(self.id)
            and media.within_reach(reader, self.origins)
        )

    async def again(self, reader: Reader) -> Self:
        """Look at the queue now."""
        return await self.take(reader, self.id)

    def difference(self, now: Self) -> str | None:
        """Compare the rows. Where playback has got to is no difference."""
        if now.displaced and not self.displaced:
            return f"{quoted(self.name)} now plays with a group or from another source"
        # MA marks the rows of a source that a user adds to a mix as its own.
        if now.is_mix and not (self.is_mix and set(now.mix_sources) <= set(self.mix_sources)):
            return f"{self._label} is now {'another' if self.is_mix else 'an'} endless mix"
        # An entry of version 1.1.0 does not mark its refill rows, so the marks of `now` count too.
        expected = self._drop_rows(self._refill_ids | now._refill_ids)
        actual = now._drop_rows(now._refill_ids)
        if actual.size != expected.size:
            sizes = f"{counted(actual.size, 'item')} instead of {expected.size}"
            remark = ", apart from those that Music Assistant added" if now.refill_indexes else ""
            return f"{self._label} has {sizes}{remark}"
        if not expected._starts_like(actual, min(len(expected.ids), len(actual.ids))):
            return f"{self._label} {media.list_difference(expected.uris, actual.uris)}"
        return None

    def changed_into(self, after: Self) -> Self | None:
        """Note what the change altered. A call that fails may alter only shuffle or the mix."""
        after_ids = after._drop_rows(after._refill_ids - set(self.ids)).ids
        is_same = (self.shuffle, self.mix_sources) == (after.shuffle, after.mix_sources)
        if is_same and (self.ids, self.is_mix) == (after_ids, after.is_mix):
            return None
        interrupted = self._current_id != after._current_id
        common_ids = set(self.ids) & set(after.ids)
        order, new_order = ([*filter(common_ids.__contains__, each.ids)] for each in (self, after))
        keeps_refills = order == new_order and self._refill_ids <= after._refill_ids
        return replace(
            self,
            interrupted=interrupted,
            restores_refills=not (interrupted or keeps_refills),
            repeat=None if self.repeat == after.repeat else self.repeat,
        )

    async def restore(self, reader: Reader, now: Self, first_step: int) -> Restoration[Self]:
        """Edit the upcoming rows where that is enough, else load the queue afresh.

        :raises ExecutionFailed: if that would remove a row that another user added.
        """
        self._require_no_foreign_rows(now)
        requested = self._drop_upcoming_refills()
        gone = await media.gone_from_library(reader, set(requested.uris) - set(now.uris))
        pairs = zip(requested.ids, requested.uris, strict=True)
        goal = requested._drop_rows({row_id for row_id, uri in pairs if uri in gone})
        caveats = media.left_out(gone)
        if not goal.size:
            steps = [self._step("clear")] if now.size or now.is_mix else []
            # MA switches shuffle off when it clears a queue.
            steps += self._options(now.shuffle and not steps, now.repeat)
            return Restoration(f"empty {self._label}", steps, goal._shortfall, caveats)
        text = f"put back {self._label} ({counted(goal.size, 'item')})"
        rows = await reader.queue_rows(self.id, media.MOST_ROWS)
        if (mending := goal._mend(now, {row.id[:_ID_LENGTH]: row.id for row in rows})) is None:
            steps, text = goal._reload(now), text + goal._playback
        else:
            steps = mending
            is_loaded = any("media" in step.arguments for step in steps)
            if is_loaded and self.shuffle and not self.is_mix:
                caveats.append("what is still to come is shuffled anew")
        if self.is_mix and not self.mix_sources:
            caveats.append("it is no longer an endless mix")
        return Restoration(text, steps, goal._shortfall, caveats)

    def was_moved_to(self, target: Queue) -> bool:
        """Say whether another player's queue now has exactly these rows."""
        has_rows = self.size > 0 and target.size > 0
        return self.id != target.id and has_rows and self.difference(target) is None

    def move_back(self, target: Queue) -> Restoration[Self]:
        """Plan the return of a transferred queue, which carries on from where it has got to."""
        arguments = {
            "source_queue_id": target.id,
            "target_queue_id": self.id,
            "auto_play": self.state == "playing",
        }
        return Restoration(
            f"move {target._label} back to {quoted(self.name)}",
            [Step("player_queues/transfer", arguments)],
            self.difference,
        )

    def emptied(self) -> Self:
        """Return the queue as it will be once its rows have moved away."""
        empty = self._drop_rows(set(self.ids))
        return replace(
            empty,
            index=None,
            buffered=None,
            state="idle",
            is_mix=False,
            mix_sources=[],
            shuffle=self.shuffle and not self.is_mix,
        )

    @property
    def _label(self) -> str:
        return f"the queue of {quoted(self.name)}"

    @property
    def _current_id(self) -> str | None:
        return None if self.index is None else next(iter(self.ids[self.index :]), None)

    @property
    def _refill_ids(self) -> set[str]:
        return {self.ids[index] for index in self.refill_indexes}

    @property
    def _is_unstarted(self) -> bool:
        return self.state == "idle" and not self.index and not self.position

    @property
    def _playback(self) -> str:
        if self._is_unstarted:
            return ", stopped"
        state = "stopped" if self.state == "idle" else self.state
        minutes, seconds = divmod(self.position, 60)
        title = f" {'' if state == 'playing' else 'on '}{quoted(self.title)}" if self.title else ""
        return f", {state}{title} at {minutes}:{seconds:02}"

    def _starts_like(self, other: Queue, count: int) -> bool:
        # MA changes a row's URI when it finds the item in the library; a reload changes its id.
        return min(len(self.ids), len(other.ids)) >= count and all(
            self.ids[index] == other.ids[index]
            or not self._get_identity(index).isdisjoint(other._get_identity(index))
            for index in range(count)
        )

    def _get_identity(self, index: int) -> set[str]:
        """Return a row's URI and its library URI; neither for a hidden row."""
        uri = self.uris[index]
        return {uri, self.identities.get(uri, uri)} if uri else set()

    def _require_no_foreign_rows(self, now: Self) -> None:
        """Such rows are in the snapshot after a change if they were added while it ran."""
        known_ids = set(self.ids)
        for user_id, indexes in now.other_users_rows.items():
            is_added = not known_ids.issuperset(now.ids[index] for index in indexes)
            if is_added and user_id != self.acting_user_id:
                raise ExecutionFailed(
                    f"Nothing was undone, because another user has added to {self._label}, and "
                    "undo would remove their items. Retrying will not help."
                )

    def _drop_upcoming_refills(self) -> Self:
        """Queued again, they would count as the user's own rows. MA appends new ones."""
        if self.restores_refills or not self.refills:
            return self
        upcoming = (index for index in self.refill_indexes if index > (self.index or 0))
        return self._drop_rows({self.ids[index] for index in upcoming})

    def _drop_rows(self, row_ids: Container[str]) -> Self:
        kept = [index for index, row_id in enumerate(self.ids) if row_id not in row_ids]
        if len(kept) == len(self.ids):
            return self
        new_indexes = {old: new for new, old in enumerate(kept)}
        is_current = self.index in new_indexes

        def reindex(indexes: list[int]) -> list[int]:
            return [new_indexes[index] for index in indexes if index in new_indexes]

        return replace(
            self,
            size=self.size - len(self.ids) + len(kept),
            ids=[self.ids[index] for index in kept],
            uris=[self.uris[index] for index in kept],
            index=min(sum(index < (self.index or 0) for index in kept), len(kept) - 1),
            position=self.position if is_current else 0,
            title=self.title if is_current else None,
            refill_indexes=reindex(self.refill_indexes),
            other_users_rows={key: reindex(each) for key, each in self.other_users_rows.items()},
        )

    def _mend(self, now: Self, whole_ids: dict[str, str]) -> list[Step] | None:
        """Return steps that leave playback alone; None if rows that MA has locked differ."""
        if self.interrupted or now.index is None or not now.is_whole:
            return None
        locked = max(now.index, now.buffered or 0) + 1
        # Refill rows that are not to be restored stay where they are.
        current = now._drop_rows(now._refill_ids - set(self.ids))
        fixed = len(set(now.ids[:locked]).intersection(current.ids))
        is_on_refill = now._current_id not in current.ids
        if not self._starts_like(current, fixed) or (is_on_refill and fixed < self.size):
            return None
        kept = set(self.ids)
        added = current.ids[fixed:]
        if fixed < self.size:
            added = [each for each in added if each not in kept]
        has_same_sources = self.is_mix == now.is_mix and {*self.mix_sources} == {*now.mix_sources}
        if not has_same_sources and now.ended:
            return None
        if not has_same_sources and self.mix_sources:
            return self._load_mix(self.uris[fixed:])
        was_only_added = current.size - len(added) == self.size
        if has_same_sources and was_only_added and (fixed == self.size or (added and now.shuffle)):
            steps = [
                self._step("delete_item", item_id_or_index=whole_ids.get(each, each))
                for each in added
            ]
        elif has_same_sources and fixed == locked and (move := _single_move(current.ids, self.ids)):
            row_id = whole_ids.get(move[0], move[0])
            steps = [self._step("move_item", queue_item_id=row_id, pos_shift=move[1])]
        elif self.mix_sources:
            return self._load_mix(self.uris[fixed:])
        elif fixed < self.size:
            # Only `replace_next` ends a mix, and MA refuses to change the options of one.
            option = "add" if now.ended else "replace_next"
            rest = self._loading(self.uris[fixed:], option, shuffle=self.shuffle)
            return rest + self._options(self.shuffle, now.repeat)
        else:
            return None
        return steps + self._options(now.shuffle, now.repeat)

    def _reload(self, now: Self) -> list[Step]:
        # "add" makes no sound, whereas "replace" starts on the first row.
        is_replaced = bool(now.size) and not self._is_unstarted
        steps = [self._step("clear")] if now.size and not is_replaced else []
        # Playback returns as soon as its row has. Shuffle is still off, so the order holds.
        count = (self.index or 0) + 1
        steps += self._loading(
            self.uris[:count], "replace" if is_replaced else "add", shuffle=False
        )
        if not self._is_unstarted:
            steps += self._resume(is_started=is_replaced)
        if self.mix_sources:
            return steps + self._load_mix(self.uris[count:])
        # Of MA's options, only "next" keeps the order of rows that join a shuffled queue.
        upcoming = self._loading(self.uris[count:], "next" if self.shuffle else "add")
        return steps + self._options(False, now.repeat) + upcoming

    def _resume(self, *, is_started: bool) -> list[Step]:
        """Return the steps that restore the current row, its position and the playback state."""
        steps = []
        if self.index or self.position or not is_started:
            start = self._step("play_index", index=self.index or 0, seek_position=self.position)
            steps.append(replace(start, check=self._has_its_current_row))
        if self.state != "playing":
            halt = self._step("pause" if self.state == "paused" else "stop")
            steps.append(replace(halt, check=self._wait_for_position))
        return steps

    def _load_mix(self, uris: list[str]) -> list[Step]:
        """Return the steps that start the mix after the current row, with `uris` to play next."""
        mix = self._step("play_media", media=self.mix_sources, option="replace_next")
        return [mix, *self._loading(uris, "next")]

    def _loading(self, uris: list[str], option: str, **first_arguments: Json) -> list[Step]:
        """Return steps that queue these rows, in lists as long as one call takes."""
        return [
            self._step("play_media", media=list(part), option="add")
            if number
            else self._step("play_media", media=list(part), option=option, **first_arguments)
            for number, part in enumerate(batched(uris, MAX_ITEMS, strict=False))
        ]

    def _options(self, shuffle: bool, repeat: str | None) -> list[Step]:
        steps = []
        if self.repeat not in (None, repeat):
            steps.append(self._step("repeat", repeat_mode=self.repeat))
        if shuffle != self.shuffle:
            steps.append(self._step("shuffle", shuffle_enabled=self.shuffle))
        return steps

    async def _has_its_current_row(self, reader: Reader, _: Sequence[StepResult]) -> bool:
        """MA skips what it cannot play, which may leave the queue too short for the index."""
        queue = await reader.records.queue(self.id)
        return queue is not None and queue.size > (self.index or 0)

    async def _wait_for_position(self, reader: Reader, _: Sequence[StepResult]) -> bool:
        """MA resumes from what the player last reported, which trails a seek."""
        for _attempt in range(int(_SEEK_WAIT / _SEEK_PAUSE)):
            queue = await reader.records.queue(self.id)
            if queue and queue.state == "playing" and queue.reported_elapsed >= self.position:
                break
            await asyncio.sleep(_SEEK_PAUSE)
        return True

    def _shortfall(self, now: Self) -> str | None:
        # A refill row that had to be queued again is a plain row now.
        expected = replace(self, refill_indexes=[])
        actual = now._drop_rows(now._refill_ids - set(self.ids))
        if self.mix_sources and not now.is_mix:
            return f"{self._label} is not an endless mix"
        if self.shuffle and actual.size == expected.size:
            return None
        return expected.difference(now)

    def _step(self, command: str, **arguments: Json) -> Step:
        return Step(f"player_queues/{command}", {"queue_id": self.id, **arguments})


def _position(queue: QueueRecord) -> int:
    if not (queue.current and (duration := queue.current.duration)):
        return 0
    position = queue.elapsed if queue.state == "playing" else queue.resume_position
    return max(0, min(int(position), int(duration) - 1))


def _single_move(now: list[str], wanted: list[str]) -> tuple[str, int] | None:
    """Return the row and the shift that turn one order into the other, if one move does."""
    apart = [at for at, pair in enumerate(zip(now, wanted, strict=False)) if pair[0] != pair[1]]
    if len(now) != len(wanted) or not apart:
        return None
    first, last = apart[0], apart[-1]
    have, want = now[first : last + 1], wanted[first : last + 1]
    if [*have[1:], have[0]] == want:
        return have[0], last - first
    return (have[-1], first - last) if [have[-1], *have[:-1]] == want else None
