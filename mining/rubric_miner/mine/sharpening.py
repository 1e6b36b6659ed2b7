"""Rewrites once each lesson that misses a source, and keeps the rewrite if it does better."""

from rubric_miner.mine.coverage import check_sources, checked_rewrites, hits
from rubric_miner.mine.revising import Rewrite, revise
from rubric_miner.mine.rewriting import adopt, viable
from rubric_miner.mine.run import Run
from rubric_miner.records.lessons import Lesson

MISSES_SHOWN = 3


def sharpen(run: Run, lessons: list[Lesson]) -> list[Lesson]:
    lessons = check_sources(run, lessons)
    rewrites = checked_rewrites(run, viable(run, _proposals(run, lessons)))
    better = (rewrite for rewrite in rewrites if hits(rewrite.new) > hits(rewrite.old[0]))
    return adopt(run, lessons, better, "sharpen", "missed a source failure, so rewritten more sharply")


def _proposals(run: Run, lessons: list[Lesson]) -> list[Rewrite]:
    new_failures = {failure.content_hash for failure in run.failures}
    jobs = {}
    for lesson in lessons:
        misses = [
            (source, failure)
            for source, failure in run.failures_behind(lesson)
            if source.missed and source.content_hash in new_failures
        ]
        if misses:
            jobs[lesson] = {"misses": misses[:MISSES_SHOWN]}
    return [Rewrite([old], new) for old, new in revise(run, jobs, "sharpen", "Sharpening").items()]
