"""What a scorecard's writer may see, against git's own list."""

import random
import subprocess
from pathlib import Path

import pytest

from rubric_miner.scorecard.repository import Repository

GLOBS = ["*", "*/", "*.py", "*.log", "y.log", "/x.py", "a", "a/", "a/*", "a/b", "a/**", "a/**/", "b", "b/"]
GLOBS += ["b/**", "**/b/y.log", "**/*", "/*", "a/**/x.py", "# a", ""]


def git(*arguments):
    return subprocess.check_output(["git", *arguments], text=True, stderr=subprocess.DEVNULL).split()


def fill(top):
    for folder in ("", "a", "b", "a/b", "a/b/a"):
        Path(top, folder).mkdir(parents=True, exist_ok=True)
        for name in ("x.py", "y.log"):
            Path(top, folder, name).write_text("text")


@pytest.fixture(autouse=True)
def checkout(isolated, monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(Path("settings").resolve()))
    git("init", "repo")
    fill("repo")


def test_any_rules_leave_the_files_that_git_leaves():
    chance = random.Random(0)
    for _ in range(120):
        for folder in ("repo", "repo/a"):
            lines = [chance.choice(["", "!"]) + glob for glob in chance.sample(GLOBS, chance.randint(0, 4))]
            Path(folder, ".gitignore").write_text("\n".join(line for line in lines if line != "!"))
        listed = git("-C", "repo", "ls-files", "--others", "--exclude-standard")
        assert set(Repository("repo").files) == {path for path in listed if not path.endswith(".gitignore")}


def test_the_ignore_file_in_a_users_settings_counts():
    Path("mine").write_text("*.log\n/a/b\n")
    git("config", "--global", "core.excludesFile", Path("mine").resolve())
    assert list(Repository("repo/a").files) == ["x.py"]


def test_a_worktree_keeps_its_checkouts_own_rules():
    git("-C", "repo", "-c", "user.name=a", "-c", "user.email=a@b", "commit", "--allow-empty", "-m", "Start")
    git("-C", "repo", "worktree", "add", "../tree")
    fill("tree")
    Path("repo/.git/info/exclude").write_text("a\nb\n*.log\n")
    assert list(Repository("tree").files) == ["x.py"]
