"""Two ways to be rid of repeats: the curator confirms merges, and cosine similarity catches near-copies."""

from rubric_miner.library import deduplicate
from rubric_miner.mine.likeness import firing_patterns, group, meanings
from rubric_miner.mine.probing import reaches
from rubric_miner.mine.rewriting import Rewrite, adopt, regroup, vet
from rubric_miner.mine.run import Run
from rubric_miner.records.lessons import Lesson

# Low on purpose: this only nominates lessons, and the curator decides.
WORTH_COMPARING = 0.60


def merge(run: Run, lessons: list[Lesson]) -> list[Lesson]:
    # Groups are small, so a lesson with many wordings comes together over several rounds.
    for _ in range(run.settings.rounds):
        rewrites = vet(run, _proposals(run, lessons))
        broad_enough = (rewrite for rewrite in rewrites if reaches(rewrite.new, run.settings.floor))
        lessons = adopt(run, lessons, broad_enough, "merge", "the curator found it the same lesson as others")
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


def dedup(run: Run, lessons: list[Lesson]) -> list[Lesson]:
    kept, dropped = deduplicate(
        lessons, meanings(run, [lesson.gist for lesson in lessons]), run.settings.threshold
    )
    run.dropped += dropped
    return kept
