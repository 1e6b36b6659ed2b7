"""Verdict logs and harness reports, as runs of episodes."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from rubric_miner.measure.log import LogLine, read_log
from rubric_miner.pool import load_attempts
from rubric_miner.pool.reading.entries import LABELS, OthersFailed, Outcome
from rubric_miner.pool.reading.reader import Reader
from rubric_miner.records.arguments import listed
from rubric_miner.records.errors import InputError

Source = str | Path
Sources = Source | Sequence[Source]

_LOG_FIELD = re.compile(rb'"(?:reward|run|step|seconds|agent_calls|agent_cost)"\s*:')


@dataclass(frozen=True)
class Episode:
    """One attempt at a task. It has no lines when only a report tells of it."""

    task: str
    lines: Sequence[LogLine] = ()
    resolved: bool | None = None

    @property
    def verdicts(self) -> list[LogLine]:
        return [line for line in self.lines if line.is_verdict]

    @property
    def final(self) -> LogLine | None:
        """The last verdict, unless it is unscored: an earlier one judged some other patch."""
        verdicts = self.verdicts
        return verdicts[-1] if verdicts and verdicts[-1].reward is not None else None

    def last(self, field: str) -> Any:
        return next((value for line in self.lines[::-1] if (value := getattr(line, field)) is not None), None)


@dataclass(frozen=True)
class Run:
    name: str
    episodes: list[Episode]
    others_failed: bool = False
    """Its report lists no failures: whatever it does not name is one."""

    @property
    def library(self) -> str | None:
        """The version that its verdicts name, if they name only one."""
        versions = self.named("library")
        return versions[0] if len(versions) == 1 else None

    def named(self, field: str) -> list[Any]:
        """The different values that its lines give."""
        values = (getattr(line, field) for episode in self.episodes for line in episode.lines)
        return list(dict.fromkeys(filter(None, values)))


def read_runs(sources: Sources, labels: Sources = (), *, or_reports: bool = False) -> list[Run]:
    """The runs in verdict logs, and if `or_reports` in harness reports. `labels` has one for each log."""
    sources, labels = listed(sources), listed(labels)
    if not sources:
        raise InputError("Name at least one file to analyze.")
    are_logs = [not or_reports or _is_log(source) for source in sources]
    if labels and len(labels) != sum(are_logs):
        raise InputError(
            f"There are {sum(are_logs)} verdict log(s) and {len(labels)} --labels. "
            "Give one for each log, in the same order."
        )
    reports, found = iter(labels), []
    for source, is_log in zip(sources, are_logs, strict=True):
        runs = _logged(source) if is_log else [_labelled(Run(_stem(source), []), source)]
        if is_log and (report := next(reports, None)):
            if len(runs) > 1:
                raise InputError(
                    f"{source} holds {len(runs)} runs, and {report} can label only one. Split the log, "
                    'or write "resolved" in it.'
                )
            runs = [_labelled(runs[0], report)]
        found += [(run, source) for run in runs]
    uses = Counter(run.name for run, _ in found)
    return [
        replace(run, name=f"{run.name} ({source})") if uses[run.name] > 1 else run for run, source in found
    ]


def _logged(source: Source) -> list[Run]:
    runs: dict[str, dict[str, list[LogLine]]] = defaultdict(lambda: defaultdict(list))
    for line in read_log(source):
        runs[line.run or _stem(source)][line.instance_id or line.id].append(line)
    return [
        Run(name, [episode for task, lines in tasks.items() for episode in _episodes(task, lines)])
        for name, tasks in runs.items()
    ]


def _episodes(task: str, lines: list[LogLine]) -> Iterator[Episode]:
    """A task's lines are one episode, unless they name several attempts and no steps, like a pool's."""
    attempts = defaultdict(list)
    for line in lines:
        attempts[line.id].append(line)
    for group in [lines] if any(line.from_agent for line in lines) else attempts.values():
        yield Episode(task, group, Episode(task, group).last("resolved"))


def _labelled(run: Run, report: Source) -> Run:
    entries = list(Reader().entries(report, "labels"))
    outcomes: dict[str, list[Outcome]] = defaultdict(list)
    for entry in entries:
        if isinstance(entry, Outcome):
            outcomes[entry.instance_id].append(entry)
    attempts = Counter(episode.task for episode in run.episodes)
    if not outcomes or (attempts and attempts.keys().isdisjoint(outcomes)):
        raise InputError(f"{report} gives no outcome for any task of {run.name}. Pass that run's own report.")
    others_failed = any(isinstance(entry, OthersFailed) for entry in entries)
    several = {task for task, found in outcomes.items() if attempts[task] > 1 or _differ(found)}
    is_pool = all(found.patch_key for group in outcomes.values() for found in group)
    needs_ids = is_pool and not several.isdisjoint(attempts)
    by_id = {attempt.id: attempt.resolved for attempt in load_attempts(report)} if needs_ids else {}

    def outcome(episode: Episode) -> bool | None:
        if episode.task not in outcomes:
            return False if others_failed else episode.resolved
        if episode.task not in several:
            return next(iter(_known(outcomes[episode.task])), episode.resolved)
        if episode.last("id") not in by_id:
            raise InputError(
                f"{episode.task} has several attempts, and {report} does not say which had which outcome. "
                "Give one run's report, or as --labels the pool that was judged."
            )
        return by_id[episode.last("id")]

    # A task on which the agent never asked for a verdict still counts in its run.
    unlogged = [
        Episode(task) for task in outcomes if not (attempts and (task in attempts or task in several))
    ]
    episodes = [replace(episode, resolved=outcome(episode)) for episode in run.episodes + unlogged]
    return Run(run.name, episodes, others_failed)


def _known(outcomes: Sequence[Outcome]) -> set[bool]:
    return {LABELS[outcome.status] for outcome in outcomes if outcome.status in LABELS}


def _differ(outcomes: Sequence[Outcome]) -> bool:
    return len(_known(outcomes)) > 1 or len({outcome.patch_key for outcome in outcomes} - {""}) > 1


def _is_log(source: Source) -> bool:
    return source == "-" or (Path(source).is_file() and bool(_LOG_FIELD.search(Path(source).read_bytes())))


def _stem(source: Source) -> str:
    path = Path(source)
    return "stdin" if source == "-" else path.stem if path.is_file() else path.resolve().name
