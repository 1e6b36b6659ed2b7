"""Is the judge still handing out 1.00s, and does the agent listen? One row for each run, in Markdown.

python analysis/verdict_diagnosis.py LOG... [--labels REPORT...]
"""

from study import LOGS_AND_LABELS, run

from rubric_miner.measure import as_markdown, diagnose_verdicts
from rubric_miner.measure.reports import DIAGNOSED
from rubric_miner.measure.tables import Table


def main(*, logs: list[str], labels: list[str]) -> None:
    diagnosis = diagnose_verdicts(logs, labels)
    rows = [(each.run, *(getattr(each, field) for field in DIAGNOSED.values())) for each in diagnosis.runs]
    print(as_markdown([Table("Verdicts", ("run", *DIAGNOSED), rows), *diagnosis.caveats]))


if __name__ == "__main__":
    run(main, __doc__, LOGS_AND_LABELS)
