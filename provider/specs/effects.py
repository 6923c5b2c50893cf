"""What a command needs: from its spec or, if none lists it, from its family and its scope."""

import re
from collections.abc import Mapping

from ..host.interface import Command, Json
from ..policy.capabilities import Capability
from ..policy.effects import Effect
from .lookup import spec_of
from .spec import Inference

# An unknown command with one of these words in its name is closed to everyone.
CLOSED_WORDS = frozenset(
    {"auth", "backup", "community", "credential", "credentials", "fastmcp", "install", "login"}
    | {"mcp", "oauth", "pair", "password", "secret", "secrets", "token", "tokens", "upgrade"}
)
DELETE_WORDS = frozenset({"clear", "delete", "purge", "remove", "reset", "revoke"})

# A command of no known family gets the rules of the family that its scope is about.
_FAMILY_OF_SCOPE = {
    "library": "music/**",
    "players": "players/**",
    "queues": "player_queues/**",
    "providers": "providers/**",
    "config.providers": "config/providers/**",
    "config.core": "config/core/**",
    "config.players": "config/players/**",
}
# The subjects for which MA has a `control` scope.
_CONTROLLED_SUBJECTS = ("players", "queues")


def effect_of(command: Command) -> Effect | None:
    """Return a command's effect, or None if nobody may call it."""
    spec = spec_of(command.name)
    if command.alias or command.variadic or not command.authenticated or spec.closed:
        return None
    if not spec.needs:
        inferred = _inferred_capabilities(command)
        return Effect(inferred, False, spec.whole_server) if inferred else None
    capabilities = frozenset(spec.needs)
    only_reads = spec.overrides_only_reads
    if only_reads is None:
        only_reads = all(each.only_reads for each in capabilities)
    return Effect(capabilities, only_reads, spec.whole_server)


def added_by_arguments(command: str, arguments: Mapping[str, Json]) -> frozenset[Capability]:
    """Return the capabilities that these arguments add to a command's own."""
    return frozenset(rule.adds for rule in spec_of(command).rules if rule.applies(arguments))


def _inferred_capabilities(command: Command) -> frozenset[Capability] | None:
    words = set(re.split(r"[\W_]+", command.name.lower()))
    if words & CLOSED_WORDS:
        return None
    if any(scope == "unknown" or scope.startswith("users.") for scope in command.scopes):
        return None
    deletes = bool(words & DELETE_WORDS)
    # Of several scopes any one may be the command's real effect, so it needs what each implies.
    scopes = command.scopes or ("",)
    return frozenset().union(*(_infer_from_scope(command.name, each, deletes) for each in scopes))


def _infer_from_scope(name: str, scope: str, deletes: bool) -> set[Capability]:
    subject, _, verb = scope.rpartition(".")
    family = spec_of(name).inference or spec_of(_FAMILY_OF_SCOPE.get(subject, "")).inference
    if family is None or subject == "system":
        family = Inference()
    # MA gives a read scope to the changes that guests may make, such as `party/listen_in`.
    change = family.control if subject in _CONTROLLED_SUBJECTS else family.write
    by_verb = {"read": [family.read, change], "control": [family.control]}
    by_verb |= {name: [family.write] for name in ("write", "manage", "own")}
    capabilities = [family.delete] if deletes else by_verb.get(verb, [None])
    return {capability or Capability.SYSTEM_ADMIN for capability in capabilities}
