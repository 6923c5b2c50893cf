"""Write docs/permission-reference.md from the specs and the profiles.

Run with `python -m tools.permission_reference`.
"""

import json
from collections.abc import Callable
from dataclasses import astuple
from pathlib import Path

from provider.commands.registration import declared
from provider.policy.capabilities import Capability
from provider.policy.profiles import Policy, Profile
from provider.specs.effects import CLOSED_WORDS, DELETE_WORDS
from provider.specs.families import SPECS
from provider.specs.spec import ArgumentRule, Harmless, Risk, Spec

PAGE = Path(__file__).parents[1] / "docs" / "permission-reference.md"

_INTRODUCTION = """# Permission reference

Generated from `provider/specs/` by `python -m tools.permission_reference`.
[Permissions](permissions.md) explains how it is applied. In a name, `*` is one segment, `**` is the
rest, and `{a,b}` is either word. Only an exact name gives a command its capabilities.
"""


def render() -> str:
    """Return the page."""
    profiles = [each for each in Profile if each is not Profile.CUSTOM]
    modes = [
        [f"`{capability}`", *(Policy.of(each).mode(capability).value for each in profiles)]
        for capability in Capability
    ]
    by_needs = _grouped(lambda spec: spec.needs)
    effects = [
        [_names(" ".join(needs), " and "), by_needs[needs]]
        for needs in sorted(by_needs, key=lambda needs: list(map(list(Capability).index, needs)))
    ]
    own = [
        [f"`{each.name}`", _names(" ".join(sorted(each.capabilities)), " and ")]
        for each in declared()
    ]
    closed = [each.commands for each in SPECS if each.whole_server]
    closed += [each.name for each in declared() if each.whole_server]
    rules = [
        [_names(spec.commands), _condition(rule), f"`{rule.adds}`"]
        for spec in SPECS
        for rule in spec.rules
    ]
    by_loss = _grouped(lambda spec: spec.loses)
    risky = [[by_loss[each], each.value] for each in Risk]
    harmless = [[by_loss[each], each.value] for each in Harmless]
    denied = [[reason, names] for reason, names in _grouped(lambda spec: spec.closed).items()]
    families = [
        [
            _names(spec.commands),
            *(f"`{cell or Capability.SYSTEM_ADMIN}`" for cell in astuple(spec.inference)),
        ]
        for spec in SPECS
        if spec.inference
    ]
    sections = [
        _INTRODUCTION,
        "## Profiles\n",
        _table(["Capability", *profiles], modes),
        "## Commands\n",
        _table(["Needs", "Commands"], effects),
        "## The plugin's own commands\n",
        "Each step that one of them plans is also judged as the command that it is.\n",
        _table(["Command", "Needs"], own),
        "## Arguments that need more\n",
        _table(["Commands", "When", "Also needs"], rules),
        "## Edits that can be deletions\n",
        "What [undo](undo.md) cannot bring back is a deletion. Such a call also needs "
        "`delete:queue`, `delete:playlists` or `delete:library`, and its question names what "
        "goes.\n",
        _table(["Commands", "A deletion when"], risky),
        "The other control and edit commands are never one.\n",
        _table(["Commands", "Why not"], harmless),
        "## Hard-denied\n",
        _table(["Reason", "Commands"], denied),
        "## Closed to users who are limited to some players or sources\n",
        _names(" ".join(closed)) + "\n",
        "## Commands that the gateway does not know\n",
        "Such a command is never a read, since Music Assistant also gives read scopes to changes. "
        "With a read scope it needs the Read column, and also Control if the scope is about "
        "players or queues, else Write. Another scope picks its own column. Delete applies "
        "instead if the name holds one of the words "
        f"{_names(' '.join(sorted(DELETE_WORDS)))}. Outside these families, the scope's "
        "subject picks the row. Anything else needs `system:admin`. A `users.*` or unknown scope "
        "is hard-denied, and so is a name that holds one of the words "
        f"{_names(' '.join(sorted(CLOSED_WORDS)))}.\n",
        _table(["Family", "Read", "Control", "Write", "Delete"], families),
    ]
    return "\n".join(sections)


def _grouped[T](key: Callable[[Spec], T]) -> dict[T, str]:
    """List the commands by what their specs state, leaving out those that state nothing."""
    return {
        value: _names(" ".join(spec.commands for spec in SPECS if key(spec) == value))
        for value in map(key, SPECS)
        if value
    }


def _condition(rule: ArgumentRule) -> str:
    return f"`{rule.parameter}` is " + (
        "set" if rule.value is ... else f"`{json.dumps(rule.value)}`"
    )


def _names(cell: str, separator: str = ", ") -> str:
    return separator.join(f"`{name}`" for name in cell.split())


def _table(heads: list[str], rows: list[list[str]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in [heads, ["---"] * len(heads), *rows])


if __name__ == "__main__":
    PAGE.write_text(render(), "utf-8")
