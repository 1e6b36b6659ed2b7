"""Pools, beside scripts that do the plain part of each job and check nothing."""

from scripts.benchmarks.inputs import Bench
from scripts.benchmarks.timing import cli, header, python, row, script

_OURS = "from rubric_miner.pool import *"
_PANDAS = """
import pandas
rows = pandas.read_json("pool.jsonl", lines=True, dtype=False).dropna(subset=["resolved", "model_patch"])
rows = rows.drop_duplicates(["instance_id", "model_patch"])
def write(part, path="out.jsonl"):
    part.to_json(path, orient="records", lines=True)
"""
_DATASETS = """
import tempfile, datasets
seen = set()
def is_new(task, patch, resolved):
    key = hash((task, patch))
    return bool(patch) and resolved is not None and key not in seen and not seen.add(key)
rows = datasets.Dataset.from_json("pool.jsonl", cache_dir=tempfile.mkdtemp(dir="."))
rows.filter(is_new, input_columns=["instance_id", "model_patch", "resolved"]).to_json("out.jsonl")
"""
# The command, its options, the same in Python, and in pandas.
_JOBS = [
    ("pool import", "-o out.jsonl", "import_pool(['pool.jsonl'], 'out.jsonl')", "write(rows)"),
    (
        "pool stats",
        "",
        "pool_stats('pool.jsonl')",
        "print(rows.repo.value_counts(), rows.groupby('instance_id').resolved.nunique().value_counts())",
    ),
    (
        "pool split",
        "--train train.jsonl --test out.jsonl",
        "train, test = split_pool(load_pool('pool.jsonl'))\n"
        "write_pool(train, 'train.jsonl'), write_pool(test, 'out.jsonl')",
        "test = rows.instance_id.isin(rows.instance_id.drop_duplicates().sample(frac=0.2))\n"
        "write(rows[~test], 'train.jsonl'), write(rows[test])",
    ),
    (
        "probes build",
        "-o out.jsonl",
        "write_pool(build_probes(hold_out(load_pool('pool.jsonl'))), 'out.jsonl')",
        "write(rows.sample(frac=1).drop_duplicates('instance_id').groupby('resolved').head(30))",
    ),
]


def pools(bench: Bench) -> None:
    header("job", "attempts", "CLI", "Python", "beside")
    for size in bench.sizes(1500):
        bench.write_pool(size)
        for job, options, work, plain in _JOBS:
            beside = f"pandas {script(_PANDAS + plain)}"
            if job == "pool import":
                beside += f"; datasets {script(_DATASETS)}"
            row(f"`{job}`", size, cli(f"{job} pool.jsonl {options}"), python(_OURS, work), beside)
