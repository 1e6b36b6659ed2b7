"""Judges a pool on two local Ray workers.

python examples/ray_judge.py JUDGE LIBRARY POOL
"""

import os
import sys
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest import mock

from rubric_miner import Judge
from rubric_miner.pool import load_attempts


@contextmanager
def local_ray():
    """Ray on loopback, reporting to nobody. With a cluster, use `ray.init(address)` in its place."""
    os.environ.update(RAY_USAGE_STATS_ENABLED="0", RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0")
    import ray
    from huggingface_hub.constants import HF_HOME

    with TemporaryDirectory() as home:
        # Without this file in its home, Ray queries cloud metadata services even with statistics off.
        Path(home, "ray_bootstrap_config.yaml").write_text("provider: {type: local}")
        with mock.patch.dict(os.environ, HOME=home, HF_HOME=HF_HOME):
            ray.init("local", num_cpus=3, resources={"TPU": 0}, include_dashboard=False, log_to_driver=False)
        try:
            yield ray
        finally:
            ray.shutdown()


if __name__ == "__main__":
    judge, library, pool = sys.argv[1:]
    with local_ray() as ray:
        from rubric_miner.integrations import grade_dataset

        rows = ray.data.from_items([asdict(attempt) for attempt in load_attempts(pool)])
        for row in grade_dataset(rows, Judge(judge, library=library), workers=2).iter_rows():
            print(row["id"], row["score"])
