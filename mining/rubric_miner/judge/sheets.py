"""A sheet is the criteria on which one patch is graded."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from rubric_miner.judge.criteria import WRITTEN_REPLY, criteria_in
from rubric_miner.models import Failure, Model, ask
from rubric_miner.prompts import compose
from rubric_miner.records.findings import Criterion
from rubric_miner.records.lessons import Lesson


@dataclass(frozen=True)
class Sheet:
    """The criteria for one patch, or why there are none, and what it cost to write them."""

    criteria: Sequence[Criterion] = ()
    error: str | None = None
    cost: float | None = 0


def write_sheets(tasks: Sequence[str], model: Model) -> list[Sheet]:
    """From the task's text alone, so one answer serves every patch for that task, and the first pays."""
    requests = [compose(model, "criteria", WRITTEN_REPLY, task=task) for task in tasks]
    sheets, paid = [], set()
    for task, outcome in zip(tasks, ask(requests, "Writing criteria"), strict=True):
        cost = 0 if task in paid else outcome.cost
        paid.add(task)
        if isinstance(outcome, Failure):
            sheets.append(Sheet(error=f"no criteria could be written: {outcome.reason}", cost=cost))
        else:
            sheets.append(Sheet(criteria_in(outcome.reply), cost=cost))
    return sheets


def lesson_criteria(lessons: Iterable[Lesson]) -> list[Criterion]:
    """In a fixed order, so that the same lessons make the same cached prefix."""
    return [Criterion.of(lesson) for lesson in sorted(lessons, key=lambda lesson: lesson.id)]
