"""Each page's examples are run as written, in order, in one folder."""

import json
import subprocess
from pathlib import Path

import pytest

from tests.docs.manual import PAGES, ROOT, block, blocks
from tests.docs.project import PATCH, TASK, label_referrals, write, write_project

QUICK = {"formats.md", "pools.md"}
# The figures' commands are benchmarks.
WITH_EXAMPLES = [
    pytest.param(page, id=page.name, marks=() if page.name in QUICK else pytest.mark.slow)
    for page in PAGES
    if page.name != "figures.md" and any(each.runs for each in blocks(page))
]


def shell(code):
    ran = subprocess.run(
        ["bash", "-euo", "pipefail", "-c", code], capture_output=True, text=True, timeout=600
    )
    assert ran.returncode == 0, f"{code}\n{ran.stdout}\n{ran.stderr}"
    assert "Warning" not in ran.stderr and "Traceback" not in ran.stderr, ran.stderr
    return ran.stdout


@pytest.mark.parametrize("page", WITH_EXAMPLES)
def test_the_examples_run(page, providers):
    write_project()
    if page.name == "browser.md":
        shell(block("docs/measuring.md", "sh", "rubric-miner evaluate"))
    names = {"task": TASK, "patch": PATCH}
    for language, code, runs in blocks(page):
        if runs and language == "sh":
            shell(code)
            label_referrals()
        elif runs:
            exec(compile(code, page.name, "exec"), names)


def test_the_sample_lesson_can_be_imported(cli):
    write("lessons.md", block("docs/formats.md", "markdown"))

    assert cli("library", "import", "lessons.md", "--name", "ours").code == 0
    assert "Close what you open" in cli("library", "show", "ours").out


def test_the_sample_verdict_log_can_be_analysed(cli):
    write("run.jsonl", block("docs/formats.md", "json", "patch_hash"))

    ran = cli("analyze", "verdicts", "run.jsonl")

    assert (ran.code, "n=2" in ran.out) == (0, True), ran


def test_the_shipped_ids_hold_no_text():
    files = list(ROOT.glob("probes/*.ids.jsonl"))
    fields = {field for file in files for row in file.read_text().splitlines() for field in json.loads(row)}

    assert fields == {"id", "instance_id", "repo", "resolved", "task_hash", "content_hash"}
    assert all(f"`{Path(file).name}`" in (ROOT / "docs/formats.md").read_text() for file in files)


@pytest.mark.slow
def test_the_http_example(providers):
    serve, curl = block("docs/integrations.md", "sh", "curl").splitlines()
    with subprocess.Popen([*serve.split(), "--port", "0", "--json"], stdout=subprocess.PIPE) as server:
        try:
            url = json.loads(server.stdout.readline())["url"]
            assert "http://127.0.0.1:8377" in curl
            verdict = json.loads(shell(curl.replace("http://127.0.0.1:8377", url)))
        finally:
            server.terminate()

    assert verdict["error"] is None and "for_agent" in verdict
