"""What a patch removes and what it can reach, worked out by code in the same way for every patch.

Definitions are told by keyword and indentation, and uses by name, so that any language gets an answer.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from rubric_miner.records.diffs import FileDiff, split_diff
from rubric_miner.records.lessons import Record
from rubric_miner.scorecard.exploring import page
from rubric_miner.scorecard.format import Architecture
from rubric_miner.scorecard.repository import Repository, is_under

_MOST_NAMES = 30
_MOST_USES = 12
_DEFINITION = re.compile(
    r"\s*(?:(?:export|default|public|private|protected|static|abstract|final|async|pub(?:\(\w+\))?)\s+)*"
    r"(?:def|class|function|func(?:\s*\([^)]*\))?|fn|interface|struct|enum|trait|impl|module)\s+(\w+)"
)
# A changelog, or the scorecard itself, would take the places of real uses.
_NOT_CODE = (".md", ".rst", ".txt", ".json", ".jsonl", ".yaml", ".yml")
_HUNK = re.compile(r"@@ -(\d{1,9})")


class Use(Record):
    depth: int
    name: str
    path: str
    line: int
    within: str


class Trace(Record):
    depth: int
    added: tuple[str, ...]
    """Names of new definitions."""
    changed: tuple[str, ...]
    removed: tuple[str, ...]
    removed_lines: tuple[str, ...]
    uses: tuple[Use, ...]
    baselines: tuple[str, ...]
    gaps: tuple[str, ...]

    def as_text(self) -> str:
        uses = (
            f"depth {u.depth}: {u.name} at {u.path}:{u.line}, in {u.within or 'the top level'}"
            for u in self.uses
        )
        sections = {
            "Definitions added": self.added,
            "Definitions changed": self.changed,
            "Definitions removed": self.removed,
            "Lines removed or replaced": self.removed_lines,
            "Baselines, before and after": self.baselines,
            "Not traced": self.gaps,
        }
        parts = [f"{title}:\n{page(lines, 2_500) or 'none'}" for title, lines in sections.items()]
        reach = (
            f"Blast radius, as uses before the patch to depth {self.depth}:\n{page(uses, 12_000) or 'none'}"
        )
        return "\n\n".join([*parts, reach])


@dataclass
class _Change:
    """One file's diff, against that file as it was."""

    path: str
    added: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    within: list[str] = field(default_factory=list)
    fits: bool = True


def trace(patch: str, repository: Repository, architecture: Architecture) -> Trace:
    changes = [_change(file, repository) for file in split_diff(patch) if file.path]
    gaps = [
        f"{change.path} is not in the repository as the patch expects it"
        for change in changes
        if not change.fits
    ]
    if not changes:
        gaps.append("the patch names no file")
    defined = _defined([line for change in changes for line in change.added])
    undefined = _defined([line for change in changes for line in change.removed])
    removed = [name for name in undefined if name not in defined]
    within = [name for change in changes for name in change.within]
    changed = [name for name in dict.fromkeys([*within, *undefined]) if name and name not in removed]
    uses = tuple(_uses([*removed, *changed], repository, architecture.depth, gaps))
    return Trace(
        depth=architecture.depth,
        added=tuple(name for name in defined if name not in undefined),
        changed=tuple(changed),
        removed=tuple(removed),
        removed_lines=tuple(
            f"{c.path}: {line.strip()}" for c in changes for line in c.removed if line.strip()
        ),
        uses=uses,
        baselines=tuple(
            f"{base.what}: {base.count} before, {base.count + _growth(changes, base.text, base.path)} after"
            for base in architecture.baselines
        ),
        gaps=tuple(gaps),
    )


def _change(file: FileDiff, repository: Repository) -> _Change:
    change = _Change(file.path)
    before = repository.lines(file.path) if file.path in repository.files else []
    for start, hunk in _hunks(file):
        old = [line[1:] for line in hunk if not line.startswith("+")]
        starts = (n for n in range(len(before) + 1) if before[n : n + len(old)] == old)
        found = min(starts, key=lambda n: abs(n - start), default=None)
        change.fits &= found is not None
        above = before[: found or 0]
        for line in hunk:
            if line.startswith(("+", "-")):
                (change.added if line[0] == "+" else change.removed).append(line[1:])
                if found is not None and before:
                    change.within.append(_enclosing(above, line[1:]))
            above.append(line[1:])
    new = set(_defined(change.added)) - set(_defined(change.removed))
    change.within = [name for name in change.within if name not in new]
    return change


def _hunks(file: FileDiff) -> Iterator[tuple[int, list[str]]]:
    for text in re.split(r"^(?=@@ )", file.text.replace("\r\n", "\n"), flags=re.MULTILINE)[1:]:
        if header := _HUNK.match(text):
            lines = text.rstrip("\n").split("\n")[1:]
            yield int(header[1]) - 1, [line for line in lines if line[:1] in ("+", "-", " ", "")]


def _uses(names: Sequence[str], repository: Repository, depth: int, gaps: list[str]) -> Iterator[Use]:
    followed: set[str] = set()
    for step in range(1, depth + 1):
        names = [name for name in dict.fromkeys(names) if name and name not in followed]
        followed.update(names)
        if len(names) > _MOST_NAMES:
            gaps.append(f"{len(names) - _MOST_NAMES} more names at depth {step}")
        reached = []
        for name in names[:_MOST_NAMES]:
            hits = [hit for hit in repository.search(name) if _is_use(hit[0], hit[2], name)]
            if len(hits) > _MOST_USES:
                gaps.append(f"{len(hits) - _MOST_USES} more uses of {name}")
            for path, number, line in hits[:_MOST_USES]:
                within = "".join(_defined([line])) or _enclosing(repository.lines(path)[: number - 1], line)
                reached.append(within)
                yield Use(depth=step, name=name, path=path, line=number, within=within)
        names = reached


def _is_use(path: str, line: str, name: str) -> bool:
    is_prose = path.endswith(_NOT_CODE) or line.lstrip().startswith(("#", "//", "/*", "* "))
    return not is_prose and _defined([line]) != [name] and bool(re.search(rf"\b{name}\b", line))


def _enclosing(above: Sequence[str], line: str) -> str:
    """The nearest definition that `line` is indented under."""
    indent = _indent(line) if line.strip() else 0
    for earlier in reversed(above):
        if indent == 0:
            break
        # A bracket that closes a long signature stands as far out as its definition.
        if earlier.strip() and _indent(earlier) < indent and earlier.lstrip()[0] not in ")]{#":
            indent = _indent(earlier)
            if names := _defined([earlier]):
                return names[0]
    return ""


def _defined(lines: Sequence[str]) -> list[str]:
    """Special methods are left out: code reaches them through their class."""
    names = (found[1] for line in lines if (found := _DEFINITION.match(line)))
    return [name for name in dict.fromkeys(names) if not (name.startswith("__") and name.endswith("__"))]


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _growth(changes: Sequence[_Change], text: str, path: str) -> int:
    return sum(
        sum(text in line for line in change.added) - sum(text in line for line in change.removed)
        for change in changes
        if is_under(change.path, path)
    )
