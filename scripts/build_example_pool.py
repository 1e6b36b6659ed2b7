"""Build the example pool from examples/tasks/, labelling each attempt by running its task's tests.

Usage: python scripts/build_example_pool.py [OUTPUT]

Each TOML file is one project. A task has an `issue`, its `files`, `tests` written as a doctest, an
accepted `fix` and some `attempts`. A fix or an attempt is a series of search-and-replace edits with
`@@` lines between them. In an edit, "-" lines are removed, "+" lines are added and the others are
context; what it searches for must occur exactly once in the task's files.
"""

import difflib
import doctest
import hashlib
import json
import sys
import tempfile
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unittest.mock import patch

EXAMPLES = Path(__file__).resolve().parent.parent / "examples"
# Enough to show each short file whole, so that an attempt can be judged from its diff alone.
CONTEXT_LINES = 30

Files = dict[str, str]


def apply_edits(files: Files, edits: str) -> Files:
    edited = dict(files)
    for edit in edits.split("@@\n"):
        lines = edit.splitlines(keepends=True)
        old = "".join(line[1:] for line in lines if not line.startswith("+"))
        new = "".join(line[1:] for line in lines if not line.startswith("-"))
        matches = [path for path, text in edited.items() for _ in range(text.count(old))]
        if len(matches) != 1:
            raise ValueError(f"An edit must match once, but this matches {len(matches)} times:\n{old}")
        edited[matches[0]] = edited[matches[0]].replace(old, new)
    return edited


def git_diff(before: Files, after: Files) -> str:
    lines = []
    for path in sorted(before):
        if before[path] != after[path]:
            old, new = before[path].splitlines(keepends=True), after[path].splitlines(keepends=True)
            lines.append(f"diff --git a/{path} b/{path}\n")
            lines.extend(difflib.unified_diff(old, new, f"a/{path}", f"b/{path}", n=CONTEXT_LINES))
    return "".join(lines)


class StableRunner(doctest.DocTestRunner):
    """Reports without the tracebacks, messages and addresses that differ between Python versions."""

    def report_failure(self, out: Any, test: doctest.DocTest, example: doctest.Example, got: str) -> None:
        expected = f"raises {example.exc_msg}" if example.exc_msg else example.want
        expected, got = (text.strip() or "no output and no error" for text in (expected, got))
        if got.startswith("<generator object"):
            got = "a generator"
        out(f"FAILED {example.source}  expected: {expected}\n  got: {got}\n")

    def report_unexpected_exception(
        self, out: Any, test: doctest.DocTest, example: doctest.Example, exc_info: Any
    ) -> None:
        self.report_failure(out, test, example, f"raises {exc_info[0].__name__}")


def run_tests(files: Files, tests: str) -> tuple[bool, str]:
    """Run the tests on these files in a temporary folder; return whether they passed, and their report."""
    test = doctest.DocTestParser().get_doctest(tests, {}, "task", None, None)
    report: list[str] = []
    with tempfile.TemporaryDirectory() as folder, patch.object(sys, "path", [folder, *sys.path]):
        for path, text in files.items():
            file = Path(folder, path)
            file.parent.mkdir(exist_ok=True)
            file.with_name("__init__.py").touch()
            file.write_text(text, encoding="utf-8")
        runner = StableRunner(verbose=False, optionflags=doctest.IGNORE_EXCEPTION_DETAIL)
        failed, attempted = runner.run(test, out=report.append)
    # The next run must import its own copy of these packages.
    packages = {Path(path).parts[0] for path in files}
    for module in [name for name in sys.modules if name.partition(".")[0] in packages]:
        del sys.modules[module]
    return not failed, "".join(report) + f"{attempted - failed} passed, {failed} failed\n"


def task_rows(repo: str, instance_id: str, task: dict[str, Any]) -> Iterator[dict[str, Any]]:
    files, tests = task["files"], task["tests"]
    fixed = apply_edits(files, task["fix"])
    if run_tests(files, tests)[0]:
        raise ValueError(f"{instance_id}: the tests already pass without the fix.")
    passed, report = run_tests(fixed, tests)
    if not passed:
        raise ValueError(f"{instance_id}: the tests fail with the accepted fix:\n{report}")
    # These are put back before each run, so that an attempt cannot pass by weakening them.
    original_tests = {path: text for path, text in files.items() if path.startswith("tests/")}
    for edits in task["attempts"]:
        attempt = apply_edits(files, edits)
        diff = git_diff(files, attempt)
        resolved, report = run_tests(attempt | original_tests, tests)
        yield {
            "id": f"{instance_id}-{hashlib.sha256(diff.encode()).hexdigest()[:8]}",
            "instance_id": instance_id,
            "repo": repo,
            "problem_statement": task["issue"].strip(),
            "model_patch": diff,
            "resolved": resolved,
            "model_name_or_path": "example",
            "gold_patch": git_diff(files, fixed),
            "test_output": report,
        }


def build_pool(output: Path) -> None:
    rows: list[dict[str, Any]] = []
    for file in sorted((EXAMPLES / "tasks").glob("*.toml")):
        project = tomllib.loads(file.read_text(encoding="utf-8"))
        repo = project["repo"]
        for number, task in enumerate(project["tasks"], start=1):
            rows.extend(task_rows(repo, f"{repo.replace('/', '__')}-{number}", task))
    rows.sort(key=lambda row: row["id"])
    output.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8", newline="\n")
    right = sum(row["resolved"] for row in rows)
    print(f"Wrote {len(rows)} attempts ({right} right, {len(rows) - right} wrong) to {output}")


if __name__ == "__main__":
    build_pool(Path(sys.argv[1]) if len(sys.argv) > 1 else EXAMPLES / "demo" / "pool.jsonl")
