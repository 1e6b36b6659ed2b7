"""Telling from a row's fields what it is."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, Literal

from rubric_miner.pool.reading import reports, trajectories
from rubric_miner.pool.reading.columns import Columns, Fields, dig, plain
from rubric_miner.pool.reading.entries import (
    LABELS,
    Entry,
    Origin,
    Outcome,
    Prediction,
    Status,
    TaskText,
    patch_key,
)
from rubric_miner.pool.reading.rows import PATCH_LIMIT, TOO_DEEP, BadRow, Row, UnknownRow, is_too_deep
from rubric_miner.records.attempts import Attempt
from rubric_miner.records.digests import task_hash

Role = Literal["attempts", "labels", "tasks"]

_TASK_COLUMNS = ["fail_to_pass", "test_patch", "image_name", "hints_text", "environment_setup_commit"]
_SMITH_ID = re.compile(r"[^_]__[\w.-]{1,100}\.[0-9a-f]{8}\.")
_REPO_IN_ID = re.compile(r"(?:swesmith/)?([A-Za-z0-9-]+)__([\w.-]{1,100}?)(?:-\d+(?:_\d+)?$|\.[0-9a-f]{8}\b)")


def rows_within(row: Row, columns: Columns) -> list[Row]:
    """The rows of an object keyed by instance id; any other row as it is."""
    keyed = row.value
    if not isinstance(keyed, dict) or not columns.known.isdisjoint(map(plain, keyed)):
        return [row]
    if keyed and all(isinstance(value, bool) or value is None for value in keyed.values()):
        keyed = {key: {"resolved": value} for key, value in keyed.items()}
    if not keyed or not all(isinstance(value, dict) for value in keyed.values()):
        return [row]
    if all(columns.known.isdisjoint(map(plain, value)) for value in keyed.values()):
        return [row]
    nested = {column.partition(".")[0] for column in columns.known if "." in column}
    if not nested.isdisjoint(map(plain, keyed)):
        return [row]
    return [
        Row(_with_id(value, key), f'{row.place}, entry "{key:.80}"', row.path) for key, value in keyed.items()
    ]


def recognise(row: Row, role: Role, columns: Columns) -> Iterator[Entry]:
    if not isinstance(row.value, Mapping):
        raise UnknownRow(row.place, f"a row must be an object with fields, not {type(row.value).__name__}")
    if is_too_deep(row.value):
        raise BadRow(row.place, f"the row {TOO_DEEP}")
    fields = columns.read(row.value, row.place)
    if reports.is_run_report(fields):
        yield from reports.run_outcomes(fields, _origin(fields, row))
    elif reports.is_instance_report(fields) and not fields.find("model_patch"):
        yield from _instance_report(fields, row, role)
    elif role == "labels":
        yield _label(fields, row)
    elif role == "tasks" or _is_task(fields):
        yield _task(fields, row)
    elif fields.find("model_patch") or "patch" in fields.values or _is_agent_log(fields):
        yield _prediction(fields, row)
    else:
        raise _lacks(fields, "model_patch", "Pass outcomes with --labels and tasks with --tasks")


def _prediction(fields: Fields, row: Row) -> Prediction:
    task, origin, status = _task(fields, row), _origin(fields, row), fields.status()
    column, value = fields.find("model_patch") or ("patch", fields.values.get("patch"))
    patch = fields.checked("model_patch", column, value)
    # SWE-smith's published trajectories are known to carry other tasks' patches.
    is_suspect = column == "patch" or _SMITH_ID.search(task.instance_id)
    if is_suspect and trajectories.is_foreign(patch, trajectories.conversation(fields)):
        status = Status.FOREIGN
    attempt = Attempt(
        id=origin.id,
        instance_id=task.instance_id,
        problem_statement=task.problem_statement,
        model_patch=patch,
        resolved=LABELS.get(status),
        repo=task.repo,
        model_name_or_path=origin.model or origin.run_id,
        gold_patch=task.gold_patch if column != "patch" or fields.find("gold_patch") else "",
        test_output=fields.text("test_output"),
    )
    return Prediction(attempt, status, origin)


def _task(fields: Fields, row: Row) -> TaskText:
    text = fields.text("problem_statement")
    if not text and (messages := trajectories.conversation(fields)):
        text = fields.checked("problem_statement", "the task text", trajectories.task_in(messages))
    instance_id = fields.text("instance_id")
    if not instance_id and row.path and ".traj" in row.path.suffixes:
        instance_id = row.path.name.rpartition(".traj")[0]
    if not instance_id.strip():
        if not text.strip():
            raise _lacks(fields, "instance_id", "Each row needs one, or a task text")
        instance_id = f"task-{task_hash(text)}"
    repo = fields.text("repo")
    gold_patch = _gold_patch(fields, instance_id, repo)
    if (not repo or repo.startswith("swesmith/")) and (named := _REPO_IN_ID.match(repo or instance_id)):
        repo = f"{named[1]}/{named[2]}"
    return TaskText(instance_id, text, gold_patch, repo, row.place)


def _gold_patch(fields: Fields, instance_id: str, repo: str) -> str:
    if gold_patch := fields.text("gold_patch"):
        return gold_patch
    # In SWE-smith's tasks, `patch` plants the bug.
    if _SMITH_ID.search(instance_id) or "swesmith" in f"{repo} {fields.values.get('image_name')}":
        return ""
    is_attempt = not fields.find("model_patch") and fields.find("resolved") and not _is_task(fields)
    patch = dig(fields.values, "instance.patch") or (None if is_attempt else fields.values.get("patch"))
    return fields.checked("gold_patch", "patch", patch)


def _label(fields: Fields, row: Row) -> Outcome:
    if (status := fields.status()) is None:
        raise _lacks(fields, "resolved", "--labels takes a harness report or a table of outcomes")
    if not (instance_id := fields.text("instance_id")):
        raise _lacks(fields, "instance_id", "Each outcome needs one")
    key = patch_key(fields.text("model_patch")) if fields.find("model_patch") else ""
    return Outcome(instance_id, status, _origin(fields, row), key, fields.text("test_output"))


def _instance_report(fields: Fields, row: Row, role: Role) -> Iterator[Entry]:
    if reports.is_timeout(fields):
        fields.values |= {"resolved": False, "test_timeout": True}
    if row.path and not fields.find("instance_id"):
        fields.values["instance_id"] = row.path.parent.name if row.path.stem == "report" else row.path.stem
    outcome = _label(fields, row)
    if log := reports.beside(row.path, outcome.instance_id, "test_output.txt"):
        outcome = replace(outcome, test_output=log)
    if diff := reports.beside(row.path, outcome.instance_id, "patch.diff"):
        patch = reports.read_beside(diff, PATCH_LIMIT)
        outcome = replace(outcome, patch_key=patch_key(patch))
        if role == "attempts":
            yield _prediction(Fields(fields.values | {"model_patch": patch}, row.place), row)
    yield outcome


def _is_task(fields: Fields) -> bool:
    if fields.find("model_patch") or trajectories.conversation(fields):
        return False
    unlabelled_commit = "base_commit" in fields.values and not fields.find("resolved")
    return unlabelled_commit or not fields.values.keys().isdisjoint(_TASK_COLUMNS)


def _is_agent_log(fields: Fields) -> bool:
    """An agent that crashed leaves a log with no patch in it."""
    has_result = any(isinstance(fields.values.get(column), dict) for column in ("info", "test_result"))
    return has_result and not fields.values.keys().isdisjoint(["messages", "history", "trajectory"])


def _origin(fields: Fields, row: Row) -> Origin:
    names = (fields.text(field) for field in ("model_name_or_path", "run_id", "id"))
    return Origin(row.place, row.path, *names)


def _with_id(value: dict[str, Any], key: str) -> dict[str, Any]:
    return value if "instance_id" in map(plain, value) else value | {"instance_id": key}


def _lacks(fields: Fields, field: str, advice: str) -> UnknownRow:
    return UnknownRow(
        fields.place,
        f'no "{field}" among the fields ({", ".join(fields.values):.200}). {advice}. '
        f"If it has another name, use `pool import --map {field}=COLUMN`",
    )
