"""Probe sets: right and wrong patches, each from its own task, on which lessons are tried."""

import logging
from collections.abc import Collection, Iterable

from rubric_miner.pool.sampling import across_repositories, shuffled
from rubric_miner.pool.tasks import group_by_task, is_among
from rubric_miner.records.attempts import Attempt
from rubric_miner.records.errors import InputError

log = logging.getLogger(__name__)


class TooFewTasks(InputError):
    """The pool cannot spare even one wrong and one right probe."""


def build_probes(
    attempts: Iterable[Attempt], *, size: int = 60, seed: int = 0, exclude: Collection[str] = ()
) -> list[Attempt]:
    """Chooses as many wrong as right patches, from tasks whose ids and hashes are not in `exclude`.

    Tasks with both a right and a wrong patch are the best to mine, so they are spent last.
    """
    if size < 2:
        raise InputError(f"A probe set needs a wrong and a right patch, so its size cannot be {size}.")
    tasks = group_by_task(attempt for attempt in attempts if not is_among(attempt, exclude))
    wrong = across_repositories((task for task in tasks if task.wrong and not task.right), seed, "wrong")
    right = across_repositories((task for task in tasks if task.right and not task.wrong), seed, "right")
    paired = across_repositories((task for task in tasks if task.wrong and task.right), seed, "paired")

    def affordable(each: int) -> bool:
        paired_as_wrong, paired_as_right = max(0, each - len(wrong)), max(0, each - len(right))
        leaves_half_to_mine = 2 * (each + paired_as_right) <= len(wrong) + len(paired)
        return paired_as_wrong + paired_as_right <= len(paired) and leaves_half_to_mine

    each = max(filter(affordable, range(min(size // 2, len(tasks)) + 1)))
    supply = (
        f"{len(wrong) + len(paired)} tasks have a wrong patch and {len(right) + len(paired)} a right one. "
        "Probes are half wrong and half right, take a task each, and leave half of the failed tasks to mine."
    )
    if not each:
        raise TooFewTasks(f"The pool is too small for probes: {supply} Add attempts at more tasks.")
    if 2 * each < size:
        log.warning("Taking %d probes rather than %d: %s", 2 * each, size, supply)

    right_tasks = (right + paired)[:each]
    wrong_tasks = (wrong + paired[max(0, each - len(right)) :])[:each]
    probes = [shuffled(task.wrong, seed)[0] for task in wrong_tasks]
    probes += [shuffled(task.right, seed)[0] for task in right_tasks]
    return shuffled(probes, seed)
