"""Asks curators to rewrite lessons, alone or in groups."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from rubric_miner.mine.marks import pause_if_unreliable
from rubric_miner.mine.replies import replies, rewritten
from rubric_miner.mine.run import Run
from rubric_miner.models import Answer, Failure, Request
from rubric_miner.records.lessons import Lesson

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Rewrite:
    old: Sequence[Lesson]
    new: Lesson


def revise(
    run: Run, jobs: Mapping[Lesson, Mapping[str, Any]], prompt: str, label: str
) -> dict[Lesson, Lesson]:
    """The new wording of each lesson that got one. `jobs` has the prompt's variables for each."""
    reply = replies(run.settings.categories).revision
    requests = [
        run.request(run.curator_of(lesson), prompt, reply, lesson=lesson, **variables)
        for lesson, variables in jobs.items()
    ]
    return {
        lesson: rewritten(outcome.reply.lesson, [lesson])
        for lesson, outcome in zip(jobs, _consult(run, requests, [1] * len(jobs), label), strict=True)
        if isinstance(outcome, Answer)
    }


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
    for group, outcome in zip(groups, _consult(run, requests, [*map(len, groups)], label), strict=True):
        for answer in outcome.reply.rewrites if isinstance(outcome, Answer) else ():
            old = [group[number - 1] for number in answer.replaces]
            rewrites.append(Rewrite(old, rewritten(answer.lesson, old)))
    return rewrites


def _consult(
    run: Run, requests: Sequence[Request[Any]], sizes: Sequence[int], label: str
) -> list[Answer[Any] | Failure]:
    """A lesson without its rewrite may be dropped, so a failed call counts once for each lesson in it."""
    outcomes = run.consult(requests, label)
    for curator in run.curators:
        errors = [
            outcome.reason if isinstance(outcome, Failure) else None
            for request, outcome, size in zip(requests, outcomes, sizes, strict=True)
            if request.model is curator
            for _ in range(size)
        ]
        pause_if_unreliable(errors, curator)
        if failed := [*filter(None, errors)]:
            log.warning("%s: %d lesson(s) got no rewrite: %s.", label, len(failed), failed[0])
    return outcomes


def _verify_numbers(count: int, reply: Any) -> None:
    groups = [rewrite.replaces for rewrite in reply.rewrites]
    numbers = [number for group in groups for number in group]
    if not all(groups) or len(set(numbers)) < len(numbers) or not all(1 <= n <= count for n in numbers):
        raise ValueError(f"each rewrite must replace lessons from 1 to {count}, and none twice")
