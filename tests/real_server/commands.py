"""The `sandbox/*` test commands that need an implementation of their own on real MA."""

import hashlib
import inspect
import secrets
import sys
from datetime import UTC, datetime, timedelta
from importlib import import_module
from types import ModuleType
from typing import Any

import jwt
from music_assistant.controllers.music.media.base import SUPPRESS_MEDIA_ITEM_UPDATES
from music_assistant.models.plugin import PluginProvider
from music_assistant.portable_commands import PortableCommands, sandbox_command
from music_assistant_models.config_entries import ConfigEntry
from music_assistant_models.enums import (
    ConfigEntryType,
    IdentifierType,
    PlayerType,
    ProtocolRole,
    ProviderType,
)
from music_assistant_models.provider import ProviderManifest

from . import household
from .reset import ServerSnapshot


class RealServerCommands(PortableCommands):
    """Each command has the name, parameters and effect of the fake host's."""

    async def install(self):
        """Register the commands, and record the state that `sandbox/reset` returns to."""
        for _, method in inspect.getmembers(self, lambda member: hasattr(member, "api_cmd")):
            self.mass.register_api_command(
                method.api_cmd, method, required_scope=method.api_required_scope, alias=True
            )
        self._snapshot = ServerSnapshot(self.mass)
        await self._snapshot.copy_databases()

    @sandbox_command("reset")
    async def reset(self) -> None:
        await self._snapshot.restore()
        self.fail_search("streamco--demo", failing=False)

    @sandbox_command("mint_token")
    async def mint_token(
        self,
        username: str = "admin",
        name: str = "Test",
        legacy: bool = False,
        aud: Any = None,
        expires_in: int | float | None = None,
    ) -> dict[str, str]:
        auth = self.mass.webserver.auth
        token = await auth.create_token(await auth.get_user_by_username(username), name, True)
        claims = jwt.decode(token, options={"verify_signature": False})
        if expires_in:
            claims["exp"] = int((datetime.now(UTC) + timedelta(seconds=expires_in)).timestamp())
        claims |= {"aud": aud} if aud else {}
        token = (
            secrets.token_urlsafe(48) if legacy else jwt.encode(claims, auth.jwt_helper.secret_key)
        )
        columns = {
            "token_hash": hashlib.sha256(token.encode()).hexdigest(),
            "expires_at": datetime.fromtimestamp(claims["exp"], UTC).isoformat(),
        }
        await auth.database.update("auth_tokens", {"token_id": claims["jti"]}, columns)
        return {"token": token, "token_id": claims["jti"]}

    @sandbox_command("add_provider")
    async def add_provider(self, domain: str, values: dict[str, Any] | None = None) -> None:
        class IdlePlugin(PluginProvider):
            url = (values or {}).get("url")  # MA reads it from the provider of the domain "hass".

            async def get_config_entries(self):
                return tuple(
                    ConfigEntry(key=key, type=ConfigEntryType.STRING, label=key, required=False)
                    for key, value in (values or {}).items()
                    if isinstance(value, str)
                )

        async def setup(mass, manifest, config):
            return IdlePlugin(mass, manifest, config)

        module = ModuleType(f"music_assistant.providers.{domain}")
        module.setup = setup
        sys.modules[module.__name__] = module
        manifest = ProviderManifest(ProviderType.PLUGIN, domain, domain, "Does nothing.", [])
        self.mass._provider_manifests[domain] = manifest
        await household.add_provider(self.mass, domain, values)

    @sandbox_command("restore_provider")
    async def restore_provider(self, instance_id: str) -> None:
        await household.add_provider(self.mass, instance_id)

    @sandbox_command("fail_search")
    def fail_search(self, instance_id: str, failing: bool = True) -> None:
        self.mass.get_provider(instance_id).search_fails = failing

    @sandbox_command("sync_track")
    async def sync_track(self, item_id: int, name: str, is_new: bool = False) -> None:
        tracks = self.mass.music.tracks
        track = await tracks.get_library_item(item_id)
        track.name, track.sort_name = name, name.lower()
        SUPPRESS_MEDIA_ITEM_UPDATES.set(True)
        if not is_new:
            await tracks.update_item_in_library(item_id, track, overwrite=True)
            return
        mapping = next(iter(track.provider_mappings))
        mapping.item_id += f".{name}.flac"
        track.item_id, track.provider = mapping.item_id, mapping.provider_instance
        track.provider_mappings, track.track_number = {mapping}, track.track_number + 100
        await tracks.add_item_to_library(track)

    @sandbox_command("add_player")
    async def add_player(
        self,
        name: str,
        kind: str = "player",
        hidden: bool = False,
        private: bool = False,
        mergeable: bool = False,
    ) -> str:
        if mergeable and not self.mass.get_provider("demo_outputs"):
            await household.add_provider(self.mass, "demo_outputs")
        provider = self.mass.get_provider("demo_outputs" if mergeable else "demo_players")
        speaker = import_module("music_assistant.providers.demo_players").Speaker(
            provider, name, 30
        )
        speaker._attr_role = ProtocolRole.AUDIO if mergeable else ProtocolRole.NATIVE
        if mergeable:  # MA delays the player of an audio protocol that has no MAC address
            speaker.device_info.add_identifier(IdentifierType.MAC_ADDRESS, "00:11:22:33:44:55")
        speaker._attr_type = PlayerType(kind)
        speaker._attr_hidden_by_default, speaker._attr_private = hidden, private
        await provider.add_speaker(speaker, f"extra_{name.lower()}")
        return speaker.player.player_id

    @sandbox_command("deafen")
    def ignore_commands(self, player_id: str, deaf: bool = True) -> None:
        for speaker in self.mass.players.get_player(player_id).attached_protocols.values():
            speaker.ignores_commands = deaf

    @sandbox_command("report_after")
    def set_report_delay(self, seconds: float) -> float:
        provider = self.mass.get_provider("demo_players")
        previous_delay, provider.report_delay = provider.report_delay, seconds
        return previous_delay

    @sandbox_command("buffer_next")
    def buffer_next(self, queue_id: str) -> None:
        queues, queue = self.mass.player_queues, self._get_queue(queue_id)
        next_item = queues.get_next_item(queue.queue_id, queue.current_index)
        queues.track_loaded_in_buffer(queue.queue_id, next_item.queue_item_id)

    @sandbox_command("end_queue")
    async def end_queue(self, queue_id: str) -> None:
        queue = self._get_queue(queue_id)
        await self.mass.player_queues.stop(queue.queue_id)
        self.mass.player_queues.mark_ended(queue.queue_id)

    @sandbox_command("set_stream_title")
    def set_stream_title(self, queue_id: str, title: str) -> None:
        self._get_queue(queue_id).current_item.streamdetails.stream_title = title

    def _get_queue(self, queue_id):
        return self.mass.player_queues.get(queue_id)
