"""`rubric-miner judge`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from rubric_miner.cli.inputs import Attempts, Patch, Task, read_attempts
from rubric_miner.cli.model_options import Models, with_models
from rubric_miner.cli.output import AsJson, say, say_json
from rubric_miner.records.errors import RubricMinerError

if TYPE_CHECKING:
    from rubric_miner.records.verdicts import Verdict


@with_models("judge")
def judge(
    task: Task = None,
    patch: Patch = None,
    attempts: Attempts = None,
    judges: Annotated[list[str] | None, typer.Option("--judge", metavar="MODEL", help="Repeatable.")] = None,
    library: Annotated[str | None, typer.Option("--library", metavar="LIBRARY")] = None,
    k: Annotated[int, typer.Option("-k", min=0, help="How many of its lessons.")] = 12,
    task_criterion: Annotated[bool, typer.Option(help="Ask whether the patch resolves the task.")] = True,
    written_criteria: Annotated[bool, typer.Option(help="Write three criteria from the task.")] = True,
    binary: Annotated[bool, typer.Option("--binary", help="One call for each criterion.")] = False,
    samples: Annotated[int, typer.Option(min=1, help="Verdicts to average from each judge.")] = 1,
    evidence: Annotated[bool, typer.Option("--evidence", help="A violation needs a real quote.")] = False,
    examples: Annotated[str | None, typer.Option(metavar="POOL", help="Labelled examples to show.")] = None,
    repo: Annotated[Path | None, typer.Option(exists=True, file_okay=False, help="For locations.")] = None,
    rank: Annotated[
        bool, typer.Option("--rank", help="Best first for each task, on shared criteria.")
    ] = False,
    channel: Annotated[
        Literal["titles", "check", "location"] | None, typer.Option(help="Print only what an agent may see.")
    ] = None,
    as_json: AsJson = False,
    *,
    models: Models,
) -> None:
    """Grade patches on their task, on criteria written from it, and on a library's lessons."""
    from rubric_miner.judge import Judge, examples_from

    rows = read_attempts(task, patch, attempts, needs_patch=True)
    grader = Judge(
        [models.get("judge", spec) for spec in judges or [None]],
        library=library,
        k=k,
        task_criterion=task_criterion,
        written_criteria=written_criteria,
        binary=binary,
        samples=samples,
        evidence=evidence,
        examples=examples_from(examples) if examples else (),
        repo=repo,
    )
    verdicts = grader.rank_all(rows) if rank else grader.grade_all(rows)
    for verdict in verdicts:
        if as_json:
            say_json({"id": verdict.id, "feedback": verdict.feedback(channel)} if channel else verdict)
        elif channel:
            say(f"# {verdict.id}\n" * bool(attempts) + verdict.feedback(channel))
        else:
            _say_verdict(verdict, every_finding=not attempts)
    if unscored := [verdict for verdict in verdicts if verdict.error]:
        raise RubricMinerError(
            f"{len(unscored)} of {len(verdicts)} verdicts are unscored: {unscored[0].error}"
        )


def _say_verdict(verdict: "Verdict", every_finding: bool) -> None:
    if verdict.error:
        say(f"{verdict.id}: unscored: {verdict.error}")
        return
    split = (
        "" if verdict.disagreement is None else f", judges split on {verdict.disagreement:.0%} of criteria"
    )
    say(f"{verdict.id}: score {verdict.score:.2f}, reward {verdict.reward:.2f}{split}")
    for finding in verdict.findings:
        if every_finding or finding.flagged:
            say(f"  {finding.status:<14}  risk {finding.risk:.2f}  {finding.title}")
        if finding.flagged:
            for detail in filter(None, (finding.reason, finding.evidence, finding.location)):
                say(f"{'':<29}{detail}")
    if left_out := {part for finding in verdict.findings for part in finding.left_out}:
        say(f"  Not shown to the judge: {'; '.join(sorted(left_out))}")
