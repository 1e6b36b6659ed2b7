import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.integrations.policies import tiny_policy
from tests.scripted import diff, make_pool

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]

# Ray reads its settings at import, so it gets a process of its own.
TWO_WORKERS = """
import json, os, sys
import psutil
from ray_judge import local_ray
from rubric_miner import Judge, Model, Workspace

class Reporting(Judge):
    def grade_all(self, rows):
        worker = json.dumps([os.getpid(), self.models[0].workspace.max_cost])
        return [verdict.but(id=worker) for verdict in super().grade_all(rows)]

with local_ray() as ray:
    from rubric_miner.integrations import grade_dataset

    judge = Reporting(Model(sys.argv[1], workspace=Workspace(max_cost=10)), library=sys.argv[2])
    rows = ray.data.from_items(json.load(sys.stdin), override_num_blocks=24)
    graded = grade_dataset(rows, judge, workers=2, batch_size=2).take_all()
    family = {process.pid for process in [psutil.Process(), *psutil.Process().children(recursive=True)]}
    bound = {c.laddr.ip for c in psutil.net_connections() if c.pid in family and c.status == "LISTEN"}
print(json.dumps({"rows": graded, "bound": list(bound), "budget": judge.models[0].workspace.max_cost}))
"""


@pytest.fixture
def judged(scripted_model, library):
    return scripted_model().spec, library.path


def test_mcp_over_stdio(example, judged):
    out = example("mcp_client.py", *judged)
    assert "Update every sibling" in out and out.endswith("Reward: 1.00\n")


def test_the_agent_loop(example, judged, agent_server):
    policy = agent_server("sed -i 's/0/sum(items)/' cart.py && python cart.py")
    out = example("agent_loop.py", *judged, policy.spec)
    assert out.startswith("Rewards: [1.0]") and "+    return sum(items)" in out


def test_grpo(example, judged):
    for part in tiny_policy("Fix it.", diff("return sum(items)"), diff("return 1  # BUG siblings")):
        part.save_pretrained("policy")
    assert "rewards/rubric_judge/mean" in example("trl_grpo.py", *judged, "policy")


def test_inspect(example, judged, agent_server, monkeypatch):
    policy = agent_server()
    policy.text = f"```diff\n{diff('return sum(items)')}```"
    monkeypatch.setenv("OWN_BASE_URL", f"{policy.url}/v1")
    monkeypatch.setenv("OWN_API_KEY", "none")
    assert example("inspect_eval.py", *judged, "openai-api/own/scripted") == "Mean score: 0.9\n"


def test_ray(example, judged):
    Path("pool.jsonl").write_text("\n".join(map(json.dumps, make_pool(3))))
    lines = example("ray_judge.py", *judged, "pool.jsonl").splitlines()
    assert sorted(line.split()[-1] for line in lines if "acme" in line) == ["0.1", "0.1", "0.9", "0.9"]


def test_two_ray_workers_on_loopback_split_the_work_and_the_budget(scripted_model, library, monkeypatch):
    server, pool = scripted_model(), make_pool(36)
    server.latency = 0.1
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "examples"))
    command = [sys.executable, "-c", TWO_WORKERS, server.spec, library.path]
    ran = subprocess.run(command, input=json.dumps(pool), capture_output=True, text=True, timeout=400)
    assert ran.returncode == 0, ran.stderr[-3000:]
    result = json.loads(ran.stdout.splitlines()[-1])
    assert len(result["rows"]) == len(pool)
    assert all(row["score"] == (0.9 if row["resolved"] else 0.1) for row in result["rows"])
    workers = dict(json.loads(json.loads(row["verdict"])["id"]) for row in result["rows"])
    assert list(workers.values()) == [5, 5] and result["budget"] == 10
    assert result["bound"] and set(result["bound"]) <= {"127.0.0.1", "::1", "::ffff:127.0.0.1"}


def test_the_servers_benchmark():
    command = [
        sys.executable,
        "-m",
        "scripts.benchmark",
        "examples/demo/pool.jsonl",
        "--only",
        "server",
        "--small",
    ]
    ran = subprocess.run(command, capture_output=True, text=True, timeout=200, cwd=ROOT)
    assert ran.returncode == 0, ran.stdout + ran.stderr
    rows = [line.strip("| ").split(" | ") for line in ran.stdout.splitlines() if line.startswith("| `")]
    assert {request: errors for request, *_, errors in rows} == {"`/retrieve`": "0", "`/judge`": "0"}
