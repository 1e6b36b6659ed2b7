"""What a newcomer meets: quick help, advice that works, errors with a next step, and signs of life."""

import shlex
import subprocess
import sys

import pytest

from rubric_miner.embedding import RETRIEVAL_MODEL
from rubric_miner.records import progress
from tests.docs.project import write, write_run_folder

HEAVY = {"anthropic", "datasets", "faiss", "numpy", "onnxruntime", "openai", "pydantic", "rich", "torch"}


# Typer itself imports pydantic to describe a command's options.
@pytest.mark.parametrize(("command", "allowed"), [([], set()), (["mine"], {"pydantic"})])
def test_help_loads_no_heavy_library(command, allowed):
    arguments = [sys.executable, "-X", "importtime", "-m", "rubric_miner", *command, "--help"]
    ran = subprocess.run(arguments, capture_output=True, text=True, check=True)

    imported = {line.rpartition("|")[2].strip() for line in ran.stderr.splitlines()}
    assert "typer" in imported
    assert imported.isdisjoint(HEAVY - allowed)


def test_help_cuts_no_summary_short(cli):
    assert "...\n" not in cli("--help").out.partition("Commands:")[2]


def test_the_commands_that_the_demo_suggests_work(cli, scripted_model, monkeypatch):
    scripted_model().host(monkeypatch)
    lines = cli("demo").out.splitlines()
    browse, mine = (shlex.split(line)[1:] for line in lines if line.startswith("  rubric-miner "))

    assert cli(*browse).code == 0
    assert cli(*mine, "--dry-run").code == 0


@pytest.mark.parametrize(
    ("command", "advice"),
    [
        ("pool import absent -o pool.jsonl", "Check the path"),
        ("pool import run -o task.txt/pool.jsonl", "task.txt is not a folder that you can write to"),
        ("retrieve starter --task run", "Give the path of a file"),
    ],
)
def test_a_wrong_path_gets_a_next_step(cli, command, advice):
    write_run_folder("run", 3)
    write("task.txt", "A task.")

    ran = cli(*command.split())

    assert (ran.code, advice in ran.err) == (2, True), ran.err


def test_a_run_folder_with_no_accepted_patch_is_not_called_uncovered(cli, scripted_model):
    write_run_folder("run", 12)
    quick = ["--probe-count", 6, "--dedup-model", RETRIEVAL_MODEL]

    ran = cli("mine", "run", "--name", "ours", "--curator", scripted_model().spec, *quick)

    assert "Failures flagged: 100%" in ran.out and "pool import --tasks" in ran.out
    assert "Failures covered" not in ran.out


def test_long_jobs_show_progress_without_a_terminal(cli, scripted_model, monkeypatch):
    write_run_folder("run", 3)
    command = ["judge", "--attempts", "run", "--library", "starter", "--judge", scripted_model().spec]
    assert "so far" not in cli("pool", "stats", "run").err

    monkeypatch.setattr(progress, "SECONDS_BETWEEN_NOTES", 0)
    notes = cli(*command).err

    assert "Reading rows: 2 so far" in notes
    assert "Embedding texts: 1 of " in notes
    assert "Judging: 2 of " in notes
