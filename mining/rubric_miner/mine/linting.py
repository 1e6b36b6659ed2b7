"""A lesson with a fault gets one rewrite, and goes if that has one too."""

from collections.abc import Sequence

from rubric_miner.mine.faults import faults
from rubric_miner.mine.revising import revise
from rubric_miner.mine.run import Run
from rubric_miner.records.lessons import Lesson


def lint(run: Run, lessons: list[Lesson]) -> list[Lesson]:
    kept = []
    for lesson, mended in zip(lessons, mend(run, lessons), strict=True):
        if mended is not lesson:
            run.drop(lesson, "lint", "; ".join(_faults_in(run, lesson)), into=mended)
        if mended:
            kept.append(mended)
    return kept


def mend(run: Run, lessons: Sequence[Lesson]) -> list[Lesson | None]:
    """Each lesson as it is when sound, else after one rewrite, else None."""
    faulty = {lesson: {"faults": found} for lesson in lessons if (found := _faults_in(run, lesson))}
    revised = revise(run, faulty, "lint", "Rewriting lessons that fail lint")
    sound = {old: new for old, new in revised.items() if not _faults_in(run, new)}
    return [sound.get(lesson) if lesson in faulty else lesson for lesson in lessons]


def _faults_in(run: Run, lesson: Lesson) -> list[str]:
    if not run.settings.lint:
        return []
    return faults(lesson, [failure for _, failure in run.failures_behind(lesson)])
