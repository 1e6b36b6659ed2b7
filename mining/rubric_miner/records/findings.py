"""What is judged, what it is judged on, and what the judge found."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Literal

from pydantic import computed_field

from rubric_miner.records.attempts import Attempt
from rubric_miner.records.lessons import Record, Wording

VIOLATED_OR_MET = ("violated", "met")

Status = Literal["met", "violated", "not applicable", "unsettled", "needs a person", "failed"]
Method = Literal["logprobs", "stated", "sampled"]
Kind = Literal["situation", "yes/no", "scale", "axis", "code"]


@dataclass(frozen=True)
class Case:
    id: str
    texts: Mapping[str, str]
    """By name: `task`, `patch`, and any other context."""
    instance_id: str = ""

    @classmethod
    def of(cls, attempt: Attempt) -> "Case":
        return cls.of_patch(attempt.id, attempt.problem_statement, attempt.model_patch, attempt.instance_id)

    @classmethod
    def of_patch(cls, id: str, task: str, patch: str, instance_id: str = "") -> "Case":
        return cls(id, {"task": task, "patch": patch}, instance_id)

    @property
    def task(self) -> str:
        return self.texts.get("task", "")

    def with_texts(self, texts: Mapping[str, str]) -> "Case":
        return replace(self, texts={**self.texts, **texts})


@dataclass(frozen=True)
class Example:
    """A case with a person's verdict in words, shown to the judge to calibrate it."""

    texts: Mapping[str, str]
    verdict: str


@dataclass(frozen=True, kw_only=True)
class Criterion:
    id: str
    title: str
    text: str
    applies_when: str = ""
    """Empty for a criterion that always applies."""
    category: str = ""
    check: tuple[str, ...] = ()
    levels: tuple[str, ...] = VIOLATED_OR_MET
    """From worst to best; none when the only question is whether the criterion applies."""
    sees: tuple[str, ...] | None = None
    """The names of the texts it is judged on; None for all of them."""
    examples: tuple[Example, ...] = ()
    pass_line: float | None = None
    """Makes it a scale, which is met when the expected level reaches this."""
    gate: float = 0
    """A scale with less confidence than this needs a person."""
    method: Method = "logprobs"
    """Where a scale's probabilities come from. Stated ones stand in where a server has no logprobs."""
    axis: bool = False
    """Whether the scale is assessed in prose, beside the other axes of an architectural review."""
    decide: Callable[[Mapping[str, str]], bool] | None = None
    """Settles it from the texts, in place of a model."""

    def __hash__(self) -> int:
        return hash(self.id)

    @property
    def kind(self) -> Kind:
        if self.decide:
            return "code"
        if not self.levels:
            return "situation"
        if self.pass_line is None:
            return "yes/no"
        return "axis" if self.axis else "scale"

    @property
    def question(self) -> Hashable:
        """Equal for criteria that ask the same, as lessons with one situation do on a probe."""
        return self if self.levels else (self.applies_when, self.sees)

    def shown(self, case: Case) -> dict[str, str]:
        return {name: case.texts[name] for name in self.sees or case.texts}

    @classmethod
    def of(cls, lesson: Wording) -> "Criterion":
        return cls(
            id=lesson.id,
            title=lesson.title,
            text=lesson.as_prompt(),
            applies_when=lesson.applies_when,
            category=lesson.category,
            check=lesson.check,
        )

    def situation(self) -> "Criterion":
        """This criterion, asking only whether it applies."""
        return replace(self, levels=())


class Finding(Record):
    """One criterion on one case. When the judge failed, `error` says why and there are no probabilities."""

    case: str
    criterion: str
    title: str = ""
    category: str = ""
    applies: float | None = None
    levels: tuple[float, ...] = ()
    """The probability of each level, given that the criterion applies."""
    reason: str = ""
    evidence: str = ""
    location: str = ""
    check: tuple[str, ...] = ()
    """A violated lesson's check steps."""
    unsettled: bool = False
    """Flagged without the quote that the evidence rule asks for."""
    votes: tuple[float, ...] = ()
    """The risk according to each judge and sample, when there are several."""
    error: str | None = None
    left_out: tuple[str, ...] = ()
    source_unseen: bool = False
    cost: float | None = None
    """Its share of its call's dollars."""

    @property
    def risk(self) -> float | None:
        """The probability that the criterion applies and is violated."""
        return self.applies * self.levels[0] if self.applies is not None and self.levels else None

    @property
    def flagged(self) -> bool | None:
        return None if self.risk is None else self.risk >= 0.5

    @computed_field  # type: ignore[prop-decorator]
    @property
    def status(self) -> Status:
        if self.applies is None:
            return "failed"
        if self.unsettled:
            return "unsettled"
        if self.applies < 0.5:
            return "not applicable"
        if self.unsure:
            return "needs a person"
        return "violated" if self.flagged else "met"

    @property
    def unsure(self) -> bool:
        return False


class Rating(Finding):
    """A finding on a scale, whose levels count from 0."""

    pass_line: float
    gate: float
    method: str
    """Where the probabilities come from: logprobs, stated or sampled; joined by + when judges differ."""
    axis: bool = False
    removal: str = ""
    boundary: str = ""
    """What tipped a close call between two levels."""
    gap: str = ""
    """What the judge needed and was not shown."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def expected(self) -> float:
        return round(sum(level * probability for level, probability in enumerate(self.levels)), 4)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def confidence(self) -> float:
        """How far the likeliest level stands above an even spread: 0 for none, 1 for certainty."""
        count = len(self.levels)
        return max(0.0, round((count * max(self.levels) - 1) / (count - 1), 4))

    @property
    def risk(self) -> float:
        """The probability of a level below the pass line."""
        return round(sum(chance for level, chance in enumerate(self.levels) if level < self.pass_line), 6)

    @property
    def flagged(self) -> bool:
        return self.expected < self.pass_line

    @property
    def unsure(self) -> bool:
        return self.confidence < self.gate


def total_cost(costs: Iterable[float | None]) -> float | None:
    """The sum, or None when any part is unknown."""
    total = 0.0
    for cost in costs:
        if cost is None:
            return None
        total += cost
    return total
