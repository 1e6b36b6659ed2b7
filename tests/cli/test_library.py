import io
import json
import subprocess
import sys
from pathlib import Path

import pytest

from rubric_miner.pool import write_pool
from tests.library.samples import CALLERS, CLOCKS, LOCKS, PROBES, THEATRE, lesson, mined, published


@pytest.fixture(autouse=True)
def base(isolated):
    Path("task.txt").write_text(PROBES[3].problem_statement)
    Path("fix.diff").write_bytes(PROBES[3].model_patch.encode() + b"+caf\xe9\r\n")
    return mined()


def rows(ran):
    assert ran.code == 0, ran.err
    return [json.loads(line) for line in ran.out.splitlines()]


def test_drop_then_list_show_diff_and_why(cli):
    (made,) = rows(cli("library", "drop", "base", "--category", "Verification_Theatre", "--json"))
    assert (made["version"], made["parent"], made["lessons"], made["dropped"]) == ("base-v2", "base-v1", 3, 1)
    assert {"base-v1", "base-v2"} <= {row["version"] for row in rows(cli("library", "list", "--json"))}
    assert "dropped category 'verification theatre'" in cli("library", "list").out

    (shown,) = rows(cli("library", "show", "base", "--category", "partial fix", "--json"))
    assert [each["id"] for each in shown["lessons"]] == [CLOCKS.id, CALLERS.id]
    assert "Model-written: lessons and probe results" in cli("library", "show", "base").out
    assert LOCKS.exemption in cli("library", "show", "base", "release-every").out

    (difference,) = rows(cli("library", "diff", "base-v1", "base-v2", "--json"))
    assert [change["id"] for change in difference["dropped"]] == [THEATRE.id]
    assert f"dropped  {THEATRE.id}" in cli("library", "diff", "base").out
    assert cli("library", "why", THEATRE.id).out.endswith("Fate: dropped in base-v2\n")
    assert rows(cli("library", "why", "base-v1", THEATRE.id, "--json"))[0]["fate"] == "kept in base-v1"


def test_merge_and_dedup(cli):
    published("other", [lesson("Update all the callers", results="0111")])
    merged = cli("library", "merge", "base", "other", "--name", "both", "--threshold", 1)
    assert merged.out.startswith("both-v1, from base-v1: 5 lessons")
    assert cli("library", "dedup", "both").out.startswith("both-v2, from both-v1: 4 lessons")
    assert "no version was written" in cli("library", "dedup", "both").err


def test_show_lists_a_categorys_lessons_and_checks_the_files(cli):
    shown = cli("library", "show", "base", "--category", "Missed_Edge-Cases").out
    assert shown.splitlines()[-1].split(maxsplit=2)[:2] == [LOCKS.id, "50%"]
    assert CLOCKS.id not in shown
    assert "'partial fix'" in cli("library", "show", "base", "--category", "nope").err
    Path("libraries/base-v1/lesson-vectors.npy").write_bytes(b"")
    assert "lesson-vectors.npy does not match" in cli("library", "show", "base").err


def test_an_import_that_changes_nothing_says_so(cli):
    cli("library", "drop", "base", "--id", LOCKS.id)
    cli("library", "export", "base", "-o", "lessons.md")
    ran = cli("library", "import", "lessons.md", "--name", "base")
    assert "no version was written" in ran.err
    assert "3 lessons kept, 0 dropped" in ran.out


def test_export_refuses_a_folder(cli):
    ran = cli("library", "export", "base", "-o", "libraries")
    assert ran.code == 2 and "is a folder" in ran.err


def test_export_pipes_into_import(cli, monkeypatch):
    edited = cli("library", "export", "base", "--format", "markdown").out.replace("every lock", "all locks")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(edited.encode())))
    assert "validate" in cli("library", "import", "-", "--name", "base").err
    assert [row["applicability"] for row in rows(cli("library", "export", "base"))] == [0.5, None, 1, 0.25]


def test_list_goes_on_past_a_damaged_version(cli, base):
    published("other")
    (base.path / "rubrics.jsonl").write_text("")
    ran = cli("library", "list")
    assert "other-v1" in ran.out
    assert "base-v1 is damaged" in ran.err


def test_retrieve_one_task(cli):
    command = ("retrieve", "base", "--task", "task.txt", "--patch", "fix.diff", "-k", 2)
    (result,) = rows(cli(*command, "--json"))
    assert {hit["id"] for hit in result["hits"]} == {LOCKS.id, CALLERS.id}
    assert all(hit["why"] in cli(*command).out for hit in result["hits"])
    assert LOCKS.as_prompt() in cli(*command, "--format", "prompt").out


def test_retrieve_attempts(cli):
    write_pool(PROBES, Path("pool.jsonl"))
    results = rows(cli("retrieve", "base", "--attempts", "pool.jsonl", "-k", 1, "--mode", "cosine", "--json"))
    assert [result["id"] for result in results] == ["p1", "p2", "p3", "p4"]
    assert [result["hits"][0]["id"] for result in results] == [CLOCKS.id, CLOCKS.id, LOCKS.id, LOCKS.id]


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("library drop base --category partial-fix --category typo", "'verification theatre'"),
        ("library show nothing", "No library 'nothing'"),
        ("library show task.txt", "is a file"),
        ("library diff base", "no parent"),
        ("library why nothing", "No lesson"),
        ("library merge base base-v1", "two different"),
        ("library import gone.md --name x", "Cannot read gone.md"),
        ("library import fix.diff --name x", "not UTF-8"),
        ("retrieve base", "either --task"),
        ("retrieve base --task task.txt --attempts task.txt", "either --task"),
        ("retrieve base --task - --patch -", "Only one"),
    ],
)
def test_wrong_input_exits_2_with_its_cause(cli, command, cause):
    ran = cli(*command.split())
    assert (ran.code, ran.out) == (2, "")
    assert cause in ran.err


def test_show_waits_for_no_heavy_import():
    command = [sys.executable, "-X", "importtime", "-m", "rubric_miner", "library", "show", "base"]
    ran = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in ran.stderr.splitlines()}
    assert "pydantic" in imported
    assert not imported & {"numpy", "faiss", "onnxruntime", "torch"}
