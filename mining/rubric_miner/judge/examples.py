"""Labelled attempts as examples for a judge."""

from rubric_miner.pool import PoolSource, load_pool
from rubric_miner.records.errors import InputError
from rubric_miner.records.findings import Case, Example

MOST_EXAMPLES = 20


def examples_from(pool: PoolSource) -> list[Example]:
    attempts = load_pool(pool)
    if len(attempts) > MOST_EXAMPLES:
        raise InputError(
            f"Every call carries the examples: give at most {MOST_EXAMPLES}, not {len(attempts)}."
        )
    return [
        Example(Case.of(attempt).texts, f"This patch {'resolves' if attempt.resolved else 'fails'} its task.")
        for attempt in attempts
    ]
