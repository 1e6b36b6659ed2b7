"""Calls for criteria with levels in words: a scale by itself, or the axes of an architectural review."""

from collections.abc import Sequence
from functools import cache
from typing import Annotated, Any, Literal

from pydantic import Field, create_model, model_validator

from rubric_miner.models import Answer, Reply
from rubric_miner.records.findings import Criterion

Probability = Annotated[float, Field(ge=0, le=1)]


class Stated(Reply):
    """A probability under each level's number."""

    @model_validator(mode="after")
    def _adds_up(self) -> "Stated":
        if not 0.9 <= sum(probability for _, probability in self) <= 1.1:
            raise ValueError("the probabilities do not add up to 1")
        return self


@cache
def scale_reply(levels: int) -> type[Reply]:
    """The level comes first: after a reason, its token would be all but certain."""
    return create_model(
        "Placing",
        __base__=Reply,
        level=(Literal[tuple(range(levels))], ...),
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
    reply = answer.reply
    return _rated(reply) | {"reason": reply.reason}


def read_axis(reply: Any) -> dict[str, Any]:
    return (
        _rated(reply)
        | {"reason": reply.assessment}
        | reply.model_dump(include={"removal", "boundary", "gap"})
    )


def _rated(reply: Any) -> dict[str, Any]:
    return {
        "levels": _shares([probability for _, probability in reply.probabilities]),
        "method": "stated",
        "evidence": reply.quote,
        "location": reply.location,
    }


def _shares(weights: Sequence[float]) -> tuple[float, ...]:
    return tuple(round(weight / sum(weights), 6) for weight in weights)


@cache
def _stated(levels: int) -> type[Reply]:
    fields: dict[str, Any] = {str(level): (Probability, ...) for level in range(levels)}
    return create_model("Probabilities", __base__=Stated, **fields)
