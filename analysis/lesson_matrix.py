"""Grades every attempt on every lesson of a library, for retrieval_recall.py.

Usage: python analysis/lesson_matrix.py LIBRARY ATTEMPTS JUDGE > MATRIX

The output holds ids and probabilities only. With a `files:` judge it exits with 3 until all is answered.
"""

import json

from study import run

from rubric_miner import Library, Model
from rubric_miner.judge import check
from rubric_miner.pool import load_attempts
from rubric_miner.records.findings import Case, Criterion


def main(library: str, attempts: str, judge: str) -> None:
    criteria = [Criterion.of(lesson) for lesson in Library.load(library).lessons]
    cases = [Case.of(attempt) for attempt in load_attempts(attempts)]
    for case, row in zip(cases, check([(case, criteria) for case in cases], Model(judge)), strict=True):
        applies = {finding.criterion: finding.applies for finding in row}
        violated = {finding.criterion: None if finding.error else finding.levels[0] for finding in row}
        print(json.dumps({"id": case.id, "applies": applies, "violated": violated}, separators=(",", ":")))


if __name__ == "__main__":
    run(main, __doc__)
