"""Intervals and tests."""

import math
from dataclasses import dataclass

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
    centre = (count + _Z95**2 / 2) / (n + _Z95**2)
    margin = _Z95 * math.sqrt(count * (n - count) / n + _Z95**2 / 4) / (n + _Z95**2)
    return Rate(count, n, count / n, max(0.0, centre - margin), min(1.0, centre + margin))
