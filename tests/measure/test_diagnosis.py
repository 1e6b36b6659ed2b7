import pytest

from rubric_miner import InputError
from rubric_miner.measure import diagnose_verdicts
from rubric_miner.pool import load_pool
from tests.measure.judged import shop
from tests.measure.logs import found, report, saved, verdict
from tests.scripted import make_pool

CALLERS = found("callers", title="Update every caller of a changed function")
EDGES = found("edges", title="Handle empty input")
TASK = found("task", "met")


def met(finding):
    return finding | {"status": "met"}


def counted(run, *names):
    return [(getattr(run, name).count, getattr(run, name).n) for name in names]


def only(*lines, labels=()):
    (run,) = diagnose_verdicts(saved("agent.jsonl", *lines), labels).runs
    return run


def test_every_measure_of_a_log_counted_by_hand():
    run = only(
        verdict("a", TASK, CALLERS, EDGES, patch_hash="1", next_message="I'll update EVERY caller of it."),
        verdict("b", TASK, met(CALLERS), patch_hash="1", next_message="Handle empty input."),
        verdict("a", TASK, CALLERS, met(EDGES), patch_hash="2", next_message="Let me update the docs."),
        verdict("a", TASK, CALLERS, found("edges", "not applicable"), patch_hash="2"),
        verdict("b", TASK, met(CALLERS), patch_hash="1"),
        verdict("c", TASK, met(found("quiet")), patch_hash="1"),
        {"instance_id": "c", "error": "timed out", "patch_hash": "2"},
        {"instance_id": "a", "resolved": False},
        {"instance_id": "b", "resolved": True},
        {"instance_id": "c", "resolved": False},
    )
    assert (run.run, run.episodes, run.verdicts) == ("agent", 3, 7)
    assert counted(run, "unscored", "clean") == [(1, 7), (3, 6)]
    assert counted(run, "resolved_after_clean", "resolved_after_red") == [(1, 1), (0, 1)]
    assert counted(run, "edit_after_violation", "edit_after_clean") == [(1, 2), (1, 2)]
    assert counted(run, "persisting", "echoes") == [(2, 3), (1, 2)]
    assert counted(run, "applicability", "lessons_fired") == [(8, 9), (2, 3)]
    assert run.applicable_criteria.value == pytest.approx(14 / 6)


def test_what_a_log_does_not_hold_is_unknown_rather_than_zero():
    diagnosis = diagnose_verdicts(saved("agent.jsonl", verdict("a", CALLERS), verdict("a")))
    unknown = ("resolved_after_clean", "edit_after_violation", "echoes", "applicability", "lessons_fired")
    assert counted(diagnosis.runs[0], *unknown) == [(0, 0)] * 5
    assert counted(diagnosis.runs[0], "persisting") == [(0, 1)]
    assert len(diagnosis.caveats) == 3


def test_a_lesson_that_was_not_judged_again_is_not_called_fixed():
    assert only(verdict("a", TASK, CALLERS), verdict("a", TASK, met(EDGES))).persisting.n == 0


def test_lessons_that_fired_are_a_share_of_the_whole_library():
    fired = found(shop().lessons[0].id)
    assert counted(only(verdict("a", TASK, fired, library="shop-v1")), "lessons_fired") == [(1, 6)]


def test_a_report_gives_outcomes_and_a_harness_error_gives_none():
    labels = report("report.json", "a", "bz", error_ids=["c"])
    run = only(verdict("a"), verdict("b", CALLERS), verdict("c"), labels=labels)
    assert counted(run, "resolved_after_clean", "resolved_after_red") == [(1, 1), (0, 1)]
    assert (run.episodes, run.pass_rate.judged.n) == (3, 1)


def test_a_judged_pools_attempts_are_episodes_of_their_own():
    rows = make_pool(9)
    lines = [
        verdict(attempt.instance_id, *[CALLERS] * (not attempt.resolved), id=attempt.id)
        for attempt in load_pool(rows)
    ]
    run = only(*lines, labels=saved("pool.jsonl", *rows))
    assert counted(run, "resolved_after_clean", "resolved_after_red", "persisting") == [
        (6, 6),
        (0, 6),
        (0, 0),
    ]

    with pytest.raises(InputError, match="does not say which"):
        only(*lines, labels=report("report.json", {row["instance_id"] for row in rows}))


def test_steps_make_one_episode_whatever_their_ids():
    assert only(verdict("a", id="v1", step=1), verdict("a", id="v2", step=2)).episodes == 1


def test_runs_stay_apart_and_take_no_one_elses_report():
    log = saved("agent.jsonl", verdict("a", run="x"), verdict("a", CALLERS, run="y"))
    assert [(run.run, run.clean.value) for run in diagnose_verdicts(log).runs] == [("x", 1), ("y", 0)]
    with pytest.raises(InputError, match="holds 2 runs"):
        diagnose_verdicts(log, report("report.json", "a"))
    with pytest.raises(InputError, match="no outcome for any task"):
        only(verdict("a"), labels=report("other.json", "z"))
