from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from rubric_miner.pool import apart_from, build_probes, choose_failures, refuse_shared_tasks, split_pool
from rubric_miner.pool.failures import count_failures
from rubric_miner.records.errors import InputError
from tests.pool.rows import attempt, diff

REPOS = ["acme/shop", "acme/mail", "zeta/maps"]


def pool(wrong=0, right=0, paired=0):
    kinds = [[False, False]] * wrong + [[True]] * right + [[True, False]] * paired
    return [
        attempt(task, f"total = {number}", label, REPOS[task % 3])
        for task, labels in enumerate(kinds)
        for number, label in enumerate(labels)
    ]


def tasks_of(attempts):
    return {attempt.instance_id for attempt in attempts}


pools = st.builds(pool, st.integers(0, 12), st.integers(0, 12), st.integers(0, 12))
seeds = st.integers(0, 5)


@given(pools, st.integers(2, 30), seeds)
def test_probes_are_balanced_distinct_and_leave_half_to_mine(attempts, size, seed):
    failed = tasks_of(a for a in attempts if not a.resolved)
    assume(len(failed) >= 4 and any(a.resolved for a in attempts))
    probes = build_probes(attempts, size=size, seed=seed)
    assert 2 <= len(probes) <= size
    assert 2 * sum(probe.resolved for probe in probes) == len(probes) == len(tasks_of(probes))
    assert 2 * len(failed - tasks_of(probes)) >= len(failed)
    assert build_probes(attempts[::-1], size=size, seed=seed) == probes


def test_probes_spend_paired_tasks_last_and_spread_over_repositories():
    attempts = pool(wrong=30, right=6, paired=30)
    paired = tasks_of(attempts[-60:])
    probes = build_probes(attempts, size=12)
    assert not tasks_of(probes) & paired
    assert Counter(probe.repo for probe in probes) == dict.fromkeys(REPOS, 4)
    assert len(tasks_of(build_probes(attempts, size=16)) & paired) == 2
    assert build_probes(attempts, size=12, seed=1) != probes


def test_a_small_pool_gets_fewer_probes_and_is_told(caplog, monkeypatch):
    monkeypatch.setattr("rubric_miner.pool.probes.log.handlers", [caplog.handler])
    assert len(build_probes(pool(paired=12))) == 6
    assert "Taking 6 probes rather than 60" in caplog.text
    with pytest.raises(InputError, match="too small"):
        build_probes(pool(wrong=40))


def test_tasks_are_told_by_id_and_by_text():
    first, second, third = (attempt(task) for task in (1, 2, 3))
    renamed = replace(first, instance_id="other", problem_statement=f" {first.problem_statement.upper()}\r\n")
    reworded = replace(second, problem_statement="Other words.")
    assert apart_from([first, second, third], [renamed, reworded]) == [third]
    refuse_shared_tasks([third], {first.task_hash}, "starter-v1")
    with pytest.raises(InputError, match=r"with starter-v1 \(other\)"):
        refuse_shared_tasks([renamed, third], {first.task_hash}, "starter-v1")
    attempts = pool(wrong=20, right=20)
    probes = build_probes(attempts, size=10)
    fresh = build_probes(attempts, size=10, exclude={probe.task_hash for probe in probes})
    assert not tasks_of(probes) & tasks_of(fresh)


@given(pools, st.integers(1, 40), seeds, st.booleans())
def test_failures_take_every_task_once_first_whatever_the_order_of_rows(attempts, limit, seed, closest):
    failures = choose_failures(attempts + attempts, limit=None, seed=seed, closest=closest)
    assert sorted(a.id for a in failures) == sorted(a.id for a in attempts if not a.resolved)
    assert tasks_of(failures[: len(tasks_of(failures))]) == tasks_of(failures)
    assert choose_failures(attempts[::-1], limit=limit, seed=seed, closest=closest) == failures[:limit]


@given(pools)
def test_failures_are_counted_as_they_are_chosen(attempts):
    attempts += [
        attempt(90, gold_patch=diff("fix")),
        attempt(90, "total = 2"),
        attempt(90, instance_id="copy"),
    ]
    chosen = choose_failures(attempts, limit=None)
    assert count_failures(attempts) == (len(chosen), sum(bool(failure.gold_patch) for failure in chosen))


def test_failures_get_the_best_correct_patch_known():
    attempts = [
        attempt(1, "a", gold_patch=diff("own")),
        attempt(1, "b", True, gold_patch=diff("x")),
        attempt(2, "a"),
        attempt(2, "b", True, gold_patch=diff("sibling")),
        attempt(3, "a"),
        attempt(3, "passing", True),
        attempt(4, "a"),
    ]
    found = {a.instance_id[-1]: a.gold_patch for a in choose_failures(attempts, limit=None)}
    assert found == {"1": diff("own"), "2": diff("sibling"), "3": diff("passing"), "4": ""}


def test_closest_puts_near_misses_first_and_copies_of_the_fix_last():
    fix = "total = sum(prices) + tax"
    near, nearer, far = "total = sum(prices)", "total = sum(prices) + tip", "raise NotImplementedError"
    tried = [(1, far), (2, near), (2, nearer), (2, fix), (2, far)]
    failures = choose_failures(
        [attempt(*each, gold_patch=diff(fix)) for each in tried], limit=None, closest=True
    )
    assert [a.model_patch for a in failures] == [diff(line) for line in (nearer, far, near, far, fix)]


@given(pools, st.sampled_from(["task", "repo"]), st.floats(0.01, 0.99), seeds)
def test_a_split_loses_nothing_and_shares_nothing(attempts, by, share, seed):
    assume(len(tasks_of(attempts)) > 1)
    train, test = split_pool(attempts, by=by, test_share=share, seed=seed)
    assert train and test and Counter(train + test) == Counter(attempts)
    assert apart_from(train, test) == train
    if by == "repo":
        assert {a.repo for a in train}.isdisjoint(a.repo for a in test)
    else:
        assert abs(len(tasks_of(test)) - share * len(tasks_of(attempts))) <= 1
    assert split_pool(attempts[::-1], by=by, test_share=share, seed=seed)[1] == test[::-1]


def test_a_fork_stays_with_its_origin():
    origin = attempt(1)
    fork = replace(attempt(1, repo="fork/shop"), problem_statement=origin.problem_statement)
    attempts = [origin, fork, attempt(2), attempt(2, repo="fork/shop"), attempt(1, repo="zeta/maps")]
    assert sorted(map(len, split_pool(attempts, by="repo"))) == [1, 4]
    with pytest.raises(InputError, match="only 1"):
        split_pool(attempts[:4], by="repo")
