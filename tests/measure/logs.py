"""Verdict logs as an agent loop would write them by hand."""

import json
from pathlib import Path


def saved(name, *lines):
    Path(name).write_text("".join(json.dumps(line) + "\n" for line in lines))
    return name


def found(criterion, status="violated", category="partial fix", **fields):
    return {"criterion": criterion, "status": status, "category": category, **fields}


def verdict(task, *findings, **extras):
    red = any(finding["status"] == "violated" for finding in findings)
    return {"instance_id": task, "reward": 0.5 if red else 1, "findings": findings, **extras}


def report(name, resolved=(), unresolved=(), **lists):
    return saved(name, {"resolved_ids": list(resolved), "unresolved_ids": list(unresolved), **lists})


def flagging(name="agent.jsonl", category="verification theatre", **extras):
    """Of 100 tasks 40 fail. `sharp` flags 20 of those and 2 others; `noise` flags every second task."""
    flags = {
        "sharp": ("partial fix", {*range(20), 50, 51}),
        "noise": (category, set(range(0, 100, 2))),
        "rare": ("scope creep", {98, 99}),
    }
    lines = (
        verdict(
            f"task-{n}",
            *(found(lesson, category=kind) for lesson, (kind, tasks) in flags.items() if n in tasks),
            resolved=n >= 40,
            **extras,
        )
        for n in range(100)
    )
    return saved(name, *lines)
