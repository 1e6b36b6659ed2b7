"""Putting attempts together from predictions, outcomes and tasks."""

import logging
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from rubric_miner.pool.labels import Candidate, join_labels, why_none_fit
from rubric_miner.pool.reading.entries import (
    LABELS,
    OthersFailed,
    Outcome,
    Prediction,
    Status,
    TaskText,
    patch_key,
)
from rubric_miner.pool.reading.reader import Reader
from rubric_miner.pool.reading.reports import read_beside
from rubric_miner.pool.reading.rows import ROW_LIMIT, BadRow
from rubric_miner.pool.reading.sources import PoolSource, local_path
from rubric_miner.pool.spool import Spool
from rubric_miner.records.attempts import Attempt
from rubric_miner.records.digests import task_hash
from rubric_miner.records.errors import InputError

log = logging.getLogger(__name__)

_HARNESS_BROKE = ("Patch Apply Failed", "Tests Errored", "Tests Timed Out", "Reset Failed", "Init Failed")
_BROKEN_ENDING = re.compile(r"(?:patch does not apply|Timeout error: \d+ seconds exceeded\.)$")


def assemble(
    reader: Reader,
    sources: Iterable[PoolSource],
    labels: Iterable[PoolSource] = (),
    tasks: Iterable[PoolSource] = (),
    spool: Spool | None = None,
) -> "Assembly":
    """The attempts wait in `spool`, or without one in memory."""
    assembly = Assembly(reader, spool or [])
    for source in sources:
        assembly.add_attempts(source)
    for source in labels:
        assembly.add_labels(source)
    for source in tasks:
        assembly.add_tasks(source)
    reader.columns.refuse_unseen()
    assembly.join()
    return assembly


class Assembly:
    """Gives each attempt with its status, by its number or in the order read, as often as it is asked."""

    def __init__(self, reader: Reader, attempts: Spool | list[Attempt]) -> None:
        self._reader = reader
        self._attempts = attempts
        self._candidates: list[Candidate] = []
        self._own_statuses: list[Status | None] = []
        self._first_with_text: dict[str, int] = {}
        self._textless: set[str] = set()
        self._reports: list[Outcome | OthersFailed] = []
        self._expects_outcomes = False
        self._outcomes: dict[int, Outcome] = {}
        self._tasks: dict[str, TaskText] = {}

    def add_attempts(self, source: PoolSource) -> None:
        path = local_path(source)
        root = path and (path if path.is_dir() else path.parent).absolute()
        for entry in self._reader.entries(source, "attempts"):
            if isinstance(entry, Prediction):
                self._add_prediction(entry, root)
            elif isinstance(entry, TaskText):
                self._add_task(entry)
            else:
                self._reports.append(entry)

    def add_labels(self, source: PoolSource) -> None:
        entries = self._reader.entries(source, "labels")
        self._reports += (entry for entry in entries if isinstance(entry, Outcome | OthersFailed))
        self._expects_outcomes = True

    def add_tasks(self, source: PoolSource) -> None:
        wanted = {candidate.instance_id for candidate in self._candidates}
        used = False
        for entry in self._reader.entries(source, "tasks"):
            if isinstance(entry, TaskText) and entry.instance_id in wanted:
                self._add_task(entry)
                used = True
        if wanted and not used:
            name = source if isinstance(source, str | Path) else "A source of tasks"
            log.warning("%s has none of the attempts' tasks, such as %r.", name, min(wanted))

    def join(self) -> None:
        if self._reports:
            self._outcomes = join_labels(self._candidates, self._reports, self._reader.refuse)
        if self._expects_outcomes and self._candidates and not self._outcomes and not self._reader.bad_rows:
            raise InputError(why_none_fit(self._candidates, self._reports))
        # A predictions file has no task text, but a trajectory beside it does.
        for name in self._textless & self._first_with_text.keys():
            told = self._attempts[self._first_with_text[name]]
            self._tasks.setdefault(name, TaskText(name, told.problem_statement, told.gold_patch, told.repo))

    def __iter__(self) -> Iterator[tuple[Attempt, Status]]:
        return (self[number] for number in range(len(self._candidates)))

    def __getitem__(self, number: int) -> tuple[Attempt, Status]:
        attempt, outcome = self._attempts[number], self._outcomes.get(number)
        if task := self._tasks.get(attempt.instance_id):
            has_text = attempt.problem_statement.strip()
            attempt = replace(
                attempt,
                problem_statement=attempt.problem_statement if has_text else task.problem_statement,
                gold_patch=attempt.gold_patch or task.gold_patch,
                repo=attempt.repo or task.repo,
            )
        if outcome and not attempt.test_output:
            output = outcome.test_output
            text = output if isinstance(output, str) else read_beside(output, ROW_LIMIT)
            attempt = replace(attempt, test_output=text)
        status = _status(self._own_statuses[number], outcome.status if outcome else None, attempt.test_output)
        if attempt.resolved is not LABELS.get(status):
            attempt = replace(attempt, resolved=LABELS.get(status))
        return attempt, status

    def _add_prediction(self, prediction: Prediction, root: Path | None) -> None:
        attempt, number = prediction.attempt, len(self._candidates)
        self._attempts.append(attempt)
        self._own_statuses.append(prediction.status)
        self._candidates.append(
            Candidate(number, attempt.instance_id, patch_key(attempt.model_patch), prediction.origin, root)
        )
        if attempt.problem_statement.strip():
            self._first_with_text.setdefault(attempt.instance_id, number)
        else:
            self._textless.add(attempt.instance_id)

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


def _status(own: Status | None, reported: Status | None, test_output: str) -> Status:
    """Weighs a row's own label, its report and its test log."""
    if own is Status.FOREIGN:
        return own
    if {own, reported} == LABELS.keys():
        return Status.CONFLICTING
    # The harness may fail to apply a patch and then succeed another way, so only its last word counts.
    _, marker, last_word = test_output.rpartition(">>>>> ")
    broke = marker and last_word.startswith(_HARNESS_BROKE)
    if broke or _BROKEN_ENDING.search(test_output.rstrip()[-50:]):
        return Status.ERRORED
    # A run's report lists as unresolved whatever did not pass, even if its tests never finished.
    if own is Status.ERRORED and reported is Status.UNRESOLVED:
        return own
    return reported or own or Status.NOT_EVALUATED
