"""Two ways to be rid of repeats: the curator confirms merges, and cosine similarity catches near-copies."""

from rubric_miner.library import deduplicate
from rubric_miner.mine.coverage import check_sources, checked_rewrites, misses_a_source
from rubric_miner.mine.likeness import firing_patterns, group, meanings
from rubric_miner.mine.revising import Rewrite, regroup
from rubric_miner.mine.rewriting import adopt, viable
from rubric_miner.mine.run import Run
from rubric_miner.records.lessons import Lesson

# Low on purpose: this only nominates lessons, and the curator decides.
WORTH_COMPARING = 0.60


def merge(run: Run, lessons: list[Lesson]) -> list[Lesson]:
    # Groups are small, so a lesson with many wordings comes together over several rounds.
    for _ in range(run.settings.rounds):
        rewrites = _without_setbacks(run, viable(run, _proposals(run, lessons)))
        lessons = adopt(run, lessons, rewrites, "merge", "the curator found it the same lesson as others")
    return lessons


def _proposals(run: Run, lessons: list[Lesson]) -> list[Rewrite]:
    if not lessons:
        return []
    views = [meanings(run, [lesson.gist for lesson in lessons]), firing_patterns(lessons)]
    inherited = {lesson.id for lesson in run.parent.lessons} if run.parent else set()
    groups = [
        members
        for members in group(lessons, views, at_least=WORTH_COMPARING)
        if len(members) > 1 and any(lesson.id not in inherited for lesson in members)
    ]
    return [rewrite for rewrite in regroup(run, groups, "merge", "Merging") if len(rewrite.old) > 1]


def _without_setbacks(run: Run, rewrites: list[Rewrite]) -> list[Rewrite]:
    """A lesson that is already known to work gives way only to one that misses no source."""
    risky = checked_rewrites(run, [rewrite for rewrite in rewrites if _replaces_a_proven_lesson(rewrite)])
    safe = [rewrite for rewrite in rewrites if not _replaces_a_proven_lesson(rewrite)]
    return [rewrite for rewrite in risky if not misses_a_source(rewrite.new)] + safe


def _replaces_a_proven_lesson(rewrite: Rewrite) -> bool:
    return any(source.flagged for lesson in rewrite.old for source in lesson.sources)


def dedup(run: Run, lessons: list[Lesson]) -> list[Lesson]:
    kept, dropped = deduplicate(
        lessons, meanings(run, [lesson.gist for lesson in lessons]), run.settings.threshold
    )
    run.dropped += dropped
    # The sources that a lesson has just taken over were never checked against it.
    return check_sources(run, kept) if run.settings.broaden else kept
