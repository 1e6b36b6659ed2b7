"""What goes through the door and what comes back."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import Any, Generic, TypeVar

from pydantic import BaseModel, ConfigDict

from rubric_miner.models.logprobs import offered_by
from rubric_miner.models.model import Model
from rubric_miner.records.digests import digest


class Reply(BaseModel):
    """The shape of an answer. Every field must be required, as strict structured output demands."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


R = TypeVar("R", bound=Reply)


@dataclass(frozen=True)
class Request(Generic[R]):
    model: Model
    parts: tuple[str, ...]
    """The system message, then the user message in pieces, most stable first. Caches break between them."""
    reply: type[R]
    sample: int = 0
    verify: Callable[[R], None] | None = None
    """Raises ValueError for a reply that fits the schema but not the question."""
    shorter: Callable[[], "Request[R] | None"] | None = None
    """The same question in less text, for when this one overflows the context."""
    left_out: tuple[str, ...] = ()
    """What the prompt does not show."""
    source_unseen: bool = False
    """Whether that includes anything that could decide the answer."""
    prefix_recurs: bool = False
    """Whether later calls will repeat all parts but the last, so that caching them pays."""
    logprobs: bool = False

    def with_logprobs(self) -> "Request[R]":
        """Asks too for the odds of the reply's first value, a digit, if the model may have them."""
        if not offered_by(self.model):
            return self

        def shorter() -> "Request[R] | None":
            request = self.shorter() if self.shorter else None
            return request.with_logprobs() if request else None

        return replace(self, logprobs=True, shorter=shorter)

    @property
    def schema(self) -> dict[str, Any]:
        return _portable_schema(self.reply)

    @cached_property
    def key(self) -> str:
        return digest(
            self.model.identity, self.parts, self.schema, self.sample, *["logprobs"] * self.logprobs
        )[:40]


@dataclass(frozen=True)
class Answer(Generic[R]):
    request: Request[R]
    """The request that was answered: a shorter one, if the first overflowed."""
    reply: R
    cost: float | None
    """Dollars over all its tries, whenever they were paid; None when the price is unknown."""
    odds: dict[str, float] = field(default_factory=dict, hash=False)
    """By digit, when logprobs were asked for and came."""


@dataclass(frozen=True)
class Failure:
    reason: str
    cost: float | None


# Claude refuses bounds, and titles only cost tokens. Pydantic still enforces the bounds on each reply.
_PORTABLE_KEYWORDS = {"type", "enum", "required", "additionalProperties", "$ref"}


@cache
def _portable_schema(reply: type[Reply]) -> dict[str, Any]:
    return _portable(reply.model_json_schema())


def _portable(schema: dict[str, Any]) -> dict[str, Any]:
    kept = {keyword: value for keyword, value in schema.items() if keyword in _PORTABLE_KEYWORDS}
    for keyword in ("properties", "$defs"):
        if keyword in schema:
            kept[keyword] = {name: _portable(child) for name, child in schema[keyword].items()}
    if "anyOf" in schema:
        kept["anyOf"] = [_portable(child) for child in schema["anyOf"]]
    if "items" in schema:
        kept["items"] = _portable(schema["items"])
    return kept
