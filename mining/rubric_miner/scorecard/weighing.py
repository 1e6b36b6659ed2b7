"""Weights, thresholds and gates. No model sees them."""

from statistics import fmean
from typing import Literal

from rubric_miner.records.findings import Finding, Rating
from rubric_miner.records.verdicts import Channel, Verdict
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

    @property
    def clears(self) -> bool:
        """Whether it would pass, were there no gates."""
        if self.score == self.pass_score and self.violations and not self.reward:
            return False  # A criterion is violated at an even chance, which lands on the default line.
        return bool(self.score and self.score >= (self.pass_score or 0))

    def feedback(self, channel: Channel = "titles") -> str:
        lines = [super().feedback(channel)]
        lines += (f"Below its hard threshold: {f.title}" for f in self.findings if f.criterion in self.missed)
        lines += (f"Unsettled: {finding.title}" for finding in self.findings if finding.unsure)
        lines += [f"Architectural fit: {self.review.fit}"] if self.review else []
        return "\n".join([*lines, f"Outcome: {self.outcome}"] if self.outcome else lines)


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
    missed = [found for entry, found in pairs if _misses(found, entry.threshold)]
    weights = [entry.weight for entry, _ in pairs]
    if not any(weights) and not missed:
        return verdict.but(reward=None, score=None, error="no criterion with a weight applies")
    shares = weights if any(weights) else None
    weighted = round(fmean([value_of(found) / entry.top for entry, found in pairs], shares), 6)
    line = card.pass_score
    if line is None and not verdict.review:
        line = round(fmean([entry.line / entry.top for entry, _ in pairs], shares), 6)
    low = verdict.review is not None and verdict.review.fit == "Low"
    verdict = verdict.but(
        score=0.0 if missed or low else weighted,
        weighted=weighted,
        pass_score=line,
        missed=tuple(found.criterion for found in missed),
    )
    counted = [found for entry, found in pairs if entry.weight or entry.threshold]
    doubtful = [found for found in counted if found.unsure or found.unsettled]
    surely_low = low and not any(isinstance(found, Rating) and found.axis for found in doubtful)
    if doubtful and not surely_low and all(found in doubtful for found in missed):
        return verdict.but(outcome="needs a person")
    return verdict.but(outcome="pass" if verdict.clears else "fail")


def _misses(finding: Finding, threshold: float | None) -> bool:
    """At an even chance a yes/no criterion is violated, and so must not pass a threshold of 0.5."""
    if threshold is None:
        return False
    if value_of(finding) == threshold and not isinstance(finding, Rating):
        return bool(finding.flagged)
    return value_of(finding) < threshold


def line_of(finding: Finding) -> float:
    return finding.pass_line if isinstance(finding, Rating) else 0.5


def value_of(finding: Finding) -> float:
    """A scale's expected level, or the probability that a yes/no criterion is not violated."""
    if isinstance(finding, Rating):
        return finding.expected
    return 0.5 if finding.unsettled else round(1 - (finding.risk or 0), 6)
