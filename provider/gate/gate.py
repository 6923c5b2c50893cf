"""The gate. Tools, resources, the App, the plugin's own commands and undo all come through it."""

import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from ..catalog.arguments import normalise
from ..catalog.entry import bare_name
from ..errors import AuthenticationRequired, GatewayError, InvalidArguments
from ..host.interface import Host, Json
from ..identity.caller import Caller
from ..identity.identifier import Identifier
from ..policy.capabilities import Mode
from ..results.pages import Pages, Result
from ..results.screen import screen_gently
from ..results.view import View
from .call import Call
from .confirm.channel import AnswerComesLater, Channel
from .confirm.confirmations import Confirmations
from .confirm.consent import Consent
from .confirm.preview import Preview, describe
from .context import CallContext
from .failures import explain
from .limits import GateLimits
from .own import Reader, Recorder
from .plan import Plan, digest
from .planning import make_plan, renew_plan
from .reader import GateReader
from .run.changing import Changes
from .run.execution import Execution
from .run.journal import Journalling
from .run.progress import reporting_progress
from .run.reading import first_page, next_page, read
from .run.retries import ResultOrError, Retries, StartedChange
from .services import GateServices, Resolver, resolve_by_dns
from .timings import Timings

_DEFAULT_LIMITS = GateLimits()


