"""Which attempts are at the same task: those that share an instance id or a task text."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from rubric_miner.records.attempts import Attempt
from rubric_miner.records.errors import InputError


@dataclass(frozen=True)
class Task:
    attempts: list[Attempt]

    @property
    def name(self) -> str:
        return min(attempt.instance_id for attempt in self.attempts)

    @property
    def repo(self) -> str:
        return max(attempt.repo.casefold() for attempt in self.attempts)

    @property
    def wrong(self) -> list[Attempt]:
        return [attempt for attempt in self.attempts if attempt.resolved is False]

    @property
    def right(self) -> list[Attempt]:
        return [attempt for attempt in self.attempts if attempt.resolved]

    @property
    def accepted_patches(self) -> set[str]:
        return {attempt.gold_patch for attempt in self.attempts if attempt.gold_patch.strip()}


def group_by_task(attempts: Iterable[Attempt]) -> list[Task]:
    attempts = list(attempts)
    leaders: dict[str, str] = {}

    def leader(key: str) -> str:
        while leaders.setdefault(key, key) != key:
            leaders[key] = leaders[leaders[key]]
            key = leaders[key]
        return key

    for attempt in attempts:
        leaders[leader(attempt.task_hash)] = leader(attempt.instance_id)
    groups = defaultdict(list)
    for attempt in attempts:
        groups[leader(attempt.instance_id)].append(attempt)
    return [Task(group) for group in groups.values()]


def is_among(attempt: Attempt, tasks: Collection[str]) -> bool:
    """`tasks` holds instance ids and task hashes."""
    return attempt.instance_id in tasks or attempt.task_hash in tasks


def apart_from(attempts: Iterable[Attempt], others: Iterable[Attempt]) -> list[Attempt]:
    """The attempts that share no task with `others`."""
    taken = {key for other in others for key in (other.instance_id, other.task_hash)}
    return [attempt for attempt in attempts if not is_among(attempt, taken)]


def refuse_shared_tasks(attempts: Iterable[Attempt], tasks: Collection[str], what: str) -> None:
    """Raises if any attempt is at one of `tasks` (ids and hashes). `what` says whose tasks those are."""
    shared = sorted({attempt.instance_id for attempt in attempts if is_among(attempt, tasks)})
    if shared:
        raise InputError(
            f"These attempts share {len(shared)} of their tasks with {what} "
            f"({', '.join(shared[:3])}{', ...' if shared[3:] else ''}), which would flatter the result. "
            "Use other tasks: `probes build --exclude LIBRARY` and `pool split` choose them."
        )
