"""The one way to judge: probing, checking a lesson against its source and grading all come through here."""

from collections.abc import Iterator, Sequence
from typing import Any

from rubric_miner.judge.calls import calls_for
from rubric_miner.judge.cells import Cells, read_cell
from rubric_miner.judge.rules import run_check
from rubric_miner.models import Answer, Failure, Model, ask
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
    for plan in plans:
        yield plan.findings(outcomes)
    cells.save()


class _Plan:
    """How each distinct criterion of a case gets its answer: from the store, from code or from a call."""

    def __init__(self, case: Case, criteria: Sequence[Criterion], cells: Cells, chunk: int) -> None:
        self._case, self._criteria, self._cells = case, criteria, cells
        distinct = list({criterion.question: criterion for criterion in criteria}.values())
        self._stored = cells.recall(case, distinct)
        self._by_code = {each: run_check(case, each, each.decide) for each in distinct if each.decide}
        to_ask = (each for each in distinct if not each.decide and each not in self._stored)
        self.calls = list(calls_for(case, to_ask, chunk))

    def findings(self, outcomes: Iterator[Answer[Any] | Failure]) -> list[Finding]:
        """Takes an outcome for each of its calls."""
        recalled = {each: read_cell(self._case, each, cell) for each, cell in self._stored.items()}
        known = self._by_code | recalled
        for call in self.calls:
            answered = dict(zip(call.criteria, call.findings(next(outcomes)), strict=True))
            self._cells.add(self._case, answered)
            known |= answered
        return _for_each(self._criteria, known)


def _for_each(criteria: Sequence[Criterion], known: dict[Criterion, Finding]) -> list[Finding]:
    """A criterion that was not asked itself shares the finding of the one that asks the same."""
    shared = {criterion.question: found for criterion, found in known.items()}
    return [
        known.get(each)
        or shared[each.question].but(criterion=each.id, title=each.title, category=each.category)
        for each in criteria
    ]
