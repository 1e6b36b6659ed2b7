"""What the stages of one mining run share: its inputs, and its accounts of lessons and dollars."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from rubric_miner.judge import Question, check_each
from rubric_miner.library import Library
from rubric_miner.mine.marks import Mark, marks_of
from rubric_miner.mine.settings import Settings
from rubric_miner.models import Answer, Failure, Model, Request, ask
from rubric_miner.models.request import R
from rubric_miner.prompts import compose
from rubric_miner.records.attempts import Attempt
from rubric_miner.records.findings import Finding
from rubric_miner.records.funnel import Stage
from rubric_miner.records.lessons import Dropped, Lesson, Source

Step = Callable[["Run", list[Lesson]], list[Lesson]]


@dataclass(kw_only=True)
class Run:
    settings: Settings
    curators: Sequence[Model]
    judge: Model
    probes: Sequence[Attempt]
    failures: Sequence[Attempt]
    known_failures: dict[str, Attempt]
    """By content hash: the run's failures, and any others in the pool that the parent's lessons came from."""
    parent: Library | None = None
    dropped: list[Dropped] = field(default_factory=list)
    stages: list[Stage] = field(default_factory=list)
    drafted: Counter[str] = field(default_factory=Counter)
    # By what was asked, since a later stage may be given the same answer again.
    curator_costs: dict[str, dict[str, float | None]] = field(default_factory=lambda: defaultdict(dict))
    judge_costs: dict[Hashable, float | None] = field(default_factory=dict)

    def apply(self, stage: Step, lessons: list[Lesson]) -> list[Lesson]:
        """Runs a stage, and counts it in the funnel."""
        left = stage(self, lessons)
        self.stages.append(Stage(name=stage.__name__, entered=len(lessons), left=len(left)))
        return left

    def drop(self, lesson: Lesson, stage: str, reason: str, into: Lesson | None = None) -> None:
        if into is None or into.id != lesson.id:
            self.dropped.append(
                Dropped(stage=stage, reason=reason, lesson=lesson, into=into.id if into else None)
            )

    def failures_behind(self, lesson: Lesson) -> list[tuple[Source, Attempt]]:
        return [
            (source, self.known_failures[source.content_hash])
            for source in lesson.sources
            if source.content_hash in self.known_failures
        ]

    def curator_of(self, lesson: Lesson) -> Model:
        """A lesson is rewritten by the curator that drafted it, if that one is in this run."""
        drafters = {source.curator for source in lesson.sources}
        return next((curator for curator in self.curators if curator.name in drafters), self.curators[0])

    def request(self, curator: Model, prompt: str, reply: type[R], **variables: Any) -> Request[R]:
        return compose(curator, prompt, reply, categories=self.settings.categories, **variables)

    def consult(self, requests: Sequence[Request[R]], label: str) -> list[Answer[R] | Failure]:
        outcomes = ask(requests, label)
        for request, outcome in zip(requests, outcomes, strict=True):
            self.curator_costs[request.model.name].setdefault(request.key, outcome.cost)
        return outcomes

    def check(self, questions: Sequence[Question], label: str, chunk: int) -> list[list[Mark]]:
        findings = check_each(questions, self.judge, chunk=chunk, label=label)
        return marks_of(self._charged(questions, findings), self.judge)

    def _charged(
        self, questions: Sequence[Question], findings: Iterator[list[Finding]]
    ) -> Iterator[list[Finding]]:
        for (case, criteria), row in zip(questions, findings, strict=True):
            for criterion, finding in zip(criteria, row, strict=True):
                self.judge_costs.setdefault((*case.texts.values(), criterion.question), finding.cost)
            yield row
