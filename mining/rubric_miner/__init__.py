"""Turn failed patches into a validated library of general lessons, and judge new patches with it."""

from typing import TYPE_CHECKING

from rubric_miner.records.exports import load_export

if TYPE_CHECKING:
    from rubric_miner.judge import Judge as Judge
    from rubric_miner.library import Library as Library
    from rubric_miner.models import Model as Model
    from rubric_miner.models import Workspace as Workspace
    from rubric_miner.records.errors import InputError as InputError
    from rubric_miner.records.errors import Paused as Paused
    from rubric_miner.records.errors import RubricMinerError as RubricMinerError
    from rubric_miner.records.verdicts import Verdict as Verdict
    from rubric_miner.scorecard import Scorecard as Scorecard
    from rubric_miner.scorecard import ScorecardJudge as ScorecardJudge

# Imported on first use, so that `rubric-miner --help` waits for none of them.
_HOMES = {
    "judge": ("Judge",),
    "library": ("Library",),
    "models": ("Model", "Workspace"),
    "records.errors": ("InputError", "Paused", "RubricMinerError"),
    "records.verdicts": ("Verdict",),
    "scorecard": ("Scorecard", "ScorecardJudge"),
}

__all__ = sorted(name for names in _HOMES.values() for name in names)


def __getattr__(name: str) -> object:
    return load_export(__name__, _HOMES, name)
