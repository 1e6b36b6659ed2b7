"""Turn failed patches into a validated library of general lessons, and judge new patches with it."""

from importlib import import_module
from typing import TYPE_CHECKING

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
    "InputError": "records.errors",
    "Judge": "judge",
    "Library": "library",
    "Model": "models",
    "Paused": "records.errors",
    "RubricMinerError": "records.errors",
    "Scorecard": "scorecard",
    "ScorecardJudge": "scorecard",
    "Verdict": "records.verdicts",
    "Workspace": "models",
}

__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
