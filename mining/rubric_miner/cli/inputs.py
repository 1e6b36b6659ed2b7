"""The options with which a command takes one task and patch, or many."""

from typing import TYPE_CHECKING, Annotated

import typer

from rubric_miner.records.errors import InputError

if TYPE_CHECKING:
    from rubric_miner.records.attempts import Attempt

Task = Annotated[str | None, typer.Option(metavar="FILE", help="The task's text; - is stdin.")]
Patch = Annotated[str | None, typer.Option(metavar="FILE", help="Its diff; - is stdin.")]
Attempts = Annotated[str | None, typer.Option(metavar="FILE", help="Many tasks and patches.")]


def read_attempts(
    task: str | None, patch: str | None, attempts: str | None, *, needs_patch: bool = False
) -> "list[Attempt]":
    if attempts and not task and not patch:
        from rubric_miner.pool import load_attempts

        return load_attempts(attempts)
    if attempts or not task or (needs_patch and not patch):
        raise InputError("Give either --task FILE and --patch FILE, or --attempts FILE.")
    if task == patch == "-":
        raise InputError("Only one of --task and --patch can be stdin.")
    from rubric_miner.records.attempts import Attempt
    from rubric_miner.records.files import read_text

    # A diff may touch a file in any encoding, and a few unreadable bytes do not change what it is about.
    text, diff = read_text(task, "replace"), read_text(patch, "replace") if patch else ""
    if not text.strip():
        raise InputError(f"The task in {task} is empty. Put the issue's text there.")
    return [Attempt(id=patch or task, instance_id="", problem_statement=text, model_patch=diff)]
