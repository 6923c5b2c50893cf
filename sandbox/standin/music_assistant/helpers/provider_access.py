"""Who may use which music source."""

from typing import TYPE_CHECKING

from music_assistant_models.access import AccessRecord, ProviderAccess
from music_assistant_models.auth import User, UserRole
from music_assistant_models.enums import ProviderSharing, ProviderType

from ..constants import CONF_PROVIDERS

if TYPE_CHECKING:
    from ..mass import MusicAssistant


def visible_music_sources(mass: MusicAssistant, user: User | None) -> list[str] | None:
    """Return the sources that a user may see, or None for all. Admins get no exemption."""
    sources = [
        instance_id
        for instance_id, raw in mass.config.get(CONF_PROVIDERS, {}).items()
        if raw["type"] == ProviderType.MUSIC
    ]
    visible = [each for each in sources if access_allows(source_access(mass, each), user)]
    return None if visible == sources else visible


def source_access(mass: MusicAssistant, instance_id: str) -> ProviderAccess | None:
    """Return a source's access record; None for a source of the whole home."""
    raw = mass.config.get(f"{CONF_PROVIDERS}/{instance_id}/access")
    return ProviderAccess.from_dict(raw) if raw else None


def access_allows(access: AccessRecord | None, user: User | None) -> bool:
    """Say whether an access record lets a user in."""
    if access is None or access.sharing is ProviderSharing.EVERYONE:
        return True
    return user is not None and (
        user.user_id == access.owner
        or (access.sharing is ProviderSharing.MEMBERS and user.role != UserRole.GUEST)
        or (access.sharing is ProviderSharing.SELECTED and user.user_id in access.shared_users)
    )
