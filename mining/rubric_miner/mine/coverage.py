"""Keeps vagueness from winning: a lesson must flag its source failures and spare their accepted patches."""

from collections.abc import Sequence

from rubric_miner.mine.revising import Rewrite
from rubric_miner.mine.run import Run
from rubric_miner.records.attempts import Attempt
from rubric_miner.records.findings import Case, Criterion
from rubric_miner.records.lessons import Lesson, Source


def cover(run: Run, lessons: list[Lesson]) -> list[Lesson]:
    """Drops the lessons that miss every source on which they could be checked."""
    kept = []
    for lesson in check_sources(run, lessons):
        if misses_a_source(lesson) and not hits(lesson):
            run.drop(lesson, "cover", "tells none of its source failures from the accepted patch")
        else:
            kept.append(lesson)
    return kept


def check_sources(run: Run, lessons: Sequence[Lesson]) -> list[Lesson]:
    """Fills in `flagged` and `spared`. The judge sees one patch at a time, and is not told which it is."""
    criteria = [Criterion.of(lesson) for lesson in lessons]
    trials = {
        (criterion, source, case.texts["patch"]): (case, [criterion])
        for lesson, criterion in zip(lessons, criteria, strict=True)
        for source, failure in run.failures_behind(lesson)
        if source.flagged is None
        for case in source_cases(failure)
    }
    marks = run.check(list(trials.values()), "Checking lessons on their sources", chunk=1)
    flags = {trial: mark.flagged for trial, (mark,) in zip(trials, marks, strict=True)}

    def checked(criterion: Criterion, source: Source) -> Source:
        failure = run.known_failures.get(source.content_hash)
        if not failure or source.flagged is not None:
            return source
        false_alarm = flags.get((criterion, source, failure.gold_patch))
        return source.but(
            flagged=flags[criterion, source, failure.model_patch],
            spared=None if false_alarm is None else not false_alarm,
        )

    return [
        lesson.but(sources=tuple(checked(criterion, source) for source in lesson.sources))
        for lesson, criterion in zip(lessons, criteria, strict=True)
    ]


def checked_rewrites(run: Run, rewrites: Sequence[Rewrite]) -> list[Rewrite]:
    checked = check_sources(run, [rewrite.new for rewrite in rewrites])
    return [Rewrite(rewrite.old, new) for rewrite, new in zip(rewrites, checked, strict=True)]


def source_cases(failure: Attempt) -> list[Case]:
    """The failed patch, and the accepted one if it is known."""
    patches = filter(None, (failure.model_patch, failure.gold_patch))
    return [Case.of(failure).with_texts({"patch": patch}) for patch in patches]


def misses_a_source(lesson: Lesson) -> bool:
    return any(source.missed for source in lesson.sources)


def hits(lesson: Lesson) -> int:
    return sum(bool(source.flagged) and not source.missed for source in lesson.sources)
