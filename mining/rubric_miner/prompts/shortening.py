"""What is kept of a text, a patch or a test log that is too long, and what is said of the rest."""

import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import PurePosixPath

from rubric_miner.records.diffs import FileDiff, Kind, split_diff

_MOST_NEEDED_FIRST: tuple[Kind, ...] = ("source", "test", "scratch", "vendored", "generated", "binary")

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


def fit_prose(text: str, limit: int, name: str) -> Shown:
    if len(text) <= limit:
        return Shown(text)
    return Shown(text[:limit], (f"the last {len(text) - limit:,} characters of the {name}",), True)


def fit_log(log: str, limit: int) -> Shown:
    """The failing tests' names, then their tracebacks; the log's end when it shows neither."""
    log = log.replace("\r\n", "\n")
    names = "\n".join(dict.fromkeys(_FAILING_NAME.findall(log)))[: limit // 2]
    tracebacks = "\n".join(dict.fromkeys(_TRACEBACK.findall(log)))
    return Shown(f"{names}\n{tracebacks[len(names) + 1 - limit :]}".strip() or log[-limit:])


def fit_patch(patch: str, limit: int) -> Shown:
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
