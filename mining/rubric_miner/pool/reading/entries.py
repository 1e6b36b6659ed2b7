"""What a row turns out to be: an attempt, an outcome or a task."""

import hashlib
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

from rubric_miner.records.attempts import Attempt


class Status(Enum):
    RESOLVED = "resolved"
    UNRESOLVED = "unresolved"
    NOT_EVALUATED = "not evaluated"
    ERRORED = "evaluation errored"
    CONFLICTING = "conflicting labels"
    AMBIGUOUS = "ambiguous labels"
    FOREIGN = "patch from another repository"


LABELS: dict[Status | None, bool] = {Status.RESOLVED: True, Status.UNRESOLVED: False}


@dataclass(frozen=True, slots=True)
class Origin:
    """What tells one run from another."""

    place: str
    path: Path | None = None
    model: str = ""
    run_id: str = ""
    id: str = ""


@dataclass(frozen=True, slots=True)
class Prediction:
    """An attempt whose label and task text may lie elsewhere."""

    attempt: Attempt
    status: Status | None
    origin: Origin


@dataclass(frozen=True, slots=True)
class Outcome:
    instance_id: str
    status: Status
    origin: Origin
    patch_key: str = ""
    test_output: str | Path = ""
    saw_empty_patch: bool = False


@dataclass(frozen=True, slots=True)
class OthersFailed:
    """A report that lists no failures: whatever its run submitted and it does not name was unresolved."""

    named: frozenset[str]
    origin: Origin


@dataclass(frozen=True, slots=True)
class TaskText:
    instance_id: str
    problem_statement: str
    gold_patch: str
    repo: str
    place: str = ""


Entry = Prediction | Outcome | OthersFailed | TaskText


def patch_key(patch: str) -> str:
    """Tools that copy a patch add and drop white space around it."""
    return hashlib.sha256(patch.strip().encode()).hexdigest()[:24]
