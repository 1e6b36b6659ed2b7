"""Figures from public benchmarks need a caveat."""

from collections.abc import Iterable

from rubric_miner.pool import benchmarks_of


def public_tasks(attempts: Iterable[Iterable[str]]) -> str | None:
    """In words, how many attempts are at a benchmark's tasks. Each is given as its task's id and hash."""
    homes = [{name for key in keys for name in benchmarks_of(key)} for keys in attempts]
    if not any(homes):
        return None
    names = " and ".join(sorted(set().union(*homes)))
    return f"{sum(map(bool, homes))} of {len(homes)} attempts are at tasks of {names}"
