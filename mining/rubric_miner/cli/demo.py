"""`rubric-miner demo`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from rubric_miner.cli.mine import say_funnel
from rubric_miner.cli.output import AsJson, note, say, say_json, say_table


def demo(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]")] = Path("rubric-miner-demo"),
    as_json: AsJson = False,
) -> None:
    """Mine the example pool from recorded answers, with no key."""
    from rubric_miner.mine import demo as example
    from rubric_miner.pool import load_pool

    note("The pipeline is real, but its model-written answers are recorded: no model is called.")
    library = example.demo(folder)
    pool = folder / example.POOL
    # A probe, so that no lesson was mined from its task.
    wrong_probe = next(probe.id for probe in library.probes if not probe.resolved)
    attempt = next(attempt for attempt in load_pool(pool) if attempt.id == wrong_probe)
    hits = library.retrieve(attempt.problem_statement, attempt.model_patch, k=3)
    if as_json:
        funnel = library.manifest.funnel
        say_json({"path": library.path, "funnel": funnel, "attempt": attempt.id, "hits": hits})
        return
    say_funnel(library)
    say(f'\nThe top lessons for a patch on "{attempt.problem_statement.splitlines()[0]}":')
    say_table(["score", "lesson"], [(f"{hit.score:.2f}", hit.lesson.title) for hit in hits])
    say("\nTo see every lesson:")
    say(f"  rubric-miner browse {shlex.quote(str(folder / example.LIBRARIES / library.version))}")
    say("For a live run, set OPENAI_API_KEY or ANTHROPIC_API_KEY, then:")
    say(f"  rubric-miner mine {shlex.quote(str(pool))} --name live --probe-count {example.PROBES}")
