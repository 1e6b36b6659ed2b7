"""Cases and criteria to findings and verdicts."""

from rubric_miner.judge.cases import load_cases
from rubric_miner.judge.checking import DEFAULT_CHUNK, Question, check, check_each
from rubric_miner.judge.examples import examples_from
from rubric_miner.judge.judge import Judge
from rubric_miner.judge.panel import all_of, in_one_workspace
from rubric_miner.judge.rules import broken_rule
from rubric_miner.judge.sheets import Sheet, lesson_criteria

__all__ = [
    "DEFAULT_CHUNK",
    "Judge",
    "Question",
    "Sheet",
    "all_of",
    "broken_rule",
    "check",
    "check_each",
    "examples_from",
    "in_one_workspace",
    "lesson_criteria",
    "load_cases",
]
