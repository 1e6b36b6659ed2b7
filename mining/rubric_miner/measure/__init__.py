"""Evaluations of a library on labelled attempts, and diagnostics from verdict logs."""

from rubric_miner.measure.evaluation import evaluate, sample_tasks
from rubric_miner.measure.log import LogLine, append_log, read_log, write_log
from rubric_miner.measure.results import Evaluation
from rubric_miner.measure.tables import as_markdown, evaluation_tables

__all__ = [
    "Evaluation",
    "LogLine",
    "append_log",
    "as_markdown",
    "evaluate",
    "evaluation_tables",
    "read_log",
    "sample_tasks",
    "write_log",
]
