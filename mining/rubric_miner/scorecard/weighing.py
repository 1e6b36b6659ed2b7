"""Weights, thresholds and gates. No model sees them."""

from statistics import fmean
from typing import Literal

from rubric_miner.records.findings import Finding, Rating
from rubric_miner.records.verdicts import Verdict
from rubric_miner.scorecard.format import Card, Entry
from rubric_miner.scorecard.review import Review

Outcome = Literal["pass", "fail", "needs a person"]


class Graded(Verdict):
    """Its `score` is `weighted`, or 0 when a hard threshold is missed or the fit is Low."""

    findings: tuple[Rating | Finding, ...] = ()
    scorecard: str = ""
    scorecard_checksum: str = ""
    outcome: Outcome | None = None
    weighted: float | None = None
    pass_score: float | None = None
    missed: tuple[str, ...] = ()
    """The criteria that fell below their hard thresholds."""
    review: Review | None = None


def weigh(verdict: Graded, card: Card) -> Graded:
    """A criterion from outside the scorecard counts as a yes/no question of weight 1."""
    if verdict.error:
        return verdict
    entries = {entry.id: entry for entry in card.criteria}
    pairs = [
        (entries.get(finding.criterion) or Entry(id=finding.criterion, question=finding.title), finding)
        for finding in verdict.findings
        if finding.status != "not applicable"
    ]
    missed = [found for entry, found in pairs if entry.threshold and value_of(found) < entry.threshold]
    weights = [entry.weight for entry, _ in pairs]
    if not any(weights) and not missed:
        return verdict.but(reward=None, score=None, error="no criterion with a weight applies")
    shares = weights if any(weights) else None
    weighted = round(fmean([value_of(found) / entry.top for entry, found in pairs], shares), 6)
    line = card.pass_score
    if line is None and not verdict.review:
        line = round(fmean([entry.line / entry.top for entry, _ in pairs], shares), 6)
    doubtful = [found for _, found in pairs if found.unsure or found.unsettled]
    low = verdict.review is not None and verdict.review.fit == "Low"
    if any(found not in doubtful for found in missed) or (not weighted and not doubtful):
        outcome = "fail"
    elif doubtful:
        outcome = "needs a person"
    else:
        outcome = "fail" if low or weighted < (line or 0) else "pass"
    return verdict.but(
        outcome=outcome,
        score=0.0 if missed or low else weighted,
        weighted=weighted,
        pass_score=line,
        missed=tuple(found.criterion for found in missed),
    )


def value_of(finding: Finding) -> float:
    """A scale's expected level, or the probability that a yes/no criterion is not violated."""
    if isinstance(finding, Rating):
        return finding.expected
    return 0.5 if finding.unsettled else round(1 - (finding.risk or 0), 6)
