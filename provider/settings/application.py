"""The plugin together with its settings: what MA's provider object drives."""

import asyncio
import logging
from collections.abc import Callable, Sequence
from typing import Protocol

from ..errors import ExecutionFailed, InvalidArguments, NotFoundOrForbidden
from ..host.interface import (
    ButtonOutcome,
    Host,
    SettingsRow,
    SettingsStore,
    Token,
    UnsupportedHost,
    User,
)
from . import importing, page
from .live import LiveSettings
from .migration import merge_pending_save

LOGGER = logging.getLogger(__name__)


class RunningPlugin(Protocol):
    """What the settings need of the plugin."""

    async def start(self) -> None:
        """Start, leaving nothing behind on failure."""

    async def stop(self) -> None:
        """Release everything."""

    def notices(self) -> list[str]:
        """Return what an admin should know."""

    async def clients(self, user: User) -> Sequence[Token]:
        """Return a user's tokens under the ids that key their settings, and their owner's names."""

    async def wizard_link(self, user: User) -> str:
        """Return a single-use link that opens the Connect Wizard as this user."""

    async def self_test(self, user: User | None) -> list[str]:
        """Run the self-test as an admin, and return its report, which ends with a summary."""


type PluginFactory = Callable[[Host, LiveSettings], RunningPlugin]


class ConfiguredPlugin:
    """See `HostedApplication`."""

    def __init__(
        self, host: Host, store: SettingsStore, import_plugin: Callable[[], PluginFactory]
    ) -> None:
        self._host = host
        self._store = store
        self._import_plugin = import_plugin
        self._settings = LiveSettings(store)
        self._host_notices: list[str] = []
        self._self_test_report: list[str] = []
        self._plugin: RunningPlugin | None = None

    async def start(self) -> None:
        """Import the plugin off the loop, and start it."""
        await self._inspect_host()
        factory = await asyncio.to_thread(self._import_plugin)
        await merge_pending_save(self._store, self._host.home.data_dir)
        self._settings.reload()
        plugin = factory(self._host, self._settings)
        await plugin.start()
        self._plugin = plugin

    async def stop(self) -> None:
        """Stop the plugin, if it runs."""
        plugin, self._plugin = self._plugin, None
        if plugin is not None:
            # MA does not report a save that also disables the plugin.
            self._settings.merge_save()
            await plugin.stop()

    def saved(self) -> None:
        """Apply the values that MA has just stored."""
        self._settings.merge_save()

    async def rows(self, viewer: User | None) -> Sequence[SettingsRow]:
        """Describe the page for one viewer."""
        plugin = self._plugin
        users: Sequence[User] = ()
        if viewer is not None:
            users = await self._host.accounts.users() if viewer.is_admin else [viewer]
        tokens = [token for user in users for token in await plugin.clients(user)] if plugin else []
        return page.rows(
            page.Facts(
                viewer=viewer,
                # Read after the last await, so that the revisions match the values that MA sends.
                stored=self._store.read(),
                base_url=self._host.web.base_url,
                is_path_taken=self._host.web.is_path_taken,
                users=users,
                tokens=tokens,
                players=list(self._host.home.players().values()) if viewer else [],
                notices=[*self._host_notices, *plugin.notices()] if plugin else [],
                can_import=self._store.read_other(importing.SOURCE) is not None,
                self_test_report=self._self_test_report,
            )
        )

    async def press(
        self, button: str, viewer: User | None, browser_url: str | None
    ) -> ButtonOutcome:
        """Press a button. Each checks the viewer's role, since MA checks only a scope."""
        if button == page.OPEN_WIZARD:
            return await self._open_wizard(viewer, browser_url)
        if button == page.IMPORT:
            return self._import(viewer)
        if button == page.SELF_TEST:
            report = self._self_test_report = await self._running().self_test(viewer)
            return ButtonOutcome(
                f"{report[-1]} The report is at the end of this page; if not, open the page again."
            )
        raise InvalidArguments("The MCP Gateway settings have no such button.")

    async def _inspect_host(self) -> None:
        inspection = self._host.inspection
        missing, server = await inspection.missing_names(), f"Music Assistant {inspection.version}"
        if essential := [str(each) for each in missing if each.is_essential]:
            raise UnsupportedHost(f"MCP Gateway does not support {server}: {'; '.join(essential)}.")
        self._host_notices = [f"In {server}, {each}. Update MCP Gateway." for each in missing]
        for notice in self._host_notices:
            LOGGER.warning(notice)

    async def _open_wizard(self, viewer: User | None, browser_url: str | None) -> ButtonOutcome:
        if viewer is None or not page.may_connect(viewer):
            raise NotFoundOrForbidden("Sign in with an account of your own to connect a client.")
        link = await self._running().wizard_link(viewer)
        # The browser is known to reach its own address; the external one may be down.
        if browser_url and not link.startswith(f"{browser_url}/"):
            link = browser_url + link[link.rindex(f"{self._settings.current.mount_path}/connect") :]
        return ButtonOutcome("The Connect Wizard opens in a new tab.", open_url=link)

    def _import(self, viewer: User | None) -> ButtonOutcome:
        if viewer is None or not viewer.is_admin:
            raise NotFoundOrForbidden("Only an admin can import settings.")
        self._running()
        if (theirs := self._store.read_other(importing.SOURCE)) is None:
            return ButtonOutcome(f"Nothing was imported: {importing.SOURCE} is not set up here.")
        plan = importing.plan(theirs, self._store.read())
        self._settings.write(plan.values)
        return ButtonOutcome(plan.report, changed_settings=bool(plan.values))

    def _running(self) -> RunningPlugin:
        if self._plugin is None:
            raise ExecutionFailed("MCP Gateway is starting or stopping. Try again.")
        return self._plugin
