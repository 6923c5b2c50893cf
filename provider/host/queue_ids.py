"""Mapping between a queue's internal id and the id that API clients use.

API clients address a queue by its player's id. MA 2.12 gives each queue an internal id, `mq_…`,
which must not leave this package. In MA 2.11 both ids are equal.
"""

import re
from typing import Any

from music_assistant.mass import MusicAssistant

_INTERNAL_ID = re.compile(r"mq_[0-9a-f]{16}")


def get_internal_queue_id(mass: MusicAssistant, player_id: str) -> str:
    """Return the id that MA's controllers use for the queue that `player_id` owns."""
    queues: Any = mass.player_queues
    player_id = mass.players.resolve_player_id(player_id)
    return queues.queue_id_for(player_id) if hasattr(queues, "queue_id_for") else player_id


def get_client_queue_id(mass: MusicAssistant, queue_id: str) -> str:
    """Return the id of the player that owns `queue_id`. Any other id is returned unchanged."""
    queues: Any = mass.player_queues
    return queues.player_id_for(queue_id) if hasattr(queues, "player_id_for") else queue_id


def replace_internal_queue_ids(mass: MusicAssistant, text: str) -> str:
    """Return `text` with each internal queue id replaced by its player's id."""
    return _INTERNAL_ID.sub(lambda match: get_client_queue_id(mass, match[0]), text)
