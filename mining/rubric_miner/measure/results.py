"""What an evaluation found. It holds ids, labels and numbers, and no text of any task or patch."""

from typing import Literal

from rubric_miner.records.lessons import Record
from rubric_miner.stats import Estimate, Rate


class Row(Record):
    id: str
    instance_id: str
    resolved: bool


class Grade(Record):
    """An arm's verdict on the row with this id. All three values are None when it is unscored."""

    id: str
    score: float | None
    reward: float | None
    flagged: bool | None


class Bin(Record):
    """The attempts whose scores fall in one range."""

    low: float
    high: float
    mean_score: float
    resolved: Rate


class PassRate(Record):
    """Of attempts without labels."""

    judged: Rate
    """The share in which the judge found no violation."""
    corrected: Estimate
    """The share that resolve their task, allowing for the judge's errors on the labelled attempts."""


class ArmResult(Record):
    name: str
    ceiling: bool
    library: str | None
    library_checksum: str | None
    auc: Estimate
    best_of_n: Estimate
    random_pick: Estimate
    """What best-of-n would be with no judge."""
    wrong_flagged: Estimate
    right_flagged: Estimate
    brier: Estimate
    calibration: tuple[Bin, ...]
    applicability: Estimate
    """The share of the lessons put to the judge that applied."""
    unscored: Estimate
    cost: Estimate
    """Dollars an attempt."""
    pass_rate: PassRate | None
    grades: tuple[Grade, ...]


class Contrast(Record):
    """`arm` minus `baseline`, on the attempts that both scored."""

    arm: str
    baseline: str
    ceiling: bool
    auc: Estimate
    best_of_n: Estimate
    wrong_flagged: Estimate
    right_flagged: Estimate
    brier: Estimate


Effect = Literal["helps", "hurts", "not shown", "not tested"]


class Evaluation(Record):
    judge: str
    library: str | None
    k: int
    seed: int
    tasks: int
    rows: tuple[Row, ...]
    arms: tuple[ArmResult, ...]
    contrasts: tuple[Contrast, ...]
    caveats: tuple[str, ...]
    effect: Effect
    conclusion: str

    def arm(self, name: str) -> ArmResult:
        return {arm.name: arm for arm in self.arms}[name]

    def contrast(self, arm: str, baseline: str = "task") -> Contrast:
        return {(contrast.arm, contrast.baseline): contrast for contrast in self.contrasts}[arm, baseline]
