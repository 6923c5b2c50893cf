"""The plugin's settings, and the page on which MA shows them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from .accounts import User
from .basics import Json


@dataclass(frozen=True, slots=True)
class SettingsRow:
    """One entry on the settings page. Its label is plain text; its description is Markdown."""

    key: str
    kind: Literal["switch", "number", "text", "list", "button", "note", "alert"]
    label: str
    description: str | None = None
    default: Json = None
    options: tuple[tuple[str, str], ...] = ()  # value and title
    limits: tuple[int, int] | None = None
    section: str | None = None  # its title; None is the first section
    advanced: bool = False
    hidden: bool = False  # declared, so that MA stores it, but not shown
    refusal: Callable[[Json], str | None] | None = None  # why a value cannot be saved


@dataclass(frozen=True, slots=True)
class ButtonOutcome:
    """What a button on the settings page did."""

    message: str
    open_url: str | None = None
    changed_settings: bool = False


class SettingsStore(Protocol):
    """The plugin's own values in MA's config, as stored: unchecked, and without defaults."""

    def read(self) -> Mapping[str, Json]:
        """Return a copy of every stored value."""

    def write(self, values: Mapping[str, Json]) -> None:
        """Store these values beside the others, without a reload. None removes a key."""

    def read_other(self, domain: str) -> Mapping[str, Json] | None:
        """Return the stored values of another provider; None if it is not set up."""


class HostedApplication(Protocol):
    """What MA's provider object drives: the plugin's life, and its settings page."""

    async def start(self) -> None:
        """Start, leaving nothing behind on failure."""

    async def stop(self) -> None:
        """Release everything."""

    def saved(self) -> None:
        """Apply the values that MA has just stored."""

    async def rows(self, viewer: User | None) -> Sequence[SettingsRow]:
        """Describe the page, whether or not the plugin has started."""

    async def press(
        self, button: str, viewer: User | None, browser_url: str | None
    ) -> ButtonOutcome:
        """Press a button. `browser_url` is MA's address in the viewer's browser, if it is known.

        :raises GatewayError: if the viewer may not, or it cannot be done.
        """
