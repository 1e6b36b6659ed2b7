"""The files that the manual's examples take for granted, and a model that answers all their prompts."""

import json
from pathlib import Path

from tests.scripted import diff, make_pool

TASK = "The total of a basket is wrong."
PATCH = diff("return 1  # BUG siblings")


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
