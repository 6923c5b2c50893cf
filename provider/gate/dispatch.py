"""From a name to a bound step, and from a bound step to MA's reply."""

from collections.abc import Mapping

from ..catalog.arguments import normalise
from ..errors import InvalidArguments, NotFoundOrForbidden
from ..host.interface import Json, Reply
from ..pace import pace
from ..policy.capabilities import Capability
from ..policy.decision import Needs
from ..policy.urls import is_closed
from ..results.patterns import MARKER
from ..text.quoting import quoted
from .bind.arguments import bind
from .bind.locations import LocationRefused
from .context import CallContext
from .own import Created, OwnQueue
from .plan import BoundStep
from .playlist_rows import Positions
from .queue_privacy import remove_personal_data


async def bind_command(
    context: CallContext, name: str, arguments: Json, granted: frozenset[Capability] = frozenset()
) -> tuple[BoundStep, CallContext]:
    """Find a command, validate its arguments and bind them. A refusal is audited.

    The context comes back narrowed, if the command is to run as another user.
    """
    await pace()
    entry = await context.find(name)
    # Before the arguments, so that a denied caller learns nothing from their look-ups.
    context.decide(entry.name, context.reach, Needs(entry.effect.capabilities), granted)
    planned = _planned(arguments)
    if planned:
        arguments = {**arguments, **{key: _sample(each) for key, each in planned.items()}}
    try:
        return await bind(context, entry, normalise(entry, arguments) | planned)
    except NotFoundOrForbidden, LocationRefused:
        # No capability is named: the policy allowed them, and the target is at fault.
        context.audit_denial(entry.name)
        raise


async def dispatch(
    context: CallContext, step: BoundStep, arguments: Mapping[str, Json], skip: int, count: int
) -> Reply:
    """Hand a step that has been decided to MA."""
    if step.command in context.services.own_commands:
        # MA would call the gate again without this caller's token, and so under another policy.
        raise InvalidArguments(f"{step.command} cannot be a step of another command.")
    # Resolved only now, because a DNS query already sends the name out of the home.
    for host in step.web_hosts:
        if any(map(is_closed, await context.services.resolve(host))):
            context.audit_denial(step.command, step.needs.capabilities)
            raise LocationRefused(
                f"{quoted(host)} leads to a loopback, link-local or Supervisor address."
            )
    reply = await context.host.registry.run(
        step.command,
        arguments,
        context.caller.user,
        acting_as=step.acting_as,
        skip=skip,
        count=count,
    )
    if arguments.get("key") in step.secret_keys:
        return Reply(MARKER if reply.data else None)
    await remove_personal_data(context, reply.data, (step.acting_as or context.caller.user).id)
    return reply


def _planned(arguments: Json) -> dict[str, Json]:
    """Return the arguments that only a planner can give, which are not held to a client's rules."""
    given = arguments.items() if isinstance(arguments, Mapping) else ()
    kinds = (Created, OwnQueue, Positions)
    return {name: value for name, value in given if isinstance(value, kinds)}


def _sample(value: Created | OwnQueue | Positions) -> Json:
    """Return what stands in for such an argument while the others are validated."""
    return value[:1] if isinstance(value, Positions) else "0"
