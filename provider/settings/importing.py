"""Taking over the v2 settings of the `fastmcp_server` plugin, whose keys ours match."""

from collections.abc import Mapping
from dataclasses import dataclass

from ..host.interface import Json
from ..policy.capabilities import Capability
from ..text.quoting import counted
from . import parsers
from .keys import MANUAL_TOKEN_IDS, PolicyKeys
from .texts import label_of
from .values import Settings

SOURCE = "fastmcp_server"

_GENERAL = (
    "require_auth",
    "mount_path",
    "enforce_audience",
    "extra_allowed_origins",
    "connect_external_url",
    "trust_forwarded_proto",
    "res_library",
    "res_player",
    "res_prompts",
    "enable_mcp_app",
    "debug_event_buffer_capacity",
)
_NOT_SETTINGS = frozenset({"log_level", "policy_token_suffixes", "open_connect", "info_label"})


@dataclass(frozen=True, slots=True)
class Import:
    """The values to write, where None removes a key, and the report for the admin."""

    values: dict[str, Json]
    report: str


def plan(theirs: Mapping[str, Json], ours: Mapping[str, Json]) -> Import:
    """Take what the other plugin has stored. What it left at its default stays as it is here."""
    values = {key: theirs[key] for key in _GENERAL if not _is_default(key, theirs.get(key))}
    taken = [label_of(key) for key in values]
    parsed = Settings.parse(theirs)
    if default := _policy(PolicyKeys(), theirs):
        values |= default
        taken.append(f"the default profile ({parsed.default_policy.profile})")
    overrides = [found for keys in parsed.overrides if (found := _policy(keys, theirs))]
    for override in overrides:
        values |= override
    if overrides:
        taken.append(counted(len(overrides), "client override"))
    if ids := parsed.manual_token_ids:
        both = Settings.parse(ours).manual_token_ids + ids
        values[MANUAL_TOKEN_IDS] = list(dict.fromkeys(both))
        taken.append(counted(len(ids), "token id"))
    defaults = {*_GENERAL, *(key for key in theirs if parsers.inherits(theirs[key]))}
    left = sorted(theirs.keys() - values.keys() - defaults - _NOT_SETTINGS - {MANUAL_TOKEN_IDS})
    return Import(values, _report(taken, left, parsed))


def _is_default(key: str, value: Json) -> bool:
    """Say whether `value` has no effect. MA keeps a stored key when it returns to its default."""
    return Settings.parse({key: value}) == Settings()


def _policy(keys: PolicyKeys, theirs: Mapping[str, Json]) -> dict[str, Json]:
    """Take a profile with its whole matrix, so that no cell of ours widens it."""
    if parsers.inherits(theirs.get(keys.profile)):
        return {}
    return {key: theirs.get(key) for key in (keys.profile, *map(keys.mode, Capability))}


def _report(taken: list[str], left: list[str], parsed: Settings) -> str:
    sentences = [
        f"Imported from {SOURCE}: {'; '.join(taken)}."
        if taken
        else f"Nothing was imported: {SOURCE} has no v2 settings of its own."
    ]
    if left:
        sentences.append(f"Ignored, since they have no effect in v2: {', '.join(left)}.")
    if not parsed.require_auth:
        sentences.append("Calls without a token are refused until a user is chosen for them.")
    return " ".join([*sentences, *map(str, parsed.problems)])
