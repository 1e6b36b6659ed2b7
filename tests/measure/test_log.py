from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from rubric_miner import InputError, Verdict
from rubric_miner.measure import LogLine, append_log, read_log
from rubric_miner.records.findings import Finding
from tests.measure.logs import found, saved, verdict


def test_a_judges_verdict_survives_the_log():
    findings = [
        Finding(case="p", criterion="a", applies=0.9, levels=(0.8, 0.2), evidence="x\u2028y"),
        Finding(case="p", criterion="b", applies=0, levels=(0, 1)),
    ]
    failed = Finding(case="p", criterion="a", error="cut off")
    verdicts = [Verdict.of(findings, id="p"), Verdict.of([failed], id="p")]
    lines = [LogLine.of_verdict(each, instance_id="t", step=0, resolved=False) for each in verdicts]
    for line in lines:
        append_log("logs/run.jsonl", line)
    assert read_log("logs/run.jsonl") == lines

    Path("plain.jsonl").write_text("\n".join(each.model_dump_json() for each in verdicts))
    assert read_log("plain.jsonl") == list(map(LogLine.of_verdict, verdicts))


def test_threads_append_whole_lines():
    lines = [LogLine(instance_id=str(n), reward=1, next_message="x" * 20_000) for n in range(24)]
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(append_log, ["run.jsonl"] * 24, lines))
    assert sorted(read_log("run.jsonl"), key=lambda line: int(line.instance_id)) == lines


def test_a_finding_by_hand_needs_only_its_status():
    statuses = ["met", "violated", "unsettled", "not applicable", "failed"]
    findings = [found("a", status) for status in statuses]
    (line,) = read_log(saved("run.jsonl", verdict(7, *findings, reward=None, error="cut off")))
    assert [finding.status for finding in line.findings] == statuses
    assert line.instance_id == "7"


def test_null_is_the_same_as_absent():
    nulls = saved("nulls.jsonl", verdict("a", found("x", title=None), run=None))
    assert read_log(nulls) == read_log(saved("plain.jsonl", verdict("a", found("x"))))


def test_a_file_saved_on_windows_reads_the_same():
    clean = Path(saved("clean.jsonl", verdict("a"), verdict("b", found("x"))))
    Path("windows.jsonl").write_bytes(b"\xef\xbb\xbf" + clean.read_bytes().replace(b"\n", b"\r\n\r\n"))
    assert read_log("windows.jsonl") == read_log(clean)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ({"reward": 1}, "instance_id"),
        ({"instance_id": "a", "rewards": 1}, 'needs a "reward"'),
        ({"instance_id": "a", "score": 1, "resolved": True}, 'needs a "reward"'),
        ({"instance_id": "a", "reward": 94}, "reward: Input should be less"),
        ({"instance_id": "a", "reward": float("nan")}, "reward"),
        ({"instance_id": "a", "reward": 1, "error": "timed out"}, "is unscored"),
        (verdict("a", found("x")) | {"reward": 1}, "cannot have a violation"),
        ({"instance_id": "a", "score": 1, "error": "timed out"}, "is unscored"),
        (verdict("a", found("x", "failed")), "is unscored"),
        (verdict("a", found("x", "unsettled")), "cannot have a violation"),
        (verdict("a", found("x", "broken")), 'needs a "status"'),
        (verdict("a", found("x", applies=True)), 'needs "levels"'),
        (verdict("a", seconds=-1), "seconds"),
        (["a"], "object"),
    ],
)
def test_a_bad_line_is_named(line, words):
    with pytest.raises(InputError, match=f"run.jsonl, line 2 .*{words}"):
        read_log(saved("run.jsonl", verdict("fine"), line))
