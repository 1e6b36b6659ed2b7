"""From a pool's rows to cases."""

from rubric_miner.pool import PoolSource, load_attempts
from rubric_miner.records.findings import Case


def load_cases(source: PoolSource) -> list[Case]:
    """The pool's reader mends broken characters and refuses oversized texts, also in rows made in code."""
    return [Case.of(attempt) for attempt in load_attempts(source)]
