"""One call to a judge: a case with a chunk of criteria, and the reply read back as findings.

A reply has a required key for each criterion, so a server that enforces schemas cannot skip one or add one.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any

from pydantic import Field, create_model

from rubric_miner.models import Answer, Failure, Model, Reply, Request
from rubric_miner.prompts import compose
from rubric_miner.records.findings import Case, Criterion, Example, Finding

Probability = Annotated[float, Field(ge=0, le=1)]


class Odds(Reply):
    applies: Probability
    violated: Probability


class Violation(Reply):
    criterion: int
    reason: str
    quote: str
    location: str


class Review(Reply):
    notes: str
    violations: list[Violation]


@dataclass(frozen=True)
class Call:
    """Its criteria are all of one kind, and see the same texts."""

    case: Case
    criteria: Sequence[Criterion]

    def request(
        self, model: Model, *, sample: int, examples: Sequence[Example], recurs: bool
    ) -> Request[Any]:
        first = self.criteria[0]
        prompt, base, answer = ("grade", Review, Odds) if first.levels else ("probe", Reply, bool)
        return compose(
            model,
            prompt,
            numbered(base, answer, len(self.criteria)),
            sample=sample,
            prefix_recurs=recurs,
            criteria=self.criteria,
            texts={name: self.case.texts[name] for name in first.sees or self.case.texts},
            examples=examples,
        )

    def findings(self, outcome: Answer[Any] | Failure) -> list[Finding]:
        cost = None if outcome.cost is None else outcome.cost / len(self.criteria)
        return [
            finding(self.case, criterion, cost=cost, **_read(outcome, number, criterion))
            for number, criterion in enumerate(self.criteria, 1)
        ]


def finding(case: Case, criterion: Criterion, **found: Any) -> Finding:
    return Finding(
        case=case.id, criterion=criterion.id, title=criterion.title, category=criterion.category, **found
    )


@cache
def numbered(base: type[Reply], answer: type, count: int) -> type[Reply]:
    """`base` with an answer under each of the keys "1" to `count`."""
    fields: dict[str, Any] = {str(number): (answer, ...) for number in range(1, count + 1)}
    return create_model(base.__name__, __base__=base, **fields)


def _read(outcome: Answer[Any] | Failure, number: int, criterion: Criterion) -> dict[str, Any]:
    if isinstance(outcome, Failure):
        return {"error": outcome.reason}
    answer = getattr(outcome.reply, str(number))
    if not criterion.levels:
        return {"applies": float(answer)}
    found = {
        "applies": answer.applies if criterion.applies_when else 1.0,
        "levels": (answer.violated, round(1 - answer.violated, 6)),
        "left_out": outcome.request.left_out,
        "source_unseen": outcome.request.source_unseen,
    }
    for violation in outcome.reply.violations:
        if violation.criterion == number:
            return found | {
                "reason": violation.reason,
                "evidence": violation.quote,
                "location": violation.location,
            }
    return found
