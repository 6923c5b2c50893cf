"""The `sandbox/*` commands that depend on the fake host's internals."""

import copy
from datetime import timedelta
from typing import Any

from music_assistant_models.config_entries import ConfigEntry
from music_assistant_models.enums import ConfigEntryType, PlayerType, ProviderType
from music_assistant_models.errors import InvalidDataError
from music_assistant_models.provider import ProviderManifest

from .portable_commands import PortableCommands, sandbox_command
from .providers.demo import DemoProvider
from .providers.packages import DemoPackage
from .seed import seed_provider
from .sim.rooms import room


class Levers(PortableCommands):
    """Admin commands that no real server has."""

    @sandbox_command("reset")
    async def reset(self) -> None:
        """Return the server to its state just after start-up."""
        await self.mass.snapshot.restore()

    @sandbox_command("mint_token")
    async def mint_token(
        self,
        username: str = "admin",
        name: str = "Test",
        legacy: bool = False,
        aud: Any = None,
        expires_in: int | float | None = None,
    ) -> dict[str, str | None]:
        """Mint a long-lived token for any user, Home Assistant's own included."""
        auth = self.mass.webserver.auth
        if (user := await auth.get_user_by_username(username)) is None:
            raise InvalidDataError(f"No enabled user is named {username}")
        lifetime = timedelta(seconds=expires_in or 0)
        token = auth.mint(user, name, True, lifetime, legacy, **({"aud": aud} if aud else {}))
        return {"token": token, "token_id": await auth.get_token_id_from_token(token)}

    @sandbox_command("add_provider")
    async def add_provider(self, domain: str, values: dict[str, Any] | None = None) -> None:
        """Install and load a plugin that does nothing, with these stored settings.

        It declares each text among them as a plain string.
        """
        manifest = ProviderManifest(ProviderType.PLUGIN, domain, domain, "Does nothing.", [])
        entries = tuple(
            ConfigEntry(key=key, type=ConfigEntryType.STRING, label=key, required=False)
            for key, value in (values or {}).items()
            if isinstance(value, str)
        )
        kind = type("Idle", (DemoProvider,), {"ENTRIES": entries})
        self.mass._packages[domain] = DemoPackage(kind, manifest)
        self.mass.config.store_provider(domain, domain, values or {})
        await self.mass.load_provider(domain)

    @sandbox_command("restore_provider")
    async def restore_provider(self, instance_id: str) -> None:
        """Give a demo provider its first settings back, and load it."""
        seed_provider(self.mass, instance_id)
        await self.mass.load_provider(instance_id)

    @sandbox_command("set_stream_title")
    def set_stream_title(self, queue_id: str, title: str) -> None:
        """Say which song is on, as a station does in its stream."""
        row = self.mass.player_queues.require(queue_id).queue.current_item
        if row and row.streamdetails:
            row.streamdetails.stream_title = title

    @sandbox_command("buffer_next")
    def buffer_next(self, queue_id: str) -> None:
        """Mark a queue's next row as buffered, as when a speaker has begun to fetch it."""
        data = self.mass.player_queues.require(queue_id)
        data.queue.index_in_buffer = data.get_next_index()
        data.signal()

    @sandbox_command("end_queue")
    def end_queue(self, queue_id: str) -> None:
        """Stop a queue as if its last row had been played to the end."""
        self.mass.player_queues.require(queue_id).mark_ended()

    @sandbox_command("add_player")
    def add_player(
        self,
        name: str,
        kind: str = "player",
        hidden: bool = False,
        private: bool = False,
        mergeable: bool = False,
    ) -> str:
        """Add a player of any type, and return its id. A `mergeable` one has another provider."""
        speaker = room(f"extra_{name.lower()}", name, 30, kind=PlayerType(kind))
        speaker.device.hide_in_ui, speaker.device.private = hidden, private
        speaker.device.provider = "demo_outputs" if mergeable else speaker.device.provider
        self.mass.players.add(speaker)
        return speaker.player_id

    @sandbox_command("deafen")
    def deafen(self, player_id: str, deaf: bool = True) -> None:
        """Make a speaker take commands and stay as it is."""
        speaker = self.mass.players.require(player_id)
        speaker.stuck_at = copy.deepcopy(speaker.device) if deaf else None

    @sandbox_command("report_after")
    def report_after(self, seconds: float) -> float:
        """Set how late the speakers report a change, and return how late they did."""
        before, self.mass.players.lag = self.mass.players.lag, seconds
        return before

    @sandbox_command("fail_search")
    async def fail_search(self, instance_id: str, failing: bool = True) -> None:
        """Make a streaming service's searches time out, at once, while it stays available."""
        self.mass.music.finder.is_streaming_search_failing = failing

    @sandbox_command("fail_queries")
    async def fail_queries(self, failing: bool = True) -> None:
        """Make a plugin's own queries of the database fail, as they would on another schema."""
        self.mass.music.library.store.fails_queries = failing

    @sandbox_command("sync_track")
    async def sync_track(self, item_id: int, name: str, is_new: bool = False) -> None:
        """Rename a track, or add a copy under this name, as a sync does: without an event."""
        library = self.mass.music.library
        row = await library.find("track", item_id, "library")
        if is_new:
            row = await library.store.insert(row._replace(path=f"{row.path}.{name}.flac"))
        await library.store.update(row, name=name)
