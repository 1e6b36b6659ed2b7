"""Intervals and tests, and how figures are printed."""

import math
import statistics
from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from itertools import accumulate, takewhile

_Z95 = 1.959963984540054


@dataclass(frozen=True)
class Rate:
    """A share with its 95% Wilson interval; all three are None when n is 0."""

    count: int
    n: int
    value: float | None
    low: float | None
    high: float | None

    def __str__(self) -> str:
        if self.n == 0:
            return "unknown (n=0)"
        return f"{self.value:.0%} ({self.low:.0%}-{self.high:.0%}, n={self.n})"


def rate(count: int, n: int) -> Rate:
    if n == 0:
        return Rate(0, 0, None, None, None)
    return Rate(count, n, count / n, *_wilson(count, n))


@dataclass(frozen=True)
class Estimate:
    """A value with its 95% interval. The value is None when undefined, and the ends when n is too small."""

    value: float | None
    low: float | None
    high: float | None
    n: int

    def __str__(self) -> str:
        return format(self)

    def __format__(self, spec: str) -> str:
        if self.value is None:
            return "-"
        spec = spec or ".2f"
        ends = "" if self.low is None else f"{self.low:{spec}} to {self.high:{spec}}, "
        return f"{self.value:{spec}} ({ends}n={self.n})"


def dollars(amount: float | None) -> str:
    return "unknown" if amount is None else f"${amount:.4f}"


Grouped = Iterable[tuple[Hashable, bool]]
"""Outcomes, each with the name of its group: attempts at one task, or verdicts in one episode, are alike."""


def grouped_rate(outcomes: Grouped) -> Rate:
    """A share whose Wilson interval is widened by how alike the outcomes within a group are."""
    count, n, worth = _tally(outcomes)
    if n == 0:
        return rate(0, 0)
    return Rate(count, n, count / n, *_wilson(count / n * worth, worth))


def mean_share(mean: float | None, n: int) -> Estimate:
    """The mean of n shares. Wilson's interval is wide enough however the shares are spread."""
    if mean is None or n == 0:
        return Estimate(None, None, None, n)
    return Estimate(mean, *_wilson(mean * n, n), n)


def median(values: Iterable[float]) -> Estimate:
    """With the exact interval between two of the values, which takes at least six of them."""
    ordered = sorted(values)
    n = len(ordered)
    tails = accumulate(math.comb(n, count) for count in range(n))
    outside = sum(1 for _ in takewhile(lambda tail: tail * 40 <= 1 << n, tails))
    low, high = (ordered[outside - 1], ordered[-outside]) if outside else (None, None)
    return Estimate(statistics.median(ordered) if ordered else None, low, high, n)


def mcnemar(won: int, lost: int) -> float:
    """The exact two-sided p of paired outcomes that differ `won` times one way and `lost` times the other."""
    tail = sum(math.comb(won + lost, count) for count in range(min(won, lost) + 1))
    return min(1.0, 2 * tail / (1 << (won + lost)))


def paired_difference(won: int, lost: int, n: int) -> Estimate:
    """The difference of two shares of the same n items, with the interval of Bonett and Price."""
    if n == 0:
        return Estimate(None, None, None, 0)
    up, down = (won + 1) / (n + 2), (lost + 1) / (n + 2)
    margin = _Z95 * math.sqrt((up + down - (up - down) ** 2) / (n + 2))
    return Estimate((won - lost) / n, max(-1.0, up - down - margin), min(1.0, up - down + margin), n)


def corrected_rate(unlabelled: Grouped, right: Grouped, wrong: Grouped) -> Estimate:
    """The true share behind a judge's passes, from how often it passes known right and known wrong items.

    The estimate is Rogan and Gladen's. The interval holds every true share that the three samples allow
    together (Fieller's method), so it is all of 0 to 1 for a judge that is little better than chance.
    """
    tallies = [_tally(outcomes) for outcomes in (unlabelled, right, wrong)]
    size = tallies[0][1]
    if not all(n for _, n, _ in tallies):
        return Estimate(None, None, None, size)
    seen, hits, slips = shares = [count / n for count, n, _ in tallies]
    if hits <= slips:
        return Estimate(None, None, None, size)
    bounds = [_wilson(share * worth, worth) for share, (*_, worth) in zip(shares, tallies, strict=True)]
    falls, rises = ([abs(ends[end] - p) for p, ends in zip(shares, bounds, strict=True)] for end in (0, 1))

    def allowed(truth: float) -> bool:
        gap = seen - truth * hits - (1 - truth) * slips
        own, other = (falls, rises) if gap > 0 else (rises, falls)
        return abs(gap) <= math.hypot(own[0], truth * other[1], (1 - truth) * other[2])

    value = min(1.0, max(0.0, (seen - slips) / (hits - slips)))
    truths = [step / 1000 for step in range(1001) if allowed(step / 1000)]
    if not truths:
        return Estimate(value, None, None, size)
    return Estimate(value, min(value, *truths), max(value, *truths), size)


def _tally(outcomes: Grouped) -> tuple[int, int, float]:
    """The count, n, and how many independent outcomes they are worth: from one a group up to n."""
    groups = defaultdict(list)
    for group, outcome in outcomes:
        groups[group].append(outcome)
    count, n = sum(map(sum, groups.values())), sum(map(len, groups.values()))
    if count in (0, n) or len(groups) == 1:
        return count, n, len(groups)
    spread = sum((sum(group) - len(group) * count / n) ** 2 for group in groups.values())
    worth = count * (n - count) / spread if spread else n
    return count, n, min(n, worth)


def _wilson(count: float, n: float) -> tuple[float, float]:
    centre = (count + _Z95**2 / 2) / (n + _Z95**2)
    margin = _Z95 * math.sqrt(count * (n - count) / n + _Z95**2 / 4) / (n + _Z95**2)
    return max(0.0, centre - margin), min(1.0, centre + margin)
