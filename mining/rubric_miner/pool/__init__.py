"""Reads users' files into attempts, keeps benchmarks out, and chooses probes and failures."""

from rubric_miner.pool.failures import choose_failures
from rubric_miner.pool.holdouts import DEFAULT_HOLDOUTS, benchmarks_of, hold_out
from rubric_miner.pool.loading import (
    Imported,
    import_pool,
    load_attempts,
    load_pool,
    refuse_overwriting,
    write_pool,
)
from rubric_miner.pool.probes import build_probes
from rubric_miner.pool.reading.sources import PoolSource
from rubric_miner.pool.splits import split_pool
from rubric_miner.pool.summary import PoolStats, pool_stats
from rubric_miner.pool.tasks import apart_from, is_among, refuse_shared_tasks

__all__ = [
    "DEFAULT_HOLDOUTS",
    "Imported",
    "PoolSource",
    "PoolStats",
    "apart_from",
    "benchmarks_of",
    "build_probes",
    "choose_failures",
    "hold_out",
    "import_pool",
    "is_among",
    "load_attempts",
    "load_pool",
    "pool_stats",
    "refuse_overwriting",
    "refuse_shared_tasks",
    "split_pool",
    "write_pool",
]
