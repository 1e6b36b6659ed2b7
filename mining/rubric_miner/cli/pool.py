"""`rubric-miner pool`: import, describe and split pools."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from rubric_miner.cli.output import AsJson, say, say_json, say_table
from rubric_miner.records.errors import InputError

app = typer.Typer(help="Import, describe and split pools of labelled attempts.", no_args_is_help=True)

Pool = Annotated[str, typer.Argument(metavar="POOL", help="A file, a run folder, a Hub data set, or -.")]
Output = Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The JSON Lines file to write.")]
Seed = Annotated[int, typer.Option(help="The same seed makes the same choice.")]
Holdouts = Annotated[
    list[str] | None,
    typer.Option(
        "--holdout",
        metavar="NAME",
        help="Keep this out of mining and probes: a benchmark, a file of ids, a pool, a repository or none. "
        "Repeatable; replaces the default, swe-bench-verified and swe-bench-lite.",
    ),
]

_REPOSITORIES_SHOWN = 10


@app.command("import")
def import_(
    sources: Annotated[
        list[str],
        typer.Argument(metavar="SOURCE...", help="Files, run folders, Hub data sets (NAME:SPLIT), or -."),
    ],
    output: Output,
    labels: Annotated[
        list[str] | None,
        typer.Option(metavar="PATH", help="A report, a folder of them or a table. Repeatable."),
    ] = None,
    tasks: Annotated[
        list[str] | None, typer.Option(metavar="SOURCE", help="Task texts and accepted patches. Repeatable.")
    ] = None,
    mapped: Annotated[
        list[str] | None,
        typer.Option("--map", metavar="FIELD=COLUMN", help="Your table's name for a field. Repeatable."),
    ] = None,
    skip_bad: Annotated[bool, typer.Option("--skip-bad", help="List bad rows and go on.")] = False,
    keep_unlabelled: Annotated[
        bool,
        typer.Option("--keep-unlabelled", help="Keep attempts that were never evaluated, to judge them."),
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Join predictions, outcomes and task texts into a pool."""
    from rubric_miner.pool import import_pool

    imported = import_pool(
        sources,
        output,
        labels=labels or (),
        tasks=tasks or (),
        columns=_columns(mapped or []),
        skip_bad=skip_bad,
        keep_unlabelled=keep_unlabelled,
    )
    if as_json:
        say_json(imported)
        return
    say(f"Wrote {imported.kept:,} attempts to {output}.")
    _say_left_out(imported.left_out | ({"bad row": len(imported.bad_rows)} if imported.bad_rows else {}))


@app.command()
def stats(pool: Pool, holdouts: Holdouts = None, as_json: AsJson = False) -> None:
    """Show what a pool holds, and what mining would use."""
    from rubric_miner.pool import DEFAULT_HOLDOUTS, pool_stats

    found = pool_stats(pool, holdouts or DEFAULT_HOLDOUTS)
    if as_json:
        say_json(found)
        return
    say(f"Attempts   {found.attempts:,}: {found.resolved:,} resolved, {found.unresolved:,} unresolved")
    say(f"Tasks      {found.tasks:,}: {found.paired_tasks:,} with both a right and a wrong patch")
    for name, sizes in (("Task text", found.task_sizes), ("Patch", found.patch_sizes)):
        say(f"{name:<11}median {sizes.median:,} characters, largest {sizes.largest:,}")
    say(f"Held out   {found.held_out:,} attempts ({', '.join(found.holdouts)})")
    say(
        f"Mining     {found.probes:,} probes and {found.failures_to_mine:,} failures, "
        f"{found.failures_with_a_correct_patch:,} of them with a correct patch to compare"
    )
    say()
    repositories = [(name or "(unknown)", count) for name, count in found.repositories.items()]
    if rest := repositories[_REPOSITORIES_SHOWN:]:
        repositories[_REPOSITORIES_SHOWN:] = [(f"{len(rest):,} more", sum(count for _, count in rest))]
    say_table(["repository", "attempts"], repositories)
    _say_left_out(found.left_out)


@app.command()
def split(
    pool: Pool,
    train: Annotated[Path, typer.Option(metavar="FILE", help="Where to write the part to mine.")],
    test: Annotated[Path, typer.Option(metavar="FILE", help="Where to write the part to evaluate on.")],
    by: Annotated[Literal["task", "repo"], typer.Option(help="What the two parts never share.")] = "task",
    test_share: Annotated[float, typer.Option(help="The share of tasks to evaluate on.")] = 0.2,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Cut a pool in two parts that share no task, or no repository."""
    from rubric_miner.pool import load_pool, refuse_overwriting, split_pool, write_pool

    refuse_overwriting([pool], train, test)
    parts = split_pool(load_pool(pool), by=by, test_share=test_share, seed=seed)
    written = {}
    for name, path, part in zip(("train", "test"), (train, test), parts, strict=True):
        write_pool(part, path)
        tasks = len({attempt.instance_id for attempt in part})
        written[name] = {"path": str(path), "attempts": len(part), "tasks": tasks}
    if as_json:
        say_json(written)
    else:
        say_table(
            ["part", "file", "attempts", "tasks"], ([name, *row.values()] for name, row in written.items())
        )


def _columns(mapped: list[str]) -> dict[str, str]:
    columns: dict[str, str] = {}
    for pair in mapped:
        field, _, column = pair.partition("=")
        if not column or field in columns:
            raise InputError(f'Cannot read --map "{pair}". Write FIELD=COLUMN, once for each field.')
        columns[field] = column
    return columns


def _say_left_out(left_out: dict[str, int]) -> None:
    if left_out:
        say()
        say_table(["left out", "rows"], left_out.items())
    if "repeat" in left_out:
        say("A repeat is a patch that was read more than once; one copy of it is kept.")
