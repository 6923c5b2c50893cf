"""Reading and changing one client's settings, for the Clients page."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from ..errors import InvalidArguments, NotFoundOrForbidden
from ..host.interface import Home, Json, Player, User
from ..policy.profiles import Profile
from ..text.quoting import quoted
from . import parsers
from .client_table import CLIENT_SETTINGS, ClientSetting, Options
from .keys import PolicyKeys
from .live import LiveSettings
from .normalization import get_equivalent_matrix
from .texts import description_of

_BY_NAME = {setting.name: setting for setting in CLIENT_SETTINGS}


@dataclass(frozen=True, slots=True)
class ClientField:
    """One setting of one client, as a form shows it."""

    name: str
    label: str
    description: str | None  # Markdown
    kind: str
    options: Options
    limits: tuple[int, int] | None
    value: Json  # the one in force
    default: Json
    is_inherited: bool
    is_editable: bool


class ClientSettings:
    """Clients' settings in MA's store. The caller checks that the user may see the client."""

    def __init__(self, settings: LiveSettings, home: Home) -> None:
        self._settings = settings
        self._home = home

    def fields(self, client_id: str, viewer: User) -> list[ClientField]:
        """Describe every setting of a client."""
        current, keys = self._settings.current, PolicyKeys.of_token(client_id)
        return [
            ClientField(
                name=setting.name,
                label=keys.label(keys.of(setting)),
                description=description_of(setting.key),
                kind=setting.kind,
                options=self._rooms(viewer) if setting.kind == "player" else setting.options,
                limits=setting.limits,
                value=setting.value_in(current.policy_for(client_id)),
                default=setting.value_in(current.default_policy),
                is_inherited=parsers.inherits(self._settings.stored.get(keys.of(setting))),
                is_editable=_may_change(viewer, setting),
            )
            for setting in CLIENT_SETTINGS
        ]

    def change(self, client_id: str, actor: User, values: Mapping[str, Json]) -> None:
        """Store all of these values, by setting name, or none. None returns one to the default."""
        self._settings.write(self.validate(client_id, actor, values))

    def validate(self, client_id: str, actor: User, values: Mapping[str, Json]) -> dict[str, Json]:
        """Return what `change` would store, or raise what it would."""
        keys, stored = PolicyKeys.of_token(client_id), {}
        for name, value in values.items():
            if (setting := _BY_NAME.get(name)) is None:
                raise InvalidArguments(f"A client has no setting {quoted(name)}.")
            key = keys.of(setting)
            stored[key] = self._checked(setting, keys.label(key), actor, value)
        if stored.get(keys.profile) == Profile.CUSTOM:
            stored |= get_equivalent_matrix(keys, self._settings.current.policy_for(client_id))
        return stored

    def _checked(self, setting: ClientSetting, label: str, actor: User, value: Json) -> Json:
        if not _may_change(actor, setting):
            raise NotFoundOrForbidden(f"Only an admin can change {quoted(label)}.")
        if parsers.inherits(value):
            return None
        try:
            parsed = setting.parse(value)
        except ValueError as cause:
            raise InvalidArguments(f"{label}: {quoted(value)} {cause}.") from None
        if setting.kind == "player" and parsed not in dict(self._rooms(actor)):
            raise InvalidArguments(f"{label}: {quoted(value)} is not one of your players.")
        # MA's page holds a client's values as text, because each can also be "Inherit".
        if setting.kind == "switch":
            return "on" if parsed else "off"
        return str(parsed)

    def _rooms(self, user: User) -> Options:
        return room_options(self._home.players().values(), user)


def room_options(players: Iterable[Player], user: User) -> Options:
    """List the rooms within a user's reach, by name."""
    rooms = [
        player
        for player in players
        if player.enabled
        and not player.is_protocol
        and (user.players is None or player.id in user.players)
    ]
    return tuple((each.id, each.name) for each in sorted(rooms, key=lambda p: p.name.casefold()))


def _may_change(user: User, setting: ClientSetting) -> bool:
    return user.is_admin or setting.owner_may_change
