"""Cutting a pool in two, so that a library is evaluated on tasks that it was not mined from."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Literal

from rubric_miner.pool.tasks import Task, group_by_task
from rubric_miner.records.attempts import Attempt
from rubric_miner.records.digests import digest
from rubric_miner.records.errors import InputError


def split_pool(
    attempts: Iterable[Attempt],
    *,
    by: Literal["task", "repo"] = "task",
    test_share: float = 0.2,
    seed: int = 0,
) -> tuple[list[Attempt], list[Attempt]]:
    """The attempts to mine and those to test on, which hold about `test_share` of the tasks."""
    if not 0 < test_share < 1:
        raise InputError(f"The test share must lie between 0 and 1, such as 0.2, not {test_share}.")
    if by not in ("task", "repo"):
        raise InputError(f'Split by "task" or by "repo", not by "{by}".')
    attempts = list(attempts)
    tasks = group_by_task(attempts)
    groups = _by_repository(tasks) if by == "repo" else {task.name: [task] for task in tasks}
    if len(groups) < 2:
        raise InputError(f"Cannot split by {by}: the pool has only {len(groups)}. Add attempts at another.")

    order = [groups[name] for name in sorted(groups, key=lambda name: digest(seed, "split", name))]
    wanted = test_share * len(tasks)
    chosen: list[Task] = []
    for group in order:
        size = len(chosen) + len(group)
        if abs(size - wanted) < abs(len(chosen) - wanted) and size < len(tasks):
            chosen += group
    tested = {attempt.instance_id for task in chosen or min(order, key=len) for attempt in task.attempts}
    return (
        [attempt for attempt in attempts if attempt.instance_id not in tested],
        [attempt for attempt in attempts if attempt.instance_id in tested],
    )


def _by_repository(tasks: list[Task]) -> dict[str, list[Task]]:
    """Repositories that share a task, as a fork and its origin may, stay together."""
    groups: dict[str, list[Task]] = defaultdict(list)
    merged: dict[str, set[str]] = {}
    for task in tasks:
        if not task.repo:
            raise InputError(f'{task.name} has no "repo". Add that field, or split by task.')
        names = {attempt.repo.casefold() for attempt in task.attempts if attempt.repo}
        names = names.union(*(merged.get(name, ()) for name in names))
        merged.update(dict.fromkeys(names, names))
    for task in tasks:
        groups[min(merged[task.repo])].append(task)
    return groups
