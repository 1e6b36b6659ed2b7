"""Do two sound patches tie above one that adds a parallel mechanism?

    python analysis/architecture_study.py WORK_FOLDER

Writes a scorecard for the installed tenacity through `files:writer`, then judges three patches through
`files:judge`. It exits 3 while requests wait in WORK_FOLDER/.rubric-miner/exchange; run it again to go on.
"""

import json
import shutil
from importlib.metadata import distribution
from pathlib import Path

from study import run

from rubric_miner import Model, RubricMinerError, Workspace
from rubric_miner.records.findings import Case
from rubric_miner.scorecard import ScorecardJudge, write_scorecard

INPUTS = Path(__file__).with_name("architecture")
RESULTS = Path(__file__).with_name("results")
ROUTES = {
    "patch-m": "extends the existing mechanism",
    "patch-t": "equally sound, by another route",
    "patch-k": "adds a parallel mechanism",
}
RANKS = ("Low", "Acceptable", "High")


def main(work_folder: str) -> None:
    work = Path(work_folder)
    package = distribution("tenacity")
    repo, scorecard = work / "tenacity", work / "scorecard.yaml"
    shutil.copytree(str(package.locate_file("tenacity")), repo / "tenacity", dirs_exist_ok=True)
    workspace = Workspace(work / ".rubric-miner")
    task = (INPUTS / "task.txt").read_text()

    scorecard.write_text(write_scorecard(repo, task, Model("files:writer", workspace=workspace)))
    judge = ScorecardJudge(scorecard, Model("files:judge", workspace=workspace), repo=repo)
    verdicts = judge.graded(
        [Case(name, {"task": task, "patch": (INPUTS / f"{name}.diff").read_text()}) for name in ROUTES]
    )
    fits = [verdict.review.fit for verdict in verdicts if verdict.review]
    if len(fits) < len(verdicts):
        raise RubricMinerError(f"Not every patch was graded: {[verdict.error for verdict in verdicts]}")

    first, second, third = map(RANKS.index, fits)
    summary = {
        "package": f"tenacity {package.version}",
        "sound_patches_tie_above_the_third": first == second > third,
        "patches": [
            {"patch": verdict.id, "route": ROUTES[verdict.id], "fit": fit, "weighted": verdict.weighted}
            for verdict, fit in zip(verdicts, fits, strict=True)
        ],
    }
    RESULTS.mkdir(exist_ok=True)
    shutil.copy(scorecard, RESULTS / "architecture-scorecard.yaml")
    whole = summary | {"verdicts": [verdict.model_dump(mode="json") for verdict in verdicts]}
    (RESULTS / "architecture.json").write_text(json.dumps(whole, indent=1) + "\n")
    print(json.dumps(summary, indent=1))


if __name__ == "__main__":
    run(main, __doc__)
