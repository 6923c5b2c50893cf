"""The stand-in's music side: a seeded library, speakers and queues behind MA's commands."""

import asyncio
from collections.abc import Iterable
from typing import TYPE_CHECKING

from .api import register_all
from .enqueue import Enqueue
from .grouping import Grouping
from .library import Library, get_user_id
from .music import MusicController
from .party import PartyCommands
from .players import PlayerController
from .queue_edits import QueueEdits
from .queues import PlayerQueuesController
from .rooms import household
from .seed import Seeder
from .sleep_timers import SleepTimers
from .store import Row, Store
from .transport import Transport
from .volume import Volume

if TYPE_CHECKING:
    from music_assistant.mass import MusicAssistant

__all__ = [
    "MusicController",
    "PlayerController",
    "PlayerQueuesController",
    "create_store",
    "install",
]


async def create_store(tracks: int | Iterable[Row]) -> Store:
    """Build the library's database.

    :param tracks: The library's rows, or how many tracks to invent: at least the named ones.
    """
    rows = Seeder(tracks).rows() if isinstance(tracks, int) else tracks
    return await asyncio.to_thread(Store, rows, get_user_id)


async def install(mass: MusicAssistant, store: Store) -> None:
    """Give the host its music, player and queue controllers, and register their commands."""
    mass.music = MusicController(Library(mass, store))
    mass.players = players = PlayerController(mass)
    mass.player_queues = queues = PlayerQueuesController(mass)
    await mass.music.history.seed()
    await mass.music.playlists.load_files()
    players.add(*household())

    mass.music.register()
    for family in (Transport, Volume, Grouping, SleepTimers, PartyCommands):
        register_all(mass, family(players))
    for owner in (players, queues, queues.playback, QueueEdits(queues), Enqueue(queues)):
        register_all(mass, owner)
