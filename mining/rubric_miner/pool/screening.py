"""Which attempts are worth learning from, and why the others are not."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from rubric_miner.pool.reading.entries import Status, patch_key
from rubric_miner.records.attempts import Attempt
from rubric_miner.records.digests import digest

NO_TASK_TEXT = "no task text"

_DIFF_LINE = re.compile(r"^(?:diff |@@|\+|--- )", re.MULTILINE)


@dataclass(slots=True)
class Copies:
    """The rows that hold one patch for one task."""

    first: int
    best: tuple[tuple[bool, ...], str, int]
    count: int = 0
    passed: bool = False
    failed: bool = False


@dataclass
class Screening:
    """`kept` maps the number of each kept row to that of its first copy."""

    kept: dict[int, int] = field(default_factory=dict)
    left_out: Counter[str] = field(default_factory=Counter)


def screen(rows: Iterable[tuple[Attempt, Status]], *, keep_unlabelled: bool = False) -> Screening:
    """Keeps the fullest row of each usable patch, by its number, and counts every other row once."""
    result = Screening()
    patches: dict[tuple[str, str], Copies] = {}
    for number, (attempt, status) in enumerate(rows):
        if reason := _flaw(attempt, status):
            result.left_out[reason] += 1
            continue
        rank = (*fullness(attempt), number)
        copies = patches.setdefault(
            (attempt.instance_id, patch_key(attempt.model_patch)), Copies(number, rank)
        )
        copies.best = max(copies.best, rank)
        copies.count += 1
        copies.passed |= status in (Status.RESOLVED, Status.CONFLICTING)
        copies.failed |= status in (Status.UNRESOLVED, Status.CONFLICTING)

    for copies in patches.values():
        if copies.passed and copies.failed:
            result.left_out[Status.CONFLICTING.value] += copies.count
        elif copies.passed or copies.failed or keep_unlabelled:
            result.kept[copies.best[-1]] = copies.first
            result.left_out["repeat"] += copies.count - 1
        else:
            result.left_out[Status.NOT_EVALUATED.value] += copies.count
    result.left_out = +result.left_out
    return result


def fullness(attempt: Attempt) -> tuple[tuple[bool, ...], str]:
    """Ranks the copies of an attempt. A hash breaks ties, so that the order of rows does not matter."""
    tiebreak = digest(attempt.model_name_or_path, attempt.id, attempt.test_output, attempt.problem_statement)
    known = (
        attempt.resolved is not None,
        attempt.test_output,
        attempt.gold_patch,
        attempt.model_name_or_path,
    )
    return tuple(map(bool, known)), tiebreak


def _flaw(attempt: Attempt, status: Status) -> str | None:
    if not attempt.model_patch.strip():
        return "empty patch"
    if not _DIFF_LINE.search(attempt.model_patch):
        return "placeholder patch"
    if status in (Status.ERRORED, Status.AMBIGUOUS, Status.FOREIGN):
        return str(status.value)
    return None if attempt.problem_statement.strip() else NO_TASK_TEXT
