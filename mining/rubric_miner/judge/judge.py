"""Grades patches."""

import asyncio
import copy
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Self

from rubric_miner.judge.checking import DEFAULT_CHUNK, Question, check
from rubric_miner.judge.criteria import TASK_CRITERION, criteria_in, write_criteria
from rubric_miner.judge.grounding import is_quoted, safe_location
from rubric_miner.judge.panel import all_of, in_one_workspace, pooled
from rubric_miner.judge.rules import decided
from rubric_miner.library import Library
from rubric_miner.models import Failure, Model, default_model
from rubric_miner.pool import PoolSource, load_attempts
from rubric_miner.records.attempts import Attempt
from rubric_miner.records.errors import InputError
from rubric_miner.records.findings import Case, Criterion, Example, Finding, total_cost
from rubric_miner.records.verdicts import Verdict

# These threads only wait on the door, which bounds the calls; asyncio's own pool has too few.
_WAITING = ThreadPoolExecutor(max_workers=256)


@dataclass(frozen=True)
class Sheet:
    """The criteria for one patch, or why there are none, and what it cost to write them."""

    criteria: Sequence[Criterion] = ()
    error: str | None = None
    cost: float | None = 0


class Judge:
    """Grades on the task criterion and a library's top `k` lessons.

    `written_criteria` adds three criteria that are written from the task's text.
    `binary` makes a call for each criterion. Several models or `samples` are averaged. With `evidence`, a
    violation needs a real quote. `repo` lets a location name a file that the diff does not touch.
    `criteria` are your own, for every patch.
    """

    def __init__(
        self,
        model: str | Model | Sequence[str | Model] = (),
        *,
        library: Library | str | None = None,
        k: int = 12,
        task_criterion: bool = True,
        written_criteria: bool = False,
        criteria: Sequence[Criterion] = (),
        binary: bool = False,
        samples: int = 1,
        evidence: bool = False,
        examples: Sequence[Example] = (),
        repo: Path | None = None,
    ) -> None:
        if not (task_criterion or written_criteria or criteria or (library and k)):
            raise InputError(
                "There is nothing to judge on. Give a library, or switch a source of criteria on."
            )
        if k < 0 or samples < 1:
            raise InputError(f"k must be 0 or more and samples 1 or more, not {k} and {samples}.")
        self.models = in_one_workspace(model or default_model("judge"))
        self.library = Library.load(library) if isinstance(library, str | Path) else library
        self.k = k
        self.task_criterion = task_criterion
        self.written_criteria = written_criteria
        self.criteria = criteria
        self.binary = binary
        self.samples = samples
        self.evidence = evidence
        self.examples = examples
        self.repo = repo
        self._first_sample = 0

    def again(self, model: Model, repeat: int) -> Self:
        """This judge with one of its models, asking afresh for each `repeat`."""
        twin = copy.copy(self)
        twin.models, twin._first_sample = [model], repeat * self.samples
        return twin

    def grade(self, task: str, patch: str, *, sheet: Sheet | None = None) -> Verdict:
        """`sheet`, from `sheet_for`, holds the criteria still while a patch evolves."""
        return self.verdicts([_attempt("patch", task, patch)], [sheet] if sheet else None, recurs=True)[0]

    async def agrade(self, task: str, patch: str, *, sheet: Sheet | None = None) -> Verdict:
        grading = partial(self.grade, task, patch, sheet=sheet)
        return await asyncio.get_running_loop().run_in_executor(_WAITING, grading)

    def grade_all(self, attempts: PoolSource) -> list[Verdict]:
        """A verdict for each row, in order."""
        return self.verdicts(load_attempts(attempts))

    def rank(self, task: str, patches: Sequence[str]) -> list[Verdict]:
        """Best first, on one shared set of criteria. A verdict's id is its patch's index."""
        return self.rank_all([_attempt(str(n), task, patch) for n, patch in enumerate(patches)])

    def rank_all(self, attempts: PoolSource) -> list[Verdict]:
        """Each task's attempts together, best first and unscored last."""
        return self.rank_cases([Case.of(attempt) for attempt in load_attempts(attempts)])

    def rank_cases(self, cases: Sequence[Case]) -> list[Verdict]:
        texts = [case.texts.get("task", "") for case in cases]
        tasks = {task: n for n, task in enumerate(dict.fromkeys(texts))}
        contested = list(dict.fromkeys(t for t, case in zip(texts, cases, strict=True) if not decided(case)))
        sheets = dict(zip(contested, self.sheets([(task, "") for task in contested]), strict=True))
        verdicts = self.grade_cases(cases, [sheets.get(task, Sheet()) for task in texts])
        places = [tasks[task] for task in texts]
        order = sorted(zip(places, verdicts, strict=True), key=lambda pair: (pair[0], _badness(pair[1])))
        return [verdict for _, verdict in order]

    def sheets_for(self, cases: Sequence[Case]) -> list[Sheet]:
        return self.sheets([(case.texts.get("task", ""), case.texts.get("patch", "")) for case in cases])

    def sheet_for(self, task: str, patch: str = "") -> Sheet:
        return self.sheets([(task, patch)])[0]

    def sheets(self, pairs: Sequence[tuple[str, str]]) -> list[Sheet]:
        """The criteria for each (task, patch)."""
        tasks = [task for task, _ in pairs]
        written = write_criteria(tasks, self.models[0]) if self.written_criteria else [None] * len(pairs)
        hits = self.library.retrieve_many(pairs, self.k) if self.library and self.k else [[]] * len(pairs)
        sheets, paid = [], set()
        for task, outcome, found in zip(tasks, written, hits, strict=True):
            cost = outcome.cost if outcome and task not in paid else 0
            paid.add(task)
            if isinstance(outcome, Failure):
                sheets.append(Sheet(error=f"no criteria could be written: {outcome.reason}", cost=cost))
                continue
            criteria = [TASK_CRITERION] if self.task_criterion else []
            criteria += criteria_in(outcome.reply) if outcome else []
            # In a fixed order, so that the same lessons make the same cached prefix.
            criteria += sorted((Criterion.of(hit.lesson) for hit in found), key=lambda lesson: lesson.id)
            own = {criterion.id: criterion for criterion in self.criteria}
            sheets.append(Sheet([*(c for c in criteria if c.id not in own), *own.values()], cost=cost))
        return sheets

    def verdicts(
        self, attempts: Sequence[Attempt], sheets: Sequence[Sheet] | None = None, *, recurs: bool = False
    ) -> list[Verdict]:
        """Grades each attempt on its sheet, or on this judge's own criteria when none are given."""
        return self.grade_cases([Case.of(attempt) for attempt in attempts], sheets, recurs=recurs)

    def grade_cases(
        self, cases: Sequence[Case], sheets: Sequence[Sheet] | None = None, *, recurs: bool = False
    ) -> list[Verdict]:
        """Grades named texts, which need not be a task and a patch."""
        for case in cases:
            if "task" in case.texts and not case.texts["task"].strip():
                raise InputError(f"{case.id} has no task text, and a patch cannot be judged without it.")
            if any(example.texts == case.texts for example in self.examples):
                raise InputError(
                    f"{case.id} is one of the labelled examples. Leave it out of one or the other."
                )
        rulings = [decided(case) for case in cases]
        open_rows = [n for n, ruling in enumerate(rulings) if not ruling]
        if sheets is None:
            chosen = self.sheets_for([cases[n] for n in open_rows])
        else:
            chosen = [sheets[n] for n in open_rows]
        questions = [(cases[n], sheet.criteria) for n, sheet in zip(open_rows, chosen, strict=True)]
        judged = zip(chosen, self.findings(questions, recurs=recurs), strict=True)
        return [
            self._verdict(case, *((Sheet(), [ruling]) if ruling else next(judged)))
            for case, ruling in zip(cases, rulings, strict=True)
        ]

    def findings(self, questions: Sequence[Question], *, recurs: bool = False) -> list[list[Finding]]:
        """What all judges and samples found, pooled, with quotes and locations checked."""
        chunk = 1 if self.binary else DEFAULT_CHUNK
        panel = all_of(
            partial(
                check, questions, model, chunk=chunk, sample=sample, examples=self.examples, recurs=recurs
            )
            for model in self.models
            for sample in range(self._first_sample, self._first_sample + self.samples)
        )
        return [
            [
                self._grounded(pooled(votes), case, criterion)
                for criterion, *votes in zip(criteria, *rows, strict=True)
            ]
            for (case, criteria), *rows in zip(questions, *panel, strict=True)
        ]

    def _grounded(self, finding: Finding, case: Case, criterion: Criterion) -> Finding:
        if not finding.flagged:
            return finding.but(location="")
        return finding.but(
            check=criterion.check,
            location=safe_location(finding.location, case, self.repo),
            unsettled=self.evidence and not criterion.decide and not is_quoted(finding.evidence, case),
        )

    def _verdict(self, case: Case, sheet: Sheet, findings: list[Finding]) -> Verdict:
        verdict = Verdict.of(
            findings,
            id=case.id,
            instance_id=case.instance_id,
            error=sheet.error,
            library=self.library and self.library.version,
            library_checksum=self.library and self.library.checksum,
            judges=tuple(model.name for model in self.models),
        )
        return verdict.but(cost=total_cost([verdict.cost, sheet.cost]))


def _attempt(name: str, task: str, patch: str) -> Attempt:
    return Attempt(id=name, instance_id="", problem_statement=task, model_patch=patch)


def _badness(verdict: Verdict) -> float:
    return 2 if verdict.score is None else 1 - verdict.score
