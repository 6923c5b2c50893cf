"""The plugin's assumptions about MA, each as a check that only reads.

A check returns what it saw, or raises. Its words hold MA's vocabulary and nothing of the household.
"""

import re
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager

from ...gate.confirm.channel import Channel
from ...gate.gate import Gate
from ...host.interface import Host, Json, User
from ...host.interface.names import NAMED_KINDS
from ...pace import pace
from ...policy.reach import Reach
from ...results.result_filter import Audience
from ...results.screen import screen
from ...specs.effects import effect_of
from ...specs.lookup import spec_of

_TRACK_SAMPLE_SIZE = 5
_MOST_LISTED = 20
# A provider may put an account's id into the name of a command.
_PLAIN_COMMAND = re.compile(r"[a-z_/]+")
# What the everyday commands send, where no check can send it.
_SENT = {
    "player_queues/play_media": ("queue_id", "media", "option"),
    "player_queues/transfer": ("source_queue_id", "target_queue_id"),
    "player_queues/delete_item": ("queue_id", "item_id_or_index"),
    "player_queues/move_item": ("queue_id", "queue_item_id", "pos_shift"),
    "players/cmd/pause": ("player_id",),
    "players/cmd/set_members": ("target_player", "player_ids_to_add", "player_ids_to_remove"),
    "players/cmd/volume_set": ("player_id", "volume_level"),
    "music/playlists/add_playlist_tracks": ("db_playlist_id", "uris"),
    "music/playlists/remove_playlist_tracks": ("db_playlist_id", "positions_to_remove"),
    "music/playlists/create_playlist": ("name",),
    "music/search": ("search_query", "media_types", "limit"),
}


class CheckFailed(Exception):
    """An assumption does not hold."""


class CheckWarning(Exception):
    """The plugin works, with a limit that an admin should know."""


class SelfChecks:
    """The checks, made as one admin."""

    def __init__(self, host: Host, gate: Gate, admin: User) -> None:
        self._host = host
        self._gate = gate
        self._admin = admin

    def by_name(self) -> dict[str, Callable[[], Awaitable[str]]]:
        """Return every check, in the order of the report."""
        return {
            "Private names": self._private_names,
            "Queue ids": self._check_queue_ids,
            "Filters": self._filters,
            "Everyday reads": self._everyday_reads,
            "Everyday changes": self._everyday_changes,
            "Unknown commands": self._unknown_commands,
        }

    async def _private_names(self) -> str:
        missing = await self._host.inspection.missing_names()
        _require(not missing, f"{'; '.join(map(str, missing))}.")
        return "All are there."

    async def _check_queue_ids(self) -> str:
        """Check that each way to reach a queue, empty or not, names it by its player's id."""
        with _reading("Reading the players' state"):
            players = self._host.home.players()
        queues = await self._rows("player_queues/all")
        player_rows = await self._rows("players/all")
        internal_ids = self._host.inspection.get_internal_queue_ids()
        _require(
            all(queue.get("queue_id") in players for queue in queues),
            "player_queues/all has a queue_id that is not a player's id.",
        )
        _require(
            all(player.queue_id in (None, *players) for player in players.values()),
            "A player's active queue has an id that is not a player's id.",
        )
        _require(
            all(player.get("active_source") not in internal_ids for player in player_rows),
            "players/all has an internal queue id in active_source.",
        )
        for queue_id in (queue["queue_id"] for queue in queues):
            with _reading("player_queues/get"):
                reply = await self._host.registry.run(
                    "player_queues/get", {"queue_id": queue_id}, None
                )
            _require(
                (reply.data or {}).get("queue_id") == queue_id,
                "player_queues/get does not return the queue of the player that it is given.",
            )
            _require(
                self._host.inspection.get_queue_owner(queue_id) == queue_id,
                "A player's id does not map to the internal id of its queue.",
            )
        return _checked("Every queue is addressed by its player's id.", {"queues": queues})

    async def _filters(self) -> str:
        home = self._host.home
        nothing = Reach(frozenset(), frozenset({"library"}))
        audience = Audience(nothing, None, home.players, home.providers)
        samples = {
            "players": await self._rows("players/all"),
            "queues": await self._rows("player_queues/all"),
            "tracks": await self._rows(
                "music/tracks/library_items", limit=_TRACK_SAMPLE_SIZE, summary=False
            ),
        }
        for kind, rows in samples.items():
            _require(not screen(rows, audience), f"Hidden {kind} would stay in a result.")
        return _checked("Hidden records leave results.", samples)

    async def _everyday_reads(self) -> str:
        """Go through the gate, but past the policy, which is a choice and not a fault."""
        caller = self._gate.identifier.from_page(self._admin, self._admin)
        reader = self._gate.reader(caller)
        reads: dict[str, Json] = {
            **{f"music/{kind}s/library_items": {"limit": 1} for kind in NAMED_KINDS},
            "music/in_progress_items": {"limit": 1},
            "music/recently_played_items": {"limit": 1},
            # Any other search would send requests to the streaming services.
            "music/search": {"search_query": "test", "limit": 1, "providers": ["library"]},
        }
        for name, arguments in reads.items():
            with _reading(name):
                await reader.read(name, **arguments)
        with _reading("assistant/now_playing"):
            await self._gate.run(caller, "assistant/now_playing", {}, Channel())
        return "The library, the play log and what is playing can be read through the gate."

    async def _everyday_changes(self) -> str:
        commands = self._host.registry.commands()
        for name, sent in _SENT.items():
            _require(name in commands, f"There is no {name}.")
            parameters = {each.name: each.required for each in commands[name].parameters}
            for parameter in sent:
                _require(parameter in parameters, f"{name} does not take {parameter}.")
            for parameter, is_required in parameters.items():
                _require(parameter in sent or not is_required, f"{name} needs {parameter}.")
        return "Their commands take what the plugin sends. None was run."

    async def _unknown_commands(self) -> str:
        unknown = []
        for name, command in self._host.registry.commands().items():
            await pace()
            if effect_of(command) and not spec_of(name).needs:
                unknown.append(name)
        if not unknown:
            return "None."
        named = sorted(filter(_PLAIN_COMMAND.fullmatch, unknown))[:_MOST_LISTED]
        others = [f"{len(unknown) - len(named)} not shown"] if len(unknown) > len(named) else []
        raise CheckWarning(f"These get a cautious permission: {', '.join(named + others)}.")

    async def _rows(self, name: str, /, **arguments: Json) -> list[Json]:
        """Read past the gate, so that MA's own shape shows."""
        with _reading(name):
            data = (await self._host.registry.run(name, arguments, None)).data
        rows = data if isinstance(data, list) else [data]
        _require(all(isinstance(each, dict) for each in rows), f"{name} does not give records.")
        return rows


def _require(holds: bool, otherwise: str) -> None:
    if not holds:
        raise CheckFailed(otherwise)


def _checked(claim: str, samples: dict[str, list[Json]]) -> str:
    empty = [kind for kind, rows in samples.items() if not rows]
    return f"{claim} Not tried, as there are none: {', '.join(empty)}." if empty else claim


@contextmanager
def _reading(what: str) -> Iterator[None]:
    """Say in the report what was being read, if that raises."""
    try:
        yield
    except Exception as error:
        error.add_note(what)
        raise
