"""Content hashes. They are written into libraries and answer stores, so their recipes never change."""

import hashlib
import json


def digest(*values: object) -> str:
    """SHA-256 of JSON values, whatever the order of their keys."""
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()


def task_hash(task: str) -> str:
    """Identifies a task by its text, ignoring letter case and white space."""
    return digest("".join(task.casefold().split()))[:16]
