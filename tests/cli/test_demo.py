import json
import subprocess
import sys
from pathlib import Path


def test_the_recording_is_not_stale(cli):
    ran = cli("demo")

    assert ran.code == 0, f"Run scripts/record_demo.py to record the demo again. {ran.err}"
    assert "recorded" in ran.err
    assert "Published demo-v1" in ran.out
    assert "rubric-miner mine " in ran.out
    assert cli("demo").out == ran.out


def test_the_replay_computes_no_vector_that_could_regroup_its_lessons():
    ran = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "rubric_miner", "demo", "--json"],
        capture_output=True,
        text=True,
        check=True,
    )

    imported = {line.rpartition("|")[2].strip() for line in ran.stderr.splitlines()}
    assert "faiss" in imported
    assert imported.isdisjoint({"torch", "sentence_transformers", "openai", "anthropic"})
    assert len(json.loads(ran.stdout)["hits"]) == 3


def test_the_demo_never_overwrites_a_file(cli):
    Path("pool.jsonl").write_text("mine")

    assert cli("demo", ".").code == 2
    assert Path("pool.jsonl").read_text() == "mine"
