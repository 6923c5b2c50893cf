"""Players' settings. As in Music Assistant, none of these commands applies a player filter."""

from typing import Any, cast

from music_assistant_models.auth import Scope
from music_assistant_models.config_entries import ConfigEntry, ConfigValueType, PlayerConfig
from music_assistant_models.enums import EventType
from music_assistant_models.player import Player

from ...constants import CONF_PLAYERS
from ...helpers.api import api_command
from ...helpers.queue_ids import PlayerQueueConfig
from .entries import PLAYER_ENTRIES, QUEUE_ENTRIES
from .store import SettingsStore


class PlayerConfigs(SettingsStore):
    """The `config/players*` commands."""

    @api_command("config/players", required_scope=Scope.CONFIG_PLAYERS_READ)
    async def get_player_configs(
        self,
        provider: str | None = None,
        include_values: bool = False,
        include_unavailable: bool = True,
        include_disabled: bool = True,
    ) -> list[PlayerConfig]:
        """List the players' configurations."""
        return [
            self._player_config(state, PLAYER_ENTRIES if include_values else ())
            for state in self._player_states()
            if provider in (None, state.provider)
            and (include_unavailable or state.available)
            and (include_disabled or state.enabled)
        ]

    @api_command("config/players/get", required_scope=Scope.CONFIG_PLAYERS_READ)
    async def get_player_config(self, player_id: str) -> PlayerConfig:
        """Get one player's settings."""
        return self._player_config(self._player_state(player_id), PLAYER_ENTRIES)

    @api_command("config/players/get_value", required_scope=Scope.CONFIG_PLAYERS_READ)
    async def get_player_config_value(
        self,
        player_id: str,
        key: str,
        unpack_splitted_values: bool = False,
        *,
        default: ConfigValueType = None,
        return_type: type[ConfigValueType] | None = None,
    ) -> ConfigValueType:
        """Get one setting of a player."""
        config = await self.get_player_config(player_id)
        return self._value(f"{CONF_PLAYERS}/{player_id}", config, key, default)

    @api_command("config/players/save", required_scope=Scope.CONFIG_PLAYERS_WRITE)
    async def save_player_config(
        self, player_id: str, values: dict[str, ConfigValueType]
    ) -> PlayerConfig:
        """Change a player's settings, rename it, or enable or disable it."""
        config = await self.get_player_config(player_id)
        changed_keys, raw = self._apply_values(f"{CONF_PLAYERS}/{player_id}", config, values)
        self.set(f"{CONF_PLAYERS}/{player_id}", raw)
        if changed_keys:
            await self.mass.players.on_player_config_change(config, changed_keys)
            self.mass.signal_event(EventType.PLAYER_CONFIG_UPDATED, player_id, config)
        return await self.get_player_config(player_id)

    @api_command("config/player_queues/get", required_scope=Scope.CONFIG_PLAYERS_READ)
    def get_player_queue_config(self, queue_id: str) -> PlayerQueueConfig:
        """Get one queue's settings."""
        raw = {"queue_id": queue_id}
        return cast("PlayerQueueConfig", PlayerQueueConfig.parse(QUEUE_ENTRIES, raw))

    def get_player_value(self, player_id: str, key: str) -> Any:
        """Return a player's stored setting, or else its default."""
        default = next(entry.default_value for entry in PLAYER_ENTRIES if entry.key == key)
        return self.get(f"{CONF_PLAYERS}/{player_id}/values/{key}", default)

    async def apply_player_configs(self) -> None:
        """Give the players the names and switches that an earlier run stored."""
        for state in self._player_states():
            if self.get(f"{CONF_PLAYERS}/{state.player_id}"):
                config = self._player_config(state, PLAYER_ENTRIES)
                await self.mass.players.on_player_config_change(config, {"name", "enabled"})

    def _player_states(self) -> list[Player]:
        players = self.mass.players.all_players(return_unavailable=True, return_disabled=True)
        return [player.state for player in players]

    def _player_state(self, player_id: str) -> Player:
        if (player := self.mass.players.get_player(player_id)) is None:
            raise KeyError(f"No config found for player id {player_id}")
        return player.state

    def _player_config(self, state: Player, entries: tuple[ConfigEntry, ...]) -> PlayerConfig:
        raw = self.get(f"{CONF_PLAYERS}/{state.player_id}") or {
            "provider": state.provider,
            "player_id": state.player_id,
            "enabled": state.enabled,
            "default_name": state.name,
            "player_type": state.type,
        }
        return cast("PlayerConfig", PlayerConfig.parse(entries, raw))
