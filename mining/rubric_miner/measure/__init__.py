"""Evaluations of a library on labelled attempts, and diagnostics from verdict logs."""

from rubric_miner.measure.calibration import (
    Calibration,
    calibration_tables,
    evaluate_labels,
    evaluate_scorecard,
)
from rubric_miner.measure.consistency import Consistency, consistency, consistency_tables
from rubric_miner.measure.costs import Costs, curator_costs
from rubric_miner.measure.diagnosis import Diagnosis, diagnose_verdicts
from rubric_miner.measure.evaluation import evaluate, sample_tasks
from rubric_miner.measure.log import LogLine, append_log, read_log, write_log
from rubric_miner.measure.precision import Precision, rubric_precision
from rubric_miner.measure.reports import (
    comparison_tables,
    cost_tables,
    diagnosis_tables,
    evaluation_tables,
    precision_tables,
)
from rubric_miner.measure.results import Evaluation
from rubric_miner.measure.runs import Comparison, compare_runs
from rubric_miner.measure.tables import as_markdown

__all__ = [
    "Calibration",
    "Comparison",
    "Consistency",
    "Costs",
    "Diagnosis",
    "Evaluation",
    "LogLine",
    "Precision",
    "append_log",
    "as_markdown",
    "calibration_tables",
    "compare_runs",
    "comparison_tables",
    "consistency",
    "consistency_tables",
    "cost_tables",
    "curator_costs",
    "diagnose_verdicts",
    "diagnosis_tables",
    "evaluate",
    "evaluate_labels",
    "evaluate_scorecard",
    "evaluation_tables",
    "precision_tables",
    "read_log",
    "rubric_precision",
    "sample_tasks",
    "write_log",
]
