"""Calls to a server, many at a time, within the model's concurrency and the run's budget."""

import asyncio
import itertools
import logging
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any
from weakref import WeakValueDictionary

from rubric_miner.models import caching, money, truncation
from rubric_miner.models.call import Arrived, Call, Sent, unanswered
from rubric_miner.models.completion import Completion
from rubric_miner.models.endpoint import Endpoint
from rubric_miner.models.faults import HttpFault
from rubric_miner.models.request import Request
from rubric_miner.models.throttle import Throttle
from rubric_miner.records.errors import RubricMinerError

log = logging.getLogger(__name__)

_OUTAGE = 8
"""So many calls in a row that fail on every attempt mean that the server is at fault, not the prompts."""


@dataclass
class _Round:
    arrived: Arrived
    failed: dict[str, str] = field(default_factory=dict)
    failed_in_a_row: int = 0
    error: Exception | None = None
    stopped: asyncio.Event = field(default_factory=asyncio.Event)


class _Stopped(Exception):
    """Another call has ended the round."""


class Live:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._model = endpoint.model
        self._budget = money.Budget.of(self._model.workspace)
        self._throttle = Throttle(self._model.concurrency)
        self._warm_up = caching.WarmUp()
        self._tickets = itertools.count()
        self._in_flight: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def send(self, calls: Sequence[Call], arrived: Arrived) -> Sent:
        calls = sorted(calls, key=lambda call: call.request.parts[:-1])
        # Users' own servers cache every prefix unasked and for free.
        plans: list[caching.Breakpoints] = [{}] * len(calls)
        if self._model.hosted:
            plans = caching.plan([call.request for call in calls], self._warm_up.cached())
        round_ = _Round(arrived)
        await asyncio.gather(*(self._call(*planned, round_) for planned in zip(calls, plans, strict=True)))
        if round_.error:
            raise round_.error
        return Sent(failed=round_.failed)

    async def _call(self, call: Call, breakpoints: caching.Breakpoints, round_: _Round) -> None:
        ticket = next(self._tickets)
        try:
            async with self._in_flight.setdefault(call.id, asyncio.Lock()), self._warm_up.turn(breakpoints):
                await self._persist(call, breakpoints, ticket, round_)
        except _Stopped:
            pass
        except HttpFault as fault:
            round_.failed[call.request.key] = f"the server kept failing ({fault})"
            round_.failed_in_a_row += 1
            if round_.failed_in_a_row >= _OUTAGE:
                advice = "Run the same command again when it is back; stored answers are kept."
                self._stop(round_, RubricMinerError(f"{self._model.name} keeps failing ({fault}). {advice}"))
        except Exception as error:
            self._stop(round_, error)

    def _stop(self, round_: _Round, error: Exception) -> None:
        """No new call starts. Those in flight are paid for, so they finish."""
        round_.error = round_.error or error
        round_.stopped.set()

    async def _persist(
        self, call: Call, breakpoints: caching.Breakpoints, ticket: int, round_: _Round
    ) -> None:
        reply = None
        for attempt in itertools.count(1):
            async with self._throttle.slot(ticket) as mark:
                # Another thread or process may have asked the same while this call waited.
                if round_.error or not unanswered([call]):
                    return
                try:
                    # A reply in hand is kept while the check for a cut prompt is tried again.
                    reply = reply or await self._answer(call.request, breakpoints, round_)
                    reply = await self._checked_for_a_cut(call.request, reply, round_)
                except HttpFault as fault:
                    wait = fault.wait(self._model, attempt)
                    if fault.busy:
                        self._throttle.shrink(mark)
                    if wait > 10:
                        log.info("%s: %s. Trying again in %.0f s.", self._model.name, fault, wait)
                    # The slot stays taken, so that a failing server gets fewer calls and not more.
                    with suppress(TimeoutError):
                        await asyncio.wait_for(round_.stopped.wait(), wait)
                    continue
                self._model.workspace.store.add([(call.request.key, call.number, reply)])
                self._throttle.grow()
                round_.failed_in_a_row = 0
                round_.arrived(reply)
                return

    async def _answer(
        self, request: Request[Any], breakpoints: caching.Breakpoints, round_: _Round
    ) -> Completion:
        try:
            return await self._paid(request, breakpoints, round_)
        except HttpFault as fault:
            if not (request.logprobs and fault.status in (400, 403, 422) and "logprobs" in fault.text):
                raise
            return await self._paid(replace(request, logprobs=False), breakpoints, round_)

    async def _checked_for_a_cut(
        self, request: Request[Any], reply: Completion, round_: _Round
    ) -> Completion:
        if not truncation.suspected(request, reply):
            return reply
        padded = truncation.padded(request)
        try:
            again = await self._paid(padded, {}, round_)
        except HttpFault as fault:
            if fault.status not in (400, 422):
                raise
            # A model that must think first may refuse so small a cap.
            again = await self._paid(replace(padded, model=request.model), {}, round_)
        return replace(truncation.verdict(reply, again), cost=(reply.cost or 0) + (again.cost or 0))

    async def _paid(
        self, request: Request[Any], breakpoints: caching.Breakpoints, round_: _Round
    ) -> Completion:
        held, spent = money.worst_case(request), 0.0
        await self._budget.room_for(held)
        if round_.error:
            raise _Stopped
        self._budget.hold(held)
        try:
            reply = await self._endpoint.complete(self._endpoint.format.body(request, breakpoints))
            reply = money.priced(self._model, reply, unreported=held)
            spent = reply.cost or 0.0
            return reply
        except HttpFault as fault:
            spent = held if fault.may_be_billed else 0.0
            raise
        finally:
            self._budget.settle(held, spent)
