import json
from pathlib import Path

import pytest

from rubric_miner.pool import load_pool
from tests.pool.rows import row, save, without

ROWS = [row(task, f"total = {label}", label) for task in range(20) for label in (True, False)]


def test_import_joins_and_counts(cli):
    save("preds.jsonl", [without(row(task), "resolved", "problem_statement") for task in (1, 2, 3)] + [[]])
    save("report.json", {"resolved_ids": ["acme__shop-1"], "unresolved_ids": ["acme__shop-2"]})
    save("tasks.csv", "ticket,body\nacme__shop-1,One\nacme__shop-2,Two\nacme__shop-3,Three\n")
    command = ["pool", "import", "preds.jsonl", "--labels", "report.json", "--tasks", "tasks.csv", "-o", "p"]
    command += ["--map", "instance_id=ticket", "--map", "problem_statement=body"]
    stopped = cli(*command)
    assert (stopped.code, Path("p").exists()) == (2, False)
    assert "preds.jsonl, line 4" in stopped.err

    ran = cli(*command, "--skip-bad")
    assert "Wrote 2 attempts" in ran.out and "not evaluated  1" in ran.out and "line 4" in ran.err
    assert json.loads(cli(*command, "--skip-bad", "--json").out)["left_out"] == {"not evaluated": 1}
    assert [(a.problem_statement, a.resolved) for a in load_pool("p")] == [("One", True), ("Two", False)]


@pytest.mark.parametrize(
    "command",
    [
        "pool import pool.jsonl -o ./pool.jsonl",
        "pool import pool.jsonl -o out --map repo",
        "pool split pool.jsonl --train a --test a",
        "pool split pool.jsonl --train a --test b --test-share 20",
        "probes build pool.jsonl -o pool.jsonl",
        "probes build pool.jsonl -o out --size 0",
        "probes build pool.jsonl -o out --holdout acme/shop",
        "probes build pool.jsonl -o out --exclude absent",
    ],
)
def test_wrong_usage_writes_nothing(cli, command):
    before = save("pool.jsonl", ROWS).read_bytes()
    ran = cli(*command.split())
    assert (ran.code, ran.err[:6]) == (2, "Error:")
    assert {path.name: path.read_bytes() for path in Path().iterdir()} == {"pool.jsonl": before}


def test_stats(cli):
    save("pool.jsonl", [*ROWS, ROWS[0], row(99, instance_id="django__django-10999")])
    found = json.loads(cli("pool", "stats", "pool.jsonl", "--json").out)
    expected = {"attempts": 41, "resolved": 20, "tasks": 21, "paired_tasks": 20, "left_out": {"repeat": 1}}
    expected |= {"held_out": 1, "probes": 10, "failures_to_mine": 10}
    assert {name: found[name] for name in expected} == expected
    assert "0 probes and 0 failures" in cli("pool", "stats", "pool.jsonl", "--holdout", "acme/shop").out


def test_split(cli):
    ran = cli("pool", "split", save("pool.jsonl", ROWS), "--train", "a", "--test", "b", "--json")
    assert json.loads(ran.out)["test"] == {"path": "b", "attempts": 8, "tasks": 4}
    assert set(load_pool("a") + load_pool("b")) == set(load_pool(ROWS))


def test_probes_avoid_a_librarys_sources(cli):
    library = Path(__file__).parents[1] / "library" / "fixtures" / "base-v1"
    mined = [row(name, resolved=True, instance_id=f"task-{name}") for name in "abcd"]
    command = ["probes", "build", save("pool.jsonl", ROWS + mined), "-o", "out", "--json"]
    cli(*command)
    assert set(load_pool(mined)) <= set(load_pool("out"))
    ran = cli(*command, "--exclude", library)
    assert json.loads(ran.out)["probes"] == 10
    assert "Taking 10 probes rather than 60" in ran.err
    assert set(load_pool(mined)).isdisjoint(load_pool("out"))
