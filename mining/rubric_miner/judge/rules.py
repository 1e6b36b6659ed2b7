"""What code decides without a call."""

from rubric_miner.records.diffs import split_diff
from rubric_miner.records.findings import Case, Finding


def decided(case: Case) -> Finding | None:
    """A violation, when the patch cannot be a fix whatever a judge would say."""
    task, patch = case.texts.get("task", ""), case.texts.get("patch")
    if patch is None:
        return None
    if not patch.strip():
        title = "The patch changes something"
    elif all(file.kind == "scratch" and file.path not in task for file in split_diff(patch)):
        title = "The patch changes more than a reproduction script"
    else:
        return None
    return Finding(
        case=case.id, criterion="rule", title=title, category="rule", applies=1, levels=(1, 0), cost=0
    )
