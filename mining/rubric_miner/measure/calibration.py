"""Where, around a scorecard's lines, people's labels disagree with the judge."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from rubric_miner.measure.scoring import require_a_score
from rubric_miner.measure.tables import Block, Table
from rubric_miner.pool import PoolSource, load_pool
from rubric_miner.records.errors import InputError
from rubric_miner.records.findings import Case
from rubric_miner.records.lessons import Record
from rubric_miner.scorecard import NEAR, Referral, ScorecardJudge, line_of, read_referrals, value_of
from rubric_miner.stats import Rate, rate

BANDS = ("far below", "just below", "just above", "far above")


class Point(Record):
    case: str
    value: float
    line: float
    judge_passed: bool
    person_passed: bool

    @property
    def band(self) -> str:
        near = round(abs(self.value - self.line), 6) <= NEAR
        return f"{'just' if near else 'far'} {'above' if self.judge_passed else 'below'}"


class Line(Record):
    criterion: str
    agreement: Rate
    disagreement: dict[str, Rate]
    """By band."""
    disputes: tuple[Point, ...]
    advice: str


class Calibration(Record):
    lines: tuple[Line, ...]
    unlabelled: int = 0
    unscored: int = 0


def evaluate_labels(path: str | Path, judge: ScorecardJudge | None = None) -> Calibration:
    """Against the grades in the file or, to try new wording, against those that `judge` gives now."""
    referrals = read_referrals(path)
    labelled = [referral for referral in referrals if referral.passed is not None]
    if not labelled:
        raise InputError(f'No line of {path} has a label yet. Set `label` to "pass", "fail" or a level.')
    grades = _regraded(labelled, judge) if judge else [_as_referred(referral) for referral in labelled]
    points = defaultdict(list)
    for referral, grade in zip(labelled, grades, strict=True):
        if grade:
            points[f"{referral.scorecard}: {referral.criterion}"].append(grade)
    return Calibration(
        lines=tuple(_line(*named) for named in points.items()),
        unlabelled=len(referrals) - len(labelled),
        unscored=sum(grade is None for grade in grades),
    )


def evaluate_scorecard(pool: PoolSource, judge: ScorecardJudge) -> Calibration:
    """The whole scorecard against each attempt's `resolved`, before any gate."""
    attempts = load_pool(pool)
    verdicts = judge.graded([Case.of(attempt) for attempt in attempts])
    require_a_score(verdicts)
    points = [
        Point(
            case=attempt.id,
            value=verdict.score,
            line=verdict.pass_score or 0,
            judge_passed=verdict.clears,
            person_passed=bool(attempt.resolved),
        )
        for attempt, verdict in zip(attempts, verdicts, strict=True)
        if verdict.score is not None
    ]
    return Calibration(lines=(_line(judge.card.name, points),), unscored=len(attempts) - len(points))


def calibration_tables(result: Calibration) -> Iterator[Block]:
    yield Table(
        "How often the labels disagree with the judge, by distance from the pass line",
        ("criterion", "agreement", *BANDS),
        [
            (line.criterion, line.agreement, *(_tally(line.disagreement[band]) for band in BANDS))
            for line in result.lines
        ],
    )
    if disputes := [(line.criterion, point) for line in result.lines for point in line.disputes]:
        yield Table(
            "Disputed",
            ("criterion", "case", "judge", "line", "label"),
            [
                (n, p.case, f"{p.value:.2f}", f"{p.line:.2f}", "pass" if p.person_passed else "fail")
                for n, p in disputes
            ],
        )
    yield from (f"{line.criterion}: {line.advice}" for line in result.lines if line.advice)
    if result.unlabelled or result.unscored:
        yield f"Left out: {result.unlabelled} without a label, {result.unscored} unscored."


def _as_referred(referral: Referral) -> Point:
    return Point(
        case=referral.case,
        value=referral.expected,
        line=referral.pass_line,
        judge_passed=referral.judge_passed,
        person_passed=bool(referral.passed),
    )


def _regraded(labelled: Sequence[Referral], judge: ScorecardJudge) -> list[Point | None]:
    known = {(judge.card.name, entry.id) for entry in judge.card.criteria}
    places = [n for n, referral in enumerate(labelled) if (referral.scorecard, referral.criterion) in known]
    if not places:
        raise InputError(
            f"No label is for a criterion of {judge.card.name}. Keep names and ids as you reword."
        )
    grades: list[Point | None] = [None] * len(labelled)
    verdicts = judge.graded([Case(labelled[n].case, labelled[n].texts) for n in places])
    require_a_score(verdicts)
    for place, verdict in zip(places, verdicts, strict=True):
        for finding in verdict.findings:
            if finding.criterion == labelled[place].criterion and not verdict.error:
                grades[place] = _as_referred(labelled[place]).but(
                    value=value_of(finding), line=line_of(finding), judge_passed=not finding.flagged
                )
    return grades


def _line(criterion: str, points: Sequence[Point]) -> Line:
    disputes = sorted((p for p in points if p.judge_passed != p.person_passed), key=lambda p: p.value)
    let_through = sum(point.judge_passed for point in disputes)
    advice = []
    if held_back := len(disputes) - let_through:
        advice.append(f"{held_back} below the line should pass: the passing level may ask too much.")
    if let_through:
        advice.append(f"{let_through} above the line should fail: the passing level may let a fault through.")
    return Line(
        criterion=criterion,
        agreement=rate(len(points) - len(disputes), len(points)),
        disagreement={
            band: rate(sum(p.band == band for p in disputes), sum(p.band == band for p in points))
            for band in BANDS
        },
        disputes=tuple(disputes),
        advice=" ".join(advice),
    )


def _tally(share: Rate) -> str:
    return f"{share.count} of {share.n}"
