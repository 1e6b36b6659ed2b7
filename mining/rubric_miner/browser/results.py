"""Evaluations and verdict logs as a page's data."""

import json
import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import ValidationError

from rubric_miner.browser.reports import Data, as_data
from rubric_miner.browser.verdicts import describe_verdicts
from rubric_miner.measure import Evaluation, Precision, evaluation_tables, precision_tables
from rubric_miner.measure.episodes import Source, read_runs
from rubric_miner.measure.precision import precision_of
from rubric_miner.pool import PoolSource, load_attempts
from rubric_miner.records.errors import InputError
from rubric_miner.records.files import read_text

log = logging.getLogger(__name__)


@dataclass
class Results:
    evaluations: list[Data] = field(default_factory=list)
    precision: list[Data] = field(default_factory=list)
    verdicts: list[Data] = field(default_factory=list)
    cases: list[Data] = field(default_factory=list)
    """The tasks and diffs that the verdicts point to, by place."""


def read_results(sources: Sequence[Source], labels: Sequence[Source], pool: PoolSource | None) -> Results:
    results, logs = Results(), []
    with TemporaryDirectory() as scratch:
        for file in dict.fromkeys(_files(sources, Path(scratch))):
            match _saved_result(file):
                case Evaluation() as evaluation:
                    results.evaluations.append(_evaluation(evaluation))
                case Precision() as precision:
                    results.precision += _precision(precision)
                case None:
                    logs.append(file)
        if logs:
            _add_logs(results, logs, labels, pool)
        elif labels or pool is not None:
            raise InputError("--labels and --attempts describe verdicts. Give their log with --results.")
    return results


def _files(sources: Sequence[Source], scratch: Path) -> Iterator[Path]:
    for source in sources:
        if source == "-":  # It is read more than once.
            (copy := scratch / "stdin").write_text(read_text(source), encoding="utf-8")
            yield copy
        elif not Path(source).is_dir():
            yield Path(source)
        elif isinstance(saved := _saved_result(Path(source, "evaluation.json")), Evaluation):
            # By its arms, since the folder may also hold a pool, or the logs of an earlier evaluation.
            yield Path(source, "evaluation.json")
            logs = (Path(source, f"{arm.name}.jsonl") for arm in saved.arms if arm.grades)
            yield from filter(Path.exists, logs)
        else:
            raise InputError(f"{Path(source, 'evaluation.json')} is not what `rubric-miner evaluate` writes.")


def _saved_result(file: Path) -> Evaluation | Precision | None:
    """None for anything else, which may be a verdict log."""
    try:
        fields = json.loads(read_text(file))
    except ValueError:
        return None
    for kind, mark in ((Evaluation, "arms"), (Precision, "runs")):
        if isinstance(fields, dict) and mark in fields:
            try:
                return kind.model_validate(fields)
            except ValidationError as error:
                raise InputError(
                    f"{file} is not what `evaluate` or `analyze precision --json` writes."
                ) from error
    return None


def _add_logs(
    results: Results, logs: Sequence[Path], labels: Sequence[Source], pool: PoolSource | None
) -> None:
    runs = read_runs(logs, labels)
    results.verdicts, results.cases = describe_verdicts(runs, [] if pool is None else load_attempts(pool))
    if pool is not None and not results.cases:
        raise InputError(
            "No verdict is about any of the attempts in --attempts. Give the pool that was judged, or one "
            "agent run's log and its attempts."
        )
    if precision := _precision(precision_of(runs)):
        results.precision += precision
    else:
        log.info("The verdicts have no outcomes, so the page shows no precision. Give them with --labels.")


def _evaluation(evaluation: Evaluation) -> Data:
    figures = evaluation.model_dump(exclude={"rows": True, "arms": {"__all__": {"grades"}}})
    return figures | {"report": as_data(evaluation_tables(evaluation))}


def _precision(precision: Precision) -> list[Data]:
    return [
        run.model_dump(exclude={"lessons"}) | {"report": as_data(precision_tables(Precision(runs=(run,))))}
        for run in precision.runs
    ]
