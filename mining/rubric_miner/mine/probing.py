"""Measures how often lessons apply, and keeps those that apply often enough."""

from collections.abc import Sequence
from statistics import fmean

from rubric_miner.judge import Question
from rubric_miner.mine.marks import Mark, pause_if_unreliable
from rubric_miner.mine.run import Run
from rubric_miner.models import Model
from rubric_miner.records.attempts import Attempt
from rubric_miner.records.findings import Case, Criterion
from rubric_miner.records.lessons import APPLIES, DOES_NOT_APPLY, UNKNOWN, Dropped, Lesson
from rubric_miner.stats import rate


def probe(run: Run, lessons: Sequence[Lesson]) -> list[Lesson]:
    """The lessons in order, each with its probe results."""
    new = [lesson for lesson in lessons if not lesson.probe_results]
    marks = run.check(probe_questions(new, run.probes), "Probing", run.settings.chunk)
    probed = iter(with_results(new, marks, run.judge))
    return [lesson if lesson.probe_results else next(probed) for lesson in lessons]


def floor(run: Run, lessons: list[Lesson]) -> list[Lesson]:
    run.dropped += dropped_under(lessons, run.settings.floor)
    return [lesson for lesson in lessons if reaches(lesson, run.settings.floor)]


def reaches(lesson: Lesson, floor: float) -> bool:
    return lesson.applicability is not None and lesson.applicability >= floor


def mean_applicability(lessons: Sequence[Lesson]) -> float | None:
    shares = [lesson.applicability for lesson in lessons if lesson.applicability is not None]
    return fmean(shares) if shares else None


def dropped_under(lessons: Sequence[Lesson], floor: float) -> list[Dropped]:
    return [
        Dropped(stage="floor", reason=f"applicability {rate(*lesson.probe_counts)}", lesson=lesson)
        for lesson in lessons
        if not reaches(lesson, floor)
    ]


def probe_questions(lessons: Sequence[Lesson], probes: Sequence[Attempt]) -> list[Question]:
    situations = [Criterion.of(lesson).situation() for lesson in lessons]
    return [(Case.of(probe), situations) for probe in probes]


def with_results(lessons: Sequence[Lesson], marks: list[list[Mark]], judge: Model) -> list[Lesson]:
    """`marks` has a row for each probe. No lesson is kept or dropped on a few answered cells."""
    columns = [[row[n] for row in marks] for n in range(len(lessons))]
    for column in columns:
        pause_if_unreliable([mark.error for mark in column], judge, most=0.5)
    return [lesson.probed("".join(map(_letter, each))) for lesson, each in zip(lessons, columns, strict=True)]


def _letter(mark: Mark) -> str:
    if mark.applies is None:
        return UNKNOWN
    return APPLIES if mark.applies >= 0.5 else DOES_NOT_APPLY
