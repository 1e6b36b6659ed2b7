"""Rewrites narrow lessons around a common situation, instead of losing them to the floor."""

from rubric_miner.mine.likeness import group, meanings
from rubric_miner.mine.probing import reaches
from rubric_miner.mine.revising import regroup
from rubric_miner.mine.rewriting import adopt, vet
from rubric_miner.mine.run import Run
from rubric_miner.records.lessons import Lesson


def broaden(run: Run, lessons: list[Lesson]) -> list[Lesson]:
    for attempt in range(run.settings.rounds):
        narrow = [lesson for lesson in lessons if not reaches(lesson, run.settings.floor)]
        groups = [
            members
            for curator in run.curators
            for members in _by_mistake(
                run, [lesson for lesson in narrow if run.curator_of(lesson) is curator]
            )
        ]
        rewrites = vet(run, regroup(run, groups, "broaden", "Broadening", sample=attempt))
        lessons = adopt(run, lessons, rewrites, "broaden", "under the floor, so rewritten more broadly")
    return lessons


def _by_mistake(run: Run, lessons: list[Lesson]) -> list[list[Lesson]]:
    return group(lessons, [meanings(run, [f"{lesson.title}\n{lesson.prevents}" for lesson in lessons])])
