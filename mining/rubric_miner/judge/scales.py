"""Calls for criteria with levels in words: a scale by itself, or the axes of an architectural review."""

from collections.abc import Sequence
from functools import cache
from typing import Any, Literal

from pydantic import ValidationInfo, create_model, model_validator

from rubric_miner.models import Answer, Reply
from rubric_miner.records.findings import Criterion, Method


class Stated(Reply):
    """A probability under each level's number."""

    def in_order(self) -> list[float]:
        return [probability for _, probability in self]

    @model_validator(mode="after")
    def _adds_up(self, info: ValidationInfo) -> "Stated":
        stated = self.in_order()
        if not _has_logprobs(info) and (min(stated) < 0 or not 0.9 <= sum(stated) <= 1.1):
            raise ValueError("the probabilities do not add up to 1")
        return self


class Placed(Reply):
    @model_validator(mode="after")
    def _agrees_with_itself(self, info: ValidationInfo) -> "Placed":
        fields = dict(self)
        stated = fields["probabilities"].in_order()
        if not _has_logprobs(info) and stated[fields["level"]] < max(stated) / 4:
            raise ValueError("the level that it names is unlikely by its own probabilities")
        return self


@cache
def scale_reply(levels: int) -> type[Reply]:
    """The level comes first: after a reason, its token would be all but certain."""
    level: Any = Literal[tuple(range(levels))]
    return create_model(
        "Placing",
        __base__=Placed,
        level=(level, ...),
        probabilities=(_stated(levels), ...),
        reason=(str, ...),
        quote=(str, ...),
        location=(str, ...),
    )


@cache
def axis_reply(levels: int) -> type[Reply]:
    prose: dict[str, Any] = dict.fromkeys(
        ("assessment", "removal", "quote", "location", "boundary", "gap"), (str, ...)
    )
    return create_model("Assessment", __base__=Reply, **prose, probabilities=(_stated(levels), ...))


def read_scale(answer: Answer[Any], criterion: Criterion) -> dict[str, Any]:
    reply, levels = answer.reply, range(len(criterion.levels))
    if answer.odds:
        rated = _rated(reply, "logprobs", [answer.odds.get(str(level), 0) for level in levels])
    elif criterion.method == "sampled":
        rated = _rated(reply, "sampled", [level == reply.level for level in levels])
    else:
        rated = _rated(reply, "stated", reply.probabilities.in_order())
    return rated | {"reason": reply.reason}


def read_axis(reply: Any) -> dict[str, Any]:
    prose = {
        "reason": reply.assessment,
        "removal": reply.removal,
        "boundary": reply.boundary,
        "gap": reply.gap,
    }
    return _rated(reply, "stated", reply.probabilities.in_order()) | prose


def _has_logprobs(info: ValidationInfo) -> bool:
    """Stated probabilities are not used then, and small models seldom get them right."""
    return bool((info.context or {}).get("odds"))


def _rated(reply: Any, method: Method, weights: Sequence[float]) -> dict[str, Any]:
    return {
        "levels": tuple(round(weight / sum(weights), 6) for weight in weights),
        "method": method,
        "evidence": reply.quote,
        "location": reply.location,
    }


@cache
def _stated(levels: int) -> type[Reply]:
    fields: dict[str, Any] = {str(level): (float, ...) for level in range(levels)}
    return create_model("Probabilities", __base__=Stated, **fields)
