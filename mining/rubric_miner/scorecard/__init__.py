"""Scorecards: files of weighted criteria for the judge, and the tools that write and check them."""

from rubric_miner.scorecard.judging import ScorecardJudge
from rubric_miner.scorecard.scorecard import Scorecard
from rubric_miner.scorecard.weighing import Graded
from rubric_miner.scorecard.writing import write_scorecard

__all__ = ["Graded", "Scorecard", "ScorecardJudge", "write_scorecard"]
