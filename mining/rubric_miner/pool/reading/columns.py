"""The names that tools give to a pool's fields, and reading a field's value."""

import math
import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from rubric_miner.pool.reading.entries import Status
from rubric_miner.pool.reading.rows import PATCH_LIMIT, ROW_LIMIT, TASK_LIMIT, BadRow, too_large
from rubric_miner.records.errors import InputError

# `patch` is missing on purpose: by the rest of its row it is an attempt, the accepted fix or a planted bug.
NAMES = {
    "id": ["id"],
    "instance_id": ["instance_id", "instance.instance_id", "task_id"],
    "problem_statement": ["problem_statement", "instance.problem_statement", "task"],
    "model_patch": [
        "model_patch",
        "generated_patch",
        "test_result.git_patch",
        "git_patch",
        "info.submission",
    ],
    "resolved": ["resolved", "target", "report.resolved", "test_result.report.resolved"],
    "repo": ["repo", "instance.repo"],
    "model_name_or_path": [
        "model_name_or_path",
        "model_name",
        "model",
        "metadata.llm_config.model",
        "info.config.model.model_name",
    ],
    "run_id": ["run_id", "run"],
    "gold_patch": ["gold_patch"],
    "test_output": ["test_output", "test_result.test_output", "eval_logs"],
}
_LIMITS = {"problem_statement": TASK_LIMIT, "model_patch": PATCH_LIMIT, "gold_patch": PATCH_LIMIT}
_ERROR_FLAGS = ["error_eval", "failed_apply_patch", "test_timeout"]
_TRUE = ["true", "1", "1.0", "yes", "resolved", "pass", "passed"]
_LABELS = {
    **dict.fromkeys(_TRUE, Status.RESOLVED),
    **dict.fromkeys(["false", "0", "0.0", "no", "unresolved", "fail", "failed"], Status.UNRESOLVED),
    **dict.fromkeys(["", "none", "null", "nan", "n/a", "na"], Status.NOT_EVALUATED),
}
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")
_MISSING = object()


@lru_cache(maxsize=1024, typed=True)
def plain(column: object) -> str:
    return str(column).strip().casefold().replace(" ", "_").replace("-", "_")


def dig(value: Any, path: str, default: Any = None) -> Any:
    """The value of a column, or of a dotted path into nested ones."""
    if path in value:
        return value[path]
    for key in path.split("."):
        if not isinstance(value, dict) or key not in value:
            return default
        value = value[key]
    return value


class Columns:
    """A user's own names for fields, as FIELD to COLUMN."""

    def __init__(self, mapped: Mapping[str, str] | None = None) -> None:
        self.mapped = dict(mapped or {})
        if unknown := self.mapped.keys() - NAMES.keys():
            raise InputError(f'Cannot map "{min(unknown)}". Write FIELD=COLUMN, for {", ".join(NAMES)}.')
        self.known = {"patch", *map(plain, self.mapped.values())}.union(*NAMES.values())
        self._unseen = set(self.mapped)
        self._first_columns: list[str] = []

    def read(self, row: Mapping[Any, Any], place: str) -> "Fields":
        values = {plain(column): value for column, value in row.items()}
        if len(values) < len(row):
            raise BadRow(place, "two fields differ only in letter case or spacing. Remove one")
        self._first_columns = self._first_columns or list(values)
        renamed = {}
        for field, column in self.mapped.items():
            if (value := dig(values, plain(column), dig(row, column, _MISSING))) is not _MISSING:
                renamed[field] = value
                self._unseen.discard(field)
        for column in self.mapped.values():
            values.pop(plain(column), None)
        return Fields(values | renamed, place)

    def refuse_unseen(self) -> None:
        if field := min(self._unseen, default=None):
            raise InputError(
                f'No row has the column "{self.mapped[field]}" that --map gives for {field}. '
                f"Check its spelling: the first row has {', '.join(self._first_columns):.200}."
            )


class Fields:
    def __init__(self, values: dict[str, Any], place: str) -> None:
        self.values = values
        self.place = place

    def find(self, field: str) -> tuple[str, Any] | None:
        """The first of a field's columns that the row has, and its value."""
        for column in NAMES[field]:
            if column in self.values:
                return column, self.values[column]
            if "." in column and (value := dig(self.values, column, _MISSING)) is not _MISSING:
                return column, value
        return None

    def text(self, field: str) -> str:
        found = self.find(field)
        return self.checked(field, *found) if found else ""

    def checked(self, field: str, column: str, value: Any) -> str:
        if not isinstance(value, str):
            if value is None or (isinstance(value, float) and math.isnan(value)):
                return ""
            if field in _LIMITS or isinstance(value, list | dict | bytes | bool):
                raise BadRow(self.place, f'"{column}" must be text, not {type(value).__name__}. Correct it')
        text = str(value)
        if not text.isascii():
            # JSON can hold half a character, which no file or model request can.
            text = _LONE_SURROGATE.sub("\ufffd", text)
        limit = _LIMITS.get(field, ROW_LIMIT)
        if 4 * len(text) > limit and len(text.encode()) > limit:
            raise BadRow(self.place, f'"{column}" {too_large(limit)}')
        return text

    def status(self) -> Status | None:
        """What the row says of its evaluation; None if it has no column for that."""
        if not (found := self.find("resolved")):
            return None
        column, value = found
        if (status := _LABELS.get(str(value).strip().casefold())) is None:
            raise BadRow(self.place, f'"{column}" is {value!r:.40}. Write true, false, or nothing if unknown')
        reports = (self.values, dig(self.values, "report"), dig(self.values, "test_result.report"))
        if any(_says_it_broke(report) for report in reports if isinstance(report, dict)):
            return Status.ERRORED
        # SWE-smith's harness leaves this flag false even when the tests ran.
        tests_ran = status is Status.RESOLVED or self.values.get("tests_status")
        if self.values.get("patch_successfully_applied") is False and not tests_ran:
            return Status.ERRORED
        return status


def _says_it_broke(report: dict[str, Any]) -> bool:
    return any(str(report[flag]).casefold() in _TRUE for flag in _ERROR_FLAGS if flag in report)
