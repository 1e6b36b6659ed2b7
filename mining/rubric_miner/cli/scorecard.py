"""`rubric-miner scorecard`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rubric_miner.cli.model_options import Models, with_models
from rubric_miner.cli.output import AsJson, note, say, say_json
from rubric_miner.records.errors import InputError, RubricMinerError

if TYPE_CHECKING:
    from rubric_miner.scorecard import Problem

File = Annotated[str, typer.Argument(metavar="FILE", help="A scorecard; - is stdin.")]

app = typer.Typer(help="Write, lint and export scorecards.", no_args_is_help=True)


@app.command()
@with_models("curator")
def write(
    repo: Annotated[Path, typer.Option(exists=True, file_okay=False, help="The code to explore.")],
    task: Annotated[str, typer.Option(metavar="FILE", help="The task's text; - is stdin.")],
    curator: Annotated[str | None, typer.Option("--curator", metavar="MODEL")] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", dir_okay=False, help="A new file. By default stdout.")
    ] = None,
    rounds: Annotated[int, typer.Option(min=1, max=20, help="At most so many rounds of exploring.")] = 3,
    as_json: AsJson = False,
    *,
    models: Models,
) -> None:
    """Explore a repository, and write a scorecard for the architectural fit of patches for a task."""
    from rubric_miner.records.files import read_text, replacing
    from rubric_miner.scorecard import lint_source, write_scorecard
    from rubric_miner.scorecard.source import Source

    if output and output.exists():
        raise InputError(f"{output} exists, and may hold your edits. Name another file, or delete it.")
    text = write_scorecard(repo, read_text(task, "replace"), models.get("curator", curator), rounds=rounds)
    source = Source.parse(text, str(output or "scorecard"))
    problems = lint_source(source)
    if output:
        with replacing(output) as file:
            file.write(text)
    if as_json:
        say_json({"path": output, "scorecard": source.card, "problems": problems})
        return
    say(f"Wrote {len(source.card.criteria)} axes to {output}." if output else text.rstrip())
    for problem in problems:
        note(_pointed(source.name, problem))


@app.command()
def lint(
    files: Annotated[list[str], typer.Argument(metavar="FILE...", help="Scorecards; - is stdin.")],
    as_json: AsJson = False,
) -> None:
    """Find wording that a judge cannot grade the same way twice. Exits 1 if there is any."""
    from rubric_miner.scorecard import lint_scorecard

    found = [(file, problem) for file in files for problem in lint_scorecard(file)]
    for file, problem in found:
        if as_json:
            say_json({"file": file, **vars(problem)})
        else:
            say(_pointed(file, problem))
    if found:
        raise RubricMinerError(f"{len(found)} problem(s) to reword.")
    note("No problems.")


@app.command()
def export(file: File, as_json: AsJson = False) -> None:
    """Print a scorecard as short guidance for the agent that does the work."""
    from rubric_miner.scorecard import guidance

    if as_json:
        say_json({"guidance": guidance(file)})
    else:
        say(guidance(file))


def _pointed(file: str, problem: "Problem") -> str:
    return f"{file}:{problem.line}: {problem.rule}: {problem.criterion}: {problem.message}"
