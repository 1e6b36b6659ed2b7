"""Cases and criteria to findings and verdicts."""

from rubric_miner.judge.checking import DEFAULT_CHUNK, Question, check

__all__ = ["DEFAULT_CHUNK", "Question", "check"]
