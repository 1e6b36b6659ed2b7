"""`rubric-miner evaluate`."""

from pathlib import Path
from typing import Annotated

import typer

from rubric_miner.cli.analyze import AsMarkdown, say_result
from rubric_miner.cli.judge_options import ChecksFile, Probabilities, Repo, ScorecardFile, make_judge
from rubric_miner.cli.model_options import Models, with_models
from rubric_miner.cli.output import AsJson
from rubric_miner.records.errors import InputError

_ARMS = (
    "task, written, library, random, task+library, everything, oracle-picked, oracle-written or all. "
    "Repeatable. By default task and task+library."
)


@with_models("judge")
def evaluate(
    pool: Annotated[
        str,
        typer.Argument(
            metavar="POOL", help="Labelled attempts (- is stdin), or a labelled needs-a-person file."
        ),
    ],
    judge: Annotated[str | None, typer.Option("--judge", metavar="MODEL")] = None,
    library: Annotated[str | None, typer.Option("--library", metavar="LIBRARY")] = None,
    arms: Annotated[list[str] | None, typer.Option("--arm", metavar="ARM", help=_ARMS)] = None,
    against: Annotated[str | None, typer.Option(metavar="LIBRARY", help="Compare with this one.")] = None,
    binary: Annotated[bool, typer.Option("--binary", help="Compare with a call a criterion.")] = False,
    unlabelled: Annotated[
        str | None, typer.Option(metavar="FILE", help="Attempts whose true pass rate to estimate.")
    ] = None,
    k: Annotated[int, typer.Option("-k", min=1, help="How many lessons a patch is judged on.")] = 12,
    limit: Annotated[
        int | None, typer.Option(min=2, help="At most so many attempts, in whole tasks.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", file_okay=False, help="A folder for the result and the verdict logs."),
    ] = None,
    scorecard: ScorecardFile = None,
    checks: ChecksFile = None,
    probabilities: Probabilities = None,
    repo: Repo = None,
    as_json: AsJson = False,
    markdown: AsMarkdown = False,
    *,
    models: Models,
) -> None:
    """Find out whether a library helps, or a scorecard fits labels."""
    from rubric_miner import measure
    from rubric_miner.scorecard import ScorecardJudge, holds_referrals

    labels = holds_referrals(pool)
    if labels or scorecard or checks or probabilities or repo:
        if library or arms or against or binary or unlabelled or limit or output:
            raise InputError("The options that compare libraries do not go with a scorecard or its labels.")
        if not scorecard and (checks or probabilities or repo):
            raise InputError("--checks, --probabilities and --repo need --scorecard FILE.")
        if judge and not scorecard:
            raise InputError("To grade the labelled cases again, give their --scorecard FILE with --judge.")
        grader = scorecard and make_judge(models, [judge or ""], scorecard, checks, probabilities, repo=repo)
        if not isinstance(grader, ScorecardJudge):
            result = measure.evaluate_labels(pool)
        else:
            result = (measure.evaluate_labels if labels else measure.evaluate_scorecard)(pool, grader)
        say_result(result, measure.calibration_tables(result), as_json, markdown)
        return
    evaluation = measure.evaluate(
        pool,
        models.get("judge", judge),
        library=library,
        arms=arms or (),
        against=against,
        binary=binary,
        unlabelled=unlabelled,
        k=k,
        limit=limit,
        seed=seed,
        output=output,
    )
    say_result(evaluation, measure.evaluation_tables(evaluation), as_json, markdown)
