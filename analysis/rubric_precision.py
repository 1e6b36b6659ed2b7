"""Which lessons carry signal? How often each category's flags fall on unresolved tasks, in Markdown.

python analysis/rubric_precision.py LOG... [--labels REPORT...]
"""

from argparse import ArgumentParser

from rubric_miner import RubricMinerError, measure

parser = ArgumentParser(description=__doc__)
parser.add_argument("logs", nargs="+")
parser.add_argument("--labels", nargs="+", default=[])
try:
    precision = measure.rubric_precision(**vars(parser.parse_args()))
except RubricMinerError as error:
    parser.exit(error.exit_code, f"{error}\n")
print(measure.as_markdown(measure.precision_tables(precision)))
