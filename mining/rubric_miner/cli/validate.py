"""`rubric-miner validate`."""

from typing import Annotated

import typer

from rubric_miner.cli.library import Ref
from rubric_miner.cli.mine import Chunk, Floor
from rubric_miner.cli.model_options import Models, with_models
from rubric_miner.cli.output import AsJson, note, say, say_json, say_table, share
from rubric_miner.cli.pool import Holdouts


@with_models("judge")
def validate(
    ref: Ref,
    probes: Annotated[str, typer.Option(metavar="FILE", help="A probe set, from `probes build`.")],
    judge: Annotated[str | None, typer.Option(metavar="MODEL")] = None,
    flags: Annotated[bool, typer.Option("--flags", help="Also count the probes that lessons flag.")] = False,
    publish: Annotated[bool, typer.Option("--publish", help="Write the next version.")] = False,
    floor: Floor = 0.20,
    chunk: Chunk = None,
    holdouts: Holdouts = None,
    as_json: AsJson = False,
    *,
    models: Models,
) -> None:
    """Measure how often a library's lessons apply to fresh probes."""
    from rubric_miner import mine as mining
    from rubric_miner.judge import DEFAULT_CHUNK
    from rubric_miner.pool import DEFAULT_HOLDOUTS

    found = mining.validate(
        ref,
        probes,
        models.get("judge", judge),
        flags=flags,
        publish=publish,
        floor=floor,
        chunk=chunk or DEFAULT_CHUNK,
        holdouts=holdouts or DEFAULT_HOLDOUTS,
    )
    if found.probes_seen_before:
        note(f"{found.probes_seen_before} probes share a task with earlier ones: expect optimism.")
    if as_json:
        say_json(found)
        return
    say_table(
        ["id", "before", "applicability", ""],
        [
            (each.id, share(each.before), each.applicability, "" if each.reaches_floor else "under the floor")
            for each in found.lessons
        ],
    )
    say(
        f"\nMean applicability of {found.library} on {found.probes} probes: {share(found.mean_applicability)}"
    )
    if flags:
        say(f"Wrong probes flagged: {found.wrong_flagged}\nRight probes flagged: {found.right_flagged}")
    if found.published:
        say(f"Published {found.published}.")
    else:
        say("--publish writes these figures as the next version, without the lessons under the floor.")
