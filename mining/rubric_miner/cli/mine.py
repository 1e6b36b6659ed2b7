"""`rubric-miner mine`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from rubric_miner.cli.model_options import Models, with_models
from rubric_miner.cli.output import AsJson, say, say_json, say_table, share
from rubric_miner.cli.pool import Holdouts, Pool, Seed
from rubric_miner.stats import dollars, rate

if TYPE_CHECKING:
    from rubric_miner.library import Library

Chunk = Annotated[int | None, typer.Option(min=1, help="Lessons in one probing call.  [default: 48]")]
Floor = Annotated[float, typer.Option(min=0, max=1, help="The least applicability that keeps a lesson.")]


@with_models("curator", "judge")
def mine(
    pool: Pool,
    name: Annotated[str, typer.Option(help="The library's name; NAME-vN is published.")],
    curator: Annotated[list[str] | None, typer.Option(metavar="MODEL", help="Repeatable.")] = None,
    judge: Annotated[str | None, typer.Option(metavar="MODEL", help="Default: the first curator.")] = None,
    probes: Annotated[str | None, typer.Option(metavar="FILE", help="Default: drawn from the pool.")] = None,
    probe_count: Annotated[int, typer.Option(min=2, help="How many probes to draw.")] = 60,
    limit: Annotated[int | None, typer.Option(min=1, help="Mine at most this many failures.")] = None,
    closest: Annotated[bool, typer.Option("--closest", help="Take the near misses first.")] = False,
    holdouts: Holdouts = None,
    seed: Seed = 0,
    parent: Annotated[str | None, typer.Option("--from", metavar="LIBRARY", help="Grow this one.")] = None,
    categories: Annotated[Path | None, typer.Option(metavar="FILE", help="Lines of `name: meaning`.")] = None,
    floor: Floor = 0.20,
    chunk: Chunk = None,
    lint: Annotated[bool, typer.Option(help="Rewrite or drop lessons tied to their source.")] = True,
    broaden: Annotated[bool, typer.Option(help="Broaden narrow lessons, and check coverage.")] = True,
    merge: Annotated[bool, typer.Option(help="Have the curator merge repeats; needs --broaden.")] = True,
    threshold: Annotated[float, typer.Option(min=0, max=1, help="The cosine of a duplicate.")] = 0.90,
    dedup_model: Annotated[str | None, typer.Option(help="The embedder for dedup.")] = None,
    embedder: Annotated[str | None, typer.Option(help="The embedder for retrieval.")] = None,
    note: Annotated[str, typer.Option(help="Text for the manifest.")] = "",
    as_json: AsJson = False,
    *,
    models: Models,
) -> None:
    """Turn a pool's failed patches into a library's next version."""
    from rubric_miner import mine as mining
    from rubric_miner.library import Library

    curators = models.panel("curator", curator)
    given: dict[str, Any] = {
        "holdouts": holdouts and tuple(holdouts),
        "categories": categories and mining.read_categories(categories),
        "chunk": chunk,
        "dedup_model": dedup_model,
    }
    library = mining.mine(
        pool,
        name,
        curators,
        judge=models.get("judge", judge) if judge else models.as_judge(curators[0]),
        probes=probes,
        parent=Library.load(parent) if parent else None,
        note=note,
        probe_count=probe_count,
        limit=limit,
        closest=closest,
        seed=seed,
        floor=floor,
        lint=lint,
        broaden=broaden,
        merge=merge,
        threshold=threshold,
        embedder=embedder,
        **{setting: value for setting, value in given.items() if value is not None},
    )
    if as_json:
        say_json({"version": library.version, "path": library.path, "funnel": library.manifest.funnel})
        return
    say_funnel(library)
    say("\nApplicability on the probes that chose the lessons is optimistic. Measure it on fresh ones:")
    say(f"  rubric-miner probes build OTHER_POOL -o fresh.jsonl --exclude {library.version}")
    say(f"  rubric-miner validate {library.version} --probes fresh.jsonl --judge MODEL")


def say_funnel(library: "Library") -> None:
    funnel = library.manifest.funnel
    say(
        f"Published {library.version}: {len(library.lessons)} lessons, tried on {len(library.probes)} probes."
    )
    if not funnel:
        return
    say()
    stages = [("curate", funnel.failures * len(funnel.curators), funnel.drafts)]
    stages += [(stage.name, stage.entered, stage.left) for stage in funnel.stages]
    say_table(["stage", "in", "out", "fewer"], [(*stage, stage[1] - stage[2]) for stage in stages])
    say()
    if funnel.covered is not None and funnel.flagged_only:
        say(f"Failures flagged: {rate(funnel.covered + funnel.flagged_only, funnel.failures)}")
        say(
            f"Of these, {funnel.covered} are covered, and {funnel.flagged_only} have no accepted patch to "
            "check against. `pool import --tasks` adds such patches."
        )
    elif funnel.covered is not None:
        say(f"Failures covered: {rate(funnel.covered, funnel.failures)}")
    say_table(
        ["curator", "failures", "drafts", "drafts' applicability", "kept", "cost", "per kept lesson"],
        [
            (
                each.curator,
                each.failures,
                each.drafts,
                share(each.draft_applicability),
                each.kept,
                dollars(each.cost),
                dollars(each.cost_per_kept),
            )
            for each in funnel.curators
        ],
    )
    say(f"Cost of probing and coverage checks: {dollars(funnel.judge_cost)}")
