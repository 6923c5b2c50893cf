"""Resolve providers by id, domain or name."""

from ...errors import ExecutionFailed, InvalidArguments, NotFoundOrForbidden
from ...host.interface import Json, Provider
from ...policy.capabilities import Capability
from ...policy.decision import Needs
from ...policy.names import is_mcp_provider
from ...policy.reach import SHARED_SOURCES
from ...specs.parameters import needs_instance
from ...text.quoting import folded, quoted, series
from ..context import CallContext
from ..plan import BoundStep

# The provider of an item that MA knows only by an external id, and looks up on every source.
_EXTERNAL = "external"


def spread_domains(context: CallContext, step: BoundStep, name: str, given: Json) -> Json:
    """In a filter that takes several instance ids, let a domain stand for all of its own."""
    if not needs_instance(step.command, name):
        return given
    providers = context.providers
    return [
        instance
        for each in (given if isinstance(given, list) else [given])
        for instance in (
            [key for key in providers if providers[key].domain == each and each not in providers]
            or [each]
        )
    ]


def bind_source_parameter(context: CallContext, step: BoundStep, name: str, given: str) -> str:
    """Return the one spelling of a provider that MA understands in this parameter."""
    if name == "provider_domain":
        named = _named(context, given)
        if len({each.domain for each in named}) > 1:
            raise _ambiguous(given, named)
        bind_source(context, step, named[0].id)
        return named[0].domain
    if needs_instance(step.command, name):
        named = _named(context, given)
        named = [each for each in named if each.id == given] or named
        if len(named) > 1:
            raise _ambiguous(given, named)
        given = named[0].id
    return bind_source(context, step, given)


def bind_source(context: CallContext, step: BoundStep, given: str, *, exact: bool = False) -> str:
    """Return a name for the provider that MA accepts and that leads to no hidden instance.

    :param exact: Accept only an id or a domain, as inside a URI or an object.
    """
    if given in SHARED_SOURCES or (given == _EXTERNAL and context.reach.sources is None):
        return given
    named = _named(context, given, exact=exact)
    if given in (named[0].id, named[0].domain) and context.reach.has_source(given):
        bound = given
    elif len(named) == 1 and not exact:
        bound = named[0].id
    else:
        raise _ambiguous(given, named)
    _refuse_stand_in(context, step, named[0])
    step.needs |= Needs(sources=frozenset({bound}))
    return bound


def names_source(context: CallContext, text: str) -> bool:
    """Say whether text is the id or the domain of a provider, within reach or not."""
    return any(text in (each.id, each.domain) for each in context.all_providers.values())


def _named(context: CallContext, given: str, *, exact: bool = False) -> list[Provider]:
    """Return the providers within reach that go by this name: one or more."""
    providers = context.providers.values()
    named = [each for each in providers if given in (each.id, each.domain)]
    if not named and not exact:
        wanted = folded(given)
        named = [each for each in providers if wanted in (folded(each.name), folded(each.domain))]
    named = [each for each in named if not is_mcp_provider(each.domain)]
    if not named:
        raise NotFoundOrForbidden(f"There is no source {quoted(given)}.{_usable(context)}")
    return named


def _ambiguous(given: str, named: list[Provider]) -> InvalidArguments:
    return InvalidArguments(f"{quoted(given)} is ambiguous. Give one of: {_listing(named)}.")


def _refuse_stand_in(context: CallContext, step: BoundStep, source: Provider) -> None:
    """For a service's account that is down, MA would use another one, which may be hidden."""
    is_replaced = source.is_streaming and not source.available
    is_shared = not context.reach.has_source(source.domain)
    if is_replaced and is_shared and not step.spec.configures:
        raise ExecutionFailed(
            f"The source {quoted(source.name)} is unavailable. Retrying may help once it is back."
        )


def _usable(context: CallContext) -> str:
    if not context.may_read(Capability.QUERY_LIBRARY):
        return ""
    sources = [each for each in context.providers.values() if each.type == "music"]
    return f" Music sources: {_listing(sources)}."


def _listing(providers: list[Provider]) -> str:
    return series(f"{each.id} ({quoted(each.name)})" for each in providers)
