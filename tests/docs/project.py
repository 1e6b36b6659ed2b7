"""The files that the manual's examples take for granted, and a model that answers all their prompts."""

import csv
import json
import shutil
import subprocess
from operator import itemgetter
from pathlib import Path

from tests.docs.manual import ROOT, block
from tests.integrations.agent_server import AgentServer
from tests.loopback import Loopback
from tests.scorecard import cards
from tests.scorecard.test_architecture import step, writer
from tests.scripted import diff, make_pool, reply

TASK = "The total of a basket is wrong."
PATCH = diff("return 1  # BUG siblings")


class AnyModel(Loopback):
    def __init__(self):
        super().__init__(self._answer)
        self._agent = AgentServer(["sed -i 's/0/sum(items)/' shop/cart.py && python shop/cart.py"])

    def __exit__(self, *error):
        self._agent._server.server_close()
        super().__exit__(*error)

    def route(self, method, path, headers, data):
        return (self._agent if b'"tools":' in data else super()).route(method, path, headers, data)

    def _answer(self, parts, schema):
        asked = schema["properties"]
        if "steps" in asked or "axes" in asked:
            return writer(lambda: [step("read", "shop/cart.py")])(parts, schema)
        if "probabilities" in json.dumps(schema):
            # In doubt over one scale, so that there are cases for a person.
            spread = "0 .45 .55" if "caught and dropped" in "".join(parts) else "0 0 1"
            return cards.answer([*parts, f"LEVELS {spread}\n" * len(asked)], schema)
        return reply(parts, schema)


def write(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)


def write_rows(path, rows):
    write(path, "".join(json.dumps(row) + "\n" for row in rows))


def report(rows):
    """What the SWE-bench harness writes for a run."""
    return json.dumps(
        {
            "resolved_ids": [row["instance_id"] for row in rows if row["resolved"]],
            "unresolved_ids": [row["instance_id"] for row in rows if not row["resolved"]],
        }
    )


def one_run(tasks):
    return list({row["instance_id"]: row for row in make_pool(tasks)}.values())


def predictions(rows):
    fields = ("instance_id", "model_patch")
    return json.dumps({row["instance_id"]: {field: row[field] for field in fields} for row in rows})


def write_run_folder(folder, tasks):
    """As mini-swe-agent and the harness leave it."""
    rows = one_run(tasks)
    write(f"{folder}/preds.json", predictions(rows))
    write(f"{folder}/report.json", report(rows))
    for row in rows:
        name = row["instance_id"]
        prompt = f"<pr_description>\n{row['problem_statement']}\n</pr_description>"
        trajectory = {
            "instance_id": name,
            "info": {"submission": row["model_patch"], "exit_status": "Submitted"},
            "messages": [{"role": "user", "content": prompt}],
        }
        write(f"{folder}/{name}/{name}.traj.json", json.dumps(trajectory))


def write_project():
    write("shop/cart.py", "def cart_total(items):\n    return 0\n")
    git = "git -c user.name=Test -c user.email=test@example.invalid"
    subprocess.run(f"git init -q && git add shop && {git} commit -qm Start", shell=True, check=True)
    for name, text in {"task.txt": TASK, "fix.diff": PATCH, "brief.txt": "Sell tea."}.items():
        write(name, text)
    for name in "ab":
        write(f"{name}.html", f"<a href='/{name}'>Buy tea</a>")

    write_run_folder("runs/nightly", 36)
    write_rows("pool.jsonl", make_pool(18))
    write_rows("other.jsonl", make_pool(12, start=100))
    rows = one_run(18)
    write("preds.json", predictions(rows))
    write_rows(
        "tasks.jsonl", ({key: row[key] for key in ("instance_id", "problem_statement")} for row in rows)
    )
    for name in ("my-model.run1", "reports/no-library-1", "reports/no-library-2", "reports/one-lesson-1"):
        write(f"{name}.json", report(rows))
    for arm in ("noexec", "judge"):
        write(f"{arm}.json", report([{"instance_id": "task", "resolved": True}]))
    with Path("results.csv").open("w", newline="") as file:
        table = map(itemgetter("instance_id", "problem_statement", "model_patch", "resolved"), rows)
        csv.writer(file).writerows([("instance_id", "task", "diff", "passed"), *table])

    for folder in ("examples/scorecards", "probes"):
        shutil.copytree(ROOT / folder, folder)
    write("mail.yaml", block("docs/formats.md", "yaml"))
    without_its_check = (
        Path("examples/scorecards/error-handling.yaml").read_text().partition("  - id: no-bare")
    )
    write("card.yaml", without_its_check[0])


def label_referrals(path=Path("needs-a-person.jsonl")):
    """Plays the person who fills in the labels."""
    if path.exists():
        write_rows(path, [json.loads(row) | {"label": "pass"} for row in path.read_text().splitlines()])
