import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.docs.manual import ROOT

pytestmark = pytest.mark.slow

SHIPPED = ("examples/demo/", "libraries/starter-", "probes/")


def run(*command, **options):
    ran = subprocess.run(command, capture_output=True, text=True, **options)
    assert ran.returncode == 0, ran.stderr[-3000:]
    return ran.stdout


def test_the_wheel_holds_its_data_and_no_other_library():
    tracked = run("git", "-C", ROOT, "ls-files").splitlines()
    for name in tracked:
        Path("checkout", name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, Path("checkout", name))
    for private in ("libraries/private-v1", "libraries/starter-v99"):
        shutil.copytree("checkout/libraries/starter-v1", f"checkout/{private}")
    Path("checkout/probes/private.jsonl").write_text("{}")

    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "./checkout")
    with zipfile.ZipFile(*Path().glob("*.whl")) as wheel:
        held = {name for name in wheel.namelist() if ".dist-info/" not in name}
        wheel.extractall("site")

    package = {name.removeprefix("mining/") for name in tracked if name.startswith("mining/")}
    data = {f"rubric_miner/shipped/{name}" for name in tracked if name.startswith(SHIPPED)}
    assert held == package | data
    assert held >= {
        "rubric_miner/prompts/curate.txt",
        "rubric_miner/browser/page/page.html",
        "rubric_miner/pool/benchmarks/swe-bench-verified.txt",
        "rubric_miner/shipped/libraries/starter-v1/manifest.json",
    }

    unpacked = os.environ | {"PYTHONPATH": str(Path("site").resolve())}
    where = "from rubric_miner import Library; print(Library.load('starter').path)"
    assert "/site/rubric_miner/shipped/" in run(sys.executable, "-c", where, env=unpacked)
    assert "Published demo-v1" in run(sys.executable, "-m", "rubric_miner", "demo", env=unpacked)
    assert "Wrote" in run(sys.executable, "-m", "rubric_miner", "browse", env=unpacked)
