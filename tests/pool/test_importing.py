import json

import pytest

from rubric_miner.pool import import_pool, load_attempts, load_pool
from rubric_miner.records.errors import InputError
from tests.pool.rows import diff, row, save, without

ONE, TWO, THREE = (f"acme__shop-{number}" for number in (1, 2, 3))
TASK = "Totals are off.\r\n\r\nINSTRUCTIONS: see <issue>7</issue>"


def predictions(model, fix=None, tasks=(1, 2, 3)):
    return [without(row(task, fix or model, model_name_or_path=model), "resolved") for task in tasks]


def imported(*sources, **options):
    result = import_pool(sources, "out.jsonl", **options)
    return load_pool("out.jsonl"), result.left_out


def outcomes(*sources, **options):
    return {
        (a.instance_id, a.model_patch.split("+")[-1].strip()): a.resolved
        for a in imported(*sources, **options)[0]
    }


def test_every_row_left_out_is_counted_by_reason():
    rows = [
        row(1),
        row(1, test_output="1 failed"),
        row(2, resolved=True),
        row(2),
        row(3, resolved=None),
        row(4, model_patch=None),
        row(5, model_patch="# Nothing was generated\n", resolved=True),
        row(6, test_output="$ git apply\n>>>>> Patch Apply Failed\n"),
        row(7, report={"test_timeout": True}),
        row(5, model_patch="I gave up.\n--- \n+ sorry\ndiff follows later"),
        row(8, problem_statement=" "),
        row(9, test_output=">>>>> Patch Apply Failed\n>>>>> Applied Patch\n1 failed"),
    ]
    attempts, left_out = imported(rows)
    assert [(attempt.instance_id[-1], attempt.test_output[-8:]) for attempt in attempts] == [
        ("1", "1 failed"),
        ("9", "1 failed"),
    ]
    assert left_out == {
        "repeat": 1,
        "conflicting labels": 2,
        "not evaluated": 1,
        "empty patch": 1,
        "placeholder patch": 2,
        "evaluation errored": 2,
        "no task text": 1,
    }


def test_unlabelled_attempts_are_kept_only_on_request():
    with pytest.raises(InputError, match=r"3 not evaluated.*--labels"):
        load_pool(predictions("a"))
    assert import_pool([predictions("a")], "out", keep_unlabelled=True).kept == 3


def instance_report(resolved, ran=True):
    return {"patch_successfully_applied": ran, "resolved": resolved} | (
        {"tests_status": {"a": 1}} if ran else {}
    )


@pytest.mark.parametrize(
    "files",
    [
        {"r.json": {"resolved_ids": [ONE], "unresolved_ids": [TWO], "error_ids": [THREE]}},
        {"r.json": {"resolved": [ONE], "no_generation": [], "no_logs": [THREE]}},
        {"r.json": {"resolved": [ONE], "generated": [ONE, TWO, THREE], "with_logs": [ONE, TWO]}},
        {"r.json": {"resolved": [ONE], "applied": [ONE, TWO, THREE], "test_timeout": [THREE]}},
        {"r.json": {"resolved": 1, "unresolved": 1, "ids_resolved": [ONE], "ids_unresolved": [TWO]}},
        {"r.json": {ONE: True, TWO: False}},
        {"r.csv": f"instance_id,resolved\n{ONE},TRUE\n{TWO},FALSE\n{THREE},\n"},
        {
            f"{ONE}/report.json": instance_report(True, ran=False),
            f"{TWO}/report.json": {TWO: instance_report(False)},
            f"{THREE}/report.json": instance_report(False, ran=False),
            "r.json": {"resolved_ids": [ONE], "unresolved_ids": [TWO, THREE]},
        },
    ],
)
def test_reports_of_every_shape(files):
    for name, content in files.items():
        save(f"reports/{name}", content)
    assert outcomes(predictions("a"), labels=["reports"]) == {(ONE, "a"): True, (TWO, "a"): False}


@pytest.mark.parametrize(
    ("own", "instance"),
    [
        ({"report": {"resolved": False, "test_timeout": True}}, None),
        ({"test_output": "test_sum \n\nTimeout error: 1800 seconds exceeded."}, None),
        ({}, {"timed_out": True, "timeout": 900}),
        ({}, instance_report(False, ran=False)),
    ],
)
def test_an_evaluation_that_broke_is_no_failure_though_the_run_report_lists_it(own, instance):
    broken, failed = predictions("a", tasks=[1, 2])
    save("run/preds.jsonl", [broken | own, failed])
    save("run/logs/1/report.json", {"ids_resolved": [], "ids_unresolved": [ONE, TWO]})
    if instance:
        save(f"run/logs/1/{ONE}/report.json", instance)
    attempts, left_out = imported("run")
    assert ([attempt.instance_id for attempt in attempts], left_out) == ([TWO], {"evaluation errored": 1})


