import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def test_rebuilding_gives_the_committed_pool(tmp_path):
    rebuilt = tmp_path / "pool.jsonl"
    subprocess.run([sys.executable, ROOT / "scripts" / "build_example_pool.py", rebuilt], check=True)
    assert rebuilt.read_bytes() == (ROOT / "examples" / "demo" / "pool.jsonl").read_bytes()
