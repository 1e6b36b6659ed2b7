"""From the levels of the axes to High, Acceptable or Low."""

from collections.abc import Sequence
from typing import Literal

from rubric_miner.records.findings import Finding, Rating
from rubric_miner.records.lessons import Record
from rubric_miner.scorecard.format import Card
from rubric_miner.scorecard.tracing import Trace

Fit = Literal["High", "Acceptable", "Low"]

LEVELS = ("broken", "compromised", "kept")
RULES: dict[Fit, str] = {
    "Low": "a primary axis is broken, or two axes are.",
    "High": "every primary axis is kept, and no axis is broken.",
    "Acceptable": "neither the rule for Low nor the rule for High holds.",
}
SCOPE = "Architectural fit only. It says nothing of whether the patch is correct, tested or documented."
NEAR = 0.25
"""How close to a line, in levels, a call counts as near it."""


class Review(Record):
    fit: Fit
    rule: str
    levels: dict[str, str]
    """By axis."""
    boundary_calls: tuple[str, ...]
    gaps: tuple[str, ...]
    scope: str = SCOPE
    trace: Trace


def review(card: Card, findings: Sequence[Finding], trace: Trace) -> Review | None:
    """None when a rule settled the patch, and no axis was judged."""
    roles = {entry.id: entry.axis for entry in card.criteria if entry.axis}
    axes = [finding for finding in findings if finding.criterion in roles and isinstance(finding, Rating)]
    if not axes or not card.architecture:
        return None
    levels = {axis.criterion: level_of(axis) for axis in axes}
    fit = fit_of(list(levels.values()), [level for name, level in levels.items() if roles[name] == "primary"])
    unseen = (f"not shown to the judge: {part}" for axis in axes for part in axis.left_out)
    untraced = (f"not traced: {gap}" for gap in trace.gaps)
    gaps = [*(f"{axis.title}: {axis.gap}" for axis in axes if axis.gap), *unseen, *untraced]
    return Review(
        fit=fit,
        rule=RULES[fit],
        levels={name: LEVELS[level] for name, level in levels.items()},
        boundary_calls=tuple(
            f"{axis.title} ({axis.expected:.2f}): {axis.boundary or 'the probabilities are split'}"
            for axis in axes
            if axis.boundary or abs(axis.expected % 1 - 0.5) <= NEAR or axis.confidence < 0.5
        ),
        gaps=tuple(dict.fromkeys([*gaps, *card.architecture.gaps])),
        trace=trace,
    )


def level_of(axis: Rating) -> int:
    """The level nearest to the expected one."""
    return int(axis.expected + 0.5)


def fit_of(levels: Sequence[int], primary: Sequence[int]) -> Fit:
    if 0 in primary or levels.count(0) >= 2:
        return "Low"
    return "High" if 0 not in levels and all(level == 2 for level in primary or levels) else "Acceptable"