PASSED = {"resolved_ids": [ONE], "unresolved_ids": []}
FAILED = {"resolved_ids": [], "unresolved_ids": [ONE]}


@pytest.mark.parametrize(
    ("files", "sources", "labels"),
    [
        ({"org__a.1.json": PASSED, "b-4.5.1.json": FAILED}, ["x", "y"], ["org__a.1.json", "b-4.5.1.json"]),
        ({"x/results/r.json": PASSED, "y/results/r.json": FAILED}, ["."], []),
        ({"x/r.json": PASSED, "y/r.json": FAILED}, ["x", "y"], []),
        ({"r/x.json": PASSED, "r/y.json": FAILED}, ["x", "y"], ["r"]),
        ({"l.csv": f"instance_id,model,resolved\n{ONE},org/a,1\n{ONE},b-4.5,0\n"}, ["x", "y"], ["l.csv"]),
        ({"l.csv": f"instance_id,run,resolved\n{ONE},x,1\n{ONE},y,0\n"}, ["x", "y"], ["l.csv"]),
        (
            {
                f"logs/1/{ONE}/report.json": instance_report(False),
                f"logs/1/{ONE}/patch.diff": diff("b"),
                f"logs/2/{ONE}/report.json": instance_report(True),
                f"logs/2/{ONE}/patch.diff": diff("a") + "\n",
            },
            ["x", "y"],
            ["logs"],
        ),
    ],
)
def test_rollouts_get_their_own_runs_outcomes(files, sources, labels):
    save("x/preds.jsonl", predictions("org/a", "a", [1]))
    save("y/preds.jsonl", predictions("b-4.5", "b", [1]))
    for name, content in files.items():
        save(name, content)
    assert outcomes(*sources, labels=labels) == {(ONE, "a"): True, (ONE, "b"): False}


def test_a_run_without_a_report_borrows_no_labels():
    save("runs/x/preds.jsonl", predictions("a", tasks=[1, 2]))
    save("runs/x/results.json", {"resolved": [ONE], "no_generation": [], "no_logs": []})
    save("runs/y/preds.jsonl", predictions("b"))
    assert outcomes("runs") == {(ONE, "a"): True, (TWO, "a"): False}


def test_an_ambiguous_join_is_refused():
    save("report.json", PASSED)
    save("other.json", FAILED)
    with pytest.raises(InputError, match=f"outcome of {ONE} fits two patches"):
        imported(predictions("a"), predictions("b"), labels=["report.json"])
    with pytest.raises(InputError, match=r"resolved here and unresolved in other\.json"):
        imported(predictions("a"), labels=["report.json", "other.json"])
    _, left_out = imported(
        predictions("a"), predictions("b"), [row(9)], labels=["report.json"], skip_bad=True
    )
    assert left_out == {"not evaluated": 4, "ambiguous labels": 2}


@pytest.mark.parametrize(
    "report", [PASSED | {"empty_patch_ids": [TWO]}, {"resolved": ["other__repo-1"], "no_logs": []}]
)
def test_another_runs_report_is_refused(report):
    with pytest.raises(InputError, match=r"Pass the.* report"):
        imported(predictions("a"), labels=[save("report.json", report)])


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        ("instance_id,resolved\nother__repo-1,1\n", f"No label fits.*'other__repo-1'.*'{ONE}' of a"),
        (f"instance_id,model,resolved\n{ONE},b,1\n", f"No label fits.*'{ONE}' of b.*'{ONE}' of a"),
        ("instance_id,resolved\n", "hold no outcomes"),
    ],
)
def test_labels_that_fit_nothing_are_refused_even_if_rows_have_their_own(labels, cause):
    with pytest.raises(InputError, match=cause):
        imported([row(1, model_name_or_path="a")], labels=[save("labels.csv", labels)])


def test_tasks_that_fit_nothing_get_a_note(cli):
    ran = cli("pool", "import", save("a.jsonl", [row(1)]), "--tasks", save("b.jsonl", [row(2)]), "-o", "out")
    assert f"b.jsonl has none of the attempts' tasks, such as '{ONE}'" in ran.err


@pytest.mark.parametrize("name", ["pool.csv", "pool.Parquet", "pool.jsonl.gz"])
def test_a_pool_is_not_written_under_another_formats_name(name):
    with pytest.raises(InputError, match="written as JSON Lines"):
        import_pool([[row(1)]], name)


def test_a_patch_that_two_runs_label_differently_is_set_aside():
    for run, report in (("x", PASSED), ("y", FAILED)):
        save(f"runs/{run}/preds.jsonl", predictions("a", tasks=[1]))
        save(f"runs/{run}/report.json", report)
    assert imported("runs", [row(9)])[1] == {"conflicting labels": 2}


