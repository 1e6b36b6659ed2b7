"""One call to a judge: a case with a chunk of criteria, and the reply read back as findings.

A reply has a required key for each criterion, so a server that enforces schemas cannot skip one or add one.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Annotated, Any

from pydantic import Field, create_model

from rubric_miner.judge.scales import axis_reply, read_axis, read_scale, scale_reply
from rubric_miner.models import Answer, Failure, Model, Reply, Request
from rubric_miner.prompts import compose
from rubric_miner.records.findings import Case, Criterion, Example, Finding, Rating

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


_FORMS: dict[str, tuple[str, type[Reply], type]] = {
    "yes/no": ("grade", Review, Odds),
    "situation": ("probe", Reply, bool),
}


@dataclass(frozen=True)
class Call:
    """Its criteria are all of one kind, and see the same texts and examples."""

    case: Case
    criteria: Sequence[Criterion]

    def request(
        self, model: Model, *, sample: int, examples: Sequence[Example], recurs: bool
    ) -> Request[Any]:
        first = self.criteria[0]
        asking = partial(compose, model, sample=sample, prefix_recurs=recurs, texts=first.shown(self.case))
        if first.kind == "scale":
            request = asking("scale", scale_reply(len(first.levels)), criterion=first)
            return request.with_logprobs() if first.method == "logprobs" else request
        prompt, base, answer = _FORMS.get(first.kind) or ("axes", Reply, axis_reply(len(first.levels)))
        reply = numbered(base, answer, len(self.criteria))
        verify = _verify_review if base is Review else None
        shown = [*examples, *first.examples]
        return asking(prompt, reply, verify=verify, criteria=self.criteria, examples=shown)

    def findings(self, outcome: Answer[Any] | Failure) -> list[Finding]:
        cost = None if outcome.cost is None else outcome.cost / len(self.criteria)
        return [
            finding(self.case, criterion, cost=cost, **_read(outcome, number, criterion))
            for number, criterion in enumerate(self.criteria, 1)
        ]


def calls_for(case: Case, criteria: Iterable[Criterion], chunk: int) -> Iterator[Call]:
    """Criteria that are asked alike share a call, up to `chunk` of them."""
    alike: dict[object, list[Criterion]] = defaultdict(list)
    for each in criteria:
        alone = each.kind == "scale" or each.examples
        alike[each if alone else (each.kind, len(each.levels), each.sees)].append(each)
    for group in alike.values():
        for start in range(0, len(group), chunk):
            yield Call(case, group[start : start + chunk])


def finding(case: Case, criterion: Criterion, **found: Any) -> Finding:
    found |= {
        "case": case.id,
        "criterion": criterion.id,
        "title": criterion.title,
        "category": criterion.category,
    }
    if "method" in found:
        return Rating(
            applies=1, pass_line=criterion.pass_line or 0, gate=criterion.gate, axis=criterion.axis, **found
        )
    return Finding(**found)


@cache
def numbered(base: type[Reply], answer: type, count: int) -> type[Reply]:
    """`base` with an answer under each of the keys "1" to `count`."""
    fields: dict[str, Any] = {str(number): (answer, ...) for number in range(1, count + 1)}
    return create_model(base.__name__, __base__=base, **fields)


def _verify_review(review: Review) -> None:
    for violation in review.violations:
        odds = getattr(review, str(violation.criterion), None)
        if odds is None or odds.violated < 0.25:
            raise ValueError(f"criterion {violation.criterion} is listed as violated, but not rated so")


def _read(outcome: Answer[Any] | Failure, number: int, criterion: Criterion) -> dict[str, Any]:
    if isinstance(outcome, Failure):
        return {"error": outcome.reason}
    unseen = {"left_out": outcome.request.left_out, "source_unseen": outcome.request.source_unseen}
    if criterion.kind == "scale":
        return unseen | read_scale(outcome, criterion)
    answer = getattr(outcome.reply, str(number))
    if criterion.kind == "axis":
        return unseen | read_axis(answer)
    if criterion.kind == "situation":
        return {"applies": float(answer)}
    found = unseen | {
        "applies": answer.applies if criterion.applies_when else 1.0,
        "levels": (answer.violated, round(1 - answer.violated, 6)),
    }
    for violation in outcome.reply.violations:
        if violation.criterion == number:
            return found | {
                "reason": violation.reason,
                "evidence": violation.quote,
                "location": violation.location,
            }
    return found
