"""What a pool holds, and how much of it mining would use."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median_low

from rubric_miner.pool.failures import count_failures
from rubric_miner.pool.holdouts import DEFAULT_HOLDOUTS, not_held_out
from rubric_miner.pool.loading import load_and_count
from rubric_miner.pool.probes import TooFewTasks, build_probes
from rubric_miner.pool.reading.sources import PoolSource
from rubric_miner.pool.tasks import apart_from, group_by_task


@dataclass(frozen=True)
class Sizes:
    """In characters."""

    median: int
    largest: int


@dataclass(frozen=True)
class PoolStats:
    attempts: int
    resolved: int
    unresolved: int
    left_out: dict[str, int]
    tasks: int
    paired_tasks: int
    repositories: dict[str, int]
    task_sizes: Sizes
    patch_sizes: Sizes
    holdouts: list[str]
    held_out: int
    probes: int
    failures_to_mine: int
    failures_with_a_correct_patch: int


def pool_stats(source: PoolSource, holdouts: Sequence[str] = DEFAULT_HOLDOUTS) -> PoolStats:
    """Describes the usable attempts. The last four figures are for mining with the default probes."""
    attempts, left_out = load_and_count(source)
    tasks = group_by_task(attempts)
    allowed = not_held_out(attempts, holdouts)
    try:
        probes = build_probes(allowed)
    except TooFewTasks:
        probes = []
    failures, compared = count_failures(apart_from(allowed, probes))
    return PoolStats(
        attempts=len(attempts),
        resolved=sum(len(task.right) for task in tasks),
        unresolved=sum(len(task.wrong) for task in tasks),
        left_out=left_out,
        tasks=len(tasks),
        paired_tasks=sum(bool(task.right and task.wrong) for task in tasks),
        repositories=dict(Counter(attempt.repo for attempt in attempts).most_common()),
        task_sizes=_sizes([len(attempt.problem_statement) for attempt in attempts]),
        patch_sizes=_sizes([len(attempt.model_patch) for attempt in attempts]),
        holdouts=list(holdouts),
        held_out=len(attempts) - len(allowed),
        probes=len(probes),
        failures_to_mine=failures,
        failures_with_a_correct_patch=compared,
    )


def _sizes(lengths: list[int]) -> Sizes:
    return Sizes(median_low(lengths), max(lengths))
