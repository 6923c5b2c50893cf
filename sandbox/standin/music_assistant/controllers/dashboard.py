"""Dashboards, of which the demo home has none. MA's client asks before it becomes ready."""

from music_assistant_models.dashboard import DashboardDevice, DashboardSession
from music_assistant_models.enums import DashboardType

from ..helpers.api import api_command


class DashboardController:
    """The `dashboard/*` listings."""

    @api_command("dashboard/dashboards")
    async def get_dashboards(self, dashboard: DashboardType | None = None) -> list[DashboardDevice]:
        """List the screens that can show a dashboard."""
        return []

    @api_command("dashboard/sessions")
    async def get_sessions(self) -> list[DashboardSession]:
        """List the dashboards that are being shown."""
        return []
