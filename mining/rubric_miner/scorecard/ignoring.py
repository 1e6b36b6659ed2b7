"""Which paths git ignores, also in a folder that is no checkout."""

import os
import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pathspec import GitIgnoreSpec

from rubric_miner.records.errors import InputError


@dataclass(frozen=True)
class Rule:
    """A line of an ignore file, for the paths under `folder`."""

    folder: str
    """As a prefix of those paths."""
    glob: str
    only_folders: bool
    spec: GitIgnoreSpec

    def names(self, path: Path) -> bool:
        """pathspec also matches what lies within a match, so that `!src/` would let `src/keys.txt` out."""
        relative = path.as_posix().removeprefix(self.folder)
        found = self.spec.patterns[0].match_file(relative)
        if not found or (self.only_folders and not path.is_dir()):
            return False
        at_any_depth = self.glob in ("*", "**", "**/*") or self.glob.endswith("/**")
        return at_any_depth or found.match.end() == len(relative)


def is_ignored(path: Path, rules: Sequence[Rule]) -> bool:
    """The last rule that names it decides. Its parents are the caller's to check."""
    return next((bool(rule.spec.patterns[0].include) for rule in reversed(rules) if rule.names(path)), False)


def rules_in(folder: Path) -> list[Rule]:
    files = [folder / ".gitignore"]
    if (folder / ".git").exists():
        # A worktree or a submodule keeps this file elsewhere.
        files.insert(
            0, folder / (_git(folder, "rev-parse", "--git-path", "info/exclude") or ".git/info/exclude")
        )
    return [rule for file in files for rule in _read(file, folder)]


def rules_above(root: Path) -> list[Rule]:
    """The user's own rules and an enclosing checkout's, but for any such as `*` that take in `root` too."""
    top = next((folder for folder in (root, *root.parents) if (folder / ".git").exists()), root)
    default = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "git/ignore")
    rules = _read(top / (_git(top, "config", "--path", "core.excludesFile") or default), top)
    rules += (
        rule for folder in root.parents[::-1] if folder.is_relative_to(top) for rule in rules_in(folder)
    )
    if root == top or not is_ignored(root, rules):
        return rules
    return [rule for rule in rules if not rule.names(root)]


def _read(file: Path, folder: Path) -> list[Rule]:
    rules, prefix = [], f"{folder.as_posix().rstrip('/')}/"
    for line in file.read_text("utf-8-sig", "replace").split("\n") if file.is_file() else ():
        only_folders = line.rstrip().endswith("/")
        pattern = line.rstrip().removesuffix("/") if only_folders else line
        try:
            spec = GitIgnoreSpec.from_lines([pattern])
        except ValueError as error:
            raise InputError(
                f"Cannot tell which files {file} ignores: {error}. Correct that line."
            ) from error
        if spec.patterns and spec.patterns[0].include is not None:
            rules.append(Rule(prefix, pattern.rstrip().removeprefix("!"), only_folders, spec))
    return rules


def _git(folder: Path, *question: str) -> str:
    """Only for look-ups of settings, which start none of a repository's hooks."""
    if not shutil.which("git"):
        return ""
    return os.fsdecode(subprocess.run(["git", *question], cwd=folder, capture_output=True).stdout).strip()
