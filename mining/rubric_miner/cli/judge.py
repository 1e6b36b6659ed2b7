"""`rubric-miner judge`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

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
from rubric_miner.cli.output import AsJson, note, say, say_json
from rubric_miner.records.errors import RubricMinerError

if TYPE_CHECKING:
    from rubric_miner.records.findings import Finding
    from rubric_miner.records.verdicts import Verdict
    from rubric_miner.scorecard import Graded


@with_models("judge")
def judge(
    task: Task = None,
    patches: Patches = None,
    attempts: Attempts = None,
    judges: Judges = None,
    library: Annotated[str | None, typer.Option("--library", metavar="LIBRARY")] = None,
    k: Annotated[int, typer.Option("-k", min=0, help="How many of its lessons.")] = 12,
    task_criterion: Annotated[
        bool | None,
        typer.Option(help="Ask whether the patch resolves the task. On, except with a scorecard."),
    ] = None,
    written_criteria: Annotated[bool, typer.Option(help="Also write three criteria from the task.")] = False,
    scorecard: ScorecardFile = None,
    texts: Texts = None,
    checks: ChecksFile = None,
    probabilities: Probabilities = None,
    referrals: Annotated[
        Path, typer.Option(metavar="FILE", dir_okay=False, help="Where cases that need a person go.")
    ] = Path("needs-a-person.jsonl"),
    binary: Annotated[bool, typer.Option("--binary", help="One call for each criterion.")] = False,
    samples: Annotated[int, typer.Option(min=1, help="Verdicts to average from each judge.")] = 1,
    evidence: Annotated[bool, typer.Option("--evidence", help="A violation needs a real quote.")] = False,
    examples: Annotated[str | None, typer.Option(metavar="POOL", help="Labelled examples to show.")] = None,
    repo: Repo = None,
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
    """Grade patches on lessons, or any text on a scorecard."""
    from rubric_miner.judge import examples_from
    from rubric_miner.scorecard import Graded, ScorecardJudge, refer

    grader = make_judge(
        models,
        judges,
        scorecard,
        checks,
        probabilities,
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
    cases = read_cases(grader, task, patches, attempts, texts)
    verdicts = grader.rank_cases(cases) if rank else grader.grade_cases(cases)
    for verdict in verdicts:
        if as_json:
            say_json({"id": verdict.id, "feedback": verdict.feedback(channel)} if channel else verdict)
        elif channel:
            say(f"# {verdict.id}\n" * bool(attempts or cases[1:]) + verdict.feedback(channel))
        else:
            _say_verdict(verdict, every_finding=not attempts)
    graded = [verdict for verdict in verdicts if isinstance(verdict, Graded)]
    if isinstance(grader, ScorecardJudge) and (waiting := refer(grader, cases, graded, referrals)):
        note(f"{waiting} grade(s) need a person. Fill in `label` in {referrals}, then `evaluate` that file.")
    if unscored := [verdict for verdict in verdicts if verdict.error]:
        # The reason may quote the judge.
        reason = "." if channel else f": {unscored[0].error}"
        raise RubricMinerError(f"{len(unscored)} of {len(verdicts)} verdicts are unscored{reason}")


def _say_verdict(verdict: "Verdict", every_finding: bool) -> None:
    from rubric_miner.scorecard import Graded

    if verdict.error:
        say(f"{verdict.id}: unscored: {verdict.error}")
        return
    numbers = f"score {verdict.score:.2f}, reward {verdict.reward:.2f}"
    if isinstance(verdict, Graded):
        line = "" if verdict.pass_score is None else f" (pass at {verdict.pass_score:.2f})"
        numbers = f"{verdict.outcome}, score {verdict.score:.2f}{line}"
    split = (
        "" if verdict.disagreement is None else f", judges split on {verdict.disagreement:.0%} of criteria"
    )
    say(f"{verdict.id}: {numbers}{split}")
    for finding in verdict.findings:
        if every_finding or finding.flagged or finding.unsure:
            _say_finding(finding)
    if left_out := {part for finding in verdict.findings for part in finding.left_out}:
        say(f"  Not shown to the judge: {'; '.join(sorted(left_out))}")
    if isinstance(verdict, Graded):
        _say_conclusion(verdict)


def _say_finding(finding: "Finding") -> None:
    from rubric_miner.records.findings import Rating
    from rubric_miner.scorecard.review import LEVELS, level_of

    status: str = finding.status
    details = [finding.reason, finding.evidence, finding.location] if finding.flagged else []
    if isinstance(finding, Rating):
        spread = " ".join(f"{probability:.2f}" for probability in finding.levels)
        odds = f"levels {spread} ({finding.method}), confidence {finding.confidence:.2f}"
        details = [odds, finding.reason, finding.removal, *details[1:]]
        status = LEVELS[level_of(finding)] if finding.axis else status
        say(f"  {status:<14}  {finding.expected:.2f} of {len(finding.levels) - 1}  {finding.title}")
    else:
        say(f"  {status:<14}  risk {finding.risk:.2f}  {finding.title}")
    for detail in filter(None, details):
        say(f"{'':<29}{detail}")


def _say_conclusion(verdict: "Graded") -> None:
    if verdict.missed:
        say(f"  Below a hard threshold: {', '.join(verdict.missed)} (weighted {verdict.weighted:.2f})")
    if review := verdict.review:
        uses, files = review.trace.uses, {use.path for use in review.trace.uses}
        say(f"  Fit: {review.fit}, since {review.rule}")
        say(
            f"  Removed: {len(review.trace.removed_lines)} line(s), {len(review.trace.removed)} definition(s)"
        )
        say(f"  Blast radius: {len(uses)} use(s) in {len(files)} file(s), to depth {review.trace.depth}")
        notes = {
            "Baseline": review.trace.baselines,
            "Boundary call": review.boundary_calls,
            "Gap": review.gaps,
        }
        for heading, lines in notes.items():
            for line in lines:
                say(f"  {heading}: {line}")
        say(f"  Scope: {review.scope}")
