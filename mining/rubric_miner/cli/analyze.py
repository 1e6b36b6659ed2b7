"""`rubric-miner analyze`."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated

import typer

from rubric_miner.cli.inputs import Attempts, Task
from rubric_miner.cli.judge_options import (
    ChecksFile,
    Patches,
    Probabilities,
    Repo,
    ScorecardFile,
    Texts,
    make_judge,
    read_cases,
)
from rubric_miner.cli.model_options import Judges, Models, with_models
from rubric_miner.cli.output import AsJson, say, say_json, say_table

if TYPE_CHECKING:
    from rubric_miner.measure.tables import Block

AsMarkdown = Annotated[bool, typer.Option("--markdown", help="Print Markdown.")]
Logs = Annotated[list[str], typer.Argument(metavar="LOG...", help="Verdict logs; - is stdin.")]
Labels = Annotated[
    list[str] | None, typer.Option(metavar="PATH", help="A harness report or a pool, once for each log.")
]

app = typer.Typer(help="Diagnose verdicts, lessons, runs, cost and judges.", no_args_is_help=True)


@app.command()
def verdicts(
    logs: Logs, labels: Labels = None, as_json: AsJson = False, markdown: AsMarkdown = False
) -> None:
    """Is the judge handing out 1.00s, is it right, and does the agent listen?"""
    from rubric_miner.measure import diagnose_verdicts, diagnosis_tables

    result = diagnose_verdicts(logs, labels or ())
    say_result(result, diagnosis_tables(result), as_json, markdown)


@app.command()
def precision(
    logs: Logs, labels: Labels = None, as_json: AsJson = False, markdown: AsMarkdown = False
) -> None:
    """Which categories and lessons flag patches that really fail?"""
    from rubric_miner.measure import precision_tables, rubric_precision

    result = rubric_precision(logs, labels or ())
    say_result(result, precision_tables(result), as_json, markdown)


@app.command()
def runs(
    sources: Annotated[
        list[str],
        typer.Argument(metavar="RUN...", help="Harness reports or verdict logs; - is a log on stdin."),
    ],
    labels: Labels = None,
    floor: Annotated[str | None, typer.Option(metavar="NAME", help="By default the first run.")] = None,
    total: Annotated[int | None, typer.Option(min=1, help="All tasks, if reports omit failures.")] = None,
    groups: Annotated[
        list[str] | None,
        typer.Option("--group", metavar="PATTERN", help="Sum up the runs so named, as 'seed-*'. Repeatable."),
    ] = None,
    as_json: AsJson = False,
    markdown: AsMarkdown = False,
) -> None:
    """Compare agent runs with a floor, on the tasks that they share."""
    from rubric_miner.measure import compare_runs, comparison_tables

    result = compare_runs(sources, labels or (), floor=floor, total=total, groups=groups or ())
    say_result(result, comparison_tables(result), as_json, markdown)


@app.command()
def cost(
    libraries: Annotated[
        list[str] | None, typer.Argument(metavar="[LIBRARY]...", help="By default all.")
    ] = None,
    as_json: AsJson = False,
    markdown: AsMarkdown = False,
) -> None:
    """Each curator's yield, applicability and dollars for a kept lesson."""
    from rubric_miner.measure import cost_tables, curator_costs

    result = curator_costs(libraries or ())
    say_result(result, cost_tables(result), as_json, markdown)


@app.command()
@with_models("judge")
def consistency(
    task: Task = None,
    patches: Patches = None,
    attempts: Attempts = None,
    judges: Judges = None,
    repeats: Annotated[int, typer.Option(min=1, help="Verdicts on each case from each judge.")] = 3,
    library: Annotated[str | None, typer.Option("--library", metavar="LIBRARY")] = None,
    scorecard: ScorecardFile = None,
    texts: Texts = None,
    checks: ChecksFile = None,
    probabilities: Probabilities = None,
    repo: Repo = None,
    as_json: AsJson = False,
    markdown: AsMarkdown = False,
    *,
    models: Models,
) -> None:
    """Does a judge say the same thing twice, and the same as other judges?"""
    from rubric_miner import measure

    judge = make_judge(models, judges, scorecard, checks, probabilities, library=library, repo=repo)
    result = measure.consistency(judge, read_cases(judge, task, patches, attempts, texts), repeats)
    say_result(result, measure.consistency_tables(result), as_json, markdown)


def say_result(result: object, blocks: "Iterable[Block]", as_json: bool, markdown: bool) -> None:
    from rubric_miner.measure.tables import Command, Table, as_markdown

    if as_json:
        say_json(result)
    elif markdown:
        say(as_markdown(blocks))
    else:
        for place, block in enumerate(blocks):
            if place:
                say()
            if isinstance(block, Table):
                say(block.title)
                say_table(block.headers, block.rows)
            else:
                say(block.text if isinstance(block, Command) else block)
