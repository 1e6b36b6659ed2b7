import json
from dataclasses import replace

import pytest

from rubric_miner.pool import (
    apart_from,
    build_probes,
    choose_failures,
    hold_out,
    import_pool,
    load_attempts,
    load_pool,
)
from rubric_miner.records.digests import digest
from rubric_miner.records.errors import InputError


@pytest.mark.parametrize(("name", "kept"), [("pool", 1461), ("tune", 634), ("verified", 976), ("odd", 21)])
def test_every_row_is_imported_or_counted(real_data, name, kept):
    source = real_data / f"{name}.jsonl"
    imported = import_pool([source], "out.jsonl")
    assert imported.kept == kept
    assert kept + sum(imported.left_out.values()) == source.read_bytes().count(b"\n")


def test_no_oddity_that_teaches_nothing_is_kept(real_data):
    rows = [json.loads(line) for line in (real_data / "odd.jsonl").read_bytes().splitlines()]
    useless = ("empty", "placeholder", "same_patch", "patch_did_not", "not_evaluated", "evaluation_error")
    barred = {(row["instance_id"], row["model_patch"]) for row in rows if row["oddity"].startswith(useless)}
    assert barred and barred.isdisjoint((a.instance_id, a.model_patch) for a in load_pool(rows))


def test_verified_is_held_out_even_under_other_ids(real_data):
    attempts = load_pool(real_data / "verified.jsonl")
    with pytest.raises(InputError, match="All 976 attempts"):
        hold_out([replace(attempt, instance_id=f"mine-{n}") for n, attempt in enumerate(attempts)])


def test_the_seeded_choices_behind_recorded_answers_stay_the_same(real_data):
    attempts = load_pool(real_data / "pool.jsonl")
    probes = build_probes(attempts)
    failures = [
        choose_failures(apart_from(attempts, probes), limit=None, closest=near) for near in (False, True)
    ]
    chosen = [[(a.id, a.gold_patch, a.test_output) for a in group] for group in (probes, *failures)]
    assert digest(chosen)[:12] == "27ca9bc1994d"


@pytest.mark.parametrize(
    ("source", "labels", "resolved", "unresolved"),
    [
        ("mini_swe_agent", "instance_report/flat", 1, 1),
        ("instance_report/keyed", None, 1, 1),
        ("hf_rows", None, 10, 3),
    ],
)
def test_tools_own_files(real_data, source, labels, resolved, unresolved):
    formats = real_data / "formats"
    tasks = [real_data / "verified.jsonl"] if "keyed" in source else []
    import_pool([formats / source], "out", labels=[formats / labels] if labels else [], tasks=tasks)
    assert (
        sorted(attempt.resolved for attempt in load_pool("out")) == [False] * unresolved + [True] * resolved
    )


@pytest.mark.parametrize(
    ("source", "report", "listed"),
    [
        ("swebench_predictions_jsonl", "run_report/*.json", "resolved_ids"),
        ("results_json/legacy_2024/all_preds.jsonl", "results_json/legacy_2024/results.json", "resolved"),
    ],
)
def test_run_reports(real_data, source, report, listed):
    (report,) = (real_data / "formats").glob(report)
    ids = (real_data / "verified_ids.txt").read_text().split() + (
        real_data / "lite_ids.txt"
    ).read_text().split()
    tasks = [{"instance_id": name, "problem_statement": name} for name in ids]
    imported = import_pool([real_data / "formats" / source], "out", labels=[report], tasks=[tasks])
    assert {a.instance_id for a in load_pool("out") if a.resolved} == set(
        json.loads(report.read_text())[listed]
    )
    assert imported.left_out.keys() == {"empty patch"}


def test_task_text_from_trajectories_is_the_benchmarks_own(real_data):
    known = {
        attempt.instance_id: attempt.task_hash for attempt in load_attempts(real_data / "verified.jsonl")
    }
    logs = sorted((real_data / "formats").glob("*/**/*.traj*"))
    found = [a for log in logs for a in load_attempts(log) if a.instance_id in known]
    assert len(found) >= 3
    assert all(attempt.task_hash == known[attempt.instance_id] for attempt in found)


def test_swe_smiths_misplaced_patches_are_set_aside(real_data):
    with pytest.raises(InputError, match="3 patch from another repository, 2 empty patch"):
        load_pool(real_data / "formats/hf_rows/SWE-bench__SWE-smith-trajectories.json")
