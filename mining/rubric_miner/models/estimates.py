"""What requests would take, worked out without a call."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from rubric_miner.models import caching, money
from rubric_miner.models.call import Call
from rubric_miner.models.completion import Usage
from rubric_miner.models.model import Model
from rubric_miner.models.replay import replay_all
from rubric_miner.models.request import Request
from rubric_miner.records.errors import Paused
from rubric_miner.records.findings import total_cost

# Guesses, in tokens. Only a real call shows how long a model thinks and writes.
_THINKING = {"none": 0, "minimal": 100, "low": 400, "high": 3_000, "xhigh": 6_000, "max": 10_000}
_USUAL_THINKING, _A_STRING, _A_LIST = 1_000, 40, 3


@dataclass(frozen=True)
class Estimate:
    stage: str
    model: str
    calls: int
    input_tokens: int
    output_tokens: int
    cost: float | None
    """Dollars; None when the price is unknown."""


class DryRun(Paused):
    """Stands in for the first calls of a dry run."""

    def __init__(self, estimates: Sequence[Estimate]) -> None:
        super().__init__(estimates)
        self.estimates = _summed(estimates)

    def __str__(self) -> str:
        return f"A dry run made none of its {sum(row.calls for row in self.estimates)} call(s)."


def estimate(requests: Sequence[Request[Any]], label: str) -> list[Estimate]:
    """One estimate for each model that has requests without a stored answer."""
    missing: dict[Model, dict[str, Request[Any]]] = {}
    for state in replay_all(requests):
        if isinstance(state, Call):
            missing.setdefault(state.request.model, {})[state.request.key] = state.request
    return _summed(row for model, found in missing.items() for row in _each(model, [*found.values()], label))


def _summed(estimates: Iterable[Estimate]) -> list[Estimate]:
    alike: dict[tuple[str, str], list[Estimate]] = {}
    for row in estimates:
        alike.setdefault((row.stage, row.model), []).append(row)
    return [
        Estimate(
            *stage_and_model,
            sum(row.calls for row in rows),
            sum(row.input_tokens for row in rows),
            sum(row.output_tokens for row in rows),
            total_cost(row.cost for row in rows),
        )
        for stage_and_model, rows in alike.items()
    ]


def _each(model: Model, requests: list[Request[Any]], label: str) -> Iterator[Estimate]:
    batch = model.hosted and model.workspace.batch
    thinking = _THINKING.get(model.effort or "", _USUAL_THINKING if model.hosted else 0)
    written: set[int] = set()
    for request, breakpoints in zip(requests, caching.plan(requests), strict=True):
        lengths = {prefix: _tokens(request.parts[: index + 1]) for index, prefix in breakpoints.items()}
        read = max((lengths[prefix] for prefix in lengths.keys() & written), default=0)
        write = max(lengths.values(), default=0) - read
        written.update(lengths)
        output = min(model.cap, thinking + _reply_tokens(request.schema, request.schema))
        # In a batch, cache hits are a matter of luck.
        cache = (read, write) if model.hosted and not batch else ()
        usage = Usage(_tokens([*request.parts, json.dumps(request.schema)]), output, *cache)
        yield Estimate(label, model.name, 1, usage.input, output, money.cost(model, usage, batch=batch))


def _tokens(texts: Sequence[str]) -> int:
    return round(sum(map(len, texts)) / money.CHARACTERS_PER_TOKEN)


def _reply_tokens(schema: dict[str, Any], root: dict[str, Any]) -> int:
    if "$ref" in schema:
        return _reply_tokens(root["$defs"][schema["$ref"].rpartition("/")[2]], root)
    if "anyOf" in schema:
        return max(_reply_tokens(option, root) for option in schema["anyOf"])
    if "properties" in schema:
        return sum(3 + _reply_tokens(child, root) for child in schema["properties"].values())
    if "items" in schema:
        return _A_LIST * _reply_tokens(schema["items"], root)
    return _A_STRING if schema.get("type") == "string" and "enum" not in schema else 2
