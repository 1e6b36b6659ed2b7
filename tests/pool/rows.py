"""Small invented rows, and writing them to files."""

import json
from pathlib import Path

from rubric_miner.records.attempts import Attempt


def diff(line, path="shop/cart.py"):
    return f"diff --git a/{path} b/{path}\n--- a/{path}\n+++ b/{path}\n@@ -1 +1 @@\n-total = 0\n+{line}\n"


def row(task=1, fix="total = 1", resolved=False, repo="acme/shop", **more):
    return {
        "instance_id": f"{repo.replace('/', '__')}-{task}",
        "problem_statement": f"Cart {task} of {repo} adds up wrongly.",
        "model_patch": diff(fix),
        "resolved": resolved,
        "repo": repo,
    } | more


def without(fields, *names):
    return {name: value for name, value in fields.items() if name not in names}


def attempt(*arguments, **more):
    fields = row(*arguments, **more)
    return Attempt(id=f"{fields['instance_id']}/{fields['model_patch'][-12:]}", **fields)


def save(path, content):
    """A list goes to JSON Lines if the name says so; other data is one JSON document."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, list) and path.suffix == ".jsonl":
        content = "".join(json.dumps(value) + "\n" for value in content)
    elif not isinstance(content, str | bytes):
        content = json.dumps(content, indent=2)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path
