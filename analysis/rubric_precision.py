"""Which lessons carry signal? How often each category's flags fall on unresolved tasks, in Markdown.

python analysis/rubric_precision.py LOG... [--labels REPORT...]
"""

from study import LOGS_AND_LABELS, run

from rubric_miner.measure import as_markdown, precision_tables, rubric_precision


def main(*, logs: list[str], labels: list[str]) -> None:
    print(as_markdown(precision_tables(rubric_precision(logs, labels))))


if __name__ == "__main__":
    run(main, __doc__, LOGS_AND_LABELS)
