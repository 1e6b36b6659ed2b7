"""A model looks round a repository, in a few rounds of read-only steps."""

import posixpath
from collections.abc import Iterable
from typing import Any, Literal

from rubric_miner.models import Failure, Model, Reply, Request, ask
from rubric_miner.models.request import R
from rubric_miner.prompts import compose
from rubric_miner.records.errors import RubricMinerError
from rubric_miner.scorecard.repository import Repository

MOST_STEPS = 20
PAGE_LINES = 400
# Limits in characters.
_LINE_LIMIT = 240
_STEP_LIMIT = 20_000
_TOTAL_LIMIT = 200_000


class Step(Reply):
    action: Literal["list", "read", "search"]
    path: str
    text: str
    start: int

    def __str__(self) -> str:
        detail = {"list": "", "read": f" from line {self.start}", "search": f" for {self.text!r}"}
        return f"{self.action} {self.path or '.'}{detail[self.action]}"[:_LINE_LIMIT]


class Plan(Reply):
    notes: str
    steps: list[Step]


def explore(repository: Repository, task: str, model: Model, rounds: int) -> dict[str, str]:
    """What each step showed, by step."""
    first = Step(action="list", path="", text="", start=1)
    seen = {str(first): take(first, repository)}
    for number in range(1, rounds + 1):
        limits: dict[str, Any] = {"rounds": rounds, "most_steps": MOST_STEPS, "page_lines": PAGE_LINES}
        request = compose(model, "explore", Plan, task=task, seen=seen.values(), round=number, **limits)
        plan = answered(request, f"Exploring, round {number}")
        steps = [step for step in plan.steps if str(step) not in seen][:MOST_STEPS]
        for step in steps:
            if sum(map(len, seen.values())) + _STEP_LIMIT > _TOTAL_LIMIT:
                return seen
            seen[str(step)] = take(step, repository)
        if not steps:
            break
    return seen


def take(step: Step, repository: Repository) -> str:
    files = repository.under(step.path)
    lines: Iterable[str]
    if not files:
        lines = ["There is nothing to see at that path."]
    elif step.action == "search":
        hits = repository.search(step.text, step.path)
        lines = (f"{file}:{number}: {line.strip()}" for file, number, line in hits)
    elif step.action == "read" and files == [posixpath.normpath(step.path)]:
        lines = (f"{n} {line}" for n, line in enumerate(repository.lines(files[0]), 1) if n >= step.start)
    else:
        shallow_first = sorted(files, key=lambda file: file.count("/"))
        lines = (f"{file} ({len(repository.lines(file))})" for file in shallow_first)
    return f"{step}\n{page(lines) or 'No lines.'}"


def page(lines: Iterable[str], limit: int = _STEP_LIMIT) -> str:
    """As many lines as fit, and a word when there are more."""
    kept: list[str] = []
    for line in lines:
        limit -= len(line[:_LINE_LIMIT]) + 1
        if limit < 0 or len(kept) == PAGE_LINES:
            return "\n".join([*kept, "(There is more.)"])
        kept.append(line[:_LINE_LIMIT])
    return "\n".join(kept)


def answered(request: Request[R], label: str) -> R:
    (outcome,) = ask([request], label)
    if isinstance(outcome, Failure):
        raise RubricMinerError(f"{label}: {outcome.reason}. No scorecard was written.")
    return outcome.reply
