"""What a whole mining run would take, worked out without a call.

Only the drafting requests are known beforehand. The later stages are priced on their real prompts, filled
with stand-in lessons, in numbers that follow from the shares below.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle
from math import ceil
from typing import Any

from rubric_miner.judge import Question, check
from rubric_miner.mine.coverage import source_cases
from rubric_miner.mine.curating import drafting_requests, source_of
from rubric_miner.mine.likeness import GROUP_SIZE
from rubric_miner.mine.probing import probe_questions
from rubric_miner.mine.replies import replies
from rubric_miner.mine.run import Run
from rubric_miner.mine.sharpening import MISSES_SHOWN
from rubric_miner.models import DryRun, Estimate, estimate
from rubric_miner.records.findings import Criterion
from rubric_miner.records.lessons import Lesson

FAIL_LINT = 0.1
UNDER_THE_FLOOR = 0.3
LEFT_BY_REGROUPING = 0.4
LEFT_BY_MERGING = 0.8
MISS_A_SOURCE = 0.5


def stop_if_dry_run(run: Run, inherited: Sequence[Lesson]) -> None:
    """Raises DryRun with an estimate for each stage and model."""
    if any(model.workspace.dry_run for model in (*run.curators, run.judge)):
        judge = replace(run.judge, workspace=replace(run.judge.workspace, dry_run=True))
        raise DryRun(_project(replace(run, judge=judge), inherited))


def _project(run: Run, inherited: Sequence[Lesson]) -> list[Estimate]:
    settings = run.settings
    plan = _Plan(run)
    drafting = drafting_requests(run)
    plan.estimates += estimate(drafting, "Drafting lessons")
    drafts = lessons = len(drafting)
    if settings.lint:
        plan.revise("Rewriting lessons that fail lint", "lint", drafts * FAIL_LINT, faults=["a name in it"])
    plan.probe("Probing", drafts, [lesson for lesson in inherited if not lesson.probe_results])
    if settings.broaden:
        narrow = drafts * UNDER_THE_FLOOR
        for _ in range(settings.rounds):
            plan.regroup("Broadening", "broaden", narrow)
            lessons -= int(narrow * (1 - LEFT_BY_REGROUPING))
            narrow *= LEFT_BY_REGROUPING * UNDER_THE_FLOOR
        for _ in range(settings.rounds * settings.merge):
            plan.regroup("Merging", "merge", lessons)
            lessons = ceil(lessons * LEFT_BY_MERGING)
        plan.check_sources("Checking lessons on their sources", drafts)
        shown = run.failures[: min(MISSES_SHOWN, ceil(drafts / lessons * MISS_A_SOURCE))]
        misses = [(source_of(failure, run.curators[0].name).but(flagged=False), failure) for failure in shown]
        plan.revise("Sharpening", "sharpen", lessons * MISS_A_SOURCE, misses=misses)
        plan.probe("Sharpening", lessons * MISS_A_SOURCE)
        plan.check_sources("Sharpening", drafts * MISS_A_SOURCE)
    return plan.estimates


class _Plan:
    def __init__(self, run: Run) -> None:
        self.estimates: list[Estimate] = []
        self._run = run
        self._shapes = replies(run.settings.categories)
        self._made = 0

    def revise(self, label: str, prompt: str, count: float, **variables: Any) -> None:
        self._consult(
            label,
            prompt,
            self._shapes.revision,
            [{"lesson": each, **variables} for each in self._lessons(count)],
        )

    def regroup(self, label: str, prompt: str, count: float) -> None:
        lessons = self._lessons(count)
        groups = [{"lessons": lessons[n : n + GROUP_SIZE]} for n in range(0, len(lessons), GROUP_SIZE)]
        self._consult(label, prompt, self._shapes.regrouping, groups)
        self.probe(label, count * LEFT_BY_REGROUPING)

    def probe(self, label: str, count: float, known: Sequence[Lesson] = ()) -> None:
        questions = probe_questions([*known, *self._lessons(count)], self._run.probes)
        self._judge(label, questions, self._run.settings.chunk)

    def check_sources(self, label: str, count: float) -> None:
        questions = [
            (case, [Criterion.of(lesson)])
            for lesson, failure in zip(self._lessons(count), cycle(self._run.failures))
            for case in source_cases(failure)
        ]
        self._judge(label, questions, chunk=1)

    def _consult(self, label: str, prompt: str, reply: type[Any], jobs: list[dict[str, Any]]) -> None:
        requests = [
            self._run.request(curator, prompt, reply, **variables)
            for variables, curator in zip(jobs, cycle(self._run.curators))
        ]
        self.estimates += estimate(requests, label)

    def _judge(self, label: str, questions: Sequence[Question], chunk: int) -> None:
        try:
            check(questions, self._run.judge, chunk=chunk, label=label)
        except DryRun as dry_run:
            self.estimates += dry_run.estimates

    def _lessons(self, count: float) -> list[Lesson]:
        """Of a usual length, and all different so that none is taken for a repeat."""
        first, self._made = self._made, self._made + ceil(count)
        return [
            Lesson(
                title=_text(number, 60),
                category=next(iter(self._run.settings.categories)),
                applies_when=_text(number, 150),
                prevents=_text(number, 180),
                check=(_text(number, 170),) * 4,
                exemption=_text(number, 150),
            ).probed("0" * len(self._run.probes))
            for number in range(first, self._made)
        ]


def _text(number: int, length: int) -> str:
    return f"{number} {'word ' * length}"[:length]
