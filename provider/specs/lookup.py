"""Find the spec of a command.

Every spec that matches applies: `**` patterns from the shortest to the longest, then `*` patterns,
then the specs that list the exact name, from the longest list to the shortest. What a later one
states wins; roles and rules add up. Only an exact name gives a command its capabilities, so a
pattern never makes a new command a known one.
"""

from dataclasses import fields, replace
from functools import lru_cache

from ..policy.own_commands import DECLARED, OwnCommand
from .families import SPECS
from .patterns import expand, matcher
from .spec import Role, Spec

_NOTHING = Spec("")
_EVERYDAY_ROLES = {"source": Role.SOURCE, "player": Role.ROOMS}
_NAMED = [(name, spec) for spec in SPECS for name in expand(spec.commands)]
_EXACT: dict[str, list[Spec]] = {}
for _name, _spec in sorted(_NAMED, key=lambda pair: -len(expand(pair[1].commands))):
    if "*" not in _name:
        _EXACT.setdefault(_name, []).append(_spec)
_PATTERNS = sorted(
    ((name, replace(spec, needs=())) for name, spec in _NAMED if "*" in name),
    key=lambda each: ("**" not in each[0], len(each[0])),
)


def spec_of(command: str) -> Spec:
    """Return what a command is. One that no spec lists has only what its families state."""
    return _spec_of(command, DECLARED.get(command))


@lru_cache(maxsize=2048)
def _spec_of(command: str, own: OwnCommand | None) -> Spec:
    layers = [spec for pattern, spec in _PATTERNS if matcher(pattern).fullmatch(command)]
    merged = _NOTHING
    for spec in (*layers, *([_declared(own)] if own else _EXACT.get(command, ()))):
        stated = {
            each.name: value
            for each in fields(Spec)
            if (value := getattr(spec, each.name)) != getattr(_NOTHING, each.name)
        }
        stated |= {"roles": {**merged.roles, **spec.roles}, "rules": merged.rules + spec.rules}
        merged = replace(merged, **stated)
    return replace(merged, commands=command)


def _declared(own: OwnCommand) -> Spec:
    """A planner words its own question. A report's is the first line of its docstring."""
    return Spec(
        own.name,
        "{summary}",
        needs=tuple(own.capabilities),
        overrides_only_reads=not own.is_planner,
        whole_server=own.whole_server,
        roles=_EVERYDAY_ROLES if own.name.startswith("assistant/") else {},
    )
