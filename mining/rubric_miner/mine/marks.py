"""The judge's findings in brief, and the pause when too many of a model's answers are unusable."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from rubric_miner.models import Model
from rubric_miner.models.completion import CUT_OFF
from rubric_miner.records.errors import Paused
from rubric_miner.records.findings import Finding

MOST_FAILED = 0.10


class Mark(NamedTuple):
    """What mining needs of a finding, in far less memory. A large run has a million."""

    applies: float | None
    flagged: bool | None
    error: str | None


def marks_of(findings: Iterable[list[Finding]], judge: Model) -> list[list[Mark]]:
    marks = [[Mark(each.applies, each.flagged, each.error) for each in row] for row in findings]
    pause_if_unreliable([mark.error for row in marks for mark in row], judge)
    return marks


def pause_if_unreliable(errors: Sequence[str | None], model: Model, most: float = MOST_FAILED) -> None:
    """`errors` has an entry for each thing asked. A couple of failures never hold up a small round."""
    failed = [error for error in errors if error]
    if len(failed) > max(most * len(errors), 2):
        raise Paused(
            f"{model.name} gave no usable answer to {len(failed)} of {len(errors)} questions ({failed[0]}), "
            f"so nothing was published. Go on with {_remedy(failed[0], model)}, or another model."
        )


def _remedy(error: str, model: Model) -> str:
    if CUT_OFF in error:
        return "a higher token cap or a lower effort, which asks this model everything anew"
    if "--tries" in error:
        return f"--tries {model.workspace.tries * 2}"
    return "a longer context" if "context" in error else "the same command"
