"""Is the judge still handing out 1.00s, and does the agent listen? One row for each run, in Markdown.

python analysis/verdict_diagnosis.py LOG... [--labels REPORT...]
"""

from argparse import ArgumentParser

from rubric_miner import RubricMinerError
from rubric_miner.measure import as_markdown, diagnose_verdicts
from rubric_miner.measure.reports import DIAGNOSED
from rubric_miner.measure.tables import Table

parser = ArgumentParser(description=__doc__)
parser.add_argument("logs", nargs="+")
parser.add_argument("--labels", nargs="+", default=[])
try:
    diagnosis = diagnose_verdicts(**vars(parser.parse_args()))
except RubricMinerError as error:
    parser.exit(error.exit_code, f"{error}\n")

rows = [(run.run, *(getattr(run, field) for field in DIAGNOSED.values())) for run in diagnosis.runs]
print(as_markdown([Table("Verdicts", ("run", *DIAGNOSED), rows), *diagnosis.caveats]))
