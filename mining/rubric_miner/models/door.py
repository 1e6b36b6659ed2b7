"""`ask`: replay what is stored, send what is missing, and pause if anything is still out."""

import logging
from collections.abc import Sequence
from dataclasses import replace

from rubric_miner.models import background, money
from rubric_miner.models.batches import Batches
from rubric_miner.models.call import Arrived, Backend, Call, Sent
from rubric_miner.models.completion import Usage
from rubric_miner.models.credentials import Credentials
from rubric_miner.models.endpoint import Endpoint
from rubric_miner.models.estimates import DryRun, estimate
from rubric_miner.models.exchange import Exchange
from rubric_miner.models.live import Live
from rubric_miner.models.local import Local
from rubric_miner.models.model import Model
from rubric_miner.models.progress import Progress
from rubric_miner.models.replay import Misfit, replay_all
from rubric_miner.models.request import Answer, Failure, R, Request
from rubric_miner.models.workspace import Workspace
from rubric_miner.records.digests import digest
from rubric_miner.records.errors import InputError, Paused

log = logging.getLogger(__name__)


def ask(requests: Sequence[Request[R]], label: str) -> list[Answer[R] | Failure]:
    """One result for each request, in order. Raises Paused, after sending all it can, if any is still out."""
    states = [_reopened(*pair) for pair in zip(requests, replay_all(requests), strict=True)]
    sent: set[tuple[Workspace, str]] = set()
    pauses: dict[str, str] = {}
    failed: dict[str, str] = {}
    progress = Progress(label, any(request.model.workspace.progress for request in requests))
    try:
        while due := _due(states, sent):
            if any(model.workspace.dry_run for model in due):
                raise DryRun(estimate(requests, label))
            for model, outcome in zip(due, _send(due, progress), strict=True):
                failed |= outcome.failed
                if outcome.paused:
                    pauses[model.name] = outcome.paused
            waiting = [place for place, state in enumerate(states) if isinstance(state, Call)]
            for place, state in zip(waiting, replay_all([requests[place] for place in waiting]), strict=True):
                if isinstance(state, Call) and state.request.key in failed:
                    state = Failure(failed[state.request.key], 0.0)
                states[place] = state
    finally:
        progress.report()
    results = [state for state in states if not isinstance(state, Call)]
    if len(results) < len(requests):
        raise Paused(f"{label}: " + " ".join(dict.fromkeys(pauses.values())))
    return _charged_once(requests, results)


def preflight(model: Model) -> None:
    """Raises InputError now, rather than part-way through a run, for a missing key or price."""
    if model.workspace.offline or model.workspace.dry_run or not model.url:
        return
    Credentials(model)
    if money.cost(model, Usage()) is None:
        raise InputError(
            f"The price of {model.name} is not known, so --max-cost could not hold. Check its name, or pass "
            f"--price {model.model_id}=IN,OUT in dollars per million tokens (in Python, price=(IN, OUT))."
        )


def _reopened(request: Request[R], state: Answer[R] | Failure | Call) -> Answer[R] | Failure | Call:
    """A prompt that did not fit is tried again on a user's server, whose context may have grown."""
    workspace = request.model.workspace
    if isinstance(state, Misfit) and request.model.elsewhere and not (workspace.offline or workspace.dry_run):
        workspace.store.forget_misfits(state.keys)
        return replay_all([request])[0]
    return state


def _due(states: Sequence[object], sent: set[tuple[Workspace, str]]) -> dict[Model, list[Call]]:
    due: dict[Model, list[Call]] = {}
    for call in states:
        if isinstance(call, Call) and (mark := (call.request.model.workspace, call.id)) not in sent:
            sent.add(mark)
            due.setdefault(call.request.model, []).append(call)
    return due


def _send(due: dict[Model, list[Call]], progress: Progress) -> list[Sent]:
    backends = {model: _backend(model) for model in due if not model.workspace.offline}

    async def send(model: Model, arrived: Arrived) -> Sent:
        if model not in backends:
            return Sent(
                f"{len(due[model])} request(s) to {model.name} have no stored answer. "
                "Run without --offline to ask them."
            )
        try:
            return await backends[model].send(due[model], arrived)
        except Paused as paused:
            return Sent(str(paused))

    awaited = sum(len(due[model]) for model in backends if model.provider != "files")
    with progress.round(awaited) as arrived:
        return background.run(background.finish_all(send(model, arrived) for model in due))


def _backend(model: Model) -> Backend:
    workspace = model.workspace
    if model.provider == "files":
        return workspace.shared(model.name, lambda: Exchange(workspace.folder / "exchange" / model.model_id))
    preflight(model)
    workspace.store.open()
    if model.provider == "local":
        return workspace.shared(model.name, Local)

    def connect() -> Backend:
        if model.hosted:
            return Batches(Endpoint(model))
        if workspace.batch:
            log.info("--batch is for hosted models, so %s is called directly.", model.name)
        return Live(Endpoint(model))

    settings = (model.url, model.identity, model.concurrency, model.key_env, model.price, model.timeout)
    return workspace.shared(digest(settings), connect)


def _charged_once(
    requests: Sequence[Request[R]], results: list[Answer[R] | Failure]
) -> list[Answer[R] | Failure]:
    """The first of equal requests carries the cost, so that costs add up to what was paid."""
    first = {request.key: place for place, request in reversed(list(enumerate(requests)))}
    return [
        replace(result, cost=0.0) if result.cost and first[request.key] != place else result
        for place, (request, result) in enumerate(zip(requests, results, strict=True))
    ]
