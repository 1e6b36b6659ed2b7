"""What goes into the file, and what stays out."""

import hashlib
import io
import json
import re
import webbrowser
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rubric_miner import InputError, browser
from rubric_miner.browser import versions, write_page
from rubric_miner.browser.inlining import as_html
from rubric_miner.library import folders
from rubric_miner.measure import evaluate
from tests.browser.shown import data_of, evaluated, history, write_lines
from tests.library.samples import CALLERS, LESSONS, published
from tests.scripted import diff, make_pool

FLAG = {"criterion": "task", "status": "violated"}
STEPS = [
    {"instance_id": "t-1", "reward": 0.5, "step": 1, "findings": [FLAG]},
    {"instance_id": "t-1", "reward": 1, "step": 2},
]


@pytest.fixture(autouse=True)
def nothing_shipped(monkeypatch):
    monkeypatch.setattr(folders, "shipped", lambda _: Path("nothing-shipped"))


def attempt(patch, task="Fix it."):
    return write_lines(
        "pool.jsonl", [{"instance_id": "t-1", "problem_statement": task, "model_patch": patch}]
    )


def test_a_named_library_brings_its_ancestors_and_no_other_library(cli, tmp_path):
    history()
    published("private")

    named = cli("browse", "base", "--json")

    assert json.loads(named.out)["versions"] == ["base-v1", "base-v2"]
    assert data_of()["start"] == "base-v2"
    assert "private" not in json.dumps(data_of())
    assert str(tmp_path) not in Path("rubrics.html").read_text()
    assert write_page().versions == ["base-v1", "base-v2", "private-v1"]


def test_it_opens_only_when_asked_or_in_a_terminal(cli, monkeypatch, tmp_path):
    opened = []
    monkeypatch.setattr(webbrowser, "open", opened.append)
    published()

    cli("browse")
    assert not opened
    cli("browse", "--open", "-o", "out/my page.html")
    assert opened == [(tmp_path / "out/my page.html").as_uri()]


def test_an_unknown_probe_result_counts_in_no_rate():
    write_page(history()[1])

    [callers] = [lesson for lesson in data_of()["versions"][1]["lessons"] if lesson["id"] == CALLERS.id]
    assert callers["rates"] == {"all": "2/3", "wrong": "1/2", "right": "1/1"}


def test_many_versions_are_compared_with_their_parents_and_as_named(monkeypatch):
    monkeypatch.setattr(versions, "ALL_PAIRS", 2)
    published(lessons=LESSONS[:1], parent=history()[1])

    def pairs(*named):
        write_page(named)
        return {(each["old"][-1], each["new"][-1]) for each in data_of()["differences"]}

    assert pairs() == {("1", "2"), ("2", "3")}
    assert pairs("base-v3", "base-v1") == {("1", "2"), ("2", "3"), ("1", "3")}


def test_two_libraries_of_one_name_are_refused():
    with pytest.raises(InputError, match="both called base-v1"):
        write_page([published(), published(lessons=LESSONS[:1], root=Path("elsewhere"))])


def test_it_replaces_its_own_page_and_nothing_else():
    published()
    Path("index.html").write_text("<p>Mine.</p>")

    assert write_page() == write_page()
    with pytest.raises(InputError, match="not a page that `browse` wrote"):
        write_page(output="index.html")
    assert Path("index.html").read_text() == "<p>Mine.</p>"


def test_tasks_and_diffs_go_in_only_with_attempts():
    evaluation = evaluated()
    write_lines("results/stale.jsonl", STEPS)

    assert write_page(results="results").verdicts == 2 * len(evaluation.rows)
    assert "total of basket" not in json.dumps(data_of())

    assert write_page(results="results", attempts="pool.jsonl").patches == len(evaluation.rows)
    data = data_of()
    for verdict in data["verdicts"]:
        assert ("BUG" in data["cases"][verdict["case"]]["files"][0]["text"]) != verdict["resolved"]


