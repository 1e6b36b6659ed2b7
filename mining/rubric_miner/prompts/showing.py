"""How a task, a patch or a test log is shown to a model: masked, fitted to its room, and fenced."""

from rubric_miner.prompts.masking import masked
from rubric_miner.prompts.shortening import Shown, fit_log, fit_patch, fit_prose
from rubric_miner.records.digests import digest

# Limits in characters.
TEXT_LIMIT = 30_000
PATCH_LIMIT = 60_000
LOG_LIMIT = 2_000


def show(name: str, text: str, share: float = 1.0) -> Shown:
    """Fits a text to `share` of its limit. Its name tells what it is: `...patch`, `test_output` or prose."""
    text = masked(text)
    if name.endswith("patch"):
        return fit_patch(text, int(PATCH_LIMIT * share))
    if name == "test_output":
        return fit_log(text, int(LOG_LIMIT * share))
    return fit_prose(text, int(TEXT_LIMIT * share), name)


def fence(name: str, text: str) -> str:
    """Wraps a text in a tag that does not occur in it, so that it cannot close its own fence."""
    mark = digest(text)[:6]
    while mark in text:
        mark = digest(mark, text)[: len(mark) + 2]
    body = text.strip("\r\n")
    return f"<{name}-{mark}>\n{body}\n</{name}-{mark}>"
