"""What an agent's conversation tells about its task and its patch."""

import json
from contextlib import suppress
from pathlib import PurePosixPath
from typing import Any

from rubric_miner.pool.reading.columns import Fields
from rubric_miner.records.diffs import split_diff

_AROUND_THE_TASK = [
    ("<pr_description>\nConsider the following PR description:\n", "</pr_description>"),
    ("<pr_description>", "</pr_description>"),
    ("<issue_description>", "</issue_description>"),
    ("<issue>", "</issue>"),
    ("ISSUE:\n", "\nINSTRUCTIONS:"),
    ("Please solve this issue:", "\nYou can execute bash commands"),
]


def conversation(fields: Fields) -> list[dict[str, Any]]:
    """Its messages, without the worked example that SWE-agent puts first."""
    for column in ("messages", "history", "trajectory"):
        messages = fields.values.get(column)
        if isinstance(messages, str):
            with suppress(ValueError, RecursionError):
                messages = json.loads(messages)
        if isinstance(messages, list):
            return [turn for turn in messages if isinstance(turn, dict) and not turn.get("is_demo")]
    return []


def task_in(messages: list[dict[str, Any]]) -> str:
    prompt = next((_text(turn) for turn in messages if "user" in (turn.get("role"), turn.get("source"))), "")
    # The earliest marker is the template's; the task may quote any of the others.
    spans = [
        (start, -len(opening), end)
        for opening, closing in _AROUND_THE_TASK
        if 0 <= (start := prompt.find(opening)) < (end := prompt.rfind(closing))
    ]
    if not spans:
        return prompt
    start, minus_length, end = min(spans)
    return prompt[start - minus_length : end].strip("\n")


def is_foreign(patch: str, messages: list[dict[str, Any]]) -> bool:
    """Whether the agent never came across any of the files that the patch edits."""
    files = [file for file in split_diff(patch) if file.path]
    if not files or not messages:
        return False
    said = str(messages)
    edited = [file for file in files if not file.is_new] or files
    return not any(all(part in said for part in PurePosixPath(file.path).parts) for file in edited)


def _text(message: dict[str, Any]) -> str:
    content = message.get("content") or message.get("text") or message.get("message") or ""
    if isinstance(content, list):
        return "\n".join(str(part.get("text") or "") for part in content if isinstance(part, dict))
    return str(content)
