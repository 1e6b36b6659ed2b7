"""The one way to judge: probing, checking a lesson against its source and grading all come through here."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from rubric_miner.judge.calls import Call, finding
from rubric_miner.judge.cells import Cells
from rubric_miner.models import Model, ask
from rubric_miner.records.errors import InputError
from rubric_miner.records.findings import Case, Criterion, Example, Finding

DEFAULT_CHUNK = 48

Question = tuple[Case, Sequence[Criterion]]


def check(
    questions: Sequence[Question],
    model: Model,
    *,
    chunk: int = DEFAULT_CHUNK,
    sample: int = 0,
    examples: Sequence[Example] = (),
    recurs: bool = False,
    label: str = "Judging",
) -> list[list[Finding]]:
    """A finding for each criterion of each case, in order, from calls of at most `chunk` criteria.

    `recurs` says that the same task and criteria will come again with other patches.
    """
    if chunk < 1:
        raise InputError(f"A call needs at least 1 criterion, not {chunk}.")
    cells = Cells(model, chunk, sample)
    distinct = [(case, _distinct(criteria)) for case, criteria in questions]
    found = [cells.recall(case, criteria) | _by_code(case, criteria) for case, criteria in distinct]
    calls = [
        (known, Call(case, part))
        for (case, criteria), known in zip(distinct, found, strict=True)
        for part in _chunks((criterion for criterion in criteria if criterion not in known), chunk)
    ]
    requests = [call.request(model, sample=sample, examples=examples, recurs=recurs) for _, call in calls]
    for (known, call), outcome in zip(calls, ask(requests, label), strict=True):
        answered = dict(zip(call.criteria, call.findings(outcome), strict=True))
        cells.add(call.case, answered)
        known.update(answered)
    cells.save()
    return [_for_each(criteria, known) for (_, criteria), known in zip(questions, found, strict=True)]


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
