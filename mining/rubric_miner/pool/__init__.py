"""Reads users' files into attempts, keeps benchmarks out, and chooses probes and failures."""

from rubric_miner.pool.failures import choose_failures
from rubric_miner.pool.holdouts import DEFAULT_HOLDOUTS, benchmarks_of, hold_out
from rubric_miner.pool.loading import PoolSource, load_attempts, load_pool, write_pool
from rubric_miner.pool.probes import build_probes
from rubric_miner.pool.tasks import apart_from, refuse_shared_tasks

__all__ = [
    "DEFAULT_HOLDOUTS",
    "PoolSource",
    "apart_from",
    "benchmarks_of",
    "build_probes",
    "choose_failures",
    "hold_out",
    "load_attempts",
    "load_pool",
    "refuse_shared_tasks",
    "write_pool",
]
