"""What the server holds."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Literal, Protocol

from .accounts import User
from .basics import Json, Remove
from .names import LibraryNames
from .state import (
    ConfigKind,
    ConfigShape,
    HostEvent,
    MediaRef,
    Player,
    PlaylistRow,
    Provider,
    QueueRow,
)


class Home(Protocol):
    """What the server holds, unfiltered."""

    @property
    def data_dir(self) -> Path:
        """MA's data folder, which also holds its log."""

    @property
    def names(self) -> LibraryNames:
        """The library's names."""

    def players(self) -> Mapping[str, Player]:
        """Return every player by id, offline and disabled ones too."""

    def resolve_player_id(self, player_id: str) -> str:
        """Return the player that MA would address for `player_id`; else `player_id` itself.

        MA also accepts the old id of a merged player, and the internal id of a player's queue.
        """

    def watch_pauses(self) -> Remove:
        """Keep each player's `paused_at` up to date."""

    def providers(self) -> Mapping[str, Provider]:
        """Return every configured provider by instance id."""

    def queue_rows(self, queue_id: str, limit: int) -> list[QueueRow]:
        """Return a queue's first rows, at a small part of the cost of their full records."""

    async def playlist_rows(
        self, playlist_id: str, user: User | None, *, fresh: bool
    ) -> list[PlaylistRow]:
        """Return every row of a library playlist that MA gives this user, past its cache if fresh.

        :raises HostError: if the playlist cannot be read.
        """

    async def check_playlist_permission(
        self, playlist_id: str, user: User, action: Literal["edit", "manage"]
    ) -> None:
        """Run MA's own permission check for a change to a library playlist.

        :param action: "edit" changes its rows; "manage" renames or deletes it.
        :raises HostError: with MA's reason, if `user` lacks the permission.
        """

    def has_playlist_tasks(self, playlist_id: str) -> bool:
        """Say whether a background task that edits this library playlist is pending or running."""

    async def resolve_identities(self, uris: Iterable[str]) -> dict[str, str]:
        """Map each URI to its item's library URI, or to itself if the library lacks the item.

        Two URIs of one item get the same value, whichever source they name.

        :raises HostError: if the library cannot be read.
        """

    async def library_tracks(self, uris: Iterable[str]) -> set[str]:
        """Return those of the URIs that are library tracks, in one query for any number."""

    def queue_row_ids(self, queue_id: str) -> list[str]:
        """Return the id of each of a queue's rows."""

    def announcement_volume(self, player_id: str, level: int) -> int | None:
        """Return the level that MA makes of this one; None if it leaves the volume alone."""

    async def parse_uri(self, uri: str) -> MediaRef | None:
        """Read a URI or share link with MA's own parser; None if it is neither."""

    async def config_shape(self, kind: ConfigKind, target: str) -> ConfigShape | None:
        """Describe a target's settings; None if it is unknown or cannot be read.

        A provider is named by instance id, or by domain when it is yet to be created.
        """

    def secrets(self) -> frozenset[str]:
        """Return every stored secret, in the clear and as ciphertext, so results can be scrubbed.

        The same object is returned until something changes.
        """

    def encrypt(self, text: str) -> str:
        """Encrypt with the key that MA keeps its own secrets under. Safe in any thread."""

    def decrypt(self, ciphertext: str) -> str:
        """Reverse `encrypt`; empty if MA's key is another by now. Safe in any thread."""

    def subscribe(self, callback: Callable[[HostEvent], None]) -> Remove:
        """Call back on the event loop for every event."""

    def interface_path(self, ref: MediaRef) -> str | None:
        """Return the path, below the base URL, of an item's page in MA's own interface."""

    async def thumbnail(self, image: Json, size: int) -> bytes | None:
        """Return a JPEG of an image record taken from a media item."""
