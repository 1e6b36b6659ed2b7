"""`rubric-miner agent`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from rubric_miner.cli.inputs import Task
from rubric_miner.cli.model_options import Judges, Models, with_models
from rubric_miner.cli.output import AsJson, note, say_json, say_table
from rubric_miner.records.errors import InputError
from rubric_miner.stats import dollars


@with_models("agent", "judge")
def agent(
    model: Annotated[str, typer.Option("--agent", metavar="MODEL", help="The model that writes the patch.")],
    output: Annotated[Path, typer.Option("-o", "--output", metavar="DIR", help="The same folder resumes.")],
    task: Task = None,
    instances: Annotated[str | None, typer.Option(metavar="FILE", help="SWE-bench-style tasks.")] = None,
    repo: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A git repository, or a folder of clones, to copy.")
    ] = None,
    docker: Annotated[bool, typer.Option("--docker", help="Work in each instance's image.")] = False,
    arm: Annotated[
        Literal["judge", "noexec", "interpreter"],
        typer.Option(help="What running code gives: a verdict, nothing, or its real output."),
    ] = "judge",
    judges: Judges = None,
    library: Annotated[str | None, typer.Option("--library", metavar="LIBRARY")] = None,
    k: Annotated[int, typer.Option("-k", min=0, help="How many of its lessons.")] = 12,
    written_criteria: Annotated[bool, typer.Option(help="Write three criteria from the task.")] = True,
    evidence: Annotated[bool, typer.Option("--evidence", help="A violation needs a real quote.")] = False,
    channel: Annotated[
        Literal["titles", "check", "location"], typer.Option(help="What a verdict tells the agent.")
    ] = "titles",
    steps: Annotated[int, typer.Option(min=1, help="The most replies in an episode.")] = 100,
    as_json: AsJson = False,
    *,
    models: Models,
) -> None:
    """Run mini-swe-agent with a judge in place of running code.

    This is an experimental control, not a sandbox: without --docker, the agent's commands run as you.
    """
    from rubric_miner.integrations import Instance, read_instances, run_agent
    from rubric_miner.judge import Judge
    from rubric_miner.records.files import read_text

    if bool(task) == bool(instances):
        raise InputError("Give either --task FILE or --instances FILE.")
    if task and docker:
        raise InputError("--docker needs --instances, whose rows name the images.")
    if arm != "judge" and (judges or library):
        raise InputError(f"The {arm} arm has no judge. Leave out --judge and --library.")
    if task and not (text := read_text(task, "replace")).strip():
        raise InputError(f"The task in {task} is empty.")
    tasks = read_instances(instances) if instances else [Instance(instance_id="task", problem_statement=text)]
    models.workspace.progress = False
    policy, judge = models.get("agent", model), None
    if arm == "judge":
        panel = models.panel("judge", judges)
        judge = Judge(panel, library=library, k=k, written_criteria=written_criteria, evidence=evidence)
    episodes = run_agent(
        tasks,
        policy,
        output,
        repo=repo,
        docker=docker,
        arm=arm,
        judge=judge,
        channel=channel,
        steps=steps,
        workers=policy.concurrency,
    )
    if as_json:
        for episode in episodes:
            say_json(episode.model_dump(exclude={"log"}) | {"verdicts": len(episode.log) - 1})
    else:
        rows = (
            (
                each.instance_id,
                each.exit_status,
                last.agent_calls,
                len(each.log) - 1,
                dollars(last.agent_cost),
            )
            for each in episodes
            for last in each.log[-1:]
        )
        say_table(("instance", "ending", "steps", "verdicts", "agent cost"), rows)
    note(f"The patches are in {output / 'preds.json'}, and the verdict log is {output / 'verdicts.jsonl'}.")
