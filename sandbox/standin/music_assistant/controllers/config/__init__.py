"""Settings of providers, core controllers, players and queues."""

from .core import CoreConfigs
from .flows import SetupFlows
from .players import PlayerConfigs


class ConfigController(SetupFlows, CoreConfigs, PlayerConfigs):
    """`mass.config`."""
