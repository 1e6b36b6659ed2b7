"""Cases and criteria to findings and verdicts."""

from rubric_miner.judge.checking import DEFAULT_CHUNK, Question, check, check_each
from rubric_miner.judge.examples import examples_from
from rubric_miner.judge.judge import Judge, Sheet
from rubric_miner.judge.panel import all_of, in_one_workspace

__all__ = [
    "DEFAULT_CHUNK",
    "Judge",
    "Question",
    "Sheet",
    "all_of",
    "check",
    "check_each",
    "examples_from",
    "in_one_workspace",
]
