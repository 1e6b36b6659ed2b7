"""A rewrite takes its lessons' place only once it has passed lint and been probed."""

from collections.abc import Iterable, Sequence

from rubric_miner.mine.linting import mend
from rubric_miner.mine.probing import probe, reaches
from rubric_miner.mine.revising import Rewrite
from rubric_miner.mine.run import Run
from rubric_miner.records.lessons import Lesson


def vet(run: Run, rewrites: Sequence[Rewrite]) -> list[Rewrite]:
    """Those that pass lint, with their probe results."""
    mended = mend(run, [rewrite.new for rewrite in rewrites])
    sound = [
        Rewrite(rewrite.old, new.but(replaces=rewrite.new.replaces))
        for rewrite, new in zip(rewrites, mended, strict=True)
        if new
    ]
    probed = probe(run, [rewrite.new for rewrite in sound])
    return [Rewrite(rewrite.old, new) for rewrite, new in zip(sound, probed, strict=True)]


def viable(run: Run, rewrites: Sequence[Rewrite]) -> list[Rewrite]:
    """Those that pass lint and reach the floor."""
    return [rewrite for rewrite in vet(run, rewrites) if reaches(rewrite.new, run.settings.floor)]


def adopt(
    run: Run, lessons: list[Lesson], rewrites: Iterable[Rewrite], stage: str, reason: str
) -> list[Lesson]:
    successors = {old: rewrite.new for rewrite in rewrites for old in rewrite.old}
    for old, new in successors.items():
        run.drop(old, stage, reason, into=new)
    return list(dict.fromkeys(successors.get(lesson, lesson) for lesson in lessons))
