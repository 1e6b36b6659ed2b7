"""A repository as text that may be shown to a model.

Every step looks paths up in one list of files, so nothing else can be reached, however it is named.
"""

import posixpath
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from rubric_miner.prompts import masked
from rubric_miner.records.errors import InputError
from rubric_miner.scorecard.ignoring import Rule, is_ignored, rules_above, rules_in

MOST_FILES = 50_000
MOST_BYTES = 1_000_000
# A scorecard is written blind, and the patches to be judged are often saved beside the code.
_PATCHES = (".diff", ".patch", ".rej")


class Repository:
    """Leaves out what git ignores, hidden files, links, patches, binary files and files over `MOST_BYTES`."""

    def __init__(self, root: str | Path) -> None:
        self.root = Path(root).resolve()
        if not self.root.is_dir():
            raise InputError(f"{root} is not a folder. Give the top of the repository.")
        self._lines: dict[str, list[str]] = {}

    @cached_property
    def files(self) -> dict[str, str]:
        """Text by path, in order."""
        paths = []
        for path in _walk(self.root, rules_above(self.root)):
            paths.append(path)
            if len(paths) > MOST_FILES:
                raise InputError(f"{self.root} has over {MOST_FILES:,} files. Give a folder within it.")
        texts = {
            path.relative_to(self.root).as_posix(): path.read_text("utf-8-sig", "replace") for path in paths
        }
        return {path: text for path, text in texts.items() if "\0" not in text and path.isprintable()}

    def under(self, path: str) -> list[str]:
        return [file for file in self.files if is_under(file, path)]

    def lines(self, path: str) -> list[str]:
        """Masked as a whole, since a page or a search would show too little of a key to recognise it."""
        if path not in self._lines:
            self._lines[path] = masked(self.files[path]).removesuffix("\n").split("\n")
        return self._lines[path]

    def search(self, text: str, path: str = "") -> Iterator[tuple[str, int, str]]:
        """File, line number and line for each line that contains `text`."""
        for file in self.under(path):
            if text in self.files[file]:
                yield from ((file, n, line) for n, line in enumerate(self.lines(file), 1) if text in line)


def is_under(file: str, path: str) -> bool:
    path = posixpath.normpath(path)
    return path in (".", file) or file.startswith(f"{path}/")


def _walk(folder: Path, rules: list[Rule]) -> Iterator[Path]:
    rules = [*rules, *rules_in(folder)]
    for path in sorted(folder.iterdir()):
        if path.name.startswith((".", "__pycache__")) or path.is_symlink() or is_ignored(path, rules):
            continue
        if path.is_dir():
            yield from _walk(path, rules)
        elif path.is_file() and path.suffix not in _PATCHES and path.stat().st_size <= MOST_BYTES:
            yield path
