"""The settings page, as data."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ..host.interface import Json, Player, SettingsRow, Token, User
from ..policy.profiles import Profile
from ..text.quoting import quoted
from . import revisions
from .client_table import Options
from .clients import room_options
from .keys import MANUAL_TOKEN_IDS, PolicyKeys
from .policy_rows import client_rows, default_rows
from .texts import description_of, label_of, section_title
from .values import EVENT_BUFFER_RANGE, Problem, Settings

OPEN_WIZARD = "open_connect"
IMPORT = "import_fastmcp_server"
SELF_TEST = "run_self_test"

_CLIENT_TOKEN_PREFIX = "MCP — "
_ID_SHOWN = 8
_DEFAULTS = Settings()
_STORED_TYPES: dict[str, type | tuple[type, ...]] = {
    "switch": bool,
    "number": int,
    "text": (str, int, float),
    "list": list,
}

type ClientNames = Mapping[PolicyKeys, str]


@dataclass(frozen=True, slots=True)
class Facts:
    """What the page is drawn from. Users and tokens are only those that the viewer may see."""

    viewer: User | None
    stored: Mapping[str, Json]
    base_url: str = ""
    is_path_taken: Callable[[str], bool] = lambda _path: False
    users: Sequence[User] = ()
    tokens: Sequence[Token] = ()
    players: Sequence[Player] = ()
    notices: Sequence[str] = ()
    can_import: bool = False
    self_test_report: Sequence[str] = ()


def rows(facts: Facts) -> list[SettingsRow]:
    """Return the page. MA keeps the stored keys that it does not declare."""
    values = facts.stored
    settings = Settings.parse(values)
    players = room_options(facts.players, facts.viewer) if facts.viewer else ()
    names = _client_names(facts, settings)
    page = [
        *_top(facts, names),
        *default_rows(values, players),
        *_access(facts),
        *_features(),
        *_clients(facts, names, values, players),
        *_self_test(facts),
    ]
    page = [_fitted(_checked(row, facts, names), values.get(row.key)) for row in page]
    fields = (row for row in page if row.kind in _STORED_TYPES)
    return [*page, *revisions.build_rows(fields, values)]


def may_connect(user: User) -> bool:
    """Say whether a user may open the Connect Wizard."""
    return not user.is_guest and not user.is_system


def _top(facts: Facts, names: ClientNames) -> Iterator[SettingsRow]:
    viewer, settings = facts.viewer, Settings.parse(facts.stored)
    is_admin = viewer is not None and viewer.is_admin
    if is_admin:
        # A problem of a client that is gone has no field in which to mend it.
        problems = [each for each in settings.problems if each.client in (None, *names)]
        alerts = [*facts.notices, *(f"{_named(each, names)} {each.outcome}." for each in problems)]
        alerts += _open_access_alerts(settings, facts.users)
        yield from (
            SettingsRow(f"alert_{index}", "alert", text) for index, text in enumerate(alerts)
        )
    url = (settings.connect_external_url or facts.base_url) + settings.mount_path
    # A phone cuts a long URL off, so its end is named too.
    yield SettingsRow("info_label", "note", f"MCP endpoint, ending in {settings.mount_path}: {url}")
    if viewer is not None and may_connect(viewer):
        yield _fixed(OPEN_WIZARD, "button")
    if is_admin:
        yield _fixed(IMPORT, "button", advanced=not facts.can_import)


def _checked(row: SettingsRow, facts: Facts, names: ClientNames) -> SettingsRow:
    """Make a field refuse a wrong value when it is saved."""
    stored = facts.stored.get(row.key)

    def refusal(value: Json) -> str | None:
        # MA asks about stored values too, and would not load the plugin if one were refused.
        if value == (row.default if stored is None else stored):
            return None
        problem = _objection(row.key, value, facts)
        return f"{_named(problem, names)} Nothing was saved." if problem else None

    return replace(row, refusal=refusal) if row.kind in _STORED_TYPES else row


def _objection(key: str, value: Json, facts: Facts) -> Problem | None:
    # Cells are read only under Custom.
    custom = {keys.profile: Profile.CUSTOM for keys in (PolicyKeys(), *PolicyKeys.found_in([key]))}
    settings = Settings.parse(custom | {key: value})
    if problem := next((each for each in settings.problems if not each.is_tidied), None):
        return problem
    if key == "mount_path" and (cause := _find_path_conflict(settings.mount_path, facts)):
        return Problem(key, f"{quoted(settings.mount_path)} {cause}", "")
    return None


def _find_path_conflict(path: str, facts: Facts) -> str | None:
    """Return why the endpoint could not move to `path`, if there is a reason."""
    if path == Settings.parse(facts.stored).mount_path:
        return None
    if f"{path}/".startswith("/.well-known/"):
        return "is reserved for OAuth metadata"
    if facts.is_path_taken(path):
        return "is in use by Music Assistant or another provider"
    return None


def _named(problem: Problem, names: ClientNames) -> str:
    whose = f" of {names[problem.client]}" if problem.client else ""
    return f"{problem.label}{whose}: {problem.cause}."


def _open_access_alerts(settings: Settings, users: Sequence[User]) -> Iterator[str]:
    if settings.require_auth:
        return
    wanted = (settings.anonymous_user or "").casefold()
    for user in filter(_may_be_anonymous, users):
        if wanted in (user.id.casefold(), user.username.casefold()):
            yield f"Anyone who can reach the endpoint acts as {user.username}, without a token."
            return
    yield (
        "Calls without a token are refused: choose an enabled user who is not an admin under "
        f"“{label_of('anonymous_user')}”."
    )


def _clients(
    facts: Facts, names: ClientNames, values: Mapping[str, Json], players: Options
) -> Iterator[SettingsRow]:
    section = section_title("clients")
    text = "Each client that you connect gets a section here, for permissions of its own."
    if names:
        text = "To rename, pause or revoke a client, open the Connect Wizard and go to Clients."
    yield SettingsRow("clients_label", "note", text, section=section)
    yield _fixed(MANUAL_TOKEN_IDS, "list", default=[], section=section, advanced=True)
    for keys, name in names.items():
        yield from client_rows(keys, name, values, players)


def _client_names(facts: Facts, settings: Settings) -> ClientNames:
    """Name each client token, each other token with an override, and each id added by hand."""
    others = {user.id: f" ({user.username})" for user in facts.users if user != facts.viewer}
    listed = {
        token: token.name.removeprefix(_CLIENT_TOKEN_PREFIX) + others.get(token.user_id, "")
        for token in facts.tokens
        if token.name.startswith(_CLIENT_TOKEN_PREFIX)
        or token.id in settings.manual_token_ids
        or PolicyKeys.of_token(token.id) in settings.overrides
    }
    uses = Counter(map(str.casefold, listed.values()))
    names = {
        PolicyKeys.of_token(token.id): name
        + (f", id {token.id[:_ID_SHOWN]}" if uses[name.casefold()] > 1 else "")
        for token, name in sorted(listed.items(), key=lambda pair: pair[1].casefold())
    }
    if facts.viewer is not None and facts.viewer.is_admin:
        for token_id in settings.manual_token_ids:
            names.setdefault(PolicyKeys.of_token(token_id), f"Token {token_id} (not found)")
    return names


def _access(facts: Facts) -> Iterator[SettingsRow]:
    section = section_title("access")
    users = tuple((user.id, user.username) for user in facts.users if _may_be_anonymous(user))
    yield _switch("require_auth", section)
    yield _fixed("anonymous_user", "text", options=users, section=section)
    yield _switch("enforce_audience", section)
    yield _fixed("mount_path", "text", default=_DEFAULTS.mount_path, section=section)
    yield _fixed("connect_external_url", "text", default="", section=section)
    yield _fixed("extra_allowed_origins", "text", default="", section=section, advanced=True)
    yield replace(_switch("trust_forwarded_proto", section), advanced=True)


def _features() -> Iterator[SettingsRow]:
    section = section_title("features")
    for key in ("res_library", "res_player", "res_prompts", "enable_mcp_app"):
        yield _switch(key, section)
    yield _fixed(
        "debug_event_buffer_capacity",
        "number",
        default=_DEFAULTS.debug_event_buffer_capacity,
        limits=EVENT_BUFFER_RANGE,
        section=section,
        advanced=True,
    )


def _self_test(facts: Facts) -> Iterator[SettingsRow]:
    if facts.viewer is not None and facts.viewer.is_admin:
        section = section_title("troubleshooting")
        yield _fixed(SELF_TEST, "button", section=section)
        # A label holds one line.
        for index, line in enumerate(facts.self_test_report):
            row = SettingsRow(f"self_test_{index}", "note", line, section=section)
            yield replace(row, kind="alert") if line.startswith("FAIL") else row


def _may_be_anonymous(user: User) -> bool:
    return not user.is_admin and not user.is_system


def _fixed(key: str, kind: Any, **details: Any) -> SettingsRow:
    return SettingsRow(key, kind, label_of(key), description_of(key), **details)


def _switch(key: str, section: str) -> SettingsRow:
    return _fixed(key, "switch", default=getattr(_DEFAULTS, key), section=section)


def _fitted(row: SettingsRow, stored: Json) -> SettingsRow:
    """Declare a value of the wrong type as it is. MA would fail on it, or reset it, unasked."""
    if stored is None or isinstance(stored, _STORED_TYPES.get(row.kind, object)):
        return row
    if isinstance(stored, list):
        return replace(row, kind="list", default=[], limits=None)
    return replace(row, kind="text", default=None, limits=None)
