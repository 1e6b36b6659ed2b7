"""Reads a request's stored replies and says where it stands: answered, failed, or due another call."""

from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import ValidationError

from rubric_miner.models.call import Call
from rubric_miner.models.completion import Completion
from rubric_miner.models.request import Answer, Failure, R, Request
from rubric_miner.records.errors import first_fault
from rubric_miner.records.findings import total_cost

Replies = dict[str, dict[int, Completion]]


@dataclass(frozen=True)
class Misfit(Failure):
    """The prompt did not fit the model's context, however it was shortened."""

    keys: tuple[str, ...]


def replay_all(requests: Sequence[Request[R]]) -> list[Answer[R] | Failure | Call]:
    stored = {
        workspace: workspace.store.replies(request.key for request in requests)
        for workspace in {request.model.workspace for request in requests}
    }
    return [_replay(request, stored[request.model.workspace]) for request in requests]


def _replay(request: Request[R], stored: Replies) -> Answer[R] | Failure | Call:
    """`stored` holds the replies to `request`; those to its shorter forms are looked up here."""
    workspace = request.model.workspace
    paid: list[float | None] = []
    keys: list[str] = []
    while True:
        keys.append(request.key)
        tries = stored.get(request.key, {})
        reason = ""
        for completion in tries.values():
            paid.append(completion.cost)
            odds = completion.odds if request.logprobs else {}
            try:
                return Answer(request, _checked(request, completion, odds), total_cost(paid), odds)
            except ValueError as error:
                reason = _reason(error)
        faults = {completion.fault for completion in tries.values()}
        if faults & {"overflow", "truncated"}:
            shorter = request.shorter() if request.shorter and "overflow" in faults else None
            if shorter is None or shorter.key in keys:
                return Misfit(reason, total_cost(paid), tuple(keys))
            request, stored = shorter, workspace.store.replies([shorter.key])
        elif len(tries) >= workspace.tries:
            return Failure(f"{reason} ({len(tries)} tries; a higher --tries asks again)", total_cost(paid))
        else:
            return Call(request, max(tries, default=0) + 1)


def _checked(request: Request[R], completion: Completion, odds: dict[str, float]) -> R:
    if completion.fault:
        raise ValueError(completion.text)
    reply = request.reply.model_validate_json(completion.text, context={"odds": odds})
    if request.verify:
        request.verify(reply)
    return reply


def _reason(error: ValueError) -> str:
    if not isinstance(error, ValidationError):
        return str(error)
    return f"the reply was malformed: {first_fault(error)}"
