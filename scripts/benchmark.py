"""Times every feature on a small and a ten times larger input, beside a peer or a plain script.

    python -m venv PEER && PEER/bin/pip install autorubric==1.6.1
    python -m scripts.benchmark POOL.jsonl --peer PEER/bin/python [--only NAME...]

The inputs are copies of the pool's attempts, and made-up lessons. A scripted model on loopback answers
every call. Each job runs in a new process, with no stored answers.
"""

import argparse
import compileall
import os
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import rubric_miner
from rubric_miner.pool import load_pool
from scripts.benchmarks import calls, judging, libraries, mining, pools, server
from scripts.benchmarks.inputs import Bench

GROUPS = {
    "pools": pools.pools,
    "mine": mining.mine,
    "mine-10000": mining.mine_ten_thousand,
    "validate": mining.validate,
    "library": libraries.library,
    "retrieve": libraries.retrieve,
    "browse": libraries.browse,
    "judge": judging.judge,
    "scorecard": judging.scorecard,
    "measure": judging.measure,
    "server": server.server,
    "calls": calls.probing,
    "best-of-n": calls.best_of_n,
}
OFFLINE = {"HF_HUB_OFFLINE": "1", "ORT_DISABLE_TELEMETRY": "1", "LITELLM_LOCAL_MODEL_COST_MAP": "True"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("pool", help="labelled attempts")
    parser.add_argument("--peer", type=os.path.abspath, help="a Python that has autorubric")
    parser.add_argument("--only", nargs="+", choices=GROUPS, default=GROUPS)
    parser.add_argument("--small", action="store_true", help="leave out the larger inputs")
    options = parser.parse_args()
    os.environ.update(OFFLINE, PYTHONPATH=str(Path(__file__).parents[1]))
    # As pip does on installing, but not for an editable install.
    compileall.compile_dir(rubric_miner.__path__[0], quiet=1)
    bench = Bench(load_pool(options.pool), options.peer, options.small)
    for name in options.only:
        print(f"\n## {name}\n", flush=True)
        with TemporaryDirectory() as folder, chdir(folder):
            GROUPS[name](bench)


if __name__ == "__main__":
    main()
