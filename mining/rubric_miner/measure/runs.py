"""Compares whole agent runs on the tasks that they share."""

import statistics
from collections import Counter
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from rubric_miner.measure.episodes import Episode, Run, Sources, read_runs
from rubric_miner.measure.resampling import grouped_mean
from rubric_miner.records.arguments import listed
from rubric_miner.records.errors import InputError
from rubric_miner.records.findings import total_cost
from rubric_miner.records.lessons import Record
from rubric_miner.stats import Estimate, Rate, mcnemar, mean_share, median, paired_difference, rate


class RunSummary(Record):
    run: str
    libraries: tuple[str, ...]
    judges: tuple[str, ...]
    channels: tuple[str, ...]
    resolved: Rate
    no_result: int
    """Tasks with no patch, a harness error or no known outcome. They count as unresolved."""
    seconds: Estimate
    """The median of a task; the figures below are means."""
    agent_calls: Estimate
    agent_cost: Estimate
    judge_calls: Estimate
    judge_cost: Estimate


class Difference(Record):
    """A run minus the floor."""

    run: str
    difference: Estimate
    p: float
    won: Rate
    """Of the tasks that the floor fails."""
    lost: Rate
    """Of the tasks that the floor resolves."""


class Group(Record):
    """How many tasks each of several like runs resolved."""

    pattern: str
    runs: tuple[str, ...]
    resolved: tuple[int, ...]
    min: int
    median: float
    max: int
    mean: float
    share: Estimate
    """Its interval counts each task once, however many runs tried it."""


class Comparison(Record):
    tasks: int
    runs: tuple[RunSummary, ...]
    """The floor comes first."""
    differences: tuple[Difference, ...]
    groups: tuple[Group, ...]
    caveats: tuple[str, ...]


def compare_runs(
    sources: Sources,
    labels: Sources = (),
    *,
    floor: str | None = None,
    total: int | None = None,
    groups: Sequence[str] = (),
) -> Comparison:
    """Compares harness reports or verdict logs with the run named `floor`, by default the first.

    `total` is the number of tasks that every run was given, for reports that name only what they resolved.
    Each of `groups` is a pattern such as `seed-*`, and sums up the runs whose names match it.
    """
    runs = read_runs(sources, labels, or_reports=True)
    if floor and floor not in (names := [run.name for run in runs]):
        raise InputError(f"No run is called {floor!r}. The runs are {', '.join(names)}.")
    runs.sort(key=lambda run: run.name != floor)
    for run in runs:
        _check(run)
    shared = _shared(runs) if total is None else _named(runs, total)
    n = total or len(shared)
    episodes = [[episode for episode in run.episodes if episode.task in shared] for run in runs]
    solved = [{episode.task for episode in own if episode.resolved} for own in episodes]
    summaries = tuple(_summary(run, own, n) for run, own in zip(runs, episodes, strict=True))
    patterns = listed(groups)
    return Comparison(
        tasks=n,
        runs=summaries,
        differences=tuple(
            _difference(run.name, own, solved[0], n) for run, own in zip(runs[1:], solved[1:], strict=True)
        ),
        groups=tuple(_group(pattern, summaries, n) for pattern in patterns),
        caveats=tuple(_caveats(runs, shared)),
    )


def _check(run: Run) -> None:
    if all(episode.resolved is None for episode in run.episodes):
        raise InputError(f'{run.name} has no outcomes. Give its report with --labels, or log "resolved".')
    task, attempts = Counter(episode.task for episode in run.episodes).most_common(1)[0]
    if attempts > 1:
        raise InputError(
            f"{run.name} has {attempts} attempts at {task}, and a run has one. "
            'Give each rollout its own "run", or number the lines of one episode with "step".'
        )


def _shared(runs: Sequence[Run]) -> set[str]:
    whole = [_tasks(run) for run in runs if not run.others_failed]
    named = set().union(*map(_tasks, runs))
    for run in runs:
        bare = (
            all(episode.resolved and not episode.lines for episode in run.episodes) and _tasks(run) != named
        )
        if not whole or (bare and not run.others_failed):
            raise InputError(
                f"{run.name} does not name the tasks that it failed. Give the number of tasks with --total."
            )
    shared = set.intersection(*whole)
    if any(shared.isdisjoint(_tasks(run)) for run in runs):
        raise InputError("These runs share no task. Compare runs of the same benchmark.")
    return shared


def _named(runs: Sequence[Run], total: int) -> set[str]:
    named = set().union(*map(_tasks, runs))
    if len(named) > total:
        raise InputError(f"These runs name {len(named)} tasks, more than the total of {total}.")
    return named


def _tasks(run: Run) -> set[str]:
    return {episode.task for episode in run.episodes}


def _summary(run: Run, episodes: Sequence[Episode], n: int) -> RunSummary:
    logged = [episode for episode in episodes if episode.lines]
    # Episodes with no verdict are free, and must not stand for those whose price is unknown.
    costs = [(episode.task, total_cost(verdict.cost for verdict in episode.verdicts)) for episode in logged]
    return RunSummary(
        run=run.name,
        libraries=tuple(run.named("library")),
        judges=tuple(" and ".join(panel) for panel in run.named("judges")),
        channels=tuple(run.named("channel")),
        resolved=rate(sum(bool(episode.resolved) for episode in episodes), n),
        no_result=sum(episode.resolved is None for episode in episodes),
        seconds=median(seconds for episode in logged if (seconds := episode.last("seconds")) is not None),
        agent_calls=grouped_mean((episode.task, episode.last("agent_calls")) for episode in logged),
        agent_cost=grouped_mean((episode.task, episode.last("agent_cost")) for episode in logged),
        judge_calls=grouped_mean((episode.task, len(episode.verdicts)) for episode in logged),
        judge_cost=grouped_mean(costs if all(cost is not None for _, cost in costs) else ()),
    )


def _group(pattern: str, summaries: Sequence[RunSummary], n: int) -> Group:
    members = [summary for summary in summaries if fnmatchcase(summary.run, pattern)]
    if not members:
        names = ", ".join(summary.run for summary in summaries)
        raise InputError(f"No run's name matches {pattern!r}. The runs are {names}.")
    counts = [member.resolved.count for member in members]
    return Group(
        pattern=pattern,
        runs=tuple(member.run for member in members),
        resolved=tuple(counts),
        min=min(counts),
        median=statistics.median(counts),
        max=max(counts),
        mean=statistics.fmean(counts),
        share=mean_share(statistics.fmean(counts) / n, n),
    )


def _difference(name: str, solved: set[str], floor: set[str], n: int) -> Difference:
    won, lost = len(solved - floor), len(floor - solved)
    return Difference(
        run=name,
        difference=paired_difference(won, lost, n),
        p=mcnemar(won, lost),
        won=rate(won, n - len(floor)),
        lost=rate(lost, len(floor)),
    )


def _caveats(runs: Sequence[Run], shared: set[str]) -> Iterator[str]:
    if unshared := [f"{n} task(s) of {run.name}" for run in runs if (n := len(_tasks(run) - shared))]:
        yield f"Left out, since they are not in every run: {', '.join(unshared)}."
    if len(runs) > 2:
        tests = len(runs) - 1
        yield f"With {tests} comparisons, ask for p under {0.05 / tests:.2g} rather than 0.05."
