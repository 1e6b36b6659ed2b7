"""`rubric-miner retrieve`."""

from typing import Annotated, Literal

import typer

from rubric_miner.cli.inputs import Attempts, Patch, Task, read_attempts
from rubric_miner.cli.library import Categories, Ref
from rubric_miner.cli.output import AsJson, say, say_json, say_table


def retrieve(
    ref: Ref,
    task: Task = None,
    patch: Patch = None,
    attempts: Attempts = None,
    k: Annotated[int, typer.Option("-k", min=1, help="How many lessons.")] = 12,
    categories: Categories = None,
    mode: Annotated[
        Literal["probes", "cosine"], typer.Option(help="Rank by probe results and text, or by text alone.")
    ] = "probes",
    form: Annotated[
        Literal["table", "prompt"], typer.Option("--format", help="`prompt` is text for your own judge.")
    ] = "table",
    embedder: Annotated[str | None, typer.Option(help="Where the library's model is, if it moved.")] = None,
    as_json: AsJson = False,
) -> None:
    """Find the lessons that apply to a task and its patch."""
    from rubric_miner.library import Library, as_prompt

    library = Library.load(ref, embedder=embedder)
    cases = read_attempts(task, patch, attempts)
    pairs = [(case.problem_statement, case.model_patch) for case in cases]
    results = library.retrieve_many(pairs, k, categories=categories or (), mode=mode)
    for case, hits in zip(cases, results, strict=True):
        if as_json:
            rows = [hit.as_row() for hit in hits]
            result = {"id": case.id, "library": library.version, "checksum": library.checksum, "hits": rows}
            say_json(result | ({"prompt": as_prompt(hits)} if form == "prompt" else {}))
            continue
        if attempts:
            say(f"\n# {case.id}")
        if form == "prompt":
            say(as_prompt(hits))
        else:
            table = ([f"{hit.score:.2f}", hit.lesson.id, hit.lesson.title, hit.why] for hit in hits)
            say_table(["score", "id", "title", "why"], table)
