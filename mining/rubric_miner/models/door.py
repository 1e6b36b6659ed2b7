"""`ask`: replay what is stored, send what is missing, and pause if anything is still out."""

from collections.abc import Sequence

from rubric_miner.models.call import Backend, Call
from rubric_miner.models.exchange import Exchange
from rubric_miner.models.model import Model
from rubric_miner.models.replay import replay
from rubric_miner.models.request import Answer, Failure, R, Request
from rubric_miner.records.errors import InputError, Paused


def ask(requests: Sequence[Request[R]], label: str) -> list[Answer[R] | Failure]:
    """One result for each request, in order. Raises Paused, after sending all it can, if any is still out."""
    results: dict[int, Answer[R] | Failure] = {}
    sent: set[str] = set()
    pauses: dict[str, str | None] = {}
    while True:
        waiting = {place: request for place, request in enumerate(requests) if place not in results}
        stored = {}
        for workspace in {request.model.workspace for request in waiting.values()}:
            stored[workspace] = workspace.store.replies(request.key for request in waiting.values())
        due: dict[Model, list[Call]] = {}
        for place, request in waiting.items():
            state = replay(request, stored[request.model.workspace])
            if not isinstance(state, Call):
                results[place] = state
            elif state.id not in sent:
                sent.add(state.id)
                due.setdefault(state.request.model, []).append(state)
        if not due:
            break
        for model, calls in due.items():
            if model.workspace.offline:
                pauses[model.name] = f"{model.name} has no stored answer. Run without --offline to ask it."
            else:
                pauses[model.name] = _backend(model).send(calls).paused
    if len(results) < len(requests):
        raise Paused(f"{label}: " + " ".join(filter(None, pauses.values())))
    return [results[place] for place in range(len(requests))]


def _backend(model: Model) -> Backend:
    if model.provider != "files":
        raise InputError(f"{model.name} cannot be called yet.")
    return model.workspace.shared(model.name, lambda: Exchange(model))
