"""Choosing the failures to learn from."""

import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise, zip_longest

from rubric_miner.pool.sampling import across_repositories, shuffled
from rubric_miner.pool.tasks import Task, group_by_task
from rubric_miner.records.attempts import Attempt
from rubric_miner.records.errors import InputError

_CHANGED_LINE = re.compile(r"^(?!\+\+\+ |--- )([+-])(.*)", re.MULTILINE)
_TOKEN = re.compile(r"^\s+|\w+|\S", re.ASCII)


def choose_failures(
    attempts: Iterable[Attempt], *, limit: int | None, seed: int = 0, closest: bool = False
) -> list[Attempt]:
    """The distinct failures, every task once before any twice, each with a correct patch where one is known.

    A smaller `limit` gives a prefix of a larger one. With `closest`, near misses come first.
    """
    if limit is not None and limit < 1:
        raise InputError(f"The limit must be at least 1, not {limit}.")
    tasks = across_repositories((task for task in group_by_task(attempts) if task.wrong), seed, "failures")
    queues = [_queue(task, seed, closest) for task in tasks]
    rounds = (_closest_first(filter(None, turn)) for turn in zip_longest(*queues))
    return [failure for turn in rounds for _, failure in turn][:limit]


def count_failures(attempts: Iterable[Attempt]) -> tuple[int, int]:
    """How many `choose_failures` has to choose from, and how many of them come with a correct patch."""
    counts = [(len({wrong.model_patch for wrong in task.wrong}), task) for task in group_by_task(attempts)]
    compared = sum(count for count, task in counts if task.accepted_patches or task.right)
    return sum(count for count, _ in counts), compared


def _queue(task: Task, seed: int, closest: bool) -> list[tuple[float, Attempt]]:
    """A task's distinct failures in the order to take them, each with its likeness to a correct patch."""
    accepted, passing = task.accepted_patches, {attempt.model_patch for attempt in task.right}
    reference = min(accepted or passing, key=lambda patch: (len(patch), patch), default="")
    correct = [_changes(patch) for patch in accepted | passing] if closest else []
    queue = []
    for failure in {wrong.model_patch: wrong for wrong in shuffled(task.wrong, seed)}.values():
        gold_patch = failure.gold_patch if failure.gold_patch.strip() else reference
        queue.append((_likeness(failure.model_patch, correct), replace(failure, gold_patch=gold_patch)))
    return _closest_first(queue)


def _closest_first(scored: Iterable[tuple[float, Attempt]]) -> list[tuple[float, Attempt]]:
    return sorted(scored, key=lambda pair: -pair[0])


def _likeness(patch: str, correct: list[set[tuple[str, ...]]]) -> float:
    if not correct or not (changes := _changes(patch)):
        return 0
    best = max(len(changes & other) / len(changes | other) for other in correct)
    # A failure that changes the very same lines as a correct patch shows no mistake to learn from.
    return best if best < 1 else -1


def _changes(patch: str) -> set[tuple[str, ...]]:
    """The neighbouring tokens on added and removed lines."""
    return {
        (sign, *pair)
        for sign, line in _CHANGED_LINE.findall(patch)
        for pair in pairwise(["", *_TOKEN.findall(line.rstrip())])
    }
