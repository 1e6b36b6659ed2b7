"""Records the demo's model answers again, after a change to a prompt, the pipeline or the example pool.

Usage: python scripts/record_demo.py WORK_FOLDER

Start with an empty folder. Each run writes the requests that are ready, and exits with 3; answer them with
any batch runner and run it again. The last run replaces the recording.
"""

import sys
from pathlib import Path

from rubric_miner import Paused, Workspace
from rubric_miner.mine.demo import EXAMPLE, POOL, RECORDING, mine_example


def main(folder: Path) -> int:
    workspace = Workspace(folder / ".rubric-miner")
    try:
        library = mine_example(EXAMPLE / POOL, workspace, folder / "libraries")
    except Paused as pause:
        print(pause, file=sys.stderr)
        return pause.exit_code
    workspace.store.export(EXAMPLE / RECORDING, kinds=["vector"])
    print(f"Recorded the answers behind {len(library.lessons)} lessons in {EXAMPLE / RECORDING}.")
    return 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])) if len(sys.argv) == 2 else __doc__)
