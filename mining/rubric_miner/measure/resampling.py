"""Measures of scores against labels, and their intervals from resampling whole tasks.

A statistic takes a row of weights for each resample, saying how often each task was drawn, and gives a value
for each resample: NaN where it is undefined.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rubric_miner.stats import Estimate, rate

RESAMPLES = 2000
# With fewer tasks than this, a bootstrap's interval is far too narrow.
FEWEST_TASKS = 10
BINS = 5

_AT_ONCE = 100

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Scored:
    task: int
    resolved: bool
    score: float

    @property
    def bin(self) -> int:
        return min(int(round(self.score * BINS, 6)), BINS - 1)


@dataclass(frozen=True)
class Statistic:
    of: Callable[[Floats], Floats]
    n: int
    tasks: int
    """How many tasks it rests on."""
    span: tuple[int, int] | None = (0, 1)
    """Its least and greatest possible values."""

    def __sub__(self, other: "Statistic") -> "Statistic":
        """Of two that lie between 0 and 1."""
        return Statistic(lambda weights: self.of(weights) - other.of(weights), self.n, self.tasks, (-1, 1))


class Bootstrap:
    """Every statistic sees the same resamples, so that differences between arms are paired."""

    def __init__(self, tasks: int, seed: int) -> None:
        draws = np.random.default_rng(abs(seed)).multinomial(tasks, np.full(tasks, 1 / tasks), RESAMPLES)
        self._blocks = np.split(draws.astype(np.uint8), RESAMPLES // _AT_ONCE)
        self._as_observed = np.ones((1, tasks))

    def estimate(self, statistic: Statistic) -> Estimate:
        with np.errstate(invalid="ignore", divide="ignore"):
            if not statistic.n or np.isnan(value := statistic.of(self._as_observed)[0]):
                return Estimate(None, None, None, statistic.n)
            if statistic.tasks < FEWEST_TASKS:
                return Estimate(_tidy(value), None, None, statistic.n)
            values = np.concatenate([statistic.of(block.astype(float)) for block in self._blocks])
        low, high = np.nanpercentile(values, [2.5, 97.5])
        if statistic.span and _tidy(low) == _tidy(high):
            # All tasks agree, and no resample can show how many of another kind may have been missed.
            missed = rate(0, statistic.tasks).high or 0
            low, high = (value + missed * (end - value) for end in statistic.span)
        return Estimate(_tidy(value), _tidy(low), _tidy(high), statistic.n)


def mean(values: Iterable[tuple[int, float]], span: tuple[int, int] | None = (0, 1)) -> Statistic:
    """Of values, each with its task. Amounts, unlike shares, have no span."""
    pairs = list(values)
    tasks, numbers = (
        np.array([task for task, _ in pairs], int),
        np.array([value for _, value in pairs], float),
    )
    sums, counts = np.bincount(tasks, numbers), np.bincount(tasks)
    return Statistic(
        lambda weights: weights[:, : len(sums)] @ sums / (weights[:, : len(sums)] @ counts),
        len(pairs),
        len(set(tasks)),
        span,
    )


def grouped_mean(values: Iterable[tuple[str, float | None]]) -> Estimate:
    """Of the known values, each with its task's name, with an interval from resampling those tasks."""
    numbers: dict[str, int] = {}
    known = [(numbers.setdefault(task, len(numbers)), value) for task, value in values if value is not None]
    return Bootstrap(len(numbers) or 1, seed=0).estimate(mean(known, span=None))


def auc(rows: Sequence[Scored]) -> Statistic:
    """The chance that a right patch outscores a wrong one, a tie counting half."""
    right = [row for row in rows if row.resolved]
    wrong = sorted((row for row in rows if not row.resolved), key=lambda row: row.score)
    right_tasks, wrong_tasks = (np.array([row.task for row in side], int) for side in (right, wrong))
    ladder, scores = [row.score for row in wrong], [row.score for row in right]
    below, up_to = np.searchsorted(ladder, scores, "left"), np.searchsorted(ladder, scores, "right")

    def of(weights: Floats) -> Floats:
        beaten = np.pad(weights[:, wrong_tasks], ((0, 0), (1, 0))).cumsum(axis=1)
        drawn = weights[:, right_tasks]
        wins = (drawn * (beaten[:, below] + beaten[:, up_to]) / 2).sum(axis=1)
        shares: Floats = wins / (drawn.sum(axis=1) * beaten[:, -1])
        return shares

    return Statistic(of, len(rows), min(len(set(right_tasks)), len(set(wrong_tasks))))


def best_of_n(rows: Sequence[Scored]) -> Statistic:
    """How often the top score goes to a right patch, on tasks with both kinds. A tie is a random pick."""
    tasks: dict[int, list[Scored]] = {}
    for row in rows:
        tasks.setdefault(row.task, []).append(row)
    picks = []
    for task, rivals in tasks.items():
        if len({row.resolved for row in rivals}) == 2:
            top = max(row.score for row in rivals)
            tied = [row.resolved for row in rivals if row.score == top]
            picks.append((task, sum(tied) / len(tied)))
    return mean(picks)


def brier(rows: Sequence[Scored]) -> Statistic:
    """The mean squared gap between score and outcome."""
    return mean((row.task, (row.score - row.resolved) ** 2) for row in rows)


def _tidy(value: float) -> float:
    """Rounding error must not move an interval off zero."""
    return round(float(value), 9) + 0.0
