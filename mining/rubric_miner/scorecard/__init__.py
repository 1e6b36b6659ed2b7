"""Scorecards: files of weighted criteria for the judge, and the tools that write and check them."""

from rubric_miner.scorecard.guidance import guidance
from rubric_miner.scorecard.judging import ScorecardJudge
from rubric_miner.scorecard.linting import Problem, lint_scorecard, lint_source
from rubric_miner.scorecard.referrals import Referral, holds_referrals, read_referrals, refer
from rubric_miner.scorecard.review import NEAR
from rubric_miner.scorecard.scorecard import Scorecard, checks_in
from rubric_miner.scorecard.weighing import Graded, line_of, value_of
from rubric_miner.scorecard.writing import write_scorecard

__all__ = [
    "NEAR",
    "Graded",
    "Problem",
    "Referral",
    "Scorecard",
    "ScorecardJudge",
    "checks_in",
    "guidance",
    "holds_referrals",
    "line_of",
    "lint_scorecard",
    "lint_source",
    "read_referrals",
    "refer",
    "value_of",
    "write_scorecard",
]
