"""The real pipeline on the example pool, replayed from recorded answers."""

from pathlib import Path

from rubric_miner.library import Library
from rubric_miner.mine.pipeline import mine
from rubric_miner.models import Model, Workspace
from rubric_miner.records.errors import InputError
from rubric_miner.records.files import shipped

EXAMPLE = shipped("examples") / "demo"
POOL, RECORDING, LIBRARIES = "pool.jsonl", "answers.jsonl", "libraries"
PROBES = 16


def demo(folder: Path) -> Library:
    """Copies the example pool and its recorded answers into `folder`, and mines it there offline."""
    for name in (POOL, RECORDING):
        copy, content = folder / name, (EXAMPLE / name).read_bytes()
        if copy.exists() and copy.read_bytes() != content:
            raise InputError(f"{copy} is not the demo's file, and would be lost. Name another folder.")
        folder.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(content)
    workspace = Workspace(folder / ".rubric-miner", offline=True)
    workspace.store.load(folder / RECORDING)
    return mine_example(folder / POOL, workspace, folder / LIBRARIES)


def mine_example(pool: Path, workspace: Workspace, root: Path) -> Library:
    curator, judge = (Model(f"files:{role}", workspace=workspace) for role in ("curator", "judge"))
    return mine(pool, "demo", curator, judge=judge, probe_count=PROBES, root=root)