def test_saved_results_read_alike_however_they_were_saved(cli):
    evaluated()
    Path("precision.json").write_text(cli("analyze", "precision", "results/task.jsonl", "--json").out)
    write_page(results=["results/evaluation.json", "results/task.jsonl"])
    expected = data_of()
    indented = json.dumps(json.loads(Path("results/evaluation.json").read_text()), indent=2)
    Path("saved.json").write_text(indented, encoding="utf-8-sig", newline="\r\n")

    write_page(results=["saved.json", "precision.json"])

    assert data_of() | {"verdicts": expected["verdicts"]} == expected


def test_only_an_agents_last_verdict_gets_its_patch_and_outcome(monkeypatch):
    log = Path(write_lines("run.jsonl", STEPS))
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(log.read_bytes())))
    Path("report.json").write_text(json.dumps({"resolved_ids": ["t-1"], "unresolved_ids": []}))

    write_page(results="-", labels="report.json", attempts=attempt(diff("return 1")))

    assert [(each["case"], each["resolved"]) for each in data_of()["verdicts"]] == [(None, None), (0, True)]
    assert data_of()["precision"][0]["run"] == "stdin"


def test_one_runs_patch_is_not_shown_for_anothers_verdict():
    logs = [write_lines(name, STEPS) for name in ("a.jsonl", "b.jsonl")]

    with pytest.raises(InputError, match="No verdict is about"):
        write_page(results=logs, attempts=attempt(diff("return 1")))


def test_keys_and_generated_files_stay_out():
    key = "sk-ant-api03-" + "a1B2" * 20
    log = write_lines("run.jsonl", [STEPS[0] | {"findings": [FLAG | {"evidence": key}]}])
    lock = diff("pinned", "poetry.lock")

    write_page(results=log, attempts=attempt(diff(f"KEY = '{key}'") + lock, f"Use {key}."))

    assert key not in Path("rubrics.html").read_text()
    assert [(file["path"], file["left_out"]) for file in data_of()["cases"][0]["files"]] == [
        ("shop/cart.py", 0),
        ("poetry.lock", len(lock)),
    ]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "no library to browse"),
        (["missing"], "No library 'missing'"),
        (["-o", "."], "Name a file"),
        (["--results", "absent.jsonl"], "Cannot read absent.jsonl"),
        (["--results", "."], "evaluation.json"),
        (["--results", "notes.txt"], "notes.txt, line 1"),
        (["--results", "cut.json"], "cut.json is not what `evaluate`"),
        (["--attempts", "notes.txt"], "Give their log with --results"),
    ],
)
def test_bad_input_is_named_and_writes_nothing(cli, arguments, cause):
    Path("notes.txt").write_text("Some notes.")
    Path("cut.json").write_text('{"arms": []}')

    ran = cli("browse", *arguments)

    assert (ran.code, cause in ran.err) == (2, True), ran.err
    assert not Path("rubrics.html").exists()


@given(
    st.lists(st.text() | st.sampled_from(["</script>", "<!--", "<script>", "$data", "\ud800"])).map("".join)
)
def test_any_text_comes_back_from_the_page_unchanged(text):
    held = (
        as_html({"text": text, "auc": float("nan")})
        .partition('type="application/json">')[2]
        .partition("<")[0]
    )

    assert json.loads(held) == {"text": text, "auc": None}


def test_the_chart_library_is_the_noted_build():
    vendor = Path(browser.__file__).parent / "vendor"
    noted = re.search(r"SHA-256: `(\w+)`", (vendor / "README.md").read_text())[1]

    assert hashlib.sha256((vendor / "chart.umd.min.js").read_text("utf-8").encode()).hexdigest() == noted


def test_an_arm_that_judged_nothing_does_not_stop_the_page(scripted_model):
    pool = [row | {"gold_patch": ""} for row in make_pool(2)]
    evaluate(pool, scripted_model().model, arms=["task", "oracle-written"], output="results")
    assert write_page(results="results").verdicts == 2
