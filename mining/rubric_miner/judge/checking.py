"""The one way to judge: probing, checking a lesson against its source and grading all come through here."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from rubric_miner.judge.calls import Call, finding
from rubric_miner.judge.cells import Cells, read_cell
from rubric_miner.models import Model, ask
from rubric_miner.records.errors import InputError
from rubric_miner.records.findings import Case, Criterion, Example, Finding

DEFAULT_CHUNK = 48

Question = tuple[Case, Sequence[Criterion]]


def check(questions: Sequence[Question], model: Model, **options: Any) -> list[list[Finding]]:
    """All of `check_each` at once."""
    return list(check_each(questions, model, **options))


def check_each(
    questions: Sequence[Question],
    model: Model,
    *,
    chunk: int = DEFAULT_CHUNK,
    sample: int = 0,
    examples: Sequence[Example] = (),
    recurs: bool = False,
    label: str = "Judging",
) -> Iterator[list[Finding]]:
    """A finding for each criterion of each case, in order, from calls of at most `chunk` criteria.

    Every call is made first, and findings are then built a case at a time, since all of a large run's
    would fill the memory. `recurs` says that the same task and criteria will come again with other patches.
    """
    if chunk < 1:
        raise InputError(f"A call needs at least 1 criterion, not {chunk}.")
    cells = Cells(model, chunk, sample)
    plans = [_Plan(case, criteria, cells, chunk) for case, criteria in questions]
    calls = (call for plan in plans for call in plan.calls)
    requests = [call.request(model, sample=sample, examples=examples, recurs=recurs) for call in calls]
    outcomes = iter(ask(requests, label))
    for plan, (case, criteria) in zip(plans, questions, strict=True):
        known = plan.by_code | {each: read_cell(case, each, cell) for each, cell in plan.stored.items()}
        for call in plan.calls:
            answered = dict(zip(call.criteria, call.findings(next(outcomes)), strict=True))
            cells.add(case, answered)
            known.update(answered)
        yield _for_each(criteria, known)
    cells.save()


class _Plan:
    """How each distinct criterion of a case gets its answer."""

    def __init__(self, case: Case, criteria: Sequence[Criterion], cells: Cells, chunk: int) -> None:
        distinct = _distinct(criteria)
        self.stored = cells.recall(case, distinct)
        self.by_code = _by_code(case, distinct)
        to_ask = (each for each in distinct if not each.decide and each not in self.stored)
        self.calls = [Call(case, part) for part in _chunks(to_ask, chunk)]


def _distinct(criteria: Iterable[Criterion]) -> list[Criterion]:
    return list({criterion.question: criterion for criterion in criteria}.values())


def _for_each(criteria: Sequence[Criterion], known: dict[Criterion, Finding]) -> list[Finding]:
    """A criterion that was not asked itself shares the finding of the one that asks the same."""
    shared = {criterion.question: found for criterion, found in known.items()}
    return [
        known.get(each)
        or shared[each.question].but(criterion=each.id, title=each.title, category=each.category)
        for each in criteria
    ]


def _by_code(case: Case, criteria: Iterable[Criterion]) -> dict[Criterion, Finding]:
    """A check that breaks gives no grade, like a call that fails."""
    found = {}
    for criterion in criteria:
        if criterion.decide:
            try:
                met = criterion.decide(criterion.shown(case))
                if met not in (True, False):
                    raise TypeError(f"it returned {met!r}, not True or False")
                found[criterion] = finding(case, criterion, applies=1, levels=(1 - met, +met), cost=0)
            except Exception as error:
                found[criterion] = finding(case, criterion, error=f"{criterion.id} raised {error!r}", cost=0)
    return found


def _chunks(criteria: Iterable[Criterion], size: int) -> Iterator[list[Criterion]]:
    alike: dict[object, list[Criterion]] = defaultdict(list)
    for criterion in criteria:
        alone = criterion.kind == "scale" or criterion.examples
        alike[criterion if alone else (criterion.kind, len(criterion.levels), criterion.sees)].append(
            criterion
        )
    for group in alike.values():
        for start in range(0, len(group), size):
            yield group[start : start + size]
