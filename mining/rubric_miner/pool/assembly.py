"""Putting attempts together from predictions, outcomes and tasks, without holding them all in memory."""

import pickle
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO

from rubric_miner.pool.labels import Candidate, join_labels
from rubric_miner.pool.reading.entries import (
    OthersFailed,
    Outcome,
    Prediction,
    Status,
    TaskText,
    patch_key,
)
from rubric_miner.pool.reading.reader import Reader
from rubric_miner.pool.reading.reports import read_beside
from rubric_miner.pool.reading.rows import MB, ROW_LIMIT, BadRow
from rubric_miner.pool.reading.sources import PoolSource, local_path
from rubric_miner.records.attempts import Attempt
from rubric_miner.records.digests import task_hash

_LABELS = {Status.RESOLVED: True, Status.UNRESOLVED: False}


@contextmanager
def assemble(
    reader: Reader,
    sources: Iterable[PoolSource],
    labels: Iterable[PoolSource] = (),
    tasks: Iterable[PoolSource] = (),
) -> Iterator["Assembly"]:
    with SpooledTemporaryFile(max_size=32 * MB) as spool:
        assembly = Assembly(reader, spool)
        for source in sources:
            assembly.add_attempts(source)
        for source in labels:
            assembly.add_labels(source)
        for source in tasks:
            assembly.add_tasks(source)
        reader.columns.refuse_unseen()
        assembly.join()
        yield assembly


class Assembly:
    """Yields each attempt with its status, in the order read, as often as it is asked."""

    def __init__(self, reader: Reader, spool: IO[bytes]) -> None:
        self._reader = reader
        self._spool = spool
        self._roots: list[Path | None] = []
        self._instances: set[str] = set()
        self._textless: set[str] = set()
        self._reports: list[Outcome | OthersFailed] = []
        self._outcomes: dict[int, Outcome] = {}
        self._tasks: dict[str, TaskText] = {}

    def add_attempts(self, source: PoolSource) -> None:
        path = local_path(source)
        root = path and (path if path.is_dir() else path.parent).absolute()
        for entry in self._reader.entries(source, "attempts"):
            if isinstance(entry, Prediction):
                pickle.dump(entry, self._spool)
                self._roots.append(root)
                self._instances.add(entry.attempt.instance_id)
                if not entry.attempt.problem_statement.strip():
                    self._textless.add(entry.attempt.instance_id)
            elif isinstance(entry, TaskText):
                self._add_task(entry)
            else:
                self._reports.append(entry)

    def add_labels(self, source: PoolSource) -> None:
        entries = self._reader.entries(source, "labels")
        self._reports += (entry for entry in entries if isinstance(entry, Outcome | OthersFailed))

    def add_tasks(self, source: PoolSource) -> None:
        for entry in self._reader.entries(source, "tasks"):
            if isinstance(entry, TaskText) and entry.instance_id in self._instances:
                self._add_task(entry)

    def join(self) -> None:
        if self._reports:
            candidates = [
                Candidate(
                    number, row.attempt.instance_id, patch_key(row.attempt.model_patch), row.origin, root
                )
                for number, (row, root) in enumerate(zip(self._predictions(), self._roots, strict=True))
            ]
            self._outcomes = join_labels(candidates, self._reports, self._reader.refuse)
        # A predictions file has no task text, but a trajectory beside it does.
        for prediction in self._predictions() if self._textless else ():
            own = prediction.attempt
            if own.instance_id in self._textless and own.problem_statement.strip():
                task = TaskText(own.instance_id, own.problem_statement, own.gold_patch, own.repo)
                self._tasks.setdefault(own.instance_id, task)

    def __iter__(self) -> Iterator[tuple[Attempt, Status]]:
        for number, prediction in enumerate(self._predictions()):
            attempt, outcome = prediction.attempt, self._outcomes.get(number)
            if task := self._tasks.get(attempt.instance_id):
                has_text = bool(attempt.problem_statement.strip())
                attempt = replace(
                    attempt,
                    problem_statement=attempt.problem_statement if has_text else task.problem_statement,
                    gold_patch=attempt.gold_patch or task.gold_patch,
                    repo=attempt.repo or task.repo,
                )
            if outcome and not attempt.test_output:
                log = outcome.test_output
                attempt = replace(
                    attempt, test_output=log if isinstance(log, str) else read_beside(log, ROW_LIMIT)
                )
            status = _status(prediction.status, outcome.status if outcome else None, attempt.test_output)
            yield replace(attempt, resolved=_LABELS.get(status)), status

    def _add_task(self, task: TaskText) -> None:
        if not task.problem_statement.strip() and not task.gold_patch:
            return
        known = self._tasks.setdefault(task.instance_id, task)
        if len({task_hash(text) for text in (known.problem_statement, task.problem_statement) if text}) > 1:
            problem = f"{task.instance_id} has another task text in {known.place}. Keep one of them"
            self._reader.refuse(BadRow(task.place, problem))
            return
        self._tasks[task.instance_id] = replace(
            known,
            problem_statement=known.problem_statement or task.problem_statement,
            gold_patch=known.gold_patch or task.gold_patch,
        )

    def _predictions(self) -> Iterator[Prediction]:
        self._spool.seek(0)
        return (pickle.load(self._spool) for _ in self._roots)


def _status(own: Status | None, reported: Status | None, test_output: str) -> Status:
    """Weighs a row's own label, its report and its test log."""
    if own is Status.FOREIGN:
        return own
    if {own, reported} == _LABELS.keys():
        return Status.CONFLICTING
    # The harness may fail to apply a patch and then succeed another way, so only its last word counts.
    _, marker, last_word = test_output.rpartition(">>>>> ")
    broke = ("Patch Apply Failed", "Tests Errored", "Tests Timed Out", "Reset Failed", "Init Failed")
    if (marker and last_word.startswith(broke)) or test_output.rstrip().endswith("patch does not apply"):
        return Status.ERRORED
    return reported or own or Status.NOT_EVALUATED
