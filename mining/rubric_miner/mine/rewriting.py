"""A rewrite takes its lessons' place only once it has passed lint and been probed."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from rubric_miner.mine.linting import mend
from rubric_miner.mine.probing import probe
from rubric_miner.mine.replies import replies, rewritten
from rubric_miner.mine.run import Run
from rubric_miner.models import Answer
from rubric_miner.records.lessons import Lesson


@dataclass(frozen=True)
class Rewrite:
    old: Sequence[Lesson]
    new: Lesson


def regroup(
    run: Run, groups: Sequence[Sequence[Lesson]], prompt: str, label: str, sample: int = 0
) -> list[Rewrite]:
    """The curator says which lessons of each group belong together, and writes them as one."""
    reply = replies(run.settings.categories).regrouping
    requests = [
        run.request(
            run.curator_of(group[0]),
            prompt,
            reply,
            lessons=group,
            sample=sample,
            verify=partial(_verify_numbers, len(group)),
        )
        for group in groups
    ]
    rewrites = []
    for group, outcome in zip(groups, run.consult(requests, label), strict=True):
        for answer in outcome.reply.rewrites if isinstance(outcome, Answer) else ():
            old = [group[number - 1] for number in answer.replaces]
            rewrites.append(Rewrite(old, rewritten(answer.lesson, old)))
    return rewrites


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


def adopt(
    run: Run, lessons: list[Lesson], rewrites: Iterable[Rewrite], stage: str, reason: str
) -> list[Lesson]:
    successors = {old: rewrite.new for rewrite in rewrites for old in rewrite.old}
    for old, new in successors.items():
        run.drop(old, stage, reason, into=new)
    return list(dict.fromkeys(successors.get(lesson, lesson) for lesson in lessons))


def _verify_numbers(count: int, reply: Any) -> None:
    groups = [rewrite.replaces for rewrite in reply.rewrites]
    numbers = [number for group in groups for number in group]
    if not all(groups) or len(set(numbers)) < len(numbers) or not all(1 <= n <= count for n in numbers):
        raise ValueError(f"each rewrite must replace lessons from 1 to {count}, and none twice")
