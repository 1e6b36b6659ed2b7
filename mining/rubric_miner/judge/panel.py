"""Several judges or samples on the same questions."""

from collections.abc import Callable, Iterable, Sequence
from statistics import fmean
from typing import TypeVar

from rubric_miner.models import DryRun, Model, Workspace
from rubric_miner.records.arguments import listed
from rubric_miner.records.errors import Paused
from rubric_miner.records.findings import Finding, Rating, total_cost

T = TypeVar("T")


def in_one_workspace(models: str | Model | Sequence[str | Model]) -> list[Model]:
    """Models named by a spec share the store and budget of the first that is given as a Model."""
    given = listed(models)
    workspace = next((model.workspace for model in given if isinstance(model, Model)), Workspace())
    return [Model.of(model, workspace) for model in given]


def all_of(jobs: Iterable[Callable[[], T]]) -> list[T]:
    """Runs every job before pausing, so that all requests that are ready go out together."""
    results, pauses = [], []
    for job in jobs:
        try:
            results.append(job())
        except Paused as pause:
            pauses.append(pause)
    if estimates := [row for pause in pauses if isinstance(pause, DryRun) for row in pause.estimates]:
        raise DryRun(estimates)
    if pauses:
        raise pauses[-1]
    return results


def pooled(votes: Sequence[Finding]) -> Finding:
    """The mean of the probabilities, with the gravest vote's evidence. One failed vote fails the finding."""
    if len(votes) == 1:
        return votes[0]
    cost = total_cost(vote.cost for vote in votes)
    if unusable := [vote for vote in votes if vote.error or vote.source_unseen]:
        return unusable[0].but(cost=cost)
    weights = [vote.applies or 0 for vote in votes]
    levels = zip(*(vote.levels for vote in votes), strict=True)
    gravest = max(votes, key=lambda vote: vote.risk or 0)
    if methods := {vote.method for vote in votes if isinstance(vote, Rating)}:
        gravest = gravest.but(method="+".join(sorted(methods)))
    return gravest.but(
        applies=round(fmean(weights), 6),
        levels=tuple(round(fmean(level, weights if any(weights) else None), 6) for level in levels),
        votes=tuple(round(vote.risk or 0, 6) for vote in votes),
        cost=cost,
    )
