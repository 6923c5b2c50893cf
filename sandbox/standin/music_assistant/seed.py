"""What a new data folder starts with."""

from typing import TYPE_CHECKING

from music_assistant_models.auth import UserRole

from .constants import CONF_PROVIDERS, HOMEASSISTANT_SYSTEM_USER
from .providers.demo import STREAMCO_PASSWORD, STREAMCO_REFRESH_TOKEN

if TYPE_CHECKING:
    from .mass import MusicAssistant

ADMIN = "admin"
_INSTANCES = (
    "builtin",
    "filesystem_local--demo",
    "streamco--demo",
    "demo_players",
    "sync_group",
    "radio_playlist",
    "party",
    "mcp_server",
)


async def seed_users(mass: MusicAssistant, password: str) -> None:
    """Create a user of each role, and Home Assistant's own, unless there are users."""
    auth = mass.webserver.auth
    if auth.has_users:
        return
    roles = {ADMIN: UserRole.ADMIN, "member": UserRole.USER, "guest": UserRole.GUEST}
    roles["service"] = UserRole.SERVICE
    for username, role in roles.items():
        auth.set_password(await auth.create_user(username, role, username.title()), password)
    await auth.create_user(HOMEASSISTANT_SYSTEM_USER, UserRole.SERVICE, "Home Assistant")


async def seed_providers(mass: MusicAssistant) -> None:
    """Configure the demo providers that are missing."""
    for instance_id in _INSTANCES:
        if not mass.config.get(f"{CONF_PROVIDERS}/{instance_id}"):
            seed_provider(mass, instance_id)


def seed_provider(mass: MusicAssistant, instance_id: str) -> None:
    """Store a demo provider's first settings, over any that it has."""
    domain = instance_id.partition("--")[0]
    values, setup_data = {}, {}
    if domain == "streamco":
        values = {"username": "listener", "password": mass.config.encrypt_string(STREAMCO_PASSWORD)}
        setup_data = {"refresh_token": mass.config.encrypt_string(STREAMCO_REFRESH_TOKEN)}
    mass.config.store_provider(domain, instance_id, values, setup_data)
