"""Measures a published library on probes that did not choose it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from rubric_miner import library as libraries
from rubric_miner.judge import DEFAULT_CHUNK, check_each
from rubric_miner.library import Library
from rubric_miner.library.folders import ROOT
from rubric_miner.mine.marks import Mark, marks_of
from rubric_miner.mine.preparing import load_probes, remember_probes
from rubric_miner.mine.probing import (
    dropped_under,
    mean_applicability,
    probe_questions,
    reaches,
    with_results,
)
from rubric_miner.mine.settings import FLOOR
from rubric_miner.models import Model, default_model
from rubric_miner.pool import DEFAULT_HOLDOUTS, PoolSource, is_among
from rubric_miner.prompts import prompt_hash
from rubric_miner.records.attempts import Attempt
from rubric_miner.records.errors import RubricMinerError
from rubric_miner.records.findings import Case, Criterion
from rubric_miner.records.lessons import Lesson
from rubric_miner.stats import Rate, rate


@dataclass(frozen=True)
class Measured:
    id: str
    title: str
    before: float | None
    applicability: Rate
    reaches_floor: bool


@dataclass(frozen=True)
class Validation:
    library: str
    probes: int
    probes_seen_before: int
    """Probes on tasks that the library was already measured on; they flatter it."""
    lessons: list[Measured]
    mean_applicability: float | None
    wrong_flagged: Rate | None
    """The share of wrong probes that violate any lesson; None unless asked for."""
    right_flagged: Rate | None
    published: str | None


def validate(
    library: Library | str,
    probes: PoolSource,
    judge: str | Model | None = None,
    *,
    flags: bool = False,
    publish: bool = False,
    floor: float = FLOOR,
    chunk: int = DEFAULT_CHUNK,
    holdouts: Sequence[str] = DEFAULT_HOLDOUTS,
    root: Path = ROOT,
) -> Validation:
    """With `flags`, also grades each probe on every lesson. With `publish`, writes the next version."""
    library = Library.of(library, root)
    attempts = load_probes(probes, library, holdouts)
    model = Model.of(judge or default_model("judge"))

    questions = probe_questions(library.lessons, attempts)
    if flags:
        criteria = [Criterion.of(lesson) for lesson in library.lessons]
        questions += [(Case.of(attempt), criteria) for attempt in attempts]
    marks = marks_of(check_each(questions, model, chunk=chunk, label="Probing"), model)
    probed, graded = marks[: len(attempts)], marks[len(attempts) :]
    lessons = with_results(library.lessons, probed, model)

    published = None
    if publish and not model.workspace.dry_run:
        kept = [lesson for lesson in lessons if reaches(lesson, floor)]
        if not kept:
            raise RubricMinerError(
                f"No lesson of {library.version} reaches the floor, so nothing was published."
            )
        remember_probes(attempts, model.workspace)
        published = libraries.publish(
            library.name,
            kept,
            reason=f"validated on {len(attempts)} probes",
            parent=library,
            probes=attempts,
            dropped=dropped_under(lessons, floor),
            settings={"floor": floor, "chunk": chunk, "holdouts": holdouts},
            models={"judge": model.name},
            prompts={"probe": prompt_hash("probe", model)},
            root=root,
        ).version

    return Validation(
        library=library.version,
        probes=len(attempts),
        probes_seen_before=sum(is_among(attempt, library.probe_tasks) for attempt in attempts),
        lessons=[_measured(old, new, floor) for old, new in zip(library.lessons, lessons, strict=True)],
        mean_applicability=mean_applicability(lessons),
        wrong_flagged=_flagged(attempts, graded, resolved=False) if flags else None,
        right_flagged=_flagged(attempts, graded, resolved=True) if flags else None,
        published=published,
    )


def _measured(old: Lesson, new: Lesson, floor: float) -> Measured:
    return Measured(new.id, new.title, old.applicability, rate(*new.probe_counts), reaches(new, floor))


def _flagged(attempts: list[Attempt], graded: list[list[Mark]], *, resolved: bool) -> Rate:
    rows = [
        {mark.flagged for mark in row}
        for attempt, row in zip(attempts, graded, strict=True)
        if attempt.resolved is resolved
    ]
    # With a failed cell and no flag, a probe is neither flagged nor clean.
    settled = [row for row in rows if True in row or None not in row]
    return rate(sum(True in row for row in settled), len(settled))
