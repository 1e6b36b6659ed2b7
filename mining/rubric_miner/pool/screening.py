"""Which attempts are worth learning from, and why the others are not."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass

from rubric_miner.pool.assembly import Assembly
from rubric_miner.pool.reading.entries import LABELS, Status, patch_key
from rubric_miner.records.attempts import Attempt
from rubric_miner.records.digests import digest

NO_TASK_TEXT = "no task text"

_DIFF_LINE = re.compile(r"^(?:diff -|@@|(?:\+\+\+|---) \S)", re.MULTILINE)


@dataclass(frozen=True)
class Screening:
    kept: list[int]
    """The number of each patch's fullest row, in the order in which the patches first came."""
    left_out: dict[str, int]


def screen(rows: Assembly, *, keep_unlabelled: bool = False) -> Screening:
    """Keeps one row of each usable patch, and counts every other row once."""
    left_out: Counter[str] = Counter()
    patches: dict[tuple[str, str], dict[int, Status]] = defaultdict(dict)
    for number, (attempt, status) in enumerate(rows):
        if reason := _flaw(attempt, status):
            left_out[reason] += 1
        else:
            patches[attempt.instance_id, patch_key(attempt.model_patch)][number] = status

    kept = []
    for copies in patches.values():
        statuses = set(copies.values())
        if Status.CONFLICTING in statuses or statuses >= LABELS.keys():
            left_out[Status.CONFLICTING.value] += len(copies)
        elif statuses & LABELS.keys() or keep_unlabelled:
            kept.append(_fullest(rows, list(copies)))
            left_out["repeat"] += len(copies) - 1
        else:
            left_out[Status.NOT_EVALUATED.value] += len(copies)
    return Screening(kept, {reason: count for reason, count in left_out.most_common() if count})


def fullness(attempt: Attempt) -> tuple[tuple[bool, ...], str]:
    """Ranks the copies of an attempt. A hash breaks ties, so that the order of rows does not matter."""
    tiebreak = digest(attempt.model_name_or_path, attempt.id, attempt.test_output, attempt.problem_statement)
    texts = attempt.test_output, attempt.gold_patch, attempt.model_name_or_path
    return (attempt.resolved is not None, *map(bool, texts)), tiebreak


def _fullest(rows: Assembly, numbers: list[int]) -> int:
    if len(numbers) == 1:
        return numbers[0]
    return max(numbers, key=lambda number: (fullness(rows[number][0]), number))


def _flaw(attempt: Attempt, status: Status) -> str | None:
    if not attempt.model_patch.strip():
        return "empty patch"
    if not _DIFF_LINE.search(attempt.model_patch):
        return "placeholder patch"
    if status in (Status.ERRORED, Status.AMBIGUOUS, Status.FOREIGN):
        return str(status.value)
    return None if attempt.problem_statement.strip() else NO_TASK_TEXT