def user(text):
    return {"role": "user", "content": text}


TAGGED = f"Read this:\n<pr_description>\n{TASK}\n</pr_description>\nNow meet the <pr_description>."
MINI = f"<pr_description>\nConsider the following PR description:\n{TASK}</pr_description>"
PLAIN = f"Here it is:\nISSUE:\n{TASK}\n\nINSTRUCTIONS:\nSolve it."
EDIT = {"role": "assistant", "content": "I edit shop/cart.py"}
LOGS = {
    f"{ONE}.traj": {
        "history": [user("ISSUE:\nA demo\nINSTRUCTIONS:") | {"is_demo": True}, user(PLAIN)],
        "info": {"submission": diff("x")},
    },
    f"{ONE}.traj.json": {
        "messages": [user([{"text": MINI}])],
        "info": {"submission": diff("x")},
    },
    "openhands.jsonl": [
        {"instance_id": ONE, "test_result": {"git_patch": diff("x")}, "instance": {"problem_statement": TASK}}
    ],
    "gym.jsonl": [{"instance_id": ONE, "messages": [user(TAGGED)], "test_result": {"git_patch": diff("x")}}],
    "nebius.jsonl": [
        {
            "instance_id": ONE,
            "trajectory": [{"role": "user", "text": PLAIN}],
            "generated_patch": diff("x"),
            "target": True,
        }
    ],
    "smith.jsonl": [{"instance_id": ONE, "messages": json.dumps([user(TAGGED), EDIT]), "patch": diff("x")}],
}


@pytest.mark.parametrize("name", LOGS)
def test_agents_logs(name):
    (attempt,) = load_attempts(save(name, LOGS[name]))
    assert (attempt.instance_id, attempt.repo) == (ONE, "acme/shop")
    assert (attempt.problem_statement, attempt.model_patch, attempt.gold_patch) == (TASK, diff("x"), "")


def test_a_whole_run_folder():
    save("run/preds.json", {ONE: {"model_patch": diff("x"), "model_name_or_path": "a"}})
    save(f"run/{ONE}/{ONE}.traj", LOGS[f"{ONE}.traj"])
    save(f"run/logs/{ONE}/report.json", {ONE: instance_report(False)})
    save(f"run/logs/{ONE}/patch.diff", diff("x"))
    save(f"run/logs/{ONE}/test_output.txt", "FAILED test_total\r\n")
    save("run/config.json", {"model": "a", "temperature": 0})
    save("run/costs.csv", "step,dollars\n1,2\n")
    for _ in range(2):
        assert import_pool(["run"], "run/pool.jsonl").left_out == {"repeat": 2}
    (attempt,) = load_attempts("run")
    assert (attempt.resolved, attempt.test_output, attempt.problem_statement) == (
        False,
        "FAILED test_total\r\n",
        TASK,
    )
    assert load_pool("run/pool.jsonl") == [attempt]


def test_tasks_supply_text_and_the_accepted_patch_but_never_a_planted_bug():
    smith = "acme__shop.0123abcd.func_swap__x1"
    tasks = [
        {"instance_id": name, "problem_statement": TASK, "patch": diff("theirs")} for name in (ONE, smith)
    ]
    rows = [{"instance_id": name, "model_patch": diff("x"), "resolved": False} for name in (ONE, smith, TWO)]
    attempts, left_out = imported(rows, tasks=[tasks])
    assert [(a.problem_statement, a.gold_patch, a.repo) for a in attempts] == [
        (TASK, diff("theirs"), "acme/shop"),
        (TASK, "", "acme/shop"),
    ]
    assert left_out == {"no task text": 1}
    with pytest.raises(InputError, match="another task text"):
        imported(rows, tasks=[tasks, [row(1)]])
    with pytest.raises(InputError, match="Found no attempts"):
        load_pool([tasks[0] | {"FAIL_TO_PASS": []}])


def test_a_trajectory_with_another_repositorys_patch_is_set_aside():
    own = LOGS["smith.jsonl"][0] | {"resolved": False}
    attempts, left_out = imported([own, own | {"patch": diff("x", "garden/hose.py")}])
    assert [attempt.model_patch for attempt in attempts] == [diff("x")]
    assert left_out == {"patch from another repository": 1}
    smiths = own | {"instance_id": "acme__shop.0123abcd.swap", "patch": diff("x", "garden/hose.py")}
    assert imported([own, smiths], columns={"model_patch": "patch"})[1] == left_out


def test_an_empty_file_is_named(tmp_path):
    (empty := tmp_path / "probes.jsonl").touch()
    with pytest.raises(InputError, match=r"no attempts in .*probes\.jsonl"):
        load_pool(empty)