class Gate:
    """Binds, plans, decides, confirms, runs, shapes and audits each call, failing closed."""

    def __init__(
        self,
        host: Host,
        identifier: Identifier,
        recorder: Recorder | None,
        limits: GateLimits = _DEFAULT_LIMITS,
        resolve: Resolver = resolve_by_dns,
    ) -> None:
        self._services = services = GateServices(host, identifier, recorder, limits, resolve)
        self.identifier = identifier
        self.catalog = services.catalog
        self.audit = services.audit
        self.names = services.names
        self.own_commands = services.own_commands  # those that the gate runs itself, by name
        self.confirmations = Confirmations()
        self._consent = Consent(self.confirmations, self.audit, limits.answer_wait)
        self._changes = Changes(limits)
        self._pages = Pages()
        self._retries = Retries(limits)
        self._timings = Timings()

    async def call(self, caller: Caller, call: Call, channel: Channel) -> str:
        """Answer `call_tool` with one page of the result, as JSON text."""
        with self._only_safe_errors():
            if call.cursor is not None:
                return await self._continue(caller, call, call.cursor, channel)
            result, done = await self._perform(caller, call, channel, call.view)
            if offer := self._interruptions(caller):
                result = replace(result, notes={**result.notes, "interrupted": offer})
            return await first_page(self._pages, done, result, call.view)

    async def run(self, caller: Caller, name: str, arguments: Json, channel: Channel) -> Json:
        """Run a change or one of the plugin's commands, and return its result in MA's shape."""
        with self._only_safe_errors():
            result, done = await self._perform(caller, Call(name, arguments), channel, None)
            return await screen_gently(result.reply.data, done.audience)

    async def preview(self, caller: Caller, call: Call) -> Preview:
        """Say what a call would do now, or raise what it would be refused with. Nothing runs."""
        with self._only_safe_errors():
            caller = replace(caller, policy=self.identifier.policy_now(caller))
            context = CallContext(self._services, caller, call.seed)
            plan = await make_plan(context, call)
            context.decide(plan.command, plan.reach, plan.needs)
            return await describe(context, plan)

    def reader(self, caller: Caller) -> Reader:
        """Return read access for a caller. It never asks, so each read needs Allow."""
        return GateReader(CallContext(self._services, caller))

    def performance(self) -> Json:
        """Return how long recent commands took."""
        return self._timings.summary()

    async def close(self) -> None:
        """Let the changes that could lose something finish, and stop whatever else runs."""
        await self.names.close()
        await self._changes.close()
        await self._retries.close()

    async def _perform(
        self, caller: Caller, call: Call, channel: Channel, view: View | None
    ) -> tuple[Result, Execution]:
        key = call.idempotency_key
        if key is not None and (
            earlier := self._retries.find(caller, key, self._digest(caller, call))
        ):
            return await self._replay(CallContext(self._services, caller), earlier, channel)
        context = self._context_of(caller, call, channel)
        watch = self._changes.watch()
        with reporting_progress(channel, context.limits.progress_interval):
            plan = await make_plan(context, call)
        execution = await self._authorise(context, call, plan, channel)
        with reporting_progress(channel, context.limits.progress_interval):
            if not execution.plan.only_reads:
                work = partial(
                    self._execute, execution, partial(self._changes.run, execution, call, watch)
                )
                change = self._retries.start(caller, key, execution.plan, work)
                return await change.result(), execution
            outcome = await self._execute(execution, partial(read, execution, view))
        if isinstance(outcome, GatewayError):
            raise outcome
        return outcome, execution

    def _context_of(self, caller: Caller, call: Call, channel: Channel) -> CallContext:
        """Begin a call. One that comes back after a question keeps the seed of the plan shown."""
        if self.confirmations.has_open(caller, bare_name(call.name)):
            call_digest, answer = digest(self._digest(caller, call), None), channel.answer
            ticket = answer and self.confirmations.asked(caller, call_digest, answer.ticket)
            if ticket := ticket or self.confirmations.linked(caller, call_digest):
                call = ticket.call
        return CallContext(self._services, caller, call.seed)

    async def _authorise(
        self, context: CallContext, call: Call, plan: Plan, channel: Channel
    ) -> Execution:
        """Decide a plan, and have it confirmed where the decision says so."""
        caller = context.caller
        decision = context.decide(plan.command, plan.reach, plan.needs)
        must_ask = decision.mode is Mode.CONFIRM and bool(plan.steps)
        call_digest = digest(plan.call.digest, call.cursor) if must_ask or channel.answer else ""
        # A "no" stands even if the policy has stopped asking since.
        ticket = self._consent.given_earlier(caller, call_digest, channel) if call_digest else None
        if ticket is None:
            if not must_ask:
                return Execution(context, plan)
            question = await self._question(context, plan)
            ticket = await self._consent.ask(
                context, plan, call_digest, question, decision, channel
            )
            try:
                caller = await self.identifier.again(caller)
            except AuthenticationRequired:
                self.audit.denial(caller, plan.command, ticket.capabilities)
                raise
            context = CallContext(self._services, caller, context.seed)
            if call.cursor is None:
                plan = await make_plan(context, call)
            else:
                plan = await renew_plan(context, plan)
        execution = Execution(context, plan, ticket)
        try:
            await execution.require_as_shown()
        except Exception:
            ticket.state = "changed"
            raise
        return execution

    async def _question(self, context: CallContext, plan: Plan) -> Preview:
        shown = await describe(context, plan)
        warning = "" if plan.only_reads else await Journalling(context, plan).describe_undo_limits()
        return Preview(f"{shown.text}? {warning}".rstrip(), shown.digest)

    async def _execute(
        self, execution: Execution, work: Callable[[], Awaitable[Result]]
    ) -> ResultOrError:
        """Run and audit. A failure is returned, since nobody may be left waiting for it."""
        only_reads = execution.plan.only_reads
        started = time.perf_counter()
        outcome: ResultOrError
        try:
            outcome = await work()
        except Exception as error:  # noqa: BLE001
            outcome = execution.context.explain(error, changing=not only_reads)
        self._timings.add(time.perf_counter() - started)
        execution.audit(failed=isinstance(outcome, GatewayError))
        return outcome

    async def _replay(
        self, context: CallContext, earlier: StartedChange, channel: Channel
    ) -> tuple[Result, Execution]:
        """Give the first result again, decided anew. Nothing runs, so nothing is confirmed."""
        plan = await renew_plan(context, earlier.plan)
        context.decide(plan.command, plan.reach, plan.needs)
        with reporting_progress(channel, context.limits.progress_interval):
            return await earlier.result(), Execution(context, plan)

    async def _continue(self, caller: Caller, call: Call, cursor: str, channel: Channel) -> str:
        """Give the next page, decided and filtered anew. A change is never run again."""
        context = CallContext(self._services, caller)
        plan = await renew_plan(context, self._pages.find(caller.key, cursor).context)
        if bare_name(call.name) != plan.command:
            raise InvalidArguments(f"This cursor continues {plan.command}, not that command.")
        if (
            call.arguments not in (None, {}, "{}", "")
            and self._digest(caller, call) != plan.call.digest
        ):
            raise InvalidArguments("This cursor belongs to other arguments. Send it without any.")
        if plan.only_reads:
            execution = await self._authorise(context, call, plan, channel)
            execution.audit(failed=False)
        else:
            context.decide(plan.command, plan.reach, plan.needs)
            execution = Execution(context, plan)
        return await next_page(self._pages, execution, cursor, call.view)

    def _interruptions(self, caller: Caller) -> str | None:
        recorder = self._services.recorder
        return recorder.interruptions(self.reader(caller)) if recorder else None

    def _digest(self, caller: Caller, call: Call) -> str:
        """Fingerprint a call before it is bound, as `BoundStep.digest` does afterwards."""
        entry = self.catalog.find(call.name, caller.user)
        return digest(entry.name, normalise(entry, call.arguments)) if entry else ""

    @contextmanager
    def _only_safe_errors(self) -> Iterator[None]:
        try:
            yield
        except AnswerComesLater:
            raise
        except Exception as error:  # noqa: BLE001
            raise explain(error, self._services.scrubber) from None
