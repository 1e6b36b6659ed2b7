import json

import pytest
from scipy.stats import binomtest

from rubric_miner import InputError
from rubric_miner.measure import compare_runs
from tests.measure.logs import report, saved, verdict


def test_runs_are_compared_on_shared_tasks():
    floor = report("floor.json", "abz", "cdefg", empty_patch_ids=["h"])
    comparison = compare_runs([report("new.json", "bcdef", "agh"), floor], floor="floor")
    (gain,) = comparison.differences

    assert [(run.run, run.resolved.count, run.no_result) for run in comparison.runs] == [
        ("floor", 2, 1),
        ("new", 5, 0),
    ]
    assert (comparison.tasks, gain.difference.value, gain.p) == (8, 3 / 8, 2 * 6 / 32)
    assert (gain.won.count, gain.won.n, gain.lost.count, gain.lost.n) == (4, 6, 1, 2)
    assert "1 task(s) of floor" in comparison.caveats[0]


def test_logs_give_time_calls_and_cost():
    log = saved(
        "agent.jsonl",
        verdict("a", cost=0.01, seconds=5),
        verdict("a", cost=0.03, seconds=60, agent_calls=10, agent_cost=0.2),
        {"instance_id": "b", "seconds": 100, "agent_calls": 30, "agent_cost": 0.4},
    )
    floor, run = compare_runs([report("floor.json", "a", "bc"), log], report("own.json", "ac", "b")).runs
    means = (run.seconds, run.agent_calls, run.agent_cost, run.judge_calls, run.judge_cost)
    assert [mean.value for mean in means] == pytest.approx([80, 20, 0.3, 1, 0.02])
    assert (run.resolved.count, run.resolved.n, floor.seconds.value) == (2, 3, None)


@pytest.mark.parametrize("others", [{}, {"no_logs": [], "no_generation": []}])
def test_reports_that_omit_failures_need_the_total(others):
    reports = [saved(f"{name}.json", {"resolved": list(name), **others}) for name in ("ab", "bcd")]
    with pytest.raises(InputError, match="--total"):
        compare_runs(reports)
    assert [run.resolved.value for run in compare_runs(reports, total=10).runs] == [0.2, 0.3]
    with pytest.raises(InputError, match="more than the total"):
        compare_runs(reports, total=3)


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        ([verdict("x", resolved=True)], "share no task"),
        ([verdict("a")], "no outcomes"),
        ([verdict("a", id="1", resolved=True), verdict("a", id="2", resolved=False)], "2 attempts at a"),
    ],
)
def test_what_cannot_be_paired_is_refused(lines, words):
    with pytest.raises(InputError, match=words):
        compare_runs([report("floor.json", "a", "b"), saved("agent.jsonl", *lines)])


def test_real_reports(real_data):
    paths = sorted((real_data / "runs").glob("lite_*"))[:2]
    first, second = (set(json.loads(path.read_text())["resolved_ids"]) for path in paths)
    comparison = compare_runs(paths)
    assert [run.resolved.value for run in comparison.runs] == [len(first) / 300, len(second) / 300]
    assert comparison.differences[0].p == pytest.approx(
        binomtest(len(first - second), len(first ^ second)).pvalue
    )


def test_a_group_of_runs_is_summed_up(cli):
    solved = {"none": "a", "one-1": "ab", "one-2": "abcdefg", "one-3": "abc", "one-4": "bcde"}
    reports = [report(f"{name}.json", won, set("abcdefghij") - set(won)) for name, won in solved.items()]
    (group,) = compare_runs(reports, groups="one-*").groups
    assert (group.resolved, group.min, group.median, group.max, group.mean) == ((2, 7, 3, 4), 2, 3.5, 7, 4)
    wilson = binomtest(4, 10).proportion_ci(method="wilson")
    assert (group.share.value, group.share.low, group.share.high) == pytest.approx((0.4, *wilson))

    printed = cli("analyze", "runs", *reports, "--group", "none", "--group", "one-*", "--markdown").out
    assert r"| one-\* | 4 | 2 | 3.5 | 7 | 4.0 | 40% " in printed
    with pytest.raises(InputError, match="No run's name matches 'two'"):
        compare_runs(reports, groups=["two"])


def test_a_run_names_its_library_judge_and_channel(cli):
    line = verdict("a", resolved=True, library="shop-v1", judges=["files:j"], channel="location")
    printed = cli("analyze", "runs", report("floor.json", "a", "b"), saved("agent.jsonl", line), "--markdown")
    assert "| agent | shop-v1 | files:j | location |" in printed.out


def test_a_judge_of_unknown_price_is_not_free():
    never_asked = {"instance_id": "b", "resolved": False, "seconds": 3}
    (run,) = compare_runs(saved("agent.jsonl", verdict("a", resolved=True), never_asked)).runs
    assert run.judge_cost.value is None
