"""Say what a plan will do, in the user's words."""

import asyncio
from dataclasses import dataclass

from ...host.interface import Json
from ...specs.parameters import role_of
from ...specs.spec import Role
from ...text.quoting import quoted, series
from ..context import CallContext
from ..own import Created
from ..plan import BoundStep, Plan, digest
from ..playlist_rows import Positions
from .picked_rows import MOST_NAMED, picked_rows
from .sentence import sentence_for


@dataclass(frozen=True, slots=True)
class Preview:
    """A sentence without its full stop, and a digest that changes when the plan's targets do."""

    text: str
    digest: str


async def describe(context: CallContext, plan: Plan) -> Preview:
    """Describe a plan, with no secret, and with names only where the caller may read them."""
    async with asyncio.timeout(context.limits.command_timeout):
        shown = await _preview(context.renewed(plan.reach), plan)
    return Preview(context.services.scrubber.text(shown.text), shown.digest)


async def _preview(context: CallContext, plan: Plan) -> Preview:
    call, needs = plan.call, plan.needs
    rows = [await picked_rows(context, step, named=not plan.proposal) for step in plan.steps]
    text = (
        plan.proposal.preview if plan.proposal else await sentence_for(context, call, rows[0].text)
    )
    if needs.other_users:
        shares = any(role_of(call.command, name) is Role.SHARED_WITH for name in call.arguments)
        users = series(map(quoted, sorted(needs.other_users)))
        text += f", {'sharing with' if shares else 'as'} the user {users}"
    if loses := dict.fromkeys(each for step in plan.steps for each in step.loses):
        text += f", which deletes {series(loses, MOST_NAMED)}"
    steps = [(step.command, _targets(step)) for step in plan.steps]
    listed = [each.removed_from for each in rows]
    return Preview(text, digest(text, steps, sorted(needs.players), listed))


def _targets(step: BoundStep) -> Json:
    """Return the arguments without what changes by itself, such as an item's play count."""
    return {
        name: value.uris
        if isinstance(value, Positions)
        else value["uri"]
        if role_of(step.command, name) is Role.MEDIA and isinstance(value, dict)
        else value
        for name, value in step.arguments.items()
        if not isinstance(value, Created)
    }
