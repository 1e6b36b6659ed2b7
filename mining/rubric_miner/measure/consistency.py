"""Does a judge say the same thing twice, and do judges say the same as each other?"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from statistics import fmean

from rubric_miner.judge import Judge, all_of
from rubric_miner.measure.tables import Block, Table
from rubric_miner.records.errors import InputError, RubricMinerError
from rubric_miner.records.findings import Case, Finding, Rating
from rubric_miner.records.lessons import Record
from rubric_miner.records.verdicts import Verdict
from rubric_miner.scorecard import NEAR, Graded, line_of, value_of
from rubric_miner.stats import Rate, grouped_rate, mcnemar

Cell = tuple[int, str]
"""A case's place and a criterion."""


class Steadiness(Record):
    """A flip is a repeat that decides otherwise than the first try did."""

    judge: str
    unscored: int
    verdict_flips: Rate
    flips: Rate
    near: Rate
    """Flips where the first try lay near a boundary. An average would put every flip there."""
    far: Rate
    lean: float | None
    """How far above the other judges it grades, on average, with each scale taken as 0 to 1."""
    lean_p: float | None
    """A sign test over cases."""


class Agreement(Record):
    judges: tuple[str, str]
    verdicts: Rate
    criteria: Rate
    kappa: float | None


class Consistency(Record):
    cases: int
    repeats: int
    judges: tuple[Steadiness, ...]
    pairs: tuple[Agreement, ...]


@dataclass
class _Tries:
    """One judge's scored tries, in order."""

    name: str
    verdicts: dict[Cell, list[str]]
    findings: dict[Cell, list[Finding]]
    unscored: int


def consistency(judge: Judge, cases: Sequence[Case], repeats: int = 3) -> Consistency:
    """Each of the judge's models grades every case `repeats` times, on the same criteria."""
    if repeats < 1 or repeats * len(judge.models) < 2:
        raise InputError("There is nothing to compare. Ask for 2 or more repeats, or name a second judge.")
    sheets = judge.sheets_for(cases)
    rounds = all_of(
        partial(judge.again(model, repeat).grade_cases, cases, sheets)
        for model in judge.models
        for repeat in range(repeats)
    )
    by_code = {"rule", *(criterion.id for criterion in judge.criteria if criterion.decide)}
    panel = [
        _tries(model.name, rounds[place * repeats : (place + 1) * repeats], by_code)
        for place, model in enumerate(judge.models)
    ]
    if not any(tries.findings for tries in panel):
        why = next((verdict.error for verdict in rounds[0] if verdict.error), "code settled every case")
        raise RubricMinerError(f"No model's verdict is there to compare: {why}")
    return Consistency(
        cases=len(cases),
        repeats=repeats,
        judges=tuple(_steadiness(tries, [other for other in panel if other is not tries]) for tries in panel),
        pairs=tuple(_agreement(*pair) for pair in combinations(panel, 2)),
    )


def consistency_tables(result: Consistency) -> Iterator[Block]:
    yield Table(
        f"Flips, over {result.repeats} tries at {result.cases} case(s)",
        ("judge", "verdicts", "criteria", "near a boundary", "far from one", "unscored"),
        [(j.judge, j.verdict_flips, j.flips, j.near, j.far, j.unscored) for j in result.judges],
    )
    if result.pairs:
        yield Table(
            "Agreement",
            ("judges", "verdicts", "criteria", "kappa"),
            [
                (" and ".join(p.judges), p.verdicts, p.criteria, "-" if p.kappa is None else f"{p.kappa:.2f}")
                for p in result.pairs
            ],
        )
    for judge in result.judges:
        if judge.lean is not None and judge.lean_p is not None:
            way = "more lenient" if judge.lean > 0 else "stricter"
            finding = f"is steadily {way} than the rest" if judge.lean_p < 0.05 else "shows no steady lean"
            yield f"{judge.judge} {finding} ({judge.lean:+.2f}, p={judge.lean_p:.3f})."


