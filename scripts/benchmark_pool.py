"""Times `pool import` on copies of a pool, beside scripts that only drop unusable and repeated rows.

python scripts/benchmark_pool.py POOL.jsonl [COPIES...]
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

PANDAS = """
import sys, pandas
rows = pandas.read_json(sys.argv[1], lines=True, dtype=False).dropna(subset=["resolved", "model_patch"])
rows.drop_duplicates(["instance_id", "model_patch"]).to_json(sys.argv[2], orient="records", lines=True)
"""
DATASETS = """
import sys, datasets
datasets.config.HF_HUB_OFFLINE = True
seen = set()
def is_new(task, patch, resolved):
    key = hash((task, patch))
    return bool(patch) and resolved is not None and key not in seen and not seen.add(key)
rows = datasets.Dataset.from_json(sys.argv[1], cache_dir=sys.argv[2] + ".cache")
rows.filter(is_new, input_columns=["instance_id", "model_patch", "resolved"]).to_json(sys.argv[2])
"""
# pandas holds the whole file several times over.
MOST_COPIES_FOR_PEERS = 10


def write_copies(pool: Path, copies: int, target: Path) -> None:
    rows = [json.loads(line) for line in pool.read_bytes().splitlines()]
    with target.open("w") as file:
        for copy in range(copies):
            for row in rows:
                print(json.dumps(row | {"instance_id": f"{row['instance_id']}-{copy}"}), file=file)


def measure(*arguments: str | Path) -> str:
    start = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        return "failed"
    wall, cpu = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return f"{wall:5.1f} s wall {cpu:5.1f} s CPU {megabytes:5.0f} MB"


def main() -> None:
    for copies in map(int, sys.argv[2:] or ["1", "10", "100"]):
        with TemporaryDirectory() as folder:
            source, output = Path(folder, "in.jsonl"), Path(folder, "out.jsonl")
            write_copies(Path(sys.argv[1]), copies, source)
            print(f"{copies} x: {source.stat().st_size / 1e6:.0f} MB")
            print("  rubric-miner", measure("-m", "rubric_miner", "pool", "import", source, "-o", output))
            if copies <= MOST_COPIES_FOR_PEERS:
                print("  pandas      ", measure("-c", PANDAS, source, output))
                print("  datasets    ", measure("-c", DATASETS, source, output))


if __name__ == "__main__":
    main()
