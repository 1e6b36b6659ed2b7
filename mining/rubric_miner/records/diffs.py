"""A diff as a list of files, each of a kind.

Agents leave short hunks and stray text, which diff parsers reject. Only file boundaries and paths matter
here, so those are all that is read, and joining the files' texts gives back the raw diff.
"""

import codecs
import re
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import PurePosixPath
from typing import Literal

Kind = Literal["binary", "generated", "vendored", "scratch", "test", "source"]

# A git header takes its own ---/+++ lines with it, so that they do not start a second file.
_FILE_START = re.compile(
    r"^diff --git .*\n?(?:(?!diff --git |@@).*\n)*|^--- .*\n\+\+\+ .*\n@@ -\d", re.MULTILINE
)
_FIRST_HUNK = re.compile(r"^(?:@@|GIT binary patch)", re.MULTILINE)
# From the most to the least reliable place to read a file's path.
_PATH_LINES = [
    re.compile(pattern, re.MULTILINE)
    for pattern in (
        r"^\+\+\+ (?!/dev/null)([^\t\r\n]+)",
        r"^--- (?!/dev/null)([^\t\r\n]+)",
        r"^diff --git (a/([^\r\n]{1,1000})) b/\2\r?$",
        r'^diff --git [^\r\n]*? ("?b/[^\r\n]+)',
    )
]

_VENDORED_FOLDERS = {"node_modules", "site-packages", "vendor", "third_party", "venv", ".venv", ".tox"}
_VIRTUALENV = re.compile(r"[\w.-]*env\w*/(?:bin/|Scripts/|lib(?:64)?/python|pyvenv\.cfg)")
_GENERATED_FOLDERS = {"__pycache__", ".pytest_cache", ".mypy_cache", "_build", ".gradle"}
_OUTPUT_ROOTS = {"build", "dist", "target"}
_GENERATED_ENDINGS = (".lock", "-lock.json", "-lock.yaml", "go.sum", ".min.js", ".min.css", ".js.map", ".pyc")
_TEST_FOLDERS = {"test", "tests", "__tests__"}
_TEST_NAME = re.compile(r"^test_|^tests\.py$|_test\.\w+$|\.(?:test|spec)\.\w+$|Test\.java$")
_SCRATCH_NAME = re.compile(
    r"(?:repro|reproduce|reproducer|reproduction|scratch|debug|verify|test)(?:[_-][\w-]*)?\d*\.(?:py|js|ts|sh)"
)


@dataclass(frozen=True)
class FileDiff:
    text: str

    @cached_property
    def header(self) -> str:
        hunk = _FIRST_HUNK.search(self.text)
        return self.text[: hunk.start()] if hunk else self.text

    @cached_property
    def path(self) -> str:
        """Empty for text that names no file."""
        for line in _PATH_LINES:
            if found := line.search(self.header):
                return re.sub(r"^[ab]/", "", _unquoted(found[1]))
        return ""

    @property
    def is_new(self) -> bool:
        return "\nnew file mode" in self.header or "--- /dev/null" in self.header

    @cached_property
    def kind(self) -> Kind:
        """Told by whole path segments. An edit to a file that the project already had may be the fix."""
        path = PurePosixPath(self.path)
        folders = set(path.parts[:-1])
        if "\nBinary files " in self.header or self.text.startswith("GIT binary patch", len(self.header)):
            return "binary"
        if path.name.endswith(_GENERATED_ENDINGS) or folders & _GENERATED_FOLDERS:
            return "generated"
        if self.is_new and (folders & _VENDORED_FOLDERS or _VIRTUALENV.match(self.path)):
            return "vendored"
        if self.is_new and folders and path.parts[0] in _OUTPUT_ROOTS:
            return "generated"
        if self.is_new and not folders and _SCRATCH_NAME.fullmatch(path.name):
            return "scratch"
        if _TEST_NAME.search(path.name) or _holds_tests(path):
            return "test"
        return "source"


def split_diff(patch: str) -> list[FileDiff]:
    starts = [header.start() for header in _FILE_START.finditer(patch)]
    if starts and not patch[: starts[0]].strip():
        starts.pop(0)
    return [FileDiff(patch[start:end]) for start, end in pairwise([0, *starts, len(patch)]) if start < end]


def _holds_tests(path: PurePosixPath) -> bool:
    # A Python package may ship a `test` module of its own, such as a framework's test client.
    folders = _TEST_FOLDERS - {"test"} if path.suffix == ".py" else _TEST_FOLDERS
    return not folders.isdisjoint(path.parts[:-1])


def _unquoted(path: str) -> str:
    """Git quotes an unusual path and escapes its UTF-8 bytes."""
    if not re.fullmatch(r'"(?:[^\\]|\\[0-3][0-7]{2}|\\[abtnvfr"\\])*"', path):
        return path
    return codecs.escape_decode(path[1:-1].encode(errors="replace"))[0].decode(errors="replace")
