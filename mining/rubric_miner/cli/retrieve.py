"""`rubric-miner retrieve`."""

from typing import Annotated, Literal

import typer

from rubric_miner.cli.library import Categories, Ref
from rubric_miner.cli.output import AsJson, say, say_json, say_table
from rubric_miner.records.errors import InputError


def retrieve(
    ref: Ref,
    task: Annotated[str | None, typer.Option(metavar="FILE", help="The task's text; - is stdin.")] = None,
    patch: Annotated[str | None, typer.Option(metavar="FILE", help="Its diff; - is stdin.")] = None,
    attempts: Annotated[str | None, typer.Option(metavar="FILE", help="Many tasks and patches.")] = None,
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
    from rubric_miner.library import Library, as_prompt, lesson_row

    library = Library.load(ref, embedder=embedder)
    cases = _cases(task, patch, attempts)
    results = library.retrieve_many(cases.values(), k, categories=categories or (), mode=mode)
    for id, hits in zip(cases, results, strict=True):
        if as_json:
            rows = [
                lesson_row(hit.lesson, provenance=False) | {"score": hit.score, "why": hit.why}
                for hit in hits
            ]
            result = {"id": id, "library": library.version, "checksum": library.checksum, "hits": rows}
            say_json(result | ({"prompt": as_prompt(hits)} if form == "prompt" else {}))
            continue
        if id is not None:
            say(f"\n# {id}")
        if form == "prompt":
            say(as_prompt(hits))
        else:
            table = ([f"{hit.score:.2f}", hit.lesson.id, hit.lesson.title, hit.why] for hit in hits)
            say_table(["score", "id", "title", "why"], table)


def _cases(task: str | None, patch: str | None, attempts: str | None) -> dict[str | None, tuple[str, str]]:
    if attempts and not task and not patch:
        from rubric_miner.pool import load_attempts

        return {each.id: (each.problem_statement, each.model_patch) for each in load_attempts(attempts)}
    if attempts or not task:
        raise InputError("Give either --task FILE, with --patch FILE if there is one, or --attempts FILE.")
    if task == patch == "-":
        raise InputError("Only one of --task and --patch can be stdin.")
    from rubric_miner.library import read_text

    # A diff may touch a file in any encoding, and a few unreadable bytes do not change what it is about.
    text, diff = read_text(task, "replace"), read_text(patch, "replace") if patch else ""
    if not text.strip():
        raise InputError(f"The task in {task} is empty.")
    return {None: (text, diff)}
