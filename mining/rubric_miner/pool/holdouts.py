"""Keeping benchmarks out of mining and probes."""

import logging
import re
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from rubric_miner.pool.tasks import is_among
from rubric_miner.records.attempts import Attempt
from rubric_miner.records.errors import InputError

log = logging.getLogger(__name__)

DEFAULT_HOLDOUTS = ("swe-bench-verified", "swe-bench-lite")


def hold_out(attempts: Iterable[Attempt], holdouts: Sequence[str] = DEFAULT_HOLDOUTS) -> list[Attempt]:
    """Leaves out the attempts at held-out tasks."""
    attempts = list(attempts)
    if unknown := set(holdouts) - {*DEFAULT_HOLDOUTS, "none"}:
        raise InputError(f"Unknown hold-out: {', '.join(sorted(unknown))}.")
    tasks = {task for name in holdouts if name != "none" for task in _benchmark(name)}
    kept = [attempt for attempt in attempts if not is_among(attempt, tasks)]
    if attempts and not kept:
        raise InputError(f"All {len(attempts)} attempts are held out ({', '.join(holdouts)}).")
    if len(kept) < len(attempts):
        log.info("Held out %d attempts (%s).", len(attempts) - len(kept), ", ".join(holdouts))
    return kept


def benchmarks_of(task: str) -> list[str]:
    """The shipped benchmarks that hold this instance id or task hash."""
    return [name for name in DEFAULT_HOLDOUTS if re.sub(r"(?<=\d)_\d+$", "", task) in _benchmark(name)]


@cache
def _benchmark(name: str) -> frozenset[str]:
    return frozenset((Path(__file__).parent / "benchmarks" / f"{name}.txt").read_text("utf-8").split())
