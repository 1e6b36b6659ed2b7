"""Grades patches."""

import asyncio
import copy
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Self

from rubric_miner.judge.cases import load_cases
from rubric_miner.judge.checking import DEFAULT_CHUNK, Question, check
from rubric_miner.judge.criteria import TASK_CRITERION
from rubric_miner.judge.grounding import is_quoted, safe_location
from rubric_miner.judge.panel import all_of, in_one_workspace, pooled
from rubric_miner.judge.rules import decided
from rubric_miner.judge.sheets import Sheet, lesson_criteria, write_sheets
from rubric_miner.library import Library
from rubric_miner.models import Model, default_model
from rubric_miner.pool import PoolSource
from rubric_miner.records.arguments import listed
from rubric_miner.records.attempts import Attempt
from rubric_miner.records.errors import InputError
from rubric_miner.records.findings import Case, Criterion, Example, Finding, total_cost
from rubric_miner.records.verdicts import Verdict

# These threads only wait on the door, which bounds the calls; asyncio's own pool has too few.
_WAITING = ThreadPoolExecutor(max_workers=256)


class Judge:
    """Grades on the task criterion and a library's top `k` lessons.

    `written_criteria` adds three criteria that are written from the task's text.
    `binary` makes a call for each criterion. Several models or `samples` are averaged. With `evidence`, a
    violation needs a real quote. `repo` lets a location name a file that the diff does not touch.
    `criteria` are your own, for every patch.

    `grade`, `rank` and `sheet_for` take a task and patches. They are short forms of `grade_cases`,
    `rank_cases` and `sheets_for`, which take any named texts.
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
        repo: str | Path | None = None,
    ) -> None:
        if not (task_criterion or written_criteria or criteria or (library and k)):
            raise InputError(
                "There is nothing to judge on. Give a library, or switch a source of criteria on."
            )
        if k < 0 or samples < 1:
            raise InputError(f"k must be 0 or more and samples 1 or more, not {k} and {samples}.")
        self.models = in_one_workspace(model or default_model("judge"))
        if len({repr(each.identity) for each in self.models}) < len(self.models):
            raise InputError("One judge is named twice, and would share its own answers. Name it once.")
        self.library = None if library is None else Library.of(library)
        self.k = k
        self.task_criterion = task_criterion
        self.written_criteria = written_criteria
        self.criteria = criteria
        self.binary = binary
        self.samples = samples
        self.evidence = evidence
        self.examples = examples
        self.repo = Path(repo) if repo else None
        self._first_sample = 0

    def again(self, model: Model, repeat: int) -> Self:
        """This judge with one of its models, asking afresh for each `repeat`."""
        twin = copy.copy(self)
        twin.models, twin._first_sample = [model], repeat * self.samples
        return twin

    def grade(self, task: str, patch: str, *, sheet: Sheet | None = None) -> Verdict:
        """`sheet`, from `sheet_for`, holds the criteria still while a patch evolves."""
        case = Case.of_patch("patch", task, patch or "")  # Predictions hold null for an empty patch.
        return self.grade_cases([case], [sheet] if sheet else None, recurs=True)[0]

    async def agrade(self, task: str, patch: str, *, sheet: Sheet | None = None) -> Verdict:
        grading = partial(self.grade, task, patch, sheet=sheet)
        return await asyncio.get_running_loop().run_in_executor(_WAITING, grading)

    def grade_all(self, attempts: PoolSource) -> list[Verdict]:
        """A verdict for each row, in order."""
        return self.grade_cases(load_cases(attempts))

    def rank(self, task: str, patches: Sequence[str]) -> list[Verdict]:
        """Best first, on one shared set of criteria. A verdict's id is its patch's index."""
        rivals = [
            Attempt(id=str(n), instance_id="", problem_statement=task, model_patch=patch)
            for n, patch in enumerate(listed(patches))
        ]
        return self.rank_cases(load_cases(rivals))

    def sheet_for(self, task: str, patch: str = "") -> Sheet:
        return self.sheets_for([Case.of_patch("patch", task, patch)])[0]

    def grade_cases(
        self, cases: Sequence[Case], sheets: Sequence[Sheet] | None = None, *, recurs: bool = False
    ) -> list[Verdict]:
        """Grades each case on its sheet, or on this judge's own criteria when none are given."""
        for case in cases:
            self._refuse_unfit(case)
        rulings = [decided(case) for case in cases]
        open_rows = [n for n, ruling in enumerate(rulings) if not ruling]
        open_cases = [cases[n] for n in open_rows]
        chosen = self.sheets_for(open_cases) if sheets is None else [sheets[n] for n in open_rows]
        questions = [(case, sheet.criteria) for case, sheet in zip(open_cases, chosen, strict=True)]
        judged = map(self._verdict, open_cases, chosen, self._findings(questions, recurs))
        return [
            self._verdict(case, Sheet(), [ruling]) if ruling else next(judged)
            for case, ruling in zip(cases, rulings, strict=True)
        ]

    def rank_cases(self, cases: Sequence[Case]) -> list[Verdict]:
        """Each task's cases together and on one sheet, best first and unscored last."""
        contested = dict.fromkeys(case.task for case in cases if not decided(case))
        shared = self.sheets_for([Case("task", {"task": task}) for task in contested])
        sheets = dict(zip(contested, shared, strict=True))
        verdicts = self.grade_cases(cases, [sheets.get(case.task, Sheet()) for case in cases])
        by_task = defaultdict(list)
        for case, verdict in zip(cases, verdicts, strict=True):
            by_task[case.task].append(verdict)
        return [verdict for rivals in by_task.values() for verdict in sorted(rivals, key=_badness)]

    def sheets_for(self, cases: Sequence[Case]) -> list[Sheet]:
        """This judge's own criteria for each case."""
        tasks = [case.task for case in cases]
        written = write_sheets(tasks, self.models[0]) if self.written_criteria else [Sheet()] * len(cases)
        return list(map(self._completed, written, self._lessons_for(cases)))

    def _lessons_for(self, cases: Sequence[Case]) -> list[list[Criterion]]:
        if not (self.library and self.k):
            return [[] for _ in cases]
        pairs = [(case.task, case.texts.get("patch", "")) for case in cases]
        found = self.library.retrieve_many(pairs, self.k)
        return [lesson_criteria(hit.lesson for hit in hits) for hits in found]

    def _completed(self, written: Sheet, lessons: list[Criterion]) -> Sheet:
        """The user's own criteria come last, and replace any others of the same id."""
        if written.error:
            return written
        own = {criterion.id: criterion for criterion in self.criteria}
        task = [TASK_CRITERION] if self.task_criterion else []
        others = (each for each in (*task, *written.criteria, *lessons) if each.id not in own)
        return Sheet([*others, *own.values()], cost=written.cost)

    def _refuse_unfit(self, case: Case) -> None:
        if "task" in case.texts and not case.task.strip():
            raise InputError(f"{case.id} has no task text, and a patch cannot be judged without it.")
        if any(example.texts == case.texts for example in self.examples):
            raise InputError(f"{case.id} is one of the labelled examples. Leave it out of one or the other.")

    def _findings(self, questions: Sequence[Question], recurs: bool) -> list[list[Finding]]:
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


def _badness(verdict: Verdict) -> float:
    return 2 if verdict.score is None else 1 - verdict.score
