"""Subclasses of 2.11's models that map internal queue ids during serialization, as 2.12's do."""

from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from music_assistant_models import config_entries, player, player_queue, queue_item

QUEUE_ID_RESOLVER: ContextVar[Callable[[str], str]] = ContextVar("queue_id_resolver", default=str)


def _map_queue_id(data: dict[str, Any], key: str) -> dict[str, Any]:
    data[key] = data[key] and QUEUE_ID_RESOLVER.get()(data[key])
    return data


@dataclass
class Player(player.Player):
    """Maps `active_source`."""

    @classmethod
    def __post_serialize__(cls, d: dict[str, Any]) -> dict[str, Any]:
        return _map_queue_id(super().__post_serialize__(d), "active_source")


@dataclass
class PlayerMedia(player.PlayerMedia):
    """Maps `source_id`."""

    def __post_serialize__(self, d: dict[str, Any]) -> dict[str, Any]:
        return _map_queue_id(d, "source_id")


@dataclass
class PlayerQueue(player_queue.PlayerQueue):
    """Maps `queue_id`."""

    def __post_serialize__(self, d: dict[str, Any]) -> dict[str, Any]:
        return _map_queue_id(super().__post_serialize__(d), "queue_id")


@dataclass
class QueueItem(queue_item.QueueItem):
    """Maps `queue_id`."""

    def __post_serialize__(self, d: dict[str, Any]) -> dict[str, Any]:
        return _map_queue_id(d, "queue_id")


@dataclass
class PlayerQueueConfig(config_entries.PlayerQueueConfig):
    """Maps `queue_id`."""

    def __post_serialize__(self, d: dict[str, Any]) -> dict[str, Any]:
        return _map_queue_id(super().__post_serialize__(d), "queue_id")
