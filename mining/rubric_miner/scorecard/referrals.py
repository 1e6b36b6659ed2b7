"""The file of cases that need a person, who answers by filling in each line's `label`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, Self

from filelock import FileLock
from pydantic import StrictBool, StrictInt, ValidationError, field_validator, model_validator

from rubric_miner.prompts import masked
from rubric_miner.records.digests import digest
from rubric_miner.records.errors import InputError, first_fault
from rubric_miner.records.files import numbered_lines, read_text, replacing
from rubric_miner.records.findings import Case, Finding, Rating
from rubric_miner.records.lessons import Record
from rubric_miner.scorecard.judging import ScorecardJudge
from rubric_miner.scorecard.weighing import Graded, line_of, value_of


class Referral(Record):
    label: Literal["pass", "fail"] | StrictBool | StrictInt | None = None
    """Or the number of a level."""
    case: str
    scorecard: str
    criterion: str
    title: str
    expected: float
    pass_line: float
    confidence: float | None
    probabilities: tuple[float, ...]
    levels: tuple[str, ...]
    method: str
    reason: str
    judges: tuple[str, ...]
    texts: dict[str, str]

    @property
    def passed(self) -> bool | None:
        """According to the person."""
        if self.label is None or isinstance(self.label, bool):
            return self.label
        return self.label == "pass" if isinstance(self.label, str) else self.label >= self.pass_line

    @property
    def judge_passed(self) -> bool:
        """A yes/no criterion, which has no confidence, is referred only when the judge flags it."""
        return self.confidence is not None and self.expected >= self.pass_line

    @property
    def key(self) -> str:
        return digest(self.scorecard, self.criterion, self.title, self.levels, self.texts)

    @field_validator("label", mode="before")
    @classmethod
    def _as_typed(cls, label: object) -> object:
        if not isinstance(label, str):
            return label
        word = label.strip().lower()
        return int(word) if word.isdecimal() else word or None

    @model_validator(mode="after")
    def _names_a_level(self) -> Self:
        if isinstance(self.label, int) and not 0 <= self.label < len(self.probabilities):
            raise ValueError(f"there is no level {self.label}")
        return self


def refer(judge: ScorecardJudge, cases: Sequence[Case], verdicts: Sequence[Graded], path: str | Path) -> int:
    """Adds each doubt that holds up a verdict and is not in the file yet. Returns how many lack a label."""
    by_id = {case.id: case for case in cases}
    doubts = [
        _referral(judge, by_id[verdict.id], verdict, finding)
        for verdict in verdicts
        if verdict.outcome == "needs a person"
        for finding in verdict.findings
        if finding.unsure or finding.unsettled
    ]
    if not doubts:
        return 0
    path = Path(path)
    folder = judge.models[0].workspace.folder
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "referrals.lock"):
        known = {referral.key: referral for referral in read_referrals(path)} if path.exists() else {}
        if new := {doubt.key: doubt for doubt in doubts if doubt.key not in known}:
            # What people wrote stays as they wrote it, with any notes of their own.
            lines = [read_text(path).rstrip()] if known else []
            lines += (doubt.model_dump_json() for doubt in new.values())
            with replacing(path) as file:
                file.write("\n".join(lines) + "\n")
    return len({doubt.key for doubt in doubts if known.get(doubt.key, doubt).label is None})


def read_referrals(path: str | Path) -> list[Referral]:
    referrals = []
    for number, line in numbered_lines(read_text(path)):
        try:
            referrals.append(Referral.model_validate_json(line))
        except ValidationError as error:
            cause = first_fault(error)
            raise InputError(
                f'{path}, line {number}: {cause}. Set `label` to "pass", "fail" or a level\'s number.'
            ) from error
    return referrals


def holds_referrals(path: str | Path) -> bool:
    """Whether a file is one of these rather than a pool."""
    if not Path(path).is_file():
        return False
    with Path(path).open("rb") as file:
        start = file.read(4096)
    return b'"pass_line"' in start and b'"probabilities"' in start


def _referral(judge: ScorecardJudge, case: Case, verdict: Graded, finding: Finding) -> Referral:
    wording = {criterion.id: criterion.levels for criterion in judge.scorecard.criteria}
    return Referral(
        case=case.id,
        scorecard=verdict.scorecard,
        criterion=finding.criterion,
        title=finding.title,
        expected=value_of(finding),
        pass_line=line_of(finding),
        confidence=finding.confidence if isinstance(finding, Rating) else None,
        probabilities=finding.levels,
        levels=wording.get(finding.criterion, ()),
        method=finding.method if isinstance(finding, Rating) else "stated",
        reason=finding.reason,
        judges=verdict.judges,
        texts={name: masked(text) for name, text in judge.inputs(case).items()},
    )
