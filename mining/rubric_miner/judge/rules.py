"""What code decides without a call."""

import re
from collections.abc import Callable, Mapping
from pathlib import PurePosixPath

from rubric_miner.judge.calls import finding
from rubric_miner.records.diffs import FileDiff, split_diff
from rubric_miner.records.findings import Case, Criterion, Finding


def decided(case: Case) -> Finding | None:
    """A violation, when the patch cannot be a fix whatever a judge would say."""
    patch = case.texts.get("patch")
    if patch is None:
        return None
    if not patch.strip():
        return broken_rule(case.id, "The patch changes something")
    if all(_only_reproduces(file, case.task) for file in split_diff(patch)):
        return broken_rule(case.id, "The patch changes more than a reproduction script")
    return None


def broken_rule(case_id: str, title: str) -> Finding:
    return Finding(
        case=case_id, criterion="rule", title=title, category="rule", applies=1, levels=(1, 0), cost=0
    )


def run_check(case: Case, criterion: Criterion, decide: Callable[[Mapping[str, str]], bool]) -> Finding:
    """A user's check that breaks gives no grade, like a call that fails."""
    try:
        met = decide(criterion.shown(case))
        if met not in (True, False):
            raise TypeError(f"it returned {met!r}, not True or False")
        return finding(case, criterion, applies=1, levels=(0, 1) if met else (1, 0), cost=0)
    except Exception as error:
        return finding(case, criterion, error=f"{criterion.id} raised {error!r}", cost=0)


def _only_reproduces(file: FileDiff, task: str) -> bool:
    """Other scratch names, such as verify_signature.py, may be the very module that the task asks for."""
    name = PurePosixPath(file.path).stem
    asked_for = file.path in task or (not name.isalpha() and name in task)
    return file.kind == "scratch" and bool(re.match("repro|scratch", name)) and not asked_for
