"""Seeded orders that depend on content alone, not on row order or on Python's generator.

Recorded model answers depend on these orders, so their recipes never change.
"""

from collections import Counter
from collections.abc import Iterable

from rubric_miner.pool.tasks import Task
from rubric_miner.records.attempts import Attempt
from rubric_miner.records.digests import digest


def shuffled(attempts: Iterable[Attempt], seed: int) -> list[Attempt]:
    return sorted(attempts, key=lambda attempt: digest(seed, attempt.instance_id, attempt.content_hash))


def across_repositories(tasks: Iterable[Task], seed: int, purpose: str) -> list[Task]:
    """Shuffles the tasks so that every repository comes once before any comes twice."""
    seen: Counter[str] = Counter()
    turns = []
    for task in sorted(tasks, key=lambda task: digest(seed, purpose, task.name)):
        seen[task.repo] += 1
        turns.append((seen[task.repo], digest(seed, purpose, task.repo), task))
    return [task for *_, task in sorted(turns, key=lambda turn: turn[:2])]
