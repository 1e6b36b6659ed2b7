"""A repository as text that may be shown to a model.

Every step looks paths up in one list of files, so nothing else can be reached, however it is named.
"""

import os
import posixpath
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from pathspec import GitIgnoreSpec

from rubric_miner.prompts.showing import masked
from rubric_miner.records.errors import InputError

MOST_FILES = 50_000
MOST_BYTES = 1_000_000

Rules = list[tuple[Path, GitIgnoreSpec]]


class Repository:
    """Leaves out what git ignores, hidden files, links, binary files and files over `MOST_BYTES`."""

    def __init__(self, root: str | Path) -> None:
        self.root = Path(root).resolve()
        if not self.root.is_dir():
            raise InputError(f"{root} is not a folder. Give the top of the repository.")
        self._lines: dict[str, list[str]] = {}

    @cached_property
    def files(self) -> dict[str, str]:
        """Text by path, in order."""
        paths = []
        for path in _walk(self.root, _inherited(self.root)):
            paths.append(path)
            if len(paths) > MOST_FILES:
                raise InputError(f"{self.root} has over {MOST_FILES:,} files. Give a folder within it.")
        texts = {path.relative_to(self.root).as_posix(): _text(path) for path in paths}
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


def _walk(folder: Path, rules: Rules) -> Iterator[Path]:
    rules = [*rules, *_rules(folder, folder / ".git/info/exclude", folder / ".gitignore")]
    for path in sorted(folder.iterdir()):
        if (
            path.name.startswith(".")
            or path.name == "__pycache__"
            or path.is_symlink()
            or _ignored(path, rules)
        ):
            continue
        if path.is_dir():
            yield from _walk(path, rules)
        elif path.is_file() and path.stat().st_size <= MOST_BYTES:
            yield path


def _inherited(root: Path) -> Rules:
    """The user's own rules and those of an enclosing checkout, but for any that ignore `root` whole."""
    settings = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    rules = _rules(root, settings / "git/ignore")
    top = next((folder for folder in (root, *root.parents) if (folder / ".git").exists()), root)
    for folder in reversed(root.parents):
        if folder.is_relative_to(top):
            found = _rules(folder, folder / ".git/info/exclude", folder / ".gitignore")
            rules += (rule for rule in found if not _ignored(root, [rule]))
    return rules


def _rules(folder: Path, *files: Path) -> Rules:
    try:
        return [
            (folder, GitIgnoreSpec.from_lines(_text(file).split("\n"))) for file in files if file.is_file()
        ]
    except ValueError as error:
        raise InputError(f"Cannot tell which files {folder} ignores: {error}. Correct that line.") from error


def _ignored(path: Path, rules: Rules) -> bool:
    """The deepest file with a rule for the path decides."""
    for folder, spec in reversed(rules):
        matched = spec.check_file(path.relative_to(folder).as_posix() + "/" * path.is_dir()).include
        if matched is not None:
            return matched
    return False


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8-sig", errors="replace")
