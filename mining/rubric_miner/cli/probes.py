"""`rubric-miner probes`: the right and wrong patches on which lessons are tried."""

from typing import Annotated

import typer

from rubric_miner.cli.output import AsJson, say, say_json
from rubric_miner.cli.pool import Holdouts, Output, Pool, Seed

app = typer.Typer(help="Build the probe sets on which lessons are tried.", no_args_is_help=True)


@app.command()
def build(
    pool: Pool,
    output: Output,
    size: Annotated[int, typer.Option(help="How many probes: half wrong, half right.")] = 60,
    seed: Seed = 0,
    exclude: Annotated[
        list[str] | None,
        typer.Option(metavar="LIBRARY", help="Avoid the tasks that this library was mined from. Repeatable."),
    ] = None,
    holdouts: Holdouts = None,
    as_json: AsJson = False,
) -> None:
    """Choose wrong and right patches, each from a different task, across repositories."""
    from rubric_miner.library import Library
    from rubric_miner.pool import (
        DEFAULT_HOLDOUTS,
        build_probes,
        hold_out,
        load_pool,
        refuse_overwriting,
        write_pool,
    )

    refuse_overwriting([pool], output)
    mined = {task for library in exclude or () for task in Library.load(library).source_tasks}
    attempts = hold_out(load_pool(pool), holdouts or DEFAULT_HOLDOUTS)
    probes = build_probes(attempts, size=size, seed=seed, exclude=mined)
    write_pool(probes, output)
    repositories = len({probe.repo for probe in probes})
    if as_json:
        say_json({"path": str(output), "probes": len(probes), "repositories": repositories})
    else:
        say(f"Wrote {len(probes)} probes to {output}: half wrong, half right; repositories: {repositories}.")
