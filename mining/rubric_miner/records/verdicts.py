"""The findings for one case, the numbers derived from them, and what an agent may be told."""

from collections.abc import Sequence
from typing import Any, Literal, Self, get_args

from rubric_miner.records.errors import InputError
from rubric_miner.records.findings import Finding, total_cost
from rubric_miner.records.lessons import Record

Channel = Literal["titles", "check", "location"]


class Verdict(Record):
    """When the judge could not grade, `reward` and `score` are None and `error` says why."""

    id: str
    instance_id: str = ""
    reward: float | None = None
    """The share of applicable criteria that are met. It only describes: rank and train on `score`."""
    score: float | None = None
    error: str | None = None
    findings: tuple[Finding, ...] = ()
    disagreement: float | None = None
    """The share of criteria on which several judges or samples split."""
    library: str | None = None
    library_checksum: str | None = None
    judges: tuple[str, ...] = ()
    cost: float | None = None

    @classmethod
    def of(cls, findings: Sequence[Finding], **labels: Any) -> Self:
        verdict = cls(findings=tuple(findings), cost=total_cost(f.cost for f in findings), **labels)
        if error := verdict.error or _why_unscored(findings):
            return verdict.but(error=error)
        applicable = [finding for finding in findings if finding.status != "not applicable"]
        split = [min(f.votes) < 0.5 <= max(f.votes) for f in findings if f.votes]
        return verdict.but(
            reward=round(sum(finding.status == "met" for finding in applicable) / len(applicable), 6),
            score=round(score_of(findings), 6),
            disagreement=sum(split) / len(split) if split else None,
        )

    @property
    def violations(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.status == "violated"]

    def feedback(self, channel: Channel = "titles") -> str:
        """The reward and the violated criteria's titles. The judge's own prose never passes."""
        if channel not in get_args(Channel):
            raise InputError(f"There is no channel {channel!r}. Use one of {', '.join(get_args(Channel))}.")
        if self.reward is None:
            return "No verdict: the patch could not be graded."
        # Rounded down, so that only a clean verdict reads 1.00.
        lines = [f"Reward: {min(self.reward, 0.99) if self.reward < 1 else 1:.2f}"]
        for finding in self.violations:
            place = f" (at {finding.location})" if channel == "location" and finding.location else ""
            lines.append(f"Violated: {finding.title}{place}")
            if channel == "check":
                lines += (f"  - {step}" for step in finding.check)
        lines += (f"Unsettled: {finding.title}" for finding in self.findings if finding.unsettled)
        return "\n".join(lines)


def score_of(findings: Sequence[Finding]) -> float:
    """One minus the greatest risk. A violation without its evidence counts as an even chance."""
    return 1 - max(0.5 if finding.unsettled else finding.risk or 0 for finding in findings)


def _why_unscored(findings: Sequence[Finding]) -> str | None:
    for finding in findings:
        if finding.error:
            return f"the judge failed: {finding.error}"
        if finding.source_unseen:
            return f"too long for the judge, who did not see {'; '.join(finding.left_out)}"
    if all(finding.status == "not applicable" for finding in findings):
        return "no criterion applies"
    return None
