"""Half-price batches. Each is noted in the store before it is sent, so that any later run finds it again."""

import asyncio
import json
import logging
import time
import uuid
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass

from rubric_miner.models import background, caching, money
from rubric_miner.models.batch_apis import AnthropicBatches, BatchRejected, OpenAIBatches
from rubric_miner.models.call import Arrived, Call, Sent, unanswered
from rubric_miner.models.completion import NOT_A_REPLY, Completion
from rubric_miner.models.endpoint import Endpoint, encode
from rubric_miner.models.faults import HttpFault
from rubric_miner.models.live import Live
from rubric_miner.records.digests import digest
from rubric_miner.records.errors import InputError, Paused, RubricMinerError

log = logging.getLogger(__name__)


@dataclass
class _Batch:
    tag: str
    worst_cases: dict[str, float]
    """Dollars by call id."""
    since: float
    id: str | None = None


class Batches:
    """Stands before live calls even without --batch: what is already in a batch is not bought again."""

    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._model = model = endpoint.model
        self._api = (OpenAIBatches if model.provider == "openai" else AnthropicBatches)(endpoint)
        self._live = Live(endpoint)
        self._store = model.workspace.store
        self._budget = money.Budget.of(model.workspace)
        self._kind = f"batch {digest(model.identity)[:16]}"
        self._following: dict[str, asyncio.Task[None]] = {}
        self._presumed: dict[str, float] = {}

    async def send(self, calls: Sequence[Call], arrived: Arrived) -> Sent:
        fruitless = 0
        while calls := unanswered(calls):
            wanted = {call.id for call in calls}
            out = [batch for batch in self._noted() if not wanted.isdisjoint(batch.worst_cases)]
            tasks = [self._follow(batch, None, arrived) for batch in out]
            if self._model.workspace.batch:
                covered = {call_id for batch in out for call_id in batch.worst_cases}
                fresh = [call for call in calls if call.id not in covered]
                tasks += [self._follow(batch, lines, arrived) for batch, lines in self._packed(fresh)]
            elif not tasks:
                return await self._live.send(calls, arrived)
            if not tasks:
                await self._budget.room_for(money.worst_case(calls[0].request, batch=True))
                continue
            try:
                await background.finish_all(tasks)
            except HttpFault as fault:
                raise fault.as_stop(self._model) or Paused(
                    f"The batch API of {self._model.name} failed ({fault}). Run the same command again."
                ) from None
            fruitless = fruitless + 1 if len(unanswered(calls)) == len(calls) else 0
            if fruitless == 3:
                reason = "three batches in a row came back without a reply"
                return Sent(failed={call.request.key: reason for call in calls})
        return Sent()

    def _noted(self) -> list[_Batch]:
        return [_Batch(**json.loads(note)) for note in self._store.recall(self._kind).values()]

    def _note(self, batch: _Batch) -> None:
        self._store.remember(self._kind, {batch.tag: json.dumps(asdict(batch))})

    def _packed(self, calls: Sequence[Call]) -> Iterator[tuple[_Batch, list[bytes]]]:
        """As many calls as the budget allows, split at the provider's limits."""
        lines: list[bytes] = []
        worst_cases: dict[str, float] = {}
        size, dollars = 0, 0.0
        form = self._endpoint.format
        for call, breakpoints in zip(calls, caching.plan([call.request for call in calls]), strict=True):
            worst_case = money.worst_case(call.request, batch=True)
            if not self._budget.fits(dollars + worst_case):
                if lines:
                    log.info("--max-cost does not cover every call's worst case at once, so some go later.")
                break
            line = encode(form.batch_line(call.id, form.body(call.request, breakpoints)))
            if lines and (len(lines) == self._api.most_requests or size + len(line) >= self._api.most_bytes):
                yield _Batch(uuid.uuid4().hex, worst_cases, time.time()), lines
                lines, worst_cases, size, dollars = [], {}, 0, 0.0
            lines.append(line)
            worst_cases[call.id] = worst_case
            size, dollars = size + len(line) + 1, dollars + worst_case
        if lines:
            yield _Batch(uuid.uuid4().hex, worst_cases, time.time()), lines

    def _follow(self, batch: _Batch, lines: list[bytes] | None, arrived: Arrived) -> asyncio.Task[None]:
        """Notes the batch and holds its money at once, before any other caller can run."""
        if batch.tag not in self._following:
            held, costs = sum(batch.worst_cases.values()), list[float]()

            def count(reply: Completion) -> None:
                costs.append(reply.cost or 0.0)
                arrived(reply)

            def settle(_: object) -> None:
                del self._following[batch.tag]
                if self._store.recall(self._kind, [batch.tag]):
                    # Out of sight, it may still run, so it counts in full until it is followed again.
                    self._presumed[batch.tag] = held
                self._budget.settle(held, self._presumed.get(batch.tag, sum(costs)))

            self._note(batch)
            self._budget.spent -= self._presumed.pop(batch.tag, 0.0)
            self._budget.hold(held)
            self._following[batch.tag] = asyncio.create_task(self._see_through(batch, lines, count))
            self._following[batch.tag].add_done_callback(settle)
        return self._following[batch.tag]

    async def _see_through(self, batch: _Batch, lines: list[bytes] | None, arrived: Arrived) -> None:
        if lines:
            batch.id = await self._submit(batch, lines)
        elif not batch.id:
            known = {other.id for other in self._noted() if other.id}
            batch.id = await self._api.find(batch.tag, len(batch.worst_cases), batch.since, known)
        stop = None
        if batch.id:
            self._note(batch)
            log.info(
                "Waiting for batch %s (%d calls), which can take 24 hours. After Ctrl-C, the same command "
                "picks it up again.",
                batch.id,
                len(batch.worst_cases),
            )
            try:
                stop = await self._collect(batch, batch.id, arrived)
            except BatchRejected as rejected:
                stop = rejected
            except HttpFault as fault:
                if fault.status != 404:
                    raise
                log.warning("The provider no longer has batch %s, so its calls go again.", batch.id)
        self._store.forget(self._kind, batch.tag)
        if stop:
            raise stop

    async def _submit(self, batch: _Batch, lines: list[bytes]) -> str:
        """A batch that was surely refused is forgotten, or every later run would have to look for it."""
        try:
            return await self._api.submit(lines, batch.tag)
        except RubricMinerError as error:
            refusal = error
        except HttpFault as fault:
            if fault.status != 404:
                raise
            refusal = InputError(f"{self._model.name} has no batch API ({fault}). Run without --batch.")
        self._store.forget(self._kind, batch.tag)
        raise refusal

    async def _collect(self, batch: _Batch, batch_id: str, arrived: Arrived) -> RubricMinerError | None:
        """Stores every finished item, and returns the error of any item that should stop the run."""
        pause = 0.1
        while (results := await self._api.results(batch_id)) is None:
            await asyncio.sleep(pause := min(2 * pause, 60))
        replies, stop = [], None
        for line in results:
            if (worst_case := batch.worst_cases.get(line["custom_id"])) is None:
                continue
            try:
                result = self._endpoint.format.batch_result(line)
            except NOT_A_REPLY:
                continue
            if reply := result.as_reply() if isinstance(result, HttpFault) else result:
                key, _, number = line["custom_id"].partition("-")
                reply = money.priced(self._model, reply, batch=True, unreported=worst_case)
                replies.append((key, int(number), reply))
            else:
                result.text = self._endpoint.credentials.redacted(result.text)
                stop = stop or result.as_stop(self._model)
        self._store.add(replies)
        for *_, reply in replies:
            arrived(reply)
        return stop
