"""Which categories and lessons flag patches that really fail?"""

import shlex
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Literal

from rubric_miner.measure.benchmarks import public_tasks
from rubric_miner.measure.episodes import Episode, Run, Sources, read_runs
from rubric_miner.measure.log import is_lesson
from rubric_miner.records.errors import InputError
from rubric_miner.records.findings import Finding
from rubric_miner.records.lessons import Record
from rubric_miner.stats import Rate, grouped_rate

FEWEST_FLAGGED_TASKS = 10
# A flag is of use if it takes the unresolved share this far from the base rate towards certainty.
USEFUL = 0.25

Standing = Literal["better", "no better", "unclear"]
Flag = tuple[Episode, Finding]


class Signal(Record):
    name: str
    """A category, or a lesson's id."""
    title: str
    category: str
    from_library: bool
    flags: int
    unresolved: Rate
    standing: Standing


class RunPrecision(Record):
    run: str
    library: str | None
    base_rate: Rate
    categories: tuple[Signal, ...]
    lessons: tuple[Signal, ...]
    held_out: bool
    """Whether any episode is at a task of a held-out benchmark."""
    caveats: tuple[str, ...]
    drop_command: str | None


class Precision(Record):
    runs: tuple[RunPrecision, ...]


def rubric_precision(logs: Sources, labels: Sources = ()) -> Precision:
    """From each episode's final verdict. It changes no library."""
    precision = precision_of(read_runs(logs, labels))
    if not precision.runs:
        raise InputError(
            "No episode has both a scored final verdict and an outcome. Give a report with --labels, "
            'or write "resolved" in the log.'
        )
    return precision


def precision_of(runs: Sequence[Run]) -> Precision:
    """Leaves out the runs in which no episode has both a scored final verdict and an outcome."""
    return Precision(runs=tuple(_precision(run, usable) for run in runs if (usable := _usable(run))))


def _usable(run: Run) -> list[Episode]:
    return [episode for episode in run.episodes if episode.final and episode.resolved is not None]


def _precision(run: Run, episodes: list[Episode]) -> RunPrecision:
    base = grouped_rate((episode.task, not episode.resolved) for episode in episodes)
    by_category, by_lesson = defaultdict(list), defaultdict(list)
    for episode in episodes:
        for finding in episode.verdicts[-1].violations:
            by_category[finding.category or "no category"].append((episode, finding))
            if _from_library(episode, finding):
                by_lesson[finding.criterion].append((episode, finding))
    categories = _ranked(_signal(name, name, flags, base) for name, flags in by_category.items())
    lessons = _ranked(_signal(name, flags[0][1].title, flags, base) for name, flags in by_lesson.items())

    caveats = []
    if left_out := sum(bool(episode.verdicts) for episode in run.episodes) - len(episodes):
        caveats.append(f"{left_out} episode(s) with no outcome or an unscored final verdict are left out.")
    if public := public_tasks([episode.task] for episode in episodes):
        caveats.append(
            f"{public}, which are held out. Read this as a diagnosis: dropping lessons by it would tune "
            "the library on the benchmark."
        )
    return RunPrecision(
        run=run.name,
        library=run.library,
        base_rate=base,
        categories=categories,
        lessons=lessons,
        held_out=bool(public),
        caveats=tuple(caveats),
        drop_command=_drop_command(run.library, categories, lessons),
    )


def _from_library(episode: Episode, finding: Finding) -> bool:
    """A scorecard's own criteria have its name for a category."""
    return is_lesson(finding) and finding.category != episode.last("scorecard")


def _signal(name: str, title: str, flags: Sequence[Flag], base: Rate) -> Signal:
    unresolved = grouped_rate((episode.task, not episode.resolved) for episode, _ in flags)
    return Signal(
        name=name,
        title=title,
        category=flags[0][1].category,
        from_library=all(_from_library(*flag) for flag in flags),
        flags=len(flags),
        unresolved=unresolved,
        standing=_standing(unresolved, base.count / base.n, len({episode.task for episode, _ in flags})),
    )


def _standing(unresolved: Rate, base: float, tasks: int) -> Standing:
    if not 0 < base < 1 or unresolved.low is None or unresolved.high is None:
        return "unclear"
    if unresolved.low > base:
        return "better"
    useless = unresolved.count / unresolved.n <= base or unresolved.high < base + USEFUL * (1 - base)
    return "no better" if useless and tasks >= FEWEST_FLAGGED_TASKS else "unclear"


def _ranked(signals: Iterator[Signal]) -> tuple[Signal, ...]:
    return tuple(sorted(signals, key=lambda signal: (-signal.flags, signal.name)))


def _drop_command(library: str | None, categories: Sequence[Signal], lessons: Sequence[Signal]) -> str | None:
    """A weak category that holds a good lesson loses only its weak lessons."""
    spared = {"", *(lesson.category for lesson in lessons if lesson.standing == "better")}
    weak = [
        c.name
        for c in categories
        if c.standing == "no better" and c.from_library and c.category not in spared
    ]
    ids = [
        lesson.name for lesson in lessons if lesson.standing == "no better" and lesson.category not in weak
    ]
    options = [
        word
        for flag, names in (("--category", weak), ("--id", ids))
        for name in names
        for word in (flag, name)
    ]
    return (
        shlex.join(["rubric-miner", "library", "drop", library or "LIBRARY", *options]) if options else None
    )