def _tries(name: str, rounds: Sequence[Sequence[Verdict]], by_code: set[str]) -> _Tries:
    tries = _Tries(name, defaultdict(list), defaultdict(list), 0)
    for verdicts in rounds:
        for place, verdict in enumerate(verdicts):
            judged = [finding for finding in verdict.findings if finding.criterion not in by_code]
            if verdict.error:
                tries.unscored += 1
            elif judged:
                tries.verdicts[place, ""].append(_outcome(verdict))
                for finding in judged:
                    tries.findings[place, finding.criterion].append(finding)
    return tries


def _outcome(verdict: Verdict) -> str:
    if isinstance(verdict, Graded):
        return verdict.review.fit if verdict.review else str(verdict.outcome)
    return "fail" if verdict.violations else "pass"


def _lines(finding: Finding) -> tuple[float, ...]:
    """Every level of an axis changes the review, where other criteria only pass or fail."""
    return (0.5, 1.5) if isinstance(finding, Rating) and finding.axis else (line_of(finding),)


def _side(findings: Sequence[Finding]) -> int:
    """How many boundaries the findings clear, on average."""
    value = fmean(map(value_of, findings))
    # A yes/no criterion at an even chance is flagged, and a scale on its line passes.
    return sum(
        value >= line if isinstance(findings[0], Rating) else value > line for line in _lines(findings[0])
    )


def _steadiness(tries: _Tries, others: Sequence[_Tries]) -> Steadiness:
    flips = [
        (
            place,
            _side([later]) != _side([first]),
            min(abs(value_of(first) - at) for at in _lines(first)) <= NEAR,
        )
        for (place, _), (first, *rest) in tries.findings.items()
        for later in rest
    ]
    gaps = defaultdict(list)
    for cell, findings in tries.findings.items():
        if rest := [_share(other.findings[cell]) for other in others if cell in other.findings]:
            gaps[cell[0]].append(_share(findings) - fmean(rest))
    leans = [round(fmean(case), 6) for case in gaps.values()]
    return Steadiness(
        judge=tries.name,
        unscored=tries.unscored,
        verdict_flips=grouped_rate(
            (cell, later != first) for cell, (first, *rest) in tries.verdicts.items() for later in rest
        ),
        flips=grouped_rate((place, flipped) for place, flipped, _ in flips),
        near=grouped_rate((place, flipped) for place, flipped, near in flips if near),
        far=grouped_rate((place, flipped) for place, flipped, near in flips if not near),
        lean=round(fmean(leans), 6) if leans else None,
        lean_p=mcnemar(sum(gap > 0 for gap in leans), sum(gap < 0 for gap in leans)) if leans else None,
    )


def _share(findings: Sequence[Finding]) -> float:
    return fmean(map(value_of, findings)) / (len(findings[0].levels) - 1)


def _agreement(one: _Tries, other: _Tries) -> Agreement:
    """Try against try, as a user of either judge would meet them."""
    sides = [
        (cell[0], _side([mine]), _side([theirs]))
        for cell, findings in one.findings.items()
        for mine, theirs in zip(findings, other.findings.get(cell, ()), strict=False)
    ]
    criteria = grouped_rate((place, mine == theirs) for place, mine, theirs in sides)
    mine, theirs = ([row[column] for row in sides] for column in (1, 2))
    chance = sum(mine.count(side) * theirs.count(side) for side in set(mine)) / max(len(sides), 1) ** 2
    return Agreement(
        judges=(one.name, other.name),
        verdicts=grouped_rate(
            (cell, first == second)
            for cell, outcomes in one.verdicts.items()
            for first, second in zip(outcomes, other.verdicts.get(cell, ()), strict=False)
        ),
        criteria=criteria,
        kappa=None if criteria.value is None or chance == 1 else (criteria.value - chance) / (1 - chance),
    )
