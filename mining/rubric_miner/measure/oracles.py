"""Criteria chosen with a correct patch in view. They show what is possible, not what a user would get."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial

from rubric_miner.judge import Sheet, lesson_criteria
from rubric_miner.judge.criteria import WRITTEN_REPLY, criteria_in
from rubric_miner.library import Library
from rubric_miner.models import Failure, Model, Reply, ask
from rubric_miner.pool.sampling import shuffled
from rubric_miner.pool.tasks import Task
from rubric_miner.prompts import compose
from rubric_miner.records.attempts import Attempt
from rubric_miner.records.lessons import Lesson

# Of a larger library, the oracle reads only this many: those that retrieval ranks highest.
SHORTLIST = 200


@dataclass(frozen=True)
class Reference:
    task: str
    patch: str
    attempts: list[Attempt]
    """The task's attempts, less any that is this very patch."""


class Picked(Reply):
    lessons: list[int]


def references_of(tasks: Iterable[Task], seed: int) -> list[Reference]:
    """For each task that has one, its accepted patch or else one of its passing attempts."""
    references = []
    for task in tasks:
        known = [attempt.gold_patch for attempt in task.attempts if attempt.gold_patch.strip()]
        known += [attempt.model_patch for attempt in shuffled(task.right, seed)]
        if known and (rest := [a for a in task.attempts if a.model_patch.strip() != known[0].strip()]):
            references.append(Reference(rest[0].problem_statement, known[0], rest))
    return references


def written_sheets(references: Sequence[Reference], model: Model) -> list[Sheet]:
    requests = [
        compose(model, "oracle_criteria", WRITTEN_REPLY, task=reference.task, accepted=reference.patch)
        for reference in references
    ]
    return [
        _failed(outcome)
        if isinstance(outcome, Failure)
        else Sheet(criteria_in(outcome.reply), cost=outcome.cost)
        for outcome in ask(requests, "Writing the oracle's criteria")
    ]


def picked_sheets(references: Sequence[Reference], library: Library, k: int, model: Model) -> list[Sheet]:
    if len(library.lessons) <= k:
        return [lesson_sheet(library.lessons)] * len(references)
    shortlists: list[Sequence[Lesson]] = [library.lessons] * len(references)
    if len(library.lessons) > (size := max(SHORTLIST, k)):
        found = library.retrieve_many([(reference.task, reference.patch) for reference in references], size)
        shortlists = [[hit.lesson for hit in hits] for hits in found]
    requests = [
        compose(
            model,
            "oracle_pick",
            Picked,
            verify=partial(_verify, k=k, among=len(lessons)),
            k=k,
            lessons=lessons,
            task=reference.task,
            accepted=reference.patch,
        )
        for reference, lessons in zip(references, shortlists, strict=True)
    ]
    return [
        _failed(outcome)
        if isinstance(outcome, Failure)
        else lesson_sheet((lessons[number - 1] for number in outcome.reply.lessons), outcome.cost)
        for lessons, outcome in zip(shortlists, ask(requests, "Picking the oracle's lessons"), strict=True)
    ]


def lesson_sheet(lessons: Iterable[Lesson], cost: float | None = 0) -> Sheet:
    return Sheet(lesson_criteria(lessons), cost=cost)


def _verify(reply: Picked, k: int, among: int) -> None:
    if not len(reply.lessons) == len({number for number in reply.lessons if 1 <= number <= among}) == k:
        raise ValueError(f"it did not pick {k} different numbers from 1 to {among}")


def _failed(failure: Failure) -> Sheet:
    return Sheet(error=f"the oracle failed: {failure.reason}", cost=failure.cost)
