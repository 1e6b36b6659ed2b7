"""The ways of judging that an evaluation compares."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from rubric_miner.judge import Judge, Sheet
from rubric_miner.library import Library
from rubric_miner.measure.oracles import Reference, lesson_sheet, picked_sheets, written_sheets
from rubric_miner.models import Model
from rubric_miner.records.attempts import Attempt
from rubric_miner.records.digests import digest
from rubric_miner.records.errors import InputError
from rubric_miner.records.findings import Case
from rubric_miner.records.verdicts import Verdict

BASELINE, TREATMENT = "task", "task+library"


@dataclass(frozen=True)
class Arm:
    name: str
    task: bool = False
    written: bool = False
    lessons: bool = False
    chosen_by: Literal["judge", "chance", "oracle"] = "judge"
    counterpart: str | None = None
    """The arm that differs from this one in a single respect."""
    library: Library | None = None
    binary: bool = False

    @property
    def ceiling(self) -> bool:
        return self.chosen_by == "oracle"

    def judge(self, model: Model, k: int) -> Judge:
        return Judge(
            model,
            library=self.library,
            k=k,
            task_criterion=self.task,
            written_criteria=self.written,
            binary=self.binary,
        )


ARMS = {
    arm.name: arm
    for arm in (
        Arm(BASELINE, task=True),
        Arm("written", written=True),
        Arm("library", lessons=True),
        Arm("random", lessons=True, chosen_by="chance", counterpart="library"),
        Arm(TREATMENT, task=True, lessons=True),
        Arm("everything", task=True, written=True, lessons=True),
        Arm("oracle-picked", lessons=True, chosen_by="oracle", counterpart="library"),
        Arm("oracle-written", written=True, chosen_by="oracle", counterpart="written"),
    )
}


def plan(names: Sequence[str], library: Library | None, against: Library | None, binary: bool) -> list[Arm]:
    """The named arms, then their twins with the other library and with binary judges."""
    names = [names] if isinstance(names, str) else names or (BASELINE, TREATMENT if library else "written")
    if unknown := [name for name in names if name not in (*ARMS, "all")]:
        raise InputError(f"There is no arm {unknown[0]!r}. Use {', '.join(ARMS)} or all.")
    chosen = [
        replace(arm, library=library) if arm.lessons else arm
        for arm in ARMS.values()
        if arm.name in names or ("all" in names and (library or not arm.lessons))
    ]
    if not library and (needy := [arm.name for arm in chosen if arm.lessons]):
        raise InputError(f"The arm {needy[0]} needs a library. Name one with --library.")
    twins = []
    if against:
        if not any(arm.lessons for arm in chosen):
            raise InputError("--against compares two libraries. Give --library and an arm that uses it.")
        twins += [
            replace(arm, name=f"{arm.name}@{against.version}", library=against, counterpart=arm.name)
            for arm in chosen
            if arm.lessons
        ]
    if binary:
        # The task arm has one criterion, so it is binary already.
        twins += [
            replace(arm, name=f"{arm.name}@binary", binary=True, counterpart=arm.name)
            for arm in chosen
            if arm.name != BASELINE
        ]
    return chosen + twins


def graded(arm: Arm, attempts: Sequence[Attempt], model: Model, k: int, seed: int) -> list[Verdict]:
    sheets = None
    if arm.library and arm.chosen_by == "chance":
        sheets = [_drawn(arm.library, attempt, k, seed) for attempt in attempts]
    return arm.judge(model, k).grade_cases([Case.of(attempt) for attempt in attempts], sheets)


def graded_with_oracle(arm: Arm, references: Sequence[Reference], model: Model, k: int) -> list[Verdict]:
    """Verdicts on the attempts that the references leave to be judged."""
    sheets = (
        picked_sheets(references, arm.library, k, model) if arm.library else written_sheets(references, model)
    )
    rows = [
        # A task's sheet is paid for once.
        (Case.of(attempt), replace(sheet, cost=0) if place else sheet)
        for reference, sheet in zip(references, sheets, strict=True)
        for place, attempt in enumerate(reference.attempts)
    ]
    return arm.judge(model, k).grade_cases([case for case, _ in rows], [sheet for _, sheet in rows])


def _drawn(library: Library, attempt: Attempt, k: int, seed: int) -> Sheet:
    draw = digest(seed, attempt.task_hash)
    return lesson_sheet(sorted(library.lessons, key=lambda lesson: digest(draw, lesson.id))[:k])
