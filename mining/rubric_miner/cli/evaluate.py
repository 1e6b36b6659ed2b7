"""`rubric-miner evaluate`."""

from pathlib import Path
from typing import Annotated

import typer

from rubric_miner.cli.analyze import AsMarkdown, say_result
from rubric_miner.cli.model_options import Models, with_models
from rubric_miner.cli.output import AsJson

_ARMS = (
    "task, written, library, random, task+library, everything, oracle-picked, oracle-written or all. "
    "Repeatable. By default task and task+library."
)


@with_models("judge")
def evaluate(
    pool: Annotated[str, typer.Argument(metavar="POOL", help="Labelled attempts; - is stdin.")],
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
    as_json: AsJson = False,
    markdown: AsMarkdown = False,
    *,
    models: Models,
) -> None:
    """Find out whether a library helps a judge to tell right patches from wrong ones."""
    from rubric_miner import measure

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
