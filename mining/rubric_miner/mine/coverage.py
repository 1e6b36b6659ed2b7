"""Keeps vagueness from winning: a lesson must flag its source failures and spare their accepted patches."""

from collections.abc import Sequence
from dataclasses import replace

from rubric_miner.mine.probing import reaches
from rubric_miner.mine.replies import replies, rewritten
from rubric_miner.mine.rewriting import Rewrite, adopt, vet
from rubric_miner.mine.run import Run
from rubric_miner.models import Answer
from rubric_miner.records.attempts import Attempt
from rubric_miner.records.findings import Case, Criterion
from rubric_miner.records.lessons import Lesson, Source

MISSES_SHOWN = 3


def sharpen(run: Run, lessons: list[Lesson]) -> list[Lesson]:
    """Rewrites once each lesson that misses a source, and keeps the rewrite if it does better."""
    lessons = check_sources(run, lessons)
    rewrites = [r for r in vet(run, _revise(run, lessons)) if reaches(r.new, run.settings.floor)]
    better = (r for r in checked_rewrites(run, rewrites) if _hits(r.new) > _hits(r.old[0]))
    return adopt(run, lessons, better, "sharpen", "missed a source failure, so rewritten more sharply")


def cover(run: Run, lessons: list[Lesson]) -> list[Lesson]:
    """Drops the lessons that miss every source on which they could be checked."""
    kept = []
    for lesson in check_sources(run, lessons):
        if any(map(missed, lesson.sources)) and not _hits(lesson):
            run.drop(lesson, "cover", "tells none of its source failures from the accepted patch")
        else:
            kept.append(lesson)
    return kept


def check_sources(run: Run, lessons: Sequence[Lesson]) -> list[Lesson]:
    """Fills in `flagged` and `spared`. The judge sees one patch at a time, and is not told which it is."""
    criteria = [Criterion.of(lesson) for lesson in lessons]
    trials = {
        (criterion, source, patch): (Case.of(replace(failure, model_patch=patch)), [criterion])
        for lesson, criterion in zip(lessons, criteria, strict=True)
        for source, failure in run.failures_behind(lesson)
        if source.flagged is None
        for patch in (failure.model_patch, failure.gold_patch)
        if patch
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


def _revise(run: Run, lessons: Sequence[Lesson]) -> list[Rewrite]:
    new_failures = {failure.content_hash for failure in run.failures}
    misses: dict[Lesson, list[tuple[Source, Attempt]]] = {}
    for lesson in lessons:
        behind = run.failures_behind(lesson)
        if found := [pair for pair in behind if missed(pair[0]) and pair[0].content_hash in new_failures]:
            misses[lesson] = found[:MISSES_SHOWN]
    reply = replies(run.settings.categories).revision
    requests = [
        run.request(run.curator_of(lesson), "sharpen", reply, lesson=lesson, misses=found)
        for lesson, found in misses.items()
    ]
    return [
        Rewrite([lesson], rewritten(outcome.reply.lesson, [lesson]))
        for lesson, outcome in zip(misses, run.consult(requests, "Sharpening"), strict=True)
        if isinstance(outcome, Answer)
    ]


def missed(source: Source) -> bool:
    return source.flagged is False or source.spared is False


def _hits(lesson: Lesson) -> int:
    return sum(bool(source.flagged) and not missed(source) for source in lesson.sources)
