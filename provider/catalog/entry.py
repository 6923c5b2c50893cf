"""A command as clients see it: MA's parameters, in the forms that the gate accepts."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from ..host.interface import Command, Json, Parameter
from ..policy.effects import Effect
from ..specs.lookup import spec_of
from ..specs.parameters import is_main_player, role_of, uri_fills
from ..specs.spec import Role, Spec
from .docstrings import Docstring, read_docstring
from .fields import Field, describe_parameter, uri_field, user_field
from .hints import summary_for
from .signatures import signature

PREFIX = "ma_api:"


def bare_name(name: str) -> str:
    """Return a command's name as the registry has it."""
    return name.strip().removeprefix(PREFIX)


@dataclass(frozen=True, eq=False)
class Entry:
    """A command that somebody may call. Its descriptions are worked out on first use."""

    command: Command
    effect: Effect

    @property
    def name(self) -> str:
        """The command's name, without the prefix."""
        return self.command.name

    @cached_property
    def spec(self) -> Spec:
        """What it is, to the gate."""
        return spec_of(self.name)

    @property
    def summary(self) -> str:
        """One sentence on what it does."""
        return summary_for(self.name) or self._docstring.summary or f"Run {self.name}."

    @property
    def description(self) -> str:
        """All that is known of what it does."""
        return summary_for(self.name) or self._docstring.description or self.summary

    @cached_property
    def signature(self) -> str:
        """One line that is enough to call it."""
        return signature(self.name, self.friendly_fields)

    @cached_property
    def filled_by_uri(self) -> frozenset[str]:
        """The parameters that a `uri` argument stands in for."""
        return uri_fills(self.command)

    @cached_property
    def fields(self) -> Mapping[str, Field]:
        """Every argument that it takes, by name."""
        fields = {}
        for parameter in self.command.parameters:
            if parameter.name in self.filled_by_uri and "uri" not in fields:
                fields["uri"] = self._uri_field()
            role = role_of(self.name, parameter.name)
            if role is not Role.REFUSED:
                fields[parameter.name] = self._field(parameter, role)
        if self.command.allows_impersonation:
            fields.setdefault("user", user_field())
        return fields

    @property
    def friendly_fields(self) -> list[Field]:
        """The arguments of the simplest call: a URI for ids, no `user`, nothing deprecated."""
        return [
            field
            for field in self.fields.values()
            if field.name not in self.filled_by_uri and field.role is not Role.USER
            if not field.is_deprecated
        ]

    def missing(self, given: Mapping[str, Json]) -> list[Field]:
        """Return what a call still needs, asking for a URI unless it has begun with ids."""
        by_ids = "uri" not in given and not self.filled_by_uri.isdisjoint(given)
        left_out = {"uri"} if by_ids else self.filled_by_uri
        return [
            field
            for name, field in self.fields.items()
            if field.required and name not in given and name not in left_out
        ]

    @cached_property
    def _docstring(self) -> Docstring:
        return read_docstring(self.command.doc, [each.name for each in self.command.parameters])

    def _field(self, parameter: Parameter, role: Role | None) -> Field:
        documented = self._docstring.parameters.get(parameter.name, "")
        implied = is_main_player(self.name, parameter.name)
        return describe_parameter(self.command, parameter, role, documented, implied=implied)

    def _uri_field(self) -> Field:
        filled = [each for each in self.command.parameters if each.name in self.filled_by_uri]
        return uri_field(self.command, filled)
