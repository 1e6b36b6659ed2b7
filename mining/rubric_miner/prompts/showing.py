"""How a task, a patch or a test log is shown to a model: masked, fitted to its room, and fenced."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache
from pathlib import PurePosixPath

from rubric_miner.records.diffs import FileDiff, Kind, split_diff
from rubric_miner.records.digests import digest

# Limits in characters.
TEXT_LIMIT = 30_000
PATCH_LIMIT = 60_000
LOG_LIMIT = 2_000

_MOST_NEEDED_FIRST: tuple[Kind, ...] = ("source", "test", "scratch", "vendored", "generated", "binary")

# What may stand between two lines of a key, in a diff or a string literal. Code between the markers is shown.
_PEM_GAP = r"""(?:(?:\\[rn]|[\s"'+,-])++)"""
# Vendors' prefixes only: generic patterns for secrets match ordinary code.
_SECRET = re.compile(
    r"(?<![\w-])(?:sk-(?:ant|proj|svcacct|admin)-[\w-]{20,}|sk-[A-Za-z0-9]{32,}|gh[pousr]_[A-Za-z0-9]{36,}"
    r"|github_pat_\w{40,}|hf_[A-Za-z0-9]{34,}|xox[abprs]-[\w-]{20,}|AKIA[A-Z0-9]{16}|AIza[\w-]{35})"
    rf"|-----BEGIN [A-Z ]*PRIVATE KEY-----(?:{_PEM_GAP}(?:[A-Za-z0-9+/=]{{16,}}+|[\w-]+: [\w,-]++))++"
    rf"(?:(?:{_PEM_GAP}[A-Za-z0-9+/=]++)?{_PEM_GAP}?END [A-Z ]*PRIVATE KEY-----)?"
)
_FAILING_NAME = re.compile(r"^(?:FAILED|FAIL|ERROR)\b.*|^.* (?:FAIL|FAILED|ERROR|F|E)$", re.MULTILINE)
_TRACEBACK = re.compile(
    r"^Traceback \(most recent call last\):\n(?:[ \t].*\n)*.*"
    r"|^(?:E  |>  |[ \t]+at ).*|^[\w.]*(?:Error|Exception)\b.*",
    re.MULTILINE,
)


@dataclass(frozen=True)
class Shown:
    text: str
    left_out: tuple[str, ...] = ()
    source_unseen: bool = False


def show(name: str, text: str, share: float = 1.0) -> Shown:
    """Fits a text to `share` of its limit. Its name tells what it is: `...patch`, `test_output` or prose."""
    text = masked(text)
    if name.endswith("patch"):
        return _fit_patch(text, int(PATCH_LIMIT * share))
    if name == "test_output":
        return Shown(_failures_of(text, int(LOG_LIMIT * share)))
    limit = int(TEXT_LIMIT * share)
    if len(text) <= limit:
        return Shown(text)
    return Shown(text[:limit], (f"the last {len(text) - limit:,} characters of the {name}",), True)


def fence(name: str, text: str) -> str:
    """Wraps a text in a tag that does not occur in it, so that it cannot close its own fence."""
    mark = digest(text)[:6]
    while mark in text:
        mark = digest(mark, text)[: len(mark) + 2]
    body = text.strip("\r\n")
    return f"<{name}-{mark}>\n{body}\n</{name}-{mark}>"


# Neighbouring calls show the same case or the same criteria.
@lru_cache(maxsize=16)
def masked(text: str) -> str:
    return _SECRET.sub("[secret removed]", text)


def _fit_patch(patch: str, limit: int) -> Shown:
    if len(patch) <= limit:
        return Shown(patch)
    files = split_diff(patch)
    shown = [""] * len(files)
    missing: dict[Kind, list[FileDiff]] = defaultdict(list)
    room = limit
    for place, file in sorted(enumerate(files), key=lambda entry: _need(entry[1])):
        if len(file.text) <= room and not missing:
            shown[place] = file.text
        else:
            if not missing and (file.kind == "source" or room == limit):
                shown[place] = file.text[: file.text.rfind("\n", 0, room) + 1 or room]
            missing[file.kind].append(file)
        room -= len(shown[place])
    left_out = tuple(_describe(kind, files) for kind, files in missing.items())
    text = "".join(shown)
    # With no source in the patch, whatever is missing may be the work itself.
    no_source = all(file.kind != "source" for file in files)
    needed = "source" in missing or no_source or any(_used_by(text, group) for group in missing.values())
    return Shown(text, left_out, source_unseen=needed)


def _used_by(shown: str, missing: list[FileDiff]) -> bool:
    """Whether shown code names one of a few missing files. In a whole tree, some name always matches."""
    names = {PurePosixPath(file.path).stem for file in missing if file.kind != "binary" and file.is_new}
    added = " ".join(re.findall(r"^\+(?!\+\+ ).*", shown, re.MULTILINE))
    return len(missing) <= 20 and not names.isdisjoint(re.findall(r"\w+", added))


def _need(file: FileDiff) -> tuple[int, bool, int]:
    """Within a kind, edits come before new files, and short files before long ones."""
    return _MOST_NEEDED_FIRST.index(file.kind), file.is_new, len(file.text)


def _describe(kind: Kind, files: list[FileDiff]) -> str:
    paths = ", ".join(file.path[:100] or "unnamed" for file in files[:3])
    more = f" and {len(files) - 3:,} more" if len(files) > 3 else ""
    return f"{'hunks of ' if kind == 'source' else ''}{kind} files: {paths}{more}"


def _failures_of(log: str, limit: int) -> str:
    """The failing tests' names, then their tracebacks; the log's end when it shows neither."""
    log = log.replace("\r\n", "\n")
    names = "\n".join(dict.fromkeys(_FAILING_NAME.findall(log)))[: limit // 2]
    tracebacks = "\n".join(dict.fromkeys(_TRACEBACK.findall(log)))
    return f"{names}\n{tracebacks[len(names) + 1 - limit :]}".strip() or log[-limit:]
