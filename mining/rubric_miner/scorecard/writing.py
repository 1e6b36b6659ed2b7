"""From a repository and a task to a scorecard for architectural fit."""

import re
from pathlib import Path

from pydantic import Field

from rubric_miner.models import Model, Reply, default_model
from rubric_miner.prompts import compose
from rubric_miner.records.errors import InputError
from rubric_miner.records.lessons import Text
from rubric_miner.scorecard.exploring import answered, explore
from rubric_miner.scorecard.format import Architecture, Baseline, Card, Entry
from rubric_miner.scorecard.repository import Repository
from rubric_miner.scorecard.review import RULES, SCOPE
from rubric_miner.scorecard.source import to_yaml

DEFAULT_ROUNDS = 3


class Axis(Reply):
    title: Text
    property: Text
    primary: bool
    seen_in: list[str]
    broken: Text
    compromised: Text
    kept: Text


class Count(Reply):
    what: Text
    text: str = Field(min_length=1)
    path: str


class Draft(Reply):
    summary: Text
    axes: list[Axis] = Field(min_length=2, max_length=6)
    baselines: list[Count]
    gaps: list[Text]


def write_scorecard(
    repo: str | Path, task: str, model: str | Model | None = None, *, rounds: int = DEFAULT_ROUNDS
) -> str:
    """The scorecard as YAML. The model sees the task and what it asks to see of `repo`, and no patch."""
    if not task.strip():
        raise InputError("The task is empty, and a scorecard is written for one.")
    repository = Repository(repo)
    if not repository.files:
        raise InputError(f"{repo} has no text files that are not hidden or ignored.")
    writer = Model.of(model or default_model("curator"))
    seen = explore(repository, task, writer, rounds)

    def card_from(draft: Draft) -> Card:
        if not any(axis.primary for axis in draft.axes):
            raise ValueError("no axis is primary")
        counts = [count for count in draft.baselines if repository.under(count.path)][:6]
        return Card(
            name=f"{repository.root.name or 'repository'}-architecture",
            about=SCOPE,
            architecture=Architecture(
                summary=draft.summary,
                baselines=tuple(_measured(count, repository) for count in counts),
                gaps=tuple(draft.gaps),
                explored=tuple(seen),
                written_by=writer.name,
            ),
            criteria=tuple(_entry(number, axis, repository) for number, axis in enumerate(draft.axes, 1)),
        )

    def verify(draft: Draft) -> None:
        card_from(draft)

    request = compose(writer, "scorecard", Draft, verify=verify, task=task, seen=seen.values())
    card = card_from(answered(request, "Writing the scorecard"))
    return "".join(f"# {grade}: {rule}\n" for grade, rule in RULES.items()) + to_yaml(card)


def _measured(count: Count, repository: Repository) -> Baseline:
    return Baseline(
        **count.model_dump(),
        count=sum(1 for _ in repository.search(count.text, count.path)),
        method=f"lines that contain {count.text!r} in {count.path or 'the repository'}, by exact match",
    )


def _entry(number: int, axis: Axis, repository: Repository) -> Entry:
    seen_in = tuple(path for path in axis.seen_in if path and repository.under(path))
    if not seen_in:
        raise ValueError(f"axis {number} names no file of the repository")
    return Entry(
        id="-".join([str(number), *re.findall(r"\w+", axis.title.lower())[:4]]),
        title=axis.title,
        question=axis.property,
        levels=(axis.broken, axis.compromised, axis.kept),
        axis="primary" if axis.primary else "secondary",
        seen_in=seen_in,
        weight=2 if axis.primary else 1,
    )
