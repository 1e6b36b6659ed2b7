"""Draws the attempts that a study judges: as many right as wrong, and at most one of each from a task.

Usage: python analysis/balanced_sample.py POOL SIZE OUTPUT

Tasks that have both labels come first, since they are the hardest to tell apart.
"""

from pathlib import Path

from study import run

from rubric_miner.pool import load_pool, write_pool
from rubric_miner.pool.sampling import shuffled
from rubric_miner.pool.tasks import group_by_task
from rubric_miner.records.digests import digest


def main(pool: str, size: str, output: str) -> None:
    tasks = sorted(group_by_task(load_pool(pool)), key=lambda t: (not (t.right and t.wrong), digest(t.name)))
    right = [shuffled(task.right, 0)[0] for task in tasks if task.right][: int(size) // 2]
    wrong = [shuffled(task.wrong, 0)[0] for task in tasks if task.wrong][: int(size) // 2]
    write_pool(shuffled(right + wrong, 0), Path(output))


if __name__ == "__main__":
    run(main, __doc__)
