"""Adds up an arm's verdicts against the labels."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

from rubric_miner.measure import resampling
from rubric_miner.measure.arms import Arm
from rubric_miner.measure.log import lessons_applied
from rubric_miner.measure.resampling import BINS, Bootstrap, Scored, Statistic, mean
from rubric_miner.measure.results import ArmResult, Bin, Contrast, Grade, PassRate
from rubric_miner.pool.tasks import Task
from rubric_miner.records.errors import RubricMinerError
from rubric_miner.records.verdicts import Verdict
from rubric_miner.stats import Estimate, corrected_rate, grouped_rate


@dataclass(frozen=True)
class Graded:
    arm: Arm
    labelled: Sequence[Verdict]
    unlabelled: Sequence[Verdict] = ()

    @property
    def scored(self) -> list[Verdict]:
        return _scored(self.labelled)


class Scorer:
    def __init__(self, tasks: Sequence[Task], seed: int) -> None:
        self._bootstrap = Bootstrap(len(tasks), seed)
        self._task = {attempt.id: n for n, task in enumerate(tasks) for attempt in task.attempts}
        self._resolved = {attempt.id: bool(attempt.resolved) for task in tasks for attempt in task.attempts}

    def result(self, graded: Graded) -> ArmResult:
        arm, verdicts, scored = graded.arm, graded.labelled, graded.scored
        rows, estimate = self._rows(scored), self._bootstrap.estimate
        costs = [(self._task[verdict.id], verdict.cost) for verdict in verdicts if verdict.cost is not None]
        return ArmResult(
            name=arm.name,
            ceiling=arm.ceiling,
            library=arm.library.version if arm.library else None,
            library_checksum=arm.library.checksum if arm.library else None,
            auc=estimate(resampling.auc(rows)),
            best_of_n=estimate(resampling.best_of_n(rows)),
            random_pick=estimate(resampling.best_of_n([Scored(row.task, row.resolved, 0) for row in rows])),
            wrong_flagged=self._share(self._flags(scored, resolved=False)),
            right_flagged=self._share(self._flags(scored, resolved=True)),
            brier=estimate(resampling.brier(rows)),
            calibration=_calibration(rows),
            applicability=self._share(
                (self._task[verdict.id], applied)
                for verdict in verdicts
                for applied in lessons_applied(verdict)
            ),
            unscored=self._share((self._task[verdict.id], verdict.score is None) for verdict in verdicts),
            cost=estimate(mean(costs if len(costs) == len(verdicts) else (), span=None)),
            pass_rate=self._pass_rate(graded) if graded.unlabelled else None,
            grades=tuple(map(_grade, verdicts)),
        )

    def contrast(self, graded: Graded, baseline: Graded) -> Contrast:
        shared = {verdict.id for verdict in graded.scored} & {verdict.id for verdict in baseline.scored}
        ours, theirs = (
            self._compared([verdict for verdict in side.labelled if verdict.id in shared])
            for side in (graded, baseline)
        )
        return Contrast(
            arm=graded.arm.name,
            baseline=baseline.arm.name,
            ceiling=graded.arm.ceiling or baseline.arm.ceiling,
            **{name: self._bootstrap.estimate(ours[name] - theirs[name]) for name in ours},
        )

    def _compared(self, scored: Sequence[Verdict]) -> dict[str, Statistic]:
        rows = self._rows(scored)
        return {
            "auc": resampling.auc(rows),
            "best_of_n": resampling.best_of_n(rows),
            "wrong_flagged": mean(self._flags(scored, resolved=False)),
            "right_flagged": mean(self._flags(scored, resolved=True)),
            "brier": resampling.brier(rows),
        }

    def _rows(self, verdicts: Sequence[Verdict]) -> list[Scored]:
        return [
            Scored(self._task[verdict.id], self._resolved[verdict.id], verdict.score)
            for verdict in verdicts
            if verdict.score is not None
        ]

    def _flags(self, scored: Sequence[Verdict], resolved: bool) -> list[tuple[int, bool]]:
        return [
            (self._task[verdict.id], bool(verdict.violations))
            for verdict in scored
            if self._resolved[verdict.id] == resolved
        ]

    def _share(self, outcomes: Iterable[tuple[int, bool]]) -> Estimate:
        """Wilson's interval stands in where there are too few tasks for a bootstrap."""
        outcomes = list(outcomes)
        estimate = self._bootstrap.estimate(mean(outcomes))
        if estimate.low is not None:
            return estimate
        share = grouped_rate(outcomes)
        return Estimate(share.value, share.low, share.high, share.n)

    def _pass_rate(self, graded: Graded) -> PassRate:
        passes = [(verdict.instance_id, not verdict.violations) for verdict in _scored(graded.unlabelled)]
        right, wrong = (
            [(task, not flagged) for task, flagged in self._flags(graded.scored, resolved)]
            for resolved in (True, False)
        )
        return PassRate(judged=grouped_rate(passes), corrected=corrected_rate(passes, right, wrong))


def require_a_score(verdicts: Sequence[Verdict]) -> None:
    if verdicts and not _scored(verdicts):
        raise RubricMinerError(f"No verdict was scored, so there is nothing to measure: {verdicts[0].error}")


def _scored(verdicts: Iterable[Verdict]) -> list[Verdict]:
    return [verdict for verdict in verdicts if verdict.score is not None]


def _grade(verdict: Verdict) -> Grade:
    flagged = None if verdict.score is None else bool(verdict.violations)
    return Grade(id=verdict.id, score=verdict.score, reward=verdict.reward, flagged=flagged)


def _calibration(rows: Sequence[Scored]) -> tuple[Bin, ...]:
    return tuple(
        Bin(
            low=number / BINS,
            high=(number + 1) / BINS,
            mean_score=fmean(row.score for row in inside),
            resolved=grouped_rate((row.task, row.resolved) for row in inside),
        )
        for number in range(BINS)
        if (inside := [row for row in rows if row.bin == number])
    )
